//! From a list in a test file to its steps. Reading goes on after a mistake, so that one pass names them all.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::leaves::{self, Modifiers};
use super::precondition::Precondition;
use super::step::{Check, Condition, Flow, Kind, Loop, Step};
use super::values::{Fields, Pair, Read, advice, brief};
use super::yaml::{Mistake, Node, Value};
use crate::model::text::quote_up_to;
use crate::model::{RuleChange, without_password};

#[rustfmt::skip]
pub const NAMES: [&str; 51] = [
    "tap",
    "double_tap",
    "long_press",
    "type",
    "swipe",
    "press",
    "wait",
    "launch_app",
    "terminate_app",
    "set_orientation",
    "open_url",
    "screenshot",
    "save_screenshot",
    "verify_screen",
    "verify_contains",
    "verify_no_element",
    "verify_element",
    "verify_text",
    "verify_count",
    "verify_value",
    "verify_exit",
    "type_in",
    "reload",
    "evaluate",
    "clear_app_data",
    "revoke_permissions",
    "mock",
    "throttle",
    "verify_never",
    "verify_no_glitch",
    "verify_no_errors",
    "verify_baseline",
    "wait_for",
    "wait_for_gone",
    "if_present",
    "if_not_present",
    "if_exists",
    "if_absent",
    "if_not_exists",
    "if_all_present",
    "if_all_exist",
    "if_any_present",
    "if_any_exist",
    "if_screen",
    "if_precondition",
    "skip_if_present",
    "retry",
    "repeat",
    "break",
    "group",
    "try",
];
const NEGATIONS: [&str; 3] = ["if_not_present", "if_absent", "if_not_exists"];
const OF_ANY_STEP: [&str; 2] = ["timeout", "continue_on_failure"];
const OF_SOME: [&str; 5] = ["then", "else", "steps", "catch", "match"];

#[derive(Default)]
pub struct Reader {
    pub mistakes: Vec<Mistake>,
    /// How many `repeat`s are around the step that is being read.
    loops: usize,
    /// The test file, beside or above which its preconditions lie.
    file: PathBuf,
    /// While a precondition's steps are read: the line of the test file that names it, which is given as theirs.
    named_at: Option<usize>,
}

impl Reader {
    pub fn new(file: &Path) -> Self {
        Self { file: file.to_owned(), ..Self::default() }
    }

    /// One step that has all of a precondition's, and then its checks.
    pub fn precondition(&mut self, name: &Pair) -> Read<Step> {
        let precondition = Precondition::read(&self.file, name)?;
        let mut own = Self { named_at: Some(name.line), ..Self::new(&self.file) };
        let mut steps = own.steps(&precondition.steps);
        self.mistakes.extend(own.mistakes.into_iter().map(|mistake| precondition.place(mistake)));
        let step = |label: String, kind| Step {
            line: name.line,
            label,
            kind,
            timeout: None,
            matching: Default::default(),
            continues_on_failure: false,
        };
        let Condition { elements, screen, .. } = precondition.condition;
        let element = |element: String| {
            step(
                format!("verify element {}", quote_up_to(&element, 300)),
                Kind::WaitFor { element, is_wanted: true, poll: None },
            )
        };
        steps.extend(elements.into_iter().map(element));
        steps.extend(screen.map(|screen| {
            step(format!("verify screen {}", quote_up_to(&screen, 300)), Kind::Check(Check::Screen(screen)))
        }));
        Ok(step(format!("precondition {}", brief(&name.node)), Kind::Flow(Flow::Group(steps))))
    }

    fn condition(&self, main: &Pair) -> Read<Condition> {
        let of = |elements| Condition { elements, takes_any: main.key.starts_with("if_any"), screen: None };
        match main.key.as_str() {
            "if_screen" => Ok(Condition { screen: Some(main.text()?), ..Condition::default() }),
            "if_precondition" => {
                let condition = Precondition::read(&self.file, main)?.condition;
                let is_empty = condition.elements.is_empty() && condition.screen.is_none();
                if is_empty {
                    Err(Mistake::new(
                        main.line,
                        "That precondition has no `verify`.",
                        "Add one, with `element` or `screen`.",
                    ))
                } else {
                    Ok(condition)
                }
            }
            key if key.starts_with("if_all") || key.starts_with("if_any") => leaves::texts(main).map(of),
            _ => Ok(of(vec![main.text()?])),
        }
    }

