//! Which window a name means.

use super::window::{Kind, Window};
use crate::model::text::{fold, quote, quote_up_to};
use crate::model::{Error, Result};

/// How well a name fits, the best first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Id,
    Title,
    App,
    InTitle,
    InApp,
}

pub fn fit(window: &Window, name: &str) -> Option<Fit> {
    let (name, title) = (fold(name), fold(&window.title));
    let id = name.strip_prefix("0x").map_or_else(|| name.parse().ok(), |hex| u64::from_str_radix(hex, 16).ok());
    let bare = name.trim_end_matches(".exe").trim_end_matches(".app");
    let apps: Vec<String> = window.app.iter().map(|app| fold(app)).collect();
    let fits = [
        (id == Some(window.id), Fit::Id),
        (title == name, Fit::Title),
        (apps.iter().any(|app| app == bare), Fit::App),
        (title.contains(&name), Fit::InTitle),
        (apps.iter().any(|app| app.contains(&name)), Fit::InApp),
    ];
    fits.into_iter().find(|&(holds, _)| holds && window.is_proper()).map(|(_, fit)| fit)
}

/// Of an app's windows, the one that a person would call its own.
pub fn main_of<'a>(windows: impl DoubleEndedIterator<Item = &'a Window>) -> Option<&'a Window> {
    let priority =
        |window: &&Window| (!window.is_hidden, window.kind == Kind::Main, !window.title.is_empty(), window.rect.area());
    windows.rev().filter(|window| window.is_proper()).max_by_key(priority)
}

/// The window that `name` means, of those whose fit `counts`. It is an error if several apps fit alike.
pub fn choose<'a>(
    windows: &'a [Window],
    name: &str,
    counts: impl Fn(&Window, Fit) -> bool,
) -> Result<Option<&'a Window>> {
    let fit = |window: &Window| fit(window, name).filter(|&fit| counts(window, fit));
    let Some(best) = windows.iter().filter_map(fit).min() else { return Ok(None) };
    let mut fitting: Vec<&Window> = windows.iter().filter(|window| fit(window) == Some(best)).collect();
    if fitting.iter().any(|window| !window.is_hidden) {
        fitting.retain(|window| !window.is_hidden);
    }
    // An app's name stands for its main window, but of two titles neither is the main one.
    let are_one =
        |other: &&Window| other.is_of_same_app(fitting[0]) && (best != Fit::InTitle || other.title == fitting[0].title);
    let main = main_of(fitting.iter().copied());
    let is_only_main = fitting.iter().all(|window| window.is_of_same_app(fitting[0]))
        && fitting.iter().filter(|window| window.kind == Kind::Main).count() == 1;
    if fitting.iter().all(are_one) || is_only_main {
        return Ok(main);
    }
    Err(Error::new(format!("{} windows match {}:\n{}", fitting.len(), quote(name), lines(fitting).join("\n")))
        .next("Name one by its id or its whole title."))
}

fn lines(windows: Vec<&Window>) -> Vec<String> {
    let line = |window: &Window| {
        let app = window.app.first().map(|app| format!(" of {}", quote_up_to(app, 40))).unwrap_or_default();
        let hidden = if window.is_hidden { ", minimised" } else { "" };
        format!("window:{:#x}  {}{app}, {}{hidden}", window.id, quote_up_to(&window.title, 80), window.rect.size())
    };
    windows.into_iter().map(line).collect()
}

/// A line for each, with the target that names it.
pub fn listed(windows: &[Window]) -> Vec<String> {
    lines(windows.iter().filter(|window| window.is_proper()).collect())
}

/// Those most like `name` first.
pub fn nearest(windows: &[Window], name: &str) -> String {
    let likeness = |window: &Window| {
        let names = window.app.iter().chain([&window.title]);
        names.map(|own| (crate::model::text::likeness(name, own) * 100.0) as u32).max()
    };
    let mut windows = windows.to_vec();
    windows.sort_by_cached_key(|window| std::cmp::Reverse(likeness(window)));
    match &listed(&windows)[..] {
        [] => "No window is open.".into(),
        all => format!("Open:\n{}", all[..all.len().min(10)].join("\n")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Rect;

    /// Each is "app:title:side", and its id its place from 10 on. `Err` is the number of windows that match alike.
    fn check(windows: &[&str], name: &str, expected: Result<Option<u64>, &str>) {
        let window = |(id, spec): (u64, &&str)| {
            let [app, title, side] = spec.split(':').collect::<Vec<_>>()[..] else { panic!() };
            let (is_hidden, side) = (side.ends_with('_'), side.trim_end_matches('_').parse().unwrap());
            let (rect, maker) = (Rect::new(0, 0, side, side), app.len() as u64);
            Window { id, title: title.into(), app: vec![app.into()], maker, rect, is_hidden, ..Window::default() }
        };
        let windows: Vec<Window> = (10..).zip(windows).map(window).collect();
        let chosen = choose(&windows, name, |_, _| true).map(|found| found.map(|window| window.id));
        assert_eq!(chosen.as_ref().copied().map_err(|error| &error.cause()[..1]), expected);
    }

    #[test]
    fn an_app_means_its_visible_main_window() {
        check(
            &["Notes::1", "Notes::900", "Notes:Old:999_", "Notes:Tools:200", "Notes:My list:600"],
            "notes.exe",
            Ok(Some(14)),
        );
    }

    #[test]
    fn an_editor_that_mentions_the_app_does_not_win() {
        check(&["Code:notes - main.rs:900", "Notes:Untitled:400"], "Notes", Ok(Some(11)));
        check(&["Code:10:900", "Notes:A:400"], "0xb", Ok(Some(11)));
    }

    #[test]
    fn equals_are_ambiguous() {
        check(&["Code:notes - main.rs:900", "Browser:Release notes:400"], "notes", Err("2"));
        check(&["Notes:List 1:900", "Notes:List 2:400"], "list", Err("2"));
        check(&["Notes:List:900"], "mail", Ok(None));
    }
}
