//! The prompts. Their files are also the commands of the Claude Code plugin, so each is written once.

use rmcp::model::{GetPromptResult, JsonObject, Prompt, PromptArgument, PromptMessage, Role};
use serde_json::Value;

use crate::model::text::{nearest, quote};
use crate::model::{Error, Result};

const SETUP: &str = include_str!("../../tools/commands/setup.md");
const FILES: [(&str, &str); 11] = [
    ("run-test", include_str!("../../tools/commands/run-test.md")),
    ("find-glitches", include_str!("../../tools/commands/find-glitches.md")),
    ("watch", include_str!("../../tools/commands/watch.md")),
    ("capture", include_str!("../../tools/commands/capture.md")),
    ("verify-batch", include_str!("../../tools/commands/verify-batch.md")),
    ("verify-tool", include_str!("../../tools/commands/verify-tool.md")),
    ("run-tool", include_str!("../../tools/commands/run-tool.md")),
    ("list-tools", include_str!("../../tools/commands/list-tools.md")),
    ("validate", include_str!("../../tools/commands/validate.md")),
    ("setup", SETUP),
    ("setup-tool-reader", SETUP),
];

/// One part of a file's `argument-hint`: `<task>`, `[folder]`, `[--target TARGET]` or `[--detailed]`.
struct Slot {
    name: &'static str,
    hint: &'static str,
    is_flag: bool,
    is_required: bool,
}

fn front_matter(file: &'static str, key: &str) -> &'static str {
    let value = file.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(": "));
    value.unwrap_or_default().trim_matches('"')
}

fn slots(file: &'static str) -> Vec<Slot> {
    let parts = front_matter(file, "argument-hint").split_terminator([']', '>']).map(str::trim);
    let slot = |part: &'static str| {
        let hint = &part[1..];
        let name = hint.split(' ').next().unwrap_or_default().trim_start_matches('-');
        Slot { name, hint, is_flag: hint.starts_with("--"), is_required: part.starts_with('<') }
    };
    parts.map(slot).collect()
}

/// A host that deals words out drops those that have no argument left, so it is offered this many.
const MAX_WORDS: usize = 40;

/// The names of the arguments that such a host is offered, in order.
fn word_names(slots: &[Slot]) -> impl Iterator<Item = String> {
    let more = (slots.len() + 1..=MAX_WORDS).map(|number| number.to_string());
    slots.iter().map(|slot| slot.name.to_owned()).chain(more)
}

pub fn list(deals_words: bool) -> Vec<Prompt> {
    let argument = |slot: Slot| {
        let is_switch = slot.is_flag && !slot.hint.contains(' ');
        let description = format!("{}{}", if is_switch { "true for " } else { "" }, slot.hint);
        PromptArgument::new(slot.name).with_description(description).with_required(slot.is_required)
    };
    let prompt = |(name, file)| {
        let more: Vec<String> = word_names(&slots(file)).skip(slots(file).len()).filter(|_| deals_words).collect();
        let arguments = slots(file).into_iter().map(argument).chain(more.into_iter().map(PromptArgument::new));
        Prompt::new(name, Some(front_matter(file, "description")), Some(arguments.collect()))
    };
    FILES.map(prompt).into()
}

pub fn get(name: &str, arguments: &JsonObject, deals_words: bool) -> Result<GetPromptResult> {
    let Some(&(_, file)) = FILES.iter().find(|(own, _)| *own == name) else {
        let guess = nearest(name, FILES.map(|(name, _)| name)).map(|name| format!(" Did you mean {name}?"));
        return Err(Error::new(format!("There is no prompt {}.{}", quote(name), guess.unwrap_or_default())));
    };
    let body = file.splitn(3, "---").last().unwrap_or_default().trim();
    let typed =
        if deals_words { words_as_typed(&slots(file), arguments) } else { command_line(&slots(file), arguments)? };
    let text = body.replace("$ARGUMENTS", &typed);
    Ok(GetPromptResult::new(vec![PromptMessage::new_text(Role::User, text)])
        .with_description(front_matter(file, "description")))
}

fn words_as_typed(slots: &[Slot], arguments: &JsonObject) -> String {
    let words: Vec<&str> =
        word_names(slots).filter_map(|name| arguments.get(&name)?.as_str()).filter(|word| !word.is_empty()).collect();
    match words.len() {
        0 => "(nothing more)".into(),
        MAX_WORDS => words.join(" ") + "\n(The host may have dropped further words. If this looks cut off, ask.)",
        _ => words.join(" "),
    }
}

/// The arguments as a user would have typed them after the command.
fn command_line(slots: &[Slot], arguments: &JsonObject) -> Result<String> {
    if let Some(name) = arguments.keys().find(|name| slots.iter().all(|slot| slot.name != *name)) {
        let known: Vec<&str> = slots.iter().map(|slot| slot.name).collect();
        return Err(
            Error::new(format!("It has no argument {}.", quote(name))).next(format!("It takes: {}.", known.join(", ")))
        );
    }
    let text = |value: &Value| value.as_str().map_or_else(|| value.to_string(), |text| text.trim().to_owned());
    let value = |slot: &Slot| {
        arguments.get(slot.name).filter(|value| !value.is_null()).map(text).filter(|text| !text.is_empty())
    };
    let given: Vec<(&Slot, String)> = slots.iter().filter_map(|slot| Some((slot, value(slot)?))).collect();
    if let Some(slot) = slots.iter().find(|slot| slot.is_required && value(slot).is_none()) {
        return Err(Error::new(format!("It needs `{}`.", slot.name)));
    }
    let word = |(slot, value): &(&Slot, String)| match (slot.is_flag, slot.hint.contains(' ')) {
        (false, _) => Some(value.clone()),
        (true, true) if value != "true" => Some(format!("--{} {}", slot.name, Value::from(value.as_str()))),
        (true, _) => (!["false", "no", "0"].contains(&&*value.to_lowercase())).then(|| format!("--{}", slot.name)),
    };
    let words: Vec<String> = given.iter().filter_map(word).collect();
    Ok(if words.is_empty() { "(nothing more)".into() } else { words.join(" ") })
}
