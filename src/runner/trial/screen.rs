//! The present screen, as the steps of a test read it.

use crate::model::text::{fold, likeness, quote, quote_up_to};
use crate::model::{Action, Element, Error, Handle, Rect, Result, Search, Source, prefer};
use crate::recorder::Live;
use crate::runner::suite::step::{Deed, Spot};

const MOST_QUOTED: usize = 12;
const DIALOG_BUTTONS: [&str; 2] = ["OK", "Cancel"];

/// An element of a test as the `element` of an action. A plain word is no selector: "Details" and "Menu" are HTML tags.
pub fn argument(given: &str) -> String {
    if given.starts_with("css=") || given.starts_with(['#', '.', '[']) {
        given.to_owned()
    } else {
        format!("text=\"{given}\"")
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
    /// It is a command that may yet print anything.
    is_unfinished: bool,
}

fn plain(text: &str, row: usize) -> Element {
    Element::new(Handle(format!("line {row}")), "text", text, Rect::new(0, row as i32, 1, 1))
}

/// A terminal's rows that reach its edge, each joined to the next. A space at the break is not seen.
fn wrapped(rows: &[Element], width: u32) -> impl Iterator<Item = Element> {
    let full = rows.windows(2).filter(move |pair| pair[0].rect.x + pair[0].rect.width + 8 >= width as i32);
    full.flat_map(|pair| {
        ["", " "].map(|gap| Element { text: format!("{}{gap}{}", pair[0].text, pair[1].text), ..pair[0].clone() })
    })
}

impl Screen {
    pub async fn read(live: &Live, wanted: &str) -> Result<Self> {
        let buffer = live.info();
        // A program that has crashed shows no error, and no text of any other kind.
        let highest_sound_code = if buffer.adapter == "cli" { 125 } else { 0 };
        if !matches!(&buffer.source, Source::Exited(exit) if exit.code.is_some_and(|code| code <= highest_sound_code)) {
            live.check_running()?;
        }
        live.catch_up().await;
        let folded = fold(wanted);
        let is_in = |text: &str| fold(text).contains(&folded);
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
        if let Some(css) = wanted.strip_prefix("css=").filter(|_| can_search) {
            matches = live.elements(&Search::Css(css.to_owned())).await?;
        }
        // A command's screen is all that it has printed.
        let output = live.output().map(|output| output.text).unwrap_or_default();
        let printed: Vec<Element> =
            output.lines().zip(0..).filter(|(line, _)| is_in(line)).map(|(line, row)| plain(line, row)).collect();
        if printed.len() > matches.len() {
            matches = printed;
        }
        if let Some(view) = buffer.view.filter(|_| live.is_terminal() && matches.is_empty()) {
            matches.extend(wrapped(&all, view.source.width).find(|line| is_in(&line.text)));
        }
        let is_unfinished = buffer.adapter == "cli" && !buffer.source.has_ended();
        Ok(Self { wanted: wanted.to_owned(), all, matches, is_terminal: live.is_terminal(), is_unfinished })
    }

    /// How many matches are in view, but under something else.
    pub fn covered(&self) -> usize {
        self.matches.iter().filter(|element| element.on_screen && element.covered).count()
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

    /// An error if not finding it says nothing.
    pub fn check_readable(&self) -> Result<()> {
        let wanted = quote(&self.wanted);
        if self.is_unfinished {
            let advice = "Give the step a longer `timeout`, or run a program that waits for input as tui:";
            return Err(Error::new(format!("The command has not ended, so {wanted} may yet come. {advice}.")));
        }
        if self.all.is_empty() && !self.is_terminal {
            return Err(Error::new(format!("The screen has no text that can be read, so {wanted} may be there.")));
        }
        Ok(())
    }

    /// The same for a check, which does not take what is behind a dialog for gone.
    pub fn check_whole(&self) -> Result<()> {
        if self.all.iter().any(|element| element.role == Element::UNREADABLE) {
            let why = "A dialog or pop-up is open, and not all the text on screen can be read";
            return Err(Error::new(format!("{why}, so {} may be there.", quote(&self.wanted))));
        }
        self.check_readable()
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
