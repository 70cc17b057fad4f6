//! Turns lists of elements, taken now and then, into lines that come and go. They are all the text there is of a
//! target without a text history, and they add what fields hold to one that has it.

use crate::model::{Element, Moment, TextLine, TextOrigin, TextRecord, TextSource, TextSpan, Unread};
use crate::timeline::ElementLists;

/// An element's name, and what it holds. An image's name is not drawn.
pub fn lines_of(element: &Element) -> Vec<TextLine> {
    let source = match element.has_state(Element::OCR) {
        true => TextSource::Ocr { is_sure: !element.has_state(Element::DOUBTFUL), is_dated: true },
        false => TextSource::Elements,
    };
    let line =
        |text: &String, origin: TextOrigin| TextLine { source, origin, ..TextLine::new(text, Some(element.rect)) };
    let is_drawn = !matches!(element.role.as_str(), "image" | Element::UNREADABLE);
    // A phone names a field by what it holds.
    let name = Some(&element.text).filter(|&name| is_drawn && Some(name) != element.value.as_ref());
    let value = element.value.iter().map(|value| line(value, TextOrigin::Field));
    name.map(|name| line(name, TextOrigin::App)).into_iter().chain(value).filter(|line| !line.text.is_empty()).collect()
}

/// `None` unless the element stands for a part that cannot be read.
pub fn unread_part(element: &Element, since: Moment) -> Option<Unread> {
    let cause = if element.text.is_empty() { "a dialog or pop-up is open" } else { element.text.as_str() };
    let why = || format!("Not all the text on screen can be read: {cause}.");
    (element.role == Element::UNREADABLE).then(|| Unread::new(Some(element.rect), since, why()))
}

#[derive(Default)]
pub struct Listings {
    spans: Vec<TextSpan>,
    unread: Vec<Unread>,
    pub has_list: bool,
    /// The last try gave no list.
    pub has_failed: bool,
}

impl Listings {
    /// From the lists that were taken since `from`.
    pub fn of(lists: &ElementLists, mark: Moment, from: Moment) -> Self {
        let mut listings = Self::default();
        for list in lists.since(from) {
            match &list.elements {
                Ok(elements) => {
                    if !listings.has_list {
                        listings.add(mark, lists.at_mark(mark).unwrap_or(elements));
                    }
                    listings.add(list.during.start.max(from), elements);
                }
                Err(why) => listings.fail(mark, why),
            }
            listings.has_failed = list.elements.is_err();
        }
        listings
    }

    /// The first list stands for the screen at the mark, so its `at` is the mark's time.
    fn add(&mut self, at: Moment, elements: &[Element]) {
        let is_first = !std::mem::replace(&mut self.has_list, true);
        let mut lines: Vec<(TextLine, bool)> = Vec::new();
        for element in elements {
            lines.extend(lines_of(element).into_iter().map(|line| (line, element.covered)));
        }
        // A line that has kept its place is matched first, so that of two alike the right one goes.
        let mut unmatched: Vec<&mut TextSpan> = self.spans.iter_mut().filter(|span| span.gone.is_none()).collect();
        for must_be_in_place in [true, false] {
            unmatched.retain_mut(|span| {
                let is_same = |(line, _): &(TextLine, bool)| {
                    line.text == span.line.text && (!must_be_in_place || line.rect == span.line.rect)
                };
                lines.iter().position(is_same).map(|index| span.line = lines.remove(index).0).is_none()
            });
        }
        unmatched.into_iter().for_each(|span| span.gone = Some(at));
        // Covering a text does not end it, so that uncovering an old one is not taken for its coming.
        let new = lines.into_iter().filter(|(_, is_covered)| is_first || !is_covered);
        self.spans.extend(new.map(|(line, _)| TextSpan { line, shown: at, gone: None }));
        self.hide(at, elements.iter().filter_map(|element| unread_part(element, at)).collect());
    }

    /// The target gave no list, so none of its screen is known.
    fn fail(&mut self, mark: Moment, why: &str) {
        self.unread.retain(|part| part.rect.is_some());
        self.unread.insert(0, Unread::new(None, mark, why));
    }

    fn hide(&mut self, at: Moment, mut parts: Vec<Unread>) {
        // A list makes up for one that failed.
        self.unread.retain(|part| part.rect.is_some());
        for known in self.unread.iter_mut().filter(|known| known.until.is_none()) {
            let same = parts.iter().position(|part| part.rect == known.rect);
            known.until = same.map(|index| parts.remove(index)).is_none().then_some(at);
        }
        self.unread.extend(parts);
    }

    pub fn add_to(self, record: &mut TextRecord) {
        record.spans.extend(self.spans);
        record.unread.extend(self.unread);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::{Handle, Rect, ms};

    /// Each list has an element's text and its row. Returns each line as "text, row, shown..gone", in lists.
    fn spans(lists: &[&[(&str, i32)]]) -> Vec<String> {
        let mut listings = Listings::default();
        for (list, number) in lists.iter().zip(0..) {
            let element =
                |&(text, row): &(&str, i32)| Element::new(Handle(text.into()), "text", text, Rect::new(0, row, 9, 1));
            let elements: Vec<Element> = list.iter().map(element).collect();
            listings.add(Moment::default() + ms(number), &elements);
        }
        let number = |at: Moment| at.millis_after(Moment::default()).to_string();
        let describe = |span: &TextSpan| {
            let gone = span.gone.map(number).unwrap_or_default();
            format!("{}, {}, {}..{gone}", span.line.text, span.line.rect.unwrap().y, number(span.shown))
        };
        listings.spans.iter().map(describe).collect()
    }

    #[test]
    fn of_two_lines_alike_the_one_that_left_its_place_goes() {
        assert_eq!(
            spans(&[&[("Loading", 1), ("Loading", 9)], &[("Loading", 9)]]),
            ["Loading, 1, 0..1", "Loading, 9, 0.."]
        );
    }

    #[test]
    fn a_line_that_moves_is_the_same_line() {
        assert_eq!(spans(&[&[("Saved", 1)], &[("New", 1), ("Saved", 2)]]), ["Saved, 2, 0..", "New, 1, 1.."]);
    }
}
