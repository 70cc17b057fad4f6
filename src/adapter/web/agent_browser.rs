//! Finds the debugging port of agent-browser's browser.
//!
//! It hangs if that port is fixed. Its `get cdp-url` restarts the browser, and so loses the page, when our
//! environment differs from the agent's. So the port is read from the files that the two leave.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::config::variable;
use crate::model::ms;
use crate::process::run_command;

/// `None` while that session has no browser.
pub async fn port(session: Option<&str>) -> Option<u16> {
    let usual = variable("AGENT_BROWSER_SESSION").and_then(|name| name.into_string().ok());
    let file = format!("{}.pid", session.or(usual.as_deref()).unwrap_or("default"));
    let daemon = fs::read_to_string(state_folder()?.join(file)).ok()?;
    let ps = |_: &Path| {
        let mut command = Command::new("ps");
        command.args(["-A", "-ww", "-o", "ppid=", "-o", "args="]);
        command
    };
    let listing = run_command(ps, "", ms(2000)).await.ok()?.stdout;
    let profile = PathBuf::from(profile_of(&String::from_utf8_lossy(&listing), daemon.trim())?);
    fs::read_to_string(profile.join("DevToolsActivePort")).ok()?.lines().next()?.parse().ok()
}

fn state_folder() -> Option<PathBuf> {
    let runtime = || Some(PathBuf::from(variable("XDG_RUNTIME_DIR")?).join("agent-browser"));
    let named = variable("AGENT_BROWSER_SOCKET_DIR").map(PathBuf::from);
    named.or_else(runtime).or_else(|| Some(dirs::home_dir()?.join(".agent-browser")))
}

/// The profile folder of the browser that `daemon` started. `listing` has each process's parent and command.
fn profile_of<'a>(listing: &'a str, daemon: &str) -> Option<&'a str> {
    let mut children = listing.lines().filter(|line| line.split_whitespace().next() == Some(daemon));
    children.find_map(|line| line.split(" --").find_map(|flag| flag.strip_prefix("user-data-dir=")))
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_daemons_own_browser_is_found() {
        let listing = "  41 chromium --user-data-dir=/tmp/other --headless\n 410 ffmpeg -i -\n \
            410 Google Chrome --lang=de --user-data-dir=/home/ada/My Profile --headless\n";
        assert_eq!(super::profile_of(listing, "410"), Some("/home/ada/My Profile"));
        assert_eq!(super::profile_of(listing, "4"), None);
    }
}
