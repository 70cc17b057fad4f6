//! No password reaches a reply, stdout, stderr or a file, by whichever way it came.

use std::path::Path;

use serde_json::{Value, json};

use crate::harness::{Client, Reply, Site};
#[cfg(target_os = "linux")]
use crate::harness::{fixture, wait_until};

/// A server, and all that it has said.
struct Witness {
    client: Client,
    said: String,
}

impl Witness {
    fn start() -> Self {
        Self::of(Client::start())
    }

    fn of(client: Client) -> Self {
        Self { client, said: String::new() }
    }

    /// A refusal is kept too, since errors quote what they were given.
    fn ask(&mut self, tool: &str, arguments: Value) -> Reply {
        let id = self.client.begin(tool, arguments);
        let reply = self.client.finish(id);
        self.said += &format!("{}\n{}\n", reply.text, reply.data);
        reply
    }

    #[track_caller]
    fn call(&mut self, tool: &str, arguments: Value) -> Reply {
        let reply = self.ask(tool, arguments);
        assert!(!reply.is_error, "{tool} failed: {}", reply.text);
        reply
    }

    /// Makes a check, a capture and a report, and keeps the buffer: one of each file that there is.
    fn store_everything(&mut self) {
        let check = self.call("verify_from_buffer", json!({ "expected": "it works", "timeout_ms": 0 }));
        self.call("list_elements", json!({}));
        self.call("list_targets", json!({}));
        self.call("record_verdicts", json!({ "verdicts": [{ "id": check.data["check"], "status": "fail" }] }));
        self.call("stop_buffer", json!({ "keep": true }));
    }

    /// `core` is a run of letters and digits in the secret, which no escaping changes.
    #[track_caller]
    fn assert_clean(&self, core: &str) {
        assert!(!self.said.contains(core), "{core} is in a reply:\n{}", self.said);
        assert!(assert_files_lack(self.client.project.path(), core) > 0, "nothing was stored");
    }
}

/// Returns how many files it has searched. The tests' own files are the user's.
#[track_caller]
fn assert_files_lack(folder: &Path, core: &str) -> usize {
    let files = walkdir::WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    let files: Vec<_> = files.filter(|file| file.path().extension().is_none_or(|end| end != "yaml")).collect();
    for path in files.iter().map(walkdir::DirEntry::path) {
        let text = format!("{} {}", path.display(), String::from_utf8_lossy(&std::fs::read(path).unwrap()));
        assert!(!text.contains(core), "{core} is in {}", text.chars().take(3000).collect::<String>());
    }
    files.len()
}

/// A secret with characters that need escaping around a core that does not.
fn random_secret(random: &mut fastrand::Rng) -> (String, String) {
    const AWKWARD: [&str; 14] = ["\"", "'", "\\", "<", ">", "&", "%", " x", "+", "/", "ü", "漢", "$", "#"];
    let core: String = std::iter::repeat_with(|| random.alphanumeric()).take(10).collect();
    let mut edge = || (0..random.usize(1..4)).map(|_| AWKWARD[random.usize(..AWKWARD.len())]).collect::<String>();
    (format!("a{}{core}{}z", edge(), edge()), core)
}

const LEAKY_PAGE: &str = r#"<input id=p type=password aria-label=Password><button onclick="leak(p.value)">Go</button>
    <script>function leak(password) {
      say(`You sent ${password}`); toast(`${'Long '.repeat(38)}${password}`, 200);
      document.title = password; p.dataset.last = password;
      console.error(JSON.stringify({ password }), btoa(unescape(encodeURIComponent(password))));
      fetch(`/api?code=500&password=${encodeURIComponent(password)}`);
      history.pushState(0, '', `?${new URLSearchParams({ password })}`);
      setTimeout(() => { throw new Error(password) });
    }</script>"#;

#[test]
fn random_secrets_pass_through_pages_labels_and_terminals_and_end_up_nowhere() {
    let (mut random, site, mut witness) = (fastrand::Rng::with_seed(13), Site::start(), Witness::start());
    for _ in 0..3 {
        let (secret, core) = random_secret(&mut random);
        witness.call("start_buffer", json!({ "target": site.page(LEAKY_PAGE) }));
        witness.call("act", json!({ "action": "fill", "element": "Password", "text": secret }));
        witness.call("mark_action", json!({ "label": format!("log in with {secret}") }));
        let wait = json!({ "element": "Go", "wait_text": format!("You sent {secret}"), "expected": secret });
        witness.call("native_click", wait).has("text_status", "appeared").says("You sent •••");
        witness.ask("native_click", json!({ "element": format!("{secret} missing"), "timeout_ms": 0 }));
        witness.call("capture_on_event", json!({ "events": ["interval:50msx1"] }));
        witness.store_everything();
        witness.assert_clean(&core);

        let (secret, core) = random_secret(&mut random);
        let program = r#"stty -echo; printf 'Password: '; read -r p; printf '\n%070d %s\n' 0 "$p"; echo Bye; cat"#;
        witness.call("start_buffer", json!({ "target": format!("tui:{program}") }));
        witness.call("verify_from_buffer", json!({ "wait_text": "Password:" }));
        witness.call("act", json!({ "action": "type", "text": format!("{secret}\n"), "wait_text": "Bye" })).says("•••");
        witness.store_everything();
        witness.assert_clean(&core[..6]);
        witness.assert_clean(&core[4..]);
    }
}

