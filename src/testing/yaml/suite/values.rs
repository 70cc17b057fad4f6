//! Reads the values of a test file from its tree, and says what is wrong with one.

use std::rc::Rc;
use std::time::Duration;

use super::yaml::{MapEntry, Mistake, Node, Value};
use crate::model::text::{fold, nearest, quote, quote_up_to};
use crate::model::{Error, parse_duration};

pub type Read<T> = Result<T, Mistake>;

/// The nearest spelling, or else all that are valid.
pub fn advice(given: &str, valid: &[&str]) -> String {
    let guess = nearest(given, valid.iter().copied()).map(|name| format!("Did you mean `{name}`?"));
    guess.unwrap_or_else(|| format!("Write one of: {}.", valid.join(", ")))
}

/// A key and its value, to be read as what the key takes.
#[derive(Clone)]
pub struct Pair {
    pub key: String,
    pub line: usize,
    pub node: Rc<Node>,
}

impl From<&MapEntry> for Pair {
    fn from(MapEntry { key, line, node }: &MapEntry) -> Self {
        Self { key: key.clone(), line: *line, node: node.clone() }
    }
}

impl Pair {
    /// `what` completes "It takes …".
    pub fn takes(&self, what: &str) -> Mistake {
        let (key, next) = (&self.key, format!("It takes {what}."));
        match &self.node.value {
            Value::Text { text, is_quoted: false } if text.is_empty() => {
                Mistake::new(self.line, format!("`{key}` has no value."), next + " A text with # needs quotes.")
            }
            Value::Text { text, .. } => Mistake::new(self.line, format!("`{key}` cannot be {}.", quote(text)), next),
            Value::List(_) => Mistake::new(self.line, format!("`{key}` cannot be this list."), next),
            Value::Map(_) => Mistake::new(self.line, format!("`{key}` cannot be a map."), next),
        }
    }

    pub fn blame(&self, error: Error) -> Mistake {
        Mistake { line: self.line, error }
    }

    /// As it was written, spaces and all.
    pub fn verbatim(&self) -> Read<String> {
        match &self.node.value {
            Value::Text { text, .. } if !text.is_empty() => Ok(text.clone()),
            _ => Err(self.takes("a text")),
        }
    }

    /// A blank one would match anything.
    pub fn text(&self) -> Read<String> {
        let text = self.verbatim().ok().filter(|text| !fold(text).is_empty());
        text.map(|text| text.trim().to_owned()).ok_or_else(|| self.takes("a text"))
    }

    pub fn parsed<T>(&self, what: &str, parse: impl FnOnce(&str) -> Option<T>) -> Read<T> {
        self.text().ok().and_then(|text| parse(&text)).ok_or_else(|| self.takes(what))
    }

    pub fn duration(&self) -> Read<Duration> {
        self.parsed("a duration, such as 500ms, 2s or 1m", parse_duration)
    }

    pub fn count(&self) -> Read<u32> {
        self.parsed("a whole number", |text| text.parse().ok())
    }

    pub fn positive(&self) -> Read<u32> {
        self.parsed("a whole number, 1 or more", |text| text.parse().ok().filter(|&number| number > 0))
    }

    pub fn number(&self) -> Read<f64> {
        self.parsed("a number", |text| text.parse().ok().filter(|number: &f64| number.is_finite()))
    }

    pub fn switch(&self) -> Read<bool> {
        self.parsed("true or false", |text| match text.to_lowercase().as_str() {
            "true" | "yes" | "on" => Some(true),
            "false" | "no" | "off" => Some(false),
            _ => None,
        })
    }

    pub fn choice<T: Copy>(&self, options: &[(&str, T)]) -> Read<T> {
        let (given, names): (_, Vec<&str>) = (self.text(), options.iter().map(|(name, _)| *name).collect());
        let given = given.map_err(|_| self.takes(&names.join(", ")))?;
        let found = options.iter().find(|(name, _)| name.eq_ignore_ascii_case(&given));
        found.map(|&(_, value)| value).ok_or_else(|| self.blame(self.takes("").error.next(advice(&given, &names))))
    }

    /// The entries of a list, or else the one value, each under this key.
    pub fn each(&self) -> Vec<Self> {
        match &self.node.value {
            Value::List(items) => {
                items.iter().map(|node| Self { key: self.key.clone(), line: node.line, node: node.clone() }).collect()
            }
            _ => vec![self.clone()],
        }
    }

    /// A map with some of `keys`. Anything else is short for a map with only the first.
    pub fn fields(&self, keys: &[&str]) -> Read<Fields> {
        match &self.node.value {
            Value::Map(pairs) => {
                Fields::new(&format!("`{}`", self.key), self.line, pairs.iter().map(Self::from).collect(), keys)
            }
            _ => Ok(Fields {
                owner: String::new(),
                line: self.line,
                pairs: Vec::new(),
                short: Some((keys[0].to_owned(), self.clone())),
            }),
        }
    }

    /// A map with some of `keys`.
    pub fn map(&self, keys: &[&str]) -> Read<Fields> {
        match &self.node.value {
            Value::Map(_) => self.fields(keys),
            _ => Err(self.takes(&format!("the keys {}, indented below it", keys.join(", ")))),
        }
    }
}

/// A map whose keys are all known.
pub struct Fields {
    owner: String,
    line: usize,
    pairs: Vec<Pair>,
    /// The one value of a short form, and the key that it stands for.
    short: Option<(String, Pair)>,
}

impl Fields {
    pub fn new(owner: &str, line: usize, pairs: Vec<Pair>, keys: &[&str]) -> Read<Self> {
        match pairs.iter().find(|pair| !keys.contains(&pair.key.as_str())) {
            Some(pair) => Err(Mistake::new(
                pair.line,
                format!("{owner} has no key {}.", quote(&pair.key)),
                advice(&pair.key, keys),
            )),
            None => Ok(Self { owner: owner.to_owned(), line, pairs, short: None }),
        }
    }

    pub fn get(&self, key: &str) -> Option<&Pair> {
        let short = self.short.iter().find(|(own, _)| own == key).map(|(_, pair)| pair);
        short.or_else(|| self.pairs.iter().find(|pair| pair.key == key))
    }

    pub fn optional<T>(&self, key: &str, read: impl FnOnce(&Pair) -> Read<T>) -> Read<Option<T>> {
        self.get(key).map(read).transpose()
    }

    pub fn need(&self, key: &str) -> Read<&Pair> {
        self.get(key).ok_or_else(|| self.lacks(&format!("`{key}`")))
    }

    pub fn lacks(&self, what: &str) -> Mistake {
        Mistake::new(self.line, format!("{} needs {what}.", self.owner), "Add it, and check the indent.")
    }
}

/// A value on one line, without the steps in it.
pub fn brief(node: &Rc<Node>) -> String {
    match &node.value {
        Value::Text { text, is_quoted: false } if text.chars().all(|c| c.is_alphanumeric() || "._-".contains(c)) => {
            text.clone()
        }
        Value::Text { text, .. } => quote_up_to(text, 300),
        Value::List(items) => format!("[{}]", items.iter().take(20).map(brief).collect::<Vec<_>>().join(", ")),
        Value::Map(pairs) => {
            let shown = pairs.iter().filter(|pair| pair.key != "steps");
            shown.map(|pair| format!("{} {}", pair.key, brief(&pair.node))).collect::<Vec<_>>().join(", ")
        }
    }
}
