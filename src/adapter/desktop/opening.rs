//! From a target to its window: one that is there, one that comes late, or one of an app that we start.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use parking_lot::Mutex;

use super::choice::{self, Fit};
use super::host;
use super::platform::{Desktop, blocking};
use super::window::Window;
use crate::adapter::Options;
use crate::model::text::{fold, quote, quote_block};
use crate::model::{Error, Moment, Result, Target, ms};
use crate::process::{self, Launched};

/// An app that we started. It ends with the last buffer that holds it.
pub struct App {
    pub process: Launched,
    command: String,
    /// One of its windows, by which the others are known.
    window: Mutex<Option<Window>>,
}

pub struct Opened {
    pub desktop: Arc<dyn Desktop>,
    /// `None` for the screen.
    pub window: Option<Window>,
    /// The name by which a window that takes its place is known.
    pub name: Option<String>,
    pub app: Option<Arc<App>>,
}

#[derive(Default)]
pub struct Opener {
    apps: Mutex<Vec<Weak<App>>>,
}

/// What is looked for.
struct Search<'a> {
    /// `None` for the screen.
    name: Option<String>,
    /// Which of that app's windows.
    window: Option<&'a str>,
    /// The target is the program, so a title that mentions it means nothing.
    is_program: bool,
    command: Option<String>,
}

impl Opener {
    pub async fn open(&self, target: &Target, options: &Options) -> Result<Opened> {
        let deadline = Moment::now() + options.timeout;
        let search = Search::new(target, options)?;
        let desktop = host::connect(options, search.command.is_some()).await?;
        let list = async || {
            let desktop = desktop.clone();
            blocking(ms(5000), move || desktop.windows()).await
        };
        let before = list().await?;
        let mut app =
            self.find_app(|app| Some(&app.command) == search.command.as_ref() && app.process.status().is_none());
        let is_up = match &search.name {
            Some(_) => search.find(&before, &before, None)?.is_some(),
            None => false,
        };
        if let Some(command) = search.command.as_ref().filter(|_| !is_up && app.is_none()) {
            host::expect_app(&desktop).await;
            app = Some(self.launch(command, options, &*desktop)?);
        }
        let window = loop {
            let windows = list().await?;
            let found = match (&search.name, &app) {
                (Some(_), _) => search.find(&windows, &before, app.as_deref()).map(|found| found.map(Some))?,
                // The screen is worth recording once what was launched is on it.
                (None, Some(app)) if app.window.lock().is_none() && Moment::now() < deadline => {
                    windows.iter().any(|window| window.is_proper() && is_new(window, &before)).then_some(None)
                }
                (None, _) => Some(None),
            };
            match found {
                Some(Some(window)) if window.is_hidden && !is_new(&window, &before) => return Err(hidden(&window)),
                Some(window) if window.as_ref().is_none_or(|window| !window.is_hidden) => break window,
                _ => {}
            }
            let status = app.as_ref().and_then(|app| app.process.status()).filter(|status| !status.success());
            if status.is_some() || Moment::now() >= deadline {
                let problem = match status {
                    Some(status) => format!("The app ended ({status}) before its window opened."),
                    None => format!(
                        "No window matched {} within {} ms.",
                        quote(&search.wanted()),
                        options.timeout.as_millis()
                    ),
                };
                return Err(not_found(
                    problem,
                    &choice::nearest(&windows, &search.wanted()),
                    &*desktop,
                    app.as_deref(),
                )
                .await);
            }
            tokio::time::sleep(ms(50)).await;
        };
        // A second window of an app that we started keeps that app alive too.
        let owns = |app: &App| app.window.lock().iter().zip(&window).any(|(own, window)| own.is_of_same_app(window));
        let app = app.or_else(|| self.find_app(owns));
        app.iter().for_each(|app| _ = app.window.lock().get_or_insert(window.clone().unwrap_or_default()));
        Ok(Opened { desktop, window, name: search.window.map(str::to_owned).or(search.name), app })
    }

    fn find_app(&self, test: impl Fn(&App) -> bool) -> Option<Arc<App>> {
        let mut apps = self.apps.lock();
        apps.retain(|app| app.strong_count() > 0);
        apps.iter().filter_map(Weak::upgrade).find(|app| test(app))
    }

    fn launch(&self, line: &str, options: &Options, desktop: &dyn Desktop) -> Result<Arc<App>> {
        let mut command = process::shell(line);
        host::direct(&mut command, desktop);
        command.current_dir(&options.cwd).envs(options.env.iter().cloned());
        let process = Launched::spawn(command, None).map_err(|error| {
            Error::new(format!("The app could not be started: {error}.")).next("Check `launch` and `cwd`.")
        })?;
        let app = Arc::new(App { process, command: line.to_owned(), window: Mutex::default() });
        self.apps.lock().push(Arc::downgrade(&app));
        Ok(app)
    }
}

