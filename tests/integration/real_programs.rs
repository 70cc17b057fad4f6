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
    json!({ "target": format!("cdp:{port}"), "launch": format!("'{program}' {flags} '{app}'"), "env": { "FAULT": fault } })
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
