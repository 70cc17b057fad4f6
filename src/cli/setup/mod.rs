//! `afterimage setup`. Every change is worked out before the first is written.

mod beside;
mod detect;
mod edit;
pub mod hosts;
mod lines;
mod skill;

use std::process::ExitCode;

use serde_json::json;

use self::detect::{Guess, Project};
use self::edit::Edit;
use self::hosts::Host;
use super::ocr;
use super::output::Output;
use crate::adapter::{Options, Registry};
use crate::config::beside::Driver;
use crate::config::{Config, Settings, settings};
use crate::model::{Error, Result, Size, TargetKind, without_password};
use crate::ocr::ModelFiles;
use crate::session;
use crate::session::{Buffers, Start};

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("what").args(["target", "webapp", "tui", "gui"]))]
pub struct Args {
    /// What to record: a URL, android, window:NAME, a command… [default: by the project's files]
    #[arg(long)]
    target: Option<String>,
    /// It is a web app, at this address
    #[arg(long, value_name = "URL")]
    webapp: Option<Option<String>>,
    /// It is a full-screen terminal program, run by this command
    #[arg(long, value_name = "COMMAND")]
    tui: Option<Option<String>>,
    /// It is a desktop app, with this name, window title or path
    #[arg(long, value_name = "NAME")]
    gui: Option<Option<String>>,
    /// The command that starts the dev server or app
    #[arg(long, value_name = "COMMAND")]
    launch: Option<String>,
    /// The adapter [default: auto]
    #[arg(long, value_name = "NAME")]
    adapter: Option<String>,
    /// The same as --adapter chromium
    #[arg(long, conflicts_with = "adapter")]
    playwright: bool,
    /// Whether the browser runs without a window
    #[arg(long, value_name = "BOOL", num_args = 0..=1, default_missing_value = "true")]
    headless: Option<bool>,
    /// Such as 1280x720; for a terminal, columns x rows
    #[arg(long, value_name = "SIZE")]
    viewport: Option<Size>,
    /// A folder whose images become captures
    #[arg(long, value_name = "FOLDER")]
    capture_dir: Option<String>,
    /// Also register the server with this host; may be repeated
    #[arg(long, value_delimiter = ',')]
    host: Vec<Host>,
    /// Record what this other tool drives, and in Claude Code tell what it misses
    #[arg(long, value_name = "DRIVER")]
    beside: Option<Driver>,
    /// Add the skill that teaches an agent the shell's commands
    #[arg(long)]
    skill: bool,
    /// Only say what would change
    #[arg(long)]
    dry_run: bool,
    #[command(flatten)]
    pub output: Output,
}

impl Args {
    /// The target that the flags name, with the project's files for what they leave open.
    fn named(&self, project: &Project) -> Result<Option<Guess>> {
        let given = |target: String| Some(Guess { kind: "", target, launch: None });
        let unknown = |flag: &str, example: &str| {
            Error::new(format!("The project's files do not tell what {flag} is to record."))
                .next(format!("Pass it, such as {flag} {example}."))
        };
        Ok(match (&self.target, &self.webapp, &self.tui, &self.gui) {
            (Some(target), ..) | (_, Some(Some(target)), ..) => given(target.trim().to_owned()),
            (_, Some(None), ..) => Some(project.web().ok_or_else(|| unknown("--webapp", "localhost:3000"))?),
            (.., Some(command), _) => {
                let command =
                    command.clone().or_else(|| Some(project.command()?.0)).ok_or_else(|| unknown("--tui", "./app"))?;
                given(format!("tui:{}", command.trim().trim_start_matches("tui:")))
            }
            (.., Some(Some(name)))
                if name.starts_with("window:") || [".exe", ".app"].iter().any(|end| name.ends_with(end)) =>
            {
                given(name.clone())
            }
            (.., Some(Some(name))) => given(format!("window:{}", name.trim())),
            (.., Some(None)) => Some(project.window().ok_or_else(|| unknown("--gui", "Notes"))?),
            _ => None,
        })
    }

    /// The settings to write. A guess never replaces what the user has set.
    fn values(&self, guess: Option<&Guess>, current: &Settings) -> Vec<(&'static str, String)> {
        // What started or drove the old target is of no use for one of another kind.
        let kind = |target: &str| {
            if target.contains("://") || target.starts_with("localhost") { "page".into() } else { target.to_owned() }
        };
        let is_another = guess.zip(current.target()).is_some_and(|(new, old)| kind(&new.target) != kind(&old.value));
        let unset = is_another.then(String::new);
        let launch = guess.and_then(|guess| guess.launch.clone()).filter(|_| is_another || current.launch().is_none());
        let values = [
            ("target", guess.map(|guess| guess.target.clone())),
            ("launch", self.launch.clone().or(launch).or(unset.clone())),
            ("adapter", self.adapter.clone().or(self.playwright.then(|| "chromium".into())).or(unset)),
            ("headless", self.headless.map(|is_headless| is_headless.to_string())),
            ("viewport", self.viewport.map(|size| size.to_string())),
            ("capture-dir", self.capture_dir.clone()),
        ];
        values.into_iter().filter_map(|(key, value)| Some((key, value?.trim().to_owned()))).collect()
    }
}

