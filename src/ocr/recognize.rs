//! Reads the characters of one line, and tells whether any of them may be another.

use std::cell::LazyCell;

use super::dictionary;
use super::files::{ModelFiles, REMEDY};
use super::model::Model;
use super::zero::Shapes;
use crate::model::{Error, Pixels, Point, ReadLine, Rect, Result, Size};
use crate::render;

const HEIGHT: u32 = 48;
/// A longer line is squeezed.
const MAX_WIDTH: u32 = 4000;
/// The model gives a column of odds for each so many pixels.
const STRIDE: u32 = 8;
/// Another character with these odds makes a reading doubtful.
const RIVAL: f32 = 0.08;
/// No word corrects a wrong sign in a number, so lower odds count there.
const RIVAL_IN_NUMBER: f32 = 0.01;
/// Among digits the model all but rules out the letter O, so far lower odds count for that.
const RIVAL_OF_ZERO: f32 = 0.0005;
/// A letter or a digit that never reaches these odds is doubtful too.
const CERTAIN: f32 = 0.6;

/// The likely characters in one column, the likeliest first. `None` is the gap between two.
type Column = Vec<(Option<char>, f32)>;

struct Character {
    value: char,
    column: usize,
    odds: f32,
    is_sure: bool,
}

pub struct Recognizer {
    model: Model,
    /// For each of the model's classes.
    classes: Vec<Option<char>>,
}

impl Recognizer {
    pub fn load(files: &ModelFiles) -> Result<Self> {
        let model = Model::load(&files.recognizer)?;
        let characters = dictionary::load(model.metadata("character"), files.dictionary.as_deref())?;
        let classes = [None].into_iter().chain(characters.into_iter().chain([' ']).map(Some)).collect();
        Ok(Self { model, classes })
    }

    /// `None` if it is only an icon.
    pub fn read(&self, frame: &Pixels, rect: Rect) -> Result<Option<ReadLine>> {
        let width = (HEIGHT * rect.width as u32 / rect.height.max(1) as u32).clamp(2 * STRIDE, MAX_WIDTH);
        let line = render::cut(frame, rect, Size::new(width, HEIGHT))?;
        let ([_, _, classes], odds) = self.model.run(line.image(), width.next_multiple_of(STRIDE), HEIGHT)?;
        if classes != self.classes.len() {
            return Err(Error::new("The OCR model and its dictionary do not belong together.").next(REMEDY));
        }
        let column = |odds: &[f32]| {
            let all = self.classes.iter().copied().zip(odds.iter().copied());
            let mut likely: Column = all.filter(|&(_, odds)| odds >= RIVAL_OF_ZERO).collect();
            likely.sort_by(|a, b| b.1.total_cmp(&a.1));
            likely
        };
        let columns: Vec<Column> = odds.chunks(classes).map(column).collect();
        let mut all = characters(&columns);
        let spaces = without_icons(&all).iter().filter(|one| one.value == ' ').count();
        let shapes = LazyCell::new(|| Shapes::of(line.image(), spaces));
        for zero in all.iter_mut().filter(|one| one.value == '0') {
            let left = zero.column as u32 * STRIDE;
            zero.is_sure &= !shapes.has_letter_at(left.saturating_sub(STRIDE / 2)..left + STRIDE * 3 / 2);
        }
        let kept = without_icons(&all);
        let center = |one: &Character| {
            let x = (one.column as i32 * STRIDE as i32 + STRIDE as i32 / 2) * rect.width / width as i32;
            Point { x: rect.x + x, y: rect.center().y }
        };
        Ok((!kept.is_empty()).then(|| ReadLine {
            text: kept.iter().map(|one| one.value).collect(),
            rect,
            is_sure: kept.iter().all(|one| one.is_sure) && columns.iter().all(|column| best(column).is_some()),
            centers: kept.iter().map(center).collect(),
        }))
    }
}

/// The column's likeliest character, or `Some(None)` for a gap. `None` if nothing in it is likely.
fn best(column: &Column) -> Option<Option<char>> {
    column.first().filter(|&&(_, odds)| odds >= RIVAL).map(|&(class, _)| class)
}

fn is_same(one: char, other: char) -> bool {
    one.to_lowercase().eq(other.to_lowercase())
}

