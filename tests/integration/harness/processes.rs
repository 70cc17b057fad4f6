//! The processes that a server under test has started.

use std::process::Command;

pub struct Process {
    pub pid: u32,
    parent: u32,
    pub command: String,
}

pub fn running() -> Vec<Process> {
    let listing =
        Command::new("ps").args(["-A", "-ww", "-o", "pid=,ppid=,stat=,args="]).output().expect("ps is installed");
    let parse = |line: &str| {
        let mut words = line.split_whitespace();
        let (pid, parent, state) = (words.next()?.parse().ok()?, words.next()?.parse().ok()?, words.next()?);
        (!state.starts_with('Z')).then(|| Process { pid, parent, command: words.collect::<Vec<_>>().join(" ") })
    };
    String::from_utf8_lossy(&listing.stdout).lines().filter_map(parse).collect()
}

/// Parents before their children.
pub fn descendants(root: u32) -> Vec<Process> {
    let (mut others, mut found) = (running(), Vec::<Process>::new());
    while let Some(index) =
        others.iter().position(|other| other.parent == root || found.iter().any(|own| own.pid == other.parent))
    {
        found.push(others.remove(index));
    }
    found
}

pub fn any_alive(processes: &[Process]) -> bool {
    running().iter().any(|live| processes.iter().any(|process| process.pid == live.pid))
}

pub fn signal(pid: u32, name: &str) {
    assert!(Command::new("kill").args(["-s", name, &pid.to_string()]).status().unwrap().success());
}

/// The main process of the browser that a server has started.
pub fn browser_of(server: u32) -> Process {
    descendants(server).into_iter().find(|process| process.command.contains("--remote-debugging-pipe")).unwrap()
}

/// The most memory that the process has had resident, in MiB. Only Linux tells.
pub fn peak_memory(pid: u32) -> Option<f64> {
    memory(pid, "VmHWM")
}

/// That field of its status, in MiB.
pub fn memory(pid: u32, field: &str) -> Option<f64> {
    let status = std::fs::read_to_string(format!("/proc/{pid}/status")).ok()?;
    let line = status.lines().find_map(|line| line.strip_prefix(field)?.strip_prefix(':'))?;
    Some(line.trim().trim_end_matches(" kB").parse::<f64>().ok()? / 1024.0)
}
