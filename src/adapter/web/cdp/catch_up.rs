//! Waits until all that a page has done so far is on the timeline.

use std::time::Duration;

use tokio::time::timeout;

use super::browser::Browser;
use super::screencast;
use super::tabs::Loading;
use crate::model::{Moment, Result, ms};

/// How long a check waits to learn whether the page still answers.
const PULSE: Duration = ms(1000);

/// Runs `method` in the main frame, then waits until what it reported has reached the sink.
pub async fn synchronize(browser: &Browser, method: &str) -> Result<()> {
    let is_navigating = || browser.tabs.borrow().current().is_some_and(|tab| tab.loading == Loading::Navigating);
    let main = browser.tabs.borrow().recorded_worlds().into_iter().next();
    // Each of these is known and reported in its own way; none is a hang.
    let Some(main) = main.filter(|_| browser.check_usable().is_ok() && !is_navigating()) else { return Ok(()) };
    let ask = async {
        let asked = Moment::now();
        if browser.emulation.is_none()
            && let Some(theirs) = browser.invoke(&main, "now", Vec::new()).await?.as_f64()
        {
            browser.clock.compare(asked, theirs, Moment::now());
        }
        browser.invoke(&main, method, Vec::new()).await
    };
    // Another machine takes longer to answer.
    let changed = match timeout(if browser.emulation.is_some() { PULSE } else { PULSE * 3 }, ask).await {
        Ok(answer) => answer.ok().and_then(|at| at.as_f64()).map(|at| browser.clock.moment(at)),
        Err(_) if is_navigating() => None,
        Err(_) => return Err(browser.silence()),
    };
    let _ = timeout(PULSE, browser.await_notices()).await;
    screencast::await_frames_in_flight(browser, changed).await;
    Ok(())
}
