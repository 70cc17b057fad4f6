//! `serve --http`, with the official client.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpStream;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::harness::processes::signal;
use crate::harness::{Client, node, wait_until};

const TOKEN: &str = "Zq-token-4471";

fn status_of(address: &str, headers: &str) -> String {
    let mut stream = TcpStream::connect(address).unwrap();
    write!(stream, "POST /mcp HTTP/1.1\r\n{headers}\r\nContent-Length: 0\r\n\r\n").unwrap();
    BufReader::new(stream).lines().next().unwrap().unwrap()[9..12].into()
}

#[test]
fn it_needs_the_token_and_keeps_two_clients_apart() {
    let mut client = Client::start();
    let (code, _, errors) = client.run(&["serve", "--http", "0"]);
    assert!(code == 2 && errors.contains("AFTERIMAGE_TOKEN is not set"), "{errors}");

    let mut command = Command::new(env!("CARGO_BIN_EXE_afterimage"));
    command.args(["serve", "--http", "0", "--project"]).arg(client.path("")).env("AFTERIMAGE_TOKEN", TOKEN);
    let mut server = command.stderr(Stdio::piped()).spawn().unwrap();
    let mut log = BufReader::new(server.stderr.take().unwrap()).lines();
    // The client ends whichever server it holds, also if the test fails.
    let mut replaced = client.child.replace(server).unwrap();
    client.close_input();
    replaced.wait().unwrap();
    let line = log.next().unwrap().unwrap();
    let url = line.rsplit(' ').next().unwrap();
    let address = url.trim_start_matches("http://").trim_end_matches("/mcp");
    assert!(address.starts_with("127.0.0.1:"), "{line}");

    let bearer = format!("Authorization: Bearer {TOKEN}");
    assert_eq!(status_of(address, "Host: localhost"), "401");
    assert_eq!(status_of(address, &format!("Host: other.example\r\n{bearer}")), "403");
    assert_eq!(status_of(address, &format!("Host: localhost\r\nOrigin: https://other.example\r\n{bearer}")), "403");

    let output = node("clients.cjs").args([url, TOKEN]).output().unwrap();
    let seen: Value = serde_json::from_slice(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"));
    let (one, other) = (json!({ "tally": [1, 1], "hasImage": true }), json!({ "tally": [1, 0], "hasImage": true }));
    // The second stream is asked for after a cancelled call.
    assert_eq!(seen, json!({ "unstarted": true, "one": one, "other": other, "leaked": false, "streams": [200, 405] }));

    let is_running =
        |name: &str| Path::new("/proc").join(std::fs::read_to_string(client.path(name)).unwrap().trim()).exists();
    wait_until("the closed session's command has ended", || !is_running("one.pid"));
    assert!(is_running("other.pid"));
    signal(client.pid(), "TERM");
    wait_until("the other has ended with the server", || !is_running("other.pid"));
}
