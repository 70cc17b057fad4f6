//! Reads the steps that hold no others.

use std::path::Path;
use std::time::Duration;

use regex::RegexBuilder;

use super::network;
use super::step::{ActionStep, Check, Kind, Locator};
use super::values::{Fields, Pair, Read};
use super::yaml::{Mistake, Value};
use crate::model::{Action, Direction, FindingKind, MatchMode, Orientation, Point, Target, ms};
use crate::render::is_jpeg_name;

const DIRECTIONS: [(&str, Direction); 4] =
    [("up", Direction::Up), ("down", Direction::Down), ("left", Direction::Left), ("right", Direction::Right)];
const ORIENTATIONS: [(&str, Orientation); 2] =
    [("portrait", Orientation::Portrait), ("landscape", Orientation::Landscape)];
/// Each with what is added to the expectation for its judge.
const STRICTNESS: [(&str, &str); 3] = [
    ("strict", " (strict: every detail must be as stated)"),
    ("normal", ""),
    ("lenient", " (lenient: the gist is enough)"),
];
const MATCH_MODES: [(&str, MatchMode); 2] = [("exact", MatchMode::Exact), ("partial", MatchMode::Partial)];
const LONG_PRESS: Duration = ms(500);

/// The keys that may stand within a step's value or beside it.
#[derive(Default)]
pub struct Modifiers {
    pub timeout: Option<Duration>,
    pub matching: Option<MatchMode>,
}

impl Modifiers {
    pub fn read(fields: &Fields) -> Read<Self> {
        Ok(Self {
            timeout: fields.optional("timeout", Pair::duration)?,
            matching: fields.optional("match", |pair| pair.choice(&MATCH_MODES))?,
        })
    }
}

