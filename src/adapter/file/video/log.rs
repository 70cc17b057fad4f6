//! What ffmpeg's log says about a video.

use std::sync::LazyLock;
use std::time::Duration;

use regex::Regex;

use crate::adapter::colors::Colors;

#[derive(Debug, PartialEq)]
pub enum Line {
    Length(Duration),
    /// A stream of the input, with the time between its pictures if it has one.
    Input(Option<Duration>, Colors),
    Picture(Duration),
    Error(String),
    Finished,
}

#[derive(Clone, Copy, Default)]
pub struct Header {
    /// A recording that was streamed to its file has none.
    pub length: Option<Duration>,
    pub interval: Option<Duration>,
    pub colors: Colors,
    has_stream: bool,
}

impl Header {
    pub fn take(&mut self, line: &Line) {
        match *line {
            Line::Length(length) => self.length = self.length.or(Some(length)),
            Line::Input(interval, colors) if !self.has_stream => {
                (self.interval, self.colors, self.has_stream) = (interval, colors, true);
            }
            _ => {}
        }
    }
}

impl Line {
    /// A file's own tags are logged too, indented further. They match none of these.
    pub fn parse(line: &str) -> Option<Self> {
        static FORMS: LazyLock<[Regex; 6]> = LazyLock::new(|| {
            [
                r"^\[Parsed_showinfo[^\]]*\] \[info\] n: *\d+ pts: *(-?\d+)",
                r"^\[info\]   Duration: (\d+):(\d+):([\d.]+)",
                r"^\[info\] {2,5}Stream #0:\d+\S*: Video: (.*)",
                r"^(?:\[[^\]]* @ [^\]]*\] )*\[(?:error|fatal|panic)\] (.*)",
                r"^(?:\[[^\]]* @ [^\]]*\] )*\[info\] video:",
                r"([\d.]+) tbr",
            ]
            .map(|form| Regex::new(form).expect("the patterns are constants"))
        });
        let ([picture, length, stream, error, summary, rate], line) = (&*FORMS, line.trim_end());
        let seconds = |seconds: f64| Duration::try_from_secs_f64(seconds).ok();
        if let Some(found) = picture.captures(line) {
            Some(Self::Picture(Duration::from_micros(found[1].parse().unwrap_or(0))))
        } else if let Some(found) = length.captures(line) {
            let parts = found.extract::<3>().1.map(|part| part.parse().unwrap_or(0.0));
            seconds(parts.iter().fold(0.0, |sum, part| sum * 60.0 + part)).map(Self::Length)
        } else if let Some(found) = stream.captures(line).filter(|_| !line.contains("attached pic")) {
            let interval = rate.captures(line).and_then(|rate| seconds(1.0 / rate[1].parse::<f64>().ok()?));
            // ffmpeg turns RGB into BT.601, and passes the matrix of other pictures on.
            let is_709 = found[1].contains("yuv") && (line.contains(", bt709") || line.contains("(bt709"));
            Some(Self::Input(interval, Colors::new(is_709, false)))
        } else if let Some(found) = error.captures(line) {
            Some(Self::Error(found[1].to_owned()))
        } else {
            summary.is_match(line).then_some(Self::Finished)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::ms;

    #[test]
    fn the_lines_that_matter_are_read_and_a_files_tags_are_not() {
        let stream =
            "[info]   Stream #0:0[0x1](und): Video: h264 (High), yuv420p(tv, bt709, progressive), 8x8, 25 fps, 25 tbr";
        for (line, expected) in [
            ("[Parsed_showinfo_4 @ 0x5] [info] n:   3 pts: 120000 pts_time:0.12", Some(Line::Picture(ms(120)))),
            ("[Parsed_showinfo_4 @ 0x5] [info] n:   0 pts:  -4000 pts_time:-0.004\r", Some(Line::Picture(ms(0)))),
            ("[info]   Duration: 01:02:03.50, start: 0.000000", Some(Line::Length(ms(3_723_500)))),
            ("[info]   Duration: N/A, start: 0.000000", None),
            (stream, Some(Line::Input(Some(ms(40)), Colors::new(true, false)))),
            (
                "[matroska,webm @ 0x5] [error] File ended prematurely",
                Some(Line::Error("File ended prematurely".into())),
            ),
            ("[out#0/yuv4mpegpipe @ 0x5] [info] video:1KiB audio:0KiB", Some(Line::Finished)),
            ("[info]     title           : [Parsed_showinfo_4 @ 0x5] [info] n: 3 pts: 1", None),
            ("[info]     Duration: 09:00:00.00 : 1", None),
        ] {
            assert_eq!(Line::parse(line), expected, "{line}");
        }
    }
}
