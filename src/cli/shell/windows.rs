//! A named pipe, to which by default only its user may write. Its name is random, and kept in that user's own folder.

use std::hash::{BuildHasher, RandomState};
use std::io;
use std::os::windows::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::Command;

use tokio::net::windows::named_pipe::{ClientOptions, NamedPipeClient, NamedPipeServer, ServerOptions};

pub fn private_folder() -> io::Result<PathBuf> {
    let folder = dirs::data_local_dir().ok_or(io::ErrorKind::NotFound)?.join("afterimage").join("servers");
    std::fs::create_dir_all(&folder).map(|()| folder)
}

/// Ctrl+C in the shell must not reach the server, and it needs no window.
pub fn detach(command: &mut Command) {
    const NEW_PROCESS_GROUP: u32 = 0x200;
    const NO_WINDOW: u32 = 0x0800_0000;
    command.creation_flags(NEW_PROCESS_GROUP | NO_WINDOW);
}

pub async fn connect(place: &Path) -> io::Result<NamedPipeClient> {
    ClientOptions::new().open(std::fs::read_to_string(place.with_extension("pipe"))?)
}

pub struct Listener {
    name: String,
    next: NamedPipeServer,
    file: PathBuf,
}

impl Listener {
    pub fn bind(place: &Path) -> io::Result<Self> {
        let (name, file) =
            (format!(r"\\.\pipe\afterimage-{:x}", RandomState::new().hash_one(place)), place.with_extension("pipe"));
        let next = ServerOptions::new().first_pipe_instance(true).create(&name)?;
        std::fs::write(&file, &name).map(|()| Self { name, next, file })
    }

    pub async fn accept(&mut self) -> io::Result<NamedPipeServer> {
        self.next.connect().await?;
        Ok(std::mem::replace(&mut self.next, ServerOptions::new().create(&self.name)?))
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        let _ = std::fs::remove_file(&self.file);
    }
}