/// The step, and the modifiers within its value.
pub fn read(main: &Pair) -> Read<(Kind, Modifiers)> {
    let mut modifiers = Modifiers::default();
    let mut fields = |keys: &[&str], may_be_short: bool| {
        let keys = [keys, &["timeout"]].concat();
        let fields = if may_be_short { main.fields(&keys) } else { main.map(&keys) }?;
        modifiers = Modifiers::read(&fields)?;
        Ok::<_, Mistake>(fields)
    };
    let app = || Some(main).filter(|main| !main.node.is_nothing()).map(Pair::text).transpose();
    let kind = match main.key.as_str() {
        "tap" | "double_tap" => {
            let locator = locator(fields(&["element"], true)?.need("element")?)?;
            Kind::Action(ActionStep::Tap {
                locator,
                count: if main.key == "tap" { 1 } else { 2 },
                hold: Duration::ZERO,
            })
        }
        "long_press" => {
            let fields = fields(&["element", "duration"], true)?;
            let hold = fields.optional("duration", Pair::duration)?.unwrap_or(LONG_PRESS);
            Kind::Action(ActionStep::Tap { locator: locator(fields.need("element")?)?, count: 1, hold })
        }
        "type" => {
            // A stray key may be the rest of a password that has a comma.
            let stray = |Mistake { line, .. }| {
                Mistake::new(
                    line,
                    "`type` takes only `text`, `submit` and `timeout`.",
                    "Put a text with a comma in quotes.",
                )
            };
            let fields = fields(&["text", "submit"], true).map_err(stray)?;
            let enter = if fields.optional("submit", Pair::switch)? == Some(true) { "\n" } else { "" };
            Kind::Action(ActionStep::Type(fields.need("text")?.verbatim()? + enter))
        }
        "type_in" => {
            let stray = |Mistake { line, .. }| {
                Mistake::new(
                    line,
                    "`type_in` takes `element` and `text`, and may have `submit` and `timeout`.",
                    "Put a text with a comma in quotes.",
                )
            };
            let fields = fields(&["element", "text", "submit"], false).map_err(stray)?;
            let enter = if fields.optional("submit", Pair::switch)? == Some(true) { "\n" } else { "" };
            Kind::Action(ActionStep::TypeIn {
                element: fields.need("element")?.text()?,
                text: fields.need("text")?.verbatim()? + enter,
            })
        }
        "reload" | "verify_no_errors" if !main.node.is_nothing() && main.switch().ok() != Some(true) => {
            return Err(main.takes("no value"));
        }
        "reload" => Kind::Action(ActionStep::Reload),
        "evaluate" => Kind::Action(ActionStep::Evaluate(fields(&["script"], true)?.need("script")?.text()?)),
        "clear_app_data" => Kind::Action(ActionStep::ClearData(app()?)),
        "revoke_permissions" => Kind::Action(ActionStep::RevokePermissions(app()?)),
        "mock" => Kind::Network(network::mock(main)?),
        "throttle" => Kind::Network(network::throttle(main)?),
        "verify_never" => Kind::Check(Check::Never(texts(fields(&["element", "match"], true)?.need("element")?)?)),
        "verify_no_glitch" => Kind::Check(Check::NoGlitch(glitches(fields(&["kinds"], true)?.get("kinds"))?)),
        "verify_no_errors" => Kind::Check(Check::NoErrors),
        "verify_baseline" => Kind::Check(Check::Baseline(fields(&["name"], true)?.need("name")?.text()?)),
        "swipe" => {
            let fields = fields(&["direction", "distance"], true)?;
            Kind::Action(ActionStep::Swipe(
                fields.need("direction")?.choice(&DIRECTIONS)?,
                fields.optional("distance", Pair::positive)?,
            ))
        }
        "press" => {
            Action::pressing(&main.text()?, None).map_err(|error| main.blame(error))?;
            Kind::Action(ActionStep::Press(main.text()?))
        }
        "launch_app" => Kind::Action(ActionStep::Launch(app()?)),
        "terminate_app" => Kind::Action(ActionStep::Terminate(app()?)),
        "set_orientation" => Kind::Action(ActionStep::Turn(main.choice(&ORIENTATIONS)?)),
        "open_url" => {
            if main.text()?.contains("://") {
                Target::parse(&main.text()?, Path::new("")).map_err(|error| main.blame(error))?;
            }
            Kind::Action(ActionStep::Open(main.text()?))
        }
        "wait" => Kind::Wait(main.duration()?),
        "wait_for" | "wait_for_gone" => {
            let is_wanted = main.key == "wait_for";
            let keys: &[&str] =
                if is_wanted { &["element", "poll_interval", "match"] } else { &["element", "poll_interval"] };
            let fields = fields(keys, true)?;
            let (element, poll) = (fields.need("element")?.text()?, fields.optional("poll_interval", Pair::duration)?);
            Kind::WaitFor { element, is_wanted, poll }
        }
        "screenshot" => Kind::Screenshot(if main.node.is_nothing() { "screenshot".into() } else { main.text()? }),
        "save_screenshot" => {
            is_jpeg_name(Path::new(&main.text()?)).map_err(|error| main.blame(error))?;
            Kind::SaveScreenshot(main.text()?)
        }
        "verify_screen" => {
            let fields = fields(&["expectation", "strictness"], true)?;
            let strictness = fields.optional("strictness", |pair| pair.choice(&STRICTNESS))?.unwrap_or_default();
            Kind::Check(Check::Screen(fields.need("expectation")?.text()? + strictness))
        }
        "verify_contains" => {
            Kind::Check(Check::Contains(texts(fields(&["element", "match"], true)?.need("element")?)?))
        }
        "verify_no_element" => Kind::Check(Check::Lacks(texts(fields(&["element"], true)?.need("element")?)?)),
        "verify_element" => Kind::Check(element(&fields(&["text", "enabled", "visible", "selected"], true)?)?),
        "verify_text" => Kind::Check(text(&fields(&["element", "contains", "equals", "matches", "match"], false)?)?),
        "verify_exit" => {
            let code = |pair: &Pair| pair.parsed("an exit code, such as 0 or 1", |text| text.parse().ok());
            Kind::Exit(code(fields(&["code"], true)?.need("code")?)?)
        }
        "verify_count" => Kind::Check(count(&fields(&["element", "equals", "min", "max"], false)?)?),
        _ => Kind::Check(value(&fields(&["element", "greater_than", "less_than", "equals"], false)?)?),
    };
    Ok((kind, modifiers))
}

