//! The steps of a YAML test.

use std::time::Duration;

use regex::Regex;

use crate::model::{Direction, FindingKind, MatchMode, Orientation, Point, RuleChange};

#[derive(Debug)]
pub struct Step {
    pub line: usize,
    /// As it was written, but without what it types.
    pub label: String,
    pub kind: Kind,
    pub timeout: Option<Duration>,
    /// The step's `match`.
    pub matching: MatchMode,
    pub continues_on_failure: bool,
}

impl Step {
    /// The codes of the `verify_exit` steps in it, whether or not they will run.
    pub fn exit_codes(&self) -> Vec<i32> {
        let lists: [&[Self]; 2] = match &self.kind {
            Kind::Exit(code) => return vec![*code],
            Kind::Flow(Flow::If { present, absent, .. }) => [present, absent],
            Kind::Flow(Flow::Try { steps, catch }) => [steps, catch],
            Kind::Flow(Flow::Retry { steps, .. } | Flow::Repeat(Loop { steps, .. }) | Flow::Group(steps)) => {
                [steps, &[]]
            }
            _ => return Vec::new(),
        };
        lists.into_iter().flatten().flat_map(Self::exit_codes).collect()
    }

    /// Whether it is `launch_app` or `terminate_app`.
    pub fn restarts(&self) -> bool {
        matches!(self.kind, Kind::Action(ActionStep::Launch(_) | ActionStep::Terminate(_)))
    }
}

#[derive(Debug)]
pub enum Kind {
    Action(ActionStep),
    Check(Check),
    Flow(Flow),
    Wait(Duration),
    WaitFor {
        element: String,
        is_wanted: bool,
        poll: Option<Duration>,
    },
    /// `verify_exit`, with its code.
    Exit(i32),
    Screenshot(String),
    SaveScreenshot(String),
    Network(RuleChange),
}

/// Something that is done to the target. The span of the checks after it begins here.
#[derive(Debug)]
pub enum ActionStep {
    Tap {
        locator: Locator,
        count: u8,
        hold: Duration,
    },
    Type(String),
    TypeIn {
        element: String,
        text: String,
    },
    Swipe(Direction, Option<u32>),
    Press(String),
    /// Without an id, the app under test.
    Launch(Option<String>),
    Terminate(Option<String>),
    Turn(Orientation),
    Open(String),
    Reload,
    Evaluate(String),
    ClearData(Option<String>),
    RevokePermissions(Option<String>),
}

#[derive(Debug)]
pub enum Locator {
    Element(String),
    /// In the source's own pixels.
    Point(Point),
}

#[derive(Debug)]
pub enum Check {
    /// What a model is to judge.
    Screen(String),
    Contains(Vec<String>),
    Lacks(Vec<String>),
    /// At no time since the last action.
    Never(Vec<String>),
    NoGlitch(Vec<FindingKind>),
    NoErrors,
    Baseline(String),
    Element {
        element: String,
        enabled: Option<bool>,
        selected: Option<bool>,
    },
    Text {
        element: String,
        contains: Option<String>,
        equals: Option<String>,
        matches: Option<Regex>,
    },
    Count {
        element: String,
        least: u32,
        most: u32,
    },
    Value {
        element: String,
        above: Option<f64>,
        below: Option<f64>,
        equals: Option<f64>,
    },
}

#[derive(Debug)]
pub enum Flow {
    If { condition: Condition, present: Vec<Step>, absent: Vec<Step> },
    Retry { attempts: u32, delay: Duration, until: Option<String>, steps: Vec<Step> },
    Repeat(Loop),
    Group(Vec<Step>),
    Try { steps: Vec<Step>, catch: Vec<Step> },
    Break,
}

/// It holds if the elements are present, and a model sees the screen that it describes.
#[derive(Clone, Debug, Default)]
pub struct Condition {
    pub elements: Vec<String>,
    /// One of the elements is enough.
    pub takes_any: bool,
    pub screen: Option<String>,
}

#[derive(Debug)]
pub struct Loop {
    pub times: Option<u32>,
    /// Each is an element, and whether the loop goes on while it is present, or else while it is absent.
    pub conditions: Vec<(String, bool)>,
    pub max_iterations: Option<u32>,
    pub steps: Vec<Step>,
}
