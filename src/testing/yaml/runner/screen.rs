//! The present screen, as the steps of a test read it.

use crate::model::text::{fold, likeness, quote, quote_up_to};
use crate::model::{
    Action, Element, Error, Handle, MatchMode, Moment, Rect, Result, Search, Source, TargetKind, TextLine, TextOrigin,
    TextRecord, TextSource, TextSpan, Unread, prefer,
};
use crate::session::Buffer;
use crate::session::drawn_text::{DrawnText, Scope};
use crate::testing::yaml::suite::step::{ActionStep, Locator};
use crate::verify::{self, Fit, GoneAnswer, Hint, Match, Pattern, TextAnswer, TextAnswers, TextQuery, is_busy_sign};

const MAX_QUOTED: usize = 12;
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
pub fn dialog_answer(action: &ActionStep) -> Option<Action> {
    let (ActionStep::Tap { locator: Locator::Element(name), .. } | ActionStep::Press(name)) = action else {
        return None;
    };
    match fold(name).as_str() {
        "ok" | "enter" => Some(Action::AcceptDialog(None)),
        "cancel" | "escape" | "back" => Some(Action::DismissDialog),
        _ => None,
    }
}

/// Why a check does not pass.
#[derive(Clone, Debug)]
pub enum Unmet {
    Failed(Error),
    /// The text cannot settle it, for this reason, so it needs a verdict on the images.
    Unsure(String),
}

impl From<Error> for Unmet {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

/// What a step looks for.
#[derive(Clone, Copy)]
pub struct Wanted<'a> {
    pub text: &'a str,
    pub mode: MatchMode,
}

impl<'a> From<&'a str> for Wanted<'a> {
    fn from(text: &'a str) -> Self {
        Self { text, mode: MatchMode::default() }
    }
}

/// One reading of the screen, for one element.
pub struct Screen {
    pub wanted: String,
    all: Vec<Element>,
    /// Those that have it in a text, a description or a field, in view or not. Each has how well its whole line fits,
    /// or `None` if that is only by our own typing.
    matches: Vec<(Element, Option<Fit>)>,
    /// Whether a person can see the text.
    shown: TextAnswer,
    /// Whether it is not there at all, not even behind a backdrop.
    gone: GoneAnswer,
    /// Why some text cannot be read, if that is so.
    unread: Option<String>,
    is_selector: bool,
    pub is_terminal: bool,
    pub is_page: bool,
    /// A line such as "Saving…" that came with the last action and is still there.
    busy_sign: Option<String>,
    /// It is a command that may yet print anything.
    is_unfinished: bool,
}

/// Text without a place on screen. It gets a row of its own above the screen, to be told from others.
fn plain(text: &str, row: usize) -> Element {
    Element::new(Handle(format!("line {row}")), "text", text, Rect::new(0, -1 - row as i32, 1, 1))
}

/// A terminal's rows that reach its edge, each joined to the next. A space at the break is not seen.
fn wrapped(rows: &[Element], width: u32) -> impl Iterator<Item = String> {
    let full = rows.windows(2).filter(move |pair| pair[0].rect.x + pair[0].rect.width + 8 >= width as i32);
    full.flat_map(|pair| ["", " "].map(|gap| format!("{}{gap}{}", pair[0].text, pair[1].text)))
}

/// A test knows an element by its text, its descriptions and what it holds.
fn spans_of(element: &Element, is_terminal: bool) -> impl Iterator<Item = TextSpan> {
    let described = element.aliases.iter().chain((element.role == "image").then_some(&element.text));
    let described = described.map(|name| TextLine::new(name, Some(element.rect)));
    verify::lines_of(element).into_iter().chain(described).map(move |line| {
        let source = if line.is_by_ocr() { line.source } else { TextSource::Elements };
        // Only a terminal's history knows which of its lines is an echo.
        let origin = if is_terminal { TextOrigin::Field } else { line.origin };
        TextSpan { line: TextLine { origin, source, ..line }, shown: Moment::default(), gone: None }
    })
}

