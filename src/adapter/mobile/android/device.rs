//! One Android device that is being recorded.

use std::sync::Arc;
use std::time::Duration;

use async_trait::async_trait;
use parking_lot::Mutex;
use tokio_util::task::AbortOnDropHandle;

use super::automation::{Automation, Detail};
use super::display::Display;
use super::hierarchy::Hierarchy;
use super::rotation::Rotation;
use super::screen::{Feed, Screen};
use super::sharpener::Sharpener;
use super::shell::{QUICK, Shell, refusal};
use super::windows::Windows;
use super::{crashes, input, recording};
use crate::adapter::mobile::{self, Activity, Layer, LayerKind, Phone, Touch, Tree};
use crate::adapter::{Observation, Options, Sink};
use crate::model::text::{quote, sh_word};
use crate::model::{Action, Chord, DeviceButton, Error, Key, Moment, Rect, Result, Size, ms};

/// Input waits for the app to take it, and the longest press is 10 s.
const INPUT_LIMIT: Duration = ms(14_000);

pub struct Device {
    screen: Arc<Screen>,
    automation: Arc<Automation>,
    hears_toasts: bool,
    api_level: u32,
    rotation: Rotation,
    sharpener: Sharpener,
    tasks: Mutex<Option<AbortOnDropHandle<()>>>,
}

impl Device {
    pub async fn start(shell: Shell, options: &Options, sink: Sink) -> Result<Self> {
        let (display, level) = tokio::join!(Display::probe(&shell), shell.text("getprop ro.build.version.sdk", QUICK));
        let (screen, automation) = (Arc::new(Screen::new(shell, sink, display?)), Arc::new(Automation::default()));
        let (hears_toasts, interval, level) =
            (options.text_history == Some(true), options.interval, level?.parse().unwrap_or(0));
        if hears_toasts {
            screen.sink.send(Observation::AnnouncesToasts);
        }
        let (own, listener) = (screen.clone(), automation.clone());
        let tasks = tokio::spawn(async move {
            let toasts = async {
                if hears_toasts {
                    listener.listen(&own).await;
                }
            };
            tokio::join!(recording::record(&own, interval, level), crashes::follow(&own), toasts);
        });
        let tasks = Mutex::new(Some(AbortOnDropHandle::new(tasks)));
        let (rotation, sharpener) = (Rotation::default(), Sharpener::default());
        Ok(Self { screen, automation, hears_toasts, api_level: level, rotation, sharpener, tasks })
    }

    async fn order(&self, commands: impl IntoIterator<Item = String>) -> Result<()> {
        for (index, command) in commands.into_iter().enumerate() {
            self.screen.check_present()?;
            let outcome = self.screen.shell.order(&command, INPUT_LIMIT).await;
            outcome.map_err(|error| if index > 0 { error.after_input() } else { error })?;
        }
        Ok(())
    }

    async fn start_activity(&self, arguments: &str) -> Result<()> {
        let said = self.screen.shell.text(&format!("am start {arguments}"), INPUT_LIMIT).await?;
        if said.contains("unable to resolve Intent") {
            return Err(
                Error::new("No app on the device opens that.").next("Check its scheme, and that the app is installed.")
            );
        }
        // It repeats its arguments in a line that starts with "Starting".
        let is_failure =
            |line: &str| line.starts_with("Error") || line.starts_with("java.") || line.starts_with("Exception");
        if said.lines().any(is_failure) { Err(refusal(&said)) } else { Ok(()) }
    }

    /// `am force-stop` says nothing of an app that does not exist.
    async fn installed(&self, app: &str) -> Result<String> {
        let package = sh_word(mobile::app_id(app)?.split('/').next().unwrap_or_default());
        match self.screen.shell.text(&format!("pm path {package}"), INPUT_LIMIT).await?.contains("package:") {
            true => Ok(package),
            false => Err(Error::new(format!("The app {} is not installed.", quote(app)))
                .nothing_was("done")
                .next("`adb shell pm list packages -3` names those that are.")),
        }
    }

    async fn clear_data(&self, app: &str) -> Result<()> {
        let said = self.screen.shell.text(&format!("pm clear {}", self.installed(app).await?), INPUT_LIMIT).await?;
        if said.contains("Success") {
            Ok(())
        } else {
            Err(Error::new(format!("The app's data was not cleared: {}.", quote(&said))))
        }
    }

    /// One by one, since `pm reset-permissions` would take those of every app.
    async fn revoke_permissions(&self, app: &str) -> Result<()> {
        let package = self.installed(app).await?;
        let dump = self.screen.shell.text(&format!("dumpsys package {package}"), INPUT_LIMIT).await?;
        let lists = dump.split("runtime permissions:").skip(1);
        let lines = lists.flat_map(|list| list.lines().skip(1).take_while(|line| line.contains(": granted=")));
        let granted = lines
            .filter(|line| !line.contains("_FIXED") || line.contains("USER_FIXED"))
            .filter_map(|line| line.split_once(": granted=true"));
        self.order(granted.map(|(name, _)| format!("pm revoke {package} {}", sh_word(name.trim()))).collect::<Vec<_>>())
            .await
    }

