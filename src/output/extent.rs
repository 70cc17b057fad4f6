//! How much of a result goes into its data.

use serde_json::Value;

use crate::model::Error;

/// A reply must stay under a megabyte, so its lists are cut. The command line's are whole.
#[derive(Clone, Copy)]
pub enum Extent {
    Reply,
    Whole,
}

impl Extent {
    /// The first of `values`, up to `bytes` of them.
    pub fn take(self, values: impl Iterator<Item = Value>, mut bytes: usize) -> Vec<Value> {
        let fits = |value: &Value| {
            matches!(self, Self::Whole)
                || bytes.checked_sub(value.to_string().len()).inspect(|&left| bytes = left).is_some()
        };
        values.take_while(fits).collect()
    }

    pub fn problems(self, problems: &[Error]) -> Vec<Value> {
        self.take(problems.iter().map(|problem| problem.cause().into()), 20_000)
    }
}
