//! From an `element` argument to one element, the same way for every adapter.

use std::time::Duration;

use super::options::{ActOptions, Purpose};
use super::query::{Query, likeliest};
use crate::adapter::ScriptResult;
use crate::model::text::{clean, fold, likeness, quote, quote_up_to};
use crate::model::{Element, Error, EventKind, Moment, Placement, Point, Result, Search, has_words, ms, prefer};
use crate::session::buffer::Buffer;
use crate::session::drawn_text::{self, DrawnText, Scope};

const CANDIDATES: usize = 5;
const ELEMENT_TIMEOUT: Duration = ms(3000);
pub const RETRY: Duration = ms(80);
/// A page may be parsed for this long after its navigation. One that takes longer is a stream.
const PARSING: Duration = ms(10_000);
/// A page may fetch and render its content for this long after a navigation or a click.
pub const FIRST_RENDER: Duration = ms(2000);
/// What a click brings without a request, such as a menu or a dialog, has come by then.
const REACTION: Duration = ms(500);

pub struct Found {
    pub element: Element,
    pub point: Point,
    /// How many others matched as well.
    pub other_matches: usize,
}

/// Those whose names pass `is_match`, or else those that the selector finds.
pub async fn matching(buffer: &Buffer, query: &Query<'_>, is_match: impl Fn(&Element) -> bool) -> Result<Vec<Element>> {
    let mut found = Vec::new();
    if query.as_text {
        found = match targets(buffer, &Search::Text(query.text.to_owned())).await {
            Ok(found) => found,
            Err(error) => {
                let drawn = DrawnText::read(buffer, None, Scope::Anywhere).await;
                drawn.instead_of(error)?;
                return Ok(drawn.elements_for(query.text).into_iter().filter(is_match).collect());
            }
        };
        found.retain(&is_match);
    }
    if found.is_empty() && query.as_css {
        found = targets(buffer, &Search::Css(query.text.to_owned())).await?;
    }
    // What a click has just opened is more likely to come as an element than to be drawn.
    if found.is_empty()
        && query.as_text
        && drawn_text::may_be_there(buffer)
        && !expects_more(buffer, Moment::now()).await
    {
        let (_, drawn) = drawn_text::all_elements(buffer, Scope::Anywhere).await?;
        found = drawn.elements_for(query.text).into_iter().filter(is_match).collect();
    }
    Ok(found)
}

/// An unreadable area is no element to act on.
async fn targets(buffer: &Buffer, search: &Search) -> Result<Vec<Element>> {
    let mut elements = buffer.session.elements(search).await?;
    elements.retain(|element| element.role != Element::UNREADABLE);
    Ok(elements)
}

async fn matches_of(buffer: &Buffer, query: &Query<'_>, purpose: Purpose) -> Result<Vec<Element>> {
    let is_match = |element: &Element| element.names().any(|name| has_words(name, query.text));
    Ok(likeliest(matching(buffer, query, is_match).await?, query.text, purpose))
}

/// When the page last navigated, if that was since `from`.
pub fn navigated(buffer: &Buffer, from: Moment) -> Option<Moment> {
    let events = buffer.timeline().events_since(from);
    events.iter().filter(|event| event.kind == EventKind::Navigation).map(|event| event.at).max()
}

/// Whether a page that has just arrived is still being parsed, or fetches its first content.
pub async fn is_loading(buffer: &Buffer) -> bool {
    let now = Moment::now();
    let (Some(document), Some(arrived)) = (buffer.document(), navigated(buffer, now - PARSING)) else { return false };
    if matches!(document.test("document.readyState !== 'loading'").await, Ok(ScriptResult::NotYet(_))) {
        return true;
    }
    if now - arrived >= FIRST_RENDER {
        return false;
    }
    let _ = buffer.session.catch_up().await;
    // A browser that is polled may tell of a request before the navigation that led to it.
    let (from, now) = (arrived - REACTION, Moment::now());
    let answered = buffer.timeline().requests.last_end(from);
    !buffer.pending_requests(from).is_empty() || answered.is_some_and(|at| now - at < RETRY)
}

/// Whether a load or the last input may bring elements that were not there at `seen`.
async fn expects_more(buffer: &Buffer, seen: Moment) -> bool {
    let is_at_work = |input: Moment| {
        let answered = buffer.timeline().requests.last_end(input);
        seen - input < REACTION
            || !buffer.pending_requests(input).is_empty()
            || answered.is_some_and(|at| seen - at < RETRY)
    };
    buffer.interactions(seen - FIRST_RENDER).last().is_some_and(|input| is_at_work(input.at))
        || is_loading(buffer).await
}

