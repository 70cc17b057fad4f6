//! All that one buffer has recorded, kept within its limits.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use super::Warning;
use crate::adapter::Observation;
use crate::analysis::{FrameFingerprint, History};
use crate::model::redact::{self, Certainty};
use crate::model::text::truncate;
use crate::model::{
    Event, Frame, FrameId, Gap, Gesture, Interaction, Interval, Moment, Picture, Pixels, Rect, Sampling, Size, Source,
    TextLine, Unread, ms,
};
use crate::render::View;
use crate::timeline::{Coverage, Events, Frames, Limits, Log, Requests, Texts};
use crate::verify::{LOOKBACK, TextRecord};

static LAST_FRAME: AtomicU64 = AtomicU64::new(0);

/// A dialog is text on screen too, though no adapter lists it.
const DIALOG_KEY: u64 = u64::MAX;

const MAX_TYPED: usize = 200;
/// A picture has this long to be drawn for the first time.
const FIRST_DRAWING: Duration = ms(1000);

/// A frame that is ready to be stored.
pub struct Digested {
    pub picture: Picture,
    pub fingerprint: u128,
    /// `None` for a drawing.
    pub pixels: Option<Arc<Pixels>>,
    pub tiles: FrameFingerprint,
}

/// What the recorded tab has shown since some time.
#[derive(Clone)]
pub struct Page {
    pub since: Moment,
    pub url: String,
    pub title: String,
}

pub struct Timeline {
    limits: Limits,
    pub frames: Frames,
    pub history: History,
    /// The current frame, if it had to be decoded.
    pub pixels: Option<Arc<Pixels>>,
    /// When the newest frame was captured, even if it was the same as the one before.
    pub sampled_at: Option<Moment>,
    pub sampling: Sampling,
    /// When the source was last polled, and how often.
    pub last_polled: Option<(Moment, Duration)>,
    /// Why the newest frame could not be decoded.
    pub undecodable: Option<String>,
    pub source: Source,
    /// Why the frames do not show what is on screen.
    blacked_out: Option<String>,
    pub announces_toasts: bool,
    /// When the screen last changed while toasts were not announced.
    pub unheard_change: Option<Moment>,
    /// `None` without a text history.
    pub texts: Option<Texts>,
    coverage: Coverage,
    /// What we have typed since the page or the app was opened.
    pub typed: Log<String>,
    marks: Log<Moment>,
    pub events: Events,
    pub gaps: Log<Gap>,
    pub requests: Requests,
    pub touched: Log<(Moment, Rect)>,
    pub control_changes: Log<(Moment, Rect)>,
    /// Where videos are playing, and since when.
    pub video_regions: HashMap<u64, (Moment, Vec<Rect>)>,
    pub cursor_moved: Option<Moment>,
    pub scrolls: Log<Moment>,
    pub is_interactive: bool,
    pub dialog: Option<String>,
    pub windows: Vec<String>,
    pub recorded_window: String,
    pub pages: Log<Page>,
    pub interactions: Log<Interaction>,
    /// Without a text history: what was on screen before the last action.
    pub text_before_action: Vec<String>,
    /// Goes up whenever something is typed into a password field.
    pub secrets_typed: usize,
}

impl Timeline {
    pub fn new(limits: Limits) -> Self {
        Self {
            limits,
            frames: Frames::default(),
            history: History::default(),
            pixels: None,
            sampled_at: None,
            sampling: Sampling::Stream,
            last_polled: None,
            undecodable: None,
            source: Source::Starting,
            blacked_out: None,
            announces_toasts: false,
            unheard_change: None,
            texts: None,
            coverage: Coverage::default(),
            typed: Log::new(MAX_TYPED),
            marks: Log::new(200),
            events: Events::default(),
            gaps: Log::new(200),
            requests: Requests::default(),
            touched: Log::new(500),
            control_changes: Log::new(500),
            video_regions: HashMap::new(),
            cursor_moved: None,
            scrolls: Log::new(4000),
            is_interactive: false,
            dialog: None,
            windows: Vec::new(),
            recorded_window: String::new(),
            pages: Log::new(100),
            interactions: Log::new(2000),
            text_before_action: Vec::new(),
            secrets_typed: 0,
        }
    }

    pub fn view(&self) -> Option<View> {
        self.frames.current().map(|frame| View::of(frame.size))
    }

