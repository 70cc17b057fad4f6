//! A small MCP client, written apart from the server's own library.

use std::io::{BufRead, BufReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, channel};

use serde_json::{Value, json};
use tempfile::TempDir;

use super::{PATIENCE, Reply, wait_until};

pub struct Client {
    input: Option<Box<dyn Write + Send>>,
    lines: Receiver<String>,
    /// Notifications, and answers that nobody has asked for yet.
    pub inbox: Vec<Value>,
    last_id: u64,
    pub child: Option<Child>,
    pub greeting: Value,
    pub project: TempDir,
}

/// The OCR models of whoever runs the tests are not used, and none can be downloaded.
fn without_ocr(project: &Path) -> [(&'static str, PathBuf); 2] {
    [("AFTERIMAGE_OCR_DIR", project.join("no-models")), ("HF_ENDPOINT", "none".into())]
}

impl Client {
    /// The server, with a fresh project folder.
    pub fn start() -> Self {
        Self::start_with(|_, _| {})
    }

    /// With the test copies of the OCR models.
    pub fn with_ocr(prepare: impl FnOnce(&mut Command)) -> Self {
        Self::start_with(|command, _| prepare(command.env("AFTERIMAGE_OCR_DIR", super::tool("ocr"))))
    }

    /// `prepare` gets the command and the project's folder.
    pub fn start_with(prepare: impl FnOnce(&mut Command, &Path)) -> Self {
        let project = tempfile::tempdir().unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_afterimage"));
        command.env("CLAUDE_PROJECT_DIR", project.path()).stdin(Stdio::piped()).stdout(Stdio::piped());
        // No test may touch the desktop of whoever runs it.
        for name in ["DISPLAY", "WAYLAND_DISPLAY", "DBUS_SESSION_BUS_ADDRESS", "XDG_RUNTIME_DIR"] {
            command.env_remove(name);
        }
        let path = std::env::var_os("PATH").unwrap_or_default();
        let folders = std::iter::once(super::tool("firefox/bin").into()).chain(std::env::split_paths(&path));
        command.env("PATH", std::env::join_paths(folders).unwrap());
        // Nor their adb server.
        command.env("ADB_SERVER_SOCKET", "none").envs(without_ocr(project.path()));
        prepare(&mut command, project.path());
        let mut child = command.spawn().unwrap();
        let mut client = Self::over(child.stdout.take().unwrap(), child.stdin.take().unwrap(), project);
        client.child = Some(child);
        client
    }

    pub fn over(output: impl Read + Send + 'static, input: impl Write + Send + 'static, project: TempDir) -> Self {
        let (sender, lines) = channel();
        std::thread::spawn(move || {
            BufReader::new(output).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
        });
        let input: Option<Box<dyn Write + Send>> = Some(Box::new(input));
        let mut client =
            Self { input, lines, inbox: Vec::new(), last_id: 0, child: None, greeting: Value::Null, project };
        let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "test", "version": "1" } });
        client.greeting = client.request("initialize", hello);
        client.notify("notifications/initialized", json!({}));
        client
    }

    fn write(&mut self, message: Value) {
        self.input.as_mut().unwrap().write_all(format!("{message}\n").as_bytes()).unwrap();
    }

    pub fn notify(&mut self, method: &str, params: Value) {
        self.write(json!({ "jsonrpc": "2.0", "method": method, "params": params }));
    }

    pub fn send(&mut self, method: &str, params: Value) -> u64 {
        self.last_id += 1;
        self.write(json!({ "jsonrpc": "2.0", "id": self.last_id, "method": method, "params": params }));
        self.last_id
    }

    /// The next message for which `wanted` holds.
    pub fn receive(&mut self, wanted: impl Fn(&Value) -> bool) -> Value {
        loop {
            if let Some(index) = self.inbox.iter().position(&wanted) {
                return self.inbox.remove(index);
            }
            let line = self.lines.recv_timeout(PATIENCE).expect("the server did not answer");
            assert!(line.len() < 1_000_000, "a reply of {} bytes", line.len());
            self.inbox.push(serde_json::from_str(&line).expect("stdout carries only MCP"));
        }
    }

    /// The result, or the whole message if it is an error.
    pub fn answer(&mut self, id: u64) -> Value {
        let mut message = self.receive(|message| message["id"] == id);
        message.get_mut("result").map(Value::take).unwrap_or(message)
    }

    pub fn request(&mut self, method: &str, params: Value) -> Value {
        let id = self.send(method, params);
        self.answer(id)
    }

    pub fn begin(&mut self, tool: &str, arguments: Value) -> u64 {
        self.send("tools/call", json!({ "name": tool, "arguments": arguments }))
    }

    pub fn finish(&mut self, id: u64) -> Reply {
        Reply::new(self.answer(id))
    }

    #[track_caller]
    pub fn call(&mut self, tool: &str, arguments: Value) -> Reply {
        let id = self.begin(tool, arguments.clone());
        let reply = self.finish(id);
        assert!(!reply.is_error, "{tool} {arguments} failed: {}", reply.text);
        reply
    }

    /// The call must fail with a cause and a next step, in text alone.
    #[track_caller]
    pub fn refused(&mut self, tool: &str, arguments: Value) -> Reply {
        let id = self.begin(tool, arguments.clone());
        let reply = self.finish(id);
        assert!(reply.is_error && reply.files.is_empty(), "{tool} {arguments} did not fail: {}", reply.text);
        reply.says("\nNext: ");
        reply
    }

    #[track_caller]
    pub fn click(&mut self, element: &str) -> Reply {
        self.call("native_click", json!({ "element": element }))
    }

    #[track_caller]
    pub fn verify(&mut self, arguments: Value) -> Reply {
        self.call("verify_from_buffer", arguments)
    }

    /// Pages tell a test how far they are through their title, which changes no pixel.
    #[track_caller]
    pub fn await_title(&mut self, title: &str) {
        wait_until(title, || {
            self.call("list_targets", json!({})).data["buffers"].to_string().contains(&format!(" {title} "))
        });
    }

    /// Another server on the same project.
    pub fn beside(&self) -> Self {
        Self::start_with(|command, _| _ = command.arg("--project").arg(self.project.path()))
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.project.path().join(name)
    }

    /// Writes a file in the project.
    pub fn put(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, bytes).unwrap();
        path
    }

    /// Runs the command line in the project, and returns its exit code, stdout and stderr.
    pub fn run(&self, arguments: &[&str]) -> (i32, String, String) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_afterimage"));
        // Neither the hosts' files of whoever runs the tests are in reach, nor their desktop or devices.
        for name in ["CLAUDE_PROJECT_DIR", "XDG_CONFIG_HOME", "CODEX_HOME", "DISPLAY", "WAYLAND_DISPLAY"] {
            command.env_remove(name);
        }
        command.env("HOME", self.path("home")).env("ADB_SERVER_SOCKET", "none").envs(without_ocr(self.project.path()));
        let output = command.args(arguments).current_dir(self.project.path()).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        (output.status.code().unwrap(), text(output.stdout), text(output.stderr))
    }

    #[track_caller]
    pub fn judge(&mut self, id: &str, status: &str) -> Reply {
        self.call("record_verdicts", json!({ "verdicts": [{ "id": id, "status": status }] }))
    }

    /// Polls until the run has paused or ended.
    #[track_caller]
    pub fn run_test(&mut self, arguments: Value) -> Reply {
        let mut reply = self.call("run_test", arguments);
        while reply.data["state"] == "running" {
            reply = self.call("run_test", json!({ "run": reply.data["run"] }));
        }
        reply
    }

    /// Answers a run's pause.
    #[track_caller]
    pub fn rule(&mut self, paused: &Reply, status: &str) -> Reply {
        let data = &paused.has("state", "paused").data;
        self.run_test(json!({ "run": data["run"], "check": data["check"], "status": status }))
    }

    #[track_caller]
    pub fn await_captures(&mut self, count: usize) -> Reply {
        wait_until("the captures are there", || self.call("list_captures", json!({})).captures("id").len() >= count);
        self.call("list_captures", json!({}))
    }

    pub fn pid(&self) -> u32 {
        self.child.as_ref().unwrap().id()
    }

    pub fn close_input(&mut self) {
        self.input = None;
    }
}

impl Drop for Client {
    fn drop(&mut self) {
        if let Some(child) = &mut self.child {
            let _ = child.kill();
            let _ = child.wait();
        }
    }
}
