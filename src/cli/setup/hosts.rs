//! Where each MCP host keeps its servers, and the entry that it needs for this one.

use std::path::{Path, PathBuf};

use jsonc_parser::cst::{CstInputValue, CstRootNode};
use toml_edit::{Array, DocumentMut, Item, Table};

use super::edit::Edit;
use crate::config::{TOKEN, known_variables, variable};
use crate::model::{Error, Result};

const NAME: &str = "afterimage";
/// Codex passes a server only the variables that are listed: these, and all of our own.
const VARIABLES: &str = "DISPLAY WAYLAND_DISPLAY XAUTHORITY DBUS_SESSION_BUS_ADDRESS XDG_RUNTIME_DIR XDG_CACHE_HOME XDG_DATA_HOME CI \
    ANDROID_HOME ANDROID_SDK_ROOT ANDROID_SERIAL ADB_SERVER_SOCKET ANDROID_ADB_SERVER_ADDRESS ANDROID_ADB_SERVER_HOST \
    ANDROID_ADB_SERVER_PORT DEVELOPER_DIR";

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Host {
    #[value(alias = "claude")]
    ClaudeCode,
    ClaudeDesktop,
    Cursor,
    #[value(alias = "vs-code")]
    Vscode,
    Codex,
    #[value(alias = "gemini-cli")]
    Gemini,
}

impl Host {
    pub fn name(self) -> String {
        clap::ValueEnum::to_possible_value(&self).map(|value| value.get_name().to_owned()).unwrap_or_default()
    }

    pub(super) fn file(self, project: &Path) -> Result<PathBuf> {
        let path = match self {
            Self::ClaudeCode => Some(project.join(".mcp.json")),
            Self::Cursor => Some(project.join(".cursor/mcp.json")),
            Self::Vscode => Some(project.join(".vscode/mcp.json")),
            Self::Gemini => Some(project.join(".gemini/settings.json")),
            Self::ClaudeDesktop => {
                dirs::config_dir().map(|folder| desktop_file(&folder, dirs::data_local_dir().filter(|_| cfg!(windows))))
            }
            Self::Codex => variable("CODEX_HOME")
                .map(PathBuf::from)
                .or_else(|| Some(dirs::home_dir()?.join(".codex")))
                .map(|home| home.join("config.toml")),
        };
        path.ok_or_else(|| Error::new("The home folder is not known.").next("Set HOME."))
    }

    pub(super) fn list(self) -> &'static str {
        match self {
            Self::Vscode => "servers",
            Self::Codex => "mcp_servers",
            _ => "mcpServers",
        }
    }

    /// A file that the team shares names no path if it need not. A host with a window has a thin PATH.
    fn command(self) -> Result<String> {
        let own = std::env::current_exe()
            .map_err(|error| Error::new(format!("This program's path is not known: {error}.")))?;
        let is_on_path = which::which(NAME).is_ok_and(|found| found.canonicalize().ok() == own.canonicalize().ok());
        Ok(if is_on_path && matches!(self, Self::ClaudeCode | Self::Gemini) {
            NAME.into()
        } else {
            own.to_string_lossy().into()
        })
    }

    fn arguments(self, project: &Path) -> Vec<String> {
        let folder = match self {
            Self::Cursor | Self::Vscode => Some("${workspaceFolder}".into()),
            Self::ClaudeDesktop => Some(project.to_string_lossy().into_owned()),
            Self::ClaudeCode | Self::Codex | Self::Gemini => None,
        };
        std::iter::once("serve".into())
            .chain(folder.into_iter().flat_map(|folder| ["--project".into(), folder]))
            .collect()
    }

    /// The command of its entry, if it has one.
    pub fn registered(self, project: &Path) -> Result<Option<String>> {
        let edit = Edit::open(&self.file(project)?)?;
        // An entry for a remote server has an address instead.
        let keys = ["command", "url"];
        let command = if self == Self::Codex {
            let document = toml(&edit)?;
            keys.iter().find_map(|key| Some(document.get(self.list())?.get(NAME)?.get(key)?.as_str()?.to_owned()))
        } else {
            let all = json(&edit)?.to_serde_value().unwrap_or_default();
            keys.iter().find_map(|key| Some(all[self.list()][NAME][key].as_str()?.to_owned()))
        };
        Ok(command)
    }

    /// An entry that there is stays as it is, unless its program has gone.
    pub fn register(self, project: &Path) -> Result<Edit> {
        let is_wanted = self.registered(project)?.is_none_or(|command| is_stale(&command, project));
        let (mut edit, command) = (Edit::open(&self.file(project)?)?, is_wanted.then(|| self.command()).transpose()?);
        let misshapen = || damaged(&edit, &format!("`{}` is not a table of servers", self.list()));
        let text = match self {
            Self::Codex => self.in_toml(&edit, command, project)?,
            _ => self.in_json(&edit, command, project)?,
        };
        let text = text.ok_or_else(misshapen)?;
        if text != edit.text {
            edit.text = text;
            edit.changes.push(format!("the server {NAME}, for {}", self.name()));
        }
        Ok(edit)
    }

    /// `None` if the file has another shape.
    fn in_json(self, edit: &Edit, command: Option<String>, project: &Path) -> Result<Option<String>> {
        let root = json(edit)?;
        let entry = root
            .object_value_or_create()
            .and_then(|all| all.object_value_or_create(self.list())?.object_value_or_create(NAME));
        let Some(entry) = entry else { return Ok(None) };
        let set = |key: &str, value: CstInputValue| match entry.get(key) {
            Some(old) => old.set_value(value),
            None => drop(entry.append(key, value)),
        };
        let is_new = entry.get("command").or(entry.get("url")).is_none();
        if is_new && self == Self::Vscode {
            set("type", "stdio".into());
        }
        command.into_iter().for_each(|command| set("command", command.into()));
        let old: Vec<String> = entry
            .to_serde_value()
            .and_then(|entry| serde_json::from_value(entry.get("args")?.clone()).ok())
            .unwrap_or_default();
        // Claude Desktop has one list for all projects, so its entry follows the one that was set up last.
        let mut arguments = if is_new { self.arguments(project) } else { old.clone() };
        if self == Self::ClaudeDesktop && entry.get("command").is_some() {
            arguments.retain(|word| !word.starts_with("--project="));
            let at = arguments.iter().position(|word| word == "--project").unwrap_or(arguments.len());
            arguments.splice(at..arguments.len().min(at + 2), ["--project".into(), project.to_string_lossy().into()]);
        }
        if arguments != old {
            set("args", arguments.into());
        }
        Ok(Some(root.to_string()))
    }

    fn in_toml(self, edit: &Edit, command: Option<String>, project: &Path) -> Result<Option<String>> {
        let (mut document, Some(command)) = (toml(edit)?, command) else { return Ok(Some(edit.text.clone())) };
        let mut implicit = Table::new();
        implicit.set_implicit(true);
        let all = document.entry(self.list()).or_insert(Item::Table(implicit)).as_table_like_mut();
        let Some(entry) = all.and_then(|all| all.entry(NAME).or_insert(toml_edit::table()).as_table_like_mut()) else {
            return Ok(None);
        };
        entry.insert("command", toml_edit::value(command));
        entry.entry("args").or_insert(toml_edit::value(Array::from_iter(self.arguments(project))));
        entry.entry("env_vars").or_insert(toml_edit::value(Array::from_iter(
            VARIABLES
                .split_whitespace()
                .map(str::to_owned)
                .chain(known_variables().into_iter().filter(|name| name != TOKEN)),
        )));
        Ok(Some(document.to_string().replace("\r\n", "\n").replace('\n', edit.line_end())))
    }
}

