//! The figures of docs/performance.md. Machines differ, so each stands beside a yardstick from the same run.

#[cfg(target_os = "linux")]
mod android;
#[cfg(target_os = "linux")]
mod browsers;
#[cfg(target_os = "linux")]
mod desktop;
mod evidence;
#[path = "../../tests/integration/harness/mod.rs"]
#[expect(dead_code, unused_imports, reason = "the tests use the rest")]
mod harness;
mod lively;
mod meter;
#[cfg(target_os = "linux")]
mod ocr;
#[cfg(target_os = "linux")]
mod peers;
mod runner;
#[cfg(target_os = "linux")]
mod soak;
mod terminal;
mod videos;
mod web;

fn main() {
    let wanted = std::env::args().skip(1).find(|argument| !argument.starts_with('-')).unwrap_or_default();
    let parts: &[(&str, fn())] = &[
        ("web verify", web::verify),
        ("web catch", web::catch),
        ("web quiet", web::quiet),
        ("web scale", web::scale),
        ("web dashboard", lively::dashboard),
        ("web baseline", lively::baseline),
        ("web still", web::still),
        ("web motion", web::motion),
        #[cfg(target_os = "linux")]
        ("browsers catch", browsers::catch),
        #[cfg(target_os = "linux")]
        ("browsers rest", browsers::rest),
        ("terminal catch", terminal::catch),
        ("terminal idle", terminal::idle),
        ("terminal flood", terminal::flood),
        #[cfg(target_os = "linux")]
        ("desktop catch", desktop::catch),
        #[cfg(target_os = "linux")]
        ("desktop load", desktop::idle_and_spinning),
        #[cfg(target_os = "linux")]
        ("android catch", android::catch),
        #[cfg(target_os = "linux")]
        ("android load", android::load_and_memory),
        #[cfg(target_os = "linux")]
        ("android 120", android::fast_display),
        #[cfg(target_os = "linux")]
        ("ocr near", ocr::near_misses),
        #[cfg(target_os = "linux")]
        ("ocr cost", ocr::cost),
        #[cfg(target_os = "linux")]
        ("ocr phone", ocr::phone),
        ("videos read", videos::reading),
        ("videos write", videos::clips),
        ("runner", runner::overhead),
        ("evidence page", evidence::page),
        ("evidence scale", evidence::scale),
        #[cfg(target_os = "linux")]
        ("soak", soak::run),
        #[cfg(target_os = "linux")]
        ("peers cost", peers::cost),
        #[cfg(target_os = "linux")]
        ("peers catch", peers::catch),
    ];
    println!("| figure | measured | beside |\n|---|---|---|");
    parts.iter().filter(|(name, _)| name.contains(&wanted)).for_each(|(_, measure)| measure());
}
