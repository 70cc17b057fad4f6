//! Which kind of project a folder holds, and how its app is reached.

use std::path::Path;

use regex::Regex;
use serde_json::Value;

use crate::config::read_text;

#[derive(Debug, PartialEq)]
pub struct Guess {
    /// As in "This is a … project".
    pub kind: &'static str,
    pub target: String,
    pub launch: Option<String>,
}

impl Guess {
    fn new(kind: &'static str, target: impl Into<String>, launch: Option<String>) -> Self {
        Self { kind, target: target.into(), launch }
    }
}

/// Frameworks that are built on others come first.
const DEV_SERVERS: [(&str, u16); 11] = [
    ("next", 3000),
    ("nuxt", 3000),
    ("astro", 4321),
    ("@angular/core", 4200),
    ("gatsby", 8000),
    ("react-scripts", 3000),
    ("@vue/cli-service", 8080),
    ("vite", 5173),
    ("parcel", 1234),
    ("webpack-dev-server", 8080),
    ("express", 3000),
];
const FULL_SCREEN: [&str; 8] = ["ratatui", "cursive", "bubbletea", "tview", "textual", "urwid", "ink", "blessed"];
const WINDOWED: [&str; 9] = ["eframe", "iced", "slint", "gtk4", "gtk", "fyne", "pyqt5", "pyqt6", "pyside6"];

pub struct Project<'a> {
    folder: &'a Path,
    package: Value,
}

fn found(pattern: &str, text: &str) -> Option<String> {
    Some(Regex::new(pattern).ok()?.captures(text)?.get(1)?.as_str().to_owned())
}

fn uses(manifest: &str, libraries: &[&str]) -> bool {
    manifest.to_lowercase().split(|c: char| !c.is_alphanumeric()).any(|word| libraries.contains(&word))
}

impl<'a> Project<'a> {
    pub fn new(folder: &'a Path) -> Self {
        let package = read_text(&folder.join("package.json")).ok().and_then(|text| serde_json::from_str(&text).ok());
        Self { folder, package: package.unwrap_or_default() }
    }

    pub fn guess(&self) -> Option<Guess> {
        [Self::tauri, Self::electron, Self::phone, Self::web, Self::program].iter().find_map(|kind| kind(self))
    }

    /// The first of these files that there is.
    fn text(&self, names: &[&str]) -> Option<String> {
        names.iter().find_map(|name| read_text(&self.folder.join(name)).ok())
    }

    fn has(&self, name: &str) -> bool {
        self.folder.join(name).exists()
    }

    fn depends_on(&self, name: &str) -> bool {
        ["dependencies", "devDependencies"].iter().any(|list| self.package[list].get(name).is_some())
    }

    /// The command that runs the app's script, and that script's text.
    fn script(&self) -> Option<(String, &str)> {
        let locks = [("pnpm-lock.yaml", "pnpm"), ("yarn.lock", "yarn"), ("bun.lock", "bun"), ("bun.lockb", "bun")];
        let manager = locks.iter().find(|(lock, _)| self.has(lock)).map_or("npm", |(_, manager)| manager);
        ["dev", "start", "serve"]
            .iter()
            .find_map(|name| Some((format!("{manager} run {name}"), self.package["scripts"][name].as_str()?)))
    }

