//! Keys and files into a page's fields.

use std::path::PathBuf;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Host, Serial};
use crate::adapter::Signal;
use crate::model::text::quote;
use crate::model::{Chord, Error, Handle, Key, Result};

const MOST_UPLOADED: u64 = 32 << 20;

/// The answer to `focus`.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Field {
    role: String,
    kind: FieldKind,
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

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Selected {
    Done,
    NotAList,
    Options(Vec<String>),
}

fn stale() -> Error {
    Error::new("The element went away just before the action.").next("Try again.")
}

impl dyn Host + '_ {
    /// Focuses `field`, or finds the element that has the focus. `selection` is as in the page script.
    async fn focus(&self, field: Option<&Handle>, selection: &str) -> Result<Option<(Serial, Field)>> {
        if let Some(handle) = field {
            let (document, id) = self.resolve(handle).ok_or_else(stale)?;
            let field: Field = self.ask(document, "focusField", json!([id, selection])).await?.ok_or_else(stale)?;
            if !field.focused {
                return Err(Error::new(format!("That element ({}) does not take the keyboard's focus.", field.role))
                    .next("Name a field or control from list_elements, or click where the keys should go."));
            }
            return Ok(Some((document, field)));
        }
        for document in self.documents() {
            if let Some(field) = self.ask(document, "focusField", json!([null, selection])).await? {
                return Ok(Some((document, field)));
            }
        }
        Ok(None)
    }

    pub async fn press(&self, chords: &[Chord], field: Option<&Handle>) -> Result<()> {
        self.focus(field, "keep").await?;
        for part in chords.split_inclusive(|chord| matches!(chord.key, Key::Tab | Key::Enter)) {
            let typed = Chord::typed(part);
            if !typed.is_empty() && self.focus(None, "keep").await?.is_some_and(|(_, field)| field.secret) {
                self.sink().send(Signal::Secret(typed));
            }
            self.check_usable().map_err(Error::after_input)?;
            self.send_chords(part).await?;
        }
        Ok(())
    }

    pub async fn type_text(&self, text: &str, field: Option<&Handle>) -> Result<()> {
        // A tab or a line break can move the focus, from a name to its password.
        for (index, part) in text.replace("\r\n", "\n").split_inclusive(['\t', '\n']).enumerate() {
            match self.focus(field.filter(|_| index == 0), "end").await? {
                Some((_, field)) if field.kind == FieldKind::ReadOnly => return Err(not_editable(&field)),
                Some((_, field)) if field.secret => self.sink().send(Signal::Secret(part.to_owned())),
                _ => {}
            }
            self.send_chords(&part.chars().map(Chord::typing).collect::<Vec<_>>()).await?;
        }
        Ok(())
    }

    pub async fn fill(&self, text: &str, handle: Option<&Handle>) -> Result<()> {
        let focused = self.focus(handle, "all").await?.filter(|(_, field)| field.focused);
        let (document, field) =
            focused.ok_or_else(|| Error::new("No field has the focus.").next("Name the field in `element`."))?;
        if field.secret {
            self.sink().send(Signal::Secret(text.to_owned()));
        }
        match field.kind {
            FieldKind::Text if text.is_empty() => self.send_chords(&[Chord::plain(Key::Delete)]).await,
            FieldKind::Text => self.insert(text).await,
            FieldKind::Picker => match self.ask::<String>(document, "assignValue", json!([text])).await? {
                Some(problem) => Err(Error::new(problem).next("Try again with such a value.")),
                None => Ok(()),
            },
            FieldKind::ReadOnly | FieldKind::None => Err(not_editable(&field)),
        }
    }

    pub async fn select(&self, option: &str, field: &Handle) -> Result<()> {
        let (document, id) = self.resolve(field).ok_or_else(stale)?;
        match self.ask(document, "selectOption", json!([id, option])).await {
            // The choice opened a dialog, or led to another page.
            Err(_) if self.has_dialog() => Ok(()),
            Ok(Some(Selected::Done) | None) => Ok(()),
            Ok(Some(Selected::NotAList)) => Err(Error::new("That element is not a <select>.")
                .next("For a list that the page draws itself, click it, then click the option.")),
            Ok(Some(Selected::Options(options))) => {
                let options: Vec<String> = options.iter().map(|option| quote(option)).collect();
                Err(Error::new(format!("{} is not exactly one of the list's options.", quote(option)))
                    .next(format!("Pass one of these as `text`: {}.", options.join(", "))))
            }
            Err(error) => Err(error),
        }
    }

    /// The files are handed over as bytes, since the browser may be on another machine.
    pub async fn upload(&self, paths: &[PathBuf], field: Option<&Handle>) -> Result<()> {
        let (document, id) = match field {
            Some(field) => self.resolve(field).map(|(document, id)| (document, Some(id))).ok_or_else(stale)?,
            None => (*self.documents().first().ok_or_else(stale)?, None),
        };
        let paths = paths.to_vec();
        let files = tokio::task::spawn_blocking(move || read(&paths)).await.map_err(|_| stale())??;
        match self.ask::<String>(document, "giveFiles", json!([id, files])).await {
            Err(_) if self.has_dialog() => Ok(()),
            Ok(Some(problem)) => Err(Error::new(format!("{problem} Nothing was uploaded."))
                .next("Pass the file field as `element`, or the label or button that opens it.")),
            outcome => outcome.map(drop),
        }
    }
}

fn read(paths: &[PathBuf]) -> Result<Vec<Value>> {
    let mut room = MOST_UPLOADED;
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
    Error::new(format!("That element ({}) {problem}. Nothing was typed.", field.role))
        .next("Name a textbox from list_elements; use `select` for a list, and native_click for a checkbox.")
}
