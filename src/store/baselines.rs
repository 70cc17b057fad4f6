//! Baselines on disk. They lie outside the store, in a folder that users commit.

use std::path::{Path, PathBuf};

use chrono::{DateTime, FixedOffset};
use serde::{Deserialize, Serialize};

use super::disk::replace;
use crate::config::read_text;
use crate::model::{Error, Picture, Result, Size, check_length};

const FOLDER: &str = "afterimage-baselines";
const FORMAT: u32 = 1;
const REMEDY: &str = "Restore it, or save it again with `update_baseline` or --update-baselines.";

/// What lies beside a baseline's picture. Boxes are in that picture's pixels.
#[derive(Serialize, Deserialize)]
pub struct Details {
    format: u32,
    /// By the clock of the machine that saved it.
    pub taken: DateTime<FixedOffset>,
    pub masks: Vec<[i32; 4]>,
    pub lines: Vec<(String, [i32; 4])>,
}

impl Details {
    pub fn new(taken: DateTime<FixedOffset>, masks: Vec<[i32; 4]>, lines: Vec<(String, [i32; 4])>) -> Self {
        Self { format: FORMAT, taken, masks, lines }
    }
}

/// A file's name on every system. Two texts that would lose their difference in it get a number that keeps it.
fn file_name(text: &str) -> String {
    let words: Vec<&str> =
        text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty()).collect();
    let plain: String = words.join("-").to_lowercase().chars().take(60).collect();
    if plain == text { plain } else { format!("{plain}-{:06x}", xxhash_rust::xxh3::xxh3_64(text.as_bytes()) >> 40) }
}

/// A target as it is on every machine: without its port, its login or the project's own folder.
fn portable(target: &str, project: &Path) -> String {
    match url::Url::parse(target) {
        Ok(url) if url.scheme() == "file" => {
            let path = url.to_file_path().unwrap_or_default();
            path.strip_prefix(project).unwrap_or(&path).to_string_lossy().replace('\\', "/")
        }
        Ok(url) if url.has_host() => {
            let host = url.host_str().filter(|host| !["127.0.0.1", "[::1]"].contains(host)).unwrap_or("localhost");
            format!("{host}{}", url.path().trim_end_matches('/'))
        }
        _ if target.starts_with("cdp:") => "cdp".into(),
        _ => target.replace(&*project.to_string_lossy(), "."),
    }
}

/// The path of a baseline's picture.
pub fn path(project: &Path, target: &str, name: &str, size: Size, flavor: &str) -> PathBuf {
    project
        .join(FOLDER)
        .join(file_name(&portable(target, project)))
        .join(format!("{}-{size}-{flavor}.png", file_name(name)))
}

pub fn load(path: &Path) -> Result<(Picture, Details)> {
    let beside = path.with_extension("json");
    let damaged = |path: &Path, why: &dyn std::fmt::Display| {
        Error::new(format!("The baseline {} cannot be read: {why}.", path.display())).next(REMEDY)
    };
    check_length(std::fs::metadata(path).map_err(|error| damaged(path, &error))?.len())?;
    let picture = std::fs::read(path).map_err(|error| damaged(path, &error))?;
    if picture.starts_with(b"version https://git-lfs") {
        return Err(damaged(path, &"it is only a pointer of Git LFS").next("Run `git lfs pull`."));
    }
    let text = read_text(&beside).map_err(|error| error.next(REMEDY))?;
    let details: Details = serde_json::from_str(&text).map_err(|error| damaged(&beside, &error))?;
    let is_sane = details
        .masks
        .iter()
        .chain(details.lines.iter().map(|(_, rect)| rect))
        .flatten()
        .all(|number| number.unsigned_abs() < 1 << 24);
    match (details.format, is_sane) {
        (FORMAT, true) => Ok((Picture::encoded(picture), details)),
        (FORMAT, false) => Err(damaged(&beside, &"a box lies far outside the picture")),
        _ => Err(damaged(&beside, &"a later Afterimage wrote it").next("Update Afterimage.")),
    }
}

pub fn save(path: &Path, png: &[u8], details: &Details) -> Result<()> {
    let json = serde_json::to_string(details)
        .map_err(|error| Error::new(format!("The baseline cannot be written: {error}.")))?;
    replace(&path.with_extension("json"), (json + "\n").as_bytes())?;
    replace(path, png)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_the_same_on_every_machine_and_stays_in_its_folder() {
        let of = |target: &str, name: &str| path(Path::new("/p"), target, name, Size::new(1280, 720), "chromium");
        assert_eq!(
            of("http://localhost:3000/", "cart"),
            Path::new("/p/afterimage-baselines/localhost/cart-1280x720-chromium.png")
        );
        assert_eq!(of("http://me:pw@127.0.0.1:4000/shop?x", "cart"), of("http://localhost:3000/shop", "cart"));
        assert_ne!(of("http://a/", "a b"), of("http://a/", "a/b"));
        assert_ne!(of("http://a/", "Cart"), of("http://a/", "cart"));
        assert_eq!(of("tui:../..", "../../x").components().count(), 5);
    }
}
