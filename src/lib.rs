//! An MCP server that records a UI all the time, so that a coding agent can see what a screenshot misses.
//!
//! The library is for programs that run the [`Server`] with an [`Adapter`] of their own:
//!
//! ```no_run
//! use afterimage::*;
//!
//! struct Lamp;
//! struct Lit(Sink);
//!
//! fn show(sink: &Sink, level: u8) -> Result<()> {
//!     sink.frame(Moment::now(), Picture::raw(Pixels::new(Size::new(64, 64), vec![level; 64 * 64 * 3])?));
//!     Ok(())
//! }
//!
//! #[async_trait]
//! impl Adapter for Lamp {
//!     fn name(&self) -> &'static str { "lamp" }
//!     fn forms(&self) -> &'static str { "lamp:" }
//!     fn accepts(&self, target: &Target) -> bool {
//!         matches!(target, Target::Other { scheme, .. } if scheme == "lamp")
//!     }
//!     async fn readiness(&self) -> Result<String> { Ok("built in".into()) }
//!     async fn start(&self, _: &Target, _: &Options, sink: Sink) -> Result<Box<dyn Session>> {
//!         show(&sink, 0)?;
//!         Ok(Box::new(Lit(sink)))
//!     }
//! }
//!
//! #[async_trait]
//! impl Session for Lit {
//!     async fn perform(&self, action: Action) -> Result<()> {
//!         match action {
//!             Action::Click { .. } => show(&self.0, 255),
//!             _ => Err(Error::new("A lamp takes only clicks.")),
//!         }
//!     }
//!     async fn stop(&self) {}
//! }
//!
//! # async fn run() -> Result<()> {
//! Server::new(None)?.adapter(Lamp).serve(tokio::io::stdin(), tokio::io::stdout(), std::future::pending()).await
//! # }
//! ```

mod adapter;
mod analysis;
mod app;
mod cli;
mod config;
mod mcp;
mod model;
mod ocr;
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
    Permission, ScriptResult, Session, Sink, WholePage, poll,
};
pub use async_trait::async_trait;
// For the binary alone.
#[doc(hidden)]
pub use cli::Cli;
pub use mcp::Server;
pub use model::{
    Action, Button, Chord, DeviceButton, Drawing, Element, Error, ErrorKind, Event, EventKind, Exit, Fault, Gap,
    Gesture, Handle, Interaction, Interval, Key, LayoutShift, LongTask, Mock, MockAnswer, Modifiers, Moment,
    NetworkRules, Orientation, Output, Picture, Pixels, Placement, Point, RealInput, Rect, Result, Sampling, Search,
    Size, Source, Speed, Target, TargetKind, TextLine, TextOrigin, Throttle, Unread, Widget, WidgetRole,
};
