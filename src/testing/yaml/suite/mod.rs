//! YAML test files. Each is checked whole as it is read. docs/tests.md has the format.

mod config;
mod files;
mod leaves;
mod network;
mod precondition;
pub mod step;
mod steps;
#[cfg(test)]
mod tests;
mod values;
mod yaml;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

pub use self::config::{AllowedErrors, AppConfig};
pub use self::files::{Shard, load};
use self::step::Step;
use self::steps::Reader;
use self::values::{Fields, Pair, Read};
use self::yaml::{Mistake, Node, Value};
use crate::model::text::{clean, shorten};
use crate::model::{Error, Result, ms};

const TEST_LIMIT: Duration = ms(60_000);
const TOP_KEYS: [&str; 6] = ["config", "setup", "teardown", "tests", "name", "description"];

pub struct Suite {
    pub path: PathBuf,
    /// Its path as it is shown: from the project's folder, if it lies there.
    pub name: String,
    pub subject: AppConfig,
    pub setup: Vec<Step>,
    pub teardown: Vec<Step>,
    pub tests: Vec<Test>,
}

#[derive(Debug)]
pub struct Test {
    pub name: String,
    pub description: String,
    pub timeout: Duration,
    pub tags: Vec<String>,
    pub steps: Vec<Step>,
}

impl Suite {
    /// The errors are all of its mistakes, in the order of their lines.
    fn parse(path: &Path, name: &str, text: &str) -> Result<Self, Vec<Error>> {
        let mut reader = Reader::new(path);
        let suite = top_level(text).map(|fields| Self {
            path: path.to_owned(),
            name: name.to_owned(),
            subject: reader.keep(config::read(fields.get("config"))).unwrap_or_default(),
            setup: setup(&mut reader, &fields),
            teardown: reader.any_steps(fields.get("teardown")),
            tests: reader.keep(fields.need("tests")).map(|list| tests(&mut reader, list)).unwrap_or_default(),
        });
        let suite = reader.keep(suite).filter(|_| reader.mistakes.is_empty());
        // What an alias repeats is wrong only once.
        reader.mistakes.sort_by_key(|mistake| mistake.line);
        reader.mistakes.dedup_by(|a, b| (a.line, &a.error) == (b.line, &b.error));
        let placed = |Mistake { line, error }: Mistake| {
            let odd =
                text.lines().zip(1..).skip(line.saturating_sub(1)).take(2).find(|(text, _)| text.contains('\u{a0}'));
            let odd = odd.map(|(_, line)| format!(" Line {line} has a no-break space, which YAML takes for a letter."));
            Error::new(error.in_a_line() + &odd.unwrap_or_default()).within(&format!("{name}:{line}"))
        };
        suite.ok_or_else(|| reader.mistakes.into_iter().map(placed).collect())
    }
}

fn top_level(text: &str) -> Read<Fields> {
    let root = yaml::parse(text)?;
    let Value::Map(pairs) = &root.value else {
        return Err(Mistake::new(
            root.line,
            "The file has no tests.",
            "Write `tests:`, and below it each with `name` and `steps`.",
        ));
    };
    // Any key may hold anchors for later use. An alias has the line of its anchor, which came earlier.
    let pairs: Vec<Pair> = pairs.iter().map(Pair::from).collect();
    let holds_anchors = |pair: &Pair| {
        let is_anchor = |node: &Node| node.has_anchor && node.line >= pair.line;
        match &pair.node.value {
            Value::Map(inner) if inner.iter().all(|pair| is_anchor(&pair.node)) => true,
            Value::List(inner) if inner.iter().all(|node| is_anchor(node)) => true,
            _ => is_anchor(&pair.node) || pair.key.starts_with("x-") || pair.key.starts_with(['.', '$']),
        }
    };
    let meant = pairs.iter().filter(|pair| TOP_KEYS.contains(&pair.key.as_str()) || !holds_anchors(pair));
    Fields::new("A test file", root.line, meant.cloned().collect(), &TOP_KEYS)
}

/// The preconditions come first.
fn setup(reader: &mut Reader, fields: &Fields) -> Vec<Step> {
    let mut steps = Vec::new();
    for name in config::preconditions(fields.get("config")) {
        let step = reader.precondition(&name);
        steps.extend(reader.keep(step));
    }
    steps.extend(reader.any_steps(fields.get("setup")));
    steps
}

fn tests(reader: &mut Reader, list: &Pair) -> Vec<Test> {
    if !matches!(&list.node.value, Value::List(items) if !items.is_empty()) {
        reader.mistakes.push(list.takes("one or more tests, each beginning with `- name:`"));
        return Vec::new();
    }
    let (mut tests, mut uses) = (Vec::new(), HashMap::<String, usize>::new());
    for item in list.each() {
        let read = test(reader, &Pair { key: "test".into(), ..item });
        let Some(mut test) = reader.keep(read) else { continue };
        // Reports and later runs know a test by its name.
        if let number @ 2.. = *uses.entry(test.name.clone()).and_modify(|count| *count += 1).or_insert(1) {
            test.name += &format!(" ({number})");
        }
        tests.push(test);
    }
    tests
}

fn test(reader: &mut Reader, item: &Pair) -> Read<Test> {
    let fields = item.map(&["name", "steps", "description", "timeout", "tags"])?;
    let given = |key: &str| fields.get(key).filter(|pair| !pair.node.is_nothing());
    let tags = given("tags").iter().flat_map(|tags| tags.each()).map(|tag| tag.text()).collect::<Read<Vec<_>>>()?;
    Ok(Test {
        steps: reader.steps(fields.need("steps")?),
        name: shorten(&clean(&fields.need("name")?.text()?), 200),
        description: given("description").and_then(|pair| pair.text().ok()).unwrap_or_default(),
        timeout: given("timeout").map(Pair::duration).transpose()?.unwrap_or(TEST_LIMIT),
        tags: split_tags(&tags),
    })
}

/// Tags may also be written between commas, in any letter case.
fn split_tags(tags: &[String]) -> Vec<String> {
    let each = tags.iter().flat_map(|tags| tags.split(',')).map(|tag| clean(tag).to_lowercase());
    each.filter(|tag| !tag.is_empty()).collect()
}
