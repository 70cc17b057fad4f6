//! Reading pixels through GDI.

use windows::Win32::Foundation::HWND;
use windows::Win32::Graphics::Gdi as gdi;
use windows::Win32::Storage::Xps::{PRINT_WINDOW_FLAGS, PrintWindow};
use windows::Win32::UI::HiDpi::{GetDpiForMonitor, GetDpiForWindow, MDT_EFFECTIVE_DPI};
use windows::Win32::UI::WindowsAndMessaging::PW_RENDERFULLCONTENT;

use super::super::bitmap::{Bitmap, Layout};
use crate::model::{Error, Rect, Result, Size};

/// Lets `draw` fill an image, from the screen or otherwise. `None` if it fails.
fn drawn(size: Size, draw: impl FnOnce(gdi::HDC, gdi::HDC) -> bool) -> Option<Vec<u8>> {
    let header = gdi::BITMAPINFOHEADER {
        biSize: size_of::<gdi::BITMAPINFOHEADER>() as u32,
        biWidth: size.width as i32,
        // A negative height puts the top row first.
        biHeight: -(size.height as i32),
        biPlanes: 1,
        biBitCount: 32,
        ..Default::default()
    };
    let (info, mut bits) = (gdi::BITMAPINFO { bmiHeader: header, ..Default::default() }, std::ptr::null_mut());
    // SAFETY: each object is released once, after its last use. The section has four bytes for each pixel, and is
    // read while it exists and after GDI has finished with it.
    unsafe {
        let screen = gdi::GetDC(None);
        let memory = gdi::CreateCompatibleDC(Some(screen));
        let section = gdi::CreateDIBSection(Some(screen), &info, gdi::DIB_RGB_COLORS, &mut bits, None, 0).ok();
        let bytes = section.and_then(|section| {
            let before = gdi::SelectObject(memory, section.into());
            let is_drawn = draw(memory, screen) && gdi::GdiFlush().as_bool();
            let bytes =
                is_drawn.then(|| std::slice::from_raw_parts(bits.cast::<u8>(), size.area() as usize * 4).to_vec());
            gdi::SelectObject(memory, before);
            let _ = gdi::DeleteObject(section.into());
            bytes
        });
        let _ = gdi::DeleteDC(memory);
        gdi::ReleaseDC(None, screen);
        bytes
    }
}

pub fn copy_screen(area: Rect) -> Result<Bitmap> {
    let Rect { x, y, width, height } = area;
    // SAFETY: both contexts are valid during the call.
    let copy = |to, from| unsafe { gdi::BitBlt(to, 0, 0, width, height, Some(from), x, y, gdi::SRCCOPY) }.is_ok();
    let bytes = drawn(area.size(), copy).ok_or_else(|| {
        Error::new("The screen cannot be read: it is locked, or the session is disconnected.").next("Unlock it.")
    })?;
    Bitmap::new(bytes, Layout::Opaque, area.size(), area)
}

/// Has a window draw itself, which works where it is covered.
pub fn print(window: HWND) -> Result<Bitmap> {
    let (covers, mut dpi, mut unused) = (super::handles::outer(window)?, 0, 0);
    // SAFETY: the pointers are to numbers that outlive the call.
    let own = unsafe {
        let monitor = gdi::MonitorFromWindow(window, gdi::MONITOR_DEFAULTTONEAREST);
        GetDpiForMonitor(monitor, MDT_EFFECTIVE_DPI, &mut dpi, &mut unused).map_or(0, |()| GetDpiForWindow(window))
    };
    // An app that knows nothing of the monitor's scale draws at its own, and Windows stretches that.
    let side = |side: i32| if (1..dpi).contains(&own) { side as u32 * own / dpi } else { side as u32 };
    let size = Size::new(side(covers.width), side(covers.height));
    // SAFETY: the context is valid during the call.
    let print = |to, _| unsafe { PrintWindow(window, to, PRINT_WINDOW_FLAGS(PW_RENDERFULLCONTENT)) }.as_bool();
    // Windows reports success for some windows that it gives as black.
    let bytes = drawn(size, print).filter(|bytes| bytes.as_chunks::<4>().0.iter().any(|pixel| pixel[..3] != [0; 3]));
    let bytes = bytes.ok_or_else(|| {
        Error::new("The window is covered, and Windows gives only black for it.")
            .next("Bring it to the front with act `focus`.")
    })?;
    Bitmap::new(bytes, Layout::Opaque, size, covers)
}
