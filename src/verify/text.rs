//! Whether a text appeared since a mark, and whether it is gone. An old text never passes for a new one, our own
//! typing is no proof, and what could not be read is never absent.

use std::time::Duration;

use super::pattern::{Doubt, Fit, Pattern};
use crate::model::text::{fold, likeness, nearest, quote_up_to, without_digits};
use crate::model::{Moment, Rect, TextLine, TextOrigin, TextRecord, TextSource, TextSpan, Unread, ms};

pub struct TextQuery<'a> {
    pub pattern: &'a Pattern,
    pub mark: Moment,
    /// Text outside it is not looked at.
    pub region: Option<Rect>,
    /// Whether the frames bear out that a line was drawn since the mark. White on white is not.
    pub was_painted: &'a dyn Fn(&TextSpan) -> bool,
}

#[derive(Clone, Debug)]
pub struct TextAnswers {
    pub coming: TextAnswer,
    pub going: GoneAnswer,
}

/// A line of text that matched.
#[derive(Clone, Debug)]
pub struct Match {
    pub line: String,
    pub shown: Moment,
    pub gone: Option<Moment>,
    pub scrolled_in: bool,
    pub rect: Option<Rect>,
    pub is_by_ocr: bool,
}

#[derive(Clone, Debug)]
pub enum TextAnswer {
    Appeared(Vec<Match>),
    AlreadyPresent(Vec<Match>),
    /// It is on screen, but may have been there before the mark.
    Undated(Match),
    /// It is only in this line, which may not mean it.
    Doubtful(Match, Doubt),
    Absent(Option<Hint>),
    /// It was not found, and not all could be read, for this reason.
    Unavailable(String),
}

impl TextAnswer {
    pub fn status(&self) -> &'static str {
        match self {
            Self::Appeared(_) => "appeared",
            Self::AlreadyPresent(_) => "already_present",
            Self::Absent(_) => "absent",
            Self::Undated(_) | Self::Doubtful(..) | Self::Unavailable(_) => "unavailable",
        }
    }
}

/// What there was in place of a text.
#[derive(Clone, Debug)]
pub enum Hint {
    /// The target has this line, but no frame shows it.
    NotDrawn(String),
    OutOfView(String),
    /// A field holds this, and we typed it.
    InField(String),
    /// A terminal's line that has it only in the echo of what we typed.
    Echo(String),
    /// It went this long before the mark.
    Earlier(String, Duration),
    Similar(String),
}

#[derive(Clone, Debug)]
pub enum GoneAnswer {
    Gone(Match),
    NeverThere,
    StillThere(Match),
    Unavailable(String),
}

impl GoneAnswer {
    pub fn status(&self) -> &'static str {
        match self {
            Self::Gone(_) => "gone",
            Self::NeverThere => "never_there",
            Self::StillThere(_) => "still_there",
            Self::Unavailable(_) => "unavailable",
        }
    }
}

impl From<&TextSpan> for Match {
    fn from(span: &TextSpan) -> Self {
        let TextSpan { line, shown, gone } = span;
        let (scrolled_in, rect, is_by_ocr) = (line.scrolled_in, line.rect, line.is_by_ocr());
        Self { line: line.text.clone(), shown: *shown, gone: *gone, scrolled_in, rect, is_by_ocr }
    }
}

pub fn find_text(record: &TextRecord, query: &TextQuery) -> TextAnswers {
    let is_in_region = |span: &&TextSpan| query.region.zip(span.line.rect).is_none_or(|(a, b)| a.overlaps(b));
    let has_it = |span: &&TextSpan| query.pattern.fit(&span.line.text).is_some();
    let matches: Vec<&TextSpan> = record.spans.iter().filter(is_in_region).filter(has_it).collect();
    let is_relevant = |part: &&Unread| part.overlaps(query.region) && part.until.is_none_or(|at| at >= query.mark);
    let misread = misreadings(record, record.spans.iter().filter(is_in_region), query.pattern);
    let unread: Vec<&Unread> = record.unread.iter().chain(&misread).filter(is_relevant).collect();
    TextAnswers { coming: coming(record, &matches, &unread, query), going: going(&matches, &unread, query.mark) }
}

