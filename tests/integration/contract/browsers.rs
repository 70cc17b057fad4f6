//! The browsers that are driven through WebDriver, and one that is attached to.

use super::*;
use crate::harness::others::Listener;

fn kill(client: &Client, program: &str) {
    let all = descendants(client.pid());
    signal(
        all.iter()
            .find(|process| process.command.split(' ').next().is_some_and(|path| path.ends_with(program)))
            .unwrap()
            .pid,
        "KILL",
    );
}

#[derive(Default)]
struct Driven<const IS_FIREFOX: bool>(WebPage);

impl<const IS_FIREFOX: bool> Subject for Driven<IS_FIREFOX> {
    const ADAPTER: &str = "webdriver";

    fn arguments(&self) -> Value {
        json!({ "target": self.0.page(900), "browser": if IS_FIREFOX { "firefox" } else { "webkit" } })
    }

    fn button(&self) -> Option<(u32, u32)> {
        self.0.button()
    }

    fn break_source(&self, client: &Client) {
        kill(client, if IS_FIREFOX { "/firefox" } else { "MiniBrowser" });
    }
}

contract!(firefox, Driven<true>);
contract!(webkit, Driven<false>);

struct Remote(WebPage, Listener);

impl Default for Remote {
    fn default() -> Self {
        Self(WebPage::default(), Listener::chromedriver())
    }
}

impl Subject for Remote {
    const ADAPTER: &str = "webdriver";

    fn arguments(&self) -> Value {
        json!({ "target": self.0.page(900), "webdriver_url": format!("http://127.0.0.1:{}", self.1.port) })
    }

    fn button(&self) -> Option<(u32, u32)> {
        self.0.button()
    }

    fn break_source(&self, _: &Client) {
        self.1.kill_children();
    }
}

contract!(remote, Remote);

struct Attached(WebPage, Listener);

impl Default for Attached {
    fn default() -> Self {
        let page = WebPage::default();
        let browser = Listener::chrome(&page.page(400), &[]);
        Self(page, browser)
    }
}

impl Subject for Attached {
    const ADAPTER: &str = "chromium";

    fn arguments(&self) -> Value {
        json!({ "target": format!("cdp:{}", self.1.port), "window": "page0.html" })
    }

    fn button(&self) -> Option<(u32, u32)> {
        self.0.button()
    }

    fn break_source(&self, _: &Client) {
        self.1.kill();
    }
}

contract!(attached, Attached);
