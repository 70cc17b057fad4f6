//! Content that is too brief to read, and content that goes and is back at once.

use std::collections::HashSet;
use std::time::Duration;

use super::causes;
use super::evidence::{Evidence, SOON, millis, name};
use super::finding::Finding;
use crate::analysis::{Kind, State};
use crate::model::text::{fold, has_error_word};
use crate::model::{FindingKind, Interval, Rect, TextSpan, WidgetRole, ms};
use crate::timeline::Input;

const UNREADABLE: Duration = ms(350);
/// A busy machine draws a flash out, and a whole sentence cannot be read in this time either.
const UNREADABLE_SENTENCE: Duration = ms(500);
/// A screen of the wrong colour dazzles for as long as this, and is still no page of its own.
const DAZZLES: Duration = ms(1500);
/// Levels of brightness between a light theme and a dark one.
const OTHER_THEME: u8 = 110;
/// What comes this often is meant to blink.
const DELIBERATE: usize = 3;
/// A word takes this many tiles. Less is an icon, or a status that nobody reads.
const WORD: usize = 4;
const SENTENCE: usize = 12;
const SENTENCE_WORDS: usize = 4;
/// A tooltip that moves this far was in the wrong place.
const MISPLACED: i32 = 40;

pub fn flashes(evidence: &Evidence) -> Vec<Finding> {
    let is_flash = |state: &&&State| {
        let is_sentence = state.text.iter().any(|line| line.split(' ').count() >= SENTENCE_WORDS);
        let is_brief = state.kind == Kind::Held
            && state.during.length() <= if is_sentence { UNREADABLE_SENTENCE } else { UNREADABLE };
        is_brief
            && is_worth_reading(evidence, state)
            // Without words of its own, it may be a part of the backdrop of a spinner elsewhere.
            && !evidence.was_busy(state.during, Some(state.region).filter(|_| !state.text.is_empty()))
            && !blinks(evidence, state)
    };
    let of_state = |state: &&State| {
        let text = format!("{} showed for only {}", name(&state.text, "other content"), millis(state.during));
        Finding {
            cause: causes::awaited(evidence, state.during),
            ..evidence.finding_of(FindingKind::Flash, state, text)
        }
    };
    let mut found: Vec<Finding> = evidence.states.iter().filter(is_flash).map(of_state).collect();
    found.extend(evidence.states.iter().filter_map(|state| dazzle(evidence, state)));
    if found.is_empty() {
        found.extend(misplaced_popup(evidence).or_else(|| unstyled(evidence)).or_else(|| scrolled_away(evidence)));
    }
    found
}

/// Status bars go through brief words all the time, and so do the buttons of a page as its script starts.
fn is_worth_reading(evidence: &Evidence, state: &State) -> bool {
    let screen = evidence.snapshot.current.size.bounds();
    let is_in_status_bar = state.region.y >= screen.bottom() - screen.height / 20;
    let is_typing =
        *evidence.request.mark.input() == Input::Typing && state.during.start <= evidence.request.mark.done + SOON;
    let is_wrong_theme = {
        let [then, now] =
            [state.whole.middle(), evidence.outcome.now].map(|at| evidence.outcome.analysis.brightness(at));
        then.abs_diff(now) >= OTHER_THEME || state.looks.colored * 2 >= evidence.outcome.analysis.tile_count()
    };
    let is_message = |line: &String| {
        let line = fold(line);
        has_error_word(&line) || line.contains(' ') || !evidence.has_navigated(state.during.start)
    };
    let is_substantial = match state.text.is_empty() {
        true => is_wrong_theme || state.looks.width >= if evidence.has_text() { SENTENCE } else { WORD },
        false => {
            state.text.iter().any(is_message) && state.text.iter().any(|line| !was_on_screen(evidence, line, state))
        }
    };
    // The source says that it was a tooltip, which follows the pointer and the focus.
    let is_tooltip = evidence
        .widgets(WidgetRole::Popup)
        .any(|span| span.widget.rect.overlaps(state.region) && span.widget.rect.height < MISPLACED * 3 / 2);
    is_substantial
        && !is_tooltip
        && !is_in_status_bar
        && !is_typing
        && (!state.looks.is_eased || !state.text.is_empty() || state.looks.returns)
}

/// A tooltip that says what its button's next tooltip says is no other content.
fn was_on_screen(evidence: &Evidence, line: &str, state: &State) -> bool {
    let mut stayed = evidence.outcome.lines.iter().filter(|span| span.line.text == line && span.gone.is_none());
    stayed.any(|span| span.line.rect.is_some_and(|rect| rect.overlaps(state.region)))
}

fn blinks(evidence: &Evidence, state: &State) -> bool {
    let alike = evidence
        .states
        .iter()
        .filter(|other| other.kind == state.kind && other.region == state.region && other.text == state.text);
    alike.count() >= DELIBERATE
}

/// A blank screen that is light before a dark page, or the other way round.
fn dazzle(evidence: &Evidence, state: &State) -> Option<Finding> {
    let is_blank = state.kind == Kind::Emptied
        && state.region == evidence.snapshot.current.size.bounds()
        && state.during.length() <= DAZZLES;
    let [then, now] = [state.whole.middle(), evidence.outcome.now].map(|at| evidence.outcome.analysis.brightness(at));
    let (blank, page) = if then > now { ("light", "dark") } else { ("dark", "light") };
    let text = format!("the screen was blank and {blank} for {} before a {page} page", millis(state.during));
    (is_blank && then.abs_diff(now) >= OTHER_THEME).then(|| evidence.finding_of(FindingKind::Flash, state, text))
}

