//! From an `element` argument to one element, the same way for every adapter.

use std::collections::{BTreeMap, HashMap};
use std::time::Duration;

use super::{Listing, Live, Manner, Recorder};
use crate::model::text::{clean, fold, likeness, quote, quote_up_to};
use crate::model::{Element, Error, Handle, Moment, Placement, Point, Result, Search, ms, prefer};

const MOST_REFS: usize = 20_000;
const MOST_LISTED: usize = 300;
const CANDIDATES: usize = 5;
const PATIENCE: Duration = ms(3000);
const RETRY: Duration = ms(80);

/// The short names that agents know elements by. One is never given to a second element.
#[derive(Default)]
pub struct Refs {
    numbers: HashMap<Handle, u64>,
    elements: BTreeMap<u64, Element>,
}

impl Refs {
    fn name(&mut self, element: &Element) -> String {
        let next = self.elements.last_key_value().map_or(1, |(last, _)| last + 1);
        let number = *self.numbers.entry(element.handle.clone()).or_insert(next);
        self.elements.insert(number, element.clone());
        if self.elements.len() > MOST_REFS
            && let Some((_, oldest)) = self.elements.pop_first()
        {
            self.numbers.remove(&oldest.handle);
        }
        format!("e{number}")
    }

    fn get(&self, name: &str) -> Option<Element> {
        self.elements.get(&name.strip_prefix('e')?.parse().ok()?).cloned()
    }
}

/// What the element is wanted for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Purpose {
    /// It must be at rest, enabled and uncovered.
    Press,
    /// Like `Press`, and fields come before all else.
    Edit,
    /// It may be disabled.
    Hover,
    /// It only has to exist.
    Reveal,
}

pub struct Found {
    pub element: Element,
    pub point: Point,
    /// How many others matched as well.
    pub rivals: usize,
}

/// An `element` argument, with its `text=` or `css=` taken off.
struct Query<'a> {
    text: &'a str,
    as_text: bool,
    as_css: bool,
}

impl<'a> Query<'a> {
    fn parse(argument: &'a str) -> Result<Self> {
        let argument = argument.trim();
        let query = match (argument.strip_prefix("text="), argument.strip_prefix("css=")) {
            (Some(text), _) => {
                let unquoted = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
                Self { text: unquoted.unwrap_or(text), as_text: true, as_css: false }
            }
            (_, Some(text)) => Self { text, as_text: false, as_css: true },
            _ => Self { text: argument, as_text: true, as_css: true },
        };
        if fold(query.text).is_empty() {
            return Err(
                Error::new("`element` is empty.").next("Pass a ref such as e12, a visible text or a CSS selector.")
            );
        }
        Ok(query)
    }
}

/// Of the elements that match `text`, those that are most likely meant.
fn likeliest(mut elements: Vec<Element>, text: &str, purpose: Purpose) -> Vec<Element> {
    let wanted = fold(text);
    if purpose == Purpose::Edit {
        prefer(&mut elements, Element::is_field);
    }
    // Under a modal dialog, what is out of view is out of reach too.
    if elements.iter().any(|element| element.covered)
        && elements.iter().any(|element| element.on_screen && !element.covered && element.interactive)
    {
        elements.retain(|element| element.on_screen && !element.covered);
    }
    prefer(&mut elements, |element| element.is_named(&wanted));
    prefer(&mut elements, |element| element.interactive);
    prefer(&mut elements, |element| !element.covered);
    prefer(&mut elements, |element| fold(&element.text) == wanted);
    prefer(&mut elements, |element| element.text == text);
    // A word, and the line that consists of it, are one thing.
    let innermost = elements.iter().map(|element| element.rect).min_by_key(|rect| rect.area());
    if let Some(innermost) = innermost.filter(|&inner| elements.iter().all(|element| element.rect.encloses(inner))) {
        elements = elements.into_iter().rfind(|element| element.rect == innermost).into_iter().collect();
    }
    elements
}

impl Live {
    /// Everything that is said of an element goes through here, which masks passwords.
    fn masked(&self, mut element: Element) -> Element {
        let tape = self.recording.tape();
        for text in std::iter::once(&mut element.text).chain(&mut element.aliases).chain(&mut element.value) {
            *text = tape.secrets.mask(std::mem::take(text));
        }
        element
    }

    /// As the adapter lists them: in the source's pixels, and with passwords unmasked.
    pub async fn elements(&self, search: &Search) -> Result<Vec<Element>> {
        self.session.elements(search).await
    }

