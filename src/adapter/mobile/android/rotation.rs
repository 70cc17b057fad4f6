//! Turning the screen. That takes two settings which outlast a restart, so they are put back.

use parking_lot::Mutex;
use tokio::time::sleep;

use super::screen::Screen;
use super::shell::{Job, QUICK, Shell};
use crate::model::{Error, Moment, Orientation, Result, Size, ms};

const SETTINGS: [&str; 2] = ["user_rotation", "accelerometer_rotation"];

/// The command that puts them back, and a shell on the device that runs it if we are killed or unplugged.
#[derive(Default)]
pub struct Rotation(Mutex<Option<(String, Job)>>);

impl Rotation {
    pub async fn turn(&self, screen: &Screen, wanted: Orientation) -> Result<()> {
        let (shell, display) = (&screen.shell, screen.check_display().await?);
        let fits = |size: Size| (size.width > size.height) == (wanted == Orientation::Landscape);
        if fits(display.size) {
            return Ok(());
        }
        let mut before = Vec::new();
        for name in SETTINGS {
            before.push(shell.text(&format!("settings get system {name}"), QUICK).await?.parse::<u8>().ok());
        }
        let commands = SETTINGS.iter().zip(&before).map(|(name, value)| match value {
            Some(value) => format!("settings put system {name} {value}"),
            None => format!("settings delete system {name}"),
        });
        let restore = format!("{{ {}; }} </dev/null >/dev/null 2>&1", commands.collect::<Vec<_>>().join("; "));
        {
            let mut kept = self.0.lock();
            // One that has lost its device has put them back already.
            if kept.as_ref().is_none_or(|(_, guard)| guard.has_ended()) {
                *kept = Some((restore.clone(), shell.spawn(format!("trap '' HUP; read -r _; {restore}"))));
            }
        }
        let turns = 1 - display.turns.or(before[0]).unwrap_or(0) % 2;
        let command =
            format!("settings put system accelerometer_rotation 0 && settings put system user_rotation {turns}");
        shell.order(&command, QUICK).await?;
        let deadline = Moment::now() + ms(3000);
        while !fits(screen.check_display().await?.size) {
            if Moment::now() > deadline {
                return Err(Error::new("The screen did not turn: the app in front keeps its orientation.")
                    .next("The setting holds, so an app that allows it will come up turned.")
                    .after_input());
            }
            sleep(ms(50)).await;
        }
        Ok(())
    }

    pub async fn restore(&self, shell: &Shell) {
        let kept = self.0.lock().take();
        if let Some((command, _guard)) = kept {
            let _ = shell.order(&command, QUICK).await;
        }
    }
}
