//! Afterimage and its peers behind one interface, each with its fastest settings, all on the same Chromium.

use std::fs;
use std::io::Read;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use base64::prelude::{BASE64_STANDARD, Engine};
use image::RgbImage;
use serde_json::{Value, json};

use crate::harness::others::chromium;
use crate::harness::processes::{descendants, running};
use crate::harness::{Client, GREEN, share_of, tool};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Name {
    Afterimage,
    Playwright,
    DevTools,
    AgentBrowser,
}

pub const ALL: [Name; 4] = [Name::Afterimage, Name::Playwright, Name::DevTools, Name::AgentBrowser];

impl Name {
    pub fn title(self) -> &'static str {
        ["Afterimage", "Playwright MCP", "Chrome DevTools MCP", "agent-browser"][self as usize]
    }
}

pub struct Contender {
    pub name: Name,
    pub client: Client,
    /// How its click names the Save button.
    button: String,
    is_open: bool,
}

/// A toast that is half faded out, or half drawn, does not count.
pub fn shows_toast(image: &RgbImage) -> bool {
    share_of(image, GREEN, 300 * 56) > 0.75
}

pub fn images_in(result: &Value) -> Vec<RgbImage> {
    let files = result["content"].as_array().into_iter().flatten().filter_map(|block| block["data"].as_str());
    files.map(|file| image::load_from_memory(&BASE64_STANDARD.decode(file).unwrap()).unwrap().into_rgb8()).collect()
}

pub fn text_in(result: &Value) -> String {
    result["content"].as_array().into_iter().flatten().filter_map(|block| block["text"].as_str()).collect()
}

/// With `has_all_tools` it also has those for recording, which are not in its list by default.
fn command(name: Name, home: &Path, has_all_tools: bool) -> Command {
    let (browser, program) =
        (home.join("browser"), |path: &str| Command::new(tool(&format!("peers/node_modules/{path}"))));
    let mut command = match name {
        Name::Afterimage => Command::new(env!("CARGO_BIN_EXE_afterimage")),
        Name::Playwright => program(".bin/playwright-mcp"),
        Name::DevTools => program(".bin/chrome-devtools-mcp"),
        Name::AgentBrowser => program(&format!(
            "agent-browser/bin/agent-browser-linux-{}",
            if cfg!(target_arch = "aarch64") { "arm64" } else { "x64" }
        )),
    };
    let (flags, more) = match name {
        Name::Afterimage => ("--project .", ""),
        Name::Playwright => (
            "--headless --isolated --viewport-size 1280x720 --snapshot-mode none --codegen none --timeout-settle 0 --timeout-action 1000",
            "--caps devtools",
        ),
        Name::DevTools => (
            "--headless --isolated --viewport 1280x720 --no-page-id-routing --no-usage-statistics --no-performance-crux",
            "",
        ),
        Name::AgentBrowser => ("mcp", "--tools all"),
    };
    command.args(flags.split(' ')).args(more.split_whitespace().filter(|_| has_all_tools));
    if matches!(name, Name::Playwright | Name::DevTools) {
        command.arg(if name == Name::Playwright { "--executable-path" } else { "--executablePath" }).arg(&browser);
    }
    command.current_dir(home).env("HOME", home).env_remove("XDG_RUNTIME_DIR").env_remove("XDG_CACHE_HOME");
    command.env("AGENT_BROWSER_EXECUTABLE_PATH", &browser).env("AGENT_BROWSER_IDLE_TIMEOUT_MS", "300000");
    command.envs([("CHROME_DEVTOOLS_MCP_NO_UPDATE_CHECKS", "1"), ("CHROME_DEVTOOLS_MCP_NO_USAGE_STATISTICS", "1")]);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    command
}

/// A home with a browser that stays off the network, and with the system's ffmpeg where Playwright looks for its own.
pub fn home() -> tempfile::TempDir {
    let home = tempfile::tempdir().unwrap();
    let script = format!(
        "#!/bin/sh\n[ $(id -u) = 0 ] && set -- --no-sandbox \"$@\"\nexec '{}' --disable-background-networking --disable-component-update --disable-sync \"$@\"\n",
        chromium()
    );
    fs::write(home.path().join("browser"), script).unwrap();
    fs::set_permissions(home.path().join("browser"), fs::Permissions::from_mode(0o755)).unwrap();
    let folder = home.path().join(".cache/ms-playwright/ffmpeg-1013");
    fs::create_dir_all(&folder).unwrap();
    symlink(which::which("ffmpeg").unwrap(), folder.join("ffmpeg-linux")).unwrap();
    home
}

