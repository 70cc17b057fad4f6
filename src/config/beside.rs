//! Another tool that drives the target, and what its calls mean.

use std::fmt;
use std::str::FromStr;

use clap::ValueEnum;

use crate::model::text::quote;
use crate::model::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Driver {
    Playwright,
    ChromeDevtools,
    AgentBrowser,
    MobileMcp,
}

impl fmt::Display for Driver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_possible_value().map_or(Ok(()), |value| f.write_str(value.get_name()))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CallKind {
    Action,
    /// It shows the screen to the model.
    Look,
    Other,
}

#[derive(Debug, PartialEq, Eq)]
pub struct DriverCall {
    /// Without its arguments, which may hold a password.
    pub name: String,
    pub kind: CallKind,
    /// Which of agent-browser's browsers it is for, if it names one.
    pub session: Option<String>,
}

const ACTIONS: &str = "back batch button check click code dblclick dialog drag evaluate fill forward goto hover key keys launch \
    mouse navigate new open orientation press reload resize scroll select swipe tap terminate type uncheck upload";
/// Listing a phone's elements is no look, since the list lacks toasts.
const LOOKS: &str = "screenshot snapshot wait";
/// These override both lists: `mobile_get_orientation` does not act, and `mobile_save_screenshot` shows the model nothing.
const NEITHER: &str = "get save";

impl Driver {
    /// `None` if the call is not this driver's. `command` and `session` are its arguments of those names, or empty.
    pub fn call(self, tool: &str, command: &str, session: &str) -> Option<DriverCall> {
        let (server, own) = tool.rsplit_once("__").unwrap_or(("", tool));
        let is_known =
            |word: &&str| [ACTIONS, LOOKS].iter().flat_map(|list| list.split(' ')).any(|known| known == *word);
        let name = match self {
            Self::Playwright if own.starts_with("browser_") => own.to_owned(),
            Self::ChromeDevtools if server.contains("devtools") => own.to_owned(),
            Self::AgentBrowser if own.starts_with("agent_browser_") => own.to_owned(),
            Self::AgentBrowser if tool == "Bash" => {
                let verb = command.split_once("agent-browser")?.1.split_whitespace().find(is_known);
                format!("agent-browser {}", verb.unwrap_or_default())
            }
            Self::MobileMcp if own.starts_with("mobile_") => own.to_owned(),
            _ => return None,
        };
        let has = |list: &str| name.split(['_', ' ']).any(|word| list.split(' ').any(|known| known == word));
        let kind = [(NEITHER, CallKind::Other), (LOOKS, CallKind::Look), (ACTIONS, CallKind::Action)]
            .into_iter()
            .find(|(list, _)| has(list));
        let words = command.split([' ', '=', '"', '\'', ';', '\n']).filter(|word| !word.is_empty());
        let named = words.skip_while(|word| !["--session", "AGENT_BROWSER_SESSION"].contains(word)).nth(1);
        let session = Some(named.unwrap_or(session).to_owned()).filter(|session| !session.is_empty());
        Some(DriverCall { kind: kind.map_or(CallKind::Other, |(_, kind)| kind), name, session })
    }
}

/// A setting such as "playwright on cdp:9412".
pub struct Beside {
    pub driver: Driver,
    /// What that driver drives. agent-browser has none here, since its port is new each time.
    pub target: Option<String>,
}

impl fmt::Display for Beside {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.driver)?;
        self.target.iter().try_for_each(|target| write!(f, " on {target}"))
    }
}

impl FromStr for Beside {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        // A hook starts it unasked, so it must be nothing that runs a command.
        let is_watchable =
            |target: &str| ["cdp", "android", "ios"].contains(&target.split(':').next().unwrap_or_default());
        let (driver, target) = text.split_once(" on ").map_or((text, None), |(driver, on)| (driver, Some(on.trim())));
        let fits = |driver: &Driver| target.map_or(*driver == Driver::AgentBrowser, is_watchable);
        let driver = Driver::from_str(driver.trim(), true).ok().filter(fits);
        driver.map(|driver| Self { driver, target: target.map(str::to_owned) }).ok_or_else(|| {
            Error::new(format!("{} is not a driver and its target.", quote(text)))
                .next("Write it like \"playwright on cdp:9222\", or run `afterimage setup --beside playwright`.")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::CallKind::{Action, Look, Other};
    use super::Driver::{AgentBrowser, ChromeDevtools, MobileMcp, Playwright};

    #[test]
    fn each_drivers_calls_are_known_without_their_arguments() {
        for (driver, tool, command, expected) in [
            (Playwright, "mcp__plugin_pw_playwright__browser_press_key", "", Some(("browser_press_key", Action))),
            (Playwright, "mcp__playwright__browser_take_screenshot", "", Some(("browser_take_screenshot", Look))),
            (Playwright, "mcp__playwright__browser_console_messages", "", Some(("browser_console_messages", Other))),
            (Playwright, "mcp__mobile__mobile_type_keys", "", None),
            (ChromeDevtools, "mcp__chrome-devtools__fill_form", "", Some(("fill_form", Action))),
            (MobileMcp, "mcp__m__mobile_list_elements_on_screen", "", Some(("mobile_list_elements_on_screen", Other))),
            (MobileMcp, "mcp__m__mobile_batch_commands", "", Some(("mobile_batch_commands", Action))),
            (MobileMcp, "mcp__m__mobile_get_orientation", "", Some(("mobile_get_orientation", Other))),
            (MobileMcp, "mcp__m__mobile_save_screenshot", "", Some(("mobile_save_screenshot", Other))),
            (AgentBrowser, "Bash", "agent-browser --session a fill @e2 hunter2", Some(("agent-browser fill", Action))),
            (AgentBrowser, "Bash", "open notes.txt", None),
        ] {
            let call = driver.call(tool, command, "");
            assert_eq!(call.as_ref().map(|call| (&*call.name, call.kind)), expected, "{tool} {command}");
        }
    }

    #[test]
    fn a_call_names_its_session_in_any_of_three_ways() {
        for (tool, command, argument, expected) in [
            ("Bash", "agent-browser --session 'a' click @e1", "", Some("a")),
            ("Bash", "export AGENT_BROWSER_SESSION=b; agent-browser click @e1", "", Some("b")),
            ("mcp__x__agent_browser_click", "", "c", Some("c")),
            ("Bash", "agent-browser click @e1", "", None),
        ] {
            assert_eq!(AgentBrowser.call(tool, command, argument).unwrap().session.as_deref(), expected, "{command}");
        }
    }
}
