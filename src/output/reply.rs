//! A tool's reply: texts, images and data. It can only be read masked.

use serde_json::Value;

use super::meta;
use super::verification::{image_labels, verification};
use crate::model::redact::documents;
use crate::model::text::{count, truncate};
use crate::model::{Error, redact};
use crate::render::{Encoded, MAX_BYTES, ReplyImage};
use crate::store;
use crate::verify::Verification;

/// Together with the images' budget, this keeps a reply under a megabyte.
const MAX_CHARACTERS: usize = 48_000;
const LABEL: usize = 100;

pub enum Block {
    Text(String),
    Image(Encoded),
}

pub struct Reply {
    blocks: Vec<Block>,
    data: Value,
    is_error: bool,
}

impl Reply {
    /// `data` is the same result for programs.
    pub fn new(text: String, data: Value) -> Self {
        Self { blocks: vec![Block::Text(text)], data, is_error: false }
    }

    /// Texts, each of which ends with the label of its image if it has one.
    pub fn of_blocks(blocks: Vec<(String, Option<&ReplyImage>)>, data: Value) -> Self {
        blocks.into_iter().fold(Self { blocks: Vec::new(), data, is_error: false }, |mut reply, (text, picture)| {
            reply.blocks.push(Block::Text(text));
            picture.into_iter().fold(reply, Self::with_image)
        })
    }

    /// The buffer that it is about.
    pub fn buffer(&self) -> Option<&str> {
        self.data["buffer"].as_str()
    }

    /// Begins it with these lines, which tell of late results.
    pub fn with_late_results(mut self, lines: &[String]) -> Self {
        if let (false, Some(Block::Text(text))) = (lines.is_empty(), self.blocks.first_mut()) {
            *text = format!("{}\n{text}", lines.join("\n"));
            let mut warnings = self.data["warnings"].as_array().cloned().unwrap_or_default();
            warnings.push("late_result".into());
            self.data["warnings"] = warnings.into();
        }
        self
    }

    /// Begins it with this line.
    pub fn after(mut self, line: &str) -> Self {
        if let Some(Block::Text(text)) = self.blocks.first_mut() {
            *text = format!("{line}\n{text}");
        }
        self
    }

    pub fn with_data(mut self, more: Value) -> Self {
        self.data = meta::joined(self.data, more);
        self
    }

    pub fn with_labelled(mut self, label: String, file: &Encoded) -> Self {
        self.blocks.extend([Block::Text(label), Block::Image(file.clone())]);
        self
    }

    /// For work that failed half way, whose results so far still count.
    pub fn into_error(self) -> Self {
        Self { is_error: true, ..self }
    }

    pub fn with_images_of(self, answer: &Verification) -> Self {
        let pictures = image_labels(answer).into_iter().zip(&answer.pictures);
        let reply = pictures.fold(self, |reply, (label, picture)| reply.with_labelled(label, &picture.image.file));
        let bytes: usize = answer.pictures.iter().map(|picture| picture.image.file.bytes.len()).sum();
        match answer.baseline.as_ref().and_then(|baseline| baseline.sheet.as_ref()) {
            Some((sheet, pairs)) if bytes + sheet.bytes.len() <= MAX_BYTES => {
                let label = format!(
                    "{} with a difference. In each the baseline is left or above, and the screen now is right or below",
                    count(*pairs, "numbered region")
                );
                reply.with_labelled(label, sheet)
            }
            Some(_) => reply
                .after("The crops of what differs are left out for the reply's size: call again with `max_images` 0."),
            None => reply,
        }
    }

    /// The text before it must end with its label.
    pub fn with_image(mut self, picture: &ReplyImage) -> Self {
        self.blocks.push(Block::Image(picture.image.file.clone()));
        self
    }

    /// Its blocks, its data, and whether it is an error.
    pub fn finish(mut self) -> (Vec<Block>, Value, bool) {
        store::mask_earlier_files();
        // The limit is for all texts together. Each later one, such as an image's label, keeps a line's room.
        let (mut room, mut later) = (MAX_CHARACTERS, self.blocks.len());
        for block in &mut self.blocks {
            later -= 1;
            if let Block::Text(text) = block {
                *text = truncate(&redact::mask_message(text), room.saturating_sub(later * LABEL + 2));
                room = room.saturating_sub(text.chars().count() + 1);
            }
        }
        documents::mask_json(&redact::current(), &mut self.data);
        (self.blocks, self.data, self.is_error)
    }
}

impl From<Error> for Reply {
    fn from(error: Error) -> Self {
        Self::new(error.to_string(), Value::Null).into_error()
    }
}

impl From<Verification> for Reply {
    fn from(answer: Verification) -> Self {
        Self::new(verification(&answer), meta::verification(&answer)).with_images_of(&answer)
    }
}
