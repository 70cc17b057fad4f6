//! The names of what is stored: `c7` a check, `s12` a capture, `v3` a batch, and `v3.1` its first criterion.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::text::quote;
use super::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(into = "String", try_from = "String")]
pub enum Id {
    Check(u32),
    Capture(u32),
    Batch(u32),
    /// Of that batch, counted from 1.
    Criterion(u32, u32),
}

impl Id {
    /// Whether it is a check or a capture.
    pub fn is_record(self) -> bool {
        matches!(self, Self::Check(_) | Self::Capture(_))
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Check(_) => "check",
            Self::Capture(_) => "capture",
            Self::Batch(_) => "batch",
            Self::Criterion(..) => "criterion",
        }
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Check(number) => write!(f, "c{number}"),
            Self::Capture(number) => write!(f, "s{number}"),
            Self::Batch(number) => write!(f, "v{number}"),
            Self::Criterion(number, index) => write!(f, "v{number}.{index}"),
        }
    }
}

impl FromStr for Id {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let lower = text.trim().to_ascii_lowercase();
        let parse = || match lower.split_at_checked(1)? {
            ("c", number) => number.parse().ok().map(Self::Check),
            ("s", number) => number.parse().ok().map(Self::Capture),
            ("v", rest) => match rest.split_once('.') {
                Some((batch, index)) => Some(Self::Criterion(batch.parse().ok()?, index.parse().ok()?)),
                None => rest.parse().ok().map(Self::Batch),
            },
            _ => None,
        };
        parse().ok_or_else(|| {
            Error::new(format!("{} is not an id.", quote(text)))
                .next("Pass that of a check (c7), a capture (s12) or a criterion (v3.1).")
        })
    }
}

impl From<Id> for String {
    fn from(id: Id) -> Self {
        id.to_string()
    }
}

impl TryFrom<String> for Id {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse().map_err(|error: Error| error.cause().to_owned())
    }
}
