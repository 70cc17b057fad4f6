//! A precondition's file: steps that several tests begin with, and what must hold after them.

use std::path::{Path, PathBuf};

use super::step::Condition;
use super::values::{Pair, Read};
use super::yaml::{self, Mistake};
use crate::config::read_text;
use crate::model::Error;
use crate::model::text::quote;

pub struct Precondition {
    path: PathBuf,
    /// Where the test file names it.
    line: usize,
    pub steps: Pair,
    pub condition: Condition,
}

/// The nearest `preconditions` or `tests/preconditions` from the test's folder up.
fn find(test: &Path, name: &Pair) -> Read<PathBuf> {
    let stem = name.parsed("the name of a file in tests/preconditions", |text| {
        (!text.contains(['/', '\\', ':'])).then(|| text.trim_end_matches(".yaml").to_owned())
    })?;
    let folders =
        test.ancestors().skip(1).flat_map(|folder| [folder.join("preconditions"), folder.join("tests/preconditions")]);
    let mut files = folders.flat_map(|folder| ["yaml", "yml"].map(|ending| folder.join(format!("{stem}.{ending}"))));
    let missing = || {
        Mistake::new(
            name.line,
            format!("There is no precondition {}.", quote(&stem)),
            "Write it as a YAML file of that name in tests/preconditions.",
        )
    };
    files.find(|file| file.is_file()).ok_or_else(missing)
}

fn placed(path: &Path, line: usize, mistake: Mistake) -> Mistake {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    Mistake {
        line,
        error: Error::new(mistake.error.in_a_line()).within(&format!("preconditions/{name}:{}", mistake.line)),
    }
}

impl Precondition {
    pub fn read(test: &Path, name: &Pair) -> Read<Self> {
        let path = find(test, name)?;
        let text = read_text(&path).map_err(|error| name.blame(error))?;
        let parse = || {
            let fields = Pair { key: "precondition".into(), line: 1, node: yaml::parse(&text)? }.map(&[
                "name",
                "description",
                "steps",
                "verify",
            ])?;
            let mut condition = Condition::default();
            if let Some(verify) = fields.optional("verify", |verify| verify.map(&["element", "screen"]))? {
                (condition.elements, condition.screen) = (
                    verify.optional("element", Pair::text)?.into_iter().collect(),
                    verify.optional("screen", Pair::text)?,
                );
            }
            Ok(Self { path: path.clone(), line: name.line, steps: fields.need("steps")?.clone(), condition })
        };
        parse().map_err(|mistake| placed(&path, name.line, mistake))
    }

    /// A mistake in this file, as one of the test's.
    pub fn place(&self, mistake: Mistake) -> Mistake {
        placed(&self.path, self.line, mistake)
    }
}
