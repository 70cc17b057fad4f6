//! The tools that act, and mark actions.

use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::app::App;
use super::looking::CheckArgs;
use super::tool::{Effect, Tool};
use crate::model::text::quote;
use crate::model::{Action, Button, Direction, Error, Orientation, Point, Result, VerifyOptions, ms};
use crate::output;
use crate::output::{Reply, meta};
use crate::session::{self, ActOptions, Acted, Buffers, Intent, Locator, Travel};

pub fn tools() -> Vec<Tool> {
    vec![
        Tool::new("mark_action", Effect::None, mark_action),
        Tool::new("native_click", Effect::Input, native_click),
        Tool::new("act", Effect::Input, act),
    ]
}

#[derive(PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum When {
    Before,
    After,
}

/// Marks an action that another tool or a person does, so that verify_from_buffer shows what followed.
/// native_click and act mark by themselves.
#[derive(Deserialize, JsonSchema)]
struct MarkArgs {
    /// What the action is.
    label: Option<String>,
    /// Default: before. With after, the span starts at the previous mark or check.
    when: Option<When>,
}

async fn mark_action(App { buffers, .. }: App, args: MarkArgs) -> Result<Reply> {
    let marked = session::act::mark(&buffers, args.label.as_deref(), args.when == Some(When::After)).await;
    Ok(Reply::new(output::marked(&marked), json!({ "mark": marked.mark.id.to_string() })))
}

#[derive(Deserialize, JsonSchema)]
struct LocatorArgs {
    /// A ref (e12), visible text or label, or CSS selector; text= or css= forces one. Waited for and scrolled to.
    element: Option<String>,
    /// Instead of element: pixels of the full image.
    x: Option<i32>,
    y: Option<i32>,
}

/// `names` are those of the three arguments.
fn locator(element: Option<String>, x: Option<i32>, y: Option<i32>, names: [&str; 3]) -> Result<Option<Locator>> {
    let [element_name, x_name, y_name] = names;
    let problem = match (element, x, y) {
        (None, None, None) => return Ok(None),
        (Some(element), None, None) => return Ok(Some(Locator::Element(element))),
        (None, Some(x), Some(y)) => return Ok(Some(Locator::Point(Point { x, y }))),
        (Some(_), ..) => format!("Both `{element_name}` and coordinates were given."),
        (None, ..) => format!("Only one of `{x_name}` and `{y_name}` was given."),
    };
    Err(Error::new(problem).next(format!("Pass either `{element_name}`, or `{x_name}` and `{y_name}`.")))
}

impl LocatorArgs {
    fn parse(self) -> Result<Option<Locator>> {
        locator(self.element, self.x, self.y, ["element", "x", "y"])
    }
}

fn needs(action: &str, what: &str) -> Error {
    Error::new(format!("{action} needs {what}.")).nothing_was("done").next("Add that, and call again.")
}

const PLACE: &str = "`element`, or `x` and `y`";
const APP: &str = "a package name or bundle id";

/// Clicks or taps with real input. Given expected, wait_text, wait_text_gone, timeout_ms or max_images, it goes on
/// to show what happened, as verify_from_buffer does.
#[derive(Deserialize, JsonSchema)]
struct ClickArgs {
    #[serde(flatten)]
    locator: LocatorArgs,
    /// Default: left.
    button: Option<Button>,
    /// 2 for a double click.
    #[schemars(range(min = 1, max = 3))]
    count: Option<u8>,
    /// For a long press.
    #[schemars(range(max = 10_000))]
    hold_ms: Option<u64>,
    #[serde(flatten)]
    check: CheckArgs,
    buffer: Option<String>,
}

async fn native_click(App { buffers, .. }: App, args: ClickArgs) -> Result<Reply> {
    let intent = Intent::Click {
        locator: args.locator.parse()?.ok_or_else(|| needs("A click", PLACE))?,
        button: args.button.unwrap_or_default(),
        count: args.count.unwrap_or(1),
        hold: ms(args.hold_ms.unwrap_or(0)),
    };
    act_and_check(&buffers, args.buffer.as_deref(), intent, args.check).await
}

async fn act_and_check(buffers: &Buffers, buffer: Option<&str>, intent: Intent, check: CheckArgs) -> Result<Reply> {
    let options = check.into_options()?;
    let acted = session::act::act(
        buffers,
        &*buffers.get(buffer)?,
        intent,
        options.as_ref().map(ActOptions::before).unwrap_or_default(),
    )
    .await?;
    checked(buffers, acted, options).await
}

/// The reply to an action: with `options`, that of a verify.
pub async fn checked(buffers: &Buffers, acted: Acted, options: Option<VerifyOptions>) -> Result<Reply> {
    let mark = acted.mark.id.to_string();
    match options {
        Some(options) => {
            Ok(session::verify::verify(buffers, Some(&acted.buffer.name), Some(&mark), options).await?.into())
        }
        None => {
            let data = json!({ "mark": mark, "events": meta::events(&acted.events, acted.mark.at) });
            Ok(Reply::new(output::acted(&acted), meta::buffer(&acted.buffer, data)))
        }
    }
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "snake_case")]
enum Verb {
    Type,
    Fill,
    Press,
    Select,
    Hover,
    Scroll,
    Swipe,
    Drag,
    Open,
    Back,
    Reload,
    Resize,
    Rotate,
    Focus,
    LaunchApp,
    TerminateApp,
    AcceptDialog,
    DismissDialog,
    Upload,
    GoOffline,
    GoOnline,
}

