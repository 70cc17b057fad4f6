//! Brings late results into replies and verdicts.

use crate::model::Moment;
use crate::output::{self, Reply};
use crate::session::{Buffers, LateNews};
use crate::store::{Status, Timestamp, Verdict, records, verdicts};

/// Runs before and after each call, for the checks from `before` it. A pass that was given before its late result came no
/// longer counts.
pub async fn look(buffers: &Buffers, before: Moment) {
    let retract = |news: &LateNews| {
        let has_passed = |&id: &_| records::load(&buffers.store, id).is_ok_and(|check| check.status() == Status::Pass);
        for id in news.checks.iter().copied().filter(has_passed) {
            output::retract(&buffers.store);
            let (evidence, timestamp) = (output::late(news), Timestamp::now());
            let pending =
                Verdict { id, status: Status::Pending, evidence, criteria: Vec::new(), timestamp, unseen: false };
            if verdicts::save(&buffers.store, &pending).is_err() {
                verdicts::void(&buffers.store, id);
            }
        }
    };
    buffers.late_results.look(&buffers.live(), before, retract).await;
}

/// The next reply about a buffer begins with its late results.
pub fn tell(buffers: &Buffers, reply: Reply) -> Reply {
    let news = buffers.late_results.tell(|news| !news.is_told && Some(news.buffer.as_str()) == reply.buffer());
    reply.with_late_results(&news.iter().map(output::late).collect::<Vec<_>>())
}
