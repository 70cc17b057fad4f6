//! Where the models are.

use std::path::{Path, PathBuf};

use crate::config::{self, OCR_DIR};
use crate::model::{Error, Result};

pub const REMEDY: &str = "Run `afterimage ocr install`.";

pub struct ModelFiles {
    pub folder: PathBuf,
    pub(super) detector: PathBuf,
    pub(super) recognizer: PathBuf,
    pub(super) dictionary: Option<PathBuf>,
}

/// The one that the user has named, or else ours in their cache.
pub fn folder() -> Result<PathBuf> {
    let own = || Some(dirs::cache_dir()?.join("afterimage").join("pp-ocr-v6-small"));
    let homeless = || Error::new("This user has no cache folder for the OCR models.").next(format!("Set {OCR_DIR}."));
    config::variable(OCR_DIR).map(PathBuf::from).or_else(own).ok_or_else(homeless)
}

impl ModelFiles {
    pub fn find() -> Result<Self> {
        Self::in_folder(&folder()?)
    }

    fn in_folder(folder: &Path) -> Result<Self> {
        let files: Vec<PathBuf> =
            std::fs::read_dir(folder).into_iter().flatten().flatten().map(|file| file.path()).collect();
        let only = |part: &str, end: &str| {
            let is_it = |path: &&PathBuf| {
                let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
                // macOS leaves a "._" twin of each file on other systems' disks.
                name.contains(part) && name.ends_with(end) && !name.starts_with('.')
            };
            match files.iter().filter(is_it).collect::<Vec<_>>()[..] {
                [] => Err(Error::new("OCR could read text in pictures, but is not installed.").next(REMEDY)),
                [path] => Ok(path.clone()),
                _ => {
                    Err(Error::new(format!("{} has several *{part}*{end} files.", folder.display())).next("Keep one."))
                }
            }
        };
        let (detector, recognizer) = (only("det", ".onnx")?, only("rec", ".onnx")?);
        Ok(Self { folder: folder.to_owned(), detector, recognizer, dictionary: only("", ".yml").ok() })
    }
}