/// The elements that `argument` means now, with their boxes in the model's pixels. Nothing is scrolled or waited for.
pub async fn identify(buffer: &Buffer, argument: &str, purpose: Purpose) -> Result<Vec<Element>> {
    let (query, known) = (Query::parse(argument)?, buffer.refs.lock().get(argument.trim()));
    let found = match known {
        Some(element) => vec![element],
        None => matches_of(buffer, &query, purpose).await?,
    };
    Ok(named(buffer, found).into_iter().map(|(_, element)| element).collect())
}

/// Of the `elements` on screen.
pub fn nearest(mut elements: Vec<Element>, text: &str) -> Vec<Element> {
    elements.retain(|element| element.role != Element::UNREADABLE);
    let score = |element: &Element| element.names().map(|name| likeness(text, name)).fold(0.0, f64::max);
    elements.sort_by_cached_key(|element| {
        std::cmp::Reverse((score(element) * 100.0) as u32 + 15 * u32::from(element.interactive))
    });
    elements.truncate(CANDIDATES);
    elements
}

/// Gives each its ref, and its box in the model's pixels.
pub fn named(buffer: &Buffer, elements: Vec<Element>) -> Vec<(String, Element)> {
    let view = buffer.timeline().view();
    let mut refs = buffer.refs.lock();
    let scaled = |element: Element| Element {
        rect: view.map_or(element.rect, |view| view.rect_from_source(element.rect)),
        ..element
    };
    elements.into_iter().map(|element| (refs.name(&element), scaled(element))).collect()
}

fn lines(buffer: &Buffer, mut elements: Vec<Element>) -> Vec<String> {
    let more = elements.len().saturating_sub(2 * CANDIDATES);
    elements.truncate(2 * CANDIDATES);
    let lines = named(buffer, elements).into_iter().map(|(name, element)| format!("{name} {element}"));
    lines.chain((more > 0).then(|| format!("and {more} more"))).collect()
}

async fn missing(buffer: &Buffer, problem: String, like: &str) -> Error {
    let (all, drawn) = drawn_text::all_elements(buffer, Scope::Unread).await.unwrap_or_default();
    Error::new([problem].into_iter().chain(drawn.problem).collect::<Vec<_>>().join(" "))
        .nothing_was("done")
        .with_list("The nearest:", &lines(buffer, nearest(all, like)))
        .next("Pass a ref as `element`; list_elements shows all.")
}

/// Waits for the element, brings it into view, and returns once two looks in a row find it in the same place.
pub(super) async fn find(buffer: &Buffer, argument: &str, purpose: Purpose, options: ActOptions) -> Result<Found> {
    let (query, known) = (Query::parse(argument)?, buffer.refs.lock().get(argument.trim()));
    let limit = options.timeout.unwrap_or(ELEMENT_TIMEOUT);
    match known {
        Some(element) => find_ref(buffer, argument, element, purpose, limit).await,
        None => find_match(buffer, &query, purpose, options.takes_first, limit).await,
    }
}

async fn find_ref(buffer: &Buffer, name: &str, element: Element, purpose: Purpose, limit: Duration) -> Result<Found> {
    if element.role == Element::UNREADABLE {
        return Err(Error::new(format!("{name} is an area that cannot be read, not an element."))
            .nothing_was("done")
            .next("Use `x` and `y` from the image instead."));
    }
    let deadline = Moment::now() + limit;
    let change = loop {
        let is_last_try = Moment::now() >= deadline;
        match steady_place(buffer, &element, purpose).await? {
            Placement::Ready(point) => return Ok(Found { element, point, other_matches: 0 }),
            Placement::Relabelled(_) => break "is stale: it, or its row, now says something else",
            Placement::Gone => break "is no longer there",
            Placement::Blocked(reason) if is_last_try => return Err(blocked(&element, &reason)),
            _ => tokio::time::sleep(RETRY).await,
        }
    };
    let problem = format!("{name} ({} {}) {change}.", element.role, quote_up_to(&element.text, 60));
    Err(missing(buffer, problem, &element.text).await)
}

