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
const WIDTH: usize = 348;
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
        parts.extend(ALL.into_iter().rev().map(|name| line(catches, name, means, left)));
    }
    for (name, x) in ALL.into_iter().zip([170, 290, 440, 620]) {
        let color = COLORS[name as usize];
        parts.push(format!(
            r#"<rect x="{x}" y="281" width="18" height="4" fill="{color}"/><text x="{}" y="287">{}</text>"#,
            x + 24,
            name.title()
        ));
    }
    parts.join("\n") + "\n</svg>\n"
}

fn x(left: usize, index: usize) -> usize {
    left + index * WIDTH / (LENGTHS.len() - 1)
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
        format!(r#"<text x="{}" y="260" text-anchor="middle">{}</text>"#, x(left, index), length(millis))
    };
    levels.chain(LENGTHS.into_iter().enumerate().map(tick))
}

fn line(catches: &Catches, name: Name, means: &[Means], left: usize) -> String {
    let point = |index: usize| {
        let best = means
            .iter()
            .filter_map(|&means| catches.get(&(name, means)))
            .map(|counts| counts[index])
            .max()
            .unwrap_or(0);
        // Lines that coincide are drawn side by side.
        format!(
            "{},{}",
            x(left, index),
            TOP + HEIGHT * f64::from(ROUNDS - best) / f64::from(ROUNDS) + 3.0 * f64::from(name as u8)
        )
    };
    let points: Vec<String> = (0..LENGTHS.len()).map(point).collect();
    format!(
        r#"<polyline points="{}" fill="none" stroke="{}" stroke-width="2.5" stroke-linejoin="round"/>"#,
        points.join(" "),
        COLORS[name as usize]
    )
}
