//! An X server of a test's own, as a user's desktop: with a session bus, and with openbox or without.

use std::io::{BufRead, BufReader};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

use super::{Client, fixture, wait_until};

/// The command for a program in tests/fixtures. Debian's Python is the one that has the toolkits.
pub fn app(name: &str) -> String {
    format!("/usr/bin/python3 '{}'", fixture(name))
}

pub struct Display {
    folder: TempDir,
    variables: Vec<(&'static str, String)>,
    children: Vec<Child>,
}

impl Display {
    pub fn start(has_manager: bool) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().to_str().unwrap();
        let variables = [
            ("XDG_RUNTIME_DIR", path),
            ("HOME", path),
            ("LOG", &format!("{path}/log")),
            ("GSETTINGS_BACKEND", "memory"),
            ("LANG", "C.UTF-8"),
        ];
        let mut display = Self {
            variables: variables.map(|(name, value)| (name, value.to_owned())).into(),
            folder,
            children: Vec::new(),
        };
        let number = display.first_line("Xvfb -displayfd 1 -screen 0 1920x1080x24 -nolisten tcp -noreset");
        display.variables.push(("DISPLAY", format!(":{number}")));
        let bus = display.first_line("dbus-daemon --session --nofork --print-address=1 --address=unix:dir=$HOME");
        display.variables.push(("DBUS_SESSION_BUS_ADDRESS", bus));
        if has_manager {
            display.first_line("openbox --startup 'echo ready'");
        }
        display
    }

    fn command(&self, line: &str) -> Command {
        let mut command = Command::new("sh");
        command
            .args(["-c", &format!("exec {line}")])
            .env_remove("WAYLAND_DISPLAY")
            .envs(self.variables.iter().cloned());
        command
    }

    /// Starts a program as the user would. Returns its id.
    pub fn spawn(&mut self, line: &str) -> u32 {
        let child = self.command(line).process_group(0).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        self.children.push(child);
        self.children.last().unwrap().id()
    }

    fn first_line(&mut self, line: &str) -> String {
        self.spawn(line);
        let output = self.children.last_mut().unwrap().stdout.as_mut().unwrap();
        BufReader::new(output)
            .lines()
            .next()
            .unwrap_or_else(|| panic!("{line} did not start; run tools/install"))
            .unwrap()
    }

    #[track_caller]
    pub fn run(&self, line: &str) -> String {
        let output = self.command(line).output().unwrap();
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Such as `:1`.
    pub fn name(&self) -> &str {
        &self.variables.iter().find(|(name, _)| *name == "DISPLAY").unwrap().1
    }

    /// A server on this desktop.
    pub fn client(&self) -> Client {
        Client::start_with(|command, _| _ = command.envs(self.variables.iter().cloned()))
    }

    /// What the fixture programs have been sent.
    pub fn log(&self) -> String {
        std::fs::read_to_string(self.folder.path().join("log")).unwrap_or_default()
    }

    #[track_caller]
    pub fn await_log(&self, lines: &str) {
        let began = std::time::Instant::now();
        wait_until(lines, || self.log().contains(lines) || began.elapsed() > super::PATIENCE / 4);
        assert!(self.log().contains(lines), "{lines:?} is not in:\n{}", self.log());
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        for mut child in self.children.drain(..).rev() {
            let _ = Command::new("kill").args(["--", &format!("-{}", child.id())]).stderr(Stdio::null()).status();
            let _ = child.wait();
        }
    }
}
