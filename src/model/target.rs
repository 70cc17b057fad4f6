//! What to record.

use std::fmt;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;
use url::Url;

use super::text::quote;
use super::{Error, MediaKind, Result};

/// A `target` argument, parsed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Target {
    /// A web page, by its absolute URL.
    Page(String),
    /// An .exe file or an .app bundle, by its absolute path.
    App(PathBuf),
    /// The folder of a kept buffer.
    Recording(PathBuf),
    /// A video or a Playwright trace, by its absolute path.
    Media(PathBuf),
    /// `scheme:rest`, for the adapter that claims the scheme.
    Other {
        /// In lower case.
        scheme: String,
        /// All after the colon.
        rest: String,
    },
}

/// What sort of thing a target is. It decides what is waited for, and what a test's steps mean.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum TargetKind {
    /// A web page. Its app is its first address.
    Page,
    /// A device that runs apps by their ids.
    Phone,
    /// A full-screen program in a terminal.
    Terminal,
    /// A command that prints and ends. A verify waits for its exit.
    Command,
    /// A desktop app's window, or the screen.
    Window,
    /// A kept buffer.
    Recording,
    /// A video file. Its times count from its start, and not from a mark.
    Video,
    /// Any other screen.
    #[default]
    Other,
}

impl TargetKind {
    pub(crate) fn is_terminal(self) -> bool {
        matches!(self, Self::Terminal | Self::Command)
    }
}

impl Target {
    /// All after `scheme:`, if that is this target's scheme.
    pub fn after(&self, scheme: &str) -> Option<&str> {
        match self {
            Self::Other { scheme: own, rest } if own == scheme => Some(rest),
            _ => None,
        }
    }

    pub(crate) fn url(&self) -> Option<Url> {
        if let Self::Page(url) = self { Url::parse(url).ok() } else { None }
    }

    /// Paths are taken from `base`. `None` if the text has none of the forms.
    pub(crate) fn parse(text: &str, base: &Path) -> Result<Option<Self>> {
        let text = text.trim();
        let (scheme, rest) = text.split_once(':').unwrap_or((text, ""));
        let scheme = scheme.to_ascii_lowercase();
        let page = |url: &str| match Url::parse(url) {
            Ok(url) => Ok(Some(Self::Page(url.into()))),
            Err(error) => Err(Error::new(format!("{} is not a valid URL: {error}.", quote(&without_password(text))))
                .next("Write it like http://localhost:3000/path.")),
        };
        // One letter is a Windows drive.
        let is_scheme = scheme.len() > 1 && scheme.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
        if let Some(file) = media_file(text, base) {
            file.map(|file| Some(Self::Media(file)))
        } else if matches!(scheme.as_str(), "http" | "https" | "file") || text == "about:blank" {
            page(text)
        } else if is_local_address(text) {
            page(&format!("http://{text}"))
        } else if let Some(folder) = kept_buffer(text, base).filter(|_| !is_scheme || !text.contains(':')) {
            Ok(Some(Self::Recording(folder)))
        } else if is_scheme {
            Ok(Some(Self::Other { scheme, rest: rest.trim().to_owned() }))
        } else if [".exe", ".app", ".appimage"]
            .iter()
            .any(|end| text.trim_end_matches('/').to_lowercase().ends_with(end))
        {
            let path = resolve(text, base);
            if path.exists() { Ok(Some(Self::App(path))) } else { Err(no_file(&path, base)) }
        } else {
            html_file(text, base)
        }
    }
}

/// `None` unless `text` is meant as the path of a video or a trace. A command or an address may end like one.
fn media_file(text: &str, base: &Path) -> Option<Result<PathBuf>> {
    let url = Url::parse(text).ok().filter(|url| url.scheme() == "file").and_then(|url| url.to_file_path().ok());
    let path = url.unwrap_or_else(|| resolve(text, base));
    MediaKind::of(&path)?;
    let is_only_a_path = !text.contains([' ', ':']) && !is_local_address(text) || Path::new(text).is_absolute();
    match as_typed(&path) {
        Some(found) => Some(Ok(found)),
        None => is_only_a_path.then(|| Err(no_file(&path, base))),
    }
}

