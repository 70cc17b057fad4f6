//! A tab as an agent knows and names it.

use std::fmt;

use crate::model::text::{fold, quote};
use crate::model::{Error, Result, without_password};

pub struct Label<'a> {
    pub number: u32,
    pub title: &'a str,
    pub url: &'a str,
}

impl fmt::Display for Label<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let url = without_password(self.url);
        match self.title.is_empty() || url.contains(self.title) {
            true => write!(f, "tab {} {url}", self.number),
            false => write!(f, "tab {} {} {url}", self.number, self.title),
        }
    }
}

impl Label<'_> {
    pub fn all(tabs: &[Self]) -> String {
        tabs.iter().take(30).map(|tab| quote(&tab.to_string())).collect::<Vec<_>>().join(", ")
    }

    /// The index of the tab with this number, or with this in its title or address.
    pub fn search(tabs: &[Self], name: &str) -> Result<Option<usize>> {
        let wanted = fold(name);
        let number = wanted.trim_start_matches("tab").trim().parse::<u32>().ok();
        let tests: [&dyn Fn(&Self) -> bool; 3] = [
            &|tab| Some(tab.number) == number,
            &|tab| fold(tab.title) == wanted || fold(tab.url) == wanted,
            // A short number is a tab's, but a long one may be a port.
            &|tab| {
                number.is_none_or(|number| number > 99)
                    && [tab.title, tab.url].iter().any(|text| fold(text).contains(&wanted))
            },
        ];
        let mut matches =
            tests.iter().map(|test| (0..tabs.len()).filter(|&index| test(&tabs[index])).collect::<Vec<_>>());
        match matches.find(|found| !found.is_empty()).as_deref() {
            Some(&[only]) => Ok(Some(only)),
            Some(_) => Err(Self::unclear(tabs, "Several tabs match", name)),
            None => Ok(None),
        }
    }

    pub fn find(tabs: &[Self], name: &str) -> Result<usize> {
        Self::search(tabs, name)?.ok_or_else(|| Self::unclear(tabs, "No tab matches", name))
    }

    fn unclear(tabs: &[Self], problem: &str, name: &str) -> Error {
        Error::new(format!("{problem} {}. Open: {}.", quote(name), Self::all(tabs)))
            .next("Pass one of them by number, such as \"tab 1\".")
    }
}
