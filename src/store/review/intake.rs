//! Outside images, videos and traces become captures. The store keeps a copy of an image, and the telling frames of the
//! others. The user's files are only ever read.

use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::time::Duration;

use super::review::{Footage, Review};
use crate::model::text::{clean, nearest, quote, shorten};
use crate::model::{
    Error, MAX_IMAGE_BYTES, MediaKind, Moment, Result, as_typed, check_length, decode_image, is_trace_log,
    may_be_unfinished, ms, natural_order,
};
use crate::store::{self, Record, RecordState, Stamp, Stored, records, save, sources, worked_on};

const READ: [&str; 6] = ["png", "jpg", "jpeg", "jpe", "jfif", "webp"];
/// These are tried too, so that a screenshot of another type is named and not passed over.
const UNREAD: [&str; 7] = ["bmp", "tif", "tiff", "heic", "heif", "avif", "svg"];
/// A file that does not decode and was written this recently may not be complete yet.
const FRESH: Duration = ms(1500);
const WRITER_LIMIT: Duration = ms(5000);
const MAX_ENTRIES: usize = 200_000;

#[derive(Default)]
pub struct Taken {
    /// In order, each with whether it is new to the store.
    pub captures: Vec<(Stored, bool)>,
    /// Each names its file.
    pub problems: Vec<Error>,
    /// Files that are no images.
    pub strays: usize,
    /// Images for which the time did not suffice.
    pub left: usize,
}

impl Taken {
    /// An error if there was no image that could be read.
    pub fn check_any(&self) -> Result<()> {
        let error = match (&self.captures[..], &self.problems[..]) {
            ([], []) if self.left == 0 => Error::new("There is no image there."),
            ([], [_, ..]) => Error::of_all(&self.problems),
            _ => return Ok(()),
        };
        Err(error.next("Pass a whole PNG, JPEG or WebP file, a video or a Playwright trace, or a folder of them."))
    }
}

/// The images in a folder and in its subfolders, in order.
#[derive(Default)]
pub(super) struct Listing {
    pub files: Vec<PathBuf>,
    pub problems: Vec<Error>,
    strays: usize,
}

pub(super) enum Refusal {
    /// The file's fault.
    Broken(Error),
    Unfinished(Error),
    /// The store's.
    Unsaved(Error),
}

/// Takes a file or a folder that has been located. `progress` is told how many images are done, and of how many.
pub fn add(
    review: &Review,
    path: &Path,
    event: Option<&str>,
    deadline: Option<Moment>,
    mut progress: impl FnMut(usize, usize),
) -> Result<Taken> {
    let (is_folder, base) = if path.is_dir() { (true, path) } else { (false, path.parent().unwrap_or(path)) };
    let listing =
        if is_folder { list(review, path) } else { Listing { files: vec![path.into()], ..Listing::default() } };
    let mut taken = Taken { problems: listing.problems, strays: listing.strays, ..Taken::default() };
    for (done, file) in listing.files.iter().enumerate() {
        if deadline.is_some_and(|deadline| Moment::now() > deadline) {
            taken.left = listing.files.len() - done;
            break;
        }
        progress(done, listing.files.len());
        match take_when_written(review, file, base, event) {
            Ok(capture) => {
                worked_on::add(&review.store, [capture.0.id]);
                taken.captures.push(capture);
            }
            Err(Refusal::Unsaved(error)) => {
                let (total, saved) = (listing.files.len(), taken.captures.len());
                return Err(error.within(&format!("{saved} of {total} images were stored, but not the next")));
            }
            Err(Refusal::Broken(error) | Refusal::Unfinished(error)) => taken.problems.push(error),
        }
    }
    Ok(taken)
}