    fn tauri(&self) -> Option<Guess> {
        let settings =
            self.text(&["src-tauri/tauri.conf.json", "src-tauri/tauri.conf.json5", "src-tauri/Tauri.toml"])?;
        let setting = |name: &str| found(&format!(r#"(?i){name}"?\s*[:=]\s*"((?:[^"\\]|\\.)+)""#), &settings);
        match setting("dev-?(?:url|path)").filter(|address| address.starts_with("http")) {
            Some(address) => Some(Guess::new(
                "Tauri",
                address,
                setting("before-?dev-?command").filter(|command| !command.contains('\\')),
            )),
            None => Some(Guess::new("Tauri", format!("window:{}", setting("product-?name")?), None)),
        }
    }

    fn electron(&self) -> Option<Guess> {
        // With a bundler in between, only the project knows how the flag gets through.
        let is_plain = self.script().is_none_or(|(_, script)| script.starts_with("electron "));
        let launch = is_plain.then(|| "npx electron . --remote-debugging-port=9222".to_owned());
        let name = self.package["productName"].as_str().or(self.package["name"].as_str());
        match (self.depends_on("electron").then_some(launch)?, name) {
            (None, Some(name)) => {
                Some(Guess::new("Electron", format!("window:{name}"), self.script().map(|(command, _)| command)))
            }
            (launch, _) => Some(Guess::new("Electron", "cdp:9222", launch)),
        }
    }

    fn phone(&self) -> Option<Guess> {
        if self.text(&["pubspec.yaml"]).is_some_and(|spec| spec.contains("flutter")) {
            let web = || {
                Guess::new("Flutter", "http://localhost:8080", Some("flutter run -d web-server --web-port 8080".into()))
            };
            let platform = ["android", "ios"].into_iter().find(|platform| self.has(platform));
            return platform
                .map(|platform| Guess::new("Flutter", platform, None))
                .or_else(|| self.has("web").then(web))
                .or_else(|| self.window());
        }
        let gradle = self.text(&["build.gradle", "build.gradle.kts"]).unwrap_or_default();
        let names = std::fs::read_dir(self.folder).into_iter().flatten().flatten().map(|entry| entry.path());
        if self.depends_on("react-native") {
            Some(Guess::new("React Native", "android", None))
        } else if gradle.contains("android") || self.has("app/src/main/AndroidManifest.xml") {
            Some(Guess::new("Android", "android", None))
        } else {
            names
                .filter_map(|path| Some(path.extension()? == "xcodeproj"))
                .any(|is| is)
                .then(|| Guess::new("iOS", "ios", None))
        }
    }

    pub fn web(&self) -> Option<Guess> {
        if let Some((_, usual)) = DEV_SERVERS.iter().find(|(name, _)| self.depends_on(name)) {
            let (script, vite) =
                (self.script(), self.text(&["vite.config.ts", "vite.config.js", "vite.config.mts", "vite.config.mjs"]));
            let port = script.as_ref().and_then(|(_, text)| found(r"(?:--port[ =]|-p |PORT=)([0-9]+)", text));
            let port = port
                .or_else(|| found(r"server\s*:\s*\{[^{}]*?\bport\s*:\s*([0-9]+)", &vite?))
                .unwrap_or_else(|| usual.to_string());
            return Some(Guess::new("web", format!("http://localhost:{port}"), script.map(|(command, _)| command)));
        }
        let servers = [
            ("manage.py", 8000, "python manage.py runserver"),
            ("bin/rails", 3000, "bin/rails server"),
            ("artisan", 8000, "php artisan serve"),
        ];
        let server = servers.iter().find(|(file, ..)| self.has(file));
        let server = server
            .map(|(_, port, command)| Guess::new("web", format!("http://localhost:{port}"), Some(command.to_string())));
        server.or_else(|| {
            ["index.html", "public/index.html"]
                .into_iter()
                .find(|page| self.has(page))
                .map(|page| Guess::new("web", page, None))
        })
    }

    /// The command that runs it, and the file that names its libraries.
    pub fn command(&self) -> Option<(String, String)> {
        let rust = || Some(("cargo run".into(), self.text(&["Cargo.toml"])?));
        let go = || Some(("go run .".into(), self.text(&["go.mod"])?));
        let python = || {
            let manifest = self.text(&["pyproject.toml", "requirements.txt"])?;
            let script = found(r"(?m)^\[(?:project|tool\.poetry)\.scripts\]\s*([\w.-]+)\s*=", &manifest);
            let file =
                || ["main.py", "app.py"].into_iter().find(|file| self.has(file)).map(|file| format!("python {file}"));
            Some((script.or_else(file)?, manifest))
        };
        let node = || {
            let file =
                self.package["bin"].as_str().or_else(|| self.package["bin"].as_object()?.values().next()?.as_str());
            let file = file.filter(|file| file.chars().all(|c| c.is_alphanumeric() || "./_-".contains(c)))?;
            Some((format!("node {file}"), self.package["dependencies"].to_string()))
        };
        rust().or_else(go).or_else(python).or_else(node)
    }

    pub fn window(&self) -> Option<Guess> {
        let named = self
            .text(&["Cargo.toml", "pyproject.toml", "pubspec.yaml"])
            .and_then(|text| found(r#"(?m)^name\s*[=:]\s*"?([\w.-]+)"#, &text));
        let name = named.or_else(|| Some(self.folder.file_name()?.to_string_lossy().into()))?;
        Some(Guess::new("desktop", format!("window:{name}"), self.command().map(|(command, _)| command)))
    }

    fn program(&self) -> Option<Guess> {
        let (command, manifest) = self.command()?;
        if uses(&manifest, &WINDOWED) {
            return self.window();
        }
        Some(Guess::new(
            "terminal",
            format!("{}:{command}", if uses(&manifest, &FULL_SCREEN) { "tui" } else { "cli" }),
            None,
        ))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(files: &[(&str, &str)], expected: &str) {
        let folder = tempfile::tempdir().unwrap();
        for (name, text) in files {
            crate::store::replace(&folder.path().join(name), text.as_bytes()).unwrap();
        }
        let found = Project::new(folder.path())
            .guess()
            .map(|guess| format!("{} {} {}", guess.kind, guess.target, guess.launch.unwrap_or_default()));
        assert_eq!(found.unwrap_or_default().trim_end(), expected);
    }

    #[test]
    fn a_web_project_has_its_port_and_its_command() {
        let vite = ("package.json", r#"{"scripts": {"dev": "vite"}, "devDependencies": {"vite": "7"}}"#);
        check(&[vite], "web http://localhost:5173 npm run dev");
        let settings = ("vite.config.ts", "{ preview: { port: 1 }, server: { host: true, port: 8081 } }");
        check(&[vite, settings, ("pnpm-lock.yaml", "")], "web http://localhost:8081 pnpm run dev");
        let next = r#"{"scripts": {"dev": "next dev -p 4000"}, "dependencies": {"vite": "7", "next": "15"}}"#;
        check(&[("package.json", next)], "web http://localhost:4000 npm run dev");
        check(&[("index.html", ""), ("package.json", "{broken")], "web index.html");
    }

    #[test]
    fn an_app_comes_before_what_it_is_built_on() {
        let tauri = r#"{"build": {"beforeDevCommand": "yarn dev", "devUrl": "http://localhost:1420"}}"#;
        check(&[("src-tauri/tauri.conf.json", tauri), ("index.html", "")], "Tauri http://localhost:1420 yarn dev");
        let electron = |script: &str| {
            format!(
                r#"{{"name": "notes", "scripts": {{"start": "{script}"}}, "devDependencies": {{"electron": "1", "vite": "7"}}}}"#
            )
        };
        check(
            &[("package.json", &electron("electron ."))],
            "Electron cdp:9222 npx electron . --remote-debugging-port=9222",
        );
        check(&[("package.json", &electron("electron-forge start"))], "Electron window:notes npm run start");
        check(&[("pubspec.yaml", "flutter:"), ("android/build.gradle", ""), ("web/index.html", "")], "Flutter android");
        check(&[("app/src/main/AndroidManifest.xml", "")], "Android android");
    }

    #[test]
    fn a_program_is_known_by_its_libraries() {
        check(&[("Cargo.toml", "[dependencies]\nratatui = \"1\"")], "terminal tui:cargo run");
        check(&[("Cargo.toml", "name = \"paint\"\neframe = \"1\"")], "desktop window:paint cargo run");
        check(&[("go.mod", "require example.com/linker")], "terminal cli:go run .");
        check(
            &[("pyproject.toml", "dependencies = [\"Textual>1\"]\n[project.scripts]\ntodo = \"todo:main\"")],
            "terminal tui:todo",
        );
        check(&[("notes.txt", "")], "");
    }
}
