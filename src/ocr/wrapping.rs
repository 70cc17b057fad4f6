//! Joins the lines of a sentence that wraps, so that "could not be" stays with its "saved".

use crate::model::{ReadLine, Rect};

/// Whether `lower` stands where the next line of `upper` would.
pub fn may_wrap(upper: Rect, lower: Rect) -> bool {
    let height = upper.height.max(lower.height);
    let is_aligned =
        (upper.x - lower.x).abs() <= height * 3 / 2 || (upper.center().x - lower.center().x).abs() <= height / 2;
    let pitch = lower.center().y - upper.center().y;
    is_aligned && (height / 2..=height * 7 / 5).contains(&pitch) && upper.height.min(lower.height) * 5 >= height * 3
}

/// Chinese and Japanese wrap anywhere, and with no space.
fn is_ideographic(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{9fff}')
}

/// What goes between the two, if they read as one sentence. A menu's entries do not.
fn joint(upper: &str, lower: &str) -> Option<&'static str> {
    let (last, first) = (upper.chars().next_back()?, lower.chars().next()?);
    match () {
        () if is_ideographic(last) && is_ideographic(first) && upper.chars().count() > 8 => Some(""),
        () if upper.contains(' ') && !".!?…".contains(last) && first.is_lowercase() => Some(" "),
        () => None,
    }
}

/// `lines` are in reading order.
pub fn join(lines: Vec<ReadLine>) -> Vec<ReadLine> {
    // Each with the box of its last line.
    let mut joined: Vec<(ReadLine, Rect)> = Vec::new();
    for line in lines {
        let mut above = joined.iter_mut().filter(|(_, last)| may_wrap(*last, line.rect));
        match above.next_back().and_then(|(upper, last)| Some((joint(&upper.text, &line.text)?, upper, last))) {
            Some((joint, upper, last)) => {
                upper.text = format!("{}{joint}{}", upper.text, line.text);
                upper.centers.extend(line.centers.iter().take(joint.len()).chain(&line.centers));
                (upper.rect, upper.is_sure, *last) =
                    (upper.rect.union(line.rect), upper.is_sure && line.is_sure, line.rect);
            }
            None => joined.push((line.clone(), line.rect)),
        }
    }
    joined.into_iter().map(|(line, _)| line).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn joined(texts: &[&str], pitch: i32) -> Vec<String> {
        let line = |(text, row): (&&str, i32)| ReadLine {
            text: text.to_string(),
            rect: Rect::new(10, row * pitch, 8 * text.len() as i32, 20),
            is_sure: true,
            centers: Vec::new(),
        };
        join(texts.iter().zip(0..).map(line).collect()).into_iter().map(|line| line.text).collect()
    }

    #[test]
    fn a_sentence_is_joined_and_a_list_is_not() {
        assert_eq!(joined(&["The order could", "not be", "saved"], 22), ["The order could not be saved"]);
        assert_eq!(joined(&["Buy milk", "Walk dog"], 22).len(), 2);
        assert_eq!(joined(&["a.txt", "b.txt"], 22).len(), 2);
        assert_eq!(joined(&["Not yet", "saved"], 60).len(), 2);
    }
}
