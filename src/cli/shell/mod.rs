//! The tools from a shell. Each command is one call to a background server, which holds the project's buffers.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod channel;
mod client;
mod commands;
mod place;
mod server;
mod wire;

pub use client::run;
pub use commands::Call;
pub use server::serve;
