//! How a wanted text is compared with the lines on screen.

/// What counts as a match.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MatchMode {
    /// Whole words, in a line that does not negate them.
    #[default]
    Words,
    /// The whole line.
    Exact,
    /// Any part of a line, even of a word.
    Partial,
}
