//! Keeps secrets out of all that is shown or stored.
//!
//! What is recorded stays raw, so that matching sees it. Text is masked where it is quoted or cut, and again at each
//! exit: a reply, a file, stdout and stderr. There is one redactor for the process, because a secret outlives its
//! buffer and any text can reach any reply.

pub mod documents;
mod patterns;
mod redactor;
#[cfg(test)]
mod tests;
mod urls;
mod views;
mod words;

use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;

pub use self::redactor::{Author, Certainty, MASK, Redactor};
pub use self::words::names_a_secret;

static REDACTOR: LazyLock<Mutex<Arc<Redactor>>> = LazyLock::new(Mutex::default);

/// The process's redactor as it is now. No lock is held while it masks, which takes a while for a long output.
pub fn current() -> Arc<Redactor> {
    REDACTOR.lock().clone()
}

/// Teaches the process's redactor.
pub fn update(change: impl FnOnce(&mut Redactor)) {
    change(Arc::make_mut(&mut REDACTOR.lock()));
}

/// Masks a text from a target or a user.
pub fn mask(text: &str) -> String {
    current().mask(text, Author::Other)
}

/// Masks a message of ours, which may hold such texts.
pub fn mask_message(text: &str) -> String {
    current().mask(text, Author::Us)
}

/// Learns the credentials of the URLs in `text`, so that they are also masked where a terminal wraps them or a
/// program repeats them.
pub fn learn_urls(text: &str) {
    if !urls::credentials(text).is_empty() {
        update(|redactor| redactor.learn_urls(text));
    }
}

/// Learns how OCR has misread a secret in `line`, since that would give most of it away.
pub fn learn_misreadings(line: &str) {
    for word in current().misread_in(line) {
        update(|redactor| redactor.learn(word, Certainty::Possible, []));
    }
}
