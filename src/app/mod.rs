//! The tools: each one's typed arguments, its schema and its handler. Nothing here knows how a call arrives.

mod acting;
#[expect(clippy::module_inception, reason = "the file is named after its type")]
mod app;
mod arguments;
mod buffers;
mod evidence;
mod hook;
mod late;
mod looking;
mod provoking;
mod schema;
mod testing;
mod tool;

pub use app::App;
pub use hook::hook_tool;
pub use schema::JsonObject;
pub use tool::{Effect, Tool};

pub fn tools() -> Vec<Tool> {
    [buffers::tools(), acting::tools(), looking::tools(), provoking::tools(), evidence::tools(), testing::tools()]
        .into_iter()
        .flatten()
        .collect()
}
