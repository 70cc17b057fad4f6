//! What comes from a page's scripts: our own script's worlds and reports, and the page's errors.

use serde_json::Value;

use super::browser::Browser;
use super::events::update;
use super::reports::Job;
use super::tabs::World;
use crate::adapter::Observation;
use crate::adapter::web::page;
use crate::adapter::web::wire::text_of;
use crate::model::{Event, EventKind, Fault, Moment};

pub fn on_runtime(browser: &Browser, session: &str, name: &str, params: &Value) {
    let is_named = |world: &World| world.session == session && params["executionContextId"] == world.context;
    // A tab that is attached to repeats its old errors, which must keep their age.
    let at = params["timestamp"]
        .as_f64()
        .filter(|_| browser.emulation.is_none())
        .map_or_else(Moment::now, |at| browser.clock.moment(at));
    let error = |text: String| Event::new(at, EventKind::ConsoleError, text);
    let is_recorded = browser.tabs.borrow().is_recorded(session);
    match name {
        "executionContextCreated" if params["context"]["name"] == browser.world_name => {
            let frame = text_of(&params["context"]["auxData"]["frameId"]);
            // Sessions report in no common order, so only a world of the same one is known to be older.
            forget_worlds(browser, |world| world.frame == frame && world.session == session);
            browser.tabs.send_modify(|tabs| {
                tabs.worlds_made += 1;
                let context = params["context"]["id"].as_i64().unwrap_or_default();
                tabs.worlds.push(World {
                    serial: tabs.worlds_made,
                    session: session.into(),
                    context,
                    frame: frame.into(),
                });
            });
        }
        "executionContextDestroyed" => forget_worlds(browser, is_named),
        "executionContextsCleared" => forget_worlds(browser, |world| world.session == session),
        "bindingCalled" => {
            let world = browser.tabs.borrow().worlds.iter().find(|world| is_named(world)).cloned();
            if let (Some(world), Ok(report)) = (world, serde_json::from_str(text_of(&params["payload"]))) {
                on_report(browser, world, report);
            }
        }
        "consoleAPICalled" if is_recorded && matches!(text_of(&params["type"]), "error" | "assert") => {
            let words: Vec<String> = params["args"].as_array().into_iter().flatten().map(describe_value).collect();
            browser.sink.event(error(page::format_message(&words)));
        }
        // In a browser of our own every tab is the app's, such as the one behind a pop-up.
        "exceptionThrown" if is_recorded || browser.emulation.is_some() => {
            let details = &params["exceptionDetails"];
            let what = details.get("exception").map_or_else(|| text_of(&details["text"]).to_owned(), describe_value);
            let file = text_of(&details["url"]).split('?').next().and_then(|path| path.rsplit('/').next());
            let place = file.filter(|file| !file.is_empty()).zip(details["lineNumber"].as_u64());
            let place = place.map(|(file, line)| format!(" ({file}:{})", line + 1)).unwrap_or_default();
            browser.sink.event(error(format!("Uncaught {what}{place}")).with_fault(Fault::Uncaught));
        }
        _ => {}
    }
}

fn on_report(browser: &Browser, world: World, mut report: page::Report) {
    report.secret.take().into_iter().for_each(|secret| browser.sink.send(Observation::SecretSeen(secret)));
    if let Some(title) = report.title.take().filter(|_| !browser.tabs.borrow().parents.contains_key(&world.frame)) {
        update(browser, &world.session, |tab| tab.title = title);
        browser.announce();
    }
    if browser.tabs.borrow().is_recorded(&world.session) {
        let _ = browser.reports.send(Job::Report(world, Box::new(report)));
    }
}

pub fn forget_worlds(browser: &Browser, is_gone: impl Fn(&World) -> bool) {
    browser.tabs.send_modify(|tabs| {
        for world in tabs.worlds.extract_if(.., |world| is_gone(world)) {
            let _ = browser.reports.send(Job::Forget(Some(world.serial)));
        }
    });
}

/// A logged value, as the console shows it on one line.
fn describe_value(value: &Value) -> String {
    let properties = value["preview"]["properties"].as_array().filter(|_| value["className"] == "Object");
    match (value.get("value"), properties) {
        (Some(Value::String(text)), _) => text.clone(),
        (Some(plain), _) => plain.to_string(),
        (None, Some(properties)) => {
            let pairs =
                properties.iter().map(|pair| format!("{}: {}", text_of(&pair["name"]), text_of(&pair["value"])));
            format!("{{{}}}", pairs.collect::<Vec<_>>().join(", "))
        }
        (None, None) => {
            let description = text_of(value.get("description").unwrap_or(&value["type"]));
            description.split("\n    at ").next().unwrap_or_default().to_owned()
        }
    }
}
