//! YAML as a tree of texts, each with its line. No scalar is given a type, so `No` and `007` stay as they were written.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use granit_parser::{Event, Parser, ScalarStyle};

use crate::config::MAX_NESTING;
use crate::model::Error;
use crate::model::text::quote;

/// The size of a file with all its aliases written out.
const MAX_WEIGHT: usize = 1 << 20;

/// What is wrong at a line.
pub struct Mistake {
    pub line: usize,
    pub error: Error,
}

impl Mistake {
    pub fn new(line: usize, cause: impl Into<String>, next: impl Into<String>) -> Self {
        Self { line, error: Error::new(cause).next(next) }
    }
}

pub struct Node {
    pub line: usize,
    pub value: Value,
    pub has_anchor: bool,
    weight: usize,
    height: usize,
}

pub enum Value {
    Text { text: String, is_quoted: bool },
    List(Vec<Rc<Node>>),
    Map(Vec<MapEntry>),
}

#[derive(Clone)]
pub struct MapEntry {
    pub key: String,
    pub line: usize,
    pub node: Rc<Node>,
}

impl Node {
    pub fn empty(line: usize) -> Rc<Self> {
        let value = Value::Text { text: String::new(), is_quoted: false };
        Rc::new(Self { line, value, has_anchor: false, weight: 1, height: 0 })
    }

    /// A key that is followed by no value, or by YAML's word for none.
    pub fn is_nothing(&self) -> bool {
        matches!(&self.value, Value::Text { text, is_quoted: false } if matches!(text.as_str(), "" | "~" | "null"))
    }
}

/// A list or a map whose end has not come yet.
struct Open {
    line: usize,
    anchor: usize,
    is_map: bool,
    children: Vec<Rc<Node>>,
}

pub fn parse(text: &str) -> Result<Rc<Node>, Mistake> {
    let (mut open, mut anchors): (Vec<Open>, HashMap<usize, Rc<Node>>) = Default::default();
    let (mut root, mut weight) = (None, 0);
    for event in Parser::new_from_str(text) {
        let (event, span) = event.map_err(|error| not_yaml(text, error.marker().line(), &error.info()))?;
        let line = span.start.line();
        let (node, anchor) = match event {
            Event::SequenceStart { anchor_id, .. } | Event::MappingStart { anchor_id, .. } => {
                let is_map = matches!(event, Event::MappingStart { .. });
                open.push(Open { line, anchor: anchor_id, is_map, children: Vec::new() });
                check_limits(line, weight, open.len())?;
                continue;
            }
            Event::Scalar { tag: Some(tag), .. } if !tag.is_yaml_core_schema() => {
                return Err(Mistake::new(
                    line,
                    "YAML takes a word that begins with ! for a tag.",
                    "Put the text in quotes.",
                ));
            }
            Event::Scalar { value, style, anchor_id, .. } => {
                // The parser spells a missing value "~".
                let text = if span.is_empty() { String::new() } else { value.into_owned() };
                let (own, is_quoted) = (text.len() + 1, !matches!(style, ScalarStyle::Plain { .. }));
                let value = Value::Text { text, is_quoted };
                weight += own;
                (Rc::new(Node { line, value, has_anchor: anchor_id != 0, weight: own, height: 0 }), anchor_id)
            }
            Event::Alias { anchor_id, .. } => {
                let node = anchors.get(&anchor_id).ok_or_else(|| {
                    Mistake::new(line, "An alias stands within what it names.", "Write the steps out, or use `repeat`.")
                })?;
                weight += node.weight;
                check_limits(line, weight, open.len() + node.height)?;
                (node.clone(), 0)
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => match open.pop() {
                Some(ended) => (Rc::new(close(&ended)?), ended.anchor),
                None => continue,
            },
            _ => continue,
        };
        if anchor != 0 {
            anchors.insert(anchor, node.clone());
        }
        match open.last_mut() {
            Some(parent) => parent.children.push(node),
            None if node.is_nothing() => {}
            None if root.is_none() => root = Some(node),
            None if root.as_deref().is_some_and(is_maestro_header) => {
                let next =
                    "Run it with Maestro while a buffer records the device, and read that with verify_from_buffer.";
                return Err(Mistake::new(1, "This is a Maestro flow, which is another tool's format.", next));
            }
            None => return Err(Mistake::new(node.line, "A second YAML document begins.", "Take the `---` out.")),
        }
    }
    Ok(root.unwrap_or_else(|| Node::empty(1)))
}

fn is_maestro_header(document: &Node) -> bool {
    matches!(&document.value, Value::Map(pairs) if pairs.iter().any(|pair| ["appId", "url"].contains(&pair.key.as_str())))
}

fn not_yaml(text: &str, line: usize, why: &str) -> Mistake {
    let has_tab =
        text.lines().nth(line.saturating_sub(1)).is_some_and(|line| line.trim_start_matches(' ').starts_with('\t'));
    let next = match has_tab {
        true => "Indent with spaces, not tabs.",
        false => "Check the indent here and just above, and put a text with \": \" or other signs in quotes.",
    };
    Mistake::new(line, format!("This is not valid YAML: {why}."), next)
}

fn check_limits(line: usize, weight: usize, nesting: usize) -> Result<(), Mistake> {
    if weight > MAX_WEIGHT {
        return Err(Mistake::new(line, "With its aliases written out, the file is over 1 MiB.", "Use fewer of them."));
    }
    if nesting > MAX_NESTING {
        return Err(Mistake::new(line, format!("This is nested over {MAX_NESTING} deep."), "Flatten it."));
    }
    Ok(())
}

fn close(Open { line, anchor, is_map, children }: &Open) -> Result<Node, Mistake> {
    Ok(Node {
        line: *line,
        value: if *is_map { Value::Map(pairs(children)?) } else { Value::List(children.clone()) },
        has_anchor: *anchor != 0,
        weight: children.iter().map(|child| child.weight).sum::<usize>() + 1,
        height: children.iter().map(|child| child.height).max().unwrap_or(0) + 1,
    })
}

/// A map's own keys, then those that `<<` brings in and that it lacks.
fn pairs(children: &[Rc<Node>]) -> Result<Vec<MapEntry>, Mistake> {
    let (mut own, mut merged, mut known) = (Vec::new(), Vec::new(), HashSet::new());
    for [key, node] in children.as_chunks().0 {
        let Value::Text { text, is_quoted } = &key.value else {
            return Err(Mistake::new(
                key.line,
                "A key is not plain text.",
                "If it is meant as text, put it in quotes.",
            ));
        };
        if text == "<<" && !is_quoted {
            for source in if let Value::List(all) = &node.value { all } else { std::slice::from_ref(node) } {
                let Value::Map(pairs) = &source.value else {
                    return Err(Mistake::new(
                        key.line,
                        "`<<` merges only maps.",
                        "For a list of steps, write `- *name`.",
                    ));
                };
                merged.extend_from_slice(pairs);
            }
        } else if known.insert(text.clone()) {
            own.push(MapEntry { key: text.clone(), line: key.line, node: node.clone() });
        } else {
            let twice = format!("The key {} is given twice.", quote(text));
            return Err(Mistake::new(key.line, twice, "Remove one. Each step and each test begins with a dash."));
        }
    }
    own.extend(merged.into_iter().filter(|pair| known.insert(pair.key.clone())));
    Ok(own)
}