    /// The caveat for a current frame that is blank. A terminal that is empty says so in its text.
    pub fn blankness(&self) -> Option<Warning> {
        let is_blank =
            self.history.is_blank() && self.frames.current().is_some_and(|frame| frame.picture.text().is_none());
        (is_blank || self.blacked_out.is_some()).then(|| Warning::Blank(self.blacked_out.clone()))
    }

    pub fn events_since(&self, from: Moment) -> Vec<Event> {
        self.events.since(from).cloned().collect()
    }

    /// An action is about to be done, in this buffer or another.
    pub fn mark(&mut self, at: Moment) {
        self.marks.push(at, at);
        self.events.mark();
    }

    /// Fields hold nothing of ours once their page or app is opened anew.
    pub fn forget_typed(&mut self) {
        self.typed = Log::new(MAX_TYPED);
    }

    /// The text history of the span from `mark`, if there is one, and where the span could not be read.
    pub fn text_record(&self, mark: Moment, now: Moment) -> TextRecord {
        let mut unread = self.coverage.since(mark);
        unread.retain(|part| self.may_hide_text(part, mark, now));
        if let Source::Lost(_) = self.source {
            unread.push(Unread::new(None, self.sampled_at.unwrap_or(mark), "The source was lost."));
        }
        let spans = self.texts.as_ref().map(|texts| texts.since(mark - LOOKBACK)).unwrap_or_default();
        TextRecord { spans, unread, typed: self.typed.since(Moment::default()).cloned().collect() }
    }

    /// An empty canvas hides nothing, and nor does a logo that has not changed since it was first drawn.
    fn may_hide_text(&self, part: &Unread, mark: Moment, now: Moment) -> bool {
        let Some(rect) = part.rect else { return true };
        let end = part.until.unwrap_or(now);
        let first_action = self.marks.since(part.since).next().copied();
        let drawn = first_action.unwrap_or(end).min(part.since + FIRST_DRAWING);
        self.history.had_content(rect, Interval::new(part.since.max(mark), end))
            && (!part.is_small || self.history.changed_in(rect, Interval::new(drawn, end)))
    }

    /// `frame` is `None` if it is the same as the current one.
    pub fn add_frame(&mut self, at: Moment, frame: Option<Digested>) {
        let at = self.sampled_at.map_or(at, |last| at.max(last + Duration::from_micros(1)));
        (self.sampled_at, self.undecodable) = (Some(at), None);
        if let Sampling::Every(interval) = self.sampling {
            self.last_polled = Some((at, interval));
        }
        if self.source == Source::Starting {
            self.source = Source::Live;
        }
        let Some(Digested { picture, fingerprint, pixels, tiles }) = frame else { return };
        let size = tiles.size();
        if let Some(seen_at) = self.history.push(at, tiles, self.sampling) {
            self.frames.keep_state(seen_at);
        }
        let id = FrameId(LAST_FRAME.fetch_add(1, Ordering::Relaxed) + 1);
        self.frames.push(Frame { id, at, size, picture }, fingerprint);
        self.pixels = pixels;
        self.evict(at, size);
    }

    /// Works in batches, so that most frames cost nothing here.
    fn evict(&mut self, now: Moment, size: Size) {
        let Limits { retention, memory } = self.limits;
        // The few decoded frames that a verify works on count too.
        let memory = memory - (size.area() as usize * 3 * 4).min(memory / 4);
        if self.frames.leaves_by(now - retention - (retention / 10).min(ms(1000))) {
            self.forget_before(now - retention);
        }
        if self.frames.memory() + self.history.memory() <= memory {
            return;
        }
        // Runs cannot be thinned, so if they take too much, the past has to go.
        for _ in 0..16 {
            match self.frames.oldest().filter(|_| self.history.memory() > memory / 4) {
                Some(oldest) => self.forget_before(oldest + (now - oldest) / 4),
                None => break,
            }
        }
        self.frames.thin_to((memory * 9 / 10).saturating_sub(self.history.memory()));
    }

    fn forget_before(&mut self, horizon: Moment) {
        self.frames.forget_before(horizon);
        self.history.forget_before(horizon);
    }

