//! What a page may use without asking.

use clap::ValueEnum;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::model::text::quote;
use crate::model::{Error, Result};

/// Spelled as in the Permissions API.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, ValueEnum)]
#[serde(rename_all = "kebab-case")]
pub enum Permission {
    Geolocation,
    Notifications,
    Camera,
    Microphone,
    #[serde(alias = "clipboard_read")]
    #[value(alias = "clipboard_read")]
    ClipboardRead,
    #[serde(alias = "clipboard_write")]
    #[value(alias = "clipboard_write")]
    ClipboardWrite,
}

impl Permission {
    pub fn name(self) -> &'static str {
        match self {
            Self::Geolocation => "geolocation",
            Self::Notifications => "notifications",
            Self::Camera => "camera",
            Self::Microphone => "microphone",
            Self::ClipboardRead => "clipboard-read",
            Self::ClipboardWrite => "clipboard-write",
        }
    }
}

/// Where a page with `geolocation` finds itself: Greenwich. A real position would need a lookup service, and differ by machine.
pub fn position() -> Value {
    json!({ "latitude": 51.4779, "longitude": -0.0015, "accuracy": 10 })
}

impl std::str::FromStr for Permission {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        ValueEnum::from_str(name.trim(), true).map_err(|_| {
            let known: Vec<&str> = Self::value_variants().iter().map(|known| known.name()).collect();
            Error::new(format!("There is no permission {}. Nothing was started.", quote(name)))
                .next(format!("Pass any of these in `permissions`: {}.", known.join(", ")))
        })
    }
}
