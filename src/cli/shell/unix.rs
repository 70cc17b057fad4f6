//! A socket in a folder that only its user can enter.

use std::fs::DirBuilder;
use std::io;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use tokio::net::{UnixListener, UnixStream};

pub fn private_folder() -> io::Result<PathBuf> {
    let user = rustix::process::geteuid().as_raw();
    let base = dirs::runtime_dir().filter(|folder| folder.is_dir()).unwrap_or_else(std::env::temp_dir);
    let folder = base.join(format!("afterimage.{user}"));
    DirBuilder::new().mode(0o700).recursive(true).create(&folder)?;
    // In a shared folder, someone else may have made it first.
    let made = folder.symlink_metadata()?;
    match made.is_dir() && made.uid() == user && made.mode() & 0o77 == 0 {
        true => Ok(folder),
        false => Err(io::Error::other(format!("{} is not yours alone", folder.display()))),
    }
}

/// Ctrl+C in the shell must not reach the server.
pub fn detach(command: &mut Command) {
    command.process_group(0);
}

pub async fn connect(place: &Path) -> io::Result<UnixStream> {
    UnixStream::connect(place.with_extension("sock")).await
}

pub struct Listener(UnixListener, PathBuf);

impl Listener {
    /// The caller holds the place's lock, so a socket that is there was left by a server that was killed.
    pub fn bind(place: &Path) -> io::Result<Self> {
        let path = place.with_extension("sock");
        let _ = std::fs::remove_file(&path);
        Ok(Self(UnixListener::bind(&path)?, path))
    }

    pub async fn accept(&mut self) -> io::Result<UnixStream> {
        Ok(self.0.accept().await?.0)
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.1);
    }
}
