//! How long the screen must be still. What is plainly not yet the result is given longer.

use std::time::Duration;

use super::request::VerifyRequest;
use crate::analysis::Analysis;
use crate::model::{TextOrigin, TextSpan, VerifyOptions, WidgetRole, ms};
use crate::timeline::Snapshot;

/// After a dialog has closed, or a progress bar has last moved.
const PREFACE: Duration = ms(900);
/// A page that has gone blank is most likely starting its scripts.
const BLANK: Duration = ms(2000);

/// `lines` are those that were on screen at some time since the mark.
pub fn stillness_needed(
    snapshot: &Snapshot,
    request: &VerifyRequest,
    analysis: &Analysis,
    lines: &[TextSpan],
) -> Duration {
    let (options, mark) = (&request.options, request.mark.at);
    // Who has named a time, or the text that is the result, needs no guess of ours.
    if options.settle != VerifyOptions::default().settle || options.wants_text() {
        return options.settle;
    }
    let is_terminal = snapshot.state.identity.kind.is_terminal();
    if !is_terminal && snapshot.tiles.is_blank() {
        return BLANK;
    }
    let has_new_words = lines.iter().any(|span| span.shown > mark && span.line.origin == TextOrigin::App);
    let mut widgets = snapshot.widgets.iter();
    let is_preface = widgets.any(|span| match span.widget.role {
        WidgetRole::Dialog => span.shown <= mark && span.gone > Some(mark) && !has_new_words,
        WidgetRole::Progress => span.shown > mark && span.gone.is_none(),
        _ => false,
    });
    if is_preface || analysis.has_only_uncovered() { PREFACE } else { options.settle }
}