/// Where OCR may have misread the text, it is neither there nor absent.
fn misreadings<'a>(record: &TextRecord, spans: impl Iterator<Item = &'a TextSpan>, pattern: &Pattern) -> Vec<Unread> {
    let spans: Vec<&TextSpan> =
        spans.filter(|span| span.line.is_by_ocr() && pattern.fit(&span.line.text).is_none()).collect();
    let near = |span: &&TextSpan| {
        // The text may go on in the next line.
        let is_below = |next: &&&TextSpan| {
            next.line
                .rect
                .zip(span.line.rect)
                .is_some_and(|(next, own)| next.y > own.y && next.overlaps(own.grown(own.height)))
        };
        let longer = spans.iter().filter(is_below).map(|next| format!("{} {}", span.line.text, next.line.text));
        let is_sure = matches!(span.line.source, TextSource::Ocr { is_sure: true, .. });
        let line = [span.line.text.clone()].into_iter().chain(longer).find(|line| pattern.is_near(line, is_sure))?;
        let why = format!("OCR read {}, which is too like it to be sure.", quote_up_to(&line, 120));
        Some(Unread { until: span.gone, ..Unread::new(None, span.shown, why) })
    };
    let illegible = (record.relies_on_ocr && !pattern.is_legible())
        .then(|| Unread::new(None, Moment::default(), "It may be in a picture, and OCR cannot read such characters."));
    spans.iter().filter_map(near).chain(illegible).collect()
}

/// How well the app's own part of a line fits. `None` if the match is what we typed.
pub fn fit_by_app(record: &TextRecord, line: &TextLine, pattern: &Pattern) -> Option<Fit> {
    if let TextSource::Ocr { is_sure, .. } = line.source {
        let doubt = if have_typed(record, pattern.folded(), &line.text) {
            Some(Doubt::Typed)
        } else {
            (!is_sure).then_some(Doubt::Misread)
        };
        return pattern.fit(&line.text).map(|fit| doubt.map_or(fit, Fit::Doubtful));
    }
    match &line.origin {
        TextOrigin::Echo(typed) => {
            pattern.fit(&format!("{}\u{fffc}{}", line.text.get(..typed.start)?, line.text.get(typed.end..)?))
        }
        TextOrigin::Field if have_typed(record, pattern.folded(), &line.text) => None,
        TextOrigin::App | TextOrigin::Field => pattern.fit(&line.text),
    }
}

/// Whether `wanted` is in `value` by our typing. Only letters and digits count, since fields format numbers.
fn have_typed(record: &TextRecord, wanted: &str, value: &str) -> bool {
    let letters = |text: &str| Some(fold(text).replace(|c: char| !c.is_alphanumeric(), "")).filter(|l| !l.is_empty());
    let bare = |text: &str| letters(text).unwrap_or_else(|| fold(text));
    let (wanted, value) = (bare(wanted), bare(value));
    let pieces = record.typed.iter().flat_map(|text| text.split(['\n', '\r', '\t'])).map(bare);
    let pieces: Vec<String> = pieces.filter(|piece| !piece.is_empty()).collect();
    // A single key may have been a command, and is in many a word by chance.
    let is_part = |piece: &String| piece.chars().count() > 2 && value.contains(piece) && wanted.contains(piece);
    pieces.concat().contains(&wanted) || pieces.iter().any(is_part)
}

fn coming(record: &TextRecord, matches: &[&TextSpan], unread: &[&Unread], query: &TextQuery) -> TextAnswer {
    let mark = query.mark;
    let (mut old, mut new): (Vec<&TextSpan>, Vec<&TextSpan>) = (Vec::new(), Vec::new());
    let (mut doubtful, mut typed, mut unpainted) = (None, None, None);
    for &span in matches.iter().filter(|span| span.gone.is_none_or(|gone| gone > mark)) {
        let is_old = span.shown <= mark || old.iter().rev().take(50).any(|line| continues(line, span, query.pattern));
        match fit_by_app(record, &span.line, query.pattern) {
            None => typed = Some(span),
            Some(_) if !is_old && !(query.was_painted)(span) => unpainted = Some(span),
            // "Unsaved changes" that the action took away says nothing of its result.
            Some(Fit::Doubtful(_)) if is_old && span.gone.is_some() => {}
            Some(Fit::Doubtful(doubt)) => doubtful = Some((span, doubt)),
            Some(Fit::Clear) if is_old => old.push(span),
            Some(Fit::Clear) => new.push(span),
        }
    }
    let (uncovered, new): (Vec<&TextSpan>, _) = new.into_iter().partition(|span| may_be_old(span, unread));
    // Only unchanged pixels prove that a listed line has not gone and come again between two lists.
    let is_undated = |span: &&&TextSpan| {
        span.line.source == TextSource::Elements && span.gone.is_none() && (query.was_painted)(span)
    };
    // A line that was drawn again just as it was, as after a reload, has not left.
    let is_redrawn = unpainted.is_some_and(|span| span.gone.is_none());
    let old_stays = is_redrawn || old.iter().any(|span| span.gone.is_none());

    if !new.is_empty() {
        TextAnswer::Appeared(closest_first(new))
    } else if let Some(&span) = uncovered.first().or(old.iter().find(is_undated)) {
        TextAnswer::Undated(span.into())
    } else if let Some((span, doubt)) = doubtful.filter(|_| old.is_empty() || !old_stays) {
        TextAnswer::Doubtful(span.into(), doubt)
    } else if !old.is_empty() {
        let stay = |found: Match| Match { gone: found.gone.filter(|_| !is_redrawn), ..found };
        TextAnswer::AlreadyPresent(closest_first(old).into_iter().map(stay).collect())
    } else if let Some(part) = unread.first() {
        TextAnswer::Unavailable(part.why.clone())
    } else {
        TextAnswer::Absent(hint(matches, typed, unpainted, mark))
    }
}