/// On Windows, Claude Desktop's MSIX build has a `Roaming` folder of its own under `local`. A file there hides the usual
/// one, so none is made there while the usual one exists.
fn desktop_file(roaming: &Path, local: Option<PathBuf>) -> PathBuf {
    const FILE: &str = "Claude/claude_desktop_config.json";
    let packages = local.into_iter().filter_map(|local| local.join("Packages").read_dir().ok()).flatten().flatten();
    let packages = packages.filter(|package| package.file_name().to_string_lossy().starts_with("Claude_"));
    let mut files: Vec<PathBuf> =
        packages.map(|package| package.path().join("LocalCache/Roaming").join(FILE)).collect();
    files.push(roaming.join(FILE));
    files.swap_remove(files.iter().position(|file| file.is_file()).unwrap_or(0))
}

/// Whether it names this program where it is not. A wrapper, or a path with a variable, is for its host to work out.
pub fn is_stale(command: &str, project: &Path) -> bool {
    let is_ours = Path::new(command).file_stem().is_some_and(|stem| stem == NAME)
        && !command.contains("${")
        && !command.contains("://");
    is_ours && which::which_in(command, std::env::var_os("PATH"), project).is_err()
}

pub(super) fn damaged(edit: &Edit, why: &str) -> Error {
    Error::new(format!("{} cannot be read: {}.", edit.path.display(), why.trim_end_matches('.')))
        .next("Fix it, and run this again.")
}

pub(super) fn json(edit: &Edit) -> Result<CstRootNode> {
    CstRootNode::parse(&edit.text, &Default::default()).map_err(|error| damaged(edit, &error.to_string()))
}

pub(super) fn toml(edit: &Edit) -> Result<DocumentMut> {
    // The full error quotes the line, which may hold a key.
    edit.text
        .parse()
        .map_err(|error: toml_edit::TomlError| damaged(edit, error.to_string().lines().next().unwrap_or_default()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_file_that_a_packaged_claude_desktop_reads_is_chosen() {
        const USUAL: &str = "Roaming/Claude/claude_desktop_config.json";
        const PACKAGED: &str = "Local/Packages/Claude_x1/LocalCache/Roaming/Claude/claude_desktop_config.json";
        const INSTALLED: &str = "Local/Packages/Claude_x1/Settings/settings.dat";
        let cases: [(&[&str], &str); 4] = [
            (&["Local/Packages/Other_x1/file"], USUAL),
            (&[INSTALLED], PACKAGED),
            (&[INSTALLED, USUAL], USUAL),
            (&[PACKAGED, USUAL], PACKAGED),
        ];
        for (files, expected) in cases {
            let home = tempfile::tempdir().unwrap();
            for file in files.iter().map(|file| home.path().join(file)) {
                std::fs::create_dir_all(file.parent().unwrap()).unwrap();
                std::fs::write(file, "").unwrap();
            }
            let chosen = desktop_file(&home.path().join("Roaming"), Some(home.path().join("Local")));
            assert_eq!(chosen, home.path().join(expected), "{files:?}");
        }
    }
}
