//! Plays a file onto a timeline that holds one scene at a time, so that a long file takes no more memory than a short one.

use std::path::Path;
use std::time::Duration;

use crate::adapter::{MediaFile, Step};
use crate::analysis::{Cut, Scenes};
use crate::model::text::quote_up_to;
use crate::model::{Error, Gap, Interval, Moment, Result, TargetKind, VerifyOptions, ms, player_time};
use crate::session::reading_text;
use crate::timeline::{CONTEXT, Entry, Identity, Limits, Mark, MarkId, Observation, Origin, Probe, Snapshot, Timeline};
use crate::verify::{RecordedSpan, Verification, VerifyRequest, Warning, describe, evaluate};

/// Frames are kept as they were decoded, so they need more room than a live buffer's.
const MEMORY: usize = 256 << 20;

pub struct Scene<'a> {
    pub span: RecordedSpan,
    file: &'a MediaFile,
}

impl Scene<'_> {
    /// What happened in it, without images. OCR begins no caption after `deadline`.
    pub fn tell(&mut self, deadline: Moment) -> Result<Verification> {
        let RecordedSpan { request, snapshot, .. } = &mut self.span;
        let outcome = evaluate(snapshot, request);
        reading_text::caption(snapshot, request, &outcome, deadline)?;
        let mut answer = Verification { is_replay: true, is_of_file: true, ..describe(snapshot, request, &outcome)? };
        answer.warnings.extend(caveat(self.file));
        Ok(answer)
    }
}

/// A trace's frames come at once after a call and rarely later, which no one interval on its timeline describes.
pub(super) fn caveat(file: &MediaFile) -> Option<Warning> {
    file.coarsest_interval().map(Warning::Sampled)
}

/// All that is remembered of a file that has been read.
pub struct Contents {
    pub(super) file: MediaFile,
    pub(super) identity: Identity,
    /// The first mark of each scene, in order.
    pub(super) marks: Vec<Mark>,
    /// The actions that the frames suggest. The analysis tells by them what goes on by itself.
    pub(super) guesses: Vec<(Moment, Entry)>,
    /// When each frame came, so that the file can be played from the one that was on screen at some time.
    pub(super) frame_times: Vec<Moment>,
    /// Where the file is damaged or cut off.
    pub gaps: Vec<Gap>,
    pub ended: Moment,
}

impl Contents {
    /// A sentence on why the test of a trace failed.
    pub fn failure(&self) -> Option<String> {
        let message = self.file.failure()?.split("Call log:").next()?;
        Some(format!("The test failed: {}.", quote_up_to(message, 400)))
    }
}

pub(super) fn new_timeline(identity: &Identity) -> Timeline {
    Timeline::new(identity.clone(), Limits { retention: Duration::MAX, memory: MEMORY })
}

pub(super) fn put(timeline: &mut Timeline, at: Moment, step: Step) {
    match step {
        Step::Length(_) => {}
        Step::Frame(frame) => timeline.add_frame(at, at, Some(frame)),
        Step::Still => timeline.add_frame(at, at, None),
        Step::Entry(entry) => timeline.add(at, entry),
    }
}

/// `None` if the timeline has no frame of that time.
pub(super) fn snapshot_of(timeline: &Timeline, span: Interval) -> Option<Snapshot> {
    let now = timeline.state.sampled_at.unwrap_or(span.end).max(span.end);
    let mut snapshot = timeline.snapshot(span.start, now, Probe::default())?.until(span.end)?;
    // What came before the span belongs to the scene before it, and is no sign of a late mark.
    (snapshot.state.ready, snapshot.state.sampled_at) = (span.start, Some(span.end));
    Some(snapshot)
}

/// `None` unless the timeline still has the span, and what came before it.
pub fn snapshot_at_hand(timeline: &Timeline, span: Interval) -> Option<Snapshot> {
    let is_whole = timeline.frames.horizon().is_none_or(|horizon| horizon <= span.start - CONTEXT);
    is_whole.then(|| snapshot_of(timeline, span))?
}

