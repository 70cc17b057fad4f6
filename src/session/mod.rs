//! The running buffers: start, act, verify, stop. No lock is held across a wait, so one buffer never stalls another.

pub mod act;
mod baseline;
pub mod beside;
mod buffer;
mod buffers;
pub mod capture;
pub mod clips;
pub mod drawn_text;
mod ingest;
pub mod inputs;
mod late;
pub mod media;
pub mod network;
mod ocr;
mod printed;
mod reading_text;
mod record_parts;
mod recorded;
pub mod replay;
mod results;
mod saving;
pub mod start;
pub mod stop;
mod text_lists;
mod turns;
pub mod verify;
pub mod view;

pub use act::{ActOptions, Intent, Locator, Purpose, Travel};
pub use buffer::Buffer;
pub use buffers::Buffers;
pub use late::LateNews;
pub use results::{
    Acted, Listing, Marked, Opening, ScriptValue, Started, Stopped, Survey, Viewed, ViewedPage, Viewing,
};
pub use saving::TestCheck;
pub use start::{DevServer, Plan, Start};
