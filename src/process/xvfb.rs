//! A private X display.

use std::io::Read;
use std::path::PathBuf;
use std::process::Command;

use super::Launched;
use crate::model::ms;

pub const COOKIE_KIND: &[u8] = b"MIT-MAGIC-COOKIE-1";

pub struct Xvfb {
    _process: Launched,
    pub number: String,
    pub cookie: [u8; 16],
    pub authority: PathBuf,
}

impl Xvfb {
    pub fn start() -> std::io::Result<Self> {
        let scratch = super::scratch()?;
        let (authority, mut cookie) = (scratch.path().join("authority"), [0; 16]);
        std::fs::File::open("/dev/urandom")?.read_exact(&mut cookie)?;
        // Only those who can read this file may connect. Its entry is for any host and any display.
        let field = |bytes: &[u8]| [&(bytes.len() as u16).to_be_bytes(), bytes].concat();
        std::fs::write(
            &authority,
            [vec![0xff, 0xff], field(b""), field(b""), field(COOKIE_KIND), field(&cookie)].concat(),
        )?;
        let mut command = Command::new("Xvfb");
        command
            .args(["-displayfd", "1", "-screen", "0", "1920x1080x24", "-nolisten", "tcp", "-noreset", "-auth"])
            .arg(&authority);
        let (process, number) = Launched::announcing(command, scratch, ms(10_000))?;
        Ok(Self { _process: process, number, cookie, authority })
    }
}
