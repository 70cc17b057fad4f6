//! Web pages: one script in the page, and two protocols that reach it.

pub mod agent_browser;
pub mod cdp;
pub mod chrome;
mod mocks;
pub mod page;
pub mod webdriver;
pub mod wire;