/// A character fills one column or several in a row. Its letter case does not count, since no match asks for it.
fn characters(columns: &[Column]) -> Vec<Character> {
    let (mut all, mut last) = (Vec::<Character>::new(), None);
    for (index, column) in columns.iter().enumerate() {
        let best = best(column).flatten();
        if let Some(value) = best {
            let own = column.iter().filter(|(class, _)| class.is_some_and(|class| is_same(class, value)));
            let odds: f32 = own.map(|(_, odds)| odds).sum();
            match all.last_mut().filter(|_| best == last) {
                Some(known) => known.odds = known.odds.max(odds),
                None => all.push(Character { value, column: index, odds, is_sure: true }),
            }
        }
        last = best;
    }
    all.iter_mut().for_each(|one| one.is_sure = one.odds >= CERTAIN || !one.value.is_alphanumeric());
    for (index, column) in columns.iter().enumerate() {
        let next = all.partition_point(|one| one.column <= index);
        let end = all.len().min(next + 1);
        let around = &mut all[next.saturating_sub(1)..end];
        let is_in_number = around.iter().any(|one| one.value.is_numeric());
        let is_rival = |class: char, odds: f32| {
            let least = match class {
                'O' | 'o' if best(column) == Some(Some('0')) => RIVAL_OF_ZERO,
                _ if class.is_alphanumeric() && is_in_number => RIVAL_IN_NUMBER,
                // Beside a digit, a point or a minus matters too.
                _ if class.is_alphanumeric() || is_in_number && class != ' ' => RIVAL,
                _ => return false,
            };
            odds >= least && !around.iter().any(|one| is_same(one.value, class))
        };
        if column.iter().any(|&(class, odds)| class.is_some_and(|class| is_rival(class, odds))) {
            around
                .iter_mut()
                .min_by_key(|one| one.column.abs_diff(index))
                .into_iter()
                .for_each(|one| one.is_sure = false);
        }
    }
    all
}

/// A toast's tick or its cross is read as a lone character at either end. A digit is kept: "0 files saved".
fn without_icons(mut line: &[Character]) -> &[Character] {
    let is_icon = |one: &Character| {
        !one.value.is_ascii_digit() && (!one.is_sure || !one.value.is_ascii() && !one.value.is_alphabetic())
    };
    loop {
        line = match line {
            [first, rest @ ..] if first.value == ' ' => rest,
            [rest @ .., last] if last.value == ' ' => rest,
            [first, gap, rest @ ..] if gap.value == ' ' && is_icon(first) && !is_currency(first) => rest,
            [rest @ .., gap, last] if gap.value == ' ' && is_icon(last) && !is_currency(last) => rest,
            [only] if is_icon(only) => &[],
            _ => return line,
        };
    }
}

fn is_currency(one: &Character) -> bool {
    matches!(one.value, '¢'..='¥' | '₠'..='₿')
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each column is its likeliest character, then its rivals. "_" is the gap.
    fn read(columns: &[&str]) -> (String, bool) {
        let column = |spec: &&str| {
            let odds = |place: usize| if place == 0 { 0.7 } else { 0.2 };
            spec.chars().enumerate().map(|(place, c)| ((c != '_').then_some(c), odds(place))).collect()
        };
        let all = characters(&columns.iter().map(column).collect::<Vec<_>>());
        let kept = without_icons(&all);
        (kept.iter().map(|one| one.value).collect(), kept.iter().all(|one| one.is_sure))
    }

    #[test]
    fn a_rival_makes_a_line_doubtful_unless_it_says_the_same() {
        assert_eq!(read(&["4", "4", "_4", "4", "7"]), ("447".into(), true));
        assert_eq!(read(&["Oo", "Kk"]), ("OK".into(), true));
        assert_eq!(read(&["4", "71"]), ("47".into(), false));
        assert_eq!(read(&["1", "_.", "5"]), ("15".into(), false));
        assert_eq!(read(&["_-", "5"]), ("5".into(), false));
    }

    #[test]
    fn a_faint_rival_counts_only_in_a_number() {
        let is_sure = |first: char, (best, rival): (char, char), odds: f32| {
            let columns = [vec![(Some(first), 1.0)], vec![(Some(best), 1.0 - odds), (Some(rival), odds)]];
            characters(&columns).iter().all(|one| one.is_sure)
        };
        assert!(!is_sure('4', ('5', '6'), 0.02) && !is_sure('4', ('0', 'O'), 0.001));
        assert!(is_sure('4', ('5', '6'), 0.001) && is_sure('a', ('c', 'e'), 0.02));
    }

    #[test]
    fn an_icon_is_left_out_but_no_digit_and_no_currency() {
        assert_eq!(read(&["√", " ", "O", "K", " ", "xA"]), ("OK".into(), true));
        assert_eq!(read(&["0O", " ", "o", "k"]), ("0 ok".into(), false));
        assert_eq!(read(&["5", " ", "€"]), ("5 €".into(), true));
    }
}
