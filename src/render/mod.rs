//! Turns frames into images that every host takes as they are: decode, crop, scale, encode, budget.

mod budget;
mod codec;
mod parts;
mod view;

pub use budget::{Image, MAX_BYTES, MAX_IMAGES, Shot, cut, render_all, render_one};
pub use codec::{Encoded, compress, decode, file_of, jpeg, png};
pub use parts::parts_of;
pub use view::View;
