//! What happens in a file, scene by scene.

use crate::model::{Gap, Moment};
use crate::render::Encoded;
use crate::verify::Verification;

pub struct Story {
    /// Without images.
    pub scenes: Vec<Verification>,
    pub ended: Moment,
    /// Where the file is damaged or cut off.
    pub gaps: Vec<Gap>,
    /// A sentence on why the test of a trace failed.
    pub failure: Option<String>,
    /// The last screens of the first scenes, and how many those are.
    pub sheet: Option<(Encoded, usize)>,
}
