//! Reading pixels: through shared memory where the display is on this machine, and else over its connection.

use std::fs::File;
use std::os::unix::fs::FileExt;

use x11rb::connection::Connection;
use x11rb::protocol::xproto::{ConnectionExt as _, ImageFormat, ImageOrder};
use x11rb::protocol::{composite, shm};

use super::super::bitmap::{Bitmap, Layout};
use super::super::window::Window;
use super::display::{Asked, Display, Failure};
use crate::model::{Error, Rect};

/// Less than this is sent as quickly as it is shared.
const SMALL: u64 = 64 << 10;

#[derive(Default)]
pub struct Capture {
    /// The segment, its file and its size.
    shared: Option<(shm::Seg, File, u64)>,
    cannot_share: bool,
}

impl Capture {
    pub fn shoot(&mut self, display: &Display, window: Option<&Window>, area: Rect) -> Asked<Bitmap> {
        let x = &display.x;
        let (depth, mut bytes) = match window {
            None => self.read(display, display.root, area)?,
            Some(window) => {
                // A window gets new pixels whenever it is mapped or resized, so they are named anew each time.
                let (id, pixmap) = (window.id as u32, x.generate_id()?);
                let (geometry, named) = (x.get_geometry(id)?, composite::name_window_pixmap(x, id, pixmap)?);
                let border = i32::from(geometry.reply()?.border_width);
                super::display::done(x, named)?;
                let within = Rect { x: area.x - window.rect.x + border, y: area.y - window.rect.y + border, ..area };
                let read = self.read(display, pixmap, within);
                x.free_pixmap(pixmap)?;
                read?
            }
        };
        let is_usual = x.setup().image_byte_order == ImageOrder::LSB_FIRST && bytes.len() as u64 == area.area() * 4;
        if !is_usual || ![24, 30, 32].contains(&depth) {
            let problem = Error::new(format!("The display has a colour depth of {depth} bits."));
            return Err(Failure(problem.next("Run it with 24: for Xvfb, -screen 0 1920x1080x24.")));
        }
        if depth == 30 {
            let narrow = |wide: u32| [2, 12, 22, 0].map(|shift| (wide >> shift) as u8);
            bytes.as_chunks_mut().0.iter_mut().for_each(|pixel| *pixel = narrow(u32::from_le_bytes(*pixel)));
        }
        Bitmap::new(bytes, if depth == 32 { Layout::Translucent } else { Layout::Opaque }, area.size(), area)
            .map_err(Failure)
    }

    fn read(&mut self, display: &Display, drawable: u32, area: Rect) -> Asked<(u8, Vec<u8>)> {
        let (x, y, width, height) = (area.x as i16, area.y as i16, area.width as u16, area.height as u16);
        let length = area.area() * 4;
        if let Some((segment, file, _)) = (length > SMALL).then(|| self.segment(display, length)).flatten() {
            let image = shm::get_image(
                &display.x,
                drawable,
                x,
                y,
                width,
                height,
                !0,
                ImageFormat::Z_PIXMAP.into(),
                *segment,
                0,
            )?
            .reply()?;
            let mut bytes = vec![0; image.size as usize];
            if file.read_exact_at(&mut bytes, 0).is_ok() {
                return Ok((image.depth, bytes));
            }
        }
        let image = display.x.get_image(ImageFormat::Z_PIXMAP, drawable, x, y, width, height, !0)?.reply()?;
        Ok((image.depth, image.data))
    }

    fn segment(&mut self, display: &Display, length: u64) -> Option<&(shm::Seg, File, u64)> {
        if let Some((segment, ..)) = self.shared.take_if(|(_, _, size)| *size < length) {
            let _ = shm::detach(&display.x, segment);
        }
        if self.shared.is_none() && !self.cannot_share {
            self.shared = create_segment(display, length);
            self.cannot_share = self.shared.is_none();
        }
        self.shared.as_ref()
    }
}

fn create_segment(display: &Display, length: u64) -> Option<(shm::Seg, File, u64)> {
    // A file cannot be passed over a network, and asking for one there may never be answered.
    let is_local =
        rustix::net::getsockname(display.x.stream()).ok()?.address_family() == rustix::net::AddressFamily::UNIX;
    let segment = display.x.generate_id().ok().filter(|_| is_local)?;
    let made = shm::create_segment(&display.x, segment, length.try_into().ok()?, false).ok()?.reply().ok()?;
    Some((segment, File::from(made.shm_fd), length))
}
