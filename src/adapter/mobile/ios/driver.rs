//! AXe and idb, which touch, type and list elements where `simctl` cannot. Their points are not pixels.

use std::path::PathBuf;
use std::time::Duration;

use serde_json::Value;

use super::tool::run;
use crate::adapter::mobile::Touch;
use crate::model::{Chord, Error, Key, Modifiers, Point, Result, ms};
use crate::process::find_program;

const LIMIT: Duration = ms(20_000);
const SHIFT: u8 = 225;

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
            // Each takes longer to start than a double tap may last, so they run side by side.
            Touch::Tap(Point { x, y }, count) => {
                let tap = async |index: u8| {
                    tokio::time::sleep(ms(120) * index.into()).await;
                    self.order(format!("tap -x {x} -y {y}"), format!("ui tap {x} {y}")).await
                };
                futures_util::future::try_join_all((0..count).map(tap)).await.map(drop)
            }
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
        let presses = chords.iter().map(|&chord| Press::of(chord, self.is_idb)).collect::<Result<Vec<Press>>>()?;
        for run in
            presses.chunk_by(|a, b| matches!((a, b), (Press::Key(_), Press::Key(_)))).flat_map(|run| run.chunks(100))
        {
            let list = |codes: &[u8], comma: &str| codes.iter().map(u8::to_string).collect::<Vec<_>>().join(comma);
            match &run[0] {
                Press::Home => self.button("home").await?,
                Press::Text(c) => self.write(&c.to_string()).await?,
                Press::Chord(held, key) => self
                    .call(&format!("key-combo --modifiers {} --key {key}", list(held, ",")), None)
                    .await
                    .map(drop)?,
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
    Chord(Vec<u8>, u8),
}

impl Press {
    fn of(Chord { modifiers: Modifiers { ctrl, alt, shift, meta }, key }: Chord, is_idb: bool) -> Result<Self> {
        let held: Vec<u8> = [(ctrl, 224), (shift, SHIFT), (alt, 226), (meta, 227)]
            .into_iter()
            .filter_map(|(is_held, code)| is_held.then_some(code))
            .collect();
        let lacking = |what: &str, next: &str| Error::new(format!("{what}.")).nothing_was("pressed").next(next);
        let code = match key {
            Key::Home if held.is_empty() => return Ok(Self::Home),
            Key::Char(c @ ' '..='~') if held.iter().all(|&code| code == SHIFT) => return Ok(Self::Text(c)),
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
                return Err(lacking(
                    "The simulator lacks one of those keys",
                    "It has ASCII characters, the named keys and F1 to F12.",
                ));
            }
        };
        match (held.is_empty(), is_idb) {
            (true, _) => Ok(Self::Key(code)),
            (_, true) => {
                Err(lacking("idb cannot press keys together", "Install AXe: `brew install cameroncooke/axe/axe`."))
            }
            _ => Ok(Self::Chord(held, code)),
        }
    }
}
