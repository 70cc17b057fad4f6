//! Mocks and throttles: how a page's requests are answered in place of its server, and how slowly.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::error::{Error, Result};
use super::event::{Event, EventKind};
use super::text::{count, quote, quote_up_to};
use super::time::{Moment, ms};

const MAX_MOCKS: usize = 50;
const MAX_BODY: usize = 1 << 20;
const MAX_DELAY: Duration = ms(120_000);
const MAX_CPU: u32 = 20;

/// What a mock gives.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MockAnswer {
    /// The server's own answer.
    Real,
    /// None: the request fails.
    Abort,
    /// This status and this body.
    Reply(u16, String),
}

/// Stands in for the server, for some requests.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mock {
    /// A part of the address. With `*`, a glob that must fit its end, or that of its path.
    url: String,
    method: Option<String>,
    times: Option<u32>,
    /// What it gives.
    pub answer: MockAnswer,
    /// How long it waits before that.
    pub delay: Duration,
}

/// A mock as a call or a test file has it.
#[derive(Default)]
pub(crate) struct MockFields {
    pub url: String,
    pub method: Option<String>,
    pub status: Option<u32>,
    pub body: Option<String>,
    pub delay: Option<Duration>,
    pub abort: bool,
    pub times: Option<u32>,
}

impl Mock {
    pub(crate) fn new(MockFields { url, method, status, body, delay, abort, times }: MockFields) -> Result<Self> {
        let wrong = |cause: &str, next: &str| Err(Error::new(cause).next(next));
        let answer = match (abort, status, body) {
            (true, None, None) => MockAnswer::Abort,
            (true, ..) => {
                return wrong("A request that is aborted has no status and no body.", "Leave `abort` out, or those.");
            }
            (_, None, None) if delay.is_some() => MockAnswer::Real,
            (_, None, None) => {
                return wrong("The mock would change nothing.", "Add `status`, `body`, `delay_ms` or `abort`.");
            }
            (_, Some(..200 | 600..), _) => {
                return wrong("That is no status of an answer.", "Give one from 200 to 599.");
            }
            (_, _, Some(body)) if body.len() > MAX_BODY => {
                return wrong("The body is over 1 MiB.", "Serve it from a file.");
            }
            (_, status, body) => MockAnswer::Reply(status.unwrap_or(200) as u16, body.unwrap_or_default()),
        };
        match url.trim() {
            "" => wrong("A mock needs `url`.", "Give a part of the address, such as /api/orders, or a glob."),
            _ if delay > Some(MAX_DELAY) => wrong("The delay is over two minutes.", "Give a shorter one."),
            url => Ok(Self {
                url: url.to_owned(),
                method: method.map(|method| method.trim().to_uppercase()),
                times,
                answer,
                delay: delay.unwrap_or_default(),
            }),
        }
    }

    fn fits(&self, method: &str, url: &str) -> bool {
        let fits_glob = |url: &str| {
            let (start, end) = self.url.rsplit_once('*')?;
            start.split('*').try_fold(url.strip_suffix(end)?, |rest, part| Some(rest.split_once(part)?.1)).map(drop)
        };
        let path = url.split('?').next().unwrap_or_default();
        self.method.as_ref().is_none_or(|own| own == method)
            && (url.contains(&self.url) || fits_glob(url).or_else(|| fits_glob(path)).is_some())
    }

    fn fails(&self) -> bool {
        matches!(self.answer, MockAnswer::Abort | MockAnswer::Reply(400.., _))
    }
}

/// The body stays out, since it may hold credentials.
impl fmt::Display for Mock {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let request = self.method.iter().chain([&self.url]).cloned().collect::<Vec<_>>().join(" ");
        let answer = match self.answer {
            MockAnswer::Real => "is passed on".into(),
            MockAnswer::Abort => "is aborted".into(),
            MockAnswer::Reply(status, _) => format!("gets {status}"),
        };
        let delay = if self.delay.is_zero() { String::new() } else { format!(" after {} ms", self.delay.as_millis()) };
        write!(f, "{} {answer}{delay}", quote_up_to(&request, 80))
    }
}

