//! Half an hour in which two HTTP clients act on a browser, a terminal, a window and the simulated phone, with faults.

use std::collections::BTreeMap;
use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use crate::harness::display::app;
use crate::harness::phone::{Adb, Phone};
use crate::harness::processes::{self, Process, descendants, memory, signal};
use crate::harness::{Client, Reply, Site, fixture, node, tool};
use crate::meter::{median, row};

const LENGTH: Duration = Duration::from_secs(1800);
const PARTS: u32 = 6;
const TOKEN: &str = "a-token-for-the-soak";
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
    server: Child,
    /// Each has two of the buffers. The first holds the project's folder.
    clients: [Client; 2],
    site: Site,
    phone: Phone,
    adb: Adb,
    random: fastrand::Rng,
    calls: u32,
    cancelled: u32,
    clips: u32,
    mocks: u32,
    /// Replies with a text that OCR has read.
    readings: u32,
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
            .args(["-c", "trap '' XFSZ; exec \"$0\" serve --http 0 --project \"$1\"", env!("CARGO_BIN_EXE_afterimage")])
            .arg(project.path());
        adb.configure(&mut command);
        for name in ["DISPLAY", "WAYLAND_DISPLAY", "DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR"] {
            command.env_remove(name);
        }
        command.env("TMPDIR", project.path().join("tmp")).env("AFTERIMAGE_OCR_DIR", tool("ocr"));
        let mut server = command.env("AFTERIMAGE_TOKEN", TOKEN).stderr(Stdio::piped()).spawn().unwrap();
        let mut log = BufReader::new(server.stderr.take().unwrap()).lines().map_while(Result::ok);
        let url = log.next().unwrap().rsplit(' ').next().unwrap().to_owned();
        std::thread::spawn(move || log.for_each(drop));
        let clients = [project, tempfile::tempdir().unwrap()].map(|folder| {
            let mut bridge =
                node("bridge.cjs").args([&url, TOKEN]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
            let mut client = Client::over(bridge.stdout.take().unwrap(), bridge.stdin.take().unwrap(), folder);
            client.child = Some(bridge);
            client
        });
        let (random, site) = (fastrand::Rng::with_seed(9), Site::start());
        Self {
            server,
            clients,
            site,
            phone,
            adb,
            random,
            calls: 0,
            cancelled: 0,
            clips: 0,
            mocks: 0,
            readings: 0,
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
        self.clients[index % 2].call("start_buffer", arguments);
        self.started.extend(descendants(self.server.id()));
    }

    fn any_call(&mut self, index: usize) -> (&'static str, Value) {
        let (tool, mut arguments) = match self.random.u8(..11) {
            0..=2 => ("native_click", json!({ "element": "Save", "expected": "A toast", "timeout_ms": 1500 })),
            3 => ("act", json!({ "action": "scroll", "direction": self.random.choice(["up", "down"]) })),
            4 => ("list_elements", json!({})),
            5 => ("view_frame", json!({ "region": [0, 0, 200, 200] })),
            6 => ("verify_from_buffer", json!({ "since": "start", "timeout_ms": 300 })),
            7 if self.random.u8(..3) == 0 => {
                self.clips += 1;
                let path = format!("clips/{}.{}", self.clips, ["mp4", "gif"][self.random.usize(..2)]);
                ("save_clip", json!({ "path": path, "span_ms": 2000 }))
            }
            8 | 9 if index == 0 => {
                self.mocks += 1;
                let mock = json!({ "action": "mock", "url": "/api/orders", "status": 500, "times": 1 });
                ("network", if self.mocks.is_multiple_of(10) { json!({ "action": "clear" }) } else { mock })
            }
            10 if index == 0 => ("evaluate", json!({ "script": "fetch('/api/orders').then(r => r.status)" })),
            _ => ("verify_from_buffer", json!({ "wait_text": "Saved", "timeout_ms": 700 })),
        };
        arguments["buffer"] = json!(BUFFERS[index].0);
        (tool, arguments)
    }

    /// Six calls at once, some of which are cancelled. Each check then gets a verdict.
    fn volley(&mut self, is_healthy: bool) {
        let (began, mut open) = (Instant::now(), Vec::new());
        for index in [0, 1, 2, 3, self.random.usize(..4), self.random.usize(..4)] {
            let (tool, arguments) = self.any_call(index);
            open.push((index % 2, self.clients[index % 2].begin(tool, arguments)));
        }
        if self.random.u8(..3) == 0 {
            sleep(Duration::from_millis(self.random.u64(..150)));
            let (owner, id) = open.swap_remove(self.random.usize(..open.len()));
            self.clients[owner].notify("notifications/cancelled", json!({ "requestId": id }));
            self.cancelled += 1;
        }
        let replies: Vec<(usize, Reply)> =
            open.into_iter().map(|(owner, id)| (owner, self.clients[owner].finish(id))).collect();
        (self.calls, self.slowest) = (self.calls + replies.len() as u32, self.slowest.max(began.elapsed()));
        for (owner, reply) in replies {
            self.readings += u32::from(reply.text.contains("OCR"));
            self.surprises.extend((reply.is_error && is_healthy).then_some(reply.text));
            let Some(id) = reply.data["check"].as_str() else { continue };
            let (client, status) = (&mut self.clients[owner], ["pass", "pass", "fail"][self.random.usize(..3)]);
            let call = client.begin("record_verdicts", json!({ "verdicts": [{ "id": id, "status": status }] }));
            self.verdicts.extend((!client.finish(call).is_error).then(|| (id.to_owned(), status)));
        }
        self.clients.iter_mut().for_each(|client| client.inbox.clear());
    }

    fn suffer(&mut self, fault: Fault) {
        let server = self.server.id();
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
                self.clients[index % 2].call("stop_buffer", json!({ "buffer": BUFFERS[index].0 }));
                self.start(index);
            }
            Fault::Freeze(index) => signal(victim(index), "CONT"),
            Fault::FullDisk => limit("unlimited"),
        }
        // It may take a moment to be taken up again.
        (0..2).for_each(|_| self.volley(false));
    }

    /// The files of a check's verdicts, the oldest first.
    fn stored_verdicts(&self, id: &str) -> Vec<String> {
        let folder = self.clients[0].path(&format!(".afterimage/checks/{id}"));
        (1..).map_while(|serial| fs::read_to_string(folder.join(format!("verdict-{id}-{serial}.json"))).ok()).collect()
    }

    /// Whether its pass is stored, and a late result after it. On a full disk that is an empty file.
    fn was_retracted(&self, id: &str) -> bool {
        let is_late = |text: &String| text.is_empty() || text.contains("Late result of");
        matches!(&self.stored_verdicts(id)[..], [given, later] if given.contains("\"pass\"") && is_late(later))
    }

    /// Memory in MiB, threads and open files.
    fn sample(&self) -> [f64; 3] {
        let count = |folder: &str| fs::read_dir(format!("/proc/{}/{folder}", self.server.id())).unwrap().count() as f64;
        [memory(self.server.id(), "VmRSS").unwrap(), count("task"), count("fd")]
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
        let during = |number: u32| {
            let span = LENGTH * number / PARTS..LENGTH * (number + 1) / PARTS;
            let own = samples.iter().filter(|(at, _)| span.contains(at));
            format!("{:.0}", median(own.map(|(_, sample)| sample[part])))
        };
        let most = samples.iter().map(|(_, sample)| sample[part]).fold(0.0, f64::max);
        let medians: Vec<String> = (0..PARTS).map(during).collect();
        row(&format!("{name}, each five minutes"), medians.join(", "), format!("{most:.0} at most"));
    }
    let answered = format!("{}, the slowest in {:.1} s", soak.calls, soak.slowest.as_secs_f64());
    row("calls answered", answered, format!("{} cancelled; {suffered} faults", soak.cancelled));
    let among = format!("{} clips, {} calls on mocks", soak.clips, soak.mocks);
    row("among them", among, format!("{} replies with text from OCR", soak.readings));
    row("errors while no fault was on", soak.surprises.len().to_string(), String::new());
    soak.surprises.iter().take(10).for_each(|text| eprintln!("{text}"));
    signal(soak.server.id(), "TERM");
    soak.server.wait().unwrap();
    sleep(Duration::from_secs(2));
    let report: Value = serde_json::from_str(&soak.clients[0].run(&["report", "--json", "--detailed"]).1).unwrap();
    let is_counted = |(id, status): &(&String, &&str)| {
        let all = ["verdicts", "superseded"].map(|list| report[list].as_array().unwrap());
        all.into_iter().flatten().any(|one| one["id"] == **id && one["status"] == **status)
    };
    let (counted, others): (Vec<_>, Vec<_>) = soak.verdicts.iter().partition(is_counted);
    let (retracted, lost): (Vec<_>, Vec<_>) = others.into_iter().partition(|(id, _)| soak.was_retracted(id));
    lost.iter().for_each(|(id, status)| eprintln!("lost: {id}, {status}, now {:?}", soak.stored_verdicts(id)));
    row(
        "verdicts lost",
        format!("{} of {}", lost.len(), soak.verdicts.len()),
        format!("{} are in the report; {} passes wait again after a late result", counted.len(), retracted.len()),
    );
    let left: Vec<Process> = processes::running()
        .into_iter()
        .filter(|live| soak.started.iter().any(|own| (own.pid, &own.command) == (live.pid, &live.command)))
        .collect();
    let litter: Vec<_> =
        fs::read_dir(soak.clients[0].path("tmp")).unwrap().map(|entry| entry.unwrap().file_name()).collect();
    left.iter().for_each(|process| eprintln!("left: {}", process.command));
    litter.iter().for_each(|name| eprintln!("left: {}", name.display()));
    row("left afterwards", format!("{} processes, {} temporary files", left.len(), litter.len()), String::new());
}
