//! The shell's commands. Their flags are made from the tools' schemas, so the two cannot drift apart.

use clap::{Arg, ArgAction, ArgMatches, Command, FromArgMatches, Subcommand};
use serde_json::Value;

use crate::app::{self, JsonObject};
use crate::cli::output::Output;
use crate::model::{Error, Result, resolve};

/// Each with its tool, the arguments that are given by their place, and its line in the help.
const COMMANDS: [(&str, &str, &[&str], &str); 9] = [
    ("start", "start_buffer", &["target"], "Start recording a target, in a background server"),
    ("click", "native_click", &["element"], "Click, and with --expected or --wait-text tell what happened"),
    ("act", "act", &["action", "text"], "Type, press, scroll, open or do anything else"),
    ("mark", "mark_action", &["label"], "Mark an action that something else is about to do"),
    ("verify", "verify_from_buffer", &[], "Tell what happened since the last action"),
    ("elements", "list_elements", &["query"], "List the controls and the text on screen"),
    ("view", "view_frame", &["frame"], "Save the screen, or a frame, and print its path"),
    ("clip", "save_clip", &["path"], "Write a span as an .mp4 or a .gif"),
    ("stop", "stop_buffer", &[], "Stop recording"),
];

pub struct Call {
    pub(super) tool: String,
    /// As text. The tool turns each into its type.
    given: JsonObject,
    /// That of `call`.
    json: Option<String>,
    pub output: Output,
}

impl Call {
    pub(super) fn arguments(&self) -> Result<JsonObject> {
        let unreadable = |error: serde_json::Error| {
            // Its text may hold a password.
            Error::new(format!(
                "The arguments are not a JSON object: see line {}, column {}.",
                error.line(),
                error.column()
            ))
            .next(r#"Write them like '{"since": "m1"}'."#)
        };
        let json = self.json.as_deref();
        json.map_or_else(|| Ok(from_here(self.given.clone())), |json| serde_json::from_str(json).map_err(unreadable))
    }
}

/// The server's paths start at the project, and a shell's at its working directory.
fn from_here(mut given: JsonObject) -> JsonObject {
    let Ok(here) = std::env::current_dir() else { return given };
    let text = |key: &str| given.get(key).and_then(Value::as_str);
    let is_command = text("target").is_some_and(|target| target.starts_with("tui:") || target.starts_with("cli:"));
    let cwd = text("cwd").or((is_command || text("launch").is_some()).then_some("."));
    // A folder may be called "android", and the target of that name is still a phone.
    let file = text("target").filter(|target| target.contains(['.', '/']) && resolve(target, &here).exists());
    let paths = [("path", text("path")), ("cwd", cwd), ("target", file)];
    let whole: Vec<(String, Value)> = paths
        .into_iter()
        .filter_map(|(key, path)| Some((key.into(), resolve(path?, &here).to_str()?.into())))
        .collect();
    given.extend(whole);
    given
}

/// An error's next step, with commands where it names their tools.
pub(super) fn in_shell_words(error: &str) -> String {
    let Some((cause, next)) = error.rsplit_once("\nNext: ") else { return error.into() };
    let tools = COMMANDS.iter().filter(|(name, tool, ..)| name != tool);
    let next =
        tools.fold(next.to_owned(), |next, (name, tool, ..)| next.replace(tool, &format!("`afterimage {name}`")));
    format!("{cause}\nNext: {}", next.replace("in `buffer`", "with --buffer"))
}

fn json_flag() -> Arg {
    Arg::new("json").long("json").action(ArgAction::SetTrue).help("Print the result as JSON")
}

/// Only the command that is used gets its flags, which keeps the server's start quick.
fn with_flags(command: Command) -> Command {
    let own = COMMANDS.iter().find(|(name, ..)| *name == command.get_name());
    let Some((tool, by_place)) = own
        .and_then(|(_, name, by_place, _)| Some((app::tools().into_iter().find(|tool| tool.name == *name)?, by_place)))
    else {
        return command;
    };
    let flag = |(name, property): (&String, &Value)| {
        let options =
            property["enum"].as_array().into_iter().flatten().filter_map(Value::as_str).collect::<Vec<_>>().join(", ");
        let help = [
            property["description"].as_str().unwrap_or_default().to_owned(),
            if options.is_empty() { options } else { format!("[{options}]") },
        ];
        let flag = Arg::new(name.clone()).long(name.replace('_', "-")).help(help.join(" ").trim().to_owned());
        // Each can be a flag, which is how to give a text that begins with a dash.
        let flag = flag.hide(by_place.contains(&name.as_str())).value_name("VALUE");
        let by_place = by_place.iter().position(|own| own == name).map(|index| {
            Arg::new(format!("{name} "))
                .index(index + 1)
                .value_name(name.to_uppercase())
                .help(help.join(" "))
                .conflicts_with(name.clone())
        });
        let flag = match property["type"].as_str() {
            Some("boolean") => {
                flag.num_args(0..=1).require_equals(true).default_missing_value("true").value_name("BOOL")
            }
            Some("array") => flag.action(ArgAction::Append).allow_hyphen_values(true),
            _ => flag.allow_hyphen_values(true),
        };
        by_place.into_iter().chain([flag])
    };
    let properties = tool.schema["properties"].as_object().into_iter().flatten();
    command.long_about(tool.description.clone()).args(properties.flat_map(flag)).arg(json_flag())
}

impl Subcommand for Call {
    fn augment_subcommands(command: Command) -> Command {
        let call = Command::new("call")
            .about("Call any tool of the background server")
            .arg(Arg::new("tool").value_name("TOOL").required(true).help("Such as record_verdicts"))
            .arg(Arg::new("arguments").value_name("JSON").default_value("{}").help("Its arguments"))
            .arg(json_flag());
        command
            .subcommands(COMMANDS.map(|(name, .., about)| Command::new(name).about(about).defer(with_flags)))
            .subcommand(call)
    }

    fn augment_subcommands_for_update(command: Command) -> Command {
        Self::augment_subcommands(command)
    }

    fn has_subcommand(name: &str) -> bool {
        name == "call" || COMMANDS.iter().any(|(own, ..)| *own == name)
    }
}

impl FromArgMatches for Call {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let (name, matches) =
            matches.subcommand().ok_or_else(|| clap::Error::new(clap::error::ErrorKind::MissingSubcommand))?;
        let output = Output { json: matches.get_flag("json") };
        let Some((_, tool, ..)) = COMMANDS.iter().find(|(own, ..)| *own == name) else {
            let [tool, json] = ["tool", "arguments"].map(|id| matches.get_one::<String>(id).cloned());
            return Ok(Self { tool: tool.unwrap_or_default(), given: JsonObject::new(), json, output });
        };
        let argument = |id: &clap::Id| {
            let values: Vec<&String> = matches.try_get_many(id.as_str()).ok()??.collect();
            let value =
                if let [only] = values[..] { only.clone().into() } else { values.into_iter().cloned().collect() };
            Some((id.as_str().trim_end().to_owned(), value))
        };
        Ok(Self { tool: (*tool).into(), given: matches.ids().filter_map(argument).collect(), json: None, output })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|call| *self = call)
    }
}
