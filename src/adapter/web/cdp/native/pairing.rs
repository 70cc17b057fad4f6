//! Which of an app's windows shows which of its pages. Neither side names the other, so titles, sizes and times must do.

use std::collections::HashMap;
use std::time::Duration;

use super::super::tabs::{Tab, Tabs};
use crate::adapter::desktop::{Kind, Window, WindowId};
use crate::model::{Moment, Size, ms};

/// A new window waits this long for a page with its title. Then it is taken to show the one page that is as new.
const TITLE_WAIT: Duration = ms(700);
/// A page and its window come at most this far apart.
const TOGETHER: Duration = ms(4000);

#[derive(Default)]
pub struct Pairing {
    /// By the page's target.
    hosts: HashMap<String, WindowId>,
    /// When each page was first listed. Those that were there from the start have `None`.
    pages: HashMap<String, Option<Moment>>,
    /// `None` before the first look.
    shown: Option<Vec<WindowId>>,
    /// The windows that have come into view and have no page yet.
    new: Vec<(Moment, Window)>,
}

impl Pairing {
    /// What picks the recorded page's window.
    pub fn chooser(&self, tabs: &Tabs) -> impl FnOnce(&[Window]) -> Option<Window> + use<> {
        let known = tabs.current().and_then(|tab| self.hosts.get(&tab.target).copied());
        let (title, size) = (tabs.current().map(|tab| tab.title.clone()), tabs.viewport);
        move |windows| choose_host(windows, known, &title?, size).cloned()
    }

    /// Notes the windows that are shown. Returns the main windows among them that are new.
    pub fn take(&mut self, now: Moment, tabs: &Tabs, host: Option<&Window>, others: &[&Window]) -> Vec<Window> {
        let before = self.shown.replace(others.iter().copied().chain(host).map(|window| window.id).collect());
        for tab in &tabs.list {
            self.pages.entry(tab.target.clone()).or_insert(before.is_some().then_some(now));
        }
        self.pages.retain(|target, _| tabs.list.iter().any(|tab| tab.target == *target));
        self.hosts.retain(|target, _| self.pages.contains_key(target));
        // A pop-up is recorded before its window is there, and must not be tied to its opener's.
        let is_sure =
            |(tab, host): &(&Tab, &Window)| host.title == tab.title && !self.hosts.values().any(|id| *id == host.id);
        if let Some((tab, host)) = tabs.current().zip(host).filter(is_sure) {
            self.hosts.insert(tab.target.clone(), host.id);
        }
        let current = |(since, old): &(Moment, Window)| {
            let window = others.iter().find(|window| window.id == old.id).filter(|_| now - *since < TOGETHER)?;
            Some((*since, (*window).clone()))
        };
        self.new = self.new.iter().filter_map(current).collect();
        let is_new = |window: &&&Window| before.as_ref().is_some_and(|before| !before.contains(&window.id));
        let opened: Vec<Window> = others.iter().filter(is_new).map(|window| (*window).clone()).collect();
        self.new.extend(opened.iter().map(|window| (now, window.clone())));
        opened.into_iter().filter(|window| window.kind == Kind::Main).collect()
    }

    pub fn has_new_window(&self) -> bool {
        !self.new.is_empty()
    }

    /// Whether the window is known to show a page, and so is no native dialog.
    pub fn shows_page(&self, window: &Window) -> bool {
        self.hosts.values().any(|id| *id == window.id)
    }

    /// The target of a page whose window has come into view. A page that is never shown, such as a worker's, is not turned to.
    pub fn next_page(&mut self, now: Moment, tabs: &Tabs) -> Option<String> {
        let page_of = |since: Moment, window: &Window| {
            let others = || tabs.list.iter().filter(|tab| tab.session != tabs.recorded);
            let free = || others().filter(|tab| !self.hosts.contains_key(&tab.target));
            let is_as_new = |tab: &&Tab| {
                self.pages.get(&tab.target).copied().flatten().is_some_and(|at| at.distance(since) < TOGETHER)
            };
            // A message box may well have the title of an older page.
            let is_named = |tab: &&Tab| tab.title == window.title && (window.kind == Kind::Main || is_as_new(tab));
            let only_new = || match free().filter(is_as_new).collect::<Vec<_>>()[..] {
                [only] if window.kind == Kind::Main && now - since >= TITLE_WAIT => Some(only),
                _ => None,
            };
            let known = others().find(|tab| self.hosts.get(&tab.target) == Some(&window.id));
            known.or_else(|| free().rfind(is_named)).or_else(only_new).map(|tab| tab.target.clone())
        };
        let (index, target) =
            self.new.iter().enumerate().find_map(|(index, (since, window))| Some((index, page_of(*since, window)?)))?;
        self.hosts.insert(target.clone(), self.new.remove(index).1.id);
        Some(target)
    }
}

fn choose_host<'a>(windows: &'a [Window], known: Option<WindowId>, title: &str, page: Size) -> Option<&'a Window> {
    // A screen has one, two or three pixels to each of the desktop's units.
    let misfit = |window: &Window| {
        let at = |scale: u32| (window.rect.width as u32 * scale).abs_diff(page.width);
        at(1).min(at(2)).min(at(3))
    };
    let may_be = |window: &&Window| window.kind == Kind::Main || window.title == title && misfit(window) < 20;
    let likeliest = || windows.iter().filter(may_be).min_by_key(|window| (window.title != title, misfit(window)));
    windows.iter().find(|window| Some(window.id) == known).or_else(likeliest)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The page that is turned to, a second after `window` and the `new` pages have come beside "Notes" and a hidden worker.
    fn follows(new: &[&str], (kind, title): (Kind, &str)) -> Option<String> {
        let tab = |name: &&str| Tab {
            target: name.to_string(),
            session: name.to_string(),
            title: name.to_string(),
            ..Tab::default()
        };
        let mut tabs =
            Tabs { list: ["Notes", "Worker"].iter().map(tab).collect(), recorded: "Notes".into(), ..Tabs::default() };
        let host = Window { id: 1, title: "Notes".into(), ..Window::default() };
        let (mut pairing, start) = (Pairing::default(), Moment::default());
        pairing.take(start, &tabs, Some(&host), &[]);
        tabs.list.extend(new.iter().map(tab));
        pairing.take(start, &tabs, Some(&host), &[&Window { id: 2, kind, title: title.into(), ..Window::default() }]);
        pairing.next_page(start + ms(1000), &tabs)
    }

    #[test]
    fn only_a_page_whose_window_has_opened_is_turned_to() {
        assert_eq!(follows(&["Hidden", "Settings"], (Kind::Main, "Settings")).as_deref(), Some("Settings"));
        assert_eq!(follows(&["Settings"], (Kind::Main, "A title of its own")).as_deref(), Some("Settings"));
        assert_eq!(follows(&["Sign in"], (Kind::Dialog, "Sign in")).as_deref(), Some("Sign in"));
        assert_eq!(follows(&["Hidden", "Settings"], (Kind::Main, "A title of its own")), None);
        assert_eq!(follows(&[], (Kind::Main, "Developer Tools")), None);
        assert_eq!(follows(&["Hidden"], (Kind::Dialog, "Worker")), None);
    }
}
