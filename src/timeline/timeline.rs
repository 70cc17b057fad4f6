//! All that one buffer has recorded, kept within its limits.

use std::sync::Arc;
use std::time::Duration;

use super::coverage::Coverage;
use super::entry::{Answer, Entry, Probe};
use super::events::Events;
use super::frames::Frames;
use super::journal::Journal;
use super::lists::ElementLists;
use super::log::Log;
use super::marks::{MAX_MARKS, Mark};
use super::observation::Observation;
use super::requests::Requests;
use super::snapshot::{Page, Snapshot};
use super::state::{BufferInfo, Identity, SourceState};
use super::texts::Texts;
use super::tiles::{FrameFingerprint, TileHistory};
use super::widgets::Widgets;
use crate::model::text::truncate;
use crate::model::{
    Event, Frame, FrameId, Gap, Gesture, Interaction, Interval, LayoutShift, LongTask, Moment, Picture, Pixels, Point,
    Reading, RealInput, Rect, Size, Source, TargetKind, TextLine, TextRecord, Unread, ms,
};
use crate::render::View;

/// How far before its mark a verify looks: 10 s for what no verify has shown, and 6 s more for what was ambient then.
pub const CONTEXT: Duration = ms(16_000);
/// How far before the mark a text is looked for, to say that it came too early.
const TEXT_LOOKBACK: Duration = ms(30_000);
/// A picture in a page has this long to be drawn for the first time.
const FIRST_DRAWING: Duration = ms(1000);
/// A dialog is text on screen too, though no adapter lists it.
const DIALOG_KEY: u64 = u64::MAX;
const MAX_TYPED: usize = 200;
const EARLIER_MARKS: usize = 32;
/// A message that is sent later than this after our input is the app's own chatter, such as a heartbeat or a receipt.
const MESSAGE_PROMPTED: Duration = ms(1000);

/// How much a timeline keeps.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    pub retention: Duration,
    pub memory: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { retention: Duration::from_secs(120), memory: 128 << 20 }
    }
}

/// A frame that is ready to be put on a timeline.
pub struct DecodedFrame {
    pub id: FrameId,
    pub picture: Picture,
    pub hash: u128,
    /// `None` for a drawing.
    pub pixels: Option<Arc<Pixels>>,
    pub tiles: FrameFingerprint,
}

/// It changes only through [`Self::add`] and [`Self::add_frame`], so its journal can build it again.
pub struct Timeline {
    limits: Limits,
    journal: Journal,
    pub state: SourceState,
    pub frames: Frames,
    pub tiles: TileHistory,
    /// The current frame, if it had to be decoded.
    pub pixels: Option<Arc<Pixels>>,
    /// `None` without a text history.
    texts: Option<Texts>,
    coverage: Coverage,
    widgets: Widgets,
    layout_shifts: Log<LayoutShift>,
    long_tasks: Log<LongTask>,
    pub lists: ElementLists,
    readings: Log<Arc<Reading>>,
    /// What we have typed since the page or the app was opened.
    typed: Log<String>,
    /// Those of all buffers, oldest first.
    pub marks: Vec<Mark>,
    pub answers: Vec<Arc<Answer>>,
    events: Events,
    gaps: Log<Gap>,
    pub requests: Requests,
    touched_controls: Log<(Moment, Rect)>,
    changed_controls: Log<(Moment, Rect)>,
    clicks: Log<(Moment, Point)>,
    scrolls: Log<Moment>,
    pages: Log<Page>,
    pub interactions: Log<Interaction>,
    pub real_inputs: Log<(Moment, RealInput)>,
}

impl Timeline {
    pub fn new(identity: Identity, limits: Limits) -> Self {
        Self {
            limits,
            journal: Journal::default(),
            state: SourceState::new(identity),
            frames: Frames::default(),
            tiles: TileHistory::default(),
            pixels: None,
            texts: None,
            coverage: Coverage::default(),
            widgets: Widgets::default(),
            layout_shifts: Log::new(1000),
            long_tasks: Log::new(200),
            lists: ElementLists::default(),
            readings: Log::new(300),
            typed: Log::new(MAX_TYPED),
            marks: Vec::new(),
            answers: Vec::new(),
            events: Events::default(),
            gaps: Log::new(200),
            requests: Requests::default(),
            touched_controls: Log::new(500),
            changed_controls: Log::new(500),
            clicks: Log::new(500),
            scrolls: Log::new(4000),
            pages: Log::new(100),
            interactions: Log::new(2000),
            real_inputs: Log::new(2000),
        }
    }

