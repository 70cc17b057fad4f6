//! Users' text within Markdown.

use crate::model::text::{clean, shorten};

/// One line that renders as `text`. On GitHub it also mentions nobody, and links to no issue.
pub fn escape(text: &str) -> String {
    let text = clean(&shorten(text, 2000));
    // Only at a line's start can these begin a list or a rule.
    let marker =
        text.find(|c: char| !c.is_ascii_digit()).filter(|&at| text[at..].starts_with(['-', '+', '=', '.', ')']));
    let mut escaped = String::new();
    for (at, character) in text.char_indices() {
        if "\\`*_[]<>!|~&#$:".contains(character) || Some(at) == marker {
            escaped.push('\\');
        }
        escaped.push(character);
        if matches!(character, '@' | '#') {
            escaped.push('\u{2060}');
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

    use super::*;

    #[test]
    fn any_text_renders_as_itself() {
        let parts = [
            "*", "_", "`", "[a](b)", "![", "<b>", "&amp;", "\\", "|", "#", "1.", "- ", "+", "\n", " ", "~~", "$", "a",
            "=", ">",
        ];
        for text in crate::model::text::jumbles(&parts).take(5000) {
            let (escaped, mut shown) = (escape(&text), String::new());
            for event in Parser::new_ext(&escaped, Options::all() - Options::ENABLE_SMART_PUNCTUATION) {
                match event {
                    Event::Text(part) => shown += &part,
                    Event::Start(Tag::Paragraph) | Event::End(TagEnd::Paragraph) => {}
                    other => panic!("{text:?} gave {other:?}"),
                }
            }
            assert_eq!(shown.replace('\u{2060}', ""), clean(&text));
        }
    }
}