pub async fn run(config: Config, args: &Args) -> Result<ExitCode> {
    let (project, current) = (Project::new(&config.project), settings::read_files(&config));
    let guess = args.named(&project)?.or_else(|| current.target().is_none().then(|| project.guess()).flatten());
    let (mut values, mut edits, mut remark) = (args.values(guess.as_ref(), &current), Vec::<Edit>::new(), None);
    for host in &args.host {
        let edit = host.register(&config.project)?;
        if edits.iter().all(|other| other.path != edit.path) {
            edits.push(edit);
        }
    }
    if let Some(driver) = args.beside {
        let target = guess.as_ref().map(|guess| &*guess.target).or(current.target().map(|target| &*target.value));
        let arranged = beside::arrange(&config.project, driver, &current, target, &mut edits)?;
        values.push(("beside", arranged.beside.to_string()));
        remark = arranged.remark;
        // With the plugin, the project's file names no server of ours, and the hooks are the plugin's.
        if args.host.contains(&Host::ClaudeCode) || Host::ClaudeCode.registered(&config.project)?.is_some() {
            beside::add_hooks(&config.project, &mut edits)?;
        }
    }
    if args.skill {
        skill::add(&config.project, &args.host, &mut edits)?;
    }
    edits.retain(|edit| !edit.changes.is_empty());
    if values.is_empty() && current.target().is_none() && args.host.is_empty() && !args.skill {
        return Err(Error::new("The project's files do not tell what kind of app it is.")
            .nothing_was("changed")
            .next("Pass --webapp URL, --tui COMMAND, --gui NAME or --target."));
    }
    let value = |key: &str| {
        values
            .iter()
            .find(|(own, _)| *own == key)
            .map(|(_, value)| value)
            .or(current.get(key).map(|setting| &setting.value))
            .filter(|value| !value.is_empty())
            .cloned()
    };
    let target_kind = check(&config, value("target"), value("adapter"), value("launch"))
        .map_err(|error| error.within("Nothing was changed"))?;
    let has = |name: &str| config.project.join(name).exists();
    let is_for_others = has("AGENTS.md")
        || !args.host.is_empty()
            && !args.host.iter().any(|host| matches!(host, Host::ClaudeCode | Host::ClaudeDesktop));
    let settings = lines::write(
        &config,
        &current,
        &values,
        if is_for_others && !has("CLAUDE.md") { "AGENTS.md" } else { "CLAUDE.md" },
    )?;
    edits.splice(..0, settings);
    if !args.dry_run {
        edits.iter().try_for_each(Edit::save)?;
    }
    let needs_ocr = target_kind.is_some_and(ocr::is_needed_for) && ModelFiles::find().is_err();
    let ocr = match (needs_ocr, args.dry_run) {
        (false, _) => None,
        (true, true) => Some("Would download the OCR models, which read text in pictures.".to_owned()),
        (true, false) => Some(match ocr::install(args.output).await {
            Ok(folder) => format!("Downloaded the OCR models, which read text in pictures, to {folder}."),
            Err(error) => format!("All but OCR works. For that, run `afterimage ocr install`: {}", error.cause()),
        }),
    };
    let kind = guess.as_ref().map(|guess| guess.kind).filter(|kind| !kind.is_empty());
    let data = json!({
        "kind": kind,
        "target": value("target"),
        "dry_run": args.dry_run,
        "ocr": ocr,
        "remark": remark,
        "files": edits.iter().map(|edit| json!({ "path": edit.path.to_string_lossy(), "changes": edit.changes })).collect::<Vec<_>>(),
    });
    let said: Vec<String> = [words(args, kind, &edits, &current, value("target").or(value("beside")).is_some())]
        .into_iter()
        .chain(remark.clone())
        .chain(ocr)
        .collect();
    Ok(args.output.finish(&said.join("\n"), &data, 0))
}

/// The kind of the target. An error if a buffer could not be planned with these settings.
fn check(
    config: &Config,
    target: Option<String>,
    adapter: Option<String>,
    launch: Option<String>,
) -> Result<Option<TargetKind>> {
    if target.as_ref().is_some_and(|target| without_password(target) != *target) {
        return Err(Error::new("The target holds a password, and these files are shared.")
            .next("Set AFTERIMAGE_TARGET instead."));
    }
    // Nothing is left to the settings that there are, which may be the very ones that are being fixed.
    let start = Start {
        adapter: adapter.or(Some("auto".into())),
        target,
        is_users_own: true,
        headless: Some(true),
        options: Options { launch, viewport: Some(Size::new(100, 100)), ..Options::default() },
        ..Start::default()
    };
    let registry = Registry::new(true);
    registry.named(start.adapter.as_deref().unwrap_or_default())?;
    if start.target.is_none() {
        return Ok(None);
    }
    Ok(Some(session::start::plan(&Buffers::new(config.clone(), registry), start)?.capabilities.kind))
}

fn words(args: &Args, kind: Option<&str>, edits: &[Edit], current: &Settings, has_target: bool) -> String {
    let mut lines: Vec<String> = kind.map(|kind| format!("Kind of project: {kind}.")).into_iter().collect();
    for edit in edits {
        lines.push(format!("{} {}:", if args.dry_run { "Would write to" } else { "Wrote to" }, edit.path.display()));
        lines.extend(edit.changes.iter().map(|change| format!("  {change}")));
    }
    let remarks = [
        (edits.is_empty(), "All is set up already. Nothing was changed."),
        (!has_target, "The kind of app is not known, so no target is set. --target sets one."),
        (current.is_disabled, "These lines have no effect while `afterimage: disabled` is there."),
        (
            (!args.host.is_empty() || args.beside.is_some()) && !edits.is_empty() && !args.dry_run,
            "Restart the host, so that it finds the server.",
        ),
        (!args.dry_run, "`afterimage doctor` checks that it can be recorded."),
    ];
    lines.extend(remarks.iter().filter(|(applies, _)| *applies).map(|(_, remark)| remark.to_string()));
    lines.join("\n")
}
