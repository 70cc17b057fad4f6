//! The images and clips beside a Markdown report.

use image::Rgb;

use super::text::escape;
use crate::model::{Pixels, Rect, Result, Size, decode_image};
use crate::render::clip::ClipFormat;
use crate::render::{self};
use crate::store::{Id, RecordState, Stored};

const LARGEST: Size = Size { width: 1600, height: 4000 };

/// Each file's name and bytes. Names are made of ids alone, so they need no escaping.
#[derive(Default)]
pub struct Assets(pub Vec<(String, Vec<u8>)>);

impl Assets {
    /// The Markdown that shows a state, or that says why it cannot.
    pub fn image(&mut self, stored: &Stored, place: usize, label: &str) -> String {
        let name = format!("{}-{}.jpg", stored.id, place + 1);
        match picture(stored, &stored.record.states[place]) {
            Ok(bytes) => {
                self.0.push((name.clone(), bytes));
                format!("![{}]({name})", escape(label))
            }
            Err(error) => escape(error.cause()),
        }
    }

    /// The GIF plays in the page, and leads to the MP4.
    pub fn clip(&mut self, stored: &Stored) -> Option<String> {
        let (id, gif, mp4) = (stored.id, stored.clip(ClipFormat::Gif)?, stored.clip(ClipFormat::Mp4)?);
        self.0.extend([(format!("{id}.gif"), gif), (format!("{id}.mp4"), mp4)]);
        Some(format!("[![Clip of {id}]({id}.gif)]({id}.mp4)"))
    }
}

/// The names of ours that a report links to.
pub fn linked_in(report: &str) -> impl Iterator<Item = &str> {
    let is_ours = |name: &&str| {
        let (stem, ending) = name.split_once('.').unwrap_or_default();
        let (id, place) = stem.split_once('-').unwrap_or((stem, "1"));
        id.parse::<Id>().is_ok() && place.parse::<u32>().is_ok() && ["jpg", "gif", "mp4"].contains(&ending)
    };
    report.split("](").skip(1).filter_map(|rest| rest.split(')').next()).filter(is_ours)
}

/// The whole frame, with a passing state outlined.
fn picture(stored: &Stored, state: &RecordState) -> Result<Vec<u8>> {
    let pixels = decode_image(&stored.image(state)?)?;
    let (size, mut image) = (pixels.size(), pixels.image().clone());
    if !state.current {
        let inner = state.area().intersection(size.bounds()).grown(3);
        let Rect { x, y, width, height } = inner.grown(3).intersection(size.bounds());
        let all = (y..y + height).flat_map(|y| (x..x + width).map(move |x| (x, y)));
        let outline = all.filter(|&(x, y)| !inner.overlaps(Rect::new(x, y, 1, 1)));
        outline.for_each(|(x, y)| image.put_pixel(x as u32, y as u32, Rgb([255, 47, 180])));
    }
    let scaled = render::cut(&Pixels::from_image(image), size.bounds(), size.within(LARGEST))?;
    Ok(render::jpeg(&scaled, 88)?.bytes.to_vec())
}
