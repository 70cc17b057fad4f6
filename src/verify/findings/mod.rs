//! Names the glitches of a span. Each is an observation and no verdict, and silence is worth more than a guess.

mod busy;
mod causes;
mod evidence;
mod finding;
mod flashes;
mod reversals;
mod shifts;
mod traffic;

pub use self::evidence::Evidence;
pub use self::finding::Finding;

/// More of one kind say nothing new.
const MAX_OF_A_KIND: usize = 3;

/// In order of time.
pub fn of(evidence: &Evidence) -> Vec<Finding> {
    let reversals = reversals::reverted(evidence);
    // What went back was on screen only briefly, and moved its neighbours both ways.
    let is_told =
        |finding: &Finding| reversals.iter().any(|reversal| reversal.during.meets(finding.during, evidence::SOON));
    let visual = [flashes::flashes(evidence), flashes::flickers(evidence), shifts::layout_shifts(evidence)];
    let visual = visual.map(|found| found.into_iter().filter(|finding| !is_told(finding)).collect());
    let others =
        [traffic::duplicates(evidence), traffic::errors(evidence), busy::stuck(evidence), busy::freezes(evidence)];
    let kinds = visual.into_iter().chain([reversals]).chain(others);
    let mut all: Vec<Finding> = kinds.flat_map(|found: Vec<Finding>| found.into_iter().take(MAX_OF_A_KIND)).collect();
    all.retain(|finding| evidence.request.covers(finding.region));
    all.sort_by_key(|finding| finding.during.start);
    let view = evidence.snapshot.view();
    all.into_iter()
        .map(|finding| Finding { region: finding.region.map(|rect| view.rect_from_source(rect)), ..finding })
        .collect()
}
