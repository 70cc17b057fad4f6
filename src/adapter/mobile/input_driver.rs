//! Actions as a finger and an on-screen keyboard do them.

use std::sync::Arc;
use std::time::Duration;

use super::reader::{Reader, Reading};
use super::tree::Item;
use super::{Phone, Touch, cannot, readback};
use crate::adapter::Observation;
use crate::model::text::{pick, quote};
use crate::model::{Action, Button, Chord, Element, Error, Handle, Key, Moment, Placement, Point, Rect, Result, ms};

const SWIPE: Duration = ms(250);
/// Slow enough that the view is not flung on.
const SCROLL: Duration = ms(900);
/// All of it must be typed within one call.
const LONGEST_TEXT: usize = 2000;

fn check_typable(text: &str) -> Result<()> {
    // Which character is not said: the text may be a password.
    let problem = if text.chars().any(|c| !matches!(c, ' '..='~' | '\n' | '\r' | '\t')) {
        "The text has characters outside ASCII, which a device's keyboard cannot be made to type."
    } else if text.len() > LONGEST_TEXT {
        "The text is longer than 2000 characters."
    } else {
        return Ok(());
    };
    Err(Error::new(problem.to_string())
        .nothing_was("typed")
        .next("Type it in plain, shorter parts, or hand it to the app another way, such as a link with `open`."))
}

/// The field that text is about to go into.
struct Field {
    reading: Arc<Reading>,
    element: Element,
    /// How many characters it holds.
    length: usize,
}

/// An error if the tap on `field` left the focus in another one, which would get the text.
fn check_focused(reading: &Reading, field: &Handle) -> Result<()> {
    let focused = reading.items.iter().find(|item| item.length.is_some() && item.is("focused"));
    match (reading.item(field), focused) {
        (Some(wanted), Some(other)) if !wanted.is("focused") => {
            Err(Error::new(format!("The field did not take the focus, which is in {}.", quote(&other.element.text)))
                .nothing_was("typed")
                .next("Call view_frame to see why. It may be read-only."))
        }
        _ => Ok(()),
    }
}

/// An error if a finger that starts there would slide over the keys, and so type.
fn check_off_keyboard(from: Point, keyboard: &[Rect]) -> Result<()> {
    if keyboard.iter().any(|keys| keys.contains(from)) {
        return Err(Error::new("The finger would start on the keyboard.")
            .nothing_was("done")
            .next("Close the keyboard, or pass `x` and `y` above it."));
    }
    Ok(())
}

pub struct InputDriver<'a, P>(pub &'a Reader<P>);