async fn find_match(
    buffer: &Buffer,
    query: &Query<'_>,
    purpose: Purpose,
    takes_first: bool,
    limit: Duration,
) -> Result<Found> {
    let (wanted, deadline) = (fold(query.text), Moment::now() + limit);
    let mut was_relabelled = false;
    loop {
        let asked = Moment::now();
        let is_last_try = asked >= deadline;
        let mut candidates = matches_of(buffer, query, purpose).await?;
        // "Delete account" must not be taken for a "Delete" that is about to come.
        let is_partial = candidates.iter().any(|element| element.has_text(&wanted) && !element.is_named(&wanted));
        if is_partial && !is_last_try && expects_more(buffer, asked).await {
            tokio::time::sleep(RETRY).await;
            continue;
        }
        let other_matches = candidates.len().saturating_sub(1);
        if other_matches > 0 && !takes_first {
            let problem = format!("{} elements match {}.", candidates.len(), quote(query.text));
            return Err(Error::new(problem)
                .nothing_was("done")
                .with_list("", &lines(buffer, candidates))
                .next("Pass the ref of the one that you mean."));
        }
        prefer(&mut candidates, |element| element.on_screen);
        if let Some(element) = candidates.into_iter().next() {
            match steady_place(buffer, &element, purpose).await? {
                Placement::Ready(point) => return Ok(Found { element, point, other_matches }),
                // Once may be a list that reused the row while we scrolled, so it is looked for anew.
                Placement::Relabelled(_) if !std::mem::replace(&mut was_relabelled, true) => continue,
                // A stopwatch never says the same twice. It will do if it still matches.
                Placement::Relabelled(point) => {
                    let now = matches_of(buffer, query, purpose).await?;
                    if let Some(element) = now.into_iter().find(|element| element.rect.contains(point)) {
                        return Ok(Found { element, point, other_matches });
                    }
                }
                Placement::Blocked(reason) if is_last_try => return Err(blocked(&element, &reason)),
                _ => {}
            }
        }
        if is_last_try {
            let problem = format!("No visible element matches {} after {} ms.", quote(query.text), limit.as_millis());
            return Err(missing(buffer, problem, query.text).await);
        }
        tokio::time::sleep(RETRY).await;
    }
}

async fn steady_place(buffer: &Buffer, element: &Element, purpose: Purpose) -> Result<Placement> {
    if element.has_state(Element::OCR) {
        return Ok(drawn_text::locate(buffer, element).await);
    }
    let first = buffer.session.locate(&element.handle).await?;
    // Whatever bringing it into view has changed must be recorded before the mark.
    buffer.session.finish_drawing().await?;
    let placement = match (first, buffer.session.locate(&element.handle).await?) {
        (_, Placement::Blocked(_))
            if purpose == Purpose::Reveal || purpose == Purpose::Show && is_in_view(buffer, element).await? =>
        {
            Placement::Ready(element.rect.center())
        }
        (_, Placement::Disabled(_)) if matches!(purpose, Purpose::Press | Purpose::Edit) => {
            Placement::Blocked("is disabled".into())
        }
        (_, Placement::Disabled(point)) => Placement::Ready(point),
        (first, second @ Placement::Ready(_)) if first != second => Placement::Blocked("keeps moving".into()),
        (_, second) => second,
    };
    Ok(match placement {
        Placement::Ready(point) if is_relabelled(buffer, element).await? => Placement::Relabelled(point),
        placement => placement,
    })
}

async fn is_in_view(buffer: &Buffer, element: &Element) -> Result<bool> {
    let shown = buffer.session.elements(&Search::OnScreen).await?;
    // What only a selector finds is in no listing, but is searched for anew at each try.
    Ok(shown.iter().any(|own| own.handle == element.handle) || element.on_screen && buffer.document().is_some())
}

/// A page tells that when it locates an element. A phone, whose tree is slow to read, has the text in the handle.
async fn is_relabelled(buffer: &Buffer, element: &Element) -> Result<bool> {
    // A drop-down list without a label goes by its present choice.
    if buffer.document().is_some() || element.value.as_ref() == Some(&element.text) {
        return Ok(false);
    }
    let Some(shown) = buffer.session.elements_at_hand().await else { return Ok(false) };
    if let Some(now) = shown.iter().find(|own| own.handle == element.handle) {
        return Ok(now.text != element.text);
    }
    // A terminal lists whole rows, so a part of one is searched for.
    let alike = buffer.session.elements(&Search::Text(element.text.clone())).await?;
    let is_same = |own: &Element| own.handle == element.handle || own.rect.overlaps(element.rect);
    Ok(!alike.iter().any(|own| own.text == element.text && is_same(own)))
}

fn blocked(element: &Element, reason: &str) -> Error {
    Error::new(format!("The {} {} {}.", element.role, quote_up_to(&element.text, 60), clean(reason)))
        .nothing_was("done")
        .next("Call view_frame to see why, or use `x` and `y` to act there anyway.")
}
