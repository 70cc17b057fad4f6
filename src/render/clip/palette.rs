//! A GIF's colours. A screen's large plain areas must keep theirs exactly, or each frame's patch would show on them.

pub const TRANSPARENT: u8 = 0;
/// Colours that agree in this many bits of each channel are counted as one.
const BITS: u32 = 6;
/// Of a photograph's many colours, only the commonest are weighed.
const MAX_WEIGHED: usize = 2000;

#[derive(Clone, Copy, Default)]
struct Bin {
    count: u32,
    sums: [u32; 3],
    /// `TRANSPARENT` until it is asked for.
    index: u8,
}

pub struct Palette {
    bins: Vec<Bin>,
    used: Vec<usize>,
    colors: Vec<[u8; 3]>,
}

impl Default for Palette {
    fn default() -> Self {
        Self { bins: vec![Bin::default(); 1 << (3 * BITS)], used: Vec::new(), colors: Vec::new() }
    }
}

fn bin_of(color: [u8; 3]) -> usize {
    color.iter().fold(0, |bin, level| bin << BITS | usize::from(level >> (8 - BITS)))
}

fn distance(one: [u8; 3], other: [u8; 3]) -> u32 {
    one.iter().zip(other).map(|(one, other)| u32::from(one.abs_diff(other)).pow(2)).sum()
}

impl Bin {
    fn mean(&self) -> [u8; 3] {
        self.sums.map(|sum| (sum / self.count.max(1)) as u8)
    }
}

impl Palette {
    /// Chooses the colours for these pixels, and returns them as a GIF's table.
    pub fn choose(&mut self, pixels: impl Iterator<Item = [u8; 3]>) -> Vec<u8> {
        self.used.drain(..).for_each(|bin| self.bins[bin] = Bin::default());
        for color in pixels {
            let bin = &mut self.bins[bin_of(color)];
            if bin.count == 0 {
                self.used.push(bin_of(color));
            }
            bin.count += 1;
            bin.sums.iter_mut().zip(color).for_each(|(sum, level)| *sum += u32::from(level));
        }
        self.used.sort_unstable_by_key(|&bin| std::cmp::Reverse(self.bins[bin].count));
        // Each time, the colour is added that is served worst, by its pixels and its distance from those chosen.
        let weighed = self.used.iter().take(MAX_WEIGHED).map(|&bin| &self.bins[bin]);
        let mut weighed: Vec<_> = weighed.map(|bin| (bin.mean(), u64::from(bin.count), u32::MAX)).collect();
        self.colors.clear();
        while self.colors.len() < 255
            && let Some(&(color, _, 1..)) = weighed.iter().max_by_key(|(_, count, apart)| count * u64::from(*apart))
        {
            self.colors.push(color);
            weighed.iter_mut().for_each(|(own, _, apart)| *apart = distance(*own, color).min(*apart));
        }
        [[0; 3]].iter().chain(&self.colors).flatten().copied().collect()
    }

    /// For one of the pixels that the colours were chosen for.
    pub fn index_of(&mut self, color: [u8; 3]) -> u8 {
        let bin = &mut self.bins[bin_of(color)];
        if bin.index == TRANSPARENT {
            let mean = bin.mean();
            let nearest = self.colors.iter().zip(1..=u8::MAX).min_by_key(|(color, _)| distance(**color, mean));
            bin.index = nearest.map_or(TRANSPARENT, |(_, index)| index);
        }
        bin.index
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_areas_keep_their_colours_beside_a_photograph() {
        let (mut random, mut palette) = (fastrand::Rng::with_seed(2), Palette::default());
        let plain = [[255; 3], [246, 247, 249], [194, 32, 45]];
        let photo: Vec<[u8; 3]> = (0..20_000).map(|_| [random.u8(..128), random.u8(..200), random.u8(..)]).collect();
        let table = palette.choose(photo.into_iter().chain(plain.repeat(3000)));
        for color in plain {
            assert_eq!(table[usize::from(palette.index_of(color)) * 3..][..3], color);
        }
    }
}
