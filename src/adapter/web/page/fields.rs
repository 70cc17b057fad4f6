//! Keys and files into a page's fields.

use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Host, Serial, handle};
use crate::adapter::Observation;
use crate::model::text::quote;
use crate::model::{Chord, Entry, Error, Handle, Key, Result, choose};

const MAX_UPLOADED: u64 = 32 << 20;
/// A longer text is not typed key by key when a field refuses it whole.
const LONGEST_RETYPED: usize = 300;

/// The answer to `focus`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Field {
    id: u32,
    role: String,
    kind: FieldKind,
    value: String,
    secret: bool,
    focused: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "camelCase")]
enum FieldKind {
    /// Edited by typing.
    Text,
    /// A date, colour or range, whose value can only be assigned.
    Picker,
    ReadOnly,
    None,
}

impl Field {
    fn entry<'a>(&'a self, text: &'a str) -> Entry<'a> {
        Entry { text, before: &self.value, is_secret: self.secret }
    }
}

fn stale() -> Error {
    Error::new("The element went away just before the action.").next("Try again.")
}

/// Focuses `field`, or finds the element that has the focus. `selection` is as in the page script.
async fn focus(host: &dyn Host, field: Option<&Handle>, selection: &str) -> Result<Option<(Serial, Field)>> {
    if let Some(handle) = field {
        let (document, id) = host.resolve(handle).ok_or_else(stale)?;
        let field: Field = host.ask(document, "focusField", json!([id, selection])).await?.ok_or_else(stale)?;
        if !field.focused {
            return Err(Error::new(format!("That element ({}) does not take the keyboard's focus.", field.role))
                .next("Name a field or control from list_elements, or click where the keys should go."));
        }
        return Ok(Some((document, field)));
    }
    for document in host.documents() {
        if let Some(field) = host.ask(document, "focusField", json!([null, selection])).await? {
            return Ok(Some((document, field)));
        }
    }
    Ok(None)
}

pub async fn press(host: &dyn Host, chords: &[Chord], field: Option<&Handle>) -> Result<()> {
    focus(host, field, "keep").await?;
    for part in chords.split_inclusive(|chord| matches!(chord.key, Key::Tab | Key::Enter)) {
        let typed = Chord::typed(part);
        if !typed.is_empty() && focus(host, None, "keep").await?.is_some_and(|(_, field)| field.secret) {
            host.sink().send(Observation::Secret(typed));
        }
        host.check_usable().map_err(Error::after_input)?;
        host.send_chords(part).await?;
    }
    Ok(())
}

/// What a field holds after `text` was entered. `None` if that says nothing: the field has gone or is a hidden
/// stand-in, or the edit opened a dialog.
async fn read_back(host: &dyn Host, document: Serial, field: &Field, text: &str) -> Option<String> {
    host.ask(document, "readField", json!([field.id, text])).await.ok().flatten()
}

async fn send_text(host: &dyn Host, text: &str) -> Result<()> {
    host.send_chords(&text.chars().map(Chord::typing).collect::<Vec<_>>()).await
}

pub async fn type_text(host: &dyn Host, text: &str, field: Option<&Handle>) -> Result<()> {
    // A tab or a line break can move the focus, from a name to its password.
    for (index, part) in text.replace("\r\n", "\n").split_inclusive(['\t', '\n']).enumerate() {
        let typed = type_part(host, part, field.filter(|_| index == 0)).await;
        typed.map_err(|error| if index > 0 { error.after_input() } else { error })?;
    }
    Ok(())
}

/// `part` has no tab or line break but at its end. That key is not sent if the field ignored those before it.
async fn type_part(host: &dyn Host, part: &str, field: Option<&Handle>) -> Result<()> {
    let text = part.trim_end_matches(['\t', '\n']);
    let focused = focus(host, field, "end").await?;
    match &focused {
        Some((_, field)) if field.kind == FieldKind::ReadOnly && !text.is_empty() => {
            return Err(not_editable(field));
        }
        Some((_, field)) if field.secret => host.sink().send(Observation::Secret(part.to_owned())),
        _ => {}
    }
    send_text(host, text).await?;
    // A key or two may be a shortcut.
    let is_aimless =
        |(_, field): &&(Serial, Field)| field.kind == FieldKind::None && !field.secret && text.chars().count() > 2;
    if let Some((document, _)) = focused.as_ref().filter(is_aimless)
        && host.ask(*document, "wereKeysLost", json!([])).await.ok().flatten() == Some(true)
    {
        // It may have been meant for a password field.
        host.sink().send(Observation::Secret(part.to_owned()));
        return Err(Error::new("No field has the focus, and the page did not react to the keys.")
            .next("Name the field as `element`, or click it first. For shortcuts, use `press`.")
            .after_input());
    }
    if let Some((document, field)) = focused.filter(|(_, field)| field.kind == FieldKind::Text)
        && let Some(value) = read_back(host, document, &field, text).await
        && field.entry(text).is_ignored(&value)
    {
        return Err(field.entry(text).refusal(&value));
    }
    match &part[text.len()..] {
        "" => Ok(()),
        _ if host.has_dialog() => Err(super::keys_cut_off()),
        key => send_text(host, key).await,
    }
}

