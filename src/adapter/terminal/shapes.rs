//! Characters that must join their neighbours exactly, which no font does at every size: boxes, blocks, Braille.

use super::glyph::{Glyph, HEIGHT, Letter, WIDTH};

/// For each of U+2500 to U+257F, its arms to the left, right, top and bottom: 1 light, 2 heavy, 3 double.
const ARMS: &str = "\
    1100 2200 0011 0022 1100 2200 0011 0022 1100 2200 0011 0022 0101 0201 0102 0202 \
    1001 2001 1002 2002 0110 0210 0120 0220 1010 2010 1020 2020 0111 0211 0121 0112 \
    0122 0221 0212 0222 1011 2011 1021 1012 1022 2021 2012 2022 1101 2101 1201 2201 \
    1102 2102 1202 2202 1110 2110 1210 2210 1120 2120 1220 2220 1111 2111 1211 2211 \
    1121 1112 1122 2121 1221 2112 1212 2221 2212 2122 1222 2222 1100 2200 0011 0022 \
    3300 0033 0301 0103 0303 3001 1003 3003 0310 0130 0330 3010 1030 3030 0311 0133 \
    0333 3011 1033 3033 3301 1103 3303 3310 1130 3330 3311 1133 3333 0101 1001 1010 \
    0110 0000 0000 0000 1000 0010 0100 0001 2000 0020 0200 0002 1200 0012 2100 0021";

/// The pixel that light lines cross in.
const CENTER: (i32, i32) = (3, 7);

pub fn draw(character: char) -> Option<Glyph> {
    let code = character as usize;
    let solid =
        |is_inked: &dyn Fn(usize, usize) -> bool| Some(Glyph::from_fn(1, |x, y| u8::from(is_inked(x, y)) * 255));
    match character {
        '╱' | '╲' | '╳' => {
            solid(&|x, y| (character != '╱' && x == y / 2) || (character != '╲' && WIDTH - 1 - x == y / 2))
        }
        '─'..='╿' => {
            let digits = &ARMS.as_bytes()[(code - 0x2500) * 5..];
            let is_dashed = matches!(character, '┄'..='┋' | '╌'..='╏');
            let is_gap = |x: usize, y: usize| is_dashed && (if digits[0] == b'0' { y } else { x }) % 4 == 3;
            solid(&|x, y| {
                !is_gap(x, y)
                    && is_on_line([0, 1, 2, 3].map(|arm| digits[arm] - b'0'), x as i32 - CENTER.0, y as i32 - CENTER.1)
            })
        }
        '▀' => solid(&|_, y| y < HEIGHT / 2),
        '▁'..='█' => solid(&|_, y| y >= HEIGHT - (code - 0x2580) * HEIGHT / 8),
        '▉'..='▏' => solid(&|x, _| x < (0x2590 - code) * WIDTH / 8),
        '▐' => solid(&|x, _| x >= WIDTH / 2),
        '░'..='▓' => Some(Glyph::from_fn(1, |_, _| (code - 0x2590) as u8 * 64)),
        '▔' => solid(&|_, y| y < HEIGHT / 8),
        '▕' => solid(&|x, _| x >= WIDTH * 7 / 8),
        '▖'..='▟' => {
            // A bit for each quarter, in reading order.
            let quarters: u8 = [4, 8, 1, 13, 9, 7, 11, 2, 6, 14][code - 0x2596];
            solid(&|x, y| quarters >> (y * 2 / HEIGHT * 2 + x * 2 / WIDTH) & 1 == 1)
        }
        '⠀'..='⣿' => solid(&|x, y| {
            let dot = [[0, 1, 2, 6], [3, 4, 5, 7]][x / 4][y / 4];
            code >> dot & 1 == 1 && (1..3).contains(&(x % 4)) && (1..3).contains(&(y % 4))
        }),
        // The arrows of Powerline prompts.
        '\u{e0b0}' => solid(&|x, y| x <= y.min(HEIGHT - 1 - y)),
        '\u{e0b2}' => solid(&|x, y| WIDTH - 1 - x <= y.min(HEIGHT - 1 - y)),
        _ => None,
    }
}

/// `x` and `y` are counted from the centre. A double line is a wide one with its middle taken out.
fn is_on_line(arms: [u8; 4], x: i32, y: i32) -> bool {
    // How far along each arm the pixel is, and how far to its side.
    let places = [(-x, y), (x, y), (-y, x), (y, x)];
    let crossing = |arm: usize| if arm < 2 { arms[2].max(arms[3]) } else { arms[0].max(arms[1]) };
    let covers = |arm: usize, weight: u8, sides: std::ops::RangeInclusive<i32>, overshoot: i32| {
        arms[arm] == weight && places[arm].0 >= -overshoot && sides.contains(&places[arm].1)
    };
    let any = |test: &dyn Fn(usize) -> bool| (0..4).any(test);
    let single = any(&|arm| {
        let overshoot = i32::from(crossing(arm) == 3 || (crossing(arm) == 2 && arm % 2 == 0));
        covers(arm, 1, 0..=0, overshoot) || covers(arm, 2, 0..=1, overshoot)
    });
    single
        || (any(&|arm| covers(arm, 3, -1..=1, i32::from(crossing(arm) == 3))) && !any(&|arm| covers(arm, 3, 0..=0, 0)))
}

pub fn missing(letter: Letter) -> Glyph {
    let right = letter.width * WIDTH - 2;
    let is_inked = |x: usize, y: usize| {
        (1..=right).contains(&x) && (2..=13).contains(&y) && (x == 1 || x == right || y == 2 || y == 13)
    };
    Glyph::from_fn(letter.width, |x, y| u8::from(is_inked(x, y)) * 200)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The pixels along the right and bottom edges of the first must be those along the left and top of the others.
    #[test]
    fn box_lines_meet_their_neighbours() {
        for [corner, across, down] in
            [['┌', '─', '│'], ['╔', '═', '║'], ['┏', '━', '┃'], ['╭', '┤', '┴'], ['╬', '╗', '╚']]
        {
            let [corner, across, down] = [corner, across, down].map(|character| draw(character).unwrap().alpha);
            let column = |alpha: &[u8], x: usize| alpha.iter().copied().skip(x).step_by(WIDTH).collect::<Vec<_>>();
            assert!(column(&across, 0).contains(&255) && column(&corner, WIDTH - 1) == column(&across, 0));
            assert!(down[..WIDTH].contains(&255) && corner[WIDTH * (HEIGHT - 1)..] == down[..WIDTH]);
        }
    }
}
