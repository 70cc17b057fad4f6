//! The secrets that are known, and masking them in a text.

use std::ops::Range;
use std::path::Path;
use std::sync::{Arc, OnceLock};

use aho_corasick::{AhoCorasick, AhoCorasickKind};

use super::patterns::{self, MAX_LAYERS, Pattern};
use super::views::{View, is_separator};
use super::{urls, words};

pub const MASK: &str = "•••";

const MAX_SECRETS: usize = 500;
/// Of one secret, and of all together.
const MAX_BYTES: usize = 8 << 10;
const MAX_TOTAL_BYTES: usize = 64 << 10;
const MAX_FOLDERS: usize = 32;
/// A shorter secret is near many a plain word, and a longer one fits in no line.
const SHORTEST_MISREAD: usize = 8;
const MAX_MISREAD: usize = 200;

/// Why a text is taken for a secret. When there are too many, those of the first kinds are forgotten first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Certainty {
    /// It stood in a URL.
    InUrl,
    /// It was typed where that may yet turn out to be a password prompt.
    Possible,
    /// A password field held it, perhaps half typed.
    Seen,
    /// It was given as a password.
    Given,
}

/// Who wrote a text.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Author {
    /// Our words, ids and paths in it stay whole, whatever the password is.
    Us,
    Other,
}

#[derive(Clone)]
struct Secret {
    text: String,
    certainty: Certainty,
    patterns: Arc<[Pattern]>,
}

#[derive(Clone)]
struct Matcher {
    automaton: AhoCorasick,
    patterns: Vec<Pattern>,
}

/// What a search found, by position.
#[derive(Default)]
struct Found {
    credentials: Vec<Range<usize>>,
    secrets: Vec<Range<usize>>,
    public: Vec<Range<usize>>,
}

#[derive(Clone, Default)]
pub struct Redactor {
    /// The oldest first.
    secrets: Vec<Secret>,
    folders: Vec<String>,
    /// Built when it is first needed after a change.
    matcher: OnceLock<Arc<Matcher>>,
    version: u64,
}