impl Contender {
    pub fn start(name: Name, home: tempfile::TempDir, has_all_tools: bool) -> Self {
        let mut child = command(name, home.path(), has_all_tools).spawn().expect("run tools/bench");
        let mut client = Client::over(child.stdout.take().unwrap(), child.stdin.take().unwrap(), home);
        client.child = Some(child);
        Self { name, client, button: "#go".into(), is_open: false }
    }

    fn attempt(&mut self, tool: &str, arguments: Value) -> Value {
        self.client.request("tools/call", json!({ "name": tool, "arguments": arguments }))
    }

    /// A call that fails would be counted as a miss, so it ends the benchmark instead.
    #[track_caller]
    fn call(&mut self, tool: &str, arguments: Value) -> Value {
        let result = self.attempt(tool, arguments);
        assert!(result["isError"] != true && result.get("content").is_some(), "{tool}: {result}");
        result
    }

    pub fn open(&mut self, url: &str) {
        let was_open = std::mem::replace(&mut self.is_open, true);
        match self.name {
            Name::Afterimage => {
                if was_open {
                    self.call("stop_buffer", json!({}));
                }
                self.call("start_buffer", json!({ "target": url }));
            }
            Name::Playwright => drop(self.call("browser_navigate", json!({ "url": url }))),
            Name::DevTools => {
                self.call("navigate_page", json!({ "url": url }));
                let snapshot = text_in(&self.call("take_snapshot", json!({})));
                let line = snapshot.lines().find(|line| line.contains("button \"Save\"")).unwrap();
                self.button = line.split_whitespace().next().unwrap().replace("uid=", "");
            }
            Name::AgentBrowser => {
                self.call("agent_browser_open", json!({ "url": url }));
                if !was_open
                    && self.attempt("agent_browser_set_viewport", json!({ "width": 1280, "height": 720 }))["isError"]
                        == true
                {
                    eprintln!("agent-browser keeps its own viewport.");
                }
            }
        }
    }

    pub fn click(&mut self) {
        let button = self.button.clone();
        match self.name {
            Name::Afterimage => self.call("native_click", json!({ "element": button })),
            Name::Playwright => self.call("browser_click", json!({ "target": button })),
            Name::DevTools => self.call("click", json!({ "uid": button })),
            Name::AgentBrowser => self.call("agent_browser_click", json!({ "selector": button })),
        };
    }

    /// A screenshot, or a verify.
    pub fn look(&mut self) -> Value {
        match self.name {
            Name::Afterimage => self.call("verify_from_buffer", json!({})),
            Name::Playwright => self.call("browser_take_screenshot", json!({ "type": "jpeg", "scale": "css" })),
            Name::DevTools => self.call("take_screenshot", json!({ "format": "jpeg" })),
            Name::AgentBrowser => self.call("agent_browser_screenshot", json!({ "format": "jpeg" })),
        }
    }

    /// A wait for a text that has gone runs out, which is no fault.
    pub fn await_text(&mut self) {
        match self.name {
            Name::Afterimage => Value::Null,
            Name::Playwright => self.attempt("browser_wait_for", json!({ "text": "Saved" })),
            Name::DevTools => self.attempt("wait_for", json!({ "text": ["Saved"], "timeout": 500 })),
            Name::AgentBrowser => {
                self.attempt("agent_browser_wait_for_text", json!({ "text": "Saved", "waitTimeoutMs": 500 }))
            }
        };
    }

