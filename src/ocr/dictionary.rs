//! The characters that the recognizer's classes stand for.

use std::path::Path;

use granit_parser::{Event, Parser};

use super::files::REMEDY;
use crate::config::read_text;
use crate::model::{Error, Result};

/// Some copies of the model have them `embedded`, a line each. The publisher's have them in a YAML file.
pub fn load(embedded: Option<&str>, file: Option<&Path>) -> Result<Vec<char>> {
    match (embedded, file) {
        (Some(lines), _) => Ok(lines.lines().map(character).collect()),
        (None, Some(file)) => Ok(in_yaml(&read_text(file)?)),
        (None, None) => {
            Err(Error::new("The OCR model has no dictionary, and no .yml file lies beside it.").next(REMEDY))
        }
    }
}

fn character(entry: &str) -> char {
    entry.chars().next().unwrap_or(' ')
}

/// A damaged file gives too few, which the recognizer tells.
fn in_yaml(text: &str) -> Vec<char> {
    let events = Parser::new_from_str(text).map_while(Result::ok).map(|(event, _)| event);
    let list =
        events.skip_while(|event| !matches!(event, Event::Scalar { value, .. } if value == "character_dict")).skip(2);
    list.map_while(|event| if let Event::Scalar { value, .. } = event { Some(character(&value)) } else { None })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_publishers_list_is_read_with_its_quotes() {
        let text = "PostProcess:\n  name: CTCLabelDecode\n  character_dict:\n  - '!'\n  - ''''\n  - '0'\n  - \u{3000}\n  - \\\n  - 保\nPreProcess: {a: b}\n";
        assert_eq!(in_yaml(text), ['!', '\'', '0', '\u{3000}', '\\', '保']);
    }
}