    pub fn view(&self) -> Option<View> {
        self.frames.current().map(|frame| View::of(frame.size))
    }

    pub fn info(&self) -> BufferInfo {
        self.state.info(self.view())
    }

    /// Whether our last input was over by then, and nobody else has acted since.
    fn is_left_alone(&self, since: Moment) -> bool {
        self.marks.last().is_some_and(|mark| mark.is_over_by(since)) && self.interactions.since(since).next().is_none()
    }

    pub fn has_text_history(&self) -> bool {
        self.texts.is_some()
    }

    pub fn events_since(&self, from: Moment) -> Vec<Event> {
        self.events.since(from).cloned().collect()
    }

    pub fn page(&self) -> Option<&Page> {
        self.pages.all().next_back()
    }

    pub fn readings(&self) -> Vec<Arc<Reading>> {
        self.readings.all().cloned().collect()
    }

    /// Each entry with its time of arrival.
    pub fn entries(&self) -> Vec<(Moment, Entry)> {
        self.journal.entries()
    }

    /// All text that the app is known to have shown.
    pub fn text_so_far(&self) -> Vec<String> {
        let lines = self.texts.iter().flat_map(|texts| texts.since(Moment::default())).map(|span| span.line.text);
        let listed = self.lists.at_last_mark().iter().map(|element| &element.text);
        let titles = self.pages.all().map(|page| &page.title).chain(&self.state.windows);
        lines.chain(listed.chain(titles).cloned()).collect()
    }

    /// The text history of the span from `mark`, if there is one, and where the span could not be read.
    pub fn text_record(&self, mark: Moment, now: Moment) -> TextRecord {
        let mut unread = self.coverage.since(mark);
        unread.retain(|part| self.may_hide_text(part, mark, now));
        if let Source::Lost(_) = self.state.source {
            unread.push(Unread::new(None, self.state.sampled_at.unwrap_or(mark), "The source was lost."));
        }
        let spans = self.texts.as_ref().map(|texts| texts.since(mark - TEXT_LOOKBACK)).unwrap_or_default();
        TextRecord { spans, unread, typed: self.typed.all().cloned().collect(), relies_on_ocr: false }
    }

    /// An empty canvas hides nothing, and nor does a logo that has not changed since it was first drawn.
    fn may_hide_text(&self, part: &Unread, mark: Moment, now: Moment) -> bool {
        let Some(rect) = part.rect else { return true };
        let end = part.until.unwrap_or(now);
        let first_action = self.marks.iter().map(|mark| mark.at).find(|&at| at >= part.since);
        let drawn = first_action.unwrap_or(end).min(part.since + FIRST_DRAWING);
        self.tiles.had_content(rect, Interval::new(part.since.max(mark), end))
            && (!part.is_small || self.tiles.changed_in(rect, Interval::new(drawn, end)))
    }

    /// `None` until there is a frame.
    pub fn snapshot(&self, mark: Moment, now: Moment, probe: Probe) -> Option<Snapshot> {
        let from = mark - CONTEXT;
        Some(Snapshot {
            at: now,
            last_sent: probe.last_sent.and_then(|id| self.frames.by_id(id)),
            probe,
            state: self.state.clone(),
            frames: self.frames.since(from),
            current: self.frames.current()?,
            pixels: self.pixels.clone(),
            horizon: self.frames.horizon(),
            tiles: self.tiles.excerpt(from, None),
            text: self.text_record(mark, now),
            has_text_history: self.has_text_history(),
            has_missed_text: self.texts.as_ref().is_some_and(|texts| !texts.is_complete_since(mark)),
            widgets: self.widgets.since(from),
            layout_shifts: self.layout_shifts.since(mark).cloned().collect(),
            long_tasks: self.long_tasks.since(mark).cloned().collect(),
            lists: self.lists.clone(),
            readings: self.readings(),
            events: self.events_since(from),
            events_left_out: self.events.dropped_since(mark),
            gaps: self.gaps.since(mark).cloned().collect(),
            requests: self.requests.clone(),
            touched_controls: self.touched_controls.since(from).copied().collect(),
            changed_controls: self.changed_controls.since(mark).copied().collect(),
            clicks: self.clicks.since(mark).copied().collect(),
            scrolls: self.scrolls.since(mark).copied().collect(),
            pages: self.pages.all().cloned().collect(),
            earlier_marks: self
                .marks
                .iter()
                .rev()
                .filter(|other| other.at < mark)
                .take(EARLIER_MARKS)
                .cloned()
                .collect(),
            answers: self.answers.iter().filter(|answer| answer.span.end >= from).cloned().collect(),
        })
    }