pub async fn fill(host: &dyn Host, text: &str, handle: Option<&Handle>) -> Result<()> {
    let focused = focus(host, handle, "all").await?.filter(|(_, field)| field.focused);
    let (document, field) =
        focused.ok_or_else(|| Error::new("No field has the focus.").next("Name the field in `element`."))?;
    if field.secret {
        host.sink().send(Observation::Secret(text.to_owned()));
    }
    match field.kind {
        FieldKind::Text if text.is_empty() => host.send_chords(&[Chord::plain(Key::Delete)]).await?,
        FieldKind::Text => host.insert(text).await?,
        FieldKind::Picker => match host.ask::<String>(document, "assignValue", json!([text])).await {
            Ok(Some(problem)) => return Err(Error::new(problem).next("Try again with such a value.")),
            Err(error) if !host.has_dialog() => return Err(error),
            _ => {}
        },
        FieldKind::ReadOnly | FieldKind::None => return Err(not_editable(&field)),
    }
    let entry = field.entry(text);
    let mut wrong = read_back(host, document, &field, text).await.filter(|value| !entry.is_taken(value));
    // Typed, a line break would submit the form, and a tab would leave the field.
    let is_typable = text.chars().count() <= LONGEST_RETYPED && !text.contains(char::is_control);
    if wrong.is_some() && field.kind == FieldKind::Text && is_typable {
        retype(host, document, &field, text).await.map_err(Error::after_input)?;
        wrong = read_back(host, document, &field, text).await.filter(|value| !entry.is_taken(value));
    }
    wrong.map_or(Ok(()), |value| Err(entry.refusal(&value)))
}

/// For a field that builds its value from key presses, as masks for card numbers do, and undoes any other edit.
async fn retype(host: &dyn Host, document: Serial, field: &Field, text: &str) -> Result<()> {
    let focused = focus(host, Some(&handle(document, field.id)), "all").await?;
    let length = focused.map_or(0, |(_, field)| field.value.chars().count().min(LONGEST_RETYPED));
    // It may ignore the selection too, and take off one character for each key.
    host.send_chords(&vec![Chord::plain(Key::Backspace); length]).await?;
    // A box for one digit passes the focus on at any edit.
    focus(host, Some(&handle(document, field.id)), "all").await?;
    send_text(host, text).await
}

pub async fn select(host: &dyn Host, option: &str, field: &Handle) -> Result<()> {
    let (document, id) = host.resolve(field).ok_or_else(stale)?;
    let options: Vec<(String, String)> = host.ask(document, "listOptions", json!([id])).await?.ok_or_else(|| {
        Error::new("That element is not a <select>.")
            .next("For a list that the page draws itself, click it, then click the option.")
    })?;
    let labels: Vec<&str> = options.iter().map(|(label, _)| label.as_str()).collect();
    let by_value = options.iter().position(|(_, value)| value == option);
    let index = choose(&labels, option, by_value).map_err(|near| {
        let near: Vec<String> = near.into_iter().take(20).map(quote).collect();
        Error::new(format!("{} is not exactly one of the list's options.", quote(option)))
            .next(format!("Pass one of these as `text`: {}.", near.join(", ")))
    })?;
    match host.ask::<String>(document, "selectOption", json!([id, index])).await {
        // The choice opened a dialog, or led to another page.
        Err(_) if host.has_dialog() => Ok(()),
        Ok(Some(shown)) => {
            let problem = format!("{} was chosen, but the list now shows {}.", quote(labels[index]), quote(&shown));
            Err(Error::new(problem).next("Call verify_from_buffer to see what the page did.").after_input())
        }
        outcome => outcome.map(drop),
    }
}

/// The files are handed over as bytes, since the browser may be on another machine.
pub async fn upload(host: &dyn Host, paths: &[PathBuf], field: Option<&Handle>) -> Result<()> {
    let (document, id) = match field {
        Some(field) => host.resolve(field).map(|(document, id)| (document, Some(id))).ok_or_else(stale)?,
        None => (*host.documents().first().ok_or_else(stale)?, None),
    };
    if paths.is_empty() {
        return Err(Error::new("No file was named.").nothing_was("uploaded").next("Pass a file's path in `text`."));
    }
    let paths = paths.to_vec();
    let files = tokio::task::spawn_blocking(move || read(&paths)).await.map_err(|_| stale())??;
    match host.ask::<String>(document, "giveFiles", json!([id, files])).await {
        Err(_) if host.has_dialog() => Ok(()),
        Ok(Some(problem)) => Err(Error::new(problem.to_string())
            .nothing_was("uploaded")
            .next("Pass the file field as `element`, or the label or button that opens it.")),
        outcome => outcome.map(drop),
    }
}

fn read(paths: &[PathBuf]) -> Result<Vec<Value>> {
    let mut room = MAX_UPLOADED;
    let one = |path: &PathBuf| {
        let refused = |why: String| {
            Error::new(format!("{} cannot be uploaded: {why}.", quote(&path.to_string_lossy())))
                .next("Pass the path of a file in `text`; of several, one on each line.")
        };
        let file = std::fs::metadata(path).map_err(|error| refused(error.to_string()))?;
        let length = Some(file.len()).filter(|_| file.is_file()).ok_or_else(|| refused("it is no file".into()))?;
        room = room.checked_sub(length).ok_or_else(|| refused("an upload has 32 MiB at most".into()))?;
        let bytes = std::fs::read(path).map_err(|error| refused(error.to_string()))?;
        let (name, kind) = (path.file_name().unwrap_or_default(), mime_guess::from_path(path).first_raw());
        Ok(
            json!({ "name": name.to_string_lossy(), "type": kind.unwrap_or_default(), "data": BASE64_STANDARD.encode(bytes) }),
        )
    };
    paths.iter().map(one).collect()
}

fn not_editable(field: &Field) -> Error {
    let problem = if field.kind == FieldKind::ReadOnly { "is read-only" } else { "is not a text field" };
    Error::new(format!("That element ({}) {problem}.", field.role))
        .nothing_was("typed")
        .next("Name a textbox from list_elements; use `select` for a list, and native_click for a checkbox.")
}
