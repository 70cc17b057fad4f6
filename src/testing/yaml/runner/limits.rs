//! What can end a step early: the timeouts around it, and a cancel.

use std::time::Duration;

use tokio_util::sync::CancellationToken;

use crate::model::{Error, Moment, Result};

/// Why the steps after one do not run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stop {
    Failed,
    /// The limit of this depth ran out. Nothing within it can catch that.
    Expired(usize),
    /// The app is broken. No step can catch that.
    Unhealthy,
    /// What runs next depends on a verdict, and there is no model to give it.
    Unjudged,
    Break,
    Cancelled,
}

pub struct Problem {
    pub stop: Stop,
    pub error: Error,
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        Self { stop: Stop::Failed, error }
    }
}

#[derive(Clone)]
struct Limit {
    deadline: Moment,
    length: Duration,
    owner: &'static str,
}

#[derive(Clone, Default)]
pub struct Limits {
    /// The outermost first.
    open: Vec<Limit>,
    pub cancel: CancellationToken,
}

impl Limits {
    /// Returns its depth. `owner` is a noun, such as "test".
    pub fn enter(&mut self, owner: &'static str, length: Duration) -> usize {
        self.open.push(Limit { deadline: Moment::now() + length, length, owner });
        self.open.len() - 1
    }

    pub fn leave(&mut self, depth: usize) {
        self.open.truncate(depth);
    }

    /// The time that a judge takes is not the target's.
    pub fn postpone(&mut self, by: Duration) {
        self.open.iter_mut().for_each(|limit| limit.deadline = limit.deadline + by);
    }

    pub async fn guard<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T, Problem> {
        let expiry = async {
            let Some((depth, limit)) = self.open.iter().enumerate().min_by_key(|(_, limit)| limit.deadline) else {
                return std::future::pending().await;
            };
            if Moment::now() < limit.deadline {
                tokio::time::sleep(limit.deadline - Moment::now()).await;
            }
            let cause = format!("The {}'s timeout of {} ms ran out.", limit.owner, limit.length.as_millis());
            Problem { stop: Stop::Expired(depth), error: Error::new(cause) }
        };
        tokio::select! {
            biased;
            () = self.cancel.cancelled() => Err(Problem { stop: Stop::Cancelled, error: Error::new("The run was cancelled.") }),
            problem = expiry => Err(problem),
            outcome = work => Ok(outcome?),
        }
    }
}
