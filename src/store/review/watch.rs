//! Folders whose images become captures as they arrive.
//!
//! Each is scanned before the store is read, so a listing never lags. Notifications only make sure that an image is
//! copied before the next run overwrites it.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak, mpsc};

use notify::event::{AccessKind, AccessMode};
use notify::{EventKind, RecursiveMode, Watcher};

use super::intake::Refusal;
use super::{Review, intake};
use crate::config::settings;
use crate::model::text::count;
use crate::model::{Error, Moment, Result, ms};
use crate::store::{Inventory, Stamp, Stored, records, sources, worked_on};

const MAX_WATCHED: usize = 32;
/// Where tool-reader keeps its captures, which serves as the capture folder unless one is set.
const USUAL_FOLDER: &str = ".tool-reader/captures";

pub fn check_watchable(review: &Review, path: &Path) -> Result<()> {
    let watched = review.watched.lock();
    if !path.is_dir() {
        return Err(Error::new("Only a folder can be watched.").next("Pass the file's folder, or leave `watch` out."));
    }
    if watched.len() >= MAX_WATCHED && watched.iter().all(|(known, _)| known != path) {
        return Err(Error::new(format!("{MAX_WATCHED} folders are watched, which is the limit."))
            .next("Leave `watch` out, and add the folder again when it has more."));
    }
    Ok(())
}

pub fn watch(review: &Arc<Review>, folder: PathBuf, event: Option<String>) {
    let mut watched = review.watched.lock();
    match watched.iter_mut().find(|(known, _)| *known == folder) {
        Some((_, known)) => *known = event,
        None => {
            watched.push((folder.clone(), event));
            let review = Arc::downgrade(review);
            std::thread::spawn(move || follow(&review, &folder));
        }
    }
}

fn capture_folder(review: &Review) -> Option<PathBuf> {
    let folder = settings::capture_folder(&review.config).unwrap_or_else(|| review.config.path(USUAL_FOLDER));
    folder.is_dir().then(|| intake::locate(review, &folder).ok())?
}

/// Watches the capture folder, if there is one.
pub fn watch_capture_folder(review: &Arc<Review>) {
    let is_new = |folder: &PathBuf| review.watched.lock().iter().all(|(known, _)| known != folder);
    if let Some(folder) = capture_folder(review).filter(is_new) {
        watch(review, folder, None);
    }
}

/// Takes what is new in the watched folders and the capture folder, and returns what is wrong in them.
pub(super) fn collect(review: &Review, deadline: Option<Moment>) -> Vec<Error> {
    let mut folders: Vec<PathBuf> = review.watched.lock().iter().map(|(folder, _)| folder.clone()).collect();
    folders.extend(capture_folder(review).filter(|folder| !folders.contains(folder)));
    folders.iter().flat_map(|folder| scan(review, folder, deadline)).collect()
}

/// All captures, with those that have just arrived in a watched folder or the capture folder.
pub fn captures(review: &Review, deadline: Option<Moment>) -> Inventory<Stored> {
    let unread = collect(review, deadline);
    let mut all = records::captures(&review.store);
    all.problems.extend(all.items.iter().filter_map(|capture| capture.judgement.problem.clone()).chain(unread));
    all
}

fn scan(review: &Review, folder: &Path, deadline: Option<Moment>) -> Vec<Error> {
    if !folder.is_dir() {
        return Vec::new();
    }
    let event = review.watched.lock().iter().find(|(known, _)| known == folder).and_then(|(_, event)| event.clone());
    let listing = intake::list(review, folder);
    let mut problems = listing.problems;
    for (done, file) in listing.files.iter().enumerate() {
        if deadline.is_some_and(|deadline| Moment::now() > deadline) {
            let left = count(listing.files.len() - done, "image");
            problems.push(Error::new(format!("{left} in {} are still being taken in.", folder.display())));
            break;
        }
        let Ok(metadata) = file.metadata() else { continue };
        let stamp = Stamp::of(&metadata);
        if let Some((_, problem)) = review.scanned.lock().get(file).filter(|(known, _)| *known == stamp) {
            problems.extend(problem.clone());
            continue;
        }
        // A file whose capture was dropped for room is not taken again, or the two would take turns for ever.
        let problem = match intake::take(review, file, folder, event.as_deref(), |stamp| {
            sources::capture_of(&review.store, file, stamp)
        }) {
            Ok((capture, _)) => {
                // Another server that watches this folder may have been quicker to take a new image in.
                let is_new = metadata.modified().is_ok_and(|time| review.began <= time.into());
                worked_on::add(&review.store, is_new.then_some(capture));
                None
            }
            Err(Refusal::Broken(problem)) => Some(problem),
            Err(Refusal::Unfinished(problem)) => {
                problems.push(problem);
                continue;
            }
            Err(Refusal::Unsaved(problem)) => {
                problems.push(problem.within(&format!("The images in {} were not all stored", folder.display())));
                break;
            }
        };
        problems.extend(problem.clone());
        review.scanned.lock().insert(file.clone(), (stamp, problem));
    }
    problems
}

/// Runs for as long as `review` lives.
fn follow(review: &Weak<Review>, folder: &Path) {
    let (sender, notices) = mpsc::channel();
    let own = folder.to_owned();
    // Our own reading raises events too. One about the folder itself may mean that it was made anew.
    let notify = move |event: notify::Result<notify::Event>| match event {
        Ok(notify::Event { kind: EventKind::Access(kind), .. }) if kind != AccessKind::Close(AccessMode::Write) => {}
        event => drop(sender.send(event.is_ok_and(|event| !event.paths.contains(&own)))),
    };
    let is_in_store = review.upgrade().is_some_and(|review| folder.starts_with(review.store.root()));
    let mode = if is_in_store { RecursiveMode::NonRecursive } else { RecursiveMode::Recursive };
    let (mut watcher, mut is_armed) = (notify::recommended_watcher(notify).ok(), false);
    while review.strong_count() > 0 {
        if is_armed {
            let Ok(first) = notices.recv_timeout(ms(2000)) else { continue };
            std::thread::sleep(ms(30));
            is_armed = notices.try_iter().fold(first, |all, one| all && one);
        }
        if let Some(watcher) = watcher.as_mut().filter(|_| !is_armed) {
            let _ = watcher.unwatch(folder);
            is_armed = watcher.watch(folder, mode).is_ok();
        }
        let began = Moment::now();
        review.upgrade().inspect(|review| drop(scan(review, folder, None)));
        // Without notifications it is polled. Scanning takes at most a fifth of the time.
        std::thread::sleep(((Moment::now() - began) * 4).clamp(if is_armed { ms(0) } else { ms(250) }, ms(5000)));
    }
}