/// The file that a person means by `path`. macOS writes accents and the space before "PM" in forms that nobody types.
pub(crate) fn as_typed(path: &Path) -> Option<PathBuf> {
    let plain = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().nfkd().collect::<String>();
    let siblings = || std::fs::read_dir(path.parent().unwrap_or(path)).into_iter().flatten().flatten().take(2000);
    let twin = || siblings().map(|entry| entry.path()).find(|other| plain(other) == plain(path));
    path.exists().then(|| path.to_owned()).or_else(twin)
}

/// The folder that `text` names, or whose manifest or recording it names.
fn kept_buffer(text: &str, base: &Path) -> Option<PathBuf> {
    let path = resolve(text, base);
    let is_named = path.ends_with("manifest.json") || path.ends_with("recording.json");
    let folder = if is_named { path.parent()? } else { &path };
    // A web app's folder may have a manifest.json too, and a bare word may be a scheme or a command.
    let is_meant =
        folder.join("recording.json").is_file() || text.contains(['/', '\\']) && folder.join("manifest.json").is_file();
    is_meant.then(|| folder.to_owned())
}

/// `localhost:3000/x`, `127.0.0.1:8080` and `my.host:5173`, which people write without a scheme.
fn is_local_address(text: &str) -> bool {
    let authority = text.split(['/', '?', '#']).next().unwrap_or_default().to_ascii_lowercase();
    let (host, has_port) = match authority.rsplit_once(':') {
        Some((host, port)) if !port.is_empty() && port.bytes().all(|b| b.is_ascii_digit()) => (host, true),
        _ => (authority.as_str(), false),
    };
    let is_name = host.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '.' | '-'));
    matches!(host, "localhost" | "127.0.0.1" | "[::1]") || (has_port && is_name && host.contains('.'))
}

fn html_file(text: &str, base: &Path) -> Result<Option<Target>> {
    let is_html = |name: &str| [".html", ".htm", ".xhtml"].iter().any(|end| name.to_lowercase().ends_with(end));
    // A query or fragment may follow the name, but a file's name may hold those signs too.
    let cuts = std::iter::once(text.len()).chain(text.match_indices(['?', '#']).map(|(at, _)| at));
    let splits: Vec<(&str, &str)> = cuts.map(|at| text.split_at(at)).filter(|(name, _)| is_html(name)).collect();
    let resolve = |name: &str| resolve(name, base);
    let Some((first, _)) = splits.first() else { return Ok(None) };
    let found = splits.iter().find(|(name, _)| resolve(name).is_file());
    let url = found.and_then(|(name, suffix)| Url::from_file_path(resolve(name)).ok()?.join(suffix).ok());
    url.map(|url| Some(Target::Page(url.into()))).ok_or_else(|| no_file(&resolve(first), base))
}

/// A path as a user writes it: absolute, from `base`, or from `~`.
pub(crate) fn resolve(name: &str, base: &Path) -> PathBuf {
    match (name.strip_prefix("~/"), std::env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest),
        _ => base.join(name),
    }
}

fn no_file(path: &Path, base: &Path) -> Error {
    Error::new(format!("There is no file {}.", quote(&path.to_string_lossy())))
        .next(format!("Pass an absolute path, or one relative to {}.", base.display()))
}

