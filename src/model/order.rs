//! The order in which a person expects files: 2 before 10, whatever their letter case and accents.

use std::cmp::Ordering;
use std::path::Path;
use std::sync::LazyLock;

use icu_collator::preferences::CollationNumericOrdering;
use icu_collator::{Collator, CollatorBorrowed, CollatorPreferences};

static COLLATOR: LazyLock<CollatorBorrowed> = LazyLock::new(|| {
    let mut preferences = CollatorPreferences::default();
    preferences.numeric_ordering = Some(CollationNumericOrdering::True);
    Collator::try_new(preferences, Default::default()).expect("the root collation is compiled in")
});

/// The extension is left out, so that "home.png" comes before "home 2.png". A folder's files stay together.
pub fn natural_order(a: &Path, b: &Path) -> Ordering {
    let name = |path: &Path| path.with_extension("").to_string_lossy().replace(['_', '-'], " ").replace('/', "\t");
    COLLATOR.compare(&name(a), &name(b)).then_with(|| a.cmp(b))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_sort_as_a_person_would_sort_them() {
        let sorted = [
            "2.png",
            "010.png",
            "a/9.png",
            "a/10.png",
            "Écran 1.PNG",
            "e\u{301}cran_2.jpg",
            "ecran-10.png",
            "home.png",
            "Home 2.png",
            "z99999999999999999999999.png",
            "z199999999999999999999999.png",
        ];
        let mut names = sorted;
        names.reverse();
        names.sort_by(|a, b| natural_order(Path::new(a), Path::new(b)));
        assert_eq!(names, sorted);
    }
}