impl Redactor {
    /// `earlier` is the text that was on screen before. It stays readable: "Forgot •••?" would give the password away.
    pub fn learn<'a>(&mut self, secret: &str, certainty: Certainty, earlier: impl IntoIterator<Item = &'a str>) {
        let secret = trimmed(secret);
        if secret.chars().all(|c| c.is_whitespace() || matches!(c, '•' | '*')) {
            return;
        }
        // A field is seen after each keystroke, so only its longest value is kept.
        let is_half_typed = |known: &Secret| {
            certainty == Certainty::Seen && known.certainty >= certainty && known.text.starts_with(secret)
        };
        if let Some(known) = self.secrets.iter_mut().find(|known| known.text == secret || is_half_typed(known)) {
            self.version += u64::from(certainty >= Certainty::Seen && known.certainty < Certainty::Seen);
            known.certainty = known.certainty.max(certainty);
            return;
        }
        // What is masked already, such as the echo of the keystrokes so far, was never public.
        let may_share = patterns::may_share(secret);
        let earlier: Vec<String> =
            earlier.into_iter().filter(|line| may_share(line)).map(|line| self.mask(line, Author::Other)).collect();
        let patterns = patterns::of(secret, &earlier, certainty != Certainty::InUrl).into();
        if certainty == Certainty::Seen {
            self.secrets.pop_if(|last| last.certainty == certainty && secret.starts_with(&last.text));
        }
        self.make_room(secret.len());
        self.secrets.push(Secret { text: secret.to_owned(), certainty, patterns });
        self.version += u64::from(certainty >= Certainty::Seen);
        self.matcher.take();
    }

    fn make_room(&mut self, bytes: usize) {
        let total = |secrets: &[Secret]| secrets.iter().map(|secret| secret.text.len()).sum::<usize>();
        while self.secrets.len() >= MAX_SECRETS || total(&self.secrets) + bytes > MAX_TOTAL_BYTES {
            let weakest = (0..self.secrets.len()).min_by_key(|&index| self.secrets[index].certainty);
            self.secrets.remove(weakest.unwrap_or_default());
        }
    }

    pub(super) fn learn_urls(&mut self, text: &str) {
        for login in urls::credentials(text).into_iter().map(|place| &text[place]) {
            let Some((_, password)) = login.split_once(':') else { continue };
            self.learn(login, Certainty::InUrl, []);
            // The word of `postgres:postgres@` is said for other reasons too.
            if password.len() >= 6 && !password.chars().all(|c| c.is_ascii_lowercase()) {
                self.learn(password, Certainty::InUrl, []);
            }
        }
    }

    /// Learns the value of an environment variable whose name says that it is a secret, or the credentials in it.
    pub fn learn_variable(&mut self, name: &str, value: &str) {
        self.learn_urls(value);
        if words::is_secret_variable(name) && value.len() >= 6 {
            self.learn(value, Certainty::Given, []);
        }
    }

    /// The words of `line` that are a secret with a few wrong characters, as OCR may read one.
    pub(super) fn misread_in<'a>(&self, line: &'a str) -> Vec<&'a str> {
        let is_near = |word: &str, secret: &str| {
            let length = secret.chars().count();
            (SHORTEST_MISREAD..=MAX_MISREAD).contains(&length)
                && !word.contains(secret)
                && strsim::levenshtein(word, secret) * 4 <= length
        };
        line.split_whitespace()
            .filter(|word| {
                self.secrets.iter().any(|known| known.certainty >= Certainty::Seen && is_near(word, &known.text))
            })
            .collect()
    }

    /// Takes back a text that was only possibly a secret.
    pub fn release(&mut self, text: &str) {
        self.secrets.retain(|known| known.certainty != Certainty::Possible || known.text != trimmed(text));
        self.matcher.take();
    }

    /// Paths in this folder stay whole, so that the files can be opened.
    pub fn keep_paths_in(&mut self, folder: &Path) {
        let name = folder.to_string_lossy().into_owned();
        if folder.parent().is_some() && !self.folders.contains(&name) {
            self.folders.insert(0, name);
            self.folders.truncate(MAX_FOLDERS);
        }
    }

    /// Goes up with each password, which may be in a file that was written before it was known.
    pub fn version(&self) -> u64 {
        self.version
    }

    pub fn mask(&self, text: &str, author: Author) -> String {
        replace(text, self.places(text, author))
    }

    /// The parts of `text` that are to be masked, in any order.
    pub(super) fn places(&self, text: &str, author: Author) -> Vec<Range<usize>> {
        let Found { mut credentials, mut secrets, mut public } = self.search(text, MAX_LAYERS);
        if !secrets.is_empty() {
            public.extend(self.paths(text, author));
            let public = merged(public);
            secrets.retain(|place| {
                let before = &public[..public.partition_point(|own| own.start <= place.start)];
                before.last().is_none_or(|own| own.end < place.end)
                    && (author == Author::Other || !is_in_our_word(text, place))
            });
        }
        credentials.append(&mut secrets);
        credentials
    }

    fn search(&self, text: &str, layers: usize) -> Found {
        let mut found = Found { credentials: urls::credentials(text), ..Found::default() };
        if self.secrets.is_empty() && !text.contains('@') && !text.contains("%40") && !text.contains("%2540") {
            return found;
        }
        if !self.secrets.is_empty() {
            let matcher = self.matcher.get_or_init(|| Arc::new(Matcher::of(&self.secrets)));
            matcher.search(text, None, &mut found);
            View::compact(text).inspect(|view| matcher.search(text, Some(view), &mut found));
        }
        if let Some(view) = (layers > 0).then(|| View::decoded(text)).flatten() {
            let inner = self.search(&view.text, layers - 1);
            let original = |places: Vec<Range<usize>>| places.into_iter().map(|place| view.original(place));
            found.credentials.extend(original(inner.credentials));
            found.secrets.extend(original(inner.secrets));
            found.public.extend(original(inner.public));
        }
        found
    }

    /// Our folders in `text`. In a message of ours, what follows one is a file of ours too.
    fn paths(&self, text: &str, author: Author) -> Vec<Range<usize>> {
        let is_in_path = |c: &char| author == Author::Us && (c.is_alphanumeric() || "/\\._-".contains(*c));
        let path = |(at, folder): (usize, &str)| {
            let rest = text[at + folder.len()..].chars().take(256).take_while(is_in_path);
            at..at + folder.len() + rest.map(char::len_utf8).sum::<usize>()
        };
        self.folders.iter().flat_map(|folder| text.match_indices(folder)).map(path).collect()
    }
}

