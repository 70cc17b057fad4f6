//! The iOS simulator: `simctl` for its apps and screenshots, AXe for its video, and AXe or idb for input and elements.

mod apps;
mod axes;
mod driver;
mod keyboard;
mod layout;
mod recording;
mod screen;
mod simctl;
mod simulator;
mod stream;
mod tool;
mod tree;

use async_trait::async_trait;

use self::simctl::Simctl;
use self::simulator::Simulator;
use super::Mobile;
use crate::adapter::{Adapter, Capabilities, Options, Session, Sink};
use crate::model::text::count;
use crate::model::{Result, Target};

pub struct Ios;

#[async_trait]
impl Adapter for Ios {
    fn name(&self) -> &'static str {
        "ios"
    }

    fn forms(&self) -> &'static str {
        "ios, or ios:<udid or name>"
    }

    fn accepts(&self, target: &Target) -> bool {
        target.after(self.name()).is_some()
    }

    fn capabilities(&self, target: &Target) -> Capabilities {
        Capabilities::of_phone(target.to_string())
    }

    async fn is_up(&self, target: &Target, _: &Options) -> bool {
        let Ok(simctl) = Simctl::find() else { return true };
        let wanted = target.after(self.name()).unwrap_or_default();
        simctl.devices().await.iter().flatten().any(|device| device.is_booted() && device.is_meant_by(wanted))
    }

    async fn readiness(&self) -> Result<String> {
        let devices = Simctl::find()?.devices().await?;
        let booted = devices.iter().filter(|device| device.is_booted()).count();
        if booted == 0 {
            simctl::choose(&devices, "")?;
        }
        let input = driver::Driver::find("")
            .map_or_else(|_| "no input without AXe or idb".into(), |driver| format!("input by {}", driver.name()));
        Ok(format!("{}; {input}", count(booted, "simulator")))
    }

    async fn targets(&self) -> Vec<String> {
        let Ok(simctl) = Simctl::find() else { return Vec::new() };
        simctl
            .devices()
            .await
            .iter()
            .flatten()
            .filter(|device| device.is_booted())
            .map(simctl::Device::describe)
            .collect()
    }

    async fn start(&self, target: &Target, options: &Options, sink: Sink) -> Result<Box<dyn Session>> {
        let simctl = Simctl::find()?;
        let udid = simctl::choose(&simctl.devices().await?, target.after(self.name()).unwrap_or_default())?;
        let simulator = Simulator::start(simctl, udid, options.interval, sink.clone()).await?;
        Ok(Box::new(Mobile::new(simulator, sink)))
    }
}
