//! What was typed into password fields, so that it can be kept out of all that is shown or stored.

/// A shorter secret would blank out unrelated text, and so give itself away.
const SHORTEST: usize = 4;
const SHORTEST_BEGINNING: usize = 6;
const MASK: &str = "•••";

#[derive(Clone, Default)]
pub struct Secrets {
    /// Each as typed, and as it would stand in a URL or in HTML.
    forms: Vec<String>,
}

impl Secrets {
    pub fn add(&mut self, secret: &str) {
        let secret = secret.trim_end_matches(['\n', '\r', '\t']);
        let in_form: String = url::form_urlencoded::byte_serialize(secret.as_bytes()).collect();
        // A page that echoes each keystroke shows the beginnings too.
        let beginnings =
            secret.char_indices().skip(SHORTEST_BEGINNING).take(64).map(|(end, _)| secret[..end].to_owned());
        let in_path = in_form.replace('+', "%20");
        let in_script =
            "!'()~".chars().fold(in_path.clone(), |form, c| form.replace(&format!("%{:02X}", c as u8), &c.to_string()));
        let in_html = secret.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;").replace('"', "&quot;");
        for form in [secret.to_owned(), in_form, in_path, in_script, in_html].into_iter().chain(beginnings) {
            if form.chars().count() >= SHORTEST && !self.forms.contains(&form) {
                self.forms.push(form);
            }
        }
        self.forms.sort_by_key(|form| std::cmp::Reverse(form.len()));
    }

    pub fn absorb(&mut self, other: &Self) {
        let new: Vec<String> = other.forms.iter().filter(|form| !self.forms.contains(form)).cloned().collect();
        self.forms.extend(new);
        self.forms.sort_by_key(|form| std::cmp::Reverse(form.len()));
    }

    pub fn mask(&self, text: String) -> String {
        self.forms.iter().fold(text, |text, form| if text.contains(form) { text.replace(form, MASK) } else { text })
    }
}
