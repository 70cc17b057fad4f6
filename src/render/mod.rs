//! Turns frames into images that every host takes as they are: decode, crop, scale, encode, budget.

mod budget;
pub mod clip;
mod codec;
pub mod fonts;
mod image_file;
mod parts;
mod reply_image;
mod sheet;
mod view;

pub use budget::{Image, MAX_BYTES, MAX_IMAGES, Shot, cut, render_all, render_one};
pub use codec::{Encoded, compress, decode, file_of, jpeg, png};
pub use image_file::{file_of_part, is_jpeg_name};
pub use parts::parts_of;
pub use reply_image::ReplyImage;
pub use sheet::sheet;
pub use view::{View, fit};