impl Matcher {
    fn of(secrets: &[Secret]) -> Self {
        let patterns: Vec<Pattern> = secrets.iter().flat_map(|secret| secret.patterns.iter().cloned()).collect();
        // A DFA would take megabytes for one long key.
        let automaton = AhoCorasick::builder()
            .kind(Some(AhoCorasickKind::ContiguousNFA))
            .build(patterns.iter().map(|pattern| &pattern.text))
            .expect("the secrets' size is bounded far below the automaton's");
        Self { automaton, patterns }
    }

    /// Searches `text`, or that view of it.
    fn search(&self, text: &str, view: Option<&View>, found: &mut Found) {
        for one in self.automaton.find_overlapping_iter(view.map_or(text, |view| &view.text)) {
            let place = view.map_or(one.range(), |view| {
                let place = view.original(one.range());
                place.start..place.start + text[place].trim_end_matches(is_separator).len()
            });
            let pattern = &self.patterns[one.pattern()];
            if pattern.counts_at(text, place.clone()) {
                let places = if pattern.is_public { &mut found.public } else { &mut found.secrets };
                // Matches come in the order of their ends, so a run of them takes one entry.
                match places.last_mut().filter(|last| place.start < last.end && last.start < place.end) {
                    Some(last) => *last = last.start.min(place.start)..last.end.max(place.end),
                    None => places.push(place),
                }
            }
        }
    }
}

fn trimmed(secret: &str) -> &str {
    secret[..secret.floor_char_boundary(MAX_BYTES)].trim_matches(['\n', '\r', '\t'])
}

/// Whether `place` is within a word of ours, or is the number of an id such as `f1234`.
fn is_in_our_word(text: &str, place: &Range<usize>) -> bool {
    let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    let start = place.start - text[..place.start].bytes().rev().take(20).take_while(is_in_word).count();
    let word = &text[start..place.end + text[place.end..].bytes().take(20).take_while(is_in_word).count()];
    let number = word.strip_prefix(|c: char| c.is_ascii_lowercase()).filter(|_| start < place.start);
    words::is_ours(word) || number.is_some_and(|number| number.len() <= 6 && number.parse::<u32>().is_ok())
}

/// In order, and with those that overlap joined.
fn merged(mut places: Vec<Range<usize>>) -> Vec<Range<usize>> {
    places.sort_by_key(|place| place.start);
    places.dedup_by(|next, last| {
        let overlaps = next.start < last.end;
        if overlaps {
            last.end = last.end.max(next.end);
        }
        overlaps
    });
    places
}

pub(super) fn replace(text: &str, places: Vec<Range<usize>>) -> String {
    let (mut masked, mut done) = (String::with_capacity(text.len()), 0);
    for place in merged(places) {
        masked.extend([&text[done..place.start], MASK]);
        // A secret that is wrapped leaves the rows as they were, with the bar that quotes each.
        for row in text[place.clone()].split('\n').skip(1) {
            masked.push_str(if row.starts_with("| ") { "\n| " } else { "\n" });
        }
        done = place.end;
    }
    masked + &text[done..]
}