fn is_new(window: &Window, before: &[Window]) -> bool {
    before.iter().all(|old| old.id != window.id)
}

impl<'a> Search<'a> {
    fn new(target: &Target, options: &'a Options) -> Result<Self> {
        let (name, own) = match target {
            Target::App(path) => {
                let name = path.file_stem().unwrap_or_default().to_string_lossy().into_owned();
                (Some(name), Some(process::shell_word(&program_in(path)?)))
            }
            _ => (target.after("window").map(str::to_owned), None),
        };
        if name.as_ref().is_some_and(|name| fold(name).is_empty()) {
            return Err(Error::new("The target names no window.")
                .next("Write window:<title, app name or id>; list_targets has them."));
        }
        let window = options.window.as_deref().filter(|window| !fold(window).is_empty());
        let is_program = own.is_some();
        Ok(Self {
            name: name.or(window.map(str::to_owned)),
            window,
            is_program,
            command: options.launch.clone().or(own),
        })
    }

    fn wanted(&self) -> String {
        self.window.or(self.name.as_deref()).unwrap_or("screen").to_owned()
    }

    fn find(&self, windows: &[Window], before: &[Window], app: Option<&App>) -> Result<Option<Window>> {
        let name = self.name.as_deref().unwrap_or_default();
        let known = app.and_then(|app| app.window.lock().clone());
        let is_ours = |window: &Window| match &known {
            Some(own) => own.is_of_same_app(window),
            None => app.is_some() && is_new(window, before),
        };
        // An editor or a browser often has the app's name in its title, and must not pass for the app running.
        let counts = |window: &Window, fit: Fit| match self.is_program {
            true => fit == Fit::App || fit == Fit::Title && window.app.iter().any(|app| fold(app) == fold(name)),
            false => self.command.is_none() || fit <= Fit::App || is_ours(window),
        };
        let by_process = || {
            let own = |window: &&Window| window.pid.is_some_and(|pid| app.is_some_and(|app| app.process.includes(pid)));
            choice::main_of(windows.iter().filter(own)).filter(|_| self.is_program)
        };
        let ours =
            choice::choose(windows, name, |window, fit| is_ours(window) && counts(window, fit))?.or_else(by_process);
        let Some(found) = ours.map_or_else(|| choice::choose(windows, name, counts), |ours| Ok(Some(ours)))? else {
            return Ok(None);
        };
        let other = self.window.map(|title| choice::choose(windows, title, |window, _| window.is_of_same_app(found)));
        Ok(other.unwrap_or(Ok(Some(found)))?.cloned())
    }
}

/// The program of a bundle is run directly: what `open` starts would not be ours to end.
fn program_in(path: &Path) -> Result<PathBuf> {
    if !path.is_dir() {
        return Ok(path.to_owned());
    }
    let folder = path.join("Contents/MacOS");
    let programs: Vec<PathBuf> =
        std::fs::read_dir(&folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    let list = std::fs::read_to_string(path.join("Contents/Info.plist")).unwrap_or_default();
    let named = || list.split_once("<key>CFBundleExecutable</key>")?.1.split_once("<string>")?.1.split_once('<');
    let is_meant = |program: &&PathBuf| match named() {
        Some((name, _)) => program.ends_with(name),
        None => programs.len() == 1 || program.file_name() == path.file_stem(),
    };
    programs.iter().find(is_meant).cloned().ok_or_else(|| {
        Error::new(format!("{} has no program that can be told for the app's.", folder.display()))
            .next("Pass window:<app name> as `target`, and the command that starts it as `launch`.")
    })
}

fn hidden(window: &Window) -> Error {
    Error::new(format!(
        "The window {} is minimised or on another workspace, so it has no picture.",
        quote(&window.title)
    ))
    .next(format!("Have it restored, or record `screen` and use act `focus` with the text \"{:#x}\".", window.id))
}

async fn not_found(problem: String, open: &str, desktop: &dyn Desktop, app: Option<&App>) -> Error {
    let output = match app {
        Some(app) => Some(app.process.output_tail().await).filter(|words| !words.is_empty()),
        None => None,
    };
    let output = output.map(|words| format!("\nThe end of its output:\n{}", quote_block(&words))).unwrap_or_default();
    let blind = desktop.blind_spot().map(|hint| format!("\n{hint}")).unwrap_or_default();
    let next = match app {
        Some(_) => {
            "The app was ended. Fix `launch` or the window's name; build a slow app first, or pass a larger `timeout_ms`."
        }
        None => "Name one of these, or pass the command that starts the app as `launch`.",
    };
    Error::new(format!("{problem} {open}{output}{blind}")).next(next)
}
