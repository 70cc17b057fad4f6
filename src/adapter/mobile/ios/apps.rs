//! The apps that were launched through us. A simulator's apps are processes of this machine, so their end can be seen.

use parking_lot::Mutex;

use crate::adapter::Sink;
use crate::model::{Event, EventKind, Moment};

pub struct Apps {
    sink: Sink,
    /// Each bundle id, with its process id.
    running: Mutex<Vec<(String, i32)>>,
}

impl Apps {
    pub fn new(sink: Sink) -> Self {
        Self { sink, running: Mutex::default() }
    }

    /// `output` is that of `simctl launch`: "com.example.app: 4321".
    pub fn note_launch(&self, bundle: &str, output: &[u8]) {
        self.forget(bundle);
        let pid = String::from_utf8_lossy(output)
            .lines()
            .find_map(|line| line.strip_prefix(bundle)?.strip_prefix(": ")?.parse().ok());
        self.running.lock().extend(pid.filter(|&pid| pid > 0).map(|pid| (bundle.to_owned(), pid)));
    }

    /// For an app that is about to be ended on purpose. One that has already crashed is still reported.
    pub fn forget(&self, bundle: &str) {
        self.report_crashes();
        self.running.lock().retain(|(known, _)| known != bundle);
    }

    pub fn report_crashes(&self) {
        for (bundle, _) in self.running.lock().extract_if(.., |(_, pid)| has_ended(*pid)) {
            let text = format!("{bundle} crashed, or was ended from outside");
            self.sink.event(Event::new(Moment::now(), EventKind::Crash, text));
        }
    }
}

#[cfg(unix)]
fn has_ended(pid: i32) -> bool {
    use rustix::process::{Pid, test_kill_process};
    Pid::from_raw(pid).is_some_and(|pid| test_kill_process(pid) == Err(rustix::io::Errno::SRCH))
}

#[cfg(not(unix))]
fn has_ended(_: i32) -> bool {
    false
}
