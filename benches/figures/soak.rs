//! Ten minutes of mixed actions on a browser, a terminal, a window and the simulated phone at once, with faults.

use std::collections::BTreeMap;
use std::fs;
use std::process::{Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::harness::display::app;
use crate::harness::phone::{Adb, Phone};
use crate::harness::processes::{self, Process, descendants, memory, signal};
use crate::harness::{Client, Reply, Site, fixture};
use crate::meter::{median, row};

const LENGTH: Duration = Duration::from_secs(600);
const BETWEEN_FAULTS: Duration = Duration::from_secs(25);
/// Each with the words by which its process is known.
const BUFFERS: [(&str, &str); 4] =
    [("page", "--remote-debugging-pipe"), ("terminal", "terminal.py"), ("window", "gtk_app.py"), ("phone", "")];

#[derive(Clone, Copy)]
enum Fault {
    Kill(usize),
    Freeze(usize),
    FullDisk,
}

struct Soak {
    client: Client,
    site: Site,
    phone: Phone,
    adb: Adb,
    random: fastrand::Rng,
    calls: u32,
    cancelled: u32,
    slowest: Duration,
    /// Those that the server has confirmed.
    verdicts: BTreeMap<String, &'static str>,
    /// Errors while no fault was on.
    surprises: Vec<String>,
    started: Vec<Process>,
}

impl Soak {
    fn new() -> Self {
        let (phone, project) = (Phone::new(json!({})), tempfile::tempdir().unwrap());
        let (adb, mut command) = (Adb::with(&phone), Command::new("sh"));
        fs::create_dir(project.path().join("tmp")).unwrap();
        // With that signal ignored, a limit on the size of files fails each write as a full disk does.
        command
            .args(["-c", "trap '' XFSZ; exec \"$0\" --project \"$1\"", env!("CARGO_BIN_EXE_afterimage")])
            .arg(project.path());
        adb.configure(&mut command);
        for name in ["DISPLAY", "WAYLAND_DISPLAY", "DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR"] {
            command.env_remove(name);
        }
        let mut child = command
            .env("TMPDIR", project.path().join("tmp"))
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .unwrap();
        let mut client = Client::over(child.stdout.take().unwrap(), child.stdin.take().unwrap(), project);
        client.child = Some(child);
        let (random, site) = (fastrand::Rng::with_seed(9), Site::start());
        Self {
            client,
            site,
            phone,
            adb,
            random,
            calls: 0,
            cancelled: 0,
            slowest: Duration::ZERO,
            verdicts: BTreeMap::new(),
            surprises: Vec::new(),
            started: Vec::new(),
        }
    }

    fn start(&mut self, index: usize) {
        let mut arguments = match index {
            0 => json!({ "target": self.site.url("scenes.html?scene=toast&ms=300&ambient=spinner") }),
            1 => {
                json!({ "target": format!("tui:exec python3 {}", fixture("orders/terminal.py")), "cwd": self.phone.folder.path() })
            }
            2 => {
                json!({ "target": "window:Orders", "launch": format!("exec {}", app("gtk_app.py")), "env": ["SPINNER=1"] })
            }
            _ => json!({ "target": "android" }),
        };
        arguments["name"] = json!(BUFFERS[index].0);
        self.client.call("start_buffer", arguments);
        self.started.extend(descendants(self.client.pid()));
    }

    fn any_call(&mut self, buffer: &str) -> (&'static str, Value) {
        let (tool, mut arguments) = match self.random.u8(..8) {
            0..=2 => ("native_click", json!({ "element": "Save", "expected": "A toast", "timeout_ms": 1500 })),
            3 => ("act", json!({ "action": "scroll", "direction": self.random.choice(["up", "down"]) })),
            4 => ("list_elements", json!({})),
            5 => ("view_frame", json!({ "region": [0, 0, 200, 200] })),
            6 => ("verify_from_buffer", json!({ "since": "start", "timeout_ms": 300 })),
            _ => ("verify_from_buffer", json!({ "wait_text": "Saved", "timeout_ms": 700 })),
        };
        arguments["buffer"] = json!(buffer);
        (tool, arguments)
    }

    /// Six calls at once, some of which are cancelled. Each check then gets a verdict.
    fn volley(&mut self, is_healthy: bool) {
        let (began, mut open) = (Instant::now(), Vec::new());
        for index in [0, 1, 2, 3, self.random.usize(..4), self.random.usize(..4)] {
            let (tool, arguments) = self.any_call(BUFFERS[index].0);
            open.push(self.client.begin(tool, arguments));
        }
        if self.random.u8(..3) == 0 {
            sleep(Duration::from_millis(self.random.u64(..150)));
            let id = open.swap_remove(self.random.usize(..open.len()));
            self.client.notify("notifications/cancelled", json!({ "requestId": id }));
            self.cancelled += 1;
        }
        let replies: Vec<Reply> = open.into_iter().map(|id| self.client.finish(id)).collect();
        (self.calls, self.slowest) = (self.calls + replies.len() as u32, self.slowest.max(began.elapsed()));
        self.surprises
            .extend(replies.iter().filter(|reply| reply.is_error && is_healthy).map(|reply| reply.text.clone()));
        for id in replies.iter().filter_map(|reply| reply.data["check"].as_str()) {
            let status = ["pass", "pass", "fail"][self.random.usize(..3)];
            let call = self.client.begin("record_verdicts", json!({ "verdicts": [{ "id": id, "status": status }] }));
            self.verdicts.extend((!self.client.finish(call).is_error).then(|| (id.to_owned(), status)));
        }
        self.client.inbox.clear();
    }

    fn suffer(&mut self, fault: Fault) {
        let server = self.client.pid();
        let victim = |index: usize| {
            descendants(server).into_iter().find(|one| one.command.contains(BUFFERS[index].1)).unwrap().pid
        };
        let limit = |size: &str| {
            assert!(
                Command::new("prlimit")
                    .args([format!("--pid={server}"), format!("--fsize={size}:")])
                    .status()
                    .unwrap()
                    .success()
            )
        };
        match fault {
            Fault::Kill(3) => drop(self.phone.set(json!({ "plugged": false }))),
            Fault::Freeze(3) => drop(self.phone.set(json!({ "silent": true }))),
            Fault::Kill(index) => signal(victim(index), "KILL"),
            Fault::Freeze(index) => signal(victim(index), "STOP"),
            Fault::FullDisk => limit("0"),
        }
        (0..2).for_each(|_| self.volley(false));
        match fault {
            Fault::Kill(3) | Fault::Freeze(3) => {
                self.phone.set(json!({ "plugged": true, "silent": false }));
                self.adb.plug_in(&self.phone);
            }
            Fault::Kill(index) => {
                self.client.call("stop_buffer", json!({ "buffer": BUFFERS[index].0 }));
                self.start(index);
            }
            Fault::Freeze(index) => signal(victim(index), "CONT"),
            Fault::FullDisk => limit("unlimited"),
        }
        // It may take a moment to be taken up again.
        (0..2).for_each(|_| self.volley(false));
    }

    /// Memory in MiB, threads and open files.
    fn sample(&self) -> [f64; 3] {
        let count =
            |folder: &str| fs::read_dir(format!("/proc/{}/{folder}", self.client.pid())).unwrap().count() as f64;
        [memory(self.client.pid(), "VmRSS").unwrap(), count("task"), count("fd")]
    }
}

pub fn run() {
    let mut soak = Soak::new();
    (0..BUFFERS.len()).for_each(|index| soak.start(index));
    let faults =
        (0..BUFFERS.len()).flat_map(|index| [Fault::Kill(index), Fault::Freeze(index)]).chain([Fault::FullDisk]);
    let (mut faults, began, mut samples) = (faults.cycle(), Instant::now(), Vec::new());
    let (mut last_fault, mut suffered) = (began, 0);
    while began.elapsed() < LENGTH {
        soak.volley(true);
        samples.push((began.elapsed(), soak.sample()));
        if last_fault.elapsed() > BETWEEN_FAULTS {
            last_fault = Instant::now();
            soak.suffer(faults.next().unwrap());
            suffered += 1;
        }
    }
    for (part, name) in ["memory, MiB", "threads", "open files"].into_iter().enumerate() {
        let fifth = |number: u32| {
            let own = samples.iter().filter(|(at, _)| (LENGTH * number / 5..LENGTH * (number + 1) / 5).contains(at));
            format!("{:.0}", median(own.map(|(_, sample)| sample[part])))
        };
        let most = samples.iter().map(|(_, sample)| sample[part]).fold(0.0, f64::max);
        row(
            &format!("{name}, each two minutes"),
            (0..5).map(fifth).collect::<Vec<_>>().join(", "),
            format!("{most:.0} at most"),
        );
    }
    let answered = format!("{}, the slowest in {:.1} s", soak.calls, soak.slowest.as_secs_f64());
    row("calls answered", answered, format!("{} cancelled; {suffered} faults", soak.cancelled));
    row("errors while no fault was on", soak.surprises.len().to_string(), String::new());
    soak.surprises.iter().take(10).for_each(|text| eprintln!("{text}"));
    soak.client.close_input();
    soak.client.child.as_mut().unwrap().wait().unwrap();
    sleep(Duration::from_secs(2));
    let report: Value = serde_json::from_str(&soak.client.run(&["report", "--json", "--detailed"]).1).unwrap();
    let is_kept = |(id, status): &(&String, &&str)| {
        let all = ["verdicts", "superseded"].map(|list| report[list].as_array().unwrap());
        all.into_iter().flatten().any(|one| one["id"] == **id && one["status"] == **status)
    };
    row(
        "verdicts in the store",
        soak.verdicts.iter().filter(is_kept).count().to_string(),
        format!("{} were confirmed", soak.verdicts.len()),
    );
    let left: Vec<Process> = processes::running()
        .into_iter()
        .filter(|live| soak.started.iter().any(|own| (own.pid, &own.command) == (live.pid, &live.command)))
        .collect();
    let litter: Vec<_> =
        fs::read_dir(soak.client.path("tmp")).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    left.iter().for_each(|process| eprintln!("left: {}", process.command));
    litter.iter().for_each(|name| eprintln!("left: {}", name.display()));
    row("left afterwards", format!("{} processes, {} temporary files", left.len(), litter.len()), String::new());
}