    /// Those with the text in a name, or else those that the selector finds.
    async fn matching(&self, query: &Query<'_>) -> Result<Vec<Element>> {
        let (wanted, mut found) = (fold(query.text), Vec::new());
        if query.as_text {
            found = self.session.elements(&Search::Text(query.text.to_owned())).await?;
            found.retain(|element| element.names().any(|name| fold(name).contains(&wanted)));
        }
        if found.is_empty() && query.as_css {
            found = self.session.elements(&Search::Css(query.text.to_owned())).await?;
        }
        Ok(found)
    }

    /// The elements that `argument` means now, with their boxes in the model's pixels. Nothing is scrolled or waited for.
    pub async fn identify(&self, argument: &str, purpose: Purpose) -> Result<Vec<Element>> {
        let (query, known) = (Query::parse(argument)?, self.refs.lock().get(argument.trim()));
        let found = match known {
            Some(element) => vec![element],
            None => likeliest(self.matching(&query).await?, query.text, purpose),
        };
        Ok(self.named(found).into_iter().map(|(_, element)| element).collect())
    }

    async fn nearest(&self, text: &str) -> Vec<Element> {
        let mut elements = self.session.elements(&Search::OnScreen).await.unwrap_or_default();
        let score = |element: &Element| element.names().map(|name| likeness(text, name)).fold(0.0, f64::max);
        elements.sort_by_cached_key(|element| {
            std::cmp::Reverse((score(element) * 100.0) as u32 + 15 * u32::from(element.interactive))
        });
        elements.truncate(CANDIDATES);
        elements
    }

    /// Gives each its ref, and its box in the model's pixels.
    fn named(&self, elements: Vec<Element>) -> Vec<(String, Element)> {
        let elements: Vec<Element> = elements.into_iter().map(|element| self.masked(element)).collect();
        let view = self.recording.tape().view();
        let mut refs = self.refs.lock();
        let scaled = |element: Element| Element {
            rect: view.map_or(element.rect, |view| view.rect_from_source(element.rect)),
            ..element
        };
        elements.into_iter().map(|element| (refs.name(&element), scaled(element))).collect()
    }

    fn lines(&self, mut elements: Vec<Element>) -> String {
        let more = elements.len().saturating_sub(2 * CANDIDATES);
        elements.truncate(2 * CANDIDATES);
        let lines = self.named(elements).into_iter().map(|(name, element)| format!("\n{name} {element}"));
        lines.chain((more > 0).then(|| format!("\nand {more} more"))).collect()
    }

    async fn missing(&self, problem: String, like: &str) -> Error {
        let nearest = self.nearest(like).await;
        let listed = if nearest.is_empty() { String::new() } else { format!(" The nearest:{}", self.lines(nearest)) };
        Error::new(format!("{problem} Nothing was done.{listed}"))
            .next("Pass a ref as `element`; list_elements shows all.")
    }

    /// Waits for the element, brings it into view, and returns once two looks in a row find it in the same place.
    pub(super) async fn find(&self, argument: &str, purpose: Purpose, manner: Manner) -> Result<Found> {
        let patience = manner.patience.unwrap_or(PATIENCE);
        let (query, deadline) = (Query::parse(argument)?, Moment::now() + patience);
        let known = self.refs.lock().get(argument.trim());
        loop {
            let is_last_try = Moment::now() >= deadline;
            let mut candidates = match &known {
                Some(element) => vec![element.clone()],
                None => likeliest(self.matching(&query).await?, query.text, purpose),
            };
            let rivals = candidates.len().saturating_sub(1);
            if manner.takes_first {
                prefer(&mut candidates, |element| element.on_screen);
                candidates.truncate(1);
            } else if rivals > 0 {
                let problem = format!("{} elements match {}. Nothing was done.", candidates.len(), quote(argument));
                return Err(
                    Error::new(problem + &self.lines(candidates)).next("Pass the ref of the one that you mean.")
                );
            }
            let placement = match candidates.first() {
                Some(element) => self.steady_place(element, purpose).await?,
                None => Placement::Gone,
            };
            match (placement, candidates.pop().map(|element| self.masked(element))) {
                (Placement::Ready(point), Some(element)) => return Ok(Found { element, point, rivals }),
                (Placement::Gone, Some(element)) if known.is_some() => {
                    let problem =
                        format!("{argument} ({} {}) is no longer there.", element.role, quote_up_to(&element.text, 60));
                    return Err(self.missing(problem, &element.text).await);
                }
                (Placement::Blocked(reason), Some(element)) if is_last_try => {
                    let reason = clean(&reason);
                    let problem =
                        format!("The {} {} {reason}. Nothing was done.", element.role, quote_up_to(&element.text, 60));
                    return Err(
                        Error::new(problem).next("Call view_frame to see why, or use `x` and `y` to act there anyway.")
                    );
                }
                _ if is_last_try => {
                    let problem =
                        format!("No visible element matches {} after {} ms.", quote(argument), patience.as_millis());
                    return Err(self.missing(problem, query.text).await);
                }
                _ => tokio::time::sleep(RETRY).await,
            }
        }
    }

