//! The README's chart: the share of toasts that reach the model as an image, against their length.

use super::contender::{ALL, Name};
use super::{Catches, LENGTHS, Means, ROUNDS};

const COLORS: [&str; 4] = ["#d81b74", "#2e9b4f", "#2f7de1", "#c77d00"];
const PANELS: [(&str, &[Means]); 2] = [
    ("Click, think for 3 s, look", &[Means::AfterPause]),
    (
        "Each one's best means that gives an image",
        &[Means::AtOnce, Means::TextWait, Means::AfterPause, Means::OneCall, Means::Sheet],
    ),
];
const WIDTH: usize = 357;
const BAR: usize = 10;
const TOP: f64 = 64.0;
const HEIGHT: f64 = 170.0;

pub fn length(millis: u64) -> String {
    match millis {
        ..=17 => "1 frame".into(),
        18..1000 => format!("{millis} ms"),
        _ => format!("{} s", millis / 1000),
    }
}

pub fn draw(catches: &Catches) -> String {
    let mut parts = vec![
        r##"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 860 304" font-family="system-ui, sans-serif" font-size="12" fill="#333">"##.to_owned(),
        r##"<rect width="860" height="304" rx="8" fill="#fff"/>"##.into(),
        r#"<text x="16" y="24" font-size="15" font-weight="600">Toasts caught, by how long they show</text>"#.into(),
    ];
    for ((title, means), left) in PANELS.into_iter().zip([56, 484]) {
        parts.push(format!(r#"<text x="{left}" y="48" font-weight="600">{title}</text>"#));
        parts.extend(axes(left));
        parts.extend(ALL.into_iter().map(|name| bars(catches, name, means, left)));
    }
    for (name, x) in ALL.into_iter().zip([170, 290, 440, 620]) {
        let color = COLORS[name as usize];
        parts.push(format!(
            r#"<rect x="{x}" y="277" width="12" height="12" fill="{color}"/><text x="{}" y="287">{}</text>"#,
            x + 18,
            name.title()
        ));
    }
    parts.join("\n") + "\n</svg>\n"
}

/// The middle of a length's bars.
fn x(left: usize, index: usize) -> usize {
    left + (2 * index + 1) * WIDTH / (2 * LENGTHS.len())
}

fn axes(left: usize) -> impl Iterator<Item = String> {
    let levels = [0, 50, 100].into_iter().map(move |percent| {
        let y = TOP + HEIGHT * f64::from(100 - percent) / 100.0;
        format!(
            r##"<path d="M{left} {y}h{WIDTH}" stroke="#ddd"/><text x="{}" y="{}" text-anchor="end">{percent}%</text>"##,
            left - 8,
            y + 4.0
        )
    });
    let tick = move |(index, millis)| {
        format!(r#"<text x="{}" y="254" text-anchor="middle">{}</text>"#, x(left, index), length(millis))
    };
    levels.chain(LENGTHS.into_iter().enumerate().map(tick))
}

fn bars(catches: &Catches, name: Name, means: &[Means], left: usize) -> String {
    let bar = |index: usize| {
        let best = means.iter().filter_map(|&means| Some(catches.get(&(name, means))?[index])).max().unwrap_or(0);
        // None is drawn as a stub, so that it is seen to have been measured.
        let height = (HEIGHT * f64::from(best) / f64::from(ROUNDS)).max(1.0);
        let x = x(left, index) - ALL.len() * BAR / 2 + name as usize * BAR;
        format!("M{x} {}v-{height}h{}v{height}z", TOP + HEIGHT, BAR - 1)
    };
    format!(r#"<path d="{}" fill="{}"/>"#, (0..LENGTHS.len()).map(bar).collect::<String>(), COLORS[name as usize])
}