/// A connection, with the figures of the presets in Chrome's DevTools.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Speed {
    name: &'static str,
    /// What each request takes at least.
    pub latency: Duration,
    /// In bytes a second.
    pub down: u32,
    /// In bytes a second.
    pub up: u32,
}

impl FromStr for Speed {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let (name, latency, down, up) = match text.to_lowercase().replace([' ', '_', '-'], "").as_str() {
            "slow3g" | "3g" | "slow" => ("slow_3g", 2000, 50_000, 50_000),
            "fast3g" | "slow4g" => ("fast_3g", 563, 180_000, 84_375),
            "4g" | "fast4g" => ("4g", 165, 1_012_500, 168_750),
            _ => {
                return Err(
                    Error::new(format!("There is no speed {}.", quote(text))).next("Give slow_3g, fast_3g or 4g.")
                );
            }
        };
        Ok(Self { name, latency: ms(latency), down, up })
    }
}

/// How much slower than the real ones a page's connection and processor are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Throttle {
    /// `None` for the real one.
    pub speed: Option<Speed>,
    /// How many times slower its scripts run. `None` for the real pace.
    pub cpu: Option<u32>,
}

impl Throttle {
    pub(crate) fn new(speed: Option<&str>, cpu: Option<u32>) -> Result<Self> {
        if speed.is_none() && cpu.is_none() || cpu.is_some_and(|cpu| !(1..=MAX_CPU).contains(&cpu)) {
            return Err(Error::new(format!("A throttle needs `speed`, or `cpu` from 1 to {MAX_CPU}."))
                .next("Give one, such as slow_3g or 4."));
        }
        let speed = speed.filter(|speed| !["none", "off"].contains(speed)).map(str::parse).transpose()?;
        Ok(Self { speed, cpu: cpu.filter(|&cpu| cpu > 1) })
    }
}

#[derive(Clone, Debug)]
pub(crate) enum RuleChange {
    Mock(Mock),
    Throttle(Throttle),
    /// Only the first so many mocks stay, with this throttle.
    BackTo(usize, Throttle),
}

/// The mocks, each with how many requests it has had, and the throttle.
#[derive(Clone, Default)]
pub(crate) struct Rules {
    pub mocks: Vec<(Mock, u32)>,
    pub throttle: Throttle,
    /// When each mock last answered, by its words.
    last_uses: BTreeMap<String, Moment>,
}

impl Rules {
    pub fn apply(&mut self, change: RuleChange) -> Result<()> {
        match change {
            RuleChange::Mock(_) if self.mocks.len() >= MAX_MOCKS => {
                return Err(Error::new(format!("There are {MAX_MOCKS} mocks already.")).next("Clear them first."));
            }
            RuleChange::Mock(mock) => self.mocks.push((mock, 0)),
            RuleChange::Throttle(throttle) => self.throttle = throttle,
            RuleChange::BackTo(mocks, throttle) => {
                self.mocks.truncate(mocks);
                self.last_uses.retain(|name, _| self.mocks.iter().any(|(mock, _)| mock.to_string() == *name));
                self.throttle = throttle;
            }
        }
        Ok(())
    }

    /// A sentence on the mocks after the first `skipped` that no request has matched.
    pub fn unused(&self, skipped: usize) -> Option<String> {
        let unused: Vec<String> =
            self.mocks.iter().skip(skipped).filter(|(_, used)| *used == 0).map(|(mock, _)| mock.to_string()).collect();
        (!unused.is_empty()).then(|| format!("A mock never matched a request: {}.", unused.join("; ")))
    }

    /// The newest that fits, so that a later mock overrides an earlier one.
    fn find(&mut self, method: &str, url: &str) -> Option<&mut (Mock, u32)> {
        self.mocks
            .iter_mut()
            .rfind(|(mock, used)| mock.times.is_none_or(|times| *used < times) && mock.fits(method, url))
    }

    /// Whether it is a request's failure that a mock may have caused.
    pub fn provoked(&self, event: &Event) -> bool {
        let mut words = event.text.rsplit(' ');
        let request = words.next().zip(words.next()).filter(|_| event.kind == EventKind::RequestFailed);
        request.is_some_and(|(url, method)| {
            self.mocks.iter().any(|(mock, used)| *used > 0 && mock.fails() && mock.fits(method, url))
        })
    }