    pub fn keep<T>(&mut self, read: Read<T>) -> Option<T> {
        read.map_err(|mistake| self.mistakes.push(mistake)).ok()
    }

    /// There may be none.
    pub fn any_steps(&mut self, list: Option<&Pair>) -> Vec<Step> {
        let is_empty = |list: &&Pair| list.node.is_nothing() || list.each().is_empty();
        list.filter(|list| !is_empty(list)).map(|list| self.steps(list)).unwrap_or_default()
    }

    pub fn steps(&mut self, list: &Pair) -> Vec<Step> {
        if !matches!(&list.node.value, Value::List(items) if !items.is_empty()) {
            self.mistakes.push(list.takes("one or more steps, each beginning with a dash"));
            return Vec::new();
        }
        let mut steps = Vec::new();
        for item in list.each() {
            // An alias of a list stands for its steps.
            if matches!(item.node.value, Value::List(_)) {
                steps.extend(self.steps(&item));
            } else {
                let step = self.step(&item.node);
                steps.extend(self.keep(step));
            }
        }
        steps
    }

    fn step(&mut self, node: &Node) -> Read<Step> {
        let (main, siblings) = split(node)?;
        let own: &[&str] = match main.key.as_str() {
            key if key.starts_with("if_") => &["then", "else"],
            "skip_if_present" => &["steps"],
            "try" => &["catch"],
            "verify_contains" | "verify_never" | "wait_for" | "verify_text" => &["match"],
            _ => &[],
        };
        let siblings =
            Fields::new(&format!("The step `{}`", main.key), main.line, siblings, &[own, &OF_ANY_STEP].concat())?;
        let (kind, within) = match self.flow(&main, &siblings)? {
            Some((flow, timeout)) => (Kind::Flow(flow), Modifiers { timeout, matching: None }),
            None => leaves::read(&main)?,
        };
        let beside = Modifiers::read(&siblings)?;
        let matching = beside.matching.or(within.matching);
        if matching.is_some() && matches!(kind, Kind::Check(Check::Text { contains: None, .. })) {
            let next = "Add `contains`, or write `matches` for a regular expression.";
            return Err(Mistake::new(main.line, "`match` applies only to `contains`.", next));
        }
        let value = match main.key.as_str() {
            // It may be a password, which only the field that gets it can tell.
            "type" | "press" | "evaluate" => String::new(),
            "type_in" => brief(&main.map(&["element", "text", "submit", "timeout"])?.need("element")?.node),
            // Its body may hold credentials.
            "mock" => {
                if let Kind::Network(RuleChange::Mock(mock)) = &kind {
                    mock.to_string()
                } else {
                    String::new()
                }
            }
            "open_url" => quote_up_to(&without_password(&main.text()?), 300),
            "group" | "try" => String::new(),
            _ => brief(&main.node),
        };
        Ok(Step {
            line: self.named_at.unwrap_or(main.line),
            label: format!("{} {value}", main.key).trim_end().to_owned(),
            kind,
            timeout: beside.timeout.or(within.timeout),
            matching: matching.unwrap_or_default(),
            continues_on_failure: siblings.optional("continue_on_failure", Pair::switch)?.unwrap_or(false),
        })
    }

