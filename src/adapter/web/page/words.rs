//! What is said of a page in the same words, whichever adapter drives it.

use crate::model::text::quote;
use crate::model::{Error, without_password};

pub fn keys_cut_off() -> Error {
    Error::new("A dialog opened or the tab closed, so the remaining keys were not sent.")
        .next("Call verify_from_buffer to see what happened.")
        .after_input()
}

pub fn blocked_by(dialog: &str) -> Error {
    Error::new(format!("The page is blocked by a dialog: {}.", quote(dialog)))
        .next("Answer it with act `accept_dialog` or `dismiss_dialog`.")
}

pub fn no_dialog() -> Error {
    Error::new("No alert, confirm or prompt is open.")
        .next("A dialog that the page draws itself is closed by clicking its button.")
}

pub fn busy() -> Error {
    Error::new("The page does not answer: a script is keeping it busy.")
        .next("Try again. If it stays that way, stop_buffer and start again.")
}

pub fn invalid_script(why: &str) -> Error {
    Error::new(format!("The script is not valid JavaScript: {}.", quote(why)))
        .next("Write an expression, such as window.ready === true.")
}

pub fn only_for_phones(action: &str) -> Error {
    Error::new(format!("A web page cannot {action}."))
        .nothing_was("done")
        .next("That is for android and ios targets. Use `open` to go to another page.")
}

/// Fills the `%s` and the like of a console message, which frameworks use for their warnings.
pub fn format_message(words: &[String]) -> String {
    let Some((template, values)) = words.split_first() else { return String::new() };
    let mut values = values.iter();
    let mut parts = template.split('%');
    let mut message = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        match part.strip_prefix(['s', 'd', 'i', 'f', 'o', 'O', 'c']).and_then(|rest| Some((values.next()?, rest))) {
            Some((_style, rest)) if part.starts_with('c') => message += rest,
            Some((value, rest)) => message.extend([value, rest]),
            None => message.extend(["%", part]),
        }
    }
    values.fold(message, |message, value| message + " " + value)
}

pub fn tab_opened(number: u32, previous: u32) -> String {
    format!("tab {number} opened, and is now recorded and acted on; act `focus` with text 'tab {previous}' goes back")
}

pub fn tab_closed(number: u32, next: u32) -> String {
    format!("tab {number} closed; tab {next} is recorded")
}

/// For a page behind HTTP authentication. `url` may hold the login that was tried.
pub fn needs_login(url: &str) -> Error {
    let bare = without_password(url);
    let problem = if bare == url { "asks for a user name and a password" } else { "did not accept that login" };
    Error::new(format!("{bare} {problem} (HTTP authentication)."))
        .next("Put USER:PASSWORD@ before the host in the address, with any @, : or / in the login percent-encoded.")
        .after_input()
}

pub fn no_way_back() -> Error {
    Error::new("This tab has no page to go back to.").next("Use act `open` instead.")
}
