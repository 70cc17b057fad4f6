//! `afterimage doctor`. It starts nothing and changes nothing.

use std::process::ExitCode;

use clap::ValueEnum;
use serde::Serialize;
use serde_json::json;

use super::arguments;
use super::output::{FAILED, Output};
use super::setup::hosts::{self, Host};
use crate::adapter::{Options, find_ffmpeg};
use crate::config::{self, Config, Setting, Settings, settings};
use crate::model::text::count;
use crate::model::{Error, Result, Size, without_password};
use crate::ocr::ModelFiles;
use crate::session;
use crate::session::{Buffers, Plan, Start};
use crate::testing::sequence;

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Health {
    Ok,
    /// It does not work, and the project does not need it.
    Off,
    Fault,
}

#[derive(Serialize)]
struct Finding {
    group: &'static str,
    name: String,
    status: Health,
    detail: String,
}

impl Finding {
    fn new(group: &'static str, name: &str, found: Result<String>, is_needed: bool) -> Self {
        let (status, detail) = match found {
            Ok(detail) => (Health::Ok, detail),
            Err(error) => (if is_needed { Health::Fault } else { Health::Off }, error.in_a_line()),
        };
        Self { group, name: name.to_owned(), status, detail }
    }
}

pub async fn run(config: Config, output: Output) -> Result<ExitCode> {
    let buffers = arguments::buffers(config);
    let (settings, survey) = (settings::read(&buffers.config), buffers.survey().await);
    let needed = settings.target().and_then(|_| plan(&buffers).ok()).map(|plan| plan.adapter_name());
    let adapters = survey
        .adapters
        .into_iter()
        .map(|one| Finding::new("Adapters", one.name, one.readiness, needed == Some(one.name)));
    let models = ModelFiles::find().map(|files| files.folder.display().to_string());
    let ffmpeg = find_ffmpeg().map(|program| program.display().to_string());
    let adapters =
        adapters.chain([Finding::new("Text", "ocr", models, false), Finding::new("Video", "ffmpeg", ffmpeg, false)]);
    let findings: Vec<Finding> =
        adapters.chain(setting_findings(&buffers, &settings)).chain(host_findings(&buffers.config)).collect();
    let mut lines = Vec::new();
    for group in findings.chunk_by(|a, b| a.group == b.group) {
        lines.push(group[0].group.to_owned());
        lines.extend(group.iter().map(|Finding { name, status, detail, .. }| {
            format!("  {:<5} {name:<14} {detail}", ["ok", "off", "FAULT"][*status as usize])
        }));
    }
    let faults = findings.iter().filter(|finding| finding.status == Health::Fault).count();
    lines.push(if faults == 0 {
        "Nothing needs mending.".into()
    } else {
        format!("{} to fix.", count(faults, "fault"))
    });
    Ok(output.finish(&lines.join("\n"), &json!({ "findings": findings }), if faults == 0 { 0 } else { FAILED }))
}

fn setting_findings(buffers: &Buffers, settings: &Settings) -> Vec<Finding> {
    let finding = |name: &str, found: Result<String>, is_needed: bool| Finding::new("Settings", name, found, is_needed);
    let mut findings = vec![finding("project", Ok(buffers.config.project.display().to_string()), true)];
    let root = buffers.store.root();
    let probe = root.ancestors().find(|folder| folder.exists()).map(tempfile::tempfile_in).transpose();
    let unwritable = |error| {
        Error::new(format!("{} cannot be written: {error}.", root.display()))
            .next("Fix its permissions, or free some space.")
    };
    findings.push(finding("store", probe.map(|_| root.display().to_string()).map_err(unwritable), true));
    if settings.target().is_none() {
        let why = if settings.is_disabled {
            "A line says `afterimage: disabled`."
        } else {
            "None is set, so each call must name one."
        };
        findings.push(finding("target", Err(Error::new(why).next("Run `afterimage setup`.")), false));
    }
    findings.extend(settings.all().map(|(key, setting)| finding(key, examine(buffers, settings, key, setting), true)));
    let strays = settings.ignored.iter().cloned().chain(config::unknown_variables());
    findings.extend(strays.map(|line| finding("ignored", Err(Error::new(&line)), !settings.examples.contains(&line))));
    let commands = match config::may_run_commands() {
        true => format!("a tool call may run them; {}=1 forbids that", config::NO_EXEC),
        false => format!("forbidden by {}", config::NO_EXEC),
    };
    findings.push(finding("commands", Ok(commands), true));
    findings
}

/// That of the configured target, whatever is wrong with the other settings.
fn plan(buffers: &Buffers) -> Result<Plan> {
    let options = Options { viewport: Some(Size::new(100, 100)), ..Options::default() };
    session::start::plan(buffers, Start { headless: Some(true), options, ..Start::default() })
}

fn examine(buffers: &Buffers, settings: &Settings, key: &str, setting: &Setting) -> Result<String> {
    let mut shown = without_password(&setting.value);
    match key {
        "target" => {
            let plan = plan(buffers).map_err(|error| error.or_next("Run `afterimage setup --target TARGET`."))?;
            shown = format!("{}, by {}", plan.target(), plan.adapter_name());
        }
        "adapter" => buffers.registry.check_configured(setting)?,
        "beside" => drop(settings.beside()?),
        "headless" => drop(settings.headless()?),
        "viewport" => drop(settings.viewport()?),
        "batch-default" => drop(settings.is_detailed()?),
        "capture-on" => drop(sequence::configured_steps(setting)?),
        "capture-dir" if settings::capture_folder(&buffers.config).is_some_and(|folder| folder.is_file()) => {
            return Err(setting.blame(Error::new("It is a file.").next("Run `afterimage setup --capture-dir FOLDER`.")));
        }
        _ => {}
    }
    Ok(format!("{shown} ({})", setting.origin()))
}

fn host_findings(config: &Config) -> Vec<Finding> {
    let finding = |host: &Host| {
        let fix = format!("Run `afterimage setup --host {}`.", host.name());
        let found = host.registered(&config.project).transpose()?.and_then(|command| {
            match hosts::is_stale(&command, &config.project) {
                false => Ok(without_password(&command)),
                true => Err(Error::new(format!("Its command, {command}, is not found.")).next(fix)),
            }
        });
        Some(Finding::new("Hosts", &host.name(), found, true))
    };
    let findings: Vec<Finding> = Host::value_variants().iter().filter_map(finding).collect();
    let none = Error::new("No host's file names the server; a plugin or `claude mcp add` may.")
        .next("Run `afterimage setup --host claude-code`, or another.");
    if findings.is_empty() { vec![Finding::new("Hosts", "none", Err(none), false)] } else { findings }
}
