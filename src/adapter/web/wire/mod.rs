//! The ways to a browser or a server, here or on another machine.

mod clock;
mod connection;
mod endpoint;
mod http;

pub use self::clock::Clock;
pub use self::connection::{Connection, Failure, Notice, Notices, ROOT, text_of};
pub use self::endpoint::{Endpoint, is_local};
pub use self::http::{answers, crypto, refuses_login, root_cause};