/// A URL as it may be shown or stored.
pub(crate) fn without_password(url: &str) -> String {
    let Some((scheme, rest)) = url.split_once("://") else { return url.to_owned() };
    let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
    format!("{scheme}://{}", &rest[authority.rfind('@').map_or(0, |at| at + 1)..])
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Page(url) => f.write_str(&without_password(url)),
            Self::App(path) | Self::Recording(path) | Self::Media(path) => path.display().fmt(f),
            Self::Other { scheme, rest } if rest.is_empty() => f.write_str(scheme),
            // A cloud browser's key may be in any part of its address.
            Self::Other { scheme, rest } if scheme == "cdp" => {
                let (lead, rest) = rest.split_at(rest.find("://").map_or(0, |at| at + 3));
                let authority = rest.split(['/', '?', '#']).next().unwrap_or_default();
                write!(f, "cdp:{lead}{}", authority.rsplit('@').next().unwrap_or_default())
            }
            Self::Other { scheme, rest } => write!(f, "{scheme}:{rest}"),
        }
    }
}

/// `text`, without the values in a query that are named like credentials.
pub fn without_tokens(text: &str) -> String {
    const NAMES: [&str; 9] = ["token", "key", "secret", "pass", "auth", "sig", "session", "credential", "jwt"];
    let Some((path, query)) = text.split_once('?') else { return text.to_owned() };
    let pair = |pair: &str| match pair.split_once('=') {
        Some((name, _)) if NAMES.iter().any(|word| name.to_lowercase().contains(word)) => format!("{name}=***"),
        _ => pair.to_owned(),
    };
    format!("{path}?{}", query.split('&').map(pair).collect::<Vec<_>>().join("&"))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(text: &str) -> Option<Target> {
        Target::parse(text, Path::new("/nowhere")).unwrap()
    }

    #[test]
    fn addresses_without_a_scheme_are_pages() {
        for (text, url) in [
            ("localhost:3000", "http://localhost:3000/"),
            (" LOCALHOST/a?b=1 ", "http://localhost/a?b=1"),
            ("[::1]:80/x", "http://[::1]/x"),
            ("app.test:5173/index.html", "http://app.test:5173/index.html"),
        ] {
            assert_eq!(parse(text), Some(Target::Page(url.into())));
        }
    }

    #[test]
    fn prose_is_no_target() {
        assert_eq!(parse("make sure it saves"), None);
        assert_eq!(parse(""), None);
    }

    #[test]
    fn a_file_is_found_with_odd_characters_and_a_query() {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join("a #1.html"), "").unwrap();
        let target = Target::parse("a #1.html?x=1", folder.path()).unwrap().unwrap();
        assert!(target.to_string().ends_with("/a%20%231.html?x=1"), "{target}");
        assert!(Target::parse("b.html", folder.path()).unwrap_err().to_string().contains("no file"));
    }

    #[test]
    fn any_target_is_shown_without_its_password_and_a_page_is_read_back() {
        let parts =
            ["http://", "cdp:", "ws://", "localhost", ":", "80", "/", "?", "#", "é", "[::1]", ".html", "İ", " ", "a.b"];
        for text in crate::model::text::jumbles(&parts).take(10_000) {
            let shown = |text: &str| match Target::parse(text, Path::new("/nowhere")) {
                Ok(target) => target.map(|target| target.to_string()).unwrap_or_default(),
                Err(error) => error.to_string(),
            };
            for lead in ["http://me:secret@", "cdp:wss://me:secret@"] {
                assert!(!shown(&format!("{lead}{text}")).contains("secret"), "{text}");
            }
            if let Ok(Some(Target::Page(url))) = Target::parse(&text, Path::new("/nowhere")) {
                assert_eq!(parse(&url), Some(Target::Page(url)), "{text}");
            }
        }
    }

    #[test]
    fn credentials_are_not_shown() {
        assert_eq!(parse("http://me:secret@localhost/a@b").unwrap().to_string(), "http://localhost/a@b");
        assert_eq!(
            parse("cdp:wss://me:secret@cloud.test/key?token=secret").unwrap().to_string(),
            "cdp:wss://cloud.test"
        );
        assert_eq!(parse("cdp:me:secret@cloud.test:9222").unwrap().to_string(), "cdp:cloud.test:9222");
    }
}
