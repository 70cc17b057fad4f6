//! Task files: Markdown whose checklist items are criteria.

use std::path::{Path, PathBuf};

use super::markdown::{self, Block};
use super::{Config, MAX_NESTING, read_text};
use crate::model::text::{clean, nearest, quote};
use crate::model::{Error, Result};

pub struct Task {
    /// Its path, from the project's folder if it lies there.
    pub name: String,
    pub criteria: Vec<String>,
}

/// `name` is that of a file in `.claude/`, with or without `.md`, or a path.
pub fn read(config: &Config, name: &str) -> Result<Task> {
    let path = find(config, name.trim())?;
    let text = read_text(&path)?;
    let criteria = checklist(&text).map_err(|line| {
        Error::new(format!("{}, line {line}: the list is nested over {MAX_NESTING} deep.", path.display()))
            .next("Flatten it.")
    })?;
    if criteria.is_empty() {
        return Err(Error::new(format!("{} has no checklist, so there is nothing to judge by.", path.display()))
            .next("Add items such as \"- [ ] A toast confirms the save\", or pass `criteria`."));
    }
    let name = path.strip_prefix(&config.project).unwrap_or(&path).to_string_lossy().replace('\\', "/");
    Ok(Task { name, criteria })
}

fn find(config: &Config, name: &str) -> Result<PathBuf> {
    let folder = config.project.join(".claude");
    let files = std::fs::read_dir(&folder).into_iter().flatten().flatten().map(|entry| entry.path());
    let is_markdown = |path: &PathBuf| path.extension().is_some_and(|end| end.eq_ignore_ascii_case("md"));
    let stem = |path: &Path| path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
    let mut known: Vec<PathBuf> = files.filter(is_markdown).collect();
    known.sort();
    let wanted = name.to_lowercase();
    let alike = known.iter().filter(|path| stem(path).to_lowercase() == wanted.trim_end_matches(".md")).cloned();
    let exact = [folder.join(format!("{name}.md")), folder.join(name), config.path(name)];
    exact.into_iter().chain(alike).find(|path| path.is_file()).ok_or_else(|| {
        let names: Vec<String> = known.iter().map(|path| stem(path)).collect();
        let next = match nearest(name, names.iter().map(String::as_str)) {
            Some(guess) => format!("Did you mean {}?", quote(guess)),
            None if names.is_empty() => "Write .claude/<task>.md with a checklist, or pass `criteria`.".into(),
            None => format!("Pass one of: {}.", names[..names.len().min(20)].join(", ")),
        };
        Error::new(format!("There is no task {} in {}.", quote(name), folder.display())).next(next)
    })
}

/// The items' texts, ticked or not. The error is the number of a line that is nested too deep.
fn checklist(text: &str) -> Result<Vec<String>, usize> {
    let (mut items, mut indents) = (Vec::<String>::new(), Vec::new());
    // The indent of the item that a line may go on with, and whether a blank line has come since.
    let mut open: Option<(usize, bool)> = None;
    // An item that is indented too far, or follows a fence that is never closed, is still meant to be judged.
    for line in markdown::lines(text).into_iter().filter(|line| line.block != Block::Fenced) {
        let (rest, is_listed) = markdown::without_marker(&line.text);
        let indent = line.text.len() - line.text.trim_start().len();
        if is_listed {
            indents.retain(|&outer| outer < indent);
            indents.push(indent);
            if indents.len() > MAX_NESTING {
                return Err(line.number);
            }
        }
        let ticked = rest.strip_prefix('[').and_then(|rest| rest.split_once(']')).filter(|_| is_listed);
        // Any one sign in the box will do, but "[1](url)" is a link.
        let item = ticked.filter(|(tick, text)| tick.trim().chars().count() <= 1 && !text.starts_with(['(', '[', ':']));
        let is_wrapped = |after_blank: bool| !after_blank && !is_listed && !line.text.starts_with(['#', '|', '-', '=']);
        match (item, open, items.last_mut()) {
            (Some((_, text)), ..) => {
                items.push(text.to_owned());
                open = Some((indent, false));
            }
            (None, Some((own, _)), _) if rest.trim().is_empty() => open = Some((own, true)),
            (None, Some((own, after_blank)), Some(last)) if indent > own || is_wrapped(after_blank) => {
                last.extend([if is_listed { "; " } else { " " }, rest]);
            }
            _ => open = None,
        }
    }
    Ok(items.iter().map(|item| clean(item)).filter(|item| !item.is_empty()).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn items_are_read_as_people_write_them() {
        let text = "# Task\n- [ ] One\n  goes on\n* [X] Two\n    1. [x] Three\n-[] Four\n> + [ ]Five\n- plain\n  more\n\
                    - [1](http://a) link\n- [ ]\n```\n- [ ] example\n```\n<!-- - [ ] dropped -->";
        assert_eq!(checklist(text).unwrap(), ["One goes on", "Two", "Three", "Four", "Five"]);
    }

    #[test]
    fn no_item_and_no_part_of_one_is_lost() {
        let text = "- ```js\n  a\n  ```\n- [ ] Login\n  - shows it\n\n  - keeps it\n- [ ] Two\nlines\n\nProse\n```\n- [ ] Last";
        assert_eq!(checklist(text).unwrap(), ["Login; shows it; keeps it", "Two lines", "Last"]);
    }

    #[test]
    fn nesting_is_limited() {
        let nested = |depth: usize| (0..depth).map(|n| format!("{}- [ ] a\n", "  ".repeat(n))).collect::<String>();
        assert_eq!(checklist(&nested(32)).unwrap().len(), 32);
        assert_eq!(checklist(&nested(33)), Err(33));
    }
}