    /// What shaped a span that began at `mark`, in words that are equal for equal conditions.
    pub fn conditions(&self, mark: Moment) -> BTreeSet<String> {
        let mocks = self.mocks.iter().filter(|(_, used)| *used > 0).map(|(mock, used)| {
            let name = mock.to_string();
            let was_spent = mock.times == Some(*used) && self.last_uses.get(&name).is_none_or(|&at| at < mark);
            if was_spent { format!("{name}, earlier") } else { name }
        });
        let speed = self.throttle.speed.map(|speed| speed.name.to_owned());
        mocks.chain(speed).chain(self.throttle.cpu.map(|cpu| format!("cpu {cpu}"))).collect()
    }

    /// A sentence, unless all is as the real network has it.
    pub fn describe(&self) -> Option<String> {
        let mocks = self.mocks.iter().rev().map(|(mock, used)| match (*used, mock.times) {
            (0, _) => format!("{mock} (never matched so far)"),
            (used, times) => format!(
                "{mock} (matched {}{})",
                count(used as usize, "time"),
                if times == Some(used) { ", and used up" } else { "" }
            ),
        });
        let speed = self.throttle.speed.map(|speed| format!("the speed is {}", speed.name));
        let cpu = self.throttle.cpu.map(|cpu| format!("the CPU is {cpu} times slower"));
        let parts: Vec<String> = mocks.chain(speed).chain(cpu).collect();
        (!parts.is_empty()).then(|| format!("Mocks and throttles in force: {}.", parts.join("; ")))
    }
}

/// A buffer's mocks and its throttle. Its clones are all the same one.
#[derive(Clone, Default)]
pub struct NetworkRules(pub(crate) Arc<Mutex<Rules>>);

impl NetworkRules {
    /// Whether requests must be shown to [`Self::take`].
    pub fn has_mocks(&self) -> bool {
        !self.0.lock().mocks.is_empty()
    }

    /// The mock that is to answer a request. It counts as used.
    pub fn take(&self, method: &str, url: &str) -> Option<Mock> {
        let mut rules = self.0.lock();
        let (mock, used) = rules.find(method, url)?;
        *used = used.saturating_add(1);
        let mock = mock.clone();
        rules.last_uses.insert(mock.to_string(), Moment::now());
        Some(mock)
    }

    /// Whether such a request would not reach its server.
    pub fn would_answer(&self, method: &str, url: &str) -> bool {
        self.0.lock().find(method, url).is_some_and(|(mock, _)| mock.answer != MockAnswer::Real)
    }

    /// The throttle.
    pub fn throttle(&self) -> Throttle {
        self.0.lock().throttle
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mock(url: &str) -> MockFields {
        MockFields { url: url.into(), status: Some(500), ..MockFields::default() }
    }

    #[test]
    fn a_url_is_a_part_or_a_glob() {
        let fits = |url: &str| Mock::new(mock(url)).unwrap().fits("GET", "http://shop.test/api/orders/7.json?page=2");
        for url in ["/api/orders", "page=2", "*", "**/api/**", "/api/*/7.json", "*.json", "http://shop.test/*"] {
            assert!(fits(url), "{url}");
        }
        for url in ["/api/users", "*.js", "/orders/*/api/*", "*/7", "(.*)"] {
            assert!(!fits(url), "{url}");
        }
    }

    #[test]
    fn the_newest_mock_answers_until_it_is_used_up() {
        let rules = NetworkRules::default();
        let once = MockFields { status: Some(503), times: Some(1), method: Some("post".into()), ..mock("/save") };
        for fields in [mock("/save"), once] {
            rules.0.lock().apply(RuleChange::Mock(Mock::new(fields).unwrap())).unwrap();
        }
        let answers = ["GET", "POST", "POST"].map(|method| rules.take(method, "http://a/save").unwrap().answer);
        assert_eq!(answers, [500, 503, 500].map(|status| MockAnswer::Reply(status, String::new())));
        assert!(rules.take("GET", "http://a/load").is_none());
    }
}