/// What is on screen, the elements that have the wanted text, and whether that was taken for a selector.
async fn list(buffer: &Buffer, wanted: &str) -> Result<(Vec<Element>, Vec<Element>, bool)> {
    let (info, folded) = (buffer.info(), fold(wanted));
    let is_in = |text: &str| fold(text).contains(&folded);
    let is_named = |element: &Element| element.role != Element::UNREADABLE && element.labels().any(is_in);
    let mut all: Vec<Element> = match &info.dialog {
        Some(text) => {
            [text.as_str()].iter().chain(&DIALOG_BUTTONS).zip(0..).map(|(text, row)| plain(text, row)).collect()
        }
        None => buffer.elements(&Search::OnScreen).await?,
    };
    // These find more when they are told what to look for: a word within a line, or what is out of view.
    let can_search = info.dialog.is_none() && (buffer.is_terminal() || buffer.document().is_some());
    if let Some(css) = wanted.strip_prefix("css=").filter(|_| can_search) {
        let (matches, is_page) = (buffer.elements(&Search::Css(css.to_owned())).await?, buffer.document().is_some());
        // One invalid selector in a list keeps all the others from matching too.
        let with_everything = Search::Css(format!(":root, body > *, {css}"));
        if is_page && matches.is_empty() && !all.is_empty() && buffer.elements(&with_everything).await?.is_empty() {
            return Err(Error::new(format!("{} is no CSS selector that the browser knows.", quote(css))));
        }
        return Ok((all, matches, is_page));
    }
    let mut matches = if can_search { buffer.elements(&Search::Text(wanted.to_owned())).await? } else { all.clone() };
    matches.retain(is_named);
    matches.extend(all.iter().filter(|one| !is_named(one) && one.value.as_deref().is_some_and(is_in)).cloned());
    // A tap would take it for a selector. What that finds is not absent, though it proves no text.
    if matches.is_empty() && can_search && buffer.document().is_some() && wanted.starts_with(['#', '.', '[']) {
        matches = buffer.elements(&Search::Css(wanted.to_owned())).await?;
    }
    // A command's screen is all that it has printed.
    let output = buffer.output().map(|output| output.text).unwrap_or_default();
    let printed: Vec<Element> =
        output.lines().zip(0..).filter(|(line, _)| is_in(line)).map(|(line, row)| plain(line, row)).collect();
    if printed.len() > matches.len() {
        matches = printed;
    }
    if let Some(view) = info.view.filter(|_| buffer.is_terminal() && matches.is_empty()) {
        matches.extend(wrapped(&all, view.source.width).find(|line| is_in(line)).map(|line| plain(&line, 0)));
    }
    // A page lists text that nobody can see, such as white on white.
    for text in all.iter_mut().chain(&mut matches).filter(|one| !one.interactive && buffer.document().is_some()) {
        text.covered |= buffer.shows_nothing_at(text.rect);
    }
    Ok((all, matches, false))
}

