//! The kinds of glitch that a verify names.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum FindingKind {
    Flash,
    Flicker,
    LayoutShift,
    Reverted,
    Duplicate,
    Error,
    Stuck,
    Freeze,
}

impl FindingKind {
    pub const ALL: [Self; 8] = [
        Self::Flash,
        Self::Flicker,
        Self::LayoutShift,
        Self::Reverted,
        Self::Duplicate,
        Self::Error,
        Self::Stuck,
        Self::Freeze,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Flash => "flash",
            Self::Flicker => "flicker",
            Self::LayoutShift => "layout_shift",
            Self::Reverted => "reverted",
            Self::Duplicate => "duplicate",
            Self::Error => "error",
            Self::Stuck => "stuck",
            Self::Freeze => "freeze",
        }
    }
}
