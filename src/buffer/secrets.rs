//! What was typed into password fields, so that it can be kept out of all that is shown or stored.

/// A shorter secret would blank out unrelated text, and so give itself away.
const SHORTEST: usize = 4;
const MASK: &str = "•••";

#[derive(Clone, Default)]
pub struct Secrets {
    /// Each as typed, and as it would stand in a URL.
    forms: Vec<String>,
}

impl Secrets {
    pub fn add(&mut self, secret: &str) {
        let secret = secret.trim_end_matches(['\n', '\r', '\t']);
        let in_form: String = url::form_urlencoded::byte_serialize(secret.as_bytes()).collect();
        for form in [secret.to_owned(), in_form.replace('+', "%20"), in_form] {
            if form.chars().count() >= SHORTEST && !self.forms.contains(&form) {
                self.forms.push(form);
            }
        }
    }

    pub fn mask(&self, text: String) -> String {
        self.forms.iter().fold(text, |text, form| if text.contains(form) { text.replace(form, MASK) } else { text })
    }
}