fn locator(pair: &Pair) -> Read<Locator> {
    let wrong = |_| pair.takes("a text, or [x, y] in pixels. A text in brackets needs quotes");
    let pixels = |pair: &Pair| pair.number().map(|number| number.round() as i32).map_err(wrong);
    match (&pair.node.value, pair.each().as_slice()) {
        (Value::List(_), [x, y]) => Ok(Locator::Point(Point { x: pixels(x)?, y: pixels(y)? })),
        _ => pair.text().map(Locator::Element).map_err(wrong),
    }
}

pub fn texts(pair: &Pair) -> Read<Vec<String>> {
    let texts = pair.each().iter().map(Pair::text).collect::<Read<Vec<_>>>()?;
    if texts.is_empty() { Err(pair.takes("one or more texts")) } else { Ok(texts) }
}

fn glitches(list: Option<&Pair>) -> Read<Vec<FindingKind>> {
    match list.filter(|list| !list.node.is_nothing() && list.switch().ok() != Some(true)) {
        None => Ok(FindingKind::ALL.into()),
        Some(list) if list.each().is_empty() => Err(list.takes("no value, or one or more kinds")),
        Some(list) => {
            list.each().iter().map(|kind| kind.choice(&FindingKind::ALL.map(|kind| (kind.name(), kind)))).collect()
        }
    }
}

fn element(fields: &Fields) -> Read<Check> {
    let element = fields.need("text")?.text()?;
    let (enabled, selected) = (fields.optional("enabled", Pair::switch)?, fields.optional("selected", Pair::switch)?);
    match (fields.optional("visible", Pair::switch)?, enabled.or(selected)) {
        (Some(false), None) => Ok(Check::Lacks(vec![element])),
        (Some(false), Some(_)) => {
            let line = fields.need("visible")?.line;
            Err(Mistake::new(
                line,
                "The state of what is not visible cannot be read.",
                "Leave `enabled` and `selected` out.",
            ))
        }
        _ => Ok(Check::Element { element, enabled, selected }),
    }
}

fn text(fields: &Fields) -> Read<Check> {
    let pattern = |pair: &Pair| {
        RegexBuilder::new(&pair.verbatim()?).size_limit(1 << 20).build().map_err(|error| {
            let why = error.to_string().lines().last().unwrap_or_default().trim_start_matches("error: ").to_owned();
            Mistake::new(
                pair.line,
                format!("`matches` is no regular expression: {why}."),
                "Fix it, within single quotes.",
            )
        })
    };
    let may_be_empty = |pair: &Pair| match &pair.node.value {
        Value::Text { text, is_quoted: true } => Ok(text.clone()),
        _ => pair.text(),
    };
    let (contains, equals) = (fields.optional("contains", Pair::text)?, fields.optional("equals", may_be_empty)?);
    match (contains, equals, fields.optional("matches", pattern)?) {
        (None, None, None) => Err(fields.lacks("`contains`, `equals` or `matches`")),
        (contains, equals, matches) => {
            Ok(Check::Text { element: fields.need("element")?.text()?, contains, equals, matches })
        }
    }
}

fn count(fields: &Fields) -> Read<Check> {
    let [equals, least, most] = ["equals", "min", "max"].map(|key| fields.optional(key, Pair::count));
    let equals = equals?;
    let (least, most) = (least?.max(equals), most?.into_iter().chain(equals).min());
    match (least.unwrap_or(0), most.unwrap_or(u32::MAX)) {
        (0, u32::MAX) => Err(fields.lacks("`equals`, `max`, or a `min` above 0")),
        (least, most) if least > most => Err(fields.lacks("limits that some count can meet")),
        (least, most) => Ok(Check::Count { element: fields.need("element")?.text()?, least, most }),
    }
}

fn value(fields: &Fields) -> Read<Check> {
    let [above, below, equals] = ["greater_than", "less_than", "equals"].map(|key| fields.optional(key, Pair::number));
    match (above?, below?, equals?) {
        (None, None, None) => Err(fields.lacks("`greater_than`, `less_than` or `equals`")),
        (above, below, equals) => Ok(Check::Value { element: fields.need("element")?.text()?, above, below, equals }),
    }
}
