//! Work on the store: taking outside images in, showing captures in batches, and counting verdicts.
//! All of it reads files or decodes images, so it runs off the runtime's threads.

pub mod batch;
pub mod intake;
pub mod judging;
pub mod overview;
pub mod paging;
mod rechecks;
#[expect(clippy::module_inception, reason = "the file is named after its type")]
mod review;
pub mod viewing;
pub mod watch;

pub use batch::{Opening, Request};
pub use intake::Taken;
pub use judging::{GivenVerdict, Judged};
pub use overview::{Overview, Scope, Tally};
pub use paging::{Member, Page, Shown, Slide};
pub use review::{Footage, Review};
pub use viewing::Recalled;
