//! ffmpeg as a source of pictures. They come on its stdout, and their times in its log.

use std::io::{BufRead, BufReader, PipeReader, Read};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::Duration;

use super::log::{Header, Line};
use crate::model::text::quote;
use crate::model::{Error, Result, Size, ms};
use crate::process::{Process, find_program};

/// A larger picture is refused before it is decoded.
const MAX_PIXELS: u64 = 8192 * 4608;
/// A picture is scaled down to this many pixels, which 4K has.
const WORKING_PIXELS: u64 = 3840 * 2400;
/// A file of another format, such as a playlist under a video's name, could name more files or an address.
const FORMATS: &str = "mov,mp4,m4a,3gp,3g2,mj2,matroska,webm,gif";

pub fn find_ffmpeg() -> Result<PathBuf> {
    let install = match std::env::consts::OS {
        "macos" => "brew install ffmpeg",
        "windows" => "winget install Gyan.FFmpeg",
        _ => "sudo apt install ffmpeg",
    };
    find_program("ffmpeg").ok_or_else(|| {
        Error::new("Videos are read by ffmpeg, which was not found on the PATH.").next(format!("Install it: {install}"))
    })
}

pub struct Decoder {
    /// Both sides are even.
    pub size: Size,
    pictures: BufReader<PipeReader>,
    log: Receiver<Line>,
    header: Header,
    /// Times in the log count from here.
    sought: Duration,
    /// That of the picture which is next on stdout.
    next_time: Option<Duration>,
    errors: Vec<String>,
    has_finished: bool,
    _process: Process,
}

impl Decoder {
    /// Its first picture is the first at `from` or later.
    pub fn start(program: &Path, file: &Path, from: Duration) -> Result<Self> {
        // ffmpeg 5.1 gave the option a new name.
        let mut decoder = Self::spawn(program, file, from, "-fps_mode")?;
        if decoder.errors.iter().any(|error| error.contains("option 'fps_mode'")) {
            decoder = Self::spawn(program, file, from, "-vsync")?;
        }
        let line = decoder.read_line();
        let side = |letter: char| line.split_whitespace().find_map(|word| word.strip_prefix(letter)?.parse().ok());
        let size = side('W').zip(side('H')).map(|(width, height)| Size::new(width, height));
        decoder.size = size.filter(|size| (1..=MAX_PIXELS).contains(&size.area())).ok_or_else(|| decoder.failure())?;
        Ok(decoder)
    }

    fn spawn(program: &Path, file: &Path, from: Duration, rate_option: &str) -> Result<Self> {
        let failed = |error: std::io::Error| Error::new(format!("ffmpeg could not be started: {error}."));
        let ((pictures, stdout), (log, stderr)) = (std::io::pipe().map_err(failed)?, std::io::pipe().map_err(failed)?);
        // With the usual 64 KiB, the two processes spend more time on taking turns than on pictures.
        #[cfg(target_os = "linux")]
        let _ = rustix::pipe::fcntl_setpipe_size(&pictures, 1 << 20);
        // A GIF's pictures are drawn over each other, so it is always decoded from its start.
        let (from, is_gif) =
            (from.saturating_sub(ms(1)), file.extension().is_some_and(|end| end.eq_ignore_ascii_case("gif")));
        let sought = if is_gif { Duration::ZERO } else { from };
        let scale = format!("min(1,sqrt({WORKING_PIXELS}/(iw*ih)))");
        let filters = format!(
            "trim=start={},scale='2*ceil(iw*sar*{scale}/2)':'2*ceil(ih*{scale}/2)',format=yuv420p,settb=AVTB,showinfo=checksum=0",
            (from - sought).as_secs_f64()
        );
        let mut input = std::ffi::OsString::from("file:");
        input.push(file);
        let mut command = Command::new(program);
        command.args([
            "-hide_banner",
            "-nostdin",
            "-nostats",
            "-loglevel",
            "level+info",
            "-protocol_whitelist",
            "file",
        ]);
        command.args(["-format_whitelist", FORMATS, "-max_pixels", &MAX_PIXELS.to_string()]);
        if !sought.is_zero() {
            command.args(["-ss", &sought.as_secs_f64().to_string()]);
        }
        command.arg("-i").arg(input).args(["-map", "0:V:0", "-vf", &filters, rate_option, "passthrough"]);
        command.args(["-enc_time_base", "1:1000000", "-f", "yuv4mpegpipe", "pipe:1"]);
        command.env("AV_LOG_FORCE_NOCOLOR", "1").stdin(Stdio::null()).stdout(stdout).stderr(stderr);
        let process = Process::spawn(command, None).map_err(failed)?;
        let (sender, lines) = channel();
        std::thread::spawn(move || {
            let lines = BufReader::new(log).split(b'\n').map_while(Result::ok);
            lines.filter_map(|line| Line::parse(&String::from_utf8_lossy(&line))).try_for_each(|line| sender.send(line))
        });
        let mut decoder = Self {
            size: Size::default(),
            pictures: BufReader::with_capacity(256, pictures),
            log: lines,
            header: Header::default(),
            sought,
            next_time: None,
            errors: Vec::new(),
            has_finished: false,
            _process: process,
        };
        decoder.next_time = decoder.await_time();
        Ok(decoder)
    }

    /// Takes in the log up to the next picture's line. `None` once ffmpeg has ended.
    fn await_time(&mut self) -> Option<Duration> {
        loop {
            match self.log.recv().ok()? {
                Line::Picture(time) => return Some(self.sought + time),
                Line::Error(error) if self.errors.len() < 20 => self.errors.push(error),
                Line::Finished => self.has_finished = true,
                line => self.header.take(&line),
            }
        }
    }

    fn read_line(&mut self) -> String {
        let mut line = String::new();
        let _ = self.pictures.by_ref().take(256).read_line(&mut line);
        line
    }

    pub fn header(&self) -> Header {
        self.header
    }

    /// Fills `planes` with the next picture, and returns its time. `None` at the end.
    pub fn read(&mut self, planes: &mut [u8]) -> Result<Option<Duration>> {
        if self.read_line().starts_with("FRAME") && self.pictures.read_exact(planes).is_ok() {
            let time = self.next_time.take().or_else(|| self.await_time());
            return time.map(Some).ok_or_else(|| Error::new("ffmpeg gave a picture without its time."));
        }
        while self.await_time().is_some() {}
        Ok(None)
    }

    /// The first that ffmpeg has logged since the last call.
    pub fn take_error(&mut self) -> Option<String> {
        self.errors.drain(..).next()
    }

    /// Whether ffmpeg came to the file's end, and was not killed.
    pub fn has_finished(&self) -> bool {
        self.has_finished
    }

    /// Why there is no picture at all.
    pub fn failure(&self) -> Error {
        let says = |words: &str| self.errors.iter().any(|error| error.contains(words));
        if says("moov atom not found") {
            Error::new("It has no index, as when a recording or a download was cut off. No player can show it.")
                .next("Get the whole file. A recording to .mkv or .webm stays readable when it is cut off.")
        } else if says("max pixel") {
            Error::new("Its picture is larger than 8K.").next("Scale it down.")
        } else if says("matches no streams") {
            Error::new("It has no picture, only sound.")
        } else if says("not on whitelist") || says("Invalid data found") {
            Error::new("It is not an MP4, MOV, WebM, MKV or GIF video, or it is damaged.")
        } else {
            let why = self.errors.first().map(|error| format!(": {}", quote(error))).unwrap_or_default();
            Error::new(format!("ffmpeg found no picture in it{why}."))
        }
    }
}