/// The line of the span that is most like `wanted`, if any is.
pub fn similar(record: &TextRecord, wanted: &str, mark: Moment) -> Option<Hint> {
    let in_span = record.spans.iter().rev().filter(|span| span.gone.is_none_or(|gone| gone > mark)).take(2000);
    nearest(wanted, in_span.map(|span| span.line.text.as_str()))
        .filter(|line| likeness(wanted, line) >= 0.6)
        .map(|line| Hint::Similar(line.to_owned()))
}

/// Any line that has the text keeps it from being gone, whatever the line means and whoever typed it.
fn going(matches: &[&TextSpan], unread: &[&Unread], mark: Moment) -> GoneAnswer {
    let left = || matches.iter().filter(|span| span.gone > Some(mark));
    // A line that was seen to leave is gone, unless its place could no longer be read by then.
    let may_hide_it = |part: &&&Unread| {
        let hides = |span: &&TextSpan| part.overlaps(span.line.rect) && Some(part.since) <= span.gone;
        part.until.is_none() && (left().next().is_none() || left().any(hides))
    };
    if let Some(&span) = matches.iter().filter(|span| span.gone.is_none()).max_by_key(|span| span.shown) {
        GoneAnswer::StillThere(span.into())
    } else if let Some(part) = unread.iter().find(may_hide_it) {
        GoneAnswer::Unavailable(part.why.clone())
    } else {
        left().max_by_key(|span| span.gone).map_or(GoneAnswer::NeverThere, |&span| GoneAnswer::Gone(span.into()))
    }
}

fn hint(matches: &[&TextSpan], typed: Option<&TextSpan>, unpainted: Option<&TextSpan>, mark: Moment) -> Option<Hint> {
    let text = |span: &TextSpan| span.line.text.clone();
    let earlier = matches.iter().filter_map(|span| Some((span.gone.filter(|&gone| gone <= mark)?, span)));
    let earlier = earlier.max_by_key(|&(gone, _)| gone).map(|(gone, span)| Hint::Earlier(text(span), mark - gone));
    let typed = typed.map(|span| if span.line.is_echo() { Hint::Echo(text(span)) } else { Hint::InField(text(span)) });
    unpainted.map(|span| Hint::NotDrawn(text(span))).or(typed).or(earlier)
}

/// The shortest line says the text most plainly.
fn closest_first(mut spans: Vec<&TextSpan>) -> Vec<Match> {
    spans.sort_by_key(|span| span.line.text.len());
    spans.into_iter().map(Match::from).collect()
}

/// A listed line may be if it came just as its place could be read again, as when a phone's dialog closes.
fn may_be_old(span: &TextSpan, unread: &[&Unread]) -> bool {
    match span.line.source {
        TextSource::Elements => {
            unread.iter().any(|part| part.until == Some(span.shown) && part.overlaps(span.line.rect))
        }
        TextSource::Ocr { is_dated, .. } => !is_dated,
        TextSource::History | TextSource::Toast => false,
    }
}

/// Whether `next` is `line` going on with other details: "Saved 1 minute ago" is no new "Saved".
fn continues(line: &TextSpan, next: &TextSpan, pattern: &Pattern) -> bool {
    let takes_over = line.gone.is_some_and(|gone| gone.distance(next.shown) <= ms(1))
        && line.line.rect.zip(next.line.rect).is_none_or(|(a, b)| a.overlaps(b));
    takes_over && {
        let (old, new, wanted) = (fold(&line.line.text), fold(&next.line.text), pattern.folded());
        let lead = |text: &str| text.split(wanted).next().map(without_digits);
        // In a terminal, other things share the row, and a text stays in its column.
        let column = |span: &TextSpan| {
            let text = span.line.text.to_lowercase();
            text.find(wanted).map(|at| text[..at].chars().count())
        };
        let is_in_place = column(line).is_some() && column(line) == column(next);
        old != new
            && (is_in_place || lead(&old) == lead(&new))
            && new.matches(wanted).count() <= old.matches(wanted).count()
    }
}

#[cfg(test)]
mod tests;
