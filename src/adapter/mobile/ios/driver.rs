//! AXe and idb, which touch, type and list elements where `simctl` cannot. Their points are not pixels.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use serde_json::Value;

use super::tool::run;
use crate::adapter::mobile::Touch;
use crate::model::{Chord, Error, Key, Modifiers, Orientation, Point, Result, ms};
use crate::process::find_program;

const LIMIT: Duration = ms(20_000);
const INSTALL_AXE: &str = "Install AXe: `brew install cameroncooke/axe/axe`.";
const SHIFT: u8 = 225;
/// The keys that are held in a chord, and idb's option for each.
const MODIFIERS: [(u8, &str); 4] = [(224, "--control"), (SHIFT, "--shift"), (226, "--option"), (227, "--command")];
/// Before this version, AXe touches a turned app as if it were upright.
const TURNS_TOUCHES: (u32, u32) = (1, 7);
/// Before this version, its BGRA stream ignores the frame rate that is asked for.
const STREAMS: (u32, u32) = (1, 8);

pub struct Driver {
    program: PathBuf,
    /// idb touches by the axes of the device held upright, where AXe takes those of the app.
    pub is_idb: bool,
    udid: String,
}

impl Driver {
    pub fn find(udid: &str) -> Result<Self> {
        let found =
            [("axe", false), ("idb", true)].into_iter().find_map(|(name, is_idb)| Some((find_program(name)?, is_idb)));
        found.map(|(program, is_idb)| Self { program, is_idb, udid: udid.to_owned() }).ok_or_else(|| {
            Error::new("Input and elements in the simulator need AXe or idb, and neither is installed.")
                .nothing_was("done")
                .next("Run `brew install cameroncooke/axe/axe`. Or call mark_action, and act by other means.")
        })
    }

    pub fn name(&self) -> &'static str {
        if self.is_idb { "idb" } else { "AXe" }
    }

    async fn ask(&self, arguments: &[&str]) -> String {
        String::from_utf8_lossy(&run(&self.program, arguments, "", LIMIT).await.unwrap_or_default()).into_owned()
    }

    /// A build that tells no version is taken for a new one.
    async fn is_axe_before(&self, wanted: (u32, u32)) -> bool {
        !self.is_idb && version_in(&self.ask(&["--version"]).await).is_some_and(|version| version < wanted)
    }

    /// idb tells no version, and its releases lack much that its main branch has.
    async fn help_has(&self, command: &[&str], word: &str) -> bool {
        self.ask(&[command, &["--help"]].concat()).await.contains(word)
    }

    pub async fn can_stream(&self) -> bool {
        !self.is_idb && !self.is_axe_before(STREAMS).await
    }

    pub fn stream_command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command.args(["stream-video", "--format", "bgra", "--fps", "30", "--udid", &self.udid]);
        command
    }

    pub async fn check_touches_turned(&self) -> Result<()> {
        if self.is_axe_before(TURNS_TOUCHES).await {
            return Err(Error::new("The app is turned, and AXe before 1.7 would touch it in the wrong place.")
                .nothing_was("done")
                .next("Run `brew upgrade axe`."));
        }
        Ok(())
    }

    /// Only idb can, so it is used for this even beside AXe.
    pub async fn rotate(udid: &str, wanted: Orientation) -> Result<()> {
        match find_program("idb").map(|program| Self { program, is_idb: true, udid: udid.to_owned() }) {
            Some(idb) if idb.help_has(&["ui"], "rotate").await => {
                let name = if wanted == Orientation::Landscape { "LANDSCAPE_LEFT" } else { "PORTRAIT" };
                idb.call(&format!("ui rotate {name}"), None).await.map(drop)
            }
            _ => Err(Error::new("Turning the simulator needs an idb that has `idb ui rotate`.")
                .nothing_was("done")
                .next("Install idb's main branch, or press Cmd+Right in the simulator's window.")),
        }
    }

    /// A program takes longer to start than a double tap may last, so all taps are sent by one.
    async fn tap(&self, Point { x, y }: Point, count: u8) -> Result<()> {
        let (for_axe, for_idb) = (format!("tap -x {x} -y {y}"), format!("ui tap {x} {y}"));
        if count == 1 {
            self.order(for_axe, for_idb).await
        } else if !self.is_idb {
            self.call("batch --stdin", Some(&vec![for_axe; count.into()].join("\nsleep 0.1\n"))).await.map(drop)
        } else if self.help_has(&["ui"], "multi-tap").await {
            self.call(&format!("ui multi-tap {x} {y} --count {count}"), None).await.map(drop)
        } else {
            Err(Error::new("This idb cannot tap twice in the time of a double tap.")
                .nothing_was("done")
                .next(INSTALL_AXE))
        }
    }

    /// `words` hold no text of the user's. `text` goes to AXe's stdin, or comes last for idb.
    async fn call(&self, words: &str, text: Option<&str>) -> Result<Vec<u8>> {
        let mut arguments: Vec<&str> = words.split(' ').chain(["--udid", &self.udid]).collect();
        arguments.extend(text.filter(|_| self.is_idb).into_iter().flat_map(|text| ["--", text]));
        run(&self.program, &arguments, text.unwrap_or_default(), LIMIT).await
    }

    async fn order(&self, for_axe: String, for_idb: String) -> Result<()> {
        self.call(&if self.is_idb { for_idb } else { for_axe }, None).await.map(drop)
    }

    async fn json(&self, words: &str) -> Result<Value> {
        serde_json::from_slice(&self.call(words, None).await?).map_err(|_| {
            Error::new(format!("{} gave no list of elements.", self.name())).next("Try again when the app has started.")
        })
    }

    pub async fn tree(&self) -> Result<Value> {
        self.json(if self.is_idb { "ui describe-all --json --nested" } else { "describe-ui" }).await
    }

    pub async fn element_at(&self, Point { x, y }: Point) -> Result<Value> {
        let words = if self.is_idb {
            format!("ui describe-point {x} {y} --json")
        } else {
            format!("describe-ui --point {x},{y}")
        };
        self.json(&words).await
    }

    pub async fn touch(&self, touch: Touch) -> Result<()> {
        let swipe = |from: Point, to: Point, time: Duration| {
            let seconds = time.as_secs_f64();
            self.order(
                format!(
                    "swipe --start-x {} --start-y {} --end-x {} --end-y {} --duration {seconds}",
                    from.x, from.y, to.x, to.y
                ),
                format!("ui swipe {} {} {} {} --duration {seconds}", from.x, from.y, to.x, to.y),
            )
        };
        match touch {
            Touch::Tap(at, count) => self.tap(at, count).await,
            Touch::Hold(Point { x, y }, time) => {
                let seconds = time.as_secs_f64();
                self.order(
                    format!("touch -x {x} -y {y} --down --up --delay {seconds}"),
                    format!("ui tap {x} {y} --duration {seconds}"),
                )
                .await
            }
            Touch::Swipe(from, to, time) => swipe(from, to, time).await,
            Touch::Drag(from, to) => swipe(from, to, ms(2000)).await,
        }
    }

    pub async fn write(&self, text: &str) -> Result<()> {
        self.call(if self.is_idb { "ui text" } else { "type --stdin" }, Some(text)).await.map(drop)
    }

    /// `name` is `home` or `lock`.
    pub async fn button(&self, name: &str) -> Result<()> {
        self.order(format!("button {name}"), format!("ui button {}", name.to_uppercase())).await
    }

    pub async fn press(&self, chords: &[Chord]) -> Result<()> {
        let presses = chords.iter().map(|&chord| Press::of(chord)).collect::<Result<Vec<Press>>>()?;
        let has_chord = presses.iter().any(|press| matches!(press, Press::Chord(..)));
        if has_chord && self.is_idb && !self.help_has(&["ui", "key"], "--command").await {
            return Err(Error::new("This idb cannot press keys together.").nothing_was("pressed").next(INSTALL_AXE));
        }
        for run in
            presses.chunk_by(|a, b| matches!((a, b), (Press::Key(_), Press::Key(_)))).flat_map(|run| run.chunks(100))
        {
            let list = |codes: &[u8], comma: &str| codes.iter().map(u8::to_string).collect::<Vec<_>>().join(comma);
            match &run[0] {
                Press::Home => self.button("home").await?,
                Press::Text(c) => self.write(&c.to_string()).await?,
                Press::Chord(held, key) => {
                    let (codes, options): (Vec<u8>, Vec<&str>) = held.iter().copied().unzip();
                    let for_axe = format!("key-combo --modifiers {} --key {key}", list(&codes, ","));
                    self.order(for_axe, format!("ui key {key} {}", options.join(" "))).await?;
                }
                Press::Key(_) => {
                    let codes: Vec<u8> = run
                        .iter()
                        .filter_map(|press| if let Press::Key(code) = press { Some(*code) } else { None })
                        .collect();
                    let for_axe = format!("key-sequence --keycodes {} --delay 0.01", list(&codes, ","));
                    self.order(for_axe, format!("ui key-sequence {}", list(&codes, " "))).await?;
                }
            }
        }
        Ok(())
    }
}