impl Screen {
    /// `mark` is that of the last action.
    pub async fn read(buffer: &Buffer, mark: Moment, wanted: Wanted<'_>) -> Result<Self> {
        // What a program showed when it ended can still be read. Whether it ended well is the test's own question.
        if !matches!(buffer.info().source, Source::Exited(_)) {
            buffer.check_running()?;
        }
        buffer.catch_up().await;
        let listed = list(buffer, wanted.text).await;
        let has_no_list = listed.as_ref().map_or(true, |(all, ..)| all.is_empty() && !buffer.has_text_history());
        let drawn = match &listed {
            Ok((_, matches, is_selector)) if *is_selector || matches.iter().any(|one| one.on_screen) => {
                DrawnText::default()
            }
            _ => DrawnText::read(buffer, listed.as_ref().ok().map(|(all, ..)| &all[..]), Scope::Anywhere).await,
        };
        let (mut all, mut matches, is_selector) =
            listed.or_else(|error| drawn.instead_of(error).map(|none| (none, Vec::new(), false)))?;
        matches.extend(drawn.elements().into_iter().filter(|line| line.has_text(&fold(wanted.text))));
        all.extend(drawn.elements());
        let (info, is_terminal, now) = (buffer.info(), buffer.is_terminal(), Moment::now());
        let is_page = buffer.document().is_some();

        let mut whole = buffer.text_record(mark);
        let is_new = |span: &&TextSpan| is_page && span.shown > mark && span.gone.is_none() && !span.line.scrolled_in;
        let busy_sign =
            whole.spans.iter().filter(is_new).map(|span| &span.line.text).find(|line| is_busy_sign(line)).cloned();
        // A selector finds an element whatever is drawn in the pictures beside it.
        whole.unread.retain(|part| part.until.is_none() && !is_selector);
        whole.unread.extend(all.iter().filter_map(|element| verify::unread_part(element, mark)));
        let was_read = |part: &mut Unread| part.rect.is_some_and(|rect| drawn.covers(rect));
        whole.relies_on_ocr = whole.unread.extract_if(.., was_read).count() > 0 || has_no_list;
        for (part, problem) in whole.unread.iter_mut().zip(&drawn.problem) {
            part.why = format!("{} {problem}", part.why);
        }
        if all.iter().any(|one| one.has_state(Element::OCR)) && drawn.places.is_empty() && !is_page {
            whole.unread.push(Unread::new(
                None,
                mark,
                "Some of the screen is in motion, and OCR reads only what is at rest.",
            ));
        }
        let uses_history = is_terminal && buffer.has_text_history();
        let placeless = matches.iter().filter(|one| is_terminal && one.rect.y < 0);
        let listed = all.iter().filter(|_| !uses_history).chain(placeless);
        let mut visible = whole.clone();
        // A page's history does not know what has come to lie on a line since.
        visible.spans.retain(|span| uses_history && span.gone.is_none());
        visible.spans.extend(listed.clone().filter(|one| !one.covered).flat_map(|one| spans_of(one, is_terminal)));
        whole.spans.extend(listed.flat_map(|element| spans_of(element, is_terminal)));

        let answer = |record: &TextRecord, pattern: &Pattern, mark: Moment| -> TextAnswers {
            verify::find_text(record, &TextQuery { pattern, mark, region: None, was_painted: &|_| false })
        };
        let pattern = Pattern::new(wanted.text, wanted.mode);
        let lines: Vec<&TextLine> =
            visible.spans.iter().map(|span| &span.line).filter(|line| pattern.fit(&line.text).is_some()).collect();
        let fit = |element: &Element| {
            let around = lines.iter().filter(|line| line.rect.is_some_and(|rect| rect.contains(element.rect.center())));
            around
                .filter_map(|line| verify::fit_by_app(&visible, line, &pattern))
                .min()
                .or(is_selector.then_some(Fit::Clear))
        };
        let gone = answer(&whole, &pattern, mark).going;
        let may_be_drawn =
            !drawn.places.is_empty() && matches!(gone, GoneAnswer::StillThere(_) | GoneAnswer::Unavailable(_));
        let uncounted = may_be_drawn.then(|| "OCR may have misread some, so it cannot count them.".to_owned());
        Ok(Self {
            wanted: wanted.text.to_owned(),
            matches: matches.into_iter().map(|element| (element.clone(), fit(&element))).collect(),
            shown: answer(&visible, &pattern, now).coming,
            gone,
            unread: whole.unread.first().map(|part| part.why.clone()).or(uncounted),
            all,
            is_selector,
            is_terminal,
            is_page,
            busy_sign,
            is_unfinished: info.kind == TargetKind::Command && !info.source.has_ended(),
        })
    }

