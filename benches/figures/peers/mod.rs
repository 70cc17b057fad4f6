//! Afterimage beside Playwright MCP, Chrome DevTools MCP and agent-browser, turn about, with pixels as the judge.

mod chart;
mod contender;

use std::collections::BTreeMap;
use std::thread::sleep;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use self::contender::{ALL, Contender, Name, home, images_in, shows_toast, text_in};
use crate::harness::Site;
use crate::harness::processes::memory;
use crate::meter::{image_tokens, median, time};

/// In milliseconds. The first is one frame.
const LENGTHS: [u64; 7] = [17, 50, 100, 200, 500, 2000, 4000];
const ROUNDS: u32 = 10;
/// A model's time between two calls.
const PAUSE: Duration = Duration::from_secs(3);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Means {
    AtOnce,
    TextWait,
    AfterPause,
    OneCall,
    Sheet,
    Video,
}

impl Means {
    fn title(self) -> &'static str {
        [
            "look, no pause",
            "wait for its text, look, no pause",
            "look after 3 s",
            "click and look in one call",
            "contact sheet",
            "video, any frame",
        ][self as usize]
    }
}

/// For each length, in how many rounds the toast was caught.
type Catches = BTreeMap<(Name, Means), [u32; LENGTHS.len()]>;

fn sleep_until(moment: Instant) {
    sleep(moment.saturating_duration_since(Instant::now()));
}

/// Each contender has each of its means once. `length` is the toast's.
fn round(all: &mut [Contender], length: Duration, mut note: impl FnMut(Name, Means, bool)) {
    let is_caught = |result: Value| images_in(&result).iter().any(shows_toast);
    let gone = |clicked: Instant| clicked + length + Duration::from_millis(150);
    let mut clicks = Vec::new();
    for one in all.iter_mut() {
        one.click();
        clicks.push(Instant::now());
        note(one.name, Means::AtOnce, is_caught(one.look()));
    }
    sleep_until(gone(*clicks.last().unwrap()));
    for (one, clicked) in all.iter_mut().zip(&mut clicks) {
        one.click();
        *clicked = Instant::now();
        sleep(Duration::from_millis(200));
    }
    for (one, clicked) in all.iter_mut().zip(&clicks) {
        sleep_until(*clicked + PAUSE);
        note(one.name, Means::AfterPause, is_caught(one.look()));
    }
    sleep_until(gone(*clicks.last().unwrap()));
    for one in all.iter_mut().filter(|one| one.name != Name::Afterimage) {
        one.click();
        one.await_text();
        note(one.name, Means::TextWait, is_caught(one.look()));
    }
    sleep_until(gone(Instant::now()));
    for one in all.iter_mut() {
        one.click_and_look()
            .into_iter()
            .for_each(|images| note(one.name, Means::OneCall, images.iter().any(shows_toast)));
    }
    sleep_until(gone(Instant::now()));
    let mut last = Instant::now();
    for one in all.iter_mut().filter_map(|one| one.begin_recording().then_some(one)) {
        sleep(Duration::from_millis(200));
        one.click();
        last = Instant::now();
        sleep(Duration::from_millis(400));
        let (in_video, in_sheet) = one.end_recording();
        note(one.name, Means::Video, in_video);
        in_sheet.into_iter().for_each(|is_caught| note(one.name, Means::Sheet, is_caught));
    }
    sleep_until(gone(last));
}

pub fn catch() {
    let (site, mut catches) = (Site::start(), Catches::new());
    let mut all = ALL.map(|name| Contender::start(name, home(), true));
    for (index, length) in LENGTHS.into_iter().enumerate() {
        let lasts = if index == 0 { "frames=1".into() } else { format!("ms={length}") };
        all.iter_mut().for_each(|one| one.open(&site.url(&format!("scenes.html?scene=toast&{lasts}"))));
        for _ in 0..ROUNDS {
            round(&mut all, Duration::from_millis(length), |name, means, is_caught| {
                catches.entry((name, means)).or_default()[index] += u32::from(is_caught)
            });
            all.rotate_left(1);
        }
    }
    let lengths: Vec<String> = LENGTHS.into_iter().map(chart::length).collect();
    println!(
        "\n| toasts caught, of {ROUNDS} | means | {} |\n|---|---|{}",
        lengths.join(" | "),
        "---|".repeat(LENGTHS.len())
    );
    for ((name, means), counts) in &catches {
        println!("| {} | {} | {} |", name.title(), means.title(), counts.map(|count| count.to_string()).join(" | "));
    }
    std::fs::write(concat!(env!("CARGO_MANIFEST_DIR"), "/docs/catches.svg"), chart::draw(&catches)).unwrap();
}

pub fn cost() {
    // All that is resident, and the part that is no page of a program's file, which all its copies share.
    let resident = |one: &Contender| {
        ["VmRSS", "RssAnon"].map(|field| one.processes().into_iter().filter_map(|pid| memory(pid, field)).sum::<f64>())
    };
    let mut starts: [Vec<[f64; 4]>; 4] = Default::default();
    for (name, home) in (0..11).flat_map(|_| ALL).map(|name| (name, home())) {
        let (mut one, mut bytes) = (None, 0);
        let took = time(|| {
            bytes = one
                .insert(Contender::start(name, home, false))
                .client
                .request("tools/list", json!({}))
                .to_string()
                .len()
        });
        sleep(Duration::from_millis(300));
        let [all, own] = resident(&one.unwrap());
        starts[name as usize].push([took, bytes as f64, all, own]);
    }
    let site = Site::start();
    // agent-browser has no tool for the viewport in its short list.
    let mut all = ALL.map(|name| Contender::start(name, home(), name == Name::AgentBrowser));
    all.iter_mut().for_each(|one| one.open(&site.url("scenes.html?scene=toast&ms=300")));
    let mut looks: [Vec<[f64; 2]>; 4] = Default::default();
    for _ in 0..21 {
        for one in &mut all {
            one.click();
            sleep(Duration::from_millis(900));
            let mut result = Value::Null;
            let took = time(|| result = one.look());
            let images = images_in(&result);
            assert!(one.name != Name::Afterimage || images.iter().any(shows_toast));
            let tokens = images.iter().map(|image| image_tokens(image.dimensions())).sum::<f64>()
                + text_in(&result).chars().count() as f64 / 3.0;
            looks[one.name as usize].push([took, tokens]);
        }
    }
    sleep(Duration::from_secs(10));
    println!(
        "\n| | start to tools/list | tool list | memory, idle | memory, on a still page | a look | its tokens |\n|---|---|---|---|---|---|---|"
    );
    for one in &all {
        let [start, bytes, idle, idle_own] =
            [0, 1, 2, 3].map(|part| median(starts[one.name as usize].iter().map(|sample| sample[part])));
        let [look, tokens] = [0, 1].map(|part| median(looks[one.name as usize].iter().map(|sample| sample[part])));
        let [still, still_own] = resident(one);
        let memory = format!("{idle:.1} ({idle_own:.1}) MiB | {still:.1} ({still_own:.1}) MiB");
        println!("| {} | {start:.1} ms | {bytes} bytes | {memory} | {look:.1} ms | {tokens:.0} |", one.name.title());
    }
}
