//! YAML tests on programs that were not written for them. Each passes when healthy, and fails in each way that it is broken.

use serde_json::json;

use crate::harness::display::Display;
use crate::harness::{Client, fixture, free_port, tool};
use crate::health::check_file;

#[test]
fn vim_passes_only_when_it_saves_and_quits_well() {
    let steps = "wait_for: notes.txt, type: iHello, press: escape, type: {text: ':w', submit: true}, \
                 {verify_contains: written, timeout: 3s}, type: {text: ':q', submit: true}";
    let mut client = Client::start();
    for (script, failure) in [
        ("", ""),
        ("autocmd BufWriteCmd * echoerr 'The disk is full'", "did not appear"),
        ("autocmd BufWritePost * call system('kill -KILL ' . getpid())", "crashed"),
        ("autocmd VimLeave * sleep 300m | call system('kill -KILL ' . getpid())", "crashed"),
        ("autocmd QuitPre * cquit 3", "exit code 3"),
    ] {
        client.put("broken.vim", script);
        let config = json!({ "target": "tui:vim --clean -n -S broken.vim notes.txt" });
        check_file(&mut client, &config, &[(steps, failure)]);
    }
}

fn electron(fault: &str) -> serde_json::Value {
    let (port, program, app) = (free_port(), tool("electron/bin/electron"), fixture("orders/electron/main.js"));
    let flags = format!("--no-sandbox --disable-gpu --disable-background-networking --remote-debugging-port={port}");
    json!({ "target": format!("cdp:{port}"), "launch": format!("'{program}' {flags} '{app}'"), "env": [format!("FAULT={fault}")] })
}

#[test]
fn an_electron_app_passes_only_when_both_its_processes_are_healthy() {
    const SAVE: &str = "tap: Save, verify_contains: Order stored";
    let display = Display::start(true);
    let mut client = display.client();
    let again = format!("launch_app, {SAVE}, tap: Quit");
    check_file(&mut client, &electron(""), &[(SAVE, ""), ("tap: Quit, verify_exit: 0", ""), (&again, "")]);
    for (fault, steps, failure) in [
        ("missing page", "wait: 1", "The start page did not load"),
        ("exception at the start", SAVE, "No settings"),
        ("rejection", SAVE, "The list was not updated"),
        ("page crash", SAVE, "the page crashed"),
        ("main crash", SAVE, "crashed"),
        ("main exception", SAVE, "stopped answering"),
        ("exit code", "tap: Quit", "exit code 3"),
    ] {
        check_file(&mut client, &electron(fault), &[(steps, failure)]);
    }
}

#[test]
fn no_text_is_absent_while_an_electron_app_shows_a_native_dialog() {
    let display = Display::start(true);
    // Without DISPLAY the server cannot list the app's windows, as when a host withholds it.
    for knows_display in [true, false] {
        for (fault, status) in [("", "absent"), ("native dialog", "unavailable")] {
            let mut config = electron(fault);
            let mut client = if knows_display { display.client() } else { Client::start() };
            if !knows_display {
                let launch = config["launch"].as_str().unwrap();
                config["launch"] = json!(format!("DISPLAY={} {launch}", display.name()));
            }
            client.call("start_buffer", config);
            client.click("Save");
            client.verify(json!({ "wait_text": "No connection", "timeout_ms": 3000 })).has("text_status", status);
        }
    }
}

/// Gitea with the user `ada`. `footer` is HTML that it adds to each page, and `afterwards` runs beside it.
fn gitea(client: &Client, footer: &str, afterwards: &str) -> serde_json::Value {
    let (port, folder) = (free_port(), client.path("gitea"));
    let settings = format!(
        "I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true\n[server]\nHTTP_ADDR = 127.0.0.1\nHTTP_PORT = {port}\n\
         ROOT_URL = http://127.0.0.1:{port}/\nOFFLINE_MODE = true\nDISABLE_SSH = true\n[database]\nDB_TYPE = sqlite3\n\
         [security]\nINSTALL_LOCK = true\n[cron.update_checker]\nENABLED = false\n"
    );
    let is_new = !folder.exists();
    client.put("gitea/app.ini", settings);
    client.put("gitea/custom/templates/custom/footer.tmpl", footer);
    let program = format!("'{}' -w '{1}' -c '{1}/app.ini'", tool("gitea/bin/gitea"), folder.display());
    if is_new {
        let user = "--username ada --password Tr0ub4dor-3 --email ada@example.com --must-change-password=false";
        let script = format!("{program} migrate && {program} admin user create {user}");
        let made = std::process::Command::new("sh").args(["-c", &script]).output().unwrap();
        assert!(made.status.success(), "{made:?}");
    }
    let _ = std::fs::remove_file(client.path("seen.png"));
    json!({ "target": format!("127.0.0.1:{port}/user/login"), "launch": format!("{program} web & {afterwards}") })
}

#[test]
fn gitea_passes_only_when_a_profile_is_really_saved() {
    const STEPS: &str = "tap: Username or Email Address, type: ada, tap: Password, type: {text: Tr0ub4dor-3, submit: true}, \
        wait_for: Repositories, open_url: /user/settings, tap: Location, type: London, tap: Update Profile, \
        {verify_contains: profile has been updated, timeout: 4s}, verify_no_element: Internal Server Error, \
        save_screenshot: seen.png";
    let on_submit = |script: &str| {
        format!(
            "<script>if (location.pathname == '/user/settings') addEventListener('submit', (e) => {{ {script} }}, true)</script>"
        )
    };
    let mut client = Client::start();
    for (footer, afterwards, failure) in [
        (String::new(), "wait", ""),
        (on_submit("e.preventDefault(); e.stopPropagation()"), "wait", "did not appear"),
        (on_submit("null.x"), "wait", "TypeError"),
        (String::new(), "until test -e seen.png; do sleep 0.05; done; kill -KILL $!; wait $!", "`launch` ended"),
    ] {
        let config = gitea(&client, &footer, afterwards);
        check_file(&mut client, &config, &[(STEPS, failure)]).omits("Tr0ub4dor");
    }
    let refuse = "import sqlite3, sys; sqlite3.connect(sys.argv[1]).execute(\"CREATE TRIGGER full BEFORE UPDATE OF location \
                  ON user BEGIN SELECT RAISE(ABORT, 'disk full'); END\")";
    let database = client.path("gitea/data/gitea.db");
    assert!(std::process::Command::new("python3").args(["-c", refuse]).arg(database).status().unwrap().success());
    let config = gitea(&client, "", "wait");
    check_file(&mut client, &config, &[(STEPS, "did not appear")]).says("500 Internal Server Error");
}
