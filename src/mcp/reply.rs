//! The one place that makes content blocks and `_meta`, and masks them.

use base64::prelude::{BASE64_STANDARD, Engine};
use rmcp::model::{CallToolResult, ContentBlock, JsonObject, MetaObject};
use serde_json::Value;

use super::meta;
use crate::model::text::truncate;
use crate::model::{Result, redact};
use crate::output;
use crate::session::{Picture, Verification};
use crate::store;

/// Together with the images' budget, this keeps a reply under a megabyte.
const MAX_CHARACTERS: usize = 60_000;

enum Block {
    Text(String),
    /// In base64, with its media type.
    Image(String, &'static str),
}

impl Block {
    fn masked(self) -> ContentBlock {
        match self {
            Self::Text(text) => ContentBlock::text(truncate(&redact::mask_message(&text), MAX_CHARACTERS)),
            Self::Image(data, media_type) => ContentBlock::image(data, media_type),
        }
    }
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
    pub fn of_blocks(blocks: Vec<(String, Option<&Picture>)>, data: Value) -> Self {
        blocks.into_iter().fold(Self { blocks: Vec::new(), data, is_error: false }, |mut reply, (text, picture)| {
            reply.blocks.push(Block::Text(text));
            picture.into_iter().fold(reply, Self::with_image)
        })
    }

    /// For work that failed half way, whose results so far still count.
    pub fn into_error(self) -> Self {
        Self { is_error: true, ..self }
    }

    pub fn with_images_of(self, answer: &Verification) -> Self {
        output::image_labels(answer).into_iter().zip(&answer.pictures).fold(self, |mut reply, (label, picture)| {
            reply.blocks.push(Block::Text(label));
            reply.with_image(picture)
        })
    }

    /// The text before it must end with its label.
    pub fn with_image(mut self, picture: &Picture) -> Self {
        let file = &picture.image.file;
        self.blocks.push(Block::Image(BASE64_STANDARD.encode(&file.bytes), file.mime_type()));
        self
    }
}

impl From<Verification> for Reply {
    fn from(answer: Verification) -> Self {
        Self::new(output::verification(&answer), meta::verification(&answer)).with_images_of(&answer)
    }
}

/// No `structuredContent`: given that, hosts drop the blocks.
pub fn build(outcome: Result<Reply>) -> CallToolResult {
    store::mask_earlier_files();
    match outcome {
        Ok(Reply { blocks, mut data, is_error }) => {
            let blocks = blocks.into_iter().map(Block::masked).collect();
            redact::current().mask_json(&mut data);
            let result = if is_error { CallToolResult::error(blocks) } else { CallToolResult::success(blocks) };
            result.with_meta(Some(MetaObject(JsonObject::from_iter([("afterimage".into(), data)]))))
        }
        Err(error) => CallToolResult::error(vec![Block::Text(error.to_string()).masked()]),
    }
}