    pub fn take(&mut self, signal: Observation, now: Moment) {
        let cut = |text: String| truncate(&text, 1000);
        match signal {
            // Frames are decoded first, and come through `add_frame`.
            Observation::Frame(..) => {}
            Observation::Event(event) => self.events.push(Event { text: cut(event.text), ..event }),
            Observation::Source(source) => self.source = source,
            Observation::Sampling(sampling) => self.sampling = sampling,
            Observation::Gap(gap) => self.gaps.push(gap.during.end, gap),
            Observation::TextHistory => drop(self.texts.get_or_insert_default()),
            Observation::TextShown(at, key, line) => self.with_texts(|texts| texts.show(at, key, line)),
            Observation::TextMoved(key, rect) => self.with_texts(|texts| texts.place(key, rect)),
            Observation::TextGone(at, key) => self.with_texts(|texts| texts.hide(at, key)),
            Observation::TextMissed(at) => self.with_texts(|texts| texts.miss(at)),
            Observation::Unread(key, part) => self.coverage.begin(key, part),
            Observation::UnreadEnded(at, key) => self.coverage.end(at, key),
            Observation::RequestStarted { id, name } => self.requests.start(now, id, cut(name)),
            Observation::RequestAnswered(id) => self.requests.answer(now, &id),
            Observation::RequestEnded(id) => self.requests.end(now, &id),
            Observation::ControlTouched(at, rect) => self.touched.push(at, (at, rect)),
            Observation::ControlChanged(at, rect) => self.control_changes.push(at, (at, rect)),
            Observation::VideoRegions { key, places, .. } if places.is_empty() => drop(self.video_regions.remove(&key)),
            Observation::VideoRegions { key, at, places } => drop(self.video_regions.insert(key, (at, places))),
            Observation::CursorMoved(at) => self.cursor_moved = Some(at),
            Observation::Scrolled(at) => self.scrolls.push(at, at),
            Observation::BlackedOut(why) => self.blacked_out = why,
            Observation::AnnouncesToasts => self.announces_toasts = true,
            Observation::UnheardChange(at) => self.unheard_change = self.unheard_change.max(Some(at)),
            Observation::BecameInteractive => self.is_interactive = true,
            Observation::Dialog(dialog) => self.show_dialog(dialog.map(cut), now),
            Observation::Windows { titles, recorded } => {
                (self.windows, self.recorded_window) = (titles.into_iter().map(cut).collect(), recorded);
            }
            Observation::Page { url, title } => self.show_page(Page { since: now, url: truncate(&url, 2000), title }),
            Observation::Interaction(interaction) => self.interactions.push(interaction.at, interaction),
            Observation::SecretSeen(secret) => self.learn(&secret, Certainty::Seen),
            Observation::Secret(secret) => {
                self.learn(&secret, Certainty::Given);
                self.secrets_typed += 1;
            }
        }
    }

    /// Tells the redactor of a password, and of the app's text so far, which is to stay readable.
    fn learn(&self, secret: &str, certainty: Certainty) {
        let spans = self.texts.iter().flat_map(|texts| texts.since(Moment::default()));
        let lines: Vec<String> = spans.map(|span| span.line.text).collect();
        let titles = self.pages.since(Moment::default()).map(|page| &page.title).chain(&self.windows);
        let earlier = lines.iter().chain(&self.text_before_action).chain(titles).map(String::as_str);
        redact::update(|redactor| redactor.learn(secret, certainty, earlier));
    }

    fn with_texts(&mut self, change: impl FnOnce(&mut Texts)) {
        if let Some(texts) = &mut self.texts {
            change(texts);
        }
    }

    fn show_page(&mut self, page: Page) {
        let last = self.pages.since(Moment::default()).next_back();
        let (is_elsewhere, is_renamed) =
            last.map_or((true, true), |last| (last.url != page.url, last.title != page.title));
        // A new tab passes through the empty page.
        if is_elsewhere && page.url != "about:blank" {
            let moved = Interaction { at: page.since, gesture: Gesture::Navigate, element: None, name: String::new() };
            self.interactions.push(page.since, moved);
        }
        if is_elsewhere || is_renamed {
            self.pages.push(page.since, page);
        }
    }

    fn show_dialog(&mut self, dialog: Option<String>, now: Moment) {
        if self.dialog != dialog {
            self.with_texts(|texts| match &dialog {
                Some(text) => texts.show(now, DIALOG_KEY, TextLine::new(text, None)),
                None => texts.hide(now, DIALOG_KEY),
            });
            self.dialog = dialog;
        }
    }
}