/// The real path of what a user has named.
pub fn locate(review: &Review, name: impl AsRef<Path>) -> Result<PathBuf> {
    let from_text = |text: &str| {
        let url = url::Url::parse(text).ok().filter(|url| url.scheme() == "file");
        url.and_then(|url| url.to_file_path().ok()).unwrap_or_else(|| review.config.path(text))
    };
    let path = name.as_ref().to_str().map_or_else(|| review.config.project.join(&name), from_text);
    let siblings = || fs::read_dir(path.parent().unwrap_or(&path)).into_iter().flatten().flatten().take(2000);
    let wanted = path.file_name().unwrap_or_default().to_string_lossy();
    let found = as_typed(&path).as_ref().unwrap_or(&path).canonicalize();
    found.map(without_verbatim_prefix).map_err(|error| {
        let names: Vec<String> = siblings().map(|entry| entry.file_name().to_string_lossy().into()).collect();
        let guess =
            nearest(&wanted, names.iter().map(String::as_str)).map(|name| format!("Did you mean {}?", quote(name)));
        let from = || format!("Pass an absolute path, or one relative to {}.", review.config.project.display());
        Error::new(format!("{} cannot be opened: {error}.", named(&path))).next(guess.unwrap_or_else(from))
    })
}

pub(super) fn list(review: &Review, folder: &Path) -> Listing {
    let store = review.store.root().canonicalize().map(without_verbatim_prefix).ok();
    // Within the store, subfolders hold captures that are there already.
    let depth = if store.as_ref().is_some_and(|store| folder.starts_with(store)) { 1 } else { 32 };
    let is_wanted = |entry: &walkdir::DirEntry| {
        let name = entry.file_name().to_string_lossy();
        let is_foreign = name == "node_modules" || name == "__MACOSX" || Some(entry.path()) == store.as_deref();
        entry.depth() == 0 || !(name.starts_with('.') || is_foreign)
    };
    let mut listing = Listing::default();
    let entries = walkdir::WalkDir::new(folder).max_depth(depth).into_iter().filter_entry(is_wanted);
    for (count, entry) in entries.enumerate() {
        let extension = |path: &Path| path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        match entry {
            _ if count == MAX_ENTRIES => {
                let problem = format!("{} has over {MAX_ENTRIES} files; the rest were not read.", named(folder));
                listing.problems.push(Error::new(problem));
                break;
            }
            Ok(entry) if entry.path().is_dir() => {}
            Ok(entry)
                if [&READ[..], &UNREAD].concat().contains(&&*extension(entry.path())) || is_footage(entry.path()) =>
            {
                listing.files.push(entry.into_path());
            }
            Ok(_) => listing.strays += 1,
            Err(error) => listing.problems.push(Error::new(format!("{}.", clean(&error.to_string())))),
        }
    }
    listing.files.sort_by(|a, b| natural_order(a, b));
    listing
}

fn take_when_written(
    review: &Review,
    file: &Path,
    base: &Path,
    event: Option<&str>,
) -> Result<(Stored, bool), Refusal> {
    let deadline = Moment::now() + WRITER_LIMIT;
    // A capture that has lost its image, or that has another event, does not stand for this call.
    let will_do = |capture: &Stored| {
        capture.path().is_some_and(|path| path.exists()) && event.is_none_or(|event| capture.subject() == event)
    };
    let known = |stamp: &Stamp| {
        records::load(&review.store, sources::capture_of(&review.store, file, stamp)?).ok().filter(will_do)
    };
    loop {
        match take(review, file, base, event, known) {
            Err(Refusal::Unfinished(_)) if Moment::now() < deadline => std::thread::sleep(ms(50)),
            taken => return taken,
        }
    }
}