    /// Puts a frame that was captured at `at`. `frame` is `None` if it is the same as the current one.
    pub fn add_frame(&mut self, now: Moment, at: Moment, frame: Option<DecodedFrame>) {
        self.journal.push(now, Entry::Frame(at, frame.as_ref().map(|frame| frame.id)));
        let state = &mut self.state;
        let at = state.sampled_at.map_or(at, |last| at.max(last + Duration::from_micros(1)));
        state.sampled_at = Some(at);
        state.note_sampling(at);
        if state.source == Source::Starting {
            state.source = Source::Live;
        }
        let Some(DecodedFrame { id, picture, hash, pixels, tiles }) = frame else { return };
        let size = tiles.size();
        if let Some(seen_at) = self.tiles.push(at, tiles, state.sampling) {
            self.frames.keep_state(seen_at);
        }
        self.frames.push(Frame { id, at, size, picture }, hash);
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
        if self.frames.memory() + self.tiles.memory() <= memory {
            return;
        }
        // Runs cannot be thinned, so if they take too much, the past has to go.
        for _ in 0..16 {
            match self.frames.oldest().filter(|_| self.tiles.memory() > memory / 4) {
                Some(oldest) => self.forget_before(oldest + (now - oldest) / 4),
                None => break,
            }
        }
        self.frames.thin_to((memory * 9 / 10).saturating_sub(self.tiles.memory()));
    }

    pub fn forget_before(&mut self, horizon: Moment) {
        self.frames.forget_before(horizon);
        self.tiles.forget_before(horizon);
    }

    /// Puts anything but a frame, which must be decoded first.
    pub fn add(&mut self, now: Moment, entry: Entry) {
        match &entry {
            Entry::Frame(..) | Entry::Observed(Observation::Frame(..)) => return,
            // No verify reads these, and a password must not be in a recording.
            Entry::Observed(
                Observation::Interaction(_)
                | Observation::RealInput(..)
                | Observation::Secret(_)
                | Observation::SecretSeen(_),
            ) => {}
            Entry::Typed { is_secret: true, .. } => {
                self.journal.push(now, Entry::Typed { text: crate::model::redact::MASK.into(), is_secret: true });
            }
            Entry::Observed(observation) if self.is_known(observation) => return,
            entry => self.journal.push(now, entry.clone()),
        }
        match entry {
            Entry::Frame(..) | Entry::Aiming => {}
            Entry::Ready => self.state.ready = now,
            Entry::Mark(mark) => self.add_mark(mark),
            Entry::MarkRemoved(id) => self.marks.retain(|mark| mark.id != id),
            Entry::Clicked(at, point) => self.clicks.push(at, (at, point)),
            Entry::Typed { text, .. } => self.typed.push(now, text),
            Entry::Opened => self.typed = Log::new(MAX_TYPED),
            Entry::ListedAtMark(at, elements) => self.lists.add_at_mark(at, elements),
            Entry::Listed(elements) => self.lists.add(now, Ok(elements)),
            Entry::ListedAgain => self.lists.repeat_last(now),
            Entry::ListFailed(why) => self.lists.add(now, Err(why)),
            Entry::Read(reading) => self.readings.push(now, reading),
            Entry::Answer(answer) => self.answers.push(answer.into()),
            Entry::Observed(observation) => self.observe(now, observation),
        }
    }

    /// A source that is polled says the same at each poll, which would crowd all else out of the journal.
    fn is_known(&self, observation: &Observation) -> bool {
        let state = &self.state;
        match observation {
            Observation::Source(source) => *source == state.source,
            Observation::Sampling(sampling) => *sampling == state.sampling,
            Observation::Dialog(dialog) => *dialog == state.dialog,
            Observation::Windows { titles, recorded } => *titles == state.windows && *recorded == state.recorded_window,
            Observation::Page { url, title } => {
                self.page().is_some_and(|page| page.url == *url && page.title == *title)
            }
            _ => false,
        }
    }

    fn add_mark(&mut self, mark: Mark) {
        self.frames.keep_mark(mark.at);
        if let Some(known) = self.marks.iter_mut().rfind(|known| known.id == mark.id) {
            *known = mark;
            return;
        }
        self.events.mark();
        self.marks.push(mark);
        self.marks.drain(..self.marks.len().saturating_sub(MAX_MARKS));
    }

