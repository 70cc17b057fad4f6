//! Which files and tests a run has.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use walkdir::{DirEntry, WalkDir};

use super::values::advice;
use super::{Suite, split_tags};
use crate::config::read_text;
use crate::model::text::{count, quote};
use crate::model::{Error, Result, natural_order};

/// One of several even parts of the files, counted from 1.
#[derive(Clone, Copy)]
pub struct Shard {
    number: usize,
    of: usize,
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let parse = |(number, of): (&str, &str)| {
            Some(Self { number: number.trim().parse().ok()?, of: of.trim().parse().ok()? })
        };
        let shard = text.split_once('/').and_then(parse).filter(|shard| (1..=shard.of).contains(&shard.number));
        shard.ok_or_else(|| Error::new("That is no shard.").next("Write it like 2/4, counting from 1."))
    }
}

impl Shard {
    pub fn of(self, suites: Vec<Suite>) -> Vec<Suite> {
        suites.into_iter().skip(self.number - 1).step_by(self.of).collect()
    }
}

/// Reads files and folders. With `tags`, only the tests that have one of them are left.
pub fn load(paths: &[PathBuf], project: &Path, tags: &[String]) -> Result<Vec<Suite>> {
    let (mut suites, mut mistakes, mut known) = (Vec::new(), Vec::new(), HashSet::new());
    let files = paths.iter().map(|path| files_at(path)).collect::<Result<Vec<_>>>()?.concat();
    for path in files.iter().filter(|path| known.insert(path.canonicalize().unwrap_or_else(|_| path.to_path_buf()))) {
        let name = path.strip_prefix(project).unwrap_or(path).to_string_lossy().replace('\\', "/");
        let text = read_text(path).map_err(|error| vec![Error::new(error.in_a_line())]);
        match text.and_then(|text| Suite::parse(path, &name, &text)) {
            Ok(suite) => suites.push(suite),
            Err(errors) => mistakes.extend(errors),
        }
    }
    if !mistakes.is_empty() {
        return Err(
            Error::of_all(&mistakes).next(format!("Nothing was run. Fix the {}.", count(mistakes.len(), "mistake")))
        );
    }
    select(suites, &split_tags(tags))
}

fn select(mut suites: Vec<Suite>, tags: &[String]) -> Result<Vec<Suite>> {
    let known: BTreeSet<&str> =
        suites.iter().flat_map(|suite| &suite.tests).flat_map(|test| &test.tags).map(String::as_str).collect();
    // A misspelt tag would leave its tests out without a word.
    if let Some(tag) = tags.iter().find(|tag| !known.contains(tag.as_str())) {
        let known: Vec<&str> = known.into_iter().collect();
        let next = if known.is_empty() { "None has any: leave the tags out.".into() } else { advice(tag, &known) };
        return Err(Error::new(format!("No test has the tag {}.", quote(tag))).nothing_was("run").next(next));
    }
    for suite in &mut suites {
        suite.tests.retain(|test| tags.is_empty() || test.tags.iter().any(|tag| tags.contains(tag)));
    }
    suites.retain(|suite| !suite.tests.is_empty());
    Ok(suites)
}

fn files_at(path: &Path) -> Result<Vec<PathBuf>> {
    if !path.is_dir() {
        let missing = || {
            Error::new(format!("There is no file or folder {}.", path.display()))
                .next("Pass a YAML test, or a folder of them.")
        };
        return if path.exists() { Ok(vec![path.to_owned()]) } else { Err(missing()) };
    }
    let is_searched = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        entry.depth() == 0
            || !(name.starts_with('.') || name == "node_modules" || entry.path().join("CACHEDIR.TAG").exists())
    };
    let mut files = Vec::new();
    for entry in WalkDir::new(path).follow_links(true).into_iter().filter_entry(is_searched) {
        let entry = match entry {
            Ok(entry) => entry,
            Err(error) if error.loop_ancestor().is_some() || error.path().is_some_and(|link| !link.exists()) => {
                continue;
            }
            Err(error) => {
                return Err(Error::new(format!("A folder cannot be read: {error}.")).next("Fix its permissions."));
            }
        };
        files.extend(Some(entry.into_path()).filter(|path| is_test(path)));
    }
    files.sort_by(|a, b| natural_order(a, b));
    if files.is_empty() {
        return Err(Error::new(format!("{} holds no test.", path.display()))
            .next("A test is a YAML file with `tests:` at its top level."));
    }
    Ok(files)
}

/// A file that is named as a test, or has the looks of one, is never passed over: it may only be misspelt.
fn is_test(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let Some(stem) = name.strip_suffix(".yaml").or(name.strip_suffix(".yml")).filter(|_| !path.is_dir()) else {
        return false;
    };
    let has_the_looks = |text: String| {
        let has_key = |keys: &[&str]| text.lines().any(|line| keys.iter().any(|key| line.starts_with(key)));
        has_key(&["tests:"]) || has_key(&["config:", "setup:", "test:"]) && text.contains("steps:")
    };
    stem == "test" || stem.ends_with(".test") || read_text(path).is_ok_and(has_the_looks)
}
