//! A stopped buffer on disk: its frames, their manifest, and its recording. docs/recordings.md has the format.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::disk::{self, Timestamp};
use super::draft::Draft;
use super::layout::{RECORDING_FILE, RecordKind};
use super::store::Store;
use crate::model::text::quote;
use crate::model::{
    Content, Error, Event, EventKind, Frame, FrameId, Gap, Interval, Moment, Picture, Result, Sampling, ms,
};
use crate::render;
use crate::timeline::{
    Entry, Identity, Input, Mark, MarkId, Observation, Origin, Pictures, Recording, SavedFrame, Timeline,
};

/// All of a recording is held in memory while it is replayed.
const MAX_BYTES: u64 = 2 << 30;

#[derive(Serialize, Deserialize)]
pub struct Manifest {
    test_id: String,
    device: String,
    started_at: Timestamp,
    /// Zero for a stream, which gives a frame at each change.
    capture_interval_ms: u64,
    marks: Vec<KeptMark>,
    events: Vec<KeptEvent>,
    screenshots: Vec<Screenshot>,
    /// More frames were to follow.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    partial: bool,
}

#[derive(Serialize, Deserialize)]
struct KeptMark {
    id: String,
    label: String,
    timestamp: Timestamp,
}

#[derive(Serialize, Deserialize)]
struct KeptEvent {
    kind: EventKind,
    text: String,
    timestamp: Timestamp,
}

#[derive(Serialize, Deserialize)]
struct Screenshot {
    timestamp: Timestamp,
    file: String,
}

#[derive(Serialize, Deserialize)]
struct RecordingFile {
    #[serde(flatten)]
    recording: Recording,
    frames: Vec<FrameFile>,
}

#[derive(Serialize, Deserialize)]
struct FrameFile {
    id: FrameId,
    file: String,
    /// A terminal's text.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    /// The file of a drawing's sketch.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    sketch: Option<String>,
}

impl Manifest {
    /// With no screenshots yet.
    pub fn of(timeline: &Timeline) -> Self {
        let (identity, wall) = (&timeline.state.identity, |at: Moment| Timestamp::from(at.to_wall()));
        let marks = timeline.marks.iter().filter(|mark| mark.concerns(&identity.name));
        let events = timeline.events_since(identity.started).into_iter();
        Self {
            test_id: identity.name.clone(),
            device: identity.target.clone(),
            started_at: wall(identity.started),
            capture_interval_ms: match (timeline.state.sampling, timeline.state.sampling_since(identity.started)) {
                (Sampling::Every(_), Sampling::Every(coarsest)) => coarsest.as_millis() as u64,
                _ => 0,
            },
            marks: marks
                .map(|mark| KeptMark { id: mark.id.to_string(), label: mark.label.clone(), timestamp: wall(mark.at) })
                .collect(),
            events: events
                .map(|event| KeptEvent { kind: event.kind, timestamp: wall(event.at), text: event.text })
                .collect(),
            screenshots: Vec::new(),
            partial: true,
        }
    }

    /// For a buffer that was kept without a recording. It has frames, marks and events, but no text.
    fn into_recording(self) -> RecordingFile {
        let at = |time: Timestamp| Moment::default() + ms(time.millis);
        let mut entries: Vec<(Moment, Entry)> = Vec::new();
        if self.capture_interval_ms > 0 {
            let sampling = Observation::Sampling(Sampling::Every(ms(self.capture_interval_ms)));
            entries.push((Moment::default(), Entry::Observed(sampling)));
        }
        let frames = self.screenshots.iter().zip(1..).map(|(shot, id)| (at(shot.timestamp), FrameId(id), &shot.file));
        entries.extend(frames.clone().map(|(at, id, _)| (at, Entry::Frame(at, Some(id)))));
        entries.extend(self.events.into_iter().map(|KeptEvent { kind, text, timestamp }| {
            (at(timestamp), Entry::Observed(Observation::Event(Event::new(at(timestamp), kind, text))))
        }));
        let ended = entries.iter().map(|(at, _)| *at).chain(self.marks.iter().map(|mark| at(mark.timestamp))).max();
        // The buffer ran on for some time after its last frame.
        let ended = ended.unwrap_or_default() + Duration::from_secs(1);
        for (index, KeptMark { id, label, timestamp }) in self.marks.iter().enumerate() {
            let span =
                Interval::new(at(*timestamp), self.marks.get(index + 1).map_or(ended, |next| at(next.timestamp)));
            let id = MarkId::Number(id.trim_start_matches('m').parse().unwrap_or(index as u64 + 1));
            let origin = Origin::Ours { buffer: self.test_id.clone(), input: Input::Other };
            entries.push((
                span.start,
                Entry::Mark(Mark { id, label: label.clone(), at: span.start, done: span.start, origin }),
            ));
            entries.push((span.end - ms(1), Entry::Frame(span.end - ms(1), None)));
            // A manifest does not tell a still screen from a span that was left out.
            if !frames.clone().any(|(at, ..)| span.contains(at)) {
                let gap = Gap { during: span, reason: "its frames may not have been kept".into() };
                entries.push((span.start, Entry::Observed(Observation::Gap(gap))));
            }
        }
        entries.sort_by_key(|(at, _)| *at);
        entries.push((ended, Entry::Frame(ended, None)));
        let (name, target, started) = (self.test_id, self.device, at(self.started_at));
        let identity = Identity { name, target, started, adapter: "file".into(), ..Identity::default() };
        let frames =
            frames.map(|(_, id, file)| FrameFile { id, file: file.clone(), text: None, sketch: None }).collect();
        RecordingFile { recording: Recording { identity, ended, output: None, entries }, frames }
    }
}

