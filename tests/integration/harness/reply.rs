//! A tool's reply, checked against the rules that hold for all of them.

use base64::prelude::{BASE64_STANDARD, Engine};
use image::RgbImage;
use serde_json::Value;

pub type Color = [u8; 3];
pub const GREEN: Color = [0x0a, 0x8f, 0x3c];
pub const RED: Color = [0xd8, 0x1b, 0x1b];
pub const BLUE: Color = [0x17, 0x47, 0xd6];

pub struct Reply {
    pub is_error: bool,
    /// All text blocks, a line each.
    pub text: String,
    pub files: Vec<Vec<u8>>,
    /// `_meta.afterimage`.
    pub data: Value,
}

/// How much of an area of `pixels` has `color`, were it all in `image`.
pub fn share_of(image: &RgbImage, color: Color, pixels: u32) -> f64 {
    let is_near =
        |pixel: &&image::Rgb<u8>| pixel.0.iter().zip(color).all(|(level, wanted)| level.abs_diff(wanted) <= 14);
    image.pixels().filter(is_near).count() as f64 / f64::from(pixels)
}

impl Reply {
    pub fn new(result: Value) -> Self {
        assert!(result.get("structuredContent").is_none());
        let blocks = result["content"].as_array().unwrap_or_else(|| panic!("not a tool's result: {result}"));
        let (mut lines, mut files) = (Vec::new(), Vec::new());
        for (index, block) in blocks.iter().enumerate() {
            if block["type"] == "text" {
                lines.push(block["text"].as_str().unwrap());
                continue;
            }
            assert_eq!(blocks[index - 1]["type"], "text", "each image has a label before it");
            let file = BASE64_STANDARD.decode(block["data"].as_str().unwrap()).unwrap();
            assert_eq!(block["mimeType"], image::guess_format(&file).unwrap().to_mime_type());
            files.push(file);
        }
        let reply = Self {
            is_error: result["isError"] == true,
            text: lines.join("\n"),
            files,
            data: result["_meta"]["afterimage"].clone(),
        };
        assert!(reply.files.len() <= 8);
        for (width, height) in reply.sizes() {
            assert!(
                width.max(height) <= 1568
                    && width.min(height) <= 768
                    && width.div_ceil(28) * height.div_ceil(28) <= 1568
            );
        }
        reply
    }

    pub fn sizes(&self) -> Vec<(u32, u32)> {
        let reader = |file| image::ImageReader::new(std::io::Cursor::new(file)).with_guessed_format().unwrap();
        self.files.iter().map(|file| reader(file).into_dimensions().unwrap()).collect()
    }

    pub fn images(&self) -> Vec<RgbImage> {
        self.files.iter().map(|file| image::load_from_memory(file).unwrap().into_rgb8()).collect()
    }

    /// For each image, the colour of the 300x56 message that is wholly in it.
    pub fn messages(&self) -> Vec<Option<Color>> {
        let whole =
            |image: &RgbImage| [GREEN, RED, BLUE].into_iter().find(|&color| share_of(image, color, 300 * 56) > 0.75);
        self.images().iter().map(whole).collect()
    }

    pub fn passing(&self) -> Vec<&Value> {
        self.data["states"].as_array().unwrap().iter().filter(|state| state["current"] == false).collect()
    }

    /// That field of each capture.
    pub fn captures(&self, field: &str) -> Vec<&str> {
        self.data["captures"]
            .as_array()
            .unwrap()
            .iter()
            .map(|capture| capture[field].as_str().unwrap_or_default())
            .collect()
    }

    pub fn warns(&self, warning: &str) -> bool {
        self.data["warnings"].as_array().unwrap().iter().any(|own| own == warning)
    }

    #[track_caller]
    pub fn says(&self, words: &str) -> &Self {
        assert!(self.text.contains(words), "{words:?} is not in:\n{}", self.text);
        self
    }

    #[track_caller]
    pub fn omits(&self, words: &str) -> &Self {
        assert!(
            !self.text.contains(words) && !self.data.to_string().contains(words),
            "{words:?} is in:\n{}",
            self.text
        );
        self
    }

    #[track_caller]
    pub fn has(&self, field: &str, value: impl Into<Value>) -> &Self {
        assert_eq!(self.data[field], value.into(), "`{field}` of:\n{}", self.text);
        self
    }

    #[track_caller]
    pub fn shows(&self, messages: &[Option<Color>]) -> &Self {
        assert_eq!(self.messages(), messages, "{}", self.text);
        self
    }
}