    /// How many matches are in view, but under something else.
    pub fn covered(&self) -> usize {
        self.matches.iter().filter(|(element, _)| element.on_screen && element.covered).count()
    }

    /// The matches that a person can see and whose fit passes `test`: the exact ones if there are any, and each once.
    pub fn visible(&self, test: impl Fn(Option<Fit>) -> bool) -> Vec<Element> {
        let found = self.matches.iter().filter(|(one, fit)| one.on_screen && !one.covered && test(*fit));
        let mut found: Vec<Element> = found.map(|(element, _)| element.clone()).collect();
        prefer(&mut found, |element| element.is_named(&fold(&self.wanted)));
        let holds_another = |outer: &Element| {
            !outer.interactive && found.iter().any(|inner| inner.rect != outer.rect && outer.rect.encloses(inner.rect))
        };
        let mut distinct: Vec<Element> = found.iter().filter(|element| !holds_another(element)).cloned().collect();
        distinct.dedup_by(|a, b| a.rect == b.rect && a.text == b.text);
        distinct
    }

    /// The visible matches that clearly say the text, or else the elements that a developer has given that very name.
    pub fn identified(&self) -> Vec<Element> {
        let has_the_name = |one: &&Element| one.code_name.as_ref() == Some(&self.wanted) && !one.covered;
        Some(self.visible(|fit| fit == Some(Fit::Clear)))
            .filter(|found| !found.is_empty())
            .unwrap_or_else(|| self.all.iter().filter(has_the_name).cloned().collect())
    }

    /// Passes if the app shows the text, and says where.
    pub fn check_shown(&self) -> Result<String, Unmet> {
        let wanted = quote(&self.wanted);
        match (&self.shown, self.visible(|fit| fit == Some(Fit::Clear)).first()) {
            (_, Some(element)) => Ok(format!("{wanted} is on screen: {element}.")),
            (TextAnswer::AlreadyPresent(all), _) if !self.is_selector => {
                Ok(format!("{wanted} is on screen, in the line {}.", quote(&all[0].line)))
            }
            _ => Err(self.missing()),
        }
    }

    /// Like [`Self::check_shown`], for a text that a person is to read. A description does not outweigh other words.
    pub fn check_readably_shown(&self) -> Result<String, Unmet> {
        let says_otherwise = |one: &Element| {
            let has_words = one.text.chars().filter(|c| c.is_alphabetic()).count() > 1;
            self.is_page
                && !self.is_selector
                && !one.is_field()
                && has_words
                && !fold(&one.text).contains(&fold(&self.wanted))
        };
        match &self.visible(|fit| fit == Some(Fit::Clear))[..] {
            all @ [first, ..] if all.iter().all(says_otherwise) => {
                Err(Unmet::Unsure(format!("It is only in the description of {first}.")))
            }
            _ => self.check_shown(),
        }
    }

    /// The nearest element to the right of `label`, in its row.
    pub fn beside(&self, label: &Element) -> Option<&Element> {
        let is_beside = |one: &&Element| {
            one.rect.x >= label.rect.x + label.rect.width
                && (one.rect.y..one.rect.y + one.rect.height).contains(&label.rect.center().y)
        };
        self.all
            .iter()
            .filter(|one| !one.covered && one.role != Element::UNREADABLE)
            .filter(is_beside)
            .min_by_key(|one| one.rect.x)
    }

    /// What is missing while the app is at work may yet come.
    fn check_finished(&self) -> Result<(), Unmet> {
        self.check_readable()?;
        self.busy_sign
            .as_ref()
            .map_or(Ok(()), |line| Err(Unmet::Unsure(format!("The page still says {}.", quote(line)))))
    }

