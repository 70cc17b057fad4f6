//! What the commands for scripts share: where results and progress go, and the exit codes.

use std::io::{IsTerminal, Write};
use std::process::ExitCode;

use serde_json::Value;

use crate::model::redact;
use crate::model::redact::documents;
use crate::model::text::truncate;
use crate::store;

/// Something failed: a verdict, an event, a file.
pub const FAILED: u8 = 1;
/// The command could not do its work at all.
pub const ERROR: u8 = 2;
/// Nothing failed, but not all has been judged.
pub const UNJUDGED: u8 = 3;

#[derive(Clone, Copy, clap::Args)]
pub struct Output {
    /// Print the result as JSON
    #[arg(long)]
    pub json: bool,
}

impl Output {
    /// A line of the result for people. A reader that has gone, such as `head`, is no error.
    pub fn say(self, text: &str) {
        self.progress("");
        if !self.json {
            let _ = writeln!(std::io::stdout(), "{}", redact::mask_message(text));
        }
    }

    /// Replaces the line of progress, on a terminal.
    pub fn progress(self, text: &str) {
        if std::io::stderr().is_terminal() {
            let _ = write!(std::io::stderr(), "\r\x1b[K{}", truncate(&redact::mask_message(text), 76));
        }
    }

    pub fn finish(self, text: &str, data: &Value, code: u8) -> ExitCode {
        store::mask_earlier_files();
        self.say(text);
        if self.json {
            let mut data = data.clone();
            documents::mask_json(&redact::current(), &mut data);
            let _ = writeln!(std::io::stdout(), "{data:#}");
        }
        ExitCode::from(code)
    }
}