impl<P: Phone> InputDriver<'_, P> {
    /// A field is given the focus ahead of the mark, so that the keyboard's coming is not taken for the result.
    pub(super) async fn get_ready(&self, action: &Action) -> Result<()> {
        let field = match action {
            Action::Type { text, field } | Action::Fill { text, field } => check_typable(text).map(|()| field)?,
            Action::Press { field, .. } => field,
            Action::Click { .. } | Action::Swipe { .. } | Action::Drag { .. } | Action::Scroll { .. } => {
                if P::TOUCHES_BY_TREE && self.0.at_hand().is_none() {
                    self.0.read().await?;
                }
                if let Action::Swipe { from, .. } = action
                    && check_off_keyboard(*from, &self.0.keyboard().await?).is_err()
                {
                    self.0.close_keyboard().await?;
                    self.0.phone.finish_drawing().await?;
                }
                return Ok(());
            }
            _ => return Ok(()),
        };
        if let Some(field) = field {
            self.focus(field).await?;
        }
        // It is to know the field, but typing can go on without it.
        if self.0.at_hand().is_none()
            && !matches!(action, Action::Press { chords, .. } if Chord::typed(chords).is_empty())
            && let (Ok(reading), Some(field)) = (self.0.read().await, field)
        {
            check_focused(&reading, field)?;
        }
        if field.is_some() { self.0.phone.finish_drawing().await } else { Ok(()) }
    }

    pub(super) async fn carry_out(&self, action: Action) -> Result<()> {
        match action {
            Action::Click { button: Button::Left, at, count, hold } if hold.is_zero() => self.tap(at, count).await,
            Action::Click { button: Button::Left, at, count: 1, hold } => self.touch(Touch::Hold(at, hold)).await,
            Action::Click { button: Button::Left, .. } => Err(cannot::<P>("repeat a long press")),
            Action::Click { .. } => Err(cannot::<P>("click with another button")),
            Action::Swipe { from, to } => {
                check_off_keyboard(from, &self.0.keyboard().await?)?;
                self.touch(Touch::Swipe(from, to, SWIPE)).await
            }
            Action::Drag { from, to } => {
                check_off_keyboard(from, &self.0.keyboard().await?)?;
                self.touch(Touch::Drag(from, to)).await
            }
            Action::Scroll { at, by } => {
                let (screen, keyboard) = (self.0.phone.size().bounds(), self.0.keyboard().await?);
                let docked = keyboard.iter().filter(|keys| keys.width * 10 > screen.width * 9);
                let height = docked.map(|keys| keys.y.max(0)).fold(screen.height, i32::min);
                let (from, to) = stroke(at, by, Rect { height, ..screen });
                check_off_keyboard(from, &keyboard)?;
                self.touch(Touch::Swipe(from, to, SCROLL)).await
            }
            Action::Type { text, field } => {
                check_typable(&text)?;
                let known = self.guard(&text, field.as_ref()).await;
                self.enter(field.map(|_| Chord::plain(P::TO_END)).as_slice(), &text).await?;
                match known {
                    Some(field) => self.read_back(&field, &text, false).await,
                    None => Ok(()),
                }
            }
            Action::Fill { text, field } => {
                check_typable(&text)?;
                let field = self.guard(&text, field.as_ref()).await.ok_or_else(|| self.no_field())?;
                // Both ways, since the caret may be anywhere.
                let keys =
                    [Key::Backspace, Key::Delete].map(|key| vec![Chord::plain(key); field.length.min(LONGEST_TEXT)]);
                self.enter(&keys.concat(), &text).await?;
                self.read_back(&field, &text, true).await
            }
            Action::Press { chords, field } => {
                self.guard(&Chord::typed(&chords), field.as_ref()).await;
                self.0.send(self.0.phone.press(&chords)).await
            }
            Action::Select { option, field } => self.select(&option, &field).await,
            Action::FocusElement(field) => self.focus(&field).await,
            Action::Open(_)
            | Action::Back
            | Action::Rotate(_)
            | Action::PressButton(_)
            | Action::LaunchApp(_)
            | Action::ClearData(_)
            | Action::RevokePermissions(_)
            | Action::TerminateApp(_) => self.0.send(self.0.phone.command(&action)).await,
            _ => Err(cannot::<P>(action.name())),
        }
    }

    fn no_field(&self) -> Error {
        const CAUSE: &str = "No field is known to have the focus, so none was emptied.";
        let error = match self.0.recent_failure() {
            Some(why) => Error::new(format!("{} {CAUSE}", why.cause())).next("Use `press` with Backspace, and `type`."),
            None => Error::new(CAUSE).next("Pass the field as `element`, or use `type`."),
        };
        error.nothing_was("typed")
    }

    async fn touch(&self, touch: Touch) -> Result<()> {
        self.0.send(self.0.phone.touch(touch)).await
    }

    /// Also tells which control was touched, if that is known, so that its ripple is no change.
    async fn tap(&self, at: Point, count: u8) -> Result<()> {
        let control = self.0.at_hand().and_then(|reading| {
            let mut elements = reading.items.iter().map(|item| &item.element);
            elements.rfind(|element| element.interactive && !element.covered && element.rect.contains(at)).cloned()
        });
        let sent = Moment::now();
        self.touch(Touch::Tap(at, count)).await?;
        // A tappable panel is a scene, not a control.
        if let Some(Element { handle, rect, .. }) =
            control.filter(|control| control.rect.area() * 4 < self.0.phone.size().area())
        {
            *self.0.tapped.lock() = Some(handle);
            // The tap landed at some time while its tool ran, and its frames may come later still.
            for time in [sent, Moment::now(), Moment::now() + self.0.phone.delay()] {
                self.0.sink.send(Observation::ControlTouched(time, rect));
            }
        }
        Ok(())
    }

    async fn enter(&self, first: &[Chord], text: &str) -> Result<()> {
        let text = text.replace("\r\n", "\n");
        let input = async {
            self.0.phone.press(first).await?;
            for part in text.split_inclusive(['\n', '\r', '\t']) {
                let line = part.trim_end_matches(['\n', '\r', '\t']);
                let keys: Vec<Chord> = part[line.len()..].chars().map(Chord::typing).collect();
                self.0.phone.write(line).await?;
                self.0.phone.press(&keys).await?;
            }
            Ok(())
        };
        self.0.send(input).await
    }

    /// An error if the field is seen not to hold `text`. With `replaces`, it was emptied first.
    async fn read_back(&self, field: &Field, text: &str, replaces: bool) -> Result<()> {
        // A password is not listed, and Enter or Tab may send the text away.
        if field.element.value.is_none() || text.trim().is_empty() || text.contains(['\n', '\r', '\t']) {
            return Ok(());
        }
        let look = async || {
            let after = self.0.read().await.ok()?;
            readback::problem(&field.element, text, replaces, &field.reading.items, &after.items)
        };
        self.0.come_to_rest().await;
        if look().await.is_none() {
            return Ok(());
        }
        // A busy app takes the last keys late.
        tokio::time::sleep(ms(500)).await;
        look().await.map_or(Ok(()), |problem| {
            Err(Error::new(format!("{problem}."))
                .next("list_elements shows what it holds. It may be read-only, or take only some characters.")
                .after_input())
        })
    }

    /// Keeps `text` secret if it may go into a password field. Returns the field, if it is known.
    async fn guard(&self, text: &str, field: Option<&Handle>) -> Option<Field> {
        let reading = match self.0.at_hand() {
            None if (field.is_some() || !text.is_empty()) && self.0.recent_failure().is_none() => {
                self.0.come_to_rest().await;
                self.0.read().await.ok()
            }
            reading => reading,
        };
        let items = reading.as_ref().map(|reading| reading.items.as_slice());
        let find = |handle: &Handle| reading.as_ref()?.item(handle);
        let focused = || items?.iter().find(|item| item.is("focused")).or_else(|| find(self.0.tapped.lock().as_ref()?));
        let item = field.map_or_else(focused, find).filter(|item| item.length.is_some());
        let is_password = |item: &Item| item.element.role == "password";
        if !text.is_empty() && item.map_or_else(|| items.is_none_or(|items| items.iter().any(is_password)), is_password)
        {
            self.0.sink.send(Observation::Secret(text.to_owned()));
        }
        if items.is_some_and(|items| items.iter().any(is_password)) {
            self.0.sink.conceal_later_fields(text);
        }
        Some(Field { length: item?.length?, element: item?.element.clone(), reading: reading.clone()? })
    }

    async fn focus(&self, field: &Handle) -> Result<()> {
        let reading = self.0.read_for(field).await?;
        match reading.item(field) {
            Some(item) if item.length.is_none() => Err(Error::new("That element takes no text.")
                .nothing_was("done")
                .next("Pass a field; list_elements shows them.")),
            Some(item) if item.is("focused") => Ok(()),
            item => self.tap_and_rest(item).await,
        }
    }

    async fn tap_and_rest(&self, item: Option<&Item>) -> Result<()> {
        let Some(Placement::Ready(point)) = item.map(Item::placement) else {
            return Err(Error::new("The element has gone, or takes no tap now.")
                .nothing_was("done")
                .next("Call list_elements, and try again."));
        };
        self.tap(point, 1).await?;
        self.0.await_slide().await;
        Ok(())
    }

    /// Opens the list and taps the option, as a person would.
    async fn select(&self, option: &str, field: &Handle) -> Result<()> {
        let closed = self.0.read_for(field).await?;
        self.tap_and_rest(closed.item(field)).await?;
        let open = self.0.read().await.map_err(Error::after_input)?;
        let is_new = |item: &&Item| {
            item.is_readable() && closed.item(&item.element.handle).is_none() && !item.element.text.is_empty()
        };
        let options: Vec<&Item> = open.items.iter().filter(is_new).collect();
        if let Some(item) = pick(&options, option, |item| &item.element.text) {
            return self.tap_and_rest(Some(item)).await.map_err(Error::after_input);
        }
        let names: Vec<String> = options.iter().take(20).map(|item| quote(&item.element.text)).collect();
        let seen = if names.is_empty() { "nothing".into() } else { names.join(", ") };
        Err(Error::new(format!("No one option in view matches {}. The tap brought up: {seen}.", quote(option)))
            .next("Tap one of those, or scroll the list, which may still be open.")
            .after_input())
    }
}

/// The finger's way for moving the view `by`. It keeps off the edges, where a swipe is the system's.
fn stroke(at: Point, by: Point, screen: Rect) -> (Point, Point) {
    let along = |at: i32, by: i32, side: i32| {
        let (low, high) = (side / 6, side - side / 6);
        let by = by.clamp(low - high, high - low);
        let from = if by == 0 { at } else { at.clamp(low + by.max(0), high + by.min(0)) };
        (from, from - by)
    };
    let (x, y) = (along(at.x, by.x, screen.width), along(at.y, by.y, screen.height));
    (Point { x: x.0, y: y.0 }, Point { x: x.1, y: y.1 })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scroll_moves_the_finger_the_other_way_and_keeps_off_the_edges() {
        let way = |y: i32, by: i32| {
            let (from, to) = stroke(Point { x: 5, y }, Point { x: 0, y: by }, Rect::new(0, 0, 600, 1200));
            (from.x, from.y, to.y)
        };
        assert_eq!([way(600, 100), way(600, -600), way(30, 5000)], [(5, 600, 500), (5, 400, 1000), (5, 1000, 200)]);
    }
}