/// The manifest lists the frames in `shown`. A replay also needs those from before their spans, which are in `context`.
pub fn save(
    store: &Store,
    mut manifest: Manifest,
    recording: Recording,
    shown: &BTreeMap<FrameId, &Frame>,
    context: &BTreeMap<FrameId, &Frame>,
) -> Result<PathBuf> {
    let (mut draft, mut frames) = (Draft::new(store, RecordKind::Buffers)?, Vec::new());
    let (manifest_file, began) = (RecordKind::Buffers.layout().2, Moment::now());
    let (mut due, mut millis) = (began + ms(50), 0);
    for frame in shown.values() {
        let image = render::file_of(&frame.picture)?;
        // Two frames can fall in one millisecond, and both must keep a name.
        millis = Timestamp::from(frame.at.to_wall()).millis.max(millis + 1);
        let file = format!("{}.{:03}.{}", millis / 1000, millis % 1000, image.extension());
        draft.write(&file, &image.bytes)?;
        manifest.screenshots.push(Screenshot { timestamp: Timestamp { millis }, file: file.clone() });
        frames.push((*frame, file));
        // A host may kill the server while it saves. The frames that a manifest lists by then stay usable.
        if Moment::now() >= due {
            draft.write_json(manifest_file, &manifest)?;
            due = Moment::now() + (Moment::now() - began) / 4;
        }
    }
    draft.write_json(manifest_file, &Manifest { partial: false, ..manifest })?;
    for frame in context.values().filter(|frame| !shown.contains_key(&frame.id)) {
        let file = format!("{}.frame", frame.id);
        draft.write(&file, &render::file_of(&frame.picture)?.bytes)?;
        frames.push((*frame, file));
    }
    let with_sketch = |(frame, file): (&Frame, String)| {
        let sketch = match &frame.picture.content {
            Content::Drawn(drawing) => {
                let name = format!("{}.sketch", frame.id);
                draft.write(&name, &render::png(&drawing.sketch())?.bytes)?;
                Some(name)
            }
            _ => None,
        };
        Ok(FrameFile { id: frame.id, file, text: frame.picture.text(), sketch })
    };
    let frames = frames.into_iter().map(with_sketch).collect::<Result<_>>()?;
    draft.write_compact_json(RECORDING_FILE, &RecordingFile { recording, frames })?;
    Ok(draft.finish())
}

pub fn open(folder: &Path) -> Result<(Recording, Pictures)> {
    let files = std::fs::read_dir(folder).into_iter().flatten().flatten();
    if files.filter_map(|file| file.metadata().ok()).map(|file| file.len()).sum::<u64>() > MAX_BYTES {
        return Err(Error::new(format!("{} holds over {} GiB.", folder.display(), MAX_BYTES >> 30))
            .next("Record a shorter flow."));
    }
    let RecordingFile { recording, frames } = match disk::read_json(&folder.join(RECORDING_FILE))? {
        Some(file) => file,
        None => disk::read_json(&folder.join(RecordKind::Buffers.layout().2))?
            .map(Manifest::into_recording)
            .ok_or_else(|| {
                Error::new(format!("{} is not a kept buffer: it has no manifest.json.", folder.display()))
                    .next("Pass the folder that stop_buffer named, such as .afterimage/buffers/b1.")
            })?,
    };
    let read = |file: String| {
        // A recording may come from anyone, and must not make us show files from outside its folder.
        let path = Some(folder.join(&file))
            .filter(|path| path.parent() == Some(folder) && !path.is_symlink() && path.is_file());
        path.and_then(|path| std::fs::read(path).ok()).map(Picture::encoded).ok_or_else(|| {
            Error::new(format!(
                "The recording in {} is damaged: its frame {} is missing.",
                folder.display(),
                quote(&file)
            ))
            .next("Copy the whole folder, or record it again.")
        })
    };
    let frame = |FrameFile { id, file, text, sketch }: FrameFile| {
        let picture = Picture { saved_text: text.map(Into::into), ..read(file)? };
        Ok((id, SavedFrame { picture, sketch: sketch.map(read).transpose()? }))
    };
    Ok((recording, frames.into_iter().map(frame).collect::<Result<_>>()?))
}
