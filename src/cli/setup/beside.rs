//! `setup --beside`: makes another driver's browser open a port that we can attach to, and adds the hooks.

use std::path::Path;

use clap::ValueEnum;
use jsonc_parser::cst::{CstArray, CstInputValue};
use serde_json::Value;

use super::edit::Edit;
use super::hosts::{self, Host};
use crate::config::Settings;
use crate::config::beside::{Beside, Driver};
use crate::model::{Error, Result};

const HOOKS: &str = include_str!("../../../hooks/hooks.json");
const PORT_FLAG: &str = "--remote-debugging-port=";
/// Playwright MCP takes a browser's arguments only from a file.
const PLAYWRIGHT_FILE: &str = ".playwright/afterimage.json";

pub struct Arranged {
    pub beside: Beside,
    /// What the user has to do, where no file could be changed.
    pub remark: Option<String>,
}

/// `target` is the project's own.
pub fn arrange(
    project: &Path,
    driver: Driver,
    current: &Settings,
    target: Option<&str>,
    edits: &mut Vec<Edit>,
) -> Result<Arranged> {
    if driver == Driver::MobileMcp {
        let target =
            target.filter(|target| target.starts_with("android") || target.starts_with("ios")).unwrap_or("android");
        return Ok(Arranged { beside: Beside { driver, target: Some(target.into()) }, remark: None });
    }
    if driver == Driver::AgentBrowser {
        let remark = cfg!(windows).then(|| "On Windows the hooks cannot find agent-browser's browser.".into());
        return Ok(Arranged { beside: Beside { driver, target: None }, remark });
    }
    // Two projects may run at once, so each has a port of its own. Its name is the same on every machine.
    let known = current.beside().ok().flatten().and_then(|beside| beside.target?.strip_prefix("cdp:")?.parse().ok());
    let hash = xxhash_rust::xxh3::xxh3_64(project.file_name().unwrap_or_default().as_encoded_bytes());
    let mut port: u16 = known.unwrap_or(9300 + (hash % 600) as u16);
    let mut remark = None;
    if !in_hosts_files(project, driver, &mut port, edits)? {
        let flags = flags_for(project, driver, &[], &mut port, edits)?.join(" ");
        remark =
            Some(format!("None of the project's files names the {driver} server. Add this to its arguments: {flags}"));
    }
    Ok(Arranged { beside: Beside { driver, target: Some(format!("cdp:{port}")) }, remark })
}

/// Whether one of `words` names a browser's port already, which then is the one to use.
fn takes_port<'a>(mut words: impl Iterator<Item = &'a str>, port: &mut u16) -> bool {
    let named = |word: &str| {
        let address = word.split_once("127.0.0.1:").or(word.split_once("localhost:")).or(word.split_once(PORT_FLAG))?.1;
        address.trim().split('/').next()?.parse().ok().filter(|&port| port > 0)
    };
    words.find_map(named).map(|named| *port = named).is_some()
}

fn words(list: &CstArray) -> Vec<String> {
    list.to_serde_value().and_then(|list| serde_json::from_value(list).ok()).unwrap_or_default()
}

/// Returns whether one of them has an entry for the driver.
fn in_hosts_files(project: &Path, driver: Driver, port: &mut u16, edits: &mut Vec<Edit>) -> Result<bool> {
    let names: &[&str] =
        if driver == Driver::Playwright { &["@playwright/mcp", "playwright-mcp"] } else { &["chrome-devtools-mcp"] };
    let mut is_found = false;
    // A file of the user's serves other projects too, whose browsers would all want this port.
    for host in Host::value_variants().iter().filter(|host| !matches!(host, Host::Codex | Host::ClaudeDesktop)) {
        let path = host.file(project)?;
        let root = hosts::json(Edit::of(edits, &path)?)?;
        let entries = root.object_value().and_then(|all| all.object_value(host.list())).map(|all| all.properties());
        for entry in entries.into_iter().flatten().filter_map(|entry| entry.object_value()) {
            let is_its = names.iter().any(|name| entry.to_string().contains(name));
            if let Some(arguments) = is_its.then(|| entry.array_value_or_create("args")).flatten() {
                flags_for(project, driver, &words(&arguments), port, edits)?
                    .into_iter()
                    .for_each(|flag| drop(arguments.append(flag.into())));
                is_found = true;
            }
        }
        if is_found {
            Edit::of(edits, &path)?.change(root.to_string(), &format!("a debugging port for {driver}'s browser"));
        }
    }
    Ok(is_found)
}