/// `known` finds a capture that was made of the file as it is. Also returns whether the capture is new.
pub(super) fn take<T: From<Stored>>(
    review: &Review,
    file: &Path,
    base: &Path,
    event: Option<&str>,
    known: impl Fn(&Stamp) -> Option<T>,
) -> Result<(T, bool), Refusal> {
    let unreadable = |error: std::io::Error| Error::new(format!("It cannot be read: {error}."));
    let broken = |error: Error| Refusal::Broken(error.within(&named(file)));
    let before = fs::metadata(file).map_err(unreadable).map_err(broken)?;
    let stamp = Stamp::of(&before);
    if let Some(capture) = known(&stamp) {
        return Ok((capture, false));
    }
    // Opening a named pipe would block.
    if !before.is_file() {
        return Err(broken(Error::new("It is not a file.")));
    }
    let modified = before.modified().unwrap_or_else(|_| std::time::SystemTime::now());
    let is_fresh = modified.elapsed().is_ok_and(|age| age < FRESH);
    let unfinished = || Refusal::Unfinished(Error::new("It is still being written.").within(&named(file)));
    let read = match MediaKind::of(file) {
        // Half a video plays as well as a whole one.
        Some(_) if is_fresh => return Err(unfinished()),
        Some(_) => (review.read_footage)(file).map_err(|error| Refusal::Broken(Error::new(error.in_a_line()))),
        None => {
            check_length(before.len()).map_err(broken)?;
            let mut bytes = Vec::new();
            let read =
                fs::File::open(file).and_then(|file| file.take(MAX_IMAGE_BYTES as u64 + 1).read_to_end(&mut bytes));
            read.map_err(unreadable).map_err(broken)?;
            let may_grow = is_fresh && may_be_unfinished(&bytes);
            copy_of(bytes).map_err(|error| if may_grow { unfinished() } else { broken(error) })
        }
    };
    if !fs::metadata(file).is_ok_and(|after| Stamp::of(&after) == stamp) {
        return Err(unfinished());
    }
    let Footage { record, files } = read?;
    let by_name = || file.strip_prefix(base).unwrap_or(file).with_extension("").to_string_lossy().replace('\\', "/");
    let record = Record {
        event: Some(event.map_or_else(by_name, |event| shorten(event, 4000))),
        timestamp: modified.into(),
        added: Some(store::Timestamp::now()),
        source: Some(file.to_string_lossy().into()),
        ..record
    };
    let save = || {
        if let Some(capture) = known(&stamp) {
            return Ok((capture, false));
        }
        let capture =
            save::record(&review.store, record, files.iter().map(|(name, bytes)| (name.as_str(), &bytes[..])))?;
        // Without its entry, the file is at worst taken twice.
        let _ = save::source(&review.store, file, stamp, capture.id);
        Ok((capture.into(), true))
    };
    sources::taking_turns(&review.store, save).map_err(Refusal::Unsaved)
}

fn copy_of(image: Vec<u8>) -> Result<Footage> {
    let pixels = decode_image(&image)?;
    let name = format!("copy.{}", image::guess_format(&image).map_or("png", |format| format.extensions_str()[0]));
    let state = RecordState {
        file: Some(name.clone()),
        digest: store::digest(pixels.image(), pixels.size().width.into()),
        region: pixels.size().bounds().to_array(),
        current: true,
        ..RecordState::default()
    };
    Ok(Footage { record: Record { states: vec![state], ..Record::default() }, files: vec![(name, image)] })
}

/// A results folder has other zip files too, such as downloads. One that is named as a trace is tried in any case.
fn is_footage(path: &Path) -> bool {
    let has_log = || {
        let archive = path.is_file().then(|| zip::ZipArchive::new(fs::File::open(path).ok()?).ok()).flatten();
        archive.is_some_and(|archive| archive.file_names().flatten().any(|name| is_trace_log(&name)))
    };
    MediaKind::of(path).is_some_and(|kind| kind == MediaKind::Video || path.ends_with("trace.zip") || has_log())
}

/// A file's name may hold anything, so it is quoted.
fn named(path: &Path) -> String {
    crate::model::text::quote_up_to(&path.to_string_lossy(), 500)
}

/// Windows puts `\\?\` before a real path, which people and some programs do not take.
fn without_verbatim_prefix(path: PathBuf) -> PathBuf {
    path.to_str()
        .and_then(|text| text.strip_prefix(r"\\?\"))
        .filter(|rest| !rest.starts_with("UNC"))
        .map_or(path.clone(), PathBuf::from)
}
