//! `AFTERIMAGE_LOG`: diagnostics on stderr.

use std::io::{self, Write};

use tracing_subscriber::filter::{Targets, filter_fn};
use tracing_subscriber::prelude::*;

use crate::model::redact;
use crate::process::log;

const OWN_TARGET: &str = env!("CARGO_CRATE_NAME");

struct MaskedStderr;

impl Write for MaskedStderr {
    /// The formatter writes a whole line at a time, so no secret is split.
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        io::stderr().write_all(redact::mask_message(&String::from_utf8_lossy(line)).as_bytes()).map(|()| line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        io::stderr().flush()
    }
}

pub fn start() {
    let Some(filter) = std::env::var(crate::config::LOG).ok().filter(|filter| !filter.is_empty()) else { return };
    // Any word parses as a module's name, even a misspelt level.
    let is_ours = |targets: &Targets| targets.iter().all(|(target, _)| target.starts_with(OWN_TARGET));
    let Some(targets) = filter.parse().ok().filter(is_ours) else {
        return log(
            "AFTERIMAGE_LOG is no level, so nothing is logged. Set it to info, or like afterimage::session=debug.",
        );
    };
    // Libraries log whole messages, with passwords that the redactor has not learnt yet.
    let only_ours = filter_fn(|event| event.target().starts_with(OWN_TARGET));
    let lines = tracing_subscriber::fmt::layer().with_writer(|| MaskedStderr).log_internal_errors(false);
    // A program that embeds the command line may have its own subscriber.
    let _ = tracing_subscriber::registry().with(only_ours).with(targets).with(lines).try_init();
}