/// Gives `take` each scene as it ends. `progress` is told how far the file is read, and how long it is.
pub fn read(
    path: &Path,
    name: &str,
    mut progress: impl FnMut(Moment, Option<Duration>) -> Result<()>,
    mut take: impl FnMut(Scene) -> Result<()>,
) -> Result<(Timeline, Contents)> {
    let mut read = || {
        let (file, start) = (MediaFile::open(path)?, Moment::default());
        let kind = if matches!(file, MediaFile::Video(_)) { TargetKind::Video } else { TargetKind::Page };
        let identity = Identity {
            name: name.into(),
            adapter: "file".into(),
            target: path.display().to_string(),
            kind,
            started: start,
        };
        let mut reader = Reader {
            file: &file,
            timeline: new_timeline(&identity),
            scenes: Scenes::default(),
            marks: Vec::new(),
            guesses: Vec::new(),
            take: &mut take,
        };
        if kind == TargetKind::Video {
            reader.begin_scene(reader.scene_mark(start))?;
        }
        let (mut length, mut ended, mut frame_times, mut gaps) = (None, start, Vec::new(), Vec::new());
        for step in file.play(start)? {
            let (at, step) = step?;
            ended = ended.max(at);
            progress(at, length)?;
            reader.cut(at, false)?;
            match &step {
                Step::Length(whole) => length = Some(*whole),
                Step::Frame(frame) => {
                    frame_times.push(at);
                    reader.scenes.push(at, &frame.tiles);
                }
                Step::Entry(Entry::Mark(mark)) => reader.begin_scene(mark.clone())?,
                Step::Entry(Entry::Observed(Observation::Gap(gap))) => gaps.push(gap.clone()),
                Step::Still | Step::Entry(_) => {}
            }
            put(&mut reader.timeline, at, step);
        }
        reader.finish(ended)?;
        let Reader { timeline, marks, guesses, .. } = reader;
        Ok((timeline, Contents { file, identity, marks, guesses, frame_times, gaps, ended }))
    };
    read()
        .map_err(|error: Error| error.within(&quote_up_to(&path.to_string_lossy(), 500)).or_next("Pass another file."))
}

struct Reader<'a> {
    file: &'a MediaFile,
    timeline: Timeline,
    scenes: Scenes,
    marks: Vec<Mark>,
    guesses: Vec<(Moment, Entry)>,
    take: &'a mut dyn FnMut(Scene) -> Result<()>,
}

impl Reader<'_> {
    fn is_video(&self) -> bool {
        self.timeline.state.identity.kind == TargetKind::Video
    }

    /// A video's scenes are numbered. A trace has given the numbers to its actions.
    fn scene_mark(&self, at: Moment) -> Mark {
        let millis = at.millis_after(Moment::default()) as u64;
        let id = if self.is_video() { MarkId::Number(self.marks.len() as u64 + 1) } else { MarkId::Time { millis } };
        Mark { id, label: format!("the scene from {}", player_time(at)), at, done: at, origin: Origin::Outside }
    }

    fn cut(&mut self, now: Moment, is_end: bool) -> Result<()> {
        while let Some(Cut { at, pressed }) = self.scenes.next_cut(now, is_end) {
            // A trace's actions cut it, so there only a long wait is cut as well.
            if self.is_video() || at - self.marks.last().map_or(Moment::default(), |mark| mark.at) > CONTEXT {
                self.begin_scene(self.scene_mark(at))?;
                pressed
                    .into_iter()
                    .for_each(|(at, place)| self.guess(at, Entry::Observed(Observation::ControlTouched(at, place))));
            }
        }
        Ok(())
    }

    fn guess(&mut self, at: Moment, entry: Entry) {
        self.timeline.add(at, entry.clone());
        self.guesses.push((at, entry));
    }

    fn begin_scene(&mut self, mark: Mark) -> Result<()> {
        self.end_scene(mark.at - ms(1))?;
        self.timeline.forget_before(mark.at - CONTEXT);
        self.timeline.frames.keep_mark(mark.at);
        self.scenes.begin_at(mark.at);
        if mark.origin == Origin::Outside {
            self.guess(mark.at, Entry::Mark(mark.clone()));
        }
        self.marks.push(mark);
        Ok(())
    }

    fn end_scene(&mut self, end: Moment) -> Result<()> {
        let Some(mark) = self.marks.last().cloned() else { return Ok(()) };
        let Some(snapshot) = snapshot_of(&self.timeline, Interval::new(mark.at, end)) else { return Ok(()) };
        let options = VerifyOptions { max_images: 0, span: Some(end - mark.at), called: mark.at, ..Default::default() };
        let request = VerifyRequest { options, mark, region: None };
        (self.take)(Scene { span: RecordedSpan { request, snapshot, answer: None }, file: self.file })
    }

    fn finish(&mut self, end: Moment) -> Result<()> {
        self.cut(end, true)?;
        if self.marks.is_empty() {
            self.begin_scene(self.scene_mark(Moment::default()))?;
        }
        self.end_scene(end)
    }
}

pub fn progress_line((at, length): (Moment, Option<Duration>)) -> String {
    let of = length.map(|length| format!(" of {}", player_time(Moment::default() + length)));
    format!("Read {}{}.", player_time(at), of.unwrap_or_default())
}