    /// Passes if it is not in view, not even through a backdrop.
    pub fn check_gone(&self) -> Result<(), Unmet> {
        let wanted = quote(&self.wanted);
        match (self.matches.iter().find(|(element, _)| element.on_screen), &self.gone) {
            (Some((element, _)), _) => Err(Error::new(format!("{wanted} is on screen: {element}.")).into()),
            (_, GoneAnswer::StillThere(found)) => {
                Err(Error::new(format!("{wanted} is on screen, in the line {}.", quote(&found.line))).into())
            }
            (_, GoneAnswer::Unavailable(why)) => Err(Unmet::Unsure(why.clone())),
            (_, GoneAnswer::Gone(_) | GoneAnswer::NeverThere) => self.check_finished(),
        }
    }

    /// The line that has the text now, by the text history if there is one.
    pub fn lingering(&self) -> Option<&Match> {
        if let GoneAnswer::StillThere(found) = &self.gone { Some(found) } else { None }
    }

    /// An error if not finding it says nothing, and no image could say more.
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

    /// Passes if there can be no more matches than were found.
    pub fn check_whole(&self) -> Result<(), Unmet> {
        self.unread.clone().map_or_else(|| self.check_finished(), |why| Err(Unmet::Unsure(why)))
    }

    /// What there is instead. `passed` is text that came and went.
    pub fn instead(&self, passed: &[String]) -> String {
        let readable = self.all.iter().filter(|one| one.role != Element::UNREADABLE);
        let mut texts: Vec<&str> = readable.filter_map(|one| one.labels().next().or(one.value.as_deref())).collect();
        texts.dedup();
        let scored = texts
            .iter()
            .copied()
            .chain(passed.iter().map(String::as_str))
            .map(|text| (likeness(&self.wanted, text), text));
        let nearest = match (self.matches.first(), scored.max_by(|a, b| a.0.total_cmp(&b.0))) {
            (Some((hidden, _)), _) => format!("The nearest: {hidden}. "),
            (None, Some((_, text))) => format!("The nearest: {}. ", quote(text)),
            (None, None) => return "No text is on screen.".into(),
        };
        let quoted: Vec<String> = texts.iter().take(MAX_QUOTED).map(|text| quote_up_to(text, 60)).collect();
        let more =
            if texts.len() > MAX_QUOTED { format!(" and {} more", texts.len() - MAX_QUOTED) } else { String::new() };
        format!("{nearest}On screen: {}{more}.", if quoted.is_empty() { "no text".into() } else { quoted.join(" ") })
    }

    /// Whether it is only in a line that may not mean it.
    pub fn is_doubtful(&self) -> bool {
        matches!(self.shown, TextAnswer::Doubtful(..))
    }

    /// What this screen says against the text, beyond that it was not found.
    pub fn own_unmet(&self) -> Option<Unmet> {
        unmet(&self.wanted, &self.shown)
    }

    /// Why the app cannot be said to show it.
    pub fn missing(&self) -> Unmet {
        self.own_unmet().unwrap_or_else(|| {
            Error::new(format!("{} is not on screen. {}", quote(&self.wanted), self.instead(&[]))).into()
        })
    }
}

/// What an answer says against a text, beyond that it was not found.
pub fn unmet(wanted: &str, answer: &TextAnswer) -> Option<Unmet> {
    let failed = |problem: String| Some(Error::new(format!("{} {problem}", quote(wanted))).into());
    match answer {
        TextAnswer::Doubtful(found, doubt) => {
            Some(Unmet::Unsure(format!("It was found only {}: {}.", doubt.words(), quote(&found.line))))
        }
        TextAnswer::Unavailable(why) => Some(Unmet::Unsure(why.clone())),
        TextAnswer::Absent(Some(Hint::Echo(line))) => {
            failed(format!("stands only in the echo of what was typed: {}.", quote(line)))
        }
        TextAnswer::Absent(Some(Hint::InField(value))) => failed(format!(
            "stands only in what was typed: {}. To check what a field holds, use verify_text with the field's name.",
            quote(value)
        )),
        _ => None,
    }
}