    /// `None` for a step that holds no others. Also returns the timeout that it has within.
    fn flow(&mut self, main: &Pair, siblings: &Fields) -> Read<Option<(Flow, Option<Duration>)>> {
        let flow = match main.key.as_str() {
            key if key.starts_with("if_") => {
                if siblings.get("then").or(siblings.get("else")).is_none() {
                    return Err(siblings.lacks("`then` below it"));
                }
                let (then, otherwise) = (self.any_steps(siblings.get("then")), self.any_steps(siblings.get("else")));
                let (present, absent) = if NEGATIONS.contains(&key) { (otherwise, then) } else { (then, otherwise) };
                Flow::If { condition: self.condition(main)?, present, absent }
            }
            "skip_if_present" => Flow::If {
                absent: self.steps(siblings.need("steps")?),
                present: Vec::new(),
                condition: self.condition(main)?,
            },
            "retry" => {
                let fields = main.map(&["attempts", "steps", "delay", "until"])?;
                Flow::Retry {
                    steps: self.steps(fields.need("steps")?),
                    attempts: fields.need("attempts")?.positive()?,
                    delay: fields.optional("delay", Pair::duration)?.unwrap_or_default(),
                    until: fields.optional("until", Pair::text)?,
                }
            }
            "repeat" => Flow::Repeat(self.repeat(main)?),
            "break" if self.loops == 0 => {
                return Err(Mistake::new(main.line, "`break` is in no `repeat`.", "Move it into one, or remove it."));
            }
            "break" if main.node.is_nothing() => Flow::Break,
            "break" => return Err(main.takes("no value")),
            "group" => {
                let fields = main.fields(&["steps", "timeout", "name"])?;
                let steps = self.steps(fields.need("steps")?);
                return Ok(Some((Flow::Group(steps), fields.optional("timeout", Pair::duration)?)));
            }
            "try" => {
                let steps = self.steps(main.fields(&["steps"])?.need("steps")?);
                let catch = siblings.optional("catch", |catch| catch.fields(&["steps"]))?;
                Flow::Try { steps, catch: self.any_steps(catch.as_ref().and_then(|catch| catch.get("steps"))) }
            }
            _ => return Ok(None),
        };
        Ok(Some((flow, None)))
    }

    fn repeat(&mut self, main: &Pair) -> Read<Loop> {
        let fields = main.map(&["steps", "times", "while_present", "until_present", "max_iterations"])?;
        let list = fields.need("steps")?;
        self.loops += 1;
        let steps = self.steps(list);
        self.loops -= 1;
        let mut conditions = Vec::new();
        for (key, is_present) in [("while_present", true), ("until_present", false)] {
            conditions.extend(fields.optional(key, Pair::text)?.map(|element| (element, is_present)));
        }
        let (times, max_iterations) =
            (fields.optional("times", Pair::count)?, fields.optional("max_iterations", Pair::positive)?);
        Ok(Loop { times, conditions, max_iterations, steps })
    }
}

/// The key that names the step, and the keys beside it.
fn split(node: &Node) -> Read<(Pair, Vec<Pair>)> {
    let mut pairs = match &node.value {
        Value::Map(pairs) => pairs.iter().map(Pair::from).collect(),
        Value::Text { text, .. } if !text.is_empty() => {
            vec![Pair { key: text.clone(), line: node.line, node: Node::empty(node.line) }]
        }
        _ => Vec::new(),
    };
    let is_step = |pair: &Pair| NAMES.contains(&pair.key.as_str());
    let Some(index) = pairs.iter().position(is_step) else { return Err(unknown(node.line, &pairs)) };
    let main = pairs.remove(index);
    match pairs.iter().find(|pair| is_step(pair)) {
        Some(second) => Err(Mistake::new(
            second.line,
            format!("`{}` is in the same step as `{}`.", second.key, main.key),
            "Begin it with a dash.",
        )),
        None => Ok((main, pairs)),
    }
}

fn unknown(line: usize, pairs: &[Pair]) -> Mistake {
    let is_sibling = |pair: &&Pair| OF_ANY_STEP.iter().chain(&OF_SOME).any(|key| *key == pair.key);
    match (pairs.iter().find(|pair| !is_sibling(pair)), pairs.first()) {
        (Some(pair), _) => {
            // What follows the name may be a password.
            let name = pair.key.split([':', '"', '\'']).next().unwrap_or_default().trim();
            match name
                .split(' ')
                .next()
                .filter(|word| NAMES.contains(word) && !NAMES.contains(&&*name.replace(' ', "_")))
            {
                Some(word) => Mistake::new(
                    pair.line,
                    format!("`{word}` is not followed by a colon and a space."),
                    format!("Write `{word}: …`."),
                ),
                None => Mistake::new(
                    pair.line,
                    format!("There is no step {}.", quote_up_to(name, 40)),
                    advice(if name == "click" { "tap" } else { name }, &NAMES),
                ),
            }
        }
        (None, Some(pair)) => Mistake::new(
            pair.line,
            format!("`{}` is no step of its own.", pair.key),
            "Take its dash away, so that it belongs to the step above.",
        ),
        (None, None) => Mistake::new(line, "This step is empty.", "Remove its dash."),
    }
}
