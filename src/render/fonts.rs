//! The embedded font, and the system's for what it lacks.

use std::sync::LazyLock;

use ab_glyph::FontRef;

pub static REGULAR: LazyLock<Option<FontRef>> =
    LazyLock::new(|| FontRef::try_from_slice(dejavu::sans_mono::regular()).ok());
pub static BOLD: LazyLock<Option<FontRef>> = LazyLock::new(|| FontRef::try_from_slice(dejavu::sans_mono::bold()).ok());
static SYSTEM: LazyLock<fontdb::Database> = LazyLock::new(|| {
    let mut fonts = fontdb::Database::new();
    fonts.load_system_fonts();
    fonts
});

/// What `try_font` makes of the first system font that it can use. Plain faces are tried first.
pub fn with_system_font<T>(prefers_emoji: bool, mut try_font: impl FnMut(&FontRef) -> Option<T>) -> Option<T> {
    let mut faces: Vec<_> = SYSTEM.faces().collect();
    let is_emoji = |face: &fontdb::FaceInfo| face.post_script_name.contains("Emoji");
    faces.sort_by_key(|face| {
        (is_emoji(face) != prefers_emoji, face.style != fontdb::Style::Normal, face.weight.0.abs_diff(400))
    });
    faces.into_iter().find_map(|face| {
        SYSTEM
            .with_face_data(face.id, |bytes, index| try_font(&FontRef::try_from_slice_and_index(bytes, index).ok()?))?
    })
}
