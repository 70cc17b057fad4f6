//! The documents of the recorded tab that have the page script.

use std::collections::HashMap;

use crate::adapter::web::page::{Measured, Serial, TextTracker};

/// Each takes a few commands, so a page full of advertisements gets them over several polls.
pub const MAX_INSTALLED: usize = 4;

/// An iframe that allows no scripts is given up on.
pub const MAX_TRIES: u8 = 3;

/// How a document is reached.
#[derive(Clone, Default)]
pub struct Route {
    /// The iframes that lead to it, by the page script's ids.
    pub owners: Vec<u32>,
    pub steps: Vec<Measured>,
}

pub struct Known {
    pub serial: Serial,
    /// The page script's own name for itself.
    pub token: String,
    pub route: Route,
    pub tracker: TextTracker,
}

/// The main one is first.
#[derive(Default)]
pub struct Documents {
    pub list: Vec<Known>,
    pub made: Serial,
    /// Mail was asked for and has not been read. If its call was given up, its reports are lost.
    pub is_mail_out: bool,
    /// How often each iframe that lacks the script has been given it.
    pub tries: HashMap<Vec<u32>, u8>,
    /// The main document's width, in its own pixels.
    pub width: Option<f64>,
}

impl Documents {
    /// Those of the documents whose ledgers are right. The others send all their lines again.
    pub fn tokens(&mut self) -> Vec<String> {
        if std::mem::replace(&mut self.is_mail_out, true) {
            self.list.iter_mut().for_each(|known| known.token.clear());
        }
        self.list.iter().map(|known| known.token.clone()).collect()
    }

    pub fn worth_a_try(&mut self, mut bare: Vec<Vec<u32>>) -> Vec<Vec<u32>> {
        self.tries.retain(|path, _| bare.contains(path));
        bare.retain(|path| self.tries.get(path).is_none_or(|&tries| tries < MAX_TRIES));
        bare.truncate(MAX_INSTALLED);
        bare.iter().for_each(|path| *self.tries.entry(path.clone()).or_default() += 1);
        bare
    }
}
