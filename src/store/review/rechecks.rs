//! A check that was made again, such as after a fix, supersedes the old one.

use std::collections::HashMap;

use crate::model::text::fold;
use crate::store::{Id, Status, Stored, Timestamp};

/// A check that no longer counts.
pub struct Superseded {
    pub id: Id,
    pub status: Status,
    pub by: Id,
    /// The check itself, if it had failed or was unsure.
    pub failed: Option<Stored>,
}

/// What was expected, of which target, on a screen of which size. A pass on a wide page says nothing of a narrow one.
/// `None` for a capture, and for a test's check, which only a new run of that test supersedes.
fn subject(Stored { record, .. }: &Stored) -> Option<(String, String, [i32; 4])> {
    let expected = record.expected.as_ref().filter(|_| record.test.is_none())?;
    Some((fold(expected), record.target.clone(), record.states.last()?.region))
}

/// Both have the same subject.
fn supersedes(new: &Stored, old: &Stored) -> bool {
    // "No error shows" after Delete says nothing of Save.
    let repeats_action = old.record.action.is_empty() || fold(&old.record.action) == fold(&new.record.action);
    // Nor does a pass without a mock say anything of the error state.
    let repeats_conditions = old.record.conditions == new.record.conditions;
    // A verdict stands until a later one is given. Two tries that are judged in one call are both results.
    let judged_at = |check: &Stored| check.judgement.verdict().map(|verdict| verdict.timestamp);
    repeats_action
        && repeats_conditions
        && old.judgement.problem.is_none()
        && (judged_at(old).is_none() || judged_at(new) > judged_at(old))
}

/// Takes the superseded checks out of `records`, which are in order of time.
pub(super) fn take_superseded(records: &mut Vec<Stored>) -> Vec<Superseded> {
    let (mut counted, mut superseded): (Vec<Stored>, _) = (Vec::new(), Vec::new());
    // For each subject, the places in `counted` of its checks.
    let mut places: HashMap<_, Vec<usize>> = HashMap::new();
    for old in records.drain(..).rev() {
        if let Some(newer) = subject(&old).map(|subject| places.entry(subject).or_default()) {
            if let Some(&place) = newer.iter().rfind(|&&place| supersedes(&counted[place], &old)) {
                let (new, status) = (&mut counted[place], old.status());
                let failed = (status < Status::Pending).then(|| old.clone());
                superseded.push(Superseded { id: old.id, status, by: new.id, failed });
                // The report then shows the failure as the new check's earlier verdict.
                if status < Status::Pending {
                    new.judgement.absorb(old.judgement, Timestamp::default());
                }
                continue;
            }
            newer.push(counted.len());
        }
        counted.push(old);
    }
    records.extend(counted.into_iter().rev());
    superseded.reverse();
    superseded
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::store::{Judgement, Record, RecordState, Verdict};

    /// `verdict` is its status, and the number of the call that gave it.
    fn check(number: u32, verdict: Option<(Status, u64)>, change: fn(&mut Record)) -> Stored {
        let (id, mut judgement) = (Id::Check(number), Judgement::default());
        judgement.history.extend(verdict.map(|(status, millis)| Verdict {
            id,
            status,
            evidence: String::new(),
            criteria: Vec::new(),
            timestamp: Timestamp { millis },
            unseen: false,
        }));
        let mut record = Record {
            expected: Some("No error shows".into()),
            action: "click \"Save\"".into(),
            states: vec![RecordState::default()],
            ..Record::default()
        };
        change(&mut record);
        Stored { id, folder: Default::default(), record, judgement }
    }

    fn counted(mut records: Vec<Stored>) -> Vec<Status> {
        take_superseded(&mut records);
        records.iter().map(Stored::status).collect()
    }

    #[test]
    fn a_verdict_counts_until_the_new_check_gets_a_later_one() {
        use Status::{Fail, Pass, Pending};
        for (old, new, expected) in [
            (Some((Fail, 1)), Some((Pass, 2)), &[Pass][..]),
            (Some((Pass, 1)), Some((Fail, 2)), &[Fail]),
            (None, Some((Pass, 1)), &[Pass]),
            (None, None, &[Pending]),
            (Some((Fail, 1)), None, &[Fail, Pending]),
            (Some((Fail, 1)), Some((Pass, 1)), &[Fail, Pass]),
            (Some((Fail, 2)), Some((Pass, 1)), &[Fail, Pass]),
            (Some((Pass, 2)), Some((Fail, 1)), &[Pass, Fail]),
        ] {
            assert_eq!(counted(vec![check(1, old, |_| {}), check(2, new, |_| {})]), expected, "{old:?} {new:?}");
        }
    }

    #[test]
    fn only_a_check_of_the_same_thing_supersedes() {
        let left = |old: fn(&mut Record), new: fn(&mut Record)| {
            counted(vec![check(1, Some((Status::Fail, 1)), old), check(2, Some((Status::Pass, 2)), new)]).len()
        };
        assert_eq!(left(|_| {}, |new| new.expected = Some("no  error shows".into())), 1);
        assert_eq!(left(|old| old.action.clear(), |_| {}), 1);
        assert_eq!(left(|_| {}, |new| new.expected = Some("A toast shows".into())), 2);
        assert_eq!(left(|_| {}, |new| new.target = "android".into()), 2);
        assert_eq!(left(|_| {}, |new| new.action = "click \"Delete\"".into()), 2);
        assert_eq!(left(|_| {}, |new| new.action.clear()), 2);
        assert_eq!(left(|_| {}, |new| new.states[0].region = [0, 0, 360, 740]), 2);
        let mocked: fn(&mut Record) = |record| record.conditions = ["/api gets 500".into()].into();
        assert_eq!([left(mocked, mocked), left(mocked, |_| {}), left(|_| {}, mocked)], [1, 2, 2]);
        assert_eq!(left(|old| old.test = Some("t".into()), |new| new.test = Some("t".into())), 2);
    }
}
