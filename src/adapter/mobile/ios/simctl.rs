//! `xcrun simctl`.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::Duration;

use serde::Deserialize;

use super::tool::{FILE, run};
use crate::model::text::{clean, fold, quote};
use crate::model::{Error, Result, ms};
use crate::process::find_program;

/// The first call starts CoreSimulator's service.
const LIMIT: Duration = ms(20_000);

#[derive(Clone)]
pub struct Simctl(PathBuf);

#[derive(Deserialize)]
pub struct Device {
    udid: String,
    name: String,
    state: String,
    #[serde(rename = "isAvailable")]
    is_available: Option<bool>,
}

#[derive(Deserialize)]
struct Listing {
    /// By runtime.
    devices: BTreeMap<String, Vec<Device>>,
}

impl Device {
    pub fn is_booted(&self) -> bool {
        self.state == "Booted"
    }

    pub fn is_meant_by(&self, wanted: &str) -> bool {
        ["", "booted", &self.udid, &self.name].iter().any(|name| fold(name) == fold(wanted))
    }

    pub fn describe(&self) -> String {
        format!("ios:{} {}", clean(&self.udid), quote(&self.name))
    }
}

impl Simctl {
    pub fn find() -> Result<Self> {
        find_program("xcrun")
            .map(Self)
            .ok_or_else(|| Error::new("xcrun was not found.").next("The simulator needs a Mac with Xcode."))
    }

    pub async fn call(&self, arguments: &[&str]) -> Result<Vec<u8>> {
        run(&self.0, &[&["simctl"], arguments].concat(), "", LIMIT).await
    }

    pub async fn devices(&self) -> Result<Vec<Device>> {
        let remedy = "Install Xcode, open it once, and run `sudo xcode-select -s /Applications/Xcode.app`.";
        let listing = self.call(&["list", "devices", "-j"]).await.map_err(|error| error.next(remedy))?;
        let listing: Listing = serde_json::from_slice(&listing)
            .map_err(|error| Error::new(format!("simctl's list of devices cannot be read: {error}.")).next(remedy))?;
        // A watch or a TV may be booted beside the phone, and comes after it.
        let (phones, others): (Vec<_>, Vec<_>) =
            listing.devices.into_iter().partition(|(runtime, _)| runtime.contains("iOS"));
        let devices = phones.into_iter().rev().chain(others).flat_map(|(_, devices)| devices);
        Ok(devices.filter(|device| device.is_available != Some(false)).collect())
    }

    /// Installing an app again is the one way that also empties the preferences that the system holds in memory.
    pub async fn clear_data(&self, udid: &str, bundle: &str) -> Result<()> {
        let installed = self.call(&["get_app_container", udid, bundle]).await?;
        let installed = std::path::PathBuf::from(String::from_utf8_lossy(&installed).trim());
        let failed =
            |error: std::io::Error| Error::new(format!("The app could not be copied: {error}.")).nothing_was("done");
        let folder = tempfile::tempdir().map_err(failed)?;
        let status = tokio::process::Command::new("cp")
            .arg("-R")
            .arg(&installed)
            .arg(folder.path())
            .status()
            .await
            .map_err(failed)?;
        if !status.success() {
            return Err(failed(std::io::Error::other(status.to_string())));
        }
        self.call(&["uninstall", udid, bundle]).await?;
        // The copy is the only one now, so it stays unless it is installed.
        let folder = folder.keep();
        let copy = folder.join(installed.file_name().unwrap_or_default()).to_string_lossy().into_owned();
        self.call(&["install", udid, &copy]).await.map_err(|error| {
            // A test's report has only the cause.
            Error::new(format!("{} The app is uninstalled now, and its copy is {copy}.", error.cause()))
                .next("Install that with `xcrun simctl install`.")
                .after_input()
        })?;
        let _ = std::fs::remove_dir_all(folder);
        Ok(())
    }

    /// It cannot write to a pipe.
    pub async fn screenshot(&self, udid: &str) -> Result<Vec<u8>> {
        run(&self.0, &["simctl", "io", udid, "screenshot", "--type=png", FILE], "", ms(6000)).await
    }
}

/// The udid of the booted simulator with this udid or name, or else of the only one.
pub fn choose(devices: &[Device], wanted: &str) -> Result<String> {
    let (booted, shut): (Vec<&Device>, Vec<&Device>) =
        devices.iter().filter(|device| device.is_meant_by(wanted)).partition(|device| device.is_booted());
    let list =
        |devices: &[&Device]| devices.iter().take(10).map(|device| device.describe()).collect::<Vec<_>>().join(", ");
    match (booted.as_slice(), shut.first()) {
        ([only], _) => Ok(only.udid.clone()),
        ([], Some(first)) => {
            Err(Error::new(if wanted.is_empty() { "No simulator is booted." } else { "That simulator is not booted." })
                .next(format!("Run `xcrun simctl boot {}` for {}.", clean(&first.udid), quote(&first.name))))
        }
        ([], None) if devices.is_empty() => {
            Err(Error::new("No simulator is installed.").next("Run `xcodebuild -downloadPlatform iOS`."))
        }
        ([], None) => Err(Error::new(format!("There is no simulator {}.", quote(wanted)))
            .next(format!("Pass one of these as `target`: {}.", list(&devices.iter().collect::<Vec<_>>())))),
        _ => Err(Error::new("Several simulators are booted.")
            .next(format!("Pass one of these as `target`: {}.", list(&booted)))),
    }
}
