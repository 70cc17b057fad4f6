//! The prompts, which are also the plugin's commands.

use regex::Regex;
use serde_json::{Value, json};

use crate::harness::Client;

fn text(client: &mut Client, name: &str, arguments: Value) -> String {
    let prompt = client.request("prompts/get", json!({ "name": name, "arguments": arguments }));
    prompt["messages"][0]["content"]["text"].as_str().or(prompt["error"]["message"].as_str()).unwrap().to_owned()
}

#[test]
fn each_file_is_served_and_names_only_tools_and_arguments_that_exist() {
    let mut client = Client::start();
    let (tools, prompts) = (client.request("tools/list", json!({})), client.request("prompts/list", json!({})));
    let (call, word) = (Regex::new(r"`(\w+)\(([^)]*)\)`").unwrap(), Regex::new(r"\b[a-z]+(_[a-z]+)+\b").unwrap());
    let is_of_a_test = |word: &str| include_str!("../../docs/test.schema.json").contains(&format!("\"{word}\":"));
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tools/commands");
    assert_eq!(prompts["prompts"].as_array().unwrap().len(), std::fs::read_dir(folder).unwrap().count());
    for prompt in prompts["prompts"].as_array().unwrap() {
        let name = prompt["name"].as_str().unwrap();
        let required = prompt["arguments"].as_array().unwrap().iter().filter(|argument| argument["required"] == true);
        let text =
            text(&mut client, name, required.map(|argument| (argument["name"].as_str().unwrap(), "x")).collect());
        let file = std::fs::read_to_string(format!("{folder}/{}.md", name.replace("-tool-reader", ""))).unwrap();
        assert!(file.trim_end().ends_with(text.split_once('\n').unwrap().1) && !text.contains('$'), "{name}");
        assert!(call.is_match(&text), "{name}");
        for (_, [tool, arguments]) in call.captures_iter(&text).map(|found| found.extract()) {
            let listed = tools["tools"].as_array().unwrap().iter().find(|own| own["name"] == tool);
            let known = &listed.unwrap_or_else(|| panic!("{name} names {tool}"))["inputSchema"]["properties"];
            assert!(
                arguments.split_terminator(", ").all(|argument| known.get(argument).is_some()),
                "{name}: {tool}({arguments})"
            );
        }
        assert_eq!(
            word.find_iter(&call.replace_all(&text, "")).map(|found| found.as_str()).find(|word| !is_of_a_test(word)),
            None,
            "{name} names it unchecked"
        );
    }
}

#[test]
fn the_setup_prompt_has_only_flags_of_the_command() {
    let mut client = Client::start();
    let (prompts, help) = (client.request("prompts/list", json!({})), client.run(&["setup", "--help"]).1);
    let setup = prompts["prompts"].as_array().unwrap().iter().find(|prompt| prompt["name"] == "setup").unwrap();
    for argument in setup["arguments"].as_array().unwrap() {
        assert!(help.contains(&format!("--{}", argument["name"].as_str().unwrap())), "{argument}");
    }
}

#[test]
fn arguments_arrive_by_name() {
    let mut client = Client::start();
    for (name, arguments, words) in [
        (
            "verify-tool",
            json!({ "task": "login", "target": "cargo run", "detailed": "true", "check-todos": "false" }),
            "wrote: login --target \"cargo run\" --detailed\n",
        ),
        ("verify-tool", json!({}), "needs `task`"),
        ("capture", json!({ "taget": "x" }), "It takes: target"),
        ("runtest", json!({}), "Did you mean run-test?"),
    ] {
        let text = text(&mut client, name, arguments);
        assert!(text.contains(words), "{text}");
    }
}
