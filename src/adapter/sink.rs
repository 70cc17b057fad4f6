//! Where an adapter puts what it sees, blind to what is behind it.

use std::sync::Arc;

use crate::model::{
    Event, Gap, Interaction, Interval, Moment, Picture, Rect, Sampling, Source, TextLine, Unread, redact,
};

/// All that can be said to a sink.
pub(crate) enum Observation {
    Frame(Moment, Picture),
    Event(Event),
    Source(Source),
    Sampling(Sampling),
    Gap(Gap),
    TextHistory,
    TextShown(Moment, u64, TextLine),
    /// To nowhere if it is leaving by scrolling, which makes it no state.
    TextMoved(u64, Option<Rect>),
    TextGone(Moment, u64),
    TextMissed(Moment),
    /// A part of the screen cannot be read from now on. The key is the adapter's own.
    Unread(u64, Unread),
    UnreadEnded(Moment, u64),
    RequestStarted {
        id: String,
        name: String,
    },
    RequestAnswered(String),
    RequestEnded(String),
    ControlTouched(Moment, Rect),
    ControlChanged(Moment, Rect),
    Dialog(Option<String>),
    Windows {
        titles: Vec<String>,
        recorded: String,
    },
    /// What the recorded tab shows from now on.
    Page {
        url: String,
        title: String,
    },
    Interaction(Interaction),
    /// The action under way types this into a password field.
    Secret(String),
    /// A password field holds this, whoever typed it.
    SecretSeen(String),
    /// Where the document `key` plays videos from now on.
    VideoRegions {
        key: u64,
        at: Moment,
        places: Vec<Rect>,
    },
    /// A terminal's cursor moved, and nothing else did.
    CursorMoved(Moment),
    /// A terminal's lines moved up.
    Scrolled(Moment),
    /// The app's part of the frames is black from now on, for this reason and with this remedy; or it no longer is.
    BlackedOut(Option<String>),
    /// Toasts come as events, except while elements are listed.
    AnnouncesToasts,
    /// The screen changed, and if that was a toast, its text is neither announced nor in the element tree.
    UnheardChange(Moment),
    /// A `cli` command took over the screen.
    BecameInteractive,
}

/// Takes a source's frames and events. No method blocks, and any thread may call them.
#[derive(Clone)]
pub struct Sink(Arc<dyn Fn(Observation) + Send + Sync>);

impl Sink {
    pub(crate) fn new(take: impl Fn(Observation) + Send + Sync + 'static) -> Self {
        Self(Arc::new(take))
    }

    pub(crate) fn send(&self, signal: Observation) {
        (self.0)(signal);
    }

    /// A tab or a line break can move the focus, from a name to its password. This is for a target that has such a field,
    /// and cannot be asked between two keys where the focus is.
    pub(crate) fn conceal_later_fields(&self, text: &str) {
        let later = text.split(['\t', '\n', '\r']).skip(1).filter(|part| !part.is_empty());
        later.for_each(|part| self.send(Observation::Secret(part.to_owned())));
    }

    /// `at` is the time of capture, so that a late frame cannot pass for the result of a newer action.
    pub fn frame(&self, at: Moment, picture: Picture) {
        self.send(Observation::Frame(at, picture));
    }

    /// Something for the timeline.
    pub fn event(&self, event: Event) {
        self.send(Observation::Event(event));
    }

    /// The first frame makes a source live by itself.
    pub fn source(&self, source: Source) {
        self.send(Observation::Source(source));
    }

    /// How frames come about from now on. A source is a stream until it says otherwise.
    pub fn sampling(&self, sampling: Sampling) {
        self.send(Observation::Sampling(sampling));
    }

    /// Frames may have been missed from `from` until now.
    pub fn gap(&self, from: Moment, reason: impl Into<String>) {
        self.send(Observation::Gap(Gap { during: Interval::new(from, Moment::now()), reason: reason.into() }));
    }

    /// Promises that every line of text will be reported as it comes and goes.
    pub fn keeps_text_history(&self) {
        self.send(Observation::TextHistory);
    }

    /// A line came into view. `key` is the adapter's own, and names it in [`Sink::text_gone`].
    pub fn text_shown(&self, at: Moment, key: u64, line: TextLine) {
        redact::learn_urls(&line.text);
        self.send(Observation::TextShown(at, key, line));
    }

    /// A line left the view.
    pub fn text_gone(&self, at: Moment, key: u64) {
        self.send(Observation::TextGone(at, key));
    }
}
