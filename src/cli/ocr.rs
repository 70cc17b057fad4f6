//! `afterimage ocr`.

use std::process::ExitCode;

use clap::Subcommand;
use serde_json::json;

use super::output::Output;
use crate::config::{self, OCR_DIR};
use crate::model::{Result, TargetKind};
use crate::ocr::{ModelFiles, install};

#[derive(Clone, Copy, Subcommand)]
pub enum Command {
    /// Download the models (31 MB) into your cache, and check their hashes
    Install(Output),
}

pub async fn run(Command::Install(output): Command) -> Result<ExitCode> {
    let folder = install(output).await?;
    Ok(output.finish(&format!("The OCR models are in {folder}."), &json!({ "folder": folder }), 0))
}

/// Returns the folder. Models that the user has put into a folder of their own are left alone.
pub async fn install(output: Output) -> Result<String> {
    let folder = match ModelFiles::find().ok().filter(|_| config::variable(OCR_DIR).is_some()) {
        Some(files) => files.folder,
        None => install::install(&|line| output.progress(line)).await?,
    };
    Ok(folder.display().to_string())
}

/// Whether a target of this kind has text that only OCR can read, whatever the app.
pub fn is_needed_for(kind: TargetKind) -> bool {
    kind != TargetKind::Page && !kind.is_terminal()
}
