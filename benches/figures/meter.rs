//! Time, processor time and memory, the last two from Linux's /proc.

use std::time::{Duration, Instant};

pub fn row(figure: &str, measured: String, beside: String) {
    println!("| {figure} | {measured} | {beside} |");
}

/// In milliseconds.
pub fn time(work: impl FnOnce()) -> f64 {
    let began = Instant::now();
    work();
    began.elapsed().as_secs_f64() * 1000.0
}

pub fn median(samples: impl Iterator<Item = f64>) -> f64 {
    let mut samples: Vec<f64> = samples.collect();
    samples.sort_by(f64::total_cmp);
    samples[samples.len() / 2]
}

/// The kernel counts in hundredths of a second.
fn busy_seconds(pid: u32) -> f64 {
    let stat = std::fs::read_to_string(format!("/proc/{pid}/stat")).unwrap_or_default();
    let fields = stat.rsplit(')').next().unwrap_or_default().split_whitespace();
    fields.skip(11).take(2).filter_map(|ticks| ticks.parse::<f64>().ok()).sum::<f64>() / 100.0
}

/// The share of one core, in percent, that each group of processes takes over `length`.
pub fn load<const N: usize>(groups: [&[u32]; N], length: Duration) -> [f64; N] {
    let read = || groups.map(|group| group.iter().copied().map(busy_seconds).sum::<f64>());
    let before = read();
    std::thread::sleep(length);
    let after = read();
    std::array::from_fn(|index| (after[index] - before[index]) / length.as_secs_f64() * 100.0)
}

pub fn peak_memory(pid: u32) -> f64 {
    crate::harness::processes::peak_memory(pid).expect("this needs Linux's /proc")
}

pub fn image_tokens((width, height): (u32, u32)) -> f64 {
    f64::from(width.div_ceil(28) * height.div_ceil(28))
}
