//! Android phones and emulators, through the adb server. Nothing is put on the device.

mod automation;
mod crashes;
mod delay;
mod device;
mod display;
mod hierarchy;
mod input;
mod pace;
mod painter;
mod parameters;
mod planes;
mod recording;
mod rotation;
mod scaling;
mod screen;
mod server;
mod sharpener;
mod shell;
mod stream;
mod units;
mod windows;

use async_trait::async_trait;

use self::device::Device;
use self::server::{Listed, Server};
use self::shell::Shell;
use super::Mobile;
use crate::adapter::{Adapter, Capabilities, Options, Session, Sink};
use crate::model::text::count;
use crate::model::{Moment, Result, Target, ms};

pub struct Android;

/// `None` while the server is not running. Only a start may change that.
async fn devices() -> Result<Option<Vec<Listed>>> {
    Server::configured(&Options::default()).await?.devices().await
}

fn serial_of(target: &Target, options: &Options) -> Option<String> {
    let named = target.after("android").filter(|serial| !serial.is_empty()).map(str::to_owned);
    named.or_else(|| options.variable("ANDROID_SERIAL"))
}

#[async_trait]
impl Adapter for Android {
    fn name(&self) -> &'static str {
        "android"
    }

    fn forms(&self) -> &'static str {
        "android, or android:<serial>"
    }

    fn accepts(&self, target: &Target) -> bool {
        target.after(self.name()).is_some()
    }

    fn capabilities(&self, target: &Target) -> Capabilities {
        Capabilities::of_phone(target.to_string())
    }

    async fn is_up(&self, target: &Target, options: &Options) -> bool {
        let Ok(server) = Server::configured(options).await else { return true };
        if server.devices().await.is_ok_and(|devices| devices.is_none()) && server.start().await.is_err() {
            // Nothing that is launched would help, and the start says why.
            return true;
        }
        let (devices, wanted) = (server.devices().await.into_iter().flatten().flatten(), serial_of(target, options));
        let mut fitting = devices
            .filter(|device| device.state == "device" && wanted.as_ref().is_none_or(|serial| *serial == device.serial));
        let Some(device) = fitting.next() else { return false };
        Shell::new(server, device.serial)
            .text("getprop sys.boot_completed", shell::QUICK)
            .await
            .is_ok_and(|said| said == "1")
    }

    async fn readiness(&self) -> Result<String> {
        match devices().await? {
            Some(devices) if devices.len() > 1 => Ok(count(devices.len(), "device")),
            Some(devices) => server::choose(&devices, None).map(|_| "1 device".into()),
            None => server::program().map(|_| "start_buffer starts the adb server".into()),
        }
    }

    async fn targets(&self) -> Vec<String> {
        devices().await.into_iter().flatten().flatten().map(|device| device.describe()).collect()
    }

    async fn start(&self, target: &Target, options: &Options, sink: Sink) -> Result<Box<dyn Session>> {
        let server = Server::configured(options).await?;
        let wanted = serial_of(target, options);
        let mut due = Moment::now();
        if server.devices().await?.is_none() {
            server.start().await?;
            // A new server takes a moment to find its devices.
            due = Moment::now() + options.timeout.min(ms(3000));
        }
        let serial = loop {
            match server::choose(&server.devices().await?.unwrap_or_default(), wanted.as_deref()) {
                Err(_) if Moment::now() < due => tokio::time::sleep(ms(200)).await,
                chosen => break chosen?,
            }
        };
        let device = Device::start(Shell::new(server, serial), options, sink.clone()).await?;
        Ok(Box::new(Mobile::new(device, sink)))
    }
}
