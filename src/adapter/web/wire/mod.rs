//! The ways to a browser or a server, here or on another machine.

mod clock;
mod connection;
mod endpoint;
mod http;

pub use self::clock::Clock;
pub use self::connection::{Connection, Failure, Notice, Notices, ROOT, text_of};
pub use self::endpoint::Endpoint;
pub use self::http::{answers, crypto, is_local, refuses_login, root_cause};
