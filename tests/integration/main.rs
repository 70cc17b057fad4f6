//! The real binary, driven over stdio as a host drives it, with a real browser, terminal and X server.

mod actions;
mod batches;
mod docs;
mod elements;
#[cfg_attr(not(target_os = "linux"), allow(dead_code, reason = "the rest serves the tests that run only on Linux"))]
mod harness;
mod intake;
mod library;
mod prompts;
mod protocol;
mod replay;
mod report;
mod results;
mod scenes;
mod store;
mod structure;
mod tally;
mod trust;

// These need a POSIX shell and its signals.
#[cfg(unix)]
mod commands;
#[cfg(unix)]
mod configuration;
#[cfg(unix)]
mod contract;
#[cfg(unix)]
mod custom;
#[cfg(unix)]
mod demo;
#[cfg(unix)]
mod durability;
#[cfg(unix)]
mod faults;
#[cfg(unix)]
mod health;
#[cfg(target_os = "linux")]
mod ocr;
#[cfg(unix)]
mod running;
#[cfg(unix)]
mod secrets;
#[cfg(unix)]
mod sequences;
#[cfg(unix)]
mod setup;
#[cfg(unix)]
mod terminal;
#[cfg(unix)]
mod trials;

#[cfg(target_os = "linux")]
mod aiming;
#[cfg(target_os = "linux")]
mod android;
#[cfg(target_os = "linux")]
mod attaching;
#[cfg(target_os = "linux")]
mod beside;
#[cfg(target_os = "linux")]
mod browsers;
#[cfg(target_os = "linux")]
mod clips;
#[cfg(target_os = "linux")]
mod desktop;
#[cfg(target_os = "linux")]
mod electron;
#[cfg(target_os = "linux")]
mod every_step;
#[cfg(target_os = "linux")]
mod hosts;
#[cfg(target_os = "linux")]
mod http;
#[cfg(target_os = "linux")]
mod ios;
#[cfg(target_os = "linux")]
mod launching;
#[cfg(any(windows, target_os = "macos"))]
mod native;
#[cfg(target_os = "linux")]
mod packaging;
#[cfg(target_os = "linux")]
mod proving;
#[cfg(target_os = "linux")]
mod provoking;
#[cfg(target_os = "linux")]
mod reading;
#[cfg(target_os = "linux")]
mod real_programs;
#[cfg(target_os = "linux")]
mod shell;
#[cfg(target_os = "linux")]
mod videos;