    /// Not by `monkey`, which turns the device's auto-rotation on.
    async fn launch(&self, app: &str) -> Result<()> {
        const LAUNCHER: &str = "-a android.intent.action.MAIN -c android.intent.category.LAUNCHER";
        let package = self.installed(app).await?;
        if app.contains('/') {
            return self.start_activity(&format!("-n {}", sh_word(app))).await;
        }
        let found = self
            .screen
            .shell
            .text(&format!("cmd package resolve-activity --brief {LAUNCHER} {package}"), QUICK)
            .await?;
        let activity =
            found.lines().map(str::trim).rfind(|line| line.starts_with(&format!("{app}/"))).ok_or_else(|| {
                Error::new(format!("The app {} has no one screen to start with.", quote(app)))
                    .next("Name the activity, as in com.example.app/.MainActivity.")
            })?;
        self.start_activity(&format!("{LAUNCHER} -n {}", sh_word(activity))).await
    }
}

#[async_trait]
impl Phone for Device {
    const NAME: &str = "An Android device";
    const TO_END: Key = Key::End;
    const BACK_CLOSES_KEYBOARD: bool = true;

    fn activity(&self) -> &Activity {
        &self.screen.activity
    }

    fn size(&self) -> Size {
        self.screen.display.lock().size
    }

    async fn tree(&self) -> Result<Tree> {
        self.screen.pulse().await?;
        let (Hierarchy { package, nodes }, detail) = self.automation.dump(&self.screen).await?;
        let root = nodes.first().map(|root| root.rect).unwrap_or_default();
        let mut layers = Windows::read(&self.screen.shell).await?.around(&package, root, self.size());
        // An announced toast's text is known.
        layers.retain(|layer| layer.kind != LayerKind::Toast || !self.hears_toasts);
        if detail == Detail::Compressed {
            layers.push(Layer { kind: LayerKind::Unlisted, rect: self.size().bounds() });
        }
        Ok(Tree { nodes, layers })
    }

    async fn keyboard(&self) -> Result<Vec<Rect>> {
        self.screen.check_present()?;
        Ok(Windows::read(&self.screen.shell).await.map_err(Error::before_input)?.keyboard())
    }

    async fn touch(&self, touch: Touch) -> Result<()> {
        let sent = Moment::now();
        let was_still = self.screen.delay.lock().is_still(sent);
        self.order([input::touch(touch)]).await?;
        if matches!(touch, Touch::Tap(_, 1)) {
            self.screen.delay.lock().note_tap(sent, Moment::now(), was_still);
        }
        Ok(())
    }

    async fn write(&self, text: &str) -> Result<()> {
        self.order(input::text(text)).await
    }

    async fn press(&self, chords: &[Chord]) -> Result<()> {
        let commands = input::keys(chords)?;
        // Android 12 has the command, but drops the modifiers without a word.
        if self.api_level < 33 && commands.iter().any(|command| command.starts_with("input keycombination")) {
            return Err(Error::new("This device cannot press keys together, which needs Android 13.")
                .nothing_was("pressed")
                .next("Use `fill` to replace a text."));
        }
        self.order(commands).await
    }

    async fn command(&self, action: &Action) -> Result<()> {
        self.screen.check_present()?;
        let key = match action {
            Action::Open(address) => {
                return self
                    .start_activity(&format!("-a android.intent.action.VIEW -d {}", sh_word(mobile::address(address)?)))
                    .await;
            }
            Action::LaunchApp(app) => return self.launch(app).await,
            Action::TerminateApp(app) => {
                return self.order([format!("am force-stop {}", self.installed(app).await?)]).await;
            }
            Action::ClearData(Some(app)) => return self.clear_data(app).await,
            Action::RevokePermissions(Some(app)) => return self.revoke_permissions(app).await,
            Action::Rotate(orientation) => return self.rotation.turn(&self.screen, *orientation).await,
            Action::Back => "BACK",
            Action::PressButton(DeviceButton::VolumeUp) => "VOLUME_UP",
            Action::PressButton(DeviceButton::VolumeDown) => "VOLUME_DOWN",
            Action::PressButton(DeviceButton::Power) => "POWER",
            Action::PressButton(DeviceButton::Menu) => "MENU",
            Action::PressButton(DeviceButton::Recents) => "APP_SWITCH",
            _ => return Err(mobile::cannot::<Self>(action.name())),
        };
        self.order([format!("input keyevent KEYCODE_{key}")]).await
    }

    fn delay(&self) -> Duration {
        if self.screen.is_streaming() { self.screen.delay.lock().most() } else { Duration::ZERO }
    }

    async fn catch_up(&self) -> Result<()> {
        self.screen.catch_up().await?;
        // Frames may have come meanwhile.
        if self.sharpener.sharpen(&self.screen).await { self.screen.catch_up().await } else { Ok(()) }
    }

    async fn finish_drawing(&self) -> Result<()> {
        if self.hears_toasts {
            self.automation.await_hearing(&self.screen).await;
        }
        self.screen.expect_change(false);
        self.catch_up().await?;
        if *self.screen.feed.borrow() == Feed::Screenshots {
            self.screen.activity.await_shot(true, ms(3000)).await;
        }
        self.screen.expect_change(true);
        Ok(())
    }

    async fn stop(&self) {
        drop(self.tasks.lock().take());
        self.rotation.restore(&self.screen.shell).await;
    }
}
