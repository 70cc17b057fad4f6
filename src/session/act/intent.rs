//! From what an agent wants done to the actions that an adapter takes: elements are found, points are mapped.

use std::time::Duration;

use super::find::{self, Found};
use super::options::{ActOptions, Purpose};
use crate::model::text::quote_up_to;
use crate::model::{
    Action, Button, Direction, Error, Gesture, Handle, Moment, Point, Result, Target, resolve, without_password,
};
use crate::render::View;
use crate::session::buffer::{Buffer, Geometry};

/// A place as an agent names it. Points are in the pixels of its image.
#[derive(Clone, Debug)]
pub enum Locator {
    Element(String),
    Point(Point),
}

/// Where a gesture goes.
#[derive(Clone, Debug)]
pub enum Travel {
    To(Locator),
    By(Direction, Option<u32>),
}

/// An action whose places are still to be found.
#[derive(Clone, Debug)]
pub enum Intent {
    Click {
        locator: Locator,
        button: Button,
        count: u8,
        hold: Duration,
    },
    Type {
        text: String,
        into: Option<Locator>,
    },
    Fill {
        text: String,
        into: Option<Locator>,
    },
    Press {
        keys: String,
        into: Option<Locator>,
    },
    Select {
        option: String,
        element: String,
    },
    /// The paths are one on each line.
    Upload {
        paths: String,
        element: Option<String>,
    },
    Hover(Locator),
    Scroll {
        at: Option<Locator>,
        direction: Direction,
        distance: Option<u32>,
    },
    ScrollTo(String),
    Swipe {
        from: Option<Locator>,
        travel: Travel,
    },
    Drag {
        from: Locator,
        travel: Travel,
    },
    Focus(String),
    Open(String),
    /// One that has no place, with its label.
    Direct(Action, String),
}

/// What is to be sent.
#[derive(Default)]
pub struct ActionPlan {
    pub actions: Vec<Action>,
    /// The label is the verb, what was typed, and the rest.
    verb: &'static str,
    pub typed: Option<String>,
    rest: String,
    /// Finding the element was the action, and began then.
    pub began: Option<Moment>,
}

impl ActionPlan {
    pub fn gesture(&self) -> Option<Gesture> {
        match self.actions.last()? {
            Action::Click { .. } => Some(Gesture::Click),
            Action::Open(_) | Action::Back | Action::Reload => Some(Gesture::Navigate),
            _ => self.typed.as_ref().map(|_| Gesture::Input),
        }
    }

    pub fn label(&self, typed: Option<&str>) -> String {
        let parts = [self.verb, typed.unwrap_or_default(), &self.rest];
        parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" ")
    }
}

/// A spot that has been found.
struct Place {
    point: Point,
    handle: Option<Handle>,
    name: String,
}

pub struct Planner<'a> {
    buffer: &'a Buffer,
    options: ActOptions,
    pub other_matches: usize,
    /// Finding an element has already waited for the target to finish drawing.
    pub is_drawn: bool,
}

impl<'a> Planner<'a> {
    pub fn new(buffer: &'a Buffer, options: ActOptions) -> Self {
        Self { buffer, options, other_matches: 0, is_drawn: false }
    }

    pub async fn plan(&mut self, intent: Intent, project: &std::path::Path) -> Result<ActionPlan> {
        let one = |action: Action, rest: String| ActionPlan {
            verb: action.name(),
            actions: vec![action],
            rest,
            ..ActionPlan::default()
        };
        Ok(match intent {
            Intent::Click { locator, button, count, hold } => {
                let place = self.place(&locator, Purpose::Press).await?;
                let verb = match (button, count) {
                    (Button::Right, _) => "right-click",
                    (Button::Middle, _) => "middle-click",
                    (_, 2) => "double-click",
                    (_, 3) => "triple-click",
                    _ if !hold.is_zero() => "long-press",
                    _ => "click",
                };
                ActionPlan { verb, ..one(Action::Click { at: place.point, button, count, hold }, place.name) }
            }
            Intent::Type { text, into } => {
                self.keys("type", into, Purpose::Edit, text.clone(), |field| Ok(vec![Action::Type { text, field }]))
                    .await?
            }
            Intent::Fill { text, into } => {
                self.keys("fill", into, Purpose::Edit, text.clone(), |field| Ok(vec![Action::Fill { text, field }]))
                    .await?
            }
            Intent::Press { keys, into } => {
                // A misspelt key is refused before an element is waited for.
                Action::pressing(&keys, None)?;
                self.keys("press", into, Purpose::Press, keys.clone(), |field| Action::pressing(&keys, field)).await?
            }
            Intent::Select { option, element } => {
                let found = self.element(&element, Purpose::Edit).await?;
                let rest = format!("{} in {}", quote_up_to(&option, 60), name_of(&found));
                one(Action::Select { option, field: found.element.handle }, rest)
            }
            Intent::Upload { paths, element } => {
                let field = match element {
                    Some(element) => Some(self.element(&element, Purpose::Reveal).await?.element.handle),
                    None => None,
                };
                let lines = paths.lines().map(str::trim).filter(|line| !line.is_empty());
                one(
                    Action::Upload { paths: lines.map(|line| resolve(line, project)).collect(), field },
                    quote_up_to(&paths, 100),
                )
            }
            Intent::Hover(locator) => {
                let place = self.place(&locator, Purpose::Hover).await?;
                one(Action::Hover(place.point), place.name)
            }
            Intent::Scroll { at, direction, distance } => {
                let at = self.place_or_middle(at.as_ref()).await?.point;
                let by = self.stride(direction, distance, 80)?;
                one(Action::Scroll { at, by }, format!("{direction:?}").to_lowercase())
            }
            Intent::ScrollTo(element) => {
                let began = Some(Moment::now());
                let rest = name_of(&self.element(&element, Purpose::Show).await?);
                ActionPlan { verb: "scroll to", rest, began, ..ActionPlan::default() }
            }
            Intent::Swipe { from, travel } => {
                let (from, to, rest) = self.gesture(from.as_ref(), &travel).await?;
                one(Action::Swipe { from, to }, rest)
            }
            Intent::Drag { from, travel } => {
                let (from, to, rest) = self.gesture(Some(&from), &travel).await?;
                one(Action::Drag { from, to }, rest)
            }
            Intent::Focus(element) => {
                let found = self.element(&element, Purpose::Reveal).await?;
                one(Action::FocusElement(found.element.handle.clone()), name_of(&found))
            }
            Intent::Open(address) => {
                // What is no file here may be a path on the site, which the adapter resolves.
                let address = match Target::parse(&address, project) {
                    Ok(Some(Target::Page(url))) => url,
                    _ => address,
                };
                one(Action::Open(address.clone()), quote_up_to(&without_password(&address), 100))
            }
            Intent::Direct(action, rest) => one(action, rest),
        })
    }

