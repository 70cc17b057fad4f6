//! Sources of frames. An adapter pushes what it sees into a [`Sink`], takes actions and lists elements.
//! It knows nothing of MCP or of how states are chosen.

mod browser_options;
mod capabilities;
mod colors;
mod desktop;
mod file;
mod mobile;
mod mosaic;
mod options;
mod poll_rate;
mod polling;
mod registry;
mod script;
mod sink;
mod terminal;
mod traits;
mod web;

pub use browser_options::{BrowserKind, BrowserOptions, ColorScheme, Permission};
pub use capabilities::{Capabilities, Launch};
pub(crate) use desktop::LaunchDesktop;
pub(crate) use file::{MediaFile, Step, find_ffmpeg};
pub use options::Options;
pub use polling::poll;
pub(crate) use registry::{Registry, Wanted};
pub use sink::Sink;
pub(crate) use terminal::lettering;
use traits::command_of;
pub use traits::{Adapter, Document, ScriptResult, Session, WholePage};
pub use web::agent_browser;
pub(crate) use web::wire::is_local;

pub use crate::timeline::Observation;
