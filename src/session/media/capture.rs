//! A video or a trace as one capture: the states of its scenes, and what went wrong in them.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::Duration;

use super::reading::{self, Scene};
use crate::model::{Moment, Result, ms};
use crate::render::{self, View};
use crate::session::record_parts::{event_of, finding_of, state_of};
use crate::store::review::Footage;
use crate::store::{self, Record, RecordState};
use crate::verify::Role;

/// Two pages of a batch.
const MAX_STATES: usize = 16;
const MAX_NOTES: usize = 50;
const FOR_CAPTIONS: Duration = ms(5000);

struct Shown {
    /// A finding names it. Those go last when there are too many, and else the earliest go first.
    is_named: bool,
    state: RecordState,
    file: Vec<u8>,
}

/// Its times count from the file's start.
pub fn capture(path: &Path) -> Result<Footage> {
    let (start, deadline) = (Moment::default(), Moment::now() + FOR_CAPTIONS);
    let (mut record, mut shown) = (Record::default(), Vec::<Shown>::new());
    let take = |mut scene: Scene| {
        let (answer, frames) = (scene.tell(deadline)?, &scene.span.snapshot.frames);
        for entry in answer.entries.iter().filter(|entry| !entry.is_repeat) {
            let Some(frame) = entry.frame.and_then(|id| frames.by_id(id)) else { continue };
            let (file, is_last) = (render::jpeg(&*render::decode(&frame.picture)?, 90)?, entry.role == Role::Current);
            let area = if is_last { frame.size.bounds() } else { View::of(frame.size).rect_to_source(entry.region) };
            let action =
                (!answer.mark.label.is_empty() && is_last).then(|| format!("the end of {}", answer.mark.label));
            let mut state = RecordState {
                file: Some(format!("{}.jpg", frame.id)),
                digest: store::digest(&file.bytes, 0),
                region: area.to_array(),
                current: false,
                ..state_of(entry, start)
            };
            state.text.splice(..0, action);
            let is_named = answer.findings.iter().any(|finding| finding.during.meets(entry.during, ms(200)));
            shown.push(Shown { is_named, state, file: file.bytes.to_vec() });
        }
        while shown.len() > MAX_STATES {
            shown.remove(shown[..MAX_STATES].iter().position(|one| !one.is_named).unwrap_or(0));
            record.warnings.push("states_left_out".into());
        }
        record.findings.extend(answer.findings.iter().map(|finding| finding_of(finding, start, frames)));
        record.events.extend(answer.events.iter().map(|event| event_of(event, start)));
        record.warnings.extend(answer.warning_codes().into_iter().filter(|&code| code == "gap").map(str::to_owned));
        Ok(())
    };
    let (_, contents) = reading::read(path, "", |_, _| Ok(()), take)?;
    record.warnings.sort();
    record.warnings.dedup();
    record.findings.truncate(MAX_NOTES);
    record.events.drain(..record.events.len().saturating_sub(MAX_NOTES));
    let damage = contents.gaps.last().map(|gap| format!("Not all of it could be read: {}.", gap.reason));
    record.ended = contents.failure().or(damage);
    shown.last_mut().into_iter().for_each(|last| (last.state.current, last.state.text) = (true, Vec::new()));
    let mut files = BTreeMap::new();
    for Shown { state, file, .. } in shown {
        files.extend(state.file.clone().map(|name| (name, file)));
        record.states.push(state);
    }
    Ok(Footage { record, files: files.into_iter().collect() })
}
