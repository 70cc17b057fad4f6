//! The display that is in use, and single screenshots of it.

use std::time::Duration;

use super::shell::{QUICK, Shell};
use crate::model::text::quote_up_to;
use crate::model::{Error, Pixels, Result, Size, ms};

/// A screenshot is 10 to 18 MB, which may take a slow link much longer than this in all.
const SHOT_SILENCE: Duration = ms(6000);

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Display {
    /// As it is turned now. Input and element boxes are in these pixels.
    pub size: Size,
    /// Quarter turns from its natural position.
    pub turns: Option<u8>,
    /// Set where there are several, as on a foldable, since the first may be the one that is off.
    pub id: Option<u64>,
}

impl Display {
    pub async fn probe(shell: &Shell) -> Result<Self> {
        match Self::parse(&shell.text("dumpsys display 2>/dev/null | grep Viewport", QUICK).await?) {
            Some(display) => Ok(display),
            // Not every build tells.
            None => Ok(Self { size: Self::default().screenshot(shell).await?.size(), ..Self::default() }),
        }
    }

    /// Whether one stream serves for both.
    pub fn is_like(&self, other: &Self) -> bool {
        (self.size, self.id) == (other.size, other.id)
    }

    fn parse(text: &str) -> Option<Self> {
        let viewports: Vec<&str> = text.split("DisplayViewport{").skip(1).collect();
        let is_main = |viewport: &&&str| viewport.contains("displayId=0,") && viewport.contains("valid=true");
        let main = *viewports.iter().find(is_main)?;
        let after = |key: &str| main.split_once(key).map(|(_, rest)| rest);
        let number = |text: &str| text.split(|c: char| !c.is_ascii_digit()).next()?.parse::<u64>().ok();
        let (width, height) = after("logicalFrame=Rect(0, 0 - ")?.split_once(", ")?;
        let side = |text: &str| number(text).filter(|side| (16..=8192).contains(side)).map(|side| side as u32);
        let is_one_of_several = viewports.iter().filter(|viewport| viewport.contains("uniqueId='local:")).count() > 1;
        Some(Self {
            size: Size::new(side(width)?, side(height)?),
            turns: after(" orientation=").and_then(number).map(|turns| (turns % 4) as u8),
            id: after("uniqueId='local:").and_then(number).filter(|_| is_one_of_several),
        })
    }

    /// Raw, which a phone gives several times as fast as a PNG.
    pub async fn screencap(&self, shell: &Shell) -> Result<Vec<u8>> {
        let command = self.id.map_or("screencap".into(), |id| format!("screencap -d {id}"));
        shell.bytes(&format!("{command} 2>/dev/null"), SHOT_SILENCE).await
    }

    pub async fn screenshot(&self, shell: &Shell) -> Result<Pixels> {
        let bytes = self.screencap(shell).await?;
        tokio::task::spawn_blocking(move || decode(&bytes)).await.unwrap_or_else(|_| decode(&[]))
    }
}

pub fn decode(bytes: &[u8]) -> Result<Pixels> {
    // Some builds print their warnings on stdout. A header has a zero within its first bytes, and text has none.
    let text = bytes.iter().position(|&byte| byte == 0).unwrap_or(bytes.len()).saturating_sub(2);
    let starts = [0].into_iter().chain(bytes[..text].iter().rposition(|&byte| byte == b'\n').map(|last| last + 1));
    let starts = starts.chain(text..text + 3);
    starts.filter_map(|start| raw(bytes.get(start..)?)).next().ok_or_else(|| {
        let said = String::from_utf8_lossy(&bytes[..text.min(200)]);
        let said = if said.trim().is_empty() { String::new() } else { format!(", but {}", quote_up_to(&said, 200)) };
        Error::new(format!("screencap gave no picture{said}."))
            .next("Unlock the device, and leave any secure window (FLAG_SECURE), which older versions refuse to show.")
    })
}

fn raw(bytes: &[u8]) -> Option<Pixels> {
    let &[width, height, format] = bytes.as_chunks::<4>().0.first_chunk()?;
    let (size, format) = (Size::new(u32::from_le_bytes(width), u32::from_le_bytes(height)), u32::from_le_bytes(format));
    let depth: usize = *[4, 4, 3, 2, 4].get((format as usize).checked_sub(1)?)?;
    let length = usize::try_from(size.area()).ok()?.checked_mul(depth)?;
    // Newer versions add a colour space to the header.
    let header = bytes.len().checked_sub(length).filter(|header| matches!(header, 12 | 16))?;
    let widen = |value: u16, most: u16| ((value & most) * 255 / most) as u8;
    let rgb = bytes[header..].chunks_exact(depth).map(|pixel| match format {
        4 => {
            let packed = u16::from_le_bytes([pixel[0], pixel[1]]);
            [widen(packed >> 11, 31), widen(packed >> 5, 63), widen(packed, 31)]
        }
        5 => [pixel[2], pixel[1], pixel[0]],
        _ => [pixel[0], pixel[1], pixel[2]],
    });
    Pixels::new(size, rgb.collect::<Vec<_>>().into_flattened()).ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_display_in_use_is_named_only_among_several() {
        let viewport = |id: u8, frame: &str| {
            format!(
                "DisplayViewport{{type=INTERNAL, valid=true, displayId={id}, uniqueId='local:46{id}', orientation=1, logicalFrame=Rect(0, 0 - {frame})}}"
            )
        };
        let (cover, inner) = (viewport(1, "1080, 2092"), viewport(0, "2208, 1840"));
        let expected = Display { size: Size::new(2208, 1840), turns: Some(1), id: Some(460) };
        assert_eq!(Display::parse(&format!("mViewports=[{cover}, {inner}]")), Some(expected.clone()));
        assert_eq!(Display::parse(&inner), Some(Display { id: None, ..expected }));
        assert_eq!(Display::parse(&viewport(0, "0, 0")), None);
    }

    #[test]
    fn every_header_and_format_is_read_and_no_cut_one() {
        let red: [&[u8]; 5] = [&[255, 0, 0, 255], &[255, 0, 0, 0], &[255, 0, 0], &[0, 0xf8], &[0, 0, 255, 255]];
        let mut random = fastrand::Rng::with_seed(6);
        for _ in 0..500 {
            let (size, format) = (Size::new(random.u32(1..600), random.u32(1..12)), random.usize(0..5));
            let header = [size.width, size.height, format as u32 + 1, 1].map(u32::to_le_bytes);
            let warning = ["", "[Warning] Multiple displays were found.\nSecond line\n"][random.usize(0..2)];
            let pixels = red[format].repeat(size.area() as usize);
            let bytes = [warning.as_bytes(), header[..random.usize(3..=4)].as_flattened(), &pixels].concat();
            let decoded = decode(&bytes).unwrap();
            assert!(decoded.size() == size && decoded.image().pixels().all(|pixel| pixel.0 == [255, 0, 0]));
            assert!(decode(&bytes[..random.usize(0..bytes.len() - 4)]).is_err());
        }
    }
}
