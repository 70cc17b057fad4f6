//! The real binary, driven over stdio as a host drives it, with a real browser.

mod actions;
mod contract;
mod custom;
mod demo;
mod docs;
mod elements;
mod faults;
mod harness;
mod library;
mod protocol;
mod scenes;
mod store;
mod terminal;
mod trust;
