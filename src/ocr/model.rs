//! One ONNX model that takes a picture.

use std::path::Path;

use image::RgbImage;
use rten::{ModelOptions, Value};

use super::files::REMEDY;
use crate::model::{Error, Result};

pub struct Model(rten::Model);

fn failure(error: impl std::fmt::Display) -> Error {
    Error::new(format!("The OCR model failed: {error}.")).next(REMEDY)
}

impl Model {
    pub fn load(path: &Path) -> Result<Self> {
        let unusable = |error| Error::new(format!("{} is no usable OCR model: {error}.", path.display())).next(REMEDY);
        ModelOptions::with_all_ops().prepack_weights(true).load_file(path).map(Self).map_err(unusable)
    }

    pub fn metadata(&self, name: &str) -> Option<&str> {
        self.0.metadata().get(name)
    }

    /// The picture's last column and row are repeated, up to `width` and `height`. Returns the output's shape and values.
    pub fn run<const N: usize>(&self, image: &RgbImage, width: u32, height: u32) -> Result<([usize; N], Vec<f32>)> {
        let mut input = Vec::with_capacity(3 * (width * height) as usize);
        // The models take blue first, and levels from -1 to 1.
        for channel in [2, 1, 0] {
            for y in (0..height).map(|y| y.min(image.height() - 1)) {
                let row = (0..width).map(|x| image.get_pixel(x.min(image.width() - 1), y)[channel]);
                input.extend(row.map(|level| f32::from(level) / 127.5 - 1.0));
            }
        }
        let input = Value::from_shape([1, 3, height as usize, width as usize], input).map_err(failure)?;
        self.0.run_one(input.into(), None).map_err(failure)?.into_shape_vec().map_err(failure)
    }
}
