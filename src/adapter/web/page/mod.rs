//! The script that runs inside web pages. It knows nothing of how it got there.

pub mod fields;
mod frame;
mod host;
mod label;
pub mod locate;
mod messages;
mod offset;
mod setup;
mod tracker;
mod words;

pub use self::frame::{FramePlace, Measured, Serial, handle};
pub use self::host::{Host, unreadable};
pub use self::label::Label;
pub use self::messages::*;
pub use self::offset::*;
pub use self::setup::*;
pub use self::tracker::TextTracker;
pub use self::words::*;

/// The function through which the script sends a [`Report`], as JSON. Whoever injects the script provides it.
pub const SEND: &str = "__afterimageSend";

macro_rules! script {
    ($opening:literal, $($more:literal),*) => {
        concat!(
            "(() => { 'use strict'; ", $opening, " if (globalThis.__afterimage) return;\n",
            include_str!("dom.js"),
            include_str!("generated.js"),
            include_str!("flutter.js"),
            include_str!("lines.js"),
            include_str!("unread.js"),
            include_str!("widgets.js"),
            include_str!("watch.js"),
            include_str!("describe.js"),
            include_str!("identity.js"),
            include_str!("locate.js"),
            include_str!("elements.js"),
            include_str!("input.js"),
            include_str!("snapshot.js"),
            include_str!("happenings.js"),
            include_str!("enlarging.js"),
            $(include_str!($more),)*
            include_str!("permissions.js"),
            include_str!("api.js"),
            "})();"
        )
    };
}

/// Defines `globalThis.__afterimage`, whose methods are listed in `api.js`.
pub const SCRIPT: &str = script!("",);

/// The same among the page's own scripts, with `mailbox.js`. Firefox gives a driver's script a global of its own, and
/// many a page under test has stopped its `Date`.
pub const SCRIPT_WITH_MAILBOX: &str = script!(
    "const globalThis = window, Date = { now: () => performance.timeOrigin + performance.now() };",
    "mailbox.js",
    "relay.js"
);

/// Called on the object that a user's script gave. A function is called, since it would be true as it stands. A promise
/// counts once it resolves to nothing or to something true. An empty list is false. The result is a text if the function threw.
pub const IS_TRUE: &str = "async function () {
  let value = this;
  try { if (typeof value === 'function') value = value(); } catch (error) { return String(error); }
  if (typeof value?.then === 'function' && (value = await value) === undefined) return true;
  return typeof value?.length === 'number' && typeof value.window !== 'object' && !value.nodeType ? value.length > 0 : !!value;
}";

/// A promise that the page's origin has nothing left in the stores that its scripts can reach.
pub const CLEAR_STORAGE: &str = "(async () => {
  localStorage.clear();
  sessionStorage.clear();
  for (const { name } of await indexedDB.databases()) indexedDB.deleteDatabase(name);
  for (const name of (await window.caches?.keys()) ?? []) await caches.delete(name);
  for (const worker of (await navigator.serviceWorker?.getRegistrations()) ?? []) await worker.unregister();
})()";

/// A picture of a whole page is cut at this width.
pub const MAX_PAGE_WIDTH: u32 = 4000;
