//! A file that is open as a buffer. Any span of it can be had, since it is decoded again when it is asked for.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use super::reading::{self, Contents, Scene};
use super::story::Story;
use crate::model::{Error, Frame, FrameId, Interval, Moment, Result, Size, TargetKind, ms, player_time};
use crate::render;
use crate::timeline::{CONTEXT, Mark, MarkId, Snapshot, Timeline};
use crate::verify::{TextAnswer, Verification};

/// The most of a file that one verify covers.
const PAGE: Duration = ms(60_000);
/// OCR captions the story for this long. A verify captions its own span.
const FOR_CAPTIONS: Duration = ms(10_000);
const MAX_ON_SHEET: usize = 12;
const THUMBNAIL: Size = Size { width: 600, height: 600 };

pub struct Watched {
    contents: Contents,
    pub story: Arc<Story>,
}

/// Returns the timeline of its last scene too.
pub fn open(
    path: &Path,
    name: &str,
    progress: impl FnMut(Moment, Option<Duration>) -> Result<()>,
) -> Result<(Timeline, Watched)> {
    let (mut scenes, mut screens, deadline) = (Vec::new(), Vec::new(), Moment::now() + FOR_CAPTIONS);
    let take = |mut scene: Scene| {
        scenes.push(scene.tell(deadline)?);
        if screens.len() < MAX_ON_SHEET {
            let last = &scene.span.snapshot.current;
            screens.push(render::cut(
                &*render::decode(&last.picture)?,
                last.size.bounds(),
                last.size.within(THUMBNAIL),
            )?);
        }
        Ok(())
    };
    let (timeline, contents) = reading::read(path, name, progress, take)?;
    let sheet = (screens.len() > 1).then(|| render::jpeg(&render::sheet(&screens, u64::MAX)?, 85)).transpose()?;
    let story = Story {
        scenes,
        ended: contents.ended,
        gaps: contents.gaps.clone(),
        failure: contents.failure(),
        sheet: sheet.map(|sheet| (sheet, screens.len())),
    };
    Ok((timeline, Watched { contents, story: Arc::new(story) }))
}

impl Watched {
    pub fn marks(&self) -> &[Mark] {
        &self.contents.marks
    }

    pub fn ended(&self) -> Moment {
        self.contents.ended
    }

    pub fn is_video(&self) -> bool {
        self.contents.identity.kind == TargetKind::Video
    }

    /// A scene's mark spans its scene. Any other goes on to the file's end, a page at a time.
    pub fn span(&self, mark: &Mark, length: Option<Duration>) -> Interval {
        let next = self.marks().iter().skip_while(|scene| scene.id != mark.id || mark.label.is_empty()).nth(1);
        let end = match (length, next) {
            (None, Some(next)) => next.at - ms(1),
            _ if length.is_none() && matches!(mark.id, MarkId::Number(_)) => self.ended(),
            _ => mark.at + length.unwrap_or(PAGE).min(PAGE * 2),
        };
        Interval::new(mark.at, end.min(self.ended()))
    }

    /// It blocks while that part of the file is decoded.
    pub fn snapshot(&self, span: Interval) -> Result<Snapshot> {
        self.play(span.start - CONTEXT, span)
    }

    /// A frame's id is its time in milliseconds.
    pub fn frame(&self, id: FrameId) -> Result<Option<Frame>> {
        let at = Moment::default() + ms(id.0);
        // Ids are rounded, so the frame may be from a little later.
        let instant = Interval::new(at, at + Duration::from_micros(500));
        (at <= self.ended()).then(|| Ok(Frame { id, ..self.play(at, instant)?.current })).transpose()
    }

    fn play(&self, from: Moment, span: Interval) -> Result<Snapshot> {
        let Contents { file, identity, frame_times, guesses, .. } = &self.contents;
        let first = frame_times[frame_times.partition_point(|&at| at <= from).saturating_sub(1)];
        let mut timeline = reading::new_timeline(identity);
        let known = guesses.iter().filter(|(at, _)| (first..=span.end).contains(at));
        known.for_each(|(at, entry)| timeline.add(*at, entry.clone()));
        for step in file.play(first).map_err(|error| error.within("The file can no longer be read"))? {
            let (at, step) = step?;
            if at > span.end {
                break;
            }
            reading::put(&mut timeline, at, step);
            if at >= span.start {
                timeline.frames.keep_mark(span.start);
            }
        }
        reading::snapshot_of(&timeline, span).ok_or_else(|| Error::new("The file has changed.").next("Open it again."))
    }

    /// Says where the file goes on. `asked` is the length that the call gave.
    pub fn finish(&self, answer: &mut Verification, asked: Option<Duration>) {
        answer.is_of_file = true;
        answer.warnings.extend(reading::caveat(&self.contents.file));
        let next = self.marks().iter().find(|mark| mark.at == answer.now + ms(1));
        let since = next.map_or_else(|| player_time(answer.now), |mark| mark.id.to_string());
        let is_paged = asked.map_or(next.is_none(), |asked| answer.mark.at + asked > answer.now);
        answer.rest = (answer.now < self.ended() && (asked.is_none() || is_paged)).then(|| (since, self.ended()));
        if let Some((_, found @ TextAnswer::Absent(_))) =
            answer.text.as_mut().filter(|_| is_paged && answer.rest.is_some())
        {
            *found = TextAnswer::Unavailable("It is not in this part, and the file goes on.".into());
        }
    }
}