/// Keys are by their USB usage ids.
enum Press {
    Home,
    Text(char),
    Key(u8),
    Chord(Vec<(u8, &'static str)>, u8),
}

impl Press {
    fn of(Chord { modifiers: Modifiers { ctrl, alt, shift, meta }, key }: Chord) -> Result<Self> {
        let held = [ctrl, shift, alt, meta].into_iter().zip(MODIFIERS);
        let held: Vec<(u8, &str)> = held.filter_map(|(is_held, modifier)| is_held.then_some(modifier)).collect();
        let code = match key {
            Key::Home if held.is_empty() => return Ok(Self::Home),
            Key::Char(c @ ' '..='~') if held.iter().all(|&(code, _)| code == SHIFT) => return Ok(Self::Text(c)),
            Key::Char(c) if c.is_ascii_alphabetic() => 4 + (c.to_ascii_lowercase() as u8 - b'a'),
            Key::Char(c @ '0'..='9') => 30 + (c as u8 - b'0' + 9) % 10,
            Key::Function(number @ 1..=12) => 57 + number,
            Key::Enter => 40,
            Key::Escape => 41,
            Key::Backspace => 42,
            Key::Tab => 43,
            Key::PageUp => 75,
            Key::Delete => 76,
            Key::End => 77,
            Key::PageDown => 78,
            Key::Right => 79,
            Key::Left => 80,
            Key::Down => 81,
            Key::Up => 82,
            _ => {
                return Err(Error::new("The simulator lacks one of those keys.")
                    .nothing_was("pressed")
                    .next("It has ASCII characters, the named keys and F1 to F12."));
            }
        };
        Ok(if held.is_empty() { Self::Key(code) } else { Self::Chord(held, code) })
    }
}

/// The first two numbers of "v1.8.0" or "1.8.0-3-gabc".
fn version_in(text: &str) -> Option<(u32, u32)> {
    let mut numbers = text.trim().trim_start_matches('v').split('.').map(str::parse);
    numbers.next()?.ok().zip(numbers.next()?.ok())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_read_as_numbers() {
        assert_eq!(["v1.8.0\n", "1.10.2-3-gabc", "dev", ""].map(version_in), [Some((1, 8)), Some((1, 10)), None, None]);
    }
}