    /// Keys go to an element, to what a click at a point focuses, or to where the focus is.
    async fn keys(
        &mut self,
        verb: &'static str,
        into: Option<Locator>,
        purpose: Purpose,
        typed: String,
        actions: impl FnOnce(Option<Handle>) -> Result<Vec<Action>>,
    ) -> Result<ActionPlan> {
        let mut plan = ActionPlan { verb, typed: Some(typed), ..ActionPlan::default() };
        let mut field = None;
        if let Some(locator) = into {
            let place = self.place(&locator, purpose).await?;
            if place.handle.is_none() {
                plan.actions.push(Action::Click {
                    at: place.point,
                    button: Button::Left,
                    count: 1,
                    hold: Duration::ZERO,
                });
            }
            (field, plan.rest) = (place.handle, format!("in {}", place.name));
        }
        plan.actions.extend(actions(field)?);
        Ok(plan)
    }

    async fn gesture(&mut self, from: Option<&Locator>, travel: &Travel) -> Result<(Point, Point, String)> {
        let start = self.place_or_middle(from).await?;
        let (end, name) = match travel {
            Travel::To(locator) => {
                let end = self.place(locator, Purpose::Hover).await?;
                if end.handle.is_some() && self.place_or_middle(from).await?.point != start.point {
                    return Err(Error::new("The two ends are not in view together.")
                        .nothing_was("dragged")
                        .next("Scroll or resize until both are, then try again."));
                }
                (end.point, format!("to {}", end.name))
            }
            Travel::By(direction, distance) => {
                let (by, bounds) = (self.stride(*direction, *distance, 40)?, self.view()?.source.bounds());
                let (x, y) = (start.point.x + by.x, start.point.y + by.y);
                let end = Point { x: x.clamp(0, bounds.width - 1), y: y.clamp(0, bounds.height - 1) };
                (end, format!("{direction:?}").to_lowercase())
            }
        };
        Ok((start.point, end, format!("{} {name}", start.name).trim().to_owned()))
    }

    /// `distance` in the source's pixels; without one, `percent` of the screen.
    fn stride(&self, direction: Direction, distance: Option<u32>, percent: u32) -> Result<Point> {
        let view = self.view()?;
        let side =
            if matches!(direction, Direction::Up | Direction::Down) { view.size.height } else { view.size.width };
        Ok(direction.times(view.length_to_source(distance.unwrap_or(side * percent / 100))))
    }

    fn view(&self) -> Result<View> {
        self.buffer.view()
    }

    async fn element(&mut self, argument: &str, purpose: Purpose) -> Result<Found> {
        self.is_drawn = true;
        find::find(self.buffer, argument, purpose, self.options)
            .await
            .inspect(|found| self.other_matches = found.other_matches)
    }

    async fn place_or_middle(&mut self, locator: Option<&Locator>) -> Result<Place> {
        match locator {
            Some(locator) => self.place(locator, Purpose::Hover).await,
            None => Ok(Place { point: self.view()?.source.bounds().center(), handle: None, name: String::new() }),
        }
    }

    async fn place(&mut self, locator: &Locator, purpose: Purpose) -> Result<Place> {
        match locator {
            Locator::Element(argument) => {
                let found = self.element(argument, purpose).await?;
                Ok(Place { point: found.point, name: name_of(&found), handle: Some(found.element.handle) })
            }
            Locator::Point(point) => {
                Ok(Place { point: self.source_point(*point).await?, handle: None, name: point.to_string() })
            }
        }
    }

    async fn source_point(&self, point: Point) -> Result<Point> {
        self.buffer.ingest.drain().await;
        let view = self.view()?;
        let now = Geometry { size: view.source, window: self.buffer.timeline().state.recorded_window.clone() };
        if let Some(seen) = self.buffer.shown.lock().clone().filter(|seen| *seen != now) {
            let change = match seen.size == now.size {
                true => "Another window has come to the front, or a pop-up has moved the picture,".to_owned(),
                false => format!("The screen went from {} to {}", seen.size, now.size),
            };
            return Err(Error::new(format!("{change} after your last image, so {point} may miss."))
                .nothing_was("done")
                .next("Call view_frame and use its coordinates, or pass `element` instead."));
        }
        if !view.size.bounds().contains(point) {
            return Err(Error::new(format!("{point} is outside the {} image.", view.size))
                .nothing_was("done")
                .next("Use pixels of the full image, or pass `element`, which is scrolled into view."));
        }
        Ok(view.point_to_source(point))
    }
}

fn name_of(found: &Found) -> String {
    found.element.names().next().map_or_else(|| format!("a {}", found.element.role), |name| quote_up_to(name, 60))
}