/// A tooltip or a menu that is drawn before it has been measured.
fn misplaced_popup(evidence: &Evidence) -> Option<Finding> {
    evidence.new_lines().find_map(|span| {
        let (&(first, until), last) = (span.line.earlier_rects.first()?, span.line.rect?);
        let is_popup = evidence
            .widgets(WidgetRole::Popup)
            .any(|popup| popup.shown.distance(span.shown) <= SOON && popup.widget.rect.overlaps(last));
        let during = evidence.outcome.analysis.rest_of(first, Interval::new(span.shown, until))?;
        let is_far = (first.x - last.x).abs().max((first.y - last.y).abs()) >= MISPLACED;
        let text = format!(
            "{} showed in the wrong place for {}",
            name(std::slice::from_ref(&span.line.text), ""),
            millis(during)
        );
        (is_popup && is_far && during.length() <= UNREADABLE)
            .then(|| evidence.finding(FindingKind::Flash, during, first, text))
    })
}

/// Lines that were drawn at another size first, as before their style sheet has come.
fn unstyled(evidence: &Evidence) -> Option<Finding> {
    let first_look = |span: &TextSpan| {
        let first = span.line.first_rect()?;
        let (until, last) = match span.gone {
            Some(gone) => (
                gone,
                evidence.new_lines().find(|next| next.shown == gone && next.line.text == span.line.text)?.line.rect?,
            ),
            None => (span.line.earlier_rects.first()?.1, span.line.rect?),
        };
        let is_resized = first.width.abs_diff(last.width) * 10 > last.width as u32
            && first.height < last.height * 3 / 2
            && last.height < first.height * 3 / 2;
        let during =
            evidence.outcome.analysis.rest_of(first, Interval::new(span.shown, until)).filter(|_| is_resized)?;
        (SOON / 4..=UNREADABLE).contains(&during.length()).then(|| (during, first, span.line.text.clone()))
    };
    let looks: Vec<_> = evidence.new_lines().take(100).filter_map(first_look).collect();
    let (during, _, words) = looks.first().filter(|_| looks.len() >= DELIBERATE)?;
    let text =
        format!("{} and more showed in another style for {}", name(std::slice::from_ref(words), ""), millis(*during));
    let place = looks.iter().map(|(_, rect, _)| *rect).reduce(Rect::union);
    Some(Finding {
        cause: causes::awaited(evidence, *during),
        ..evidence.finding(FindingKind::Flash, *during, place, text)
    })
}

/// A list that jumps to its other end and back, as a chat does that is drawn anew.
fn scrolled_away(evidence: &Evidence) -> Option<Finding> {
    let is_glimpsed =
        |span: &&TextSpan| span.line.scrolled_in && span.gone.is_some_and(|gone| gone - span.shown <= UNREADABLE);
    let first = evidence.new_lines().find(is_glimpsed)?;
    let during = first.during(evidence.outcome.now);
    let glimpsed: Vec<&TextSpan> =
        evidence.new_lines().filter(|span| span.during(evidence.outcome.now) == during).collect();
    let left: HashSet<&String> = evidence
        .old_lines()
        .filter(|span| span.gone.is_some_and(|gone| gone.distance(during.start) <= SOON / 4))
        .map(|span| &span.line.text)
        .collect();
    let back = evidence
        .new_lines()
        .filter(|span| span.shown.distance(during.end) <= SOON / 4 && left.contains(&span.line.text))
        .count();
    let place = glimpsed.iter().filter_map(|span| span.line.rect).reduce(Rect::union);
    let text = format!(
        "a list jumped to {} for {}, and back",
        name(std::slice::from_ref(&first.line.text), ""),
        millis(during)
    );
    (glimpsed.len() >= DELIBERATE && back * 2 > left.len().max(1))
        .then(|| evidence.finding(FindingKind::Flash, during, place, text))
}

pub fn flickers(evidence: &Evidence) -> Vec<Finding> {
    // What stands in for the content, such as a spinner, makes it no better.
    let hides_content = |state: &State| match state.kind {
        Kind::Emptied => true,
        Kind::Held | Kind::Moving => {
            evidence.was_busy(state.during, Some(state.region)) && state.looks.hidden >= SENTENCE
        }
        Kind::Series(_) => false,
    };
    let is_flicker = |state: &&&State| {
        state.during.length() <= UNREADABLE
            && state.looks.hidden >= WORD
            && hides_content(state)
            && evidence.outcome.analysis.is_restored_after(state.during)
            && !evidence.has_navigated(state.during.end)
            && !blinks(evidence, state)
    };
    let of_state = |state: &&State| {
        let (what, place) = evidence.what_went(state.during.start).unwrap_or(("content".into(), state.region));
        let text = format!("{what} went for {}, and came back the same", millis(state.during));
        let (cause, region) = (causes::awaited(evidence, state.during), Some(place.union(state.region)));
        Finding { cause, region, ..evidence.finding_of(FindingKind::Flicker, state, text) }
    };
    evidence.states.iter().filter(is_flicker).map(of_state).collect()
}
