//! From a video's brightness and colour differences to red, green and blue.

/// Factors in 256ths.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Colors {
    black: i32,
    luma: i32,
    red_by_v: i32,
    green_by_u: i32,
    green_by_v: i32,
    blue_by_u: i32,
}

impl Default for Colors {
    fn default() -> Self {
        Self::new(false, false)
    }
}

impl Colors {
    pub fn new(is_709: bool, is_full_range: bool) -> Self {
        let (red, blue) = if is_709 { (0.2126, 0.0722) } else { (0.299, 0.114) };
        let (black, luma, chroma) = if is_full_range { (0, 1.0, 1.0) } else { (16, 255.0 / 219.0, 255.0 / 224.0) };
        let (by_v, by_u, green) = (2.0 * (1.0 - red) * chroma, 2.0 * (1.0 - blue) * chroma, 1.0 - red - blue);
        let fixed = |factor: f64| (factor * 256.0).round() as i32;
        Self {
            black,
            luma: fixed(luma),
            red_by_v: fixed(by_v),
            green_by_u: fixed(by_u * blue / green),
            green_by_v: fixed(by_v * red / green),
            blue_by_u: fixed(by_u),
        }
    }

    #[inline]
    pub fn rgb(&self, y: i32, u: u8, v: u8) -> [u8; 3] {
        let (light, u, v) = ((y - self.black) * self.luma + 128, i32::from(u) - 128, i32::from(v) - 128);
        let level = |color: i32| ((light + color) >> 8).clamp(0, 255) as u8;
        [level(self.red_by_v * v), level(-self.green_by_u * u - self.green_by_v * v), level(self.blue_by_u * u)]
    }
}
