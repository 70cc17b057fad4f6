//! Turns frames into images that every host takes as they are: decode, crop, scale, encode, budget.

mod budget;
mod codec;
mod view;

pub use budget::{Image, Shot, cut, render_all};
pub use codec::{Encoded, compress, decode, file_of, jpeg, png};
pub use view::View;
