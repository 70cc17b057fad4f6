//! The one place that makes content blocks and `_meta`.

use base64::prelude::{BASE64_STANDARD, Engine};
use rmcp::model::{CallToolResult, ContentBlock, JsonObject, MetaObject};
use serde_json::Value;

use super::meta;
use crate::model::Result;
use crate::model::text::shorten;
use crate::recorder::{Picture, Verification};
use crate::report;

/// Together with the images' budget, this keeps a reply under a megabyte.
const MOST_CHARACTERS: usize = 60_000;

pub struct Reply {
    blocks: Vec<ContentBlock>,
    data: Value,
}

impl Reply {
    /// `data` is the same result for programs.
    pub fn new(text: String, data: Value) -> Self {
        Self { blocks: vec![ContentBlock::text(shorten(&text, MOST_CHARACTERS))], data }
    }

    /// The text before it must end with its label.
    pub fn with_image(mut self, picture: &Picture) -> Self {
        let file = &picture.image.file;
        self.blocks.push(ContentBlock::image(BASE64_STANDARD.encode(&file.bytes), file.mime_type()));
        self
    }
}

impl From<Verification> for Reply {
    fn from(answer: Verification) -> Self {
        let reply = Self::new(report::verification(&answer), meta::verification(&answer));
        report::image_labels(&answer).into_iter().zip(&answer.pictures).fold(reply, |mut reply, (label, picture)| {
            reply.blocks.push(ContentBlock::text(label));
            reply.with_image(picture)
        })
    }
}

/// No `structuredContent`: given that, hosts drop the blocks.
pub fn build(outcome: Result<Reply>) -> CallToolResult {
    match outcome {
        Ok(Reply { blocks, data }) => CallToolResult::success(blocks)
            .with_meta(Some(MetaObject(JsonObject::from_iter([("afterimage".into(), data)])))),
        Err(error) => CallToolResult::error(vec![ContentBlock::text(shorten(&error.to_string(), MOST_CHARACTERS))]),
    }
}
