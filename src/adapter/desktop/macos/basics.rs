//! What the other files share: a permission's error, and the system's boxes.

use std::process::{Command, Stdio};

use objc2_core_foundation::CGRect;

use super::super::conversions::responsible_app;
use crate::model::{Error, Rect};

pub fn permission(setting: &str) -> Error {
    let listing = Command::new("/bin/ps").args(["-axo", "pid=,ppid=,comm="]).stdin(Stdio::null()).output();
    let listing = listing.map(|output| String::from_utf8_lossy(&output.stdout).into_owned()).unwrap_or_default();
    let app = responsible_app(&listing, std::process::id()).unwrap_or("the app that started this server");
    Error::new(format!("macOS has not granted {setting} to the program that runs this server.")).next(format!(
        "Have the user turn on the one that the system's prompt names, most likely {app}, in System Settings > \
         Privacy & Security > {setting}, then restart it."
    ))
}

pub fn rect(CGRect { origin, size }: CGRect) -> Rect {
    Rect::new(origin.x.round() as i32, origin.y.round() as i32, size.width.round() as i32, size.height.round() as i32)
}
