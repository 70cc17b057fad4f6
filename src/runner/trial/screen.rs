//! The present screen, as the steps of a test read it.

use crate::model::text::{fold, likeness, quote, quote_up_to};
use crate::model::{Action, Element, Error, Handle, Rect, Result, Search, Source, prefer};
use crate::recorder::Live;
use crate::runner::suite::step::{Deed, Spot};

const MOST_QUOTED: usize = 12;
const DIALOG_BUTTONS: [&str; 2] = ["OK", "Cancel"];

/// An element as a test names it. A plain word is never a selector: "Details" and "Menu" are also HTML tags.
pub struct Locator<'a> {
    text: Option<&'a str>,
    css: Option<&'a str>,
}

impl<'a> Locator<'a> {
    pub fn new(given: &'a str) -> Self {
        match given.strip_prefix("css=") {
            Some(css) => Self { text: None, css: Some(css) },
            None => Self { text: Some(given), css: Some(given).filter(|given| given.starts_with(['#', '.', '['])) },
        }
    }

    /// As the `element` of an action.
    pub fn argument(&self) -> String {
        match (self.text, self.css) {
            (Some(text), None) => format!("text=\"{text}\""),
            (Some(either), Some(_)) => either.to_owned(),
            (None, css) => format!("css={}", css.unwrap_or_default()),
        }
    }
}

/// A page's own alert or confirm is answered as a phone's would be.
pub fn dialog_answer(deed: &Deed) -> Option<Action> {
    let (Deed::Tap { spot: Spot::Element(name), .. } | Deed::Press(name)) = deed else { return None };
    match fold(name).as_str() {
        "ok" | "enter" => Some(Action::AcceptDialog(None)),
        "cancel" | "escape" | "back" => Some(Action::DismissDialog),
        _ => None,
    }
}

/// One reading of the screen, for one element.
pub struct Screen {
    pub wanted: String,
    all: Vec<Element>,
    /// Those that have it in a text, a description or a field, in view or not.
    matches: Vec<Element>,
    pub is_terminal: bool,
}

fn plain(text: &str, row: usize) -> Element {
    Element::new(Handle(format!("line {row}")), "text", text, Rect::new(0, row as i32, 1, 1))
}

impl Screen {
    pub async fn read(live: &Live, wanted: &str) -> Result<Self> {
        let buffer = live.info();
        // A program that has crashed shows no error, and no text of any other kind.
        if !matches!(&buffer.source, Source::Exited(exit) if buffer.adapter == "cli" || exit.code == Some(0)) {
            live.check_running()?;
        }
        live.catch_up().await;
        let (locator, folded) = (Locator::new(wanted), fold(wanted));
        let is_in = |text: &str| locator.text.is_some() && fold(text).contains(&folded);
        let is_named = |element: &Element| element.labels().any(is_in);
        let all = match &buffer.dialog {
            Some(text) => {
                [text.as_str()].iter().chain(&DIALOG_BUTTONS).zip(0..).map(|(text, row)| plain(text, row)).collect()
            }
            None => live.elements(&Search::OnScreen).await?,
        };
        // These find more when they are told what to look for: a word within a line, or what is out of view.
        let can_search = buffer.dialog.is_none() && (live.is_terminal() || live.document().is_some());
        let mut matches = if can_search { live.elements(&Search::Text(wanted.to_owned())).await? } else { all.clone() };
        matches.retain(is_named);
        matches.extend(all.iter().filter(|one| !is_named(one) && one.value.as_deref().is_some_and(is_in)).cloned());
        if let Some(css) = locator.css.filter(|_| matches.is_empty() && can_search) {
            matches = live.elements(&Search::Css(css.to_owned())).await?;
        }
        // A command's screen is all that it has printed.
        if let Some(output) = matches.is_empty().then(|| live.output()).flatten() {
            matches = output
                .text
                .lines()
                .zip(0..)
                .filter(|(line, _)| is_in(line))
                .map(|(line, row)| plain(line, row))
                .collect();
        }
        Ok(Self { wanted: wanted.to_owned(), all, matches, is_terminal: live.is_terminal() })
    }

    /// The matches that a person can see: the exact ones if there are any, and each once.
    pub fn visible(&self) -> Vec<Element> {
        let mut found: Vec<Element> =
            self.matches.iter().filter(|one| one.on_screen && !one.covered).cloned().collect();
        prefer(&mut found, |element| element.is_named(&fold(&self.wanted)));
        let holds_another = |outer: &Element| {
            !outer.interactive && found.iter().any(|inner| inner.rect != outer.rect && outer.rect.encloses(inner.rect))
        };
        let mut distinct: Vec<Element> = found.iter().filter(|element| !holds_another(element)).cloned().collect();
        distinct.dedup_by(|a, b| a.rect == b.rect && a.text == b.text);
        distinct
    }

    /// The visible matches, or else the elements that a developer has given that very name.
    pub fn identified(&self) -> Vec<Element> {
        let has_the_name = |one: &&Element| one.code_name.as_ref() == Some(&self.wanted) && !one.covered;
        Some(self.visible())
            .filter(|found| !found.is_empty())
            .unwrap_or_else(|| self.all.iter().filter(has_the_name).cloned().collect())
    }

    /// An error if it is in view, even if only through a backdrop.
    pub fn check_gone(&self) -> Result<()> {
        match self.matches.iter().find(|element| element.on_screen) {
            Some(element) => Err(Error::new(format!("{} is on screen: {element}.", quote(&self.wanted)))),
            None => Ok(()),
        }
    }

    /// An error if there may be text that this reading lacks.
    pub fn check_whole(&self) -> Result<()> {
        let why = match self.all.iter().any(|element| element.role == Element::UNREADABLE) {
            true => "A dialog or pop-up is open, and not all the text on screen can be read",
            false if self.all.is_empty() && !self.is_terminal => "The screen has no text that can be read",
            false => return Ok(()),
        };
        Err(Error::new(format!("{why}, so {} may be there.", quote(&self.wanted))))
    }

    /// What there is instead. `passed` is text that came and went.
    pub fn instead(&self, passed: &[String]) -> String {
        let mut texts: Vec<&str> =
            self.all.iter().filter_map(|one| one.labels().next().or(one.value.as_deref())).collect();
        texts.dedup();
        let scored = texts
            .iter()
            .copied()
            .chain(passed.iter().map(String::as_str))
            .map(|text| (likeness(&self.wanted, text), text));
        let nearest = match (self.matches.first(), scored.max_by(|a, b| a.0.total_cmp(&b.0))) {
            (Some(hidden), _) => format!("The nearest: {hidden}. "),
            (None, Some((_, text))) => format!("The nearest: {}. ", quote(text)),
            (None, None) => return "No text is on screen.".into(),
        };
        let quoted: Vec<String> = texts.iter().take(MOST_QUOTED).map(|text| quote_up_to(text, 60)).collect();
        let more =
            if texts.len() > MOST_QUOTED { format!(" and {} more", texts.len() - MOST_QUOTED) } else { String::new() };
        format!("{nearest}On screen: {}{more}.", if quoted.is_empty() { "no text".into() } else { quoted.join(" ") })
    }

    pub fn missing(&self) -> Error {
        Error::new(format!("{} is not on screen. {}", quote(&self.wanted), self.instead(&[])))
    }
}
