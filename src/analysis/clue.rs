//! What can speak for a candidate, or against it.

/// params.rs has the weights.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clue {
    Words,
    NewWords,
    Role,
    OwnInk,
    OwnLines,
    OwnColor,
    Length,
    Returns,
    Absence,
    Series,
    Spins,
    Rewritten,
    InControl,
    Stacked,
    Stutter,
    Gradual,
    BuildUp,
    Loading,
    Step,
    Figure,
    Background,
    ControlLook,
    OwnInput,
    Caret,
    Pointer,
    Scrolled,
}

impl Clue {
    pub fn words(self) -> &'static str {
        match self {
            Self::Words => "words",
            Self::Rewritten => "a message was changed once",
            Self::InControl => "other shapes in the pressed control",
            Self::Stacked => "one more in a stack",
            Self::Spins => "it went round or filled up",
            Self::NewWords => "new words",
            Self::Role => "its role",
            Self::OwnInk => "shapes seen nowhere else",
            Self::OwnLines => "lines seen nowhere else",
            Self::OwnColor => "a colour of its own",
            Self::Length => "its length",
            Self::Returns => "its place went back",
            Self::Absence => "content was missing",
            Self::Series => "many values",
            Self::Stutter => "a stop in a transition",
            Self::Gradual => "a gradual change",
            Self::BuildUp => "a screen was building up",
            Self::Loading => "a new page was loading",
            Self::Step => "a step of something",
            Self::Figure => "a figure gave way to the next",
            Self::Background => "the place changes by itself",
            Self::ControlLook => "the look of a touched control",
            Self::OwnInput => "our own input",
            Self::Caret => "a caret",
            Self::Pointer => "the pointer",
            Self::Scrolled => "scrolling",
        }
    }
}
