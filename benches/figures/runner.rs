//! What the YAML runner adds to a step, beside the same step as a tool call.

use serde_json::json;

use crate::harness::{Client, Site};
use crate::meter::{median, row, time};

const STEPS: usize = 40;
const PAGE: &str = "<button onclick=\"count.textContent = 'Count ' + ++clicks\">Add</button><p id=count>Count 0<script>clicks = 0</script>";

pub fn overhead() {
    let (mut client, site) = (Client::start(), Site::start());
    let target = site.page(PAGE);
    let cases = [
        ("tap", "tap: Add", "native_click", json!({ "element": "Add" })),
        ("press", "press: Shift+A", "act", json!({ "action": "press", "text": "Shift+A" })),
        ("verify_text", "verify_text: {element: Count, contains: '0'}", "list_elements", json!({ "query": "Count" })),
    ];
    for (name, step, tool, arguments) in cases {
        client.put(
            "t.yaml",
            format!("setup: [verify_no_element: x]\ntests: [{{name: a, steps: [{}]}}]", vec![step; STEPS].join(", ")),
        );
        let mut turn = || {
            let run = client.run_test(json!({ "path": "t.yaml", "target": target }));
            let in_test = run.has("state", "passed").data["tests"][0]["duration_ms"].as_f64().unwrap();
            client.call("start_buffer", json!({ "target": target }));
            let by_calls = time(|| (0..STEPS).for_each(|_| drop(client.call(tool, arguments.clone()))));
            client.call("stop_buffer", json!({}));
            [in_test, by_calls].map(|took| took / STEPS as f64)
        };
        let turns: Vec<[f64; 2]> = (0..5).map(|_| turn()).collect();
        let [in_test, by_calls] = [0, 1].map(|side| median(turns.iter().map(|turn| turn[side])));
        row(
            &format!("a `{name}` step"),
            format!("{in_test:.1} ms"),
            format!("{:+.1} ms on `{tool}`", in_test - by_calls),
        );
    }
    let steps = format!("{0}verify_screen: Nine, {0}verify_screen: Eighteen", "tap: Add, ".repeat(9));
    client.put("t.yaml", format!("tests: [{{name: a, steps: [{steps}]}}]"));
    let (mut reply, mut calls) = (client.call("run_test", json!({ "path": "t.yaml", "target": target })), 1);
    while reply.data["state"] != "passed" {
        let status = reply.data["check"].as_str().map(|_| "pass");
        reply = client
            .call("run_test", json!({ "run": reply.data["run"], "check": reply.data["check"], "status": status }));
        calls += 1;
    }
    row(
        "a test of 20 steps, two of them `verify_screen`",
        format!("{calls} tool calls"),
        "20 without the runner".into(),
    );
}
