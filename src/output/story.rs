//! What happens in a video or a trace, as its start tells it.

use serde_json::{Value, json};

use super::clock::Clock;
use super::{lines, meta};
use crate::model::text::count;
use crate::model::{Moment, Rect, TargetKind, player_time};
use crate::session::media::Story;
use crate::verify::{Role, Verification};

const MAX_FINDINGS: usize = 15;
/// The story's first page ends with the scene that goes past this many lines.
const MAX_LINES: usize = 70;
const MAX_STATES: usize = 6;

/// All its times are a player's.
pub fn story(story: &Story) -> String {
    let is_video = story.scenes.first().is_some_and(|scene| scene.buffer.kind == TargetKind::Video);
    let parts = count(story.scenes.len(), if is_video { "scene" } else { "action" });
    let mut told = vec![format!("It is {} long, and has {parts}.", player_time(story.ended))];
    told.extend(story.failure.clone());
    told.extend(story.gaps.iter().rev().take(2).map(|gap| format!("Not all of it could be read: {}.", gap.reason)));
    let findings: Vec<_> = story.scenes.iter().flat_map(|scene| &scene.findings).collect();
    told.extend(findings.iter().take(MAX_FINDINGS).map(|finding| lines::finding(finding, Clock::Player)));
    told.extend(
        (findings.len() > MAX_FINDINGS)
            .then(|| format!("{} left out.", count(findings.len() - MAX_FINDINGS, "more finding"))),
    );
    let mut scenes = story.scenes.iter().peekable();
    while let Some(next) = scenes.next_if(|_| told.len() < MAX_LINES) {
        told.extend(scene(next, is_video));
    }
    let left = scenes.len();
    told.extend(scenes.next().map(|next| {
        format!("The story goes on at {}, from {}, with {left} more.", player_time(next.mark.at), next.mark.id)
    }));
    told.push(
        "verify_from_buffer shows a span with its images: pass a mark or a time such as \"1:12\" as `since`. view_frame takes any frame; its id is its millisecond.".into(),
    );
    told.join("\n")
}

fn scene(scene: &Verification, is_video: bool) -> Vec<String> {
    let action = if is_video { String::new() } else { format!("  {}", scene.mark.label) };
    let heading = format!("{}  {}{action}", scene.mark.id, player_time(scene.mark.at));
    if scene.last_change.is_none() && scene.entries.len() == 1 && scene.events.is_empty() {
        let motion = scene
            .ambient
            .iter()
            .copied()
            .reduce(Rect::union)
            .map(|place| format!(", but for steady motion at {place}"));
        return vec![format!("{heading}  nothing changed{}", motion.unwrap_or_default())];
    }
    let (passing, last): (Vec<_>, Vec<_>) = scene.entries.iter().partition(|entry| entry.role != Role::Current);
    let left_out = passing.len().saturating_sub(MAX_STATES) + scene.entries_left_out;
    let entries =
        passing.into_iter().take(MAX_STATES).chain(last).map(|entry| {
            lines::entry(entry, Clock::Player, true).replacen("until now  current screen", "last screen", 1)
        });
    let more = (left_out > 0).then(|| format!("and {}", count(left_out, "more state")));
    let events = lines::events(&scene.events, scene.events_left_out, Clock::Player);
    [heading].into_iter().chain(entries.chain(more).chain(events).map(|line| format!("  {line}"))).collect()
}

pub fn story_data(story: &Story) -> Value {
    let millis = |at: Moment| at.millis_after(Moment::default());
    let mark = |scene: &Verification| json!({ "mark": scene.mark.id.to_string(), "from_ms": millis(scene.mark.at), "to_ms": millis(scene.now) });
    let findings =
        story.scenes.iter().flat_map(|scene| &scene.findings).map(|one| meta::finding(one, Moment::default()));
    json!({
        "duration_ms": millis(story.ended),
        "marks": story.scenes.iter().take(500).map(mark).collect::<Value>(),
        "findings": findings.take(100).collect::<Value>(),
    })
}
