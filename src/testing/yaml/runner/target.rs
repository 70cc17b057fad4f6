//! Which target a file's tests run on.

use super::RunRequest;
use crate::config::settings;
use crate::model::text::quote;
use crate::model::{Error, Result, Target};
use crate::session;
use crate::session::{Buffers, Plan, Start};
use crate::testing::yaml::suite::Suite;

/// The run's own target comes first, then the file's, then the phone for its `app`, then the project's.
pub async fn plan(buffers: &Buffers, request: &RunRequest, suite: &Suite, name: String) -> Result<Plan> {
    let (subject, mut start) = (&suite.subject, suite.subject.start.clone());
    let target = match (&request.target, &start.target) {
        (Some(target), _) => Some(target.clone()),
        (None, Some(target)) => Some(beside(suite, target)),
        (None, None) if subject.app.is_some() || subject.device.is_some() => {
            Some(phone(buffers, subject.device.as_deref()).await?)
        }
        (None, None) if settings::read(&buffers.config).target().is_some() => None,
        (None, None) => {
            return Err(Error::new("It names nothing to test.")
                .next("Add `app` or `target` to its `config`, or pass a target."));
        }
    };
    let target = target.map(|target| match &subject.device {
        Some(device) if ["android", "ios"].contains(&target.trim()) => format!("{}:{device}", target.trim()),
        _ => target,
    });
    // The file's command and adapter are for the file's target, and not for a deployed copy.
    if request.target.is_some() && start.target.is_some() && request.target != start.target {
        (start.options.launch, start.adapter) = (None, None);
    }
    session::start::plan(
        buffers,
        Start {
            target,
            is_users_own: request.target.is_none() || request.is_users_own,
            name: start.name.or(Some(name)),
            headless: request.headless.or(start.headless),
            ..start
        },
    )
}

/// A page's path may start at the test's own folder.
fn beside(suite: &Suite, target: &str) -> String {
    match suite.path.parent().map(|folder| Target::parse(target, folder)) {
        Some(Ok(Some(Target::Page(url)))) if url.starts_with("file:") => url,
        _ => target.to_owned(),
    }
}

async fn phone(buffers: &Buffers, device: Option<&str>) -> Result<String> {
    let configured = settings::read(&buffers.config).target().map(|setting| setting.value.clone());
    let is_phone = |target: &String| matches!(target.split(':').next(), Some("android" | "ios"));
    let is_udid = |name: &str| name.split('-').map(str::len).eq([8, 4, 4, 4, 12]);
    let simulators = buffers.targets_of("ios").await;
    Ok(match (device, configured.filter(is_phone)) {
        (Some(name), _) if is_udid(name) || simulators.iter().any(|line| line.ends_with(&quote(name))) => "ios".into(),
        (None, Some(configured)) => configured,
        (None, None) if !simulators.is_empty() => match buffers.targets_of("android").await.as_slice() {
            [] => "ios".into(),
            devices => {
                let all = [devices, &simulators].concat().join(", ");
                return Err(Error::new(format!("Several devices are connected: {all}."))
                    .next("Name one in `config.device`, or pass a target."));
            }
        },
        _ => "android".into(),
    })
}
