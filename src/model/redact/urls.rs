//! Credentials in URLs of any scheme, which are known by their place alone.

use std::ops::Range;

/// How far after `://` the `@` is looked for. Some tokens are this long.
const LONGEST: usize = 4096;

/// The places of `user:password` in `scheme://user:password@host`.
pub fn credentials(text: &str) -> Vec<Range<usize>> {
    let mut starts = text.match_indices("://").map(|(at, _)| at + 3).peekable();
    let mut found = Vec::new();
    while let Some(start) = starts.next() {
        let end = text.floor_char_boundary(starts.peek().map_or(text.len(), |next| next - 3).min(start + LONGEST));
        let word = text[start..end].split(char::is_whitespace).next().unwrap_or_default();
        found.extend(length_in(word).map(|length| start..start + length));
    }
    found
}

/// `word` is what follows `://`.
fn length_in(word: &str) -> Option<usize> {
    let authority = word.split(['/', '?', '#', '"', '<', '>']).next().unwrap_or_default();
    // `http://localhost:3000,me@example.com` is a list.
    let is_list =
        |login: &str| login.split_once(':').is_some_and(|(_, rest)| after_port(rest).starts_with([',', '\'']));
    if let Some((login, _)) = authority.rsplit_once('@').filter(|(login, _)| !is_list(login)) {
        // A name alone is a token, unless it is like the `git` of `ssh://git@host`.
        let is_name = login.len() <= 8 && login.bytes().all(|byte| byte.is_ascii_lowercase());
        return (!is_name).then_some(login.len());
    }
    // People leave `/`, `#` and quotes in a password unescaped, and a cut may have taken the `@`.
    let (user, _) = authority.split_once(':').filter(|(user, _)| !user.starts_with('['))?;
    let rest = &word[user.len() + 1..];
    let is_port = after_port(rest).len() < rest.len() && !after_port(rest).starts_with(char::is_alphanumeric);
    let end = rest.find('@').or_else(|| rest.find('…')).filter(|&end| end > 0 && !is_port && !rest.starts_with('/'))?;
    Some(user.len() + 1 + end)
}

/// `text` without the port's number that it may begin with.
fn after_port(text: &str) -> &str {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_digit());
    if text.len() - rest.len() <= 5 { rest } else { text }
}