    /// Clicks and looks in one call, between which no model can pause. `None` if it has no such call.
    pub fn click_and_look(&mut self) -> Option<Vec<RgbImage>> {
        let file = self.client.path("shot.jpg");
        let _ = fs::remove_file(&file);
        match self.name {
            Name::Afterimage => {
                return Some(images_in(&self.call("native_click", json!({ "element": "#go", "max_images": 4 }))));
            }
            Name::Playwright => {
                let code = format!(
                    "async page => {{ await page.click('#go'); await page.screenshot({{ path: {} }}) }}",
                    json!(file)
                );
                self.call("browser_run_code_unsafe", json!({ "code": code }))
            }
            Name::DevTools => return None,
            Name::AgentBrowser => self.call(
                "agent_browser_batch",
                json!({ "commands": [["click", "#go"], ["screenshot", file]], "extraArgs": ["--screenshot-format", "jpeg"] }),
            ),
        };
        Some(vec![image::load_from_memory(&fs::read(file).unwrap()).unwrap().into_rgb8()])
    }

    fn video(&self) -> PathBuf {
        self.client.path(if self.name == Name::Playwright { "video.webm" } else { "video.mp4" })
    }

    /// False for Afterimage, which always does.
    pub fn begin_recording(&mut self) -> bool {
        let video = self.video();
        [&video, &video.with_extension("contact-sheet.png")].iter().for_each(|old| drop(fs::remove_file(old)));
        match self.name {
            Name::Afterimage => return false,
            Name::Playwright => self.call(
                "browser_start_video",
                json!({ "filename": video, "fps": 60, "size": { "width": 1280, "height": 720 } }),
            ),
            Name::DevTools => self.call("screencast_start", json!({ "filePath": video })),
            // The default threshold of 5% is above a toast's share of the screen.
            Name::AgentBrowser => self.call(
                "agent_browser_record_start",
                json!({ "path": video, "fps": 60, "contactSheet": true, "contactSheetThreshold": 0.01 }),
            ),
        };
        true
    }

    /// Whether some frame of the video has the toast, and whether the contact sheet has it, if one is made.
    pub fn end_recording(&mut self) -> (bool, Option<bool>) {
        self.call(
            ["", "browser_stop_video", "screencast_stop", "agent_browser_record_stop"][self.name as usize],
            json!({}),
        );
        let mut ffmpeg = Command::new("ffmpeg");
        ffmpeg
            .args(["-v", "error", "-i"])
            .arg(self.video())
            .args("-fps_mode passthrough -s 320x180 -pix_fmt rgb24 -f rawvideo -".split(' '));
        let (mut child, mut frames) = (ffmpeg.stdout(Stdio::piped()).spawn().unwrap(), Vec::new());
        child.stdout.take().unwrap().read_to_end(&mut frames).unwrap();
        assert!(child.wait().unwrap().success() && !frames.is_empty(), "the video of {} is empty", self.name.title());
        // A video's colours are off by more than a screenshot's, and a sheet's frames are small.
        let green = |rgb: &[u8]| {
            rgb.chunks(3).filter(|pixel| pixel.iter().zip(GREEN).all(|(own, level)| own.abs_diff(level) < 35)).count()
        };
        let sheet = image::open(self.video().with_extension("contact-sheet.png"))
            .ok()
            .map(|sheet| green(&sheet.into_rgb8()) > 500);
        (frames.chunks(320 * 180 * 3).any(|frame| green(frame) > 500), sheet)
    }

    /// Its own processes, without the browser's.
    pub fn processes(&self) -> Vec<u32> {
        let daemon = fs::read_to_string(self.client.path(".agent-browser/default.pid"))
            .ok()
            .and_then(|pid| pid.trim().parse().ok());
        let is_own = |command: &str| {
            command.starts_with("node") || command.starts_with("sh ") || command.starts_with("/bin/sh ")
        };
        let children =
            descendants(self.client.pid()).into_iter().filter(|child| is_own(&child.command)).map(|child| child.pid);
        let daemon = daemon.filter(|pid| running().iter().any(|process| process.pid == *pid));
        [self.client.pid()].into_iter().chain(children).chain(daemon).collect()
    }
}

impl Drop for Contender {
    fn drop(&mut self) {
        // Its daemon would outlive it.
        if self.is_open && self.name == Name::AgentBrowser {
            self.attempt("agent_browser_close", json!({}));
        }
        self.client.close_input();
        let mut child = self.client.child.take().unwrap();
        let _ = child.wait();
    }
}
