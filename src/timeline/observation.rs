//! All that a source can report.

use serde::{Deserialize, Serialize};

use crate::model::{
    Event, Gap, Interaction, LayoutShift, LongTask, Moment, Picture, RealInput, Rect, Sampling, Source, TextLine,
    Unread, Widget,
};

/// One report of an adapter. A `u64` is a key of the adapter's own choice, and a [`Moment`] is when the thing happened.
#[derive(Clone, Serialize, Deserialize)]
#[serde(tag = "kind", content = "data", rename_all = "snake_case")]
#[non_exhaustive]
pub enum Observation {
    /// The whole screen, with its time of capture.
    #[serde(skip)]
    Frame(Moment, Picture),
    /// Something for the reply's timeline.
    Event(Event),
    /// Whether frames are coming. The first frame makes a source live by itself.
    Source(Source),
    /// How frames come about from now on.
    Sampling(Sampling),
    /// Frames may have been missed.
    Gap(Gap),
    /// Every line of text will be reported as it comes and goes.
    TextHistory,
    /// A line came into view.
    TextShown(Moment, u64, TextLine),
    /// A line moved. It moves to nowhere if it is leaving by scrolling, which makes it no state.
    TextMoved(u64, Option<Rect>),
    /// A line left the view.
    TextGone(Moment, u64),
    /// Some text was not reported, so none counts as absent from a span that has this moment.
    TextMissed(Moment),
    /// A part of the screen cannot be read from now on.
    Unread(u64, Unread),
    /// That part can be read again, or is gone.
    UnreadEnded(Moment, u64),
    /// A widget came into view, or the one with this key came to rest in another place.
    WidgetShown(Moment, u64, Widget),
    /// A widget left the view.
    WidgetGone(Moment, u64),
    /// The layout moved an element.
    LayoutShift(LayoutShift),
    /// The app was too busy to answer.
    LongTask(LongTask),
    /// The screen does not count as settled while a request is pending.
    RequestStarted {
        /// The adapter's own.
        id: String,
        /// Such as "POST http://localhost/save".
        name: String,
    },
    /// A message went out on a socket. It is pending for a while, or until shortly after `RequestEnded` tells of an answer.
    MessageSent {
        /// That of the socket.
        id: String,
        /// Such as "WebSocket ws://localhost/live".
        name: String,
    },
    /// A hash of the body of the request with this id, which tells whether the same was sent twice. Salt it: it is stored.
    RequestBody(String, u32),
    /// The status of the answer to the request with this id. It is 0 if the request failed without one.
    RequestStatus(String, u16),
    /// The headers of the request with this id have come. It is waited for only a second more, since it may be a stream.
    RequestAnswered(String),
    /// The request with this id is over.
    RequestEnded(String),
    /// The pointer or the focus reached or left the control there, so its new colours are no result.
    ControlTouched(Moment, Rect),
    /// The value or the state of the control there changed.
    ControlChanged(Moment, Rect),
    /// The text of an open dialog that is not in the frames, or `None` when it has closed.
    Dialog(Option<String>),
    /// The windows or tabs that are open.
    Windows {
        /// The recorded one first.
        titles: Vec<String>,
        /// It changes when coordinates from earlier images no longer hold.
        recorded: String,
    },
    /// What the recorded tab shows from now on.
    Page {
        /// Its address.
        url: String,
        /// Its title.
        title: String,
    },
    /// Someone clicked, typed or navigated.
    #[serde(skip)]
    Interaction(Interaction),
    /// It sets a mark, if the target is [shared](crate::Capabilities::is_shared).
    #[serde(skip)]
    RealInput(Moment, RealInput),
    /// The action under way types this into a password field, as text or as keys. Send it before the input.
    #[serde(skip)]
    Secret(String),
    /// A password field holds this, whoever typed it.
    #[serde(skip)]
    SecretSeen(String),
    /// Where a document plays videos from now on.
    VideoRegions {
        /// That of the document.
        key: u64,
        /// Since when.
        at: Moment,
        /// Empty if none is playing.
        places: Vec<Rect>,
    },
    /// The frames show a pointer or a finger's dot, of at most this side.
    ShowsPointer(i32),
    /// A terminal's cursor moved, and nothing else did.
    CursorMoved(Moment),
    /// A terminal's lines moved up.
    Scrolled(Moment),
    /// Why the app's part of the frames is black from now on, and the remedy; `None` when it no longer is.
    BlackedOut(Option<String>),
    /// Toasts come as events, except while elements are listed.
    AnnouncesToasts,
    /// The screen changed, and if that was a toast, its text is neither announced nor in the element tree.
    UnheardChange(Moment),
    /// A command took over the screen, and is from now on a terminal program of the adapter with this name.
    BecameInteractive(String),
}
