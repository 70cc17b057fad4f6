//! An MCP server that records a UI all the time, so that a coding agent can see what a screenshot misses.
//!
//! The library is for programs that run the [`Server`] with an [`Adapter`] of their own:
//!
//! ```no_run
//! # async fn run(my_adapter: impl afterimage::Adapter + 'static) -> afterimage::Result<()> {
//! let server = afterimage::Server::new(None)?.adapter(my_adapter);
//! server.serve(tokio::io::stdin(), tokio::io::stdout(), std::future::pending()).await
//! # }
//! ```

mod adapter;
mod analysis;
mod app;
mod cli;
mod config;
mod mcp;
mod model;
mod output;
mod process;
mod render;
mod session;
mod store;
mod testing;
mod timeline;
mod verify;

pub use adapter::{
    Adapter, BrowserKind, BrowserOptions, Capabilities, ColorScheme, Document, Launch, Observation, Options,
    Permission, ScriptResult, Session, Sink, poll,
};
pub use async_trait::async_trait;
// For the binary alone.
#[doc(hidden)]
pub use cli::Cli;
pub use mcp::Server;
pub use model::{
    Action, Button, Chord, DeviceButton, Drawing, Element, Error, ErrorKind, Event, EventKind, Exit, Fault, Gap,
    Gesture, Handle, Interaction, Interval, Key, Modifiers, Moment, Orientation, Output, Picture, Pixels, Placement,
    Point, Rect, Result, Sampling, Search, Size, Source, Target, TargetKind, TextLine, TextOrigin, Unread,
};
