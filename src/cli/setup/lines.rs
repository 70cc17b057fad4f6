//! Writes settings into the project's Markdown.

use super::edit::Edit;
use crate::config::{Config, Settings, values_in};
use crate::model::text::quote;
use crate::model::{Error, Result};

/// Changes the line that counts for each key, or else adds one. `values` are keys without their prefix; an empty value
/// unsets its key.
pub fn write(config: &Config, current: &Settings, values: &[(&str, String)], new_file: &str) -> Result<Vec<Edit>> {
    let mut edits: Vec<Edit> = Vec::new();
    // New lines join those that there are.
    let last = current.all().filter_map(|(_, setting)| setting.place).max_by_key(|&(_, line)| line);
    let home = last.map(|(file, _)| file).filter(|file| *file != "CLAUDE.local.md").unwrap_or(new_file);
    for (key, value) in
        values.iter().filter(|(key, value)| current.get(key).map_or("", |setting| &setting.value) != value)
    {
        let place = current.get(key).and_then(|setting| Some((setting.place?, &setting.value)));
        let path = config.project.join(place.map_or(home, |((file, _), _)| file));
        let same = |edit: &Edit| {
            edit.path == path
                || edit.path.canonicalize().is_ok_and(|real| path.canonicalize().is_ok_and(|own| own == real))
        };
        let mut edit =
            edits.iter().position(same).map_or_else(|| Edit::open(&path), |index| Ok(edits.remove(index)))?;
        let line = line_for(key, value)?;
        match place {
            Some(((_, number), old)) => replace(&mut edit, number, old, value, &line),
            None => append(&mut edit, &line),
        }
        if !values_in(&edit.text).contains(value) {
            let cause =
                format!("{} ends within a comment or a code block, where a setting is not read.", edit.path.display());
            return Err(Error::new(cause).next("Close that with --> or ```, and run this again."));
        }
        edit.changes.push(if value.is_empty() {
            format!("{line}(unset, since it was for the old target)")
        } else {
            line
        });
        edits.push(edit);
    }
    Ok(edits)
}

/// One that is read back as that very value.
fn line_for(key: &str, value: &str) -> Result<String> {
    let forms = [value.to_owned(), format!("`{value}`")].map(|value| format!("afterimage-{key}: {value}"));
    let fits = |line: &String| !line.contains(char::is_control) && values_in(line) == [value];
    let line = forms.into_iter().find(fits);
    line.ok_or_else(|| {
        Error::new(format!("{} cannot be written as a setting.", quote(value)))
            .next("Put a command like that in a script.")
    })
}

/// The line keeps its prefix, its markup and its remark where it can.
fn replace(edit: &mut Edit, number: usize, old: &str, new: &str, plain: &str) {
    let end = if edit.text.contains('\n') { '\n' } else { '\r' };
    let mut lines: Vec<String> = edit.text.split_inclusive(end).map(str::to_owned).collect();
    let Some(line) = lines.get_mut(number - 1) else { return append(edit, plain) };
    let (text, ending) = line.split_at(line.trim_end_matches(['\r', '\n']).len());
    let changed = text.split_once(':').map(|(key, rest)| format!("{key}:{}", rest.replacen(old, new, 1)));
    *line = changed.filter(|line| values_in(line) == [new]).unwrap_or_else(|| plain.to_owned()) + ending;
    edit.text = lines.concat();
}

fn append(edit: &mut Edit, line: &str) {
    let (end, last) = (edit.line_end(), edit.text.trim_end().rsplit(['\r', '\n']).next().unwrap_or_default());
    let heading = if values_in(last).is_empty() { format!("## Afterimage{end}{end}") } else { String::new() };
    if !edit.text.is_empty() && !edit.text.ends_with(['\r', '\n']) {
        edit.text += end;
    }
    if !edit.text.is_empty() && !heading.is_empty() {
        edit.text += end;
    }
    edit.text += &format!("{heading}{line}{end}");
}