    async fn steady_place(&self, element: &Element, purpose: Purpose) -> Result<Placement> {
        let first = self.session.locate(&element.handle).await?;
        // Whatever bringing it into view has changed must be recorded before the mark.
        self.session.finish_drawing().await?;
        Ok(match (first, self.session.locate(&element.handle).await?) {
            (_, Placement::Blocked(_)) if purpose == Purpose::Reveal => Placement::Ready(element.rect.center()),
            (_, Placement::Disabled(point)) if matches!(purpose, Purpose::Hover | Purpose::Reveal) => {
                Placement::Ready(point)
            }
            (_, Placement::Disabled(_)) => Placement::Blocked("is disabled".into()),
            (first, second @ Placement::Ready(_)) if first != second => Placement::Blocked("keeps moving".into()),
            (_, second) => second,
        })
    }
}

impl Recorder {
    pub async fn list_elements(&self, buffer: Option<&str>, query: Option<&str>) -> Result<Listing> {
        let live = self.buffer(buffer)?;
        live.list(query).await.map_err(|error| live.without_secrets(error))
    }
}

impl Live {
    async fn list(&self, query: Option<&str>) -> Result<Listing> {
        let query = query.filter(|query| !query.trim().is_empty());
        if query.is_none() {
            let _ = self.session.catch_up().await;
            self.recording.drain().await;
            let frame = self.recording.tape().frames.current();
            if let screen @ Some(_) = frame.and_then(|frame| self.text_of(&frame)) {
                return Ok(Listing {
                    buffer: self.info(),
                    query: None,
                    elements: Vec::new(),
                    left_out: 0,
                    screen,
                    is_guess: false,
                });
            }
        }
        let mut elements = match query {
            Some(query) => self.matching(&Query::parse(query)?).await?,
            None => self.session.elements(&Search::OnScreen).await?,
        };
        if let Some(role) = query.filter(|_| elements.is_empty()) {
            elements = self.session.elements(&Search::OnScreen).await?;
            elements.retain(|element| element.role == fold(role));
        }
        let is_guess = elements.is_empty() && query.is_some();
        if is_guess {
            elements = self.nearest(query.unwrap_or_default()).await;
        }
        let left_out = elements.len().saturating_sub(MOST_LISTED);
        // Text gives way first, from the end.
        let mut spare_texts = MOST_LISTED.saturating_sub(elements.iter().filter(|element| element.interactive).count());
        elements.retain(|element| {
            element.interactive || spare_texts.checked_sub(1).inspect(|&left| spare_texts = left).is_some()
        });
        elements.truncate(MOST_LISTED);
        Ok(Listing {
            buffer: self.info(),
            query: query.map(str::to_owned),
            elements: self.named(elements),
            left_out,
            screen: None,
            is_guess,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Rect;

    /// Each is "role:text", with a trailing "!" if it is covered.
    fn check(elements: &[&str], text: &str, purpose: Purpose, expected: &[usize]) {
        let all = elements.iter().enumerate().map(|(index, spec)| {
            let (role, name) = spec.trim_end_matches('!').split_once(':').unwrap();
            let element = Element::new(Handle(index.to_string()), role, name, Rect::new(0, 30 * index as i32, 50, 20));
            Element { interactive: role != "text", covered: spec.ends_with('!'), ..element }
        });
        let chosen: Vec<usize> =
            likeliest(all.collect(), text, purpose).iter().map(|e| e.handle.0.parse().unwrap()).collect();
        assert_eq!(chosen, expected);
    }

    #[test]
    fn exact_comes_before_partial_and_controls_before_text() {
        check(&["button:Save as", "text:Save", "button:SAVE"], "save", Purpose::Press, &[2]);
        check(&["text:Save your work", "button:Save as"], "save", Purpose::Press, &[1]);
    }

    #[test]
    fn a_label_means_its_field() {
        check(&["text:Email", "link:Email", "textbox:Email address"], "Email", Purpose::Edit, &[2]);
        check(&["textbox:Name *", "textbox:Name of your pet"], "name", Purpose::Edit, &[0]);
    }

    #[test]
    fn a_dialog_wins_over_the_page_behind_it() {
        check(&["button:Delete!", "button:Delete"], "Delete", Purpose::Press, &[1]);
    }

    #[test]
    fn equals_stay_ambiguous() {
        check(&["button:Delete", "button:Delete", "button:Delete all"], "Delete", Purpose::Press, &[0, 1]);
    }
}
