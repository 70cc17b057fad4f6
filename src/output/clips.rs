//! The reply about a clip that was written.

use serde_json::json;

use super::reply::Reply;
use super::{meta, seconds};
use crate::model::text::count;
use crate::session::clips::SavedClip;

pub fn saved_clip(clip: &SavedClip) -> Reply {
    let SavedClip { path, size, held, thinned, .. } = clip;
    let (length, kilobytes, rate) = (seconds(clip.length), clip.bytes.div_ceil(1000), 1000 / clip.step.as_millis());
    let mut lines =
        vec![format!("Saved to {}\n{length}, {size}, up to {rate} frames a second, {kilobytes} KB.", path.display())];
    let millis: Vec<u64> = held.iter().map(|length| length.as_millis() as u64).collect();
    if !held.is_empty() {
        let lengths: Vec<String> = millis.iter().map(u64::to_string).collect();
        let states = count(held.len(), "brief state");
        lines.push(format!("Held for a second each, and marked so: {states}, of {} ms.", lengths.join(", ")));
    }
    if !thinned.is_empty() {
        let times: Vec<String> =
            thinned.iter().take(5).map(|&(from, to)| format!("{} to {}", seconds(from), seconds(to))).collect();
        let more = if thinned.len() > times.len() { " and later" } else { "" };
        lines.push(format!(
            "Frames were thinned or missed from {}{more}, holds aside. The clip says so there.",
            times.join(", ")
        ));
    }
    lines.extend(
        (!clip.evicted.is_zero()).then(|| format!("The span's first {} were no longer kept.", seconds(clip.evicted))),
    );
    let thinned: Vec<_> =
        thinned.iter().take(100).map(|(from, to)| [from, to].map(|time| time.as_millis() as u64)).collect();
    let data = json!({
        "path": path.to_string_lossy(),
        "bytes": clip.bytes,
        "duration_ms": clip.length.as_millis() as u64,
        "held": millis,
        "thinned": thinned,
    });
    Reply::new(lines.join("\n"), meta::buffer(&clip.buffer, data))
}
