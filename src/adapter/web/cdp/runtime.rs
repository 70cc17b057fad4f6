//! What comes from a page's scripts: our own script's worlds and reports, and the page's errors.

use serde_json::Value;

use super::browser::{Browser, Job};
use super::protocol::{RemoteObject, RuntimeEvent};
use super::tabs::World;
use crate::adapter::Observation;
use crate::adapter::web::page;
use crate::model::{Event, EventKind, Fault, Moment};

pub fn on_runtime(browser: &Browser, session: &str, event: RuntimeEvent) {
    let is_named = |world: &World, context: i64| world.session == session && world.context == context;
    let error = |timestamp: f64, text: String| {
        // A tab that is attached to repeats its old errors, which must keep their age.
        let at = if browser.emulation.is_none() { browser.clock.moment(timestamp) } else { Moment::now() };
        Event::new(at, EventKind::ConsoleError, text)
    };
    let is_recorded = browser.tabs.borrow().is_recorded(session);
    match event {
        RuntimeEvent::ExecutionContextCreated { context } if context.name == browser.world_name => {
            let frame = context.aux_data.frame_id;
            // Sessions report in no common order, so only a world of the same one is known to be older.
            forget_worlds(browser, |world| world.frame == frame && world.session == session);
            browser.tabs.send_modify(|tabs| {
                tabs.worlds_made += 1;
                tabs.worlds.push(World {
                    serial: tabs.worlds_made,
                    session: session.into(),
                    context: context.id,
                    frame,
                });
            });
        }
        RuntimeEvent::ExecutionContextDestroyed { execution_context_id } => {
            forget_worlds(browser, |world| is_named(world, execution_context_id));
        }
        RuntimeEvent::ExecutionContextsCleared {} => forget_worlds(browser, |world| world.session == session),
        RuntimeEvent::BindingCalled { execution_context_id, payload } => {
            let world =
                browser.tabs.borrow().worlds.iter().find(|world| is_named(world, execution_context_id)).cloned();
            if let (Some(world), Ok(report)) = (world, serde_json::from_str(&payload)) {
                on_report(browser, world, report);
            }
        }
        RuntimeEvent::ConsoleApiCalled { r#type: kind, args, timestamp }
            if is_recorded && matches!(kind.as_str(), "error" | "assert") =>
        {
            let words: Vec<String> = args.into_iter().map(describe_value).collect();
            browser.sink.event(error(timestamp, page::format_message(&words)));
        }
        // In a browser of our own every tab is the app's, such as the one behind a pop-up.
        RuntimeEvent::ExceptionThrown { exception_details: details, timestamp }
            if is_recorded || browser.emulation.is_some() =>
        {
            let what = details.exception.map_or(details.text, describe_value);
            let file =
                details.url.split('?').next().and_then(|path| path.rsplit('/').next()).filter(|file| !file.is_empty());
            let place = file.map(|file| format!(" ({file}:{})", details.line_number + 1)).unwrap_or_default();
            browser.sink.event(error(timestamp, format!("Uncaught {what}{place}")).with_fault(Fault::Uncaught));
        }
        _ => {}
    }
}

fn on_report(browser: &Browser, world: World, mut report: page::Report) {
    report.secret.take().into_iter().for_each(|secret| browser.sink.send(Observation::SecretSeen(secret)));
    if let Some(title) = report.title.take().filter(|_| !browser.tabs.borrow().parents.contains_key(&world.frame)) {
        browser.update(&world.session, |tab| tab.title = title);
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
fn describe_value(object: RemoteObject) -> String {
    match (object.value, object.preview.filter(|_| object.class_name == "Object")) {
        (Some(Value::String(text)), _) => text,
        (Some(plain), _) => plain.to_string(),
        (None, _) if object.subtype == "null" => object.subtype,
        (None, Some(preview)) => {
            let pairs = preview.properties.iter().map(|pair| format!("{}: {}", pair.name, pair.value));
            format!("{{{}}}", pairs.collect::<Vec<_>>().join(", "))
        }
        (None, None) => {
            object.description.unwrap_or(object.r#type).split("\n    at ").next().unwrap_or_default().to_owned()
        }
    }
}
