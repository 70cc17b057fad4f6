//! The simulated phone of tests/fixtures/phone, and a real adb server on a port of its own.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::os::unix::net::UnixStream;
use std::process::{Child, Command, Output, Stdio};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{Client, fixture, wait_until};

pub struct Phone {
    process: Child,
    pub serial: String,
    pub folder: TempDir,
}

impl Phone {
    /// `settings` are those of app.py.
    pub fn new(settings: Value) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let mut command = Command::new("/usr/bin/python3");
        command.args(["-B", &fixture("phone/main.py")]).arg(folder.path()).arg(settings.to_string());
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let port = BufReader::new(process.stdout.take().unwrap()).lines().next().expect("run tools/install").unwrap();
        Self { process, serial: format!("127.0.0.1:{port}"), folder }
    }

    /// Changes those settings, and returns all of them.
    pub fn set(&self, changes: Value) -> Value {
        let (mut socket, mut answer) = (UnixStream::connect(self.folder.path().join("socket")).unwrap(), String::new());
        socket.write_all(changes.to_string().as_bytes()).unwrap();
        socket.read_to_string(&mut answer).unwrap();
        serde_json::from_str(&answer).unwrap()
    }

    pub fn get(&self, name: &str) -> Value {
        self.set(json!({}))[name].take()
    }

    /// The lines of its log that begin with one of `verbs`.
    pub fn log(&self, verbs: &[&str]) -> Vec<String> {
        let all: Vec<String> = serde_json::from_value(self.get("log")).unwrap();
        all.into_iter().filter(|line| verbs.iter().any(|verb| line.starts_with(verb))).collect()
    }

    /// Runs one of Android's programs, as another tool would.
    pub fn program(&self, words: &[&str]) -> Output {
        let mut command = Command::new(self.folder.path().join("android").join(words[0]));
        command.args(&words[1..]).env("PHONE", self.folder.path().join("socket")).output().unwrap()
    }

    /// Makes it the simulator of a server's Mac, which has `driver` installed: "axe", "idb" or "none".
    pub fn as_simulator(&self, driver: &str, server: &mut Command) {
        let folder = self.folder.path().display();
        server.env("PATH", format!("{folder}/xcode:{folder}/{driver}:/usr/bin:/bin")).env("HOME", self.folder.path());
        server.env("PHONE", self.folder.path().join("socket"));
    }
}

impl Drop for Phone {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        let _ = self.process.wait();
    }
}

pub struct Adb {
    pub port: u16,
    home: TempDir,
}

impl Adb {
    /// A free port, with no server on it yet.
    pub fn reserve() -> Self {
        Self { port: super::free_port(), home: tempfile::tempdir().unwrap() }
    }

    pub fn with(phone: &Phone) -> Self {
        let adb = Self::reserve();
        adb.run(&["start-server"]);
        adb.plug_in(phone);
        adb
    }

    /// No server that `command` starts looks for the devices of whoever runs the tests.
    pub fn configure(&self, command: &mut Command) {
        command.env_remove("ADB_SERVER_SOCKET").env_remove("ANDROID_SERIAL").env_remove("ANDROID_ADB_SERVER_ADDRESS");
        command.env("ANDROID_ADB_SERVER_PORT", self.port.to_string()).env("HOME", self.home.path());
        command.envs(["ADB_EMU", "ADB_USB", "ADB_MDNS"].map(|name| (name, "0"))).env("TMPDIR", self.home.path());
    }

    pub fn client(&self) -> Client {
        Client::start_with(|command, _| self.configure(command))
    }

    pub fn run(&self, arguments: &[&str]) -> String {
        let mut command = Command::new("adb");
        self.configure(&mut command);
        String::from_utf8(command.args(arguments).output().expect("run tools/install").stdout).unwrap()
    }

    pub fn plug_in(&self, phone: &Phone) {
        self.run(&["disconnect", &phone.serial]);
        self.run(&["connect", &phone.serial]);
        let is_known = |line: &str| line.starts_with(&phone.serial) && !line.ends_with("offline");
        wait_until("adb has the phone", || self.run(&["devices"]).lines().any(is_known));
    }
}

impl Drop for Adb {
    fn drop(&mut self) {
        let _ = TcpStream::connect(("127.0.0.1", self.port)).and_then(|mut server| {
            server.write_all(b"0009host:kill")?;
            server.read(&mut [0; 4])
        });
    }
}

/// A server that is recording an Android phone. `arguments` are added to those of `start_buffer`.
pub fn on_android(settings: Value, mut arguments: Value) -> (Client, Phone, Adb) {
    let phone = Phone::new(settings);
    let adb = Adb::with(&phone);
    let mut client = adb.client();
    arguments["target"] = json!("android");
    client.call("start_buffer", arguments);
    (client, phone, adb)
}