    fn observe(&mut self, now: Moment, observation: Observation) {
        if matches!(observation, Observation::MessageSent { .. }) && self.is_left_alone(now - MESSAGE_PROMPTED) {
            return;
        }
        let (state, cut) = (&mut self.state, |text: String| truncate(&text, 1000));
        match observation {
            Observation::Frame(..) | Observation::Secret(_) | Observation::SecretSeen(_) => {}
            Observation::Event(event) => self.events.push(Event { text: cut(event.text), ..event }),
            Observation::Source(source) => state.source = source,
            Observation::Sampling(sampling) => {
                state.sampling = sampling;
                state.note_sampling(now);
            }
            Observation::Gap(gap) => self.gaps.push(gap.during.end, gap),
            Observation::TextHistory => drop(self.texts.get_or_insert_default()),
            Observation::TextShown(at, key, line) => self.with_texts(|texts| texts.show(at, key, line)),
            Observation::TextMoved(key, rect) => self.with_texts(|texts| texts.place(now, key, rect)),
            Observation::TextGone(at, key) => self.with_texts(|texts| texts.hide(at, key)),
            Observation::TextMissed(at) => self.with_texts(|texts| texts.miss(at)),
            Observation::Unread(key, part) => self.coverage.begin(key, part),
            Observation::UnreadEnded(at, key) => self.coverage.end(at, key),
            Observation::WidgetShown(at, key, widget) => self.widgets.show(at, key, widget),
            Observation::WidgetGone(at, key) => self.widgets.hide(at, key),
            Observation::LayoutShift(shift) => {
                self.layout_shifts.push(shift.at, LayoutShift { name: cut(shift.name), ..shift });
            }
            Observation::LongTask(task) => {
                self.long_tasks.push(task.during.end, LongTask { script: cut(task.script), ..task });
            }
            Observation::RequestBody(id, hash) => self.requests.note_body(&id, hash),
            Observation::RequestStatus(id, status) => self.requests.note_status(&id, status),
            Observation::RequestStarted { id, name } => self.requests.start(now, id, cut(name)),
            Observation::MessageSent { id, name } => self.requests.send_message(now, id, cut(name)),
            Observation::RequestAnswered(id) => self.requests.answer(now, &id),
            Observation::RequestEnded(id) => self.requests.end(now, &id),
            Observation::ControlTouched(at, rect) => self.touched_controls.push(at, (at, rect)),
            Observation::ControlChanged(at, rect) => self.changed_controls.push(at, (at, rect)),
            Observation::VideoRegions { key, places, .. } if places.is_empty() => {
                drop(state.video_regions.remove(&key))
            }
            Observation::VideoRegions { key, at, places } => drop(state.video_regions.insert(key, (at, places))),
            Observation::ShowsPointer(size) => state.pointer_size = Some(size),
            Observation::CursorMoved(at) => state.cursor_moved = Some(at),
            Observation::Scrolled(at) => self.scrolls.push(at, at),
            Observation::BlackedOut(why) => state.blacked_out = why,
            Observation::AnnouncesToasts => state.announces_toasts = true,
            Observation::UnheardChange(at) => state.unheard_change = state.unheard_change.max(Some(at)),
            Observation::BecameInteractive(adapter) => {
                (state.identity.adapter, state.identity.kind) = (adapter, TargetKind::Terminal);
            }
            Observation::Dialog(dialog) => self.show_dialog(dialog.map(cut), now),
            Observation::Windows { titles, recorded } => {
                (state.windows, state.recorded_window) = (titles.into_iter().map(cut).collect(), recorded);
            }
            Observation::Page { url, title } => self.show_page(Page { since: now, url: truncate(&url, 2000), title }),
            Observation::RealInput(at, input) => self.real_inputs.push(at, (at, input)),
            Observation::Interaction(interaction) => self.interactions.push(interaction.at, interaction),
        }
    }

    fn with_texts(&mut self, change: impl FnOnce(&mut Texts)) {
        if let Some(texts) = &mut self.texts {
            change(texts);
        }
    }

    fn show_page(&mut self, page: Page) {
        let (is_elsewhere, is_renamed) =
            self.page().map_or((true, true), |last| (last.url != page.url, last.title != page.title));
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
        if self.state.dialog != dialog {
            self.with_texts(|texts| match &dialog {
                Some(text) => texts.show(now, DIALOG_KEY, TextLine::new(text, None)),
                None => texts.hide(now, DIALOG_KEY),
            });
            self.state.dialog = dialog;
        }
    }
}