/// What the driver's `arguments` lack.
fn flags_for(
    project: &Path,
    driver: Driver,
    arguments: &[String],
    port: &mut u16,
    edits: &mut Vec<Edit>,
) -> Result<Vec<String>> {
    let value_of = |flags: &[&str]| {
        let is_flag = |word: &str| flags.iter().any(|flag| word.to_lowercase().replace('-', "") == *flag);
        let joined = arguments
            .iter()
            .find_map(|word| word.split_once('=').filter(|(flag, _)| is_flag(flag)).map(|(_, value)| value));
        joined.or(arguments.windows(2).find(|pair| is_flag(&pair[0])).map(|pair| &*pair[1]))
    };
    let own_port = arguments.iter().map(String::as_str).filter(|word| word.contains(PORT_FLAG));
    if takes_port(value_of(&["cdpendpoint", "browserurl", "wsendpoint"]).into_iter().chain(own_port), port) {
        return Ok(Vec::new());
    }
    if driver == Driver::ChromeDevtools {
        return Ok(vec![format!("--chrome-arg={PORT_FLAG}{port}")]);
    }
    if value_of(&["browser"]).is_some_and(|browser| ["firefox", "webkit"].contains(&browser)) {
        return Err(Error::new("Playwright MCP is set to a browser that nothing else can attach to.")
            .next("Set its --browser to chrome."));
    }
    let named = value_of(&["config"]);
    let edit = Edit::of(edits, &project.join(named.unwrap_or(PLAYWRIGHT_FILE)))?;
    let root = hosts::json(edit)?;
    let options = root
        .object_value_or_create()
        .and_then(|all| all.object_value_or_create("browser")?.object_value_or_create("launchOptions"));
    let list = options.and_then(|options| options.array_value_or_create("args"));
    let list = list.ok_or_else(|| hosts::damaged(edit, "`browser.launchOptions.args` is not a list"))?;
    if !takes_port(words(&list).iter().map(String::as_str).filter(|word| word.starts_with(PORT_FLAG)), port) {
        list.append(format!("{PORT_FLAG}{port}").into());
    }
    edit.change(root.to_string(), "a debugging port for Playwright's browser");
    Ok(if named.is_some() { Vec::new() } else { vec!["--config".into(), PLAYWRIGHT_FILE.into()] })
}

/// The plugin's hooks, for a server that is registered without it.
pub fn add_hooks(project: &Path, edits: &mut Vec<Edit>) -> Result<()> {
    let edit = Edit::of(edits, &project.join(".claude/settings.json"))?;
    let (root, ours) = (
        hosts::json(edit)?,
        serde_json::from_str::<Value>(&HOOKS.replace("plugin:afterimage:", "")).unwrap_or_default(),
    );
    for (event, matchers) in ours["hooks"].as_object().into_iter().flatten() {
        let list = root
            .object_value_or_create()
            .and_then(|all| all.object_value_or_create("hooks")?.array_value_or_create(event));
        let list = list.ok_or_else(|| hosts::damaged(edit, "`hooks` is not a table of lists"))?;
        if !list.to_string().contains("\"afterimage\"") {
            matchers.as_array().into_iter().flatten().for_each(|matcher| drop(list.append(input(matcher))));
        }
    }
    edit.change(root.to_string(), "the hooks that mark the other driver's actions");
    Ok(())
}

/// The hooks have only objects, lists and texts.
fn input(value: &Value) -> CstInputValue {
    match value {
        Value::Object(fields) => {
            CstInputValue::Object(fields.iter().map(|(key, value)| (key.clone(), input(value))).collect())
        }
        Value::Array(items) => CstInputValue::Array(items.iter().map(input).collect()),
        other => other.as_str().unwrap_or_default().into(),
    }
}