#[test]
fn the_password_of_a_url_is_masked_wherever_it_is_printed() {
    let (mut random, mut witness) = (fastrand::Rng::with_seed(7), Witness::start());
    for scheme in ["http", "postgres", "amqps"] {
        let (_, core) = random_secret(&mut random);
        witness.call("start_buffer", json!({ "target": format!("cli:echo Using {scheme}://me:{core}@localhost/db") }));
        witness.call("verify_from_buffer", json!({})).says("localhost/db");
        witness.store_everything();
        let launch = format!("echo Cannot reach {scheme}://me:{core}@localhost/db >&2; exit 1");
        let target = format!("127.0.0.1:{}", crate::harness::free_port());
        witness.ask("start_buffer", json!({ "target": target, "launch": launch })).says("Cannot reach");
        witness.assert_clean(&core);
    }
}

#[test]
fn a_file_that_named_a_password_before_it_was_typed_is_masked_afterwards() {
    let (site, mut witness) = (Site::start(), Witness::start());
    witness.call("start_buffer", json!({ "target": site.url("cases/secrets/repeats-password.html") }));
    witness.client.call("mark_action", json!({ "label": "about to type Tr0ub4dor" }));
    witness.client.verify(json!({ "expected": "an empty form", "timeout_ms": 0 }));
    witness.call("act", json!({ "action": "fill", "element": "Pw", "text": "Tr0ub4dor" }));
    witness.store_everything();
    witness.assert_clean("Tr0ub4dor");
}

#[test]
fn a_failing_test_shows_no_password_in_its_output_or_its_reports() {
    let (site, client) = (Site::start(), Client::start());
    let steps = r#"[tap: Pw, type: 'ab"cdefg', tap: Go, {verify_no_element: You sent, timeout: 200ms}]"#;
    let target = site.url("cases/secrets/repeats-password.html");
    client.put("t.yaml", format!("config: {{target: '{target}'}}\ntests: [{{name: A, steps: {steps}}}]"));
    for arguments in [&["run", "t.yaml"][..], &["run", "t.yaml", "--json"]] {
        let (code, out, errors) = client.run(arguments);
        assert!(
            code == 1 && out.contains("You sent •••") && !format!("{out}{errors}").contains("cdefg"),
            "{out}{errors}"
        );
        assert!(assert_files_lack(client.project.path(), "cdefg") > 2);
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_password_that_is_typed_before_its_prompt_is_masked_and_a_command_is_not() {
    let mut witness = Witness::start();
    witness.call("start_buffer", json!({ "target": format!("tui:sh '{}'", fixture("cases/secrets/late-prompt.sh")) }));
    let typing = json!({ "action": "type", "text": "Tr0ub4dor\n", "wait_text": "welcome", "expected": "logged in" });
    witness.call("act", typing).has("text_status", "appeared");
    witness.store_everything();
    witness.assert_clean("Tr0ub4dor");

    witness.call("start_buffer", json!({ "target": "tui:sleep 1; read -r name; echo \"Hello $name\"; cat" }));
    witness.call("act", json!({ "action": "type", "text": "Margaret\n", "wait_text": "Hello" })).says("Hello Margaret");
}

#[cfg(target_os = "linux")]
#[test]
fn a_password_that_another_client_types_is_masked() {
    use crate::harness::others::Listener;
    let site = Site::start();
    let browser = Listener::chrome(&site.url("cases/secrets/logs-password.html"), &[]);
    let (mut witness, mut typist) = (Witness::start(), Client::start());
    let target = json!({ "target": format!("cdp:{}", browser.port), "window": "logs-password" });
    witness.call("start_buffer", target.clone());
    typist.call("start_buffer", target);
    typist.call("act", json!({ "action": "type", "element": "Pw", "text": "Tr0ub4dor" }));
    wait_until("the page's error is told", || witness.call("verify_from_buffer", json!({})).text.contains("•••"));
    witness.store_everything();
    witness.assert_clean("Tr0ub");
}

#[cfg(target_os = "linux")]
#[test]
fn nothing_that_is_typed_into_an_app_without_an_accessibility_tree_is_shown() {
    let display = crate::harness::display::Display::start(true);
    let mut witness = Witness::of(display.client());
    witness.call("start_buffer", json!({ "target": "window:Plain", "launch": "xterm -T Plain -e cat" }));
    witness.call("act", json!({ "action": "type", "text": "Tr0ub4dor", "expected": "it is typed" }));
    witness.call("stop_buffer", json!({ "keep": true }));
    witness.assert_clean("Tr0ub4dor");
}
