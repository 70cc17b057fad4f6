//! The tools from a shell, and their background server.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use serde_json::Value;
use tempfile::TempDir;

use crate::harness::processes::{any_alive, descendants, running, signal};
use crate::harness::{GREEN, Site, share_of, wait_until};

/// A project, which is also the runtime folder.
struct Shell(TempDir, &'static str);

impl Shell {
    fn run(&self, arguments: &[&str]) -> (i32, String) {
        self.run_in("", arguments)
    }

    fn run_in(&self, folder: &str, arguments: &[&str]) -> (i32, String) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_afterimage"));
        command.args(arguments).current_dir(self.0.path().join(folder)).env_remove("CLAUDE_PROJECT_DIR");
        let output = command.env("XDG_RUNTIME_DIR", self.0.path()).env("AFTERIMAGE_IDLE", self.1).output().unwrap();
        (output.status.code().unwrap(), String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
    }

    #[track_caller]
    fn ok(&self, arguments: &[&str]) -> String {
        let (code, printed) = self.run(arguments);
        assert_eq!(code, 0, "{arguments:?}: {printed}");
        printed
    }

    fn servers(&self) -> Vec<u32> {
        let own = format!("background\0--project\0{}", self.0.path().display());
        let is_ours =
            |pid: &u32| fs::read_to_string(format!("/proc/{pid}/cmdline")).is_ok_and(|line| line.contains(&own));
        running().iter().map(|process| process.pid).filter(is_ours).collect()
    }
}

impl Drop for Shell {
    fn drop(&mut self) {
        self.servers().into_iter().for_each(|pid| signal(pid, "KILL"));
    }
}

#[test]
fn the_loop_works_from_a_shell_and_survives_a_killed_server() {
    let (shell, site) = (Shell(tempfile::tempdir().unwrap(), "2m"), Site::start());
    let page = site
        .page("<label>Name <input id=own></label><button onclick=\"toast('Saved ' + own.value, 700)\">Save</button>");
    shell.ok(&["start", &page]);
    shell.ok(&["act", "fill", "--text", "-007 $(x)", "--element", "Name"]);
    assert!(shell.ok(&["elements"]).contains("Save"));
    let printed =
        shell.ok(&["click", "Save", "--expected", "It is saved", "--wait-text", "Saved", "--wait-text-gone", "Saved"]);
    assert!(printed.contains("Saved -007 $(x)"), "{printed}");
    let crop = printed.lines().map(str::trim).find(|line| line.starts_with('/')).expect(&printed);
    assert!(share_of(&image::open(crop).unwrap().into_rgb8(), GREEN, 5000) > 1.0);
    let data: Value = serde_json::from_str(&shell.ok(&["view", "--json"])).unwrap();
    assert!(fs::exists(data["images"][0].as_str().unwrap()).unwrap());
    shell.ok(&["clip", "saved.gif"]);
    assert!(shell.0.path().join("saved.gif").exists());
    shell.ok(&["call", "record_verdicts", r#"{"verdicts": [{"id": "c1", "status": "pass"}]}"#]);
    shell.ok(&["report"]);
    for (arguments, cause) in [
        (&["call", "record_verdict"][..], "Did you mean record_verdicts?"),
        (&["call", "act", "{text: hunter2}"], "not a JSON object"),
        (&["verify", "--max-images", "many"], "max_images"),
        (&["click", "Nowhere"], "Nowhere"),
    ] {
        let (code, printed) = shell.run(arguments);
        assert!(code == 2 && printed.contains(cause) && !printed.contains("hunter2"), "{printed}");
    }

    let [server] = shell.servers()[..] else { panic!("{:?}", shell.servers()) };
    let children = descendants(server);
    signal(server, "KILL");
    wait_until("its browser has ended", || !any_alive(&children));
    assert_eq!(shell.run(&["verify"]).0, 2);
    assert!(shell.ok(&["start", "cli:echo Again"]).contains("Again"));
}

#[test]
fn the_server_is_private_and_ends_when_idle() {
    let shell = Shell(tempfile::tempdir().unwrap(), "1s");
    shell.ok(&["start", "tui:cat"]);
    wait_until("it has ended", || shell.servers().is_empty());
    let mut entries = fs::read_dir(shell.0.path()).unwrap().map(|entry| entry.unwrap().path());
    let folder = entries.find(|path| path.file_name().unwrap().to_string_lossy().starts_with("afterimage.")).unwrap();
    assert_eq!(fs::metadata(&folder).unwrap().permissions().mode() & 0o777, 0o700);
    fs::set_permissions(&folder, fs::Permissions::from_mode(0o755)).unwrap();
    let (code, printed) = shell.run(&["verify"]);
    assert!(code == 2 && printed.contains("not yours alone"), "{printed}");
}

#[test]
fn from_a_subfolder_the_same_server_answers_and_paths_start_there() {
    let shell = Shell(tempfile::tempdir().unwrap(), "2m");
    [".git", "sub"].iter().for_each(|name| fs::create_dir(shell.0.path().join(name)).unwrap());
    assert!(shell.run(&["verify"]).1.contains("`afterimage start`"));
    shell.ok(&["start", "tui:echo Ready; cat"]);
    shell.ok(&["verify", "--expected", "It is ready", "--wait-text", "Ready"]);
    assert_eq!(shell.run_in("sub", &["clip", "here.gif"]).0, 0);
    fs::write(shell.0.path().join("plain"), "").unwrap();
    let mode = |name: &str| fs::metadata(shell.0.path().join(name)).unwrap().permissions().mode();
    assert_eq!(mode("sub/here.gif"), mode("plain"));
    assert!(shell.run_in("sub", &["report"]).1.contains("c1"));
    assert!(shell.run_in("sub", &["start", "cli:ls"]).1.contains("here.gif"));
    assert!(shell.run(&["stop"]).1.contains("--buffer"));
}
