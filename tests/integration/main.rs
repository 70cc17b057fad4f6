//! The real binary, driven over stdio as a host drives it, with a real browser.

mod actions;
mod batches;
mod commands;
mod configuration;
mod contract;
mod custom;
mod demo;
mod docs;
mod durability;
mod elements;
mod faults;
mod harness;
mod intake;
mod library;
mod protocol;
mod report;
mod scenes;
mod sequences;
mod store;
mod terminal;
mod trust;