/// Does anything but a click. Like native_click, it goes on to show what happened if given a check argument.
#[derive(Deserialize, JsonSchema)]
struct ActArgs {
    #[serde(flatten)]
    action: ActionArgs,
    #[serde(flatten)]
    check: CheckArgs,
    buffer: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct ActionArgs {
    /// type adds text key by key; fill replaces it (in a terminal, pastes). scroll with only an element brings that into view.
    action: Verb,
    /// The text, keys ("Ctrl+S Enter"), option, URL, size ("390x844"), orientation, tab or window to focus, app id, file to upload, or prompt's answer.
    text: Option<String>,
    #[serde(flatten)]
    locator: LocatorArgs,
    /// Where a drag or swipe ends.
    to_element: Option<String>,
    to_x: Option<i32>,
    to_y: Option<i32>,
    /// The view's in a scroll, the finger's in a swipe or drag.
    direction: Option<Direction>,
    /// In pixels. Default: 80% of the screen for a scroll, else 40%.
    #[schemars(range(min = 1, max = 1_000_000))]
    distance: Option<u32>,
}

async fn act(App { buffers, .. }: App, args: ActArgs) -> Result<Reply> {
    act_and_check(&buffers, args.buffer.as_deref(), args.action.parse()?, args.check).await
}

impl ActionArgs {
    fn parse(self) -> Result<Intent> {
        let Self { action, text, direction, distance, .. } = self;
        let place = self.locator.parse()?;
        let to = locator(self.to_element, self.to_x, self.to_y, ["to_element", "to_x", "to_y"])?;
        let travel = |name: &str| {
            let travel = to.clone().map(Travel::To).or(direction.map(|direction| Travel::By(direction, distance)));
            travel.ok_or_else(|| needs(name, "`direction`, `to_element`, or `to_x` and `to_y`"))
        };
        let given = |name: &str, what: &str| {
            text.clone().filter(|text| !text.is_empty()).ok_or_else(|| needs(name, &format!("{what} in `text`")))
        };
        Ok(match (action, place) {
            (Verb::Type, into) => Intent::Type { text: given("type", "what to type")?, into },
            (Verb::Fill, into) => {
                Intent::Fill { text: text.ok_or_else(|| needs("fill", "`text` (\"\" clears the field)"))?, into }
            }
            (Verb::Press, into) => Intent::Press { keys: given("press", "keys, such as \"Ctrl+S Enter\",")?, into },
            (Verb::Select, Some(Locator::Element(element))) => {
                Intent::Select { option: given("select", "the option")?, element }
            }
            (Verb::Select, _) => return Err(needs("select", "the list in `element`")),
            (Verb::Hover, place) => Intent::Hover(place.ok_or_else(|| needs("hover", PLACE))?),
            (Verb::Scroll, Some(Locator::Element(element))) if direction.is_none() && distance.is_none() => {
                Intent::ScrollTo(element)
            }
            (Verb::Scroll, at) => Intent::Scroll { at, direction: direction.unwrap_or(Direction::Down), distance },
            (Verb::Swipe, from) => Intent::Swipe { from, travel: travel("swipe")? },
            (Verb::Drag, from) => {
                Intent::Drag { from: from.ok_or_else(|| needs("drag", PLACE))?, travel: travel("drag")? }
            }
            (Verb::Open, _) => Intent::Open(given("open", "a URL")?.trim().to_owned()),
            (Verb::Back, _) => Intent::Direct(Action::Back, String::new()),
            (Verb::Reload, _) => Intent::Direct(Action::Reload, String::new()),
            (Verb::Resize, _) => {
                let size = given("resize", "a size, such as \"390x844\",")?.parse()?;
                Intent::Direct(Action::Resize(size), format!("to {size}"))
            }
            (Verb::Rotate, _) => {
                let name = text.unwrap_or_default().trim().to_lowercase();
                let orientation = match name.as_str() {
                    "portrait" => Orientation::Portrait,
                    "landscape" => Orientation::Landscape,
                    _ => return Err(needs("rotate", "\"portrait\" or \"landscape\" in `text`")),
                };
                Intent::Direct(Action::Rotate(orientation), format!("to {name}"))
            }
            (Verb::Focus, Some(Locator::Element(element))) => Intent::Focus(element),
            (Verb::Focus, _) => {
                let window = given("focus", "an `element`, or a window's or tab's title, id or URL")?;
                Intent::Direct(Action::FocusWindow(window.clone()), quote(&window))
            }
            (Verb::Upload, Some(Locator::Point(_))) => {
                return Err(needs("upload", "`element` in place of `x` and `y`"));
            }
            (Verb::Upload, place) => {
                let element =
                    place.and_then(|place| if let Locator::Element(element) = place { Some(element) } else { None });
                Intent::Upload { paths: given("upload", "a file's path")?, element }
            }
            (Verb::GoOffline, _) => Intent::Direct(Action::GoOffline, String::new()),
            (Verb::GoOnline, _) => Intent::Direct(Action::GoOnline, String::new()),
            (Verb::LaunchApp, _) => {
                let app = given("launch_app", APP)?;
                Intent::Direct(Action::LaunchApp(app.trim().to_owned()), quote(&app))
            }
            (Verb::TerminateApp, _) => {
                let app = given("terminate_app", APP)?;
                Intent::Direct(Action::TerminateApp(app.trim().to_owned()), quote(&app))
            }
            // The answer stays out of the label: prompts ask for passwords too.
            (Verb::AcceptDialog, _) => Intent::Direct(Action::AcceptDialog(text), String::new()),
            (Verb::DismissDialog, _) => Intent::Direct(Action::DismissDialog, String::new()),
        })
    }
}
