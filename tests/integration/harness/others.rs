//! Programs that someone else runs: a browser to attach to, a remote driver, and a gate in front of either.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

use super::processes::{descendants, signal};
use super::{free_port, wait_until};

/// A program that listens on a port. It ends with all its children.
pub struct Listener {
    pub port: u16,
    child: Child,
    _home: TempDir,
}

pub fn chromium() -> String {
    let on_path = || ["chromium", "google-chrome"].iter().find_map(|name| which::which(name).ok());
    std::env::var("AFTERIMAGE_BROWSER").unwrap_or_else(|_| on_path().expect("run tools/install").display().to_string())
}

impl Listener {
    fn start(program: &str, arguments: impl FnOnce(u16, &TempDir) -> Vec<String>) -> Self {
        let (port, home) = (free_port(), tempfile::tempdir().unwrap());
        let mut command = Command::new(program);
        command.args(arguments(port, &home)).env("TMPDIR", home.path()).stdout(Stdio::null()).stderr(Stdio::null());
        let child = command.process_group(0).spawn().expect("run tools/install");
        wait_until(program, || TcpStream::connect(("127.0.0.1", port)).is_ok());
        Self { port, child, _home: home }
    }

    pub fn chromedriver() -> Self {
        Self::start("chromedriver", |port, _| vec![format!("--port={port}")])
    }

    pub fn chrome(url: &str, flags: &[&str]) -> Self {
        let quiet = [
            "--headless",
            "--no-sandbox",
            "--no-first-run",
            "--disable-background-networking",
            "--disable-component-update",
        ];
        Self::start(&chromium(), |port, home| {
            let own = [
                format!("--remote-debugging-port={port}"),
                format!("--user-data-dir={}", home.path().display()),
                url.into(),
            ];
            quiet.iter().chain(flags).map(|flag| flag.to_string()).chain(own).collect()
        })
    }

    /// The body of the answer to a request that has none.
    pub fn ask(&self, request: &str) -> String {
        let mut stream = TcpStream::connect(("127.0.0.1", self.port)).unwrap();
        write!(stream, "{request} HTTP/1.1\r\nHost: localhost\r\n\r\n").unwrap();
        let mut reader = BufReader::new(stream);
        let head: Vec<String> =
            reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
        let length =
            head.iter().find_map(|line| line.to_lowercase().strip_prefix("content-length:")?.trim().parse().ok());
        std::io::read_to_string(reader.take(length.unwrap())).unwrap()
    }

    pub fn kill_children(&self) {
        descendants(self.child.id()).iter().for_each(|process| signal(process.pid, "KILL"));
    }

    pub fn kill(&self) {
        let _ = Command::new("kill").args(["-KILL", "--", &format!("-{}", self.child.id())]).output();
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        self.kill_children();
        self.kill();
        let _ = self.child.wait();
    }
}

/// Passes on what either side sends, until one closes.
pub fn relay(outer: TcpStream, inner: TcpStream) {
    for (mut from, mut to) in [(outer.try_clone().unwrap(), inner.try_clone().unwrap()), (inner, outer)] {
        to.set_nodelay(true).unwrap();
        std::thread::spawn(move || (std::io::copy(&mut from, &mut to), to.shutdown(Shutdown::Both)));
    }
}

/// A port that passes a connection on to `port` if its first request holds `key`. Otherwise it answers 401, and repeats
/// the request.
pub fn gate(port: u16, key: &'static str) -> u16 {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let own = listener.local_addr().unwrap().port();
    std::thread::spawn(move || {
        for mut outer in listener.incoming().flatten() {
            let mut start = [0; 2000];
            let length = outer.peek(&mut start).unwrap_or(0);
            let request = String::from_utf8_lossy(&start[..length]);
            if request.contains(key) {
                relay(outer, TcpStream::connect(("127.0.0.1", port)).unwrap());
            } else {
                let _ =
                    write!(outer, "HTTP/1.1 401 Unauthorized\r\nContent-Length: {}\r\n\r\n{request}", request.len());
                std::thread::spawn(move || std::io::copy(&mut outer, &mut std::io::sink()));
            }
        }
    });
    own
}
