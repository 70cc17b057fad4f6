//! Downloads the pinned models. Only a command does that, and never the server.

use std::io::Write;
use std::path::{Path, PathBuf};

use ring::digest::{SHA256, digest};

use super::files::folder;
use crate::config;
use crate::model::{Error, Result, ms};

/// The variable by which the hub's own clients are told of a mirror.
const HUB_VARIABLE: &str = "HF_ENDPOINT";
const HUB: &str = "https://huggingface.co";

struct File {
    name: &'static str,
    /// On the hub, with its revision.
    path: &'static str,
    /// Where the hash is not known, the most that it may have.
    bytes: usize,
    sha256: Option<&'static str>,
}

/// The dictionary comes first, so that no model is found without it. Its revision pins it, and the model checks its length.
const FILES: [File; 3] = [
    File {
        name: "dictionary.yml",
        path: "PaddlePaddle/PP-OCRv6_small_rec_onnx/resolve/b8f84f0b80c529de40b4fbb3544b84fa7233a513/inference.yml",
        bytes: 1 << 20,
        sha256: None,
    },
    File {
        name: "det.onnx",
        path: "PaddlePaddle/PP-OCRv6_small_det_onnx/resolve/28fe5895c24fd108c19eb3e8479f4ab385fbfc62/inference.onnx",
        bytes: 9_880_512,
        sha256: Some("d73e0058b7a8086bbd57f3d10b8bcd4ff95363f67e06e2762b5e814fe9c9410e"),
    },
    File {
        name: "rec.onnx",
        path: "PaddlePaddle/PP-OCRv6_small_rec_onnx/resolve/b8f84f0b80c529de40b4fbb3544b84fa7233a513/inference.onnx",
        bytes: 21_159_378,
        sha256: Some("5435fd747c9e0efe15a96d0b378d5bd157e9492ed8fd80edf08f30d02fa24634"),
    },
];

impl File {
    fn is(&self, content: &[u8]) -> bool {
        let hash: String = digest(&SHA256, content).as_ref().iter().map(|byte| format!("{byte:02x}")).collect();
        self.sha256.map_or_else(|| memchr::memmem::find(content, b"character_dict").is_some(), |pinned| hash == pinned)
    }
}

/// Returns the folder. A file that is there and whole is kept.
pub async fn install(progress: &(dyn Fn(&str) + Sync)) -> Result<PathBuf> {
    let hub = config::variable(HUB_VARIABLE).map_or(HUB.into(), |hub| hub.to_string_lossy().into_owned());
    let folder = folder()?;
    fetch_all(&FILES, hub.trim_end_matches('/'), &folder, progress).await.map(|()| folder)
}

async fn fetch_all(files: &[File], hub: &str, folder: &Path, progress: &(dyn Fn(&str) + Sync)) -> Result<()> {
    for file in files {
        let path = folder.join(file.name);
        if !std::fs::read(&path).is_ok_and(|content| file.is(&content)) {
            let content = fetch(file, hub, progress).await?;
            let unwritable = |error| {
                Error::new(format!("{} cannot be written: {error}.", path.display()))
                    .next(format!("Free some space, or set {}.", config::OCR_DIR))
            };
            save(folder, &path, &content).map_err(unwritable)?;
        }
    }
    Ok(())
}

fn save(folder: &Path, path: &Path, content: &[u8]) -> std::io::Result<()> {
    std::fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(content)?;
    Ok(draft.persist(path).map(drop)?)
}

#[expect(deprecated, reason = "ring is not post-quantum, which a download with a pinned hash can do without")]
async fn fetch(file: &File, hub: &str, progress: &(dyn Fn(&str) + Sync)) -> Result<Vec<u8>> {
    let failed = |why: &dyn std::fmt::Display| {
        Error::new(format!("{} could not be downloaded: {why}.", file.name)).next(format!(
            "Try again, or set {HUB_VARIABLE} to a mirror, or {} to a folder with the models.",
            config::OCR_DIR
        ))
    };
    let broken = |error: reqwest::Error| {
        let error: &dyn std::error::Error = &error.without_url();
        failed(&std::iter::successors(Some(error), |error| error.source()).last().unwrap_or(error))
    };
    let _ = rustls::crypto::ring::default_provider().install_default();
    let client = reqwest::Client::builder().connect_timeout(ms(15_000)).read_timeout(ms(30_000)).build();
    let answer = client.map_err(broken)?.get(format!("{hub}/{}", file.path)).send().await;
    let (mut answer, mut content) = (answer.and_then(reqwest::Response::error_for_status).map_err(broken)?, Vec::new());
    while let Some(chunk) = answer.chunk().await.map_err(broken)?.filter(|_| content.len() <= file.bytes) {
        content.extend(chunk);
        progress(&format!("Downloading {}: {}%", file.name, content.len() * 100 / file.bytes));
    }
    if file.is(&content) { Ok(content) } else { Err(failed(&"what came is not the pinned file")) }
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader};
    use std::net::TcpListener;

    use super::*;

    /// The hash is that of "abc".
    const MODEL: [File; 1] = [File {
        name: "det.onnx",
        path: "model",
        bytes: 3,
        sha256: Some("ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"),
    }];

    /// Gives each answer once, and then refuses to connect.
    fn hub(answers: &'static [&'static str]) -> String {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = format!("http://{}", listener.local_addr().unwrap());
        std::thread::spawn(move || {
            for (answer, mut stream) in answers.iter().zip(listener.incoming().flatten()) {
                BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
                let _ = write!(stream, "HTTP/1.0 {answer}");
            }
        });
        address
    }

    #[tokio::test]
    async fn only_the_pinned_file_is_kept_and_it_is_fetched_once() {
        let folder = tempfile::tempdir().unwrap();
        let hub = hub(&[
            "403 No\r\n\r\n",
            "200 OK\r\n\r\nabd",
            "200 OK\r\nContent-Length: 3\r\n\r\na",
            "302 Found\r\nLocation: /store\r\n\r\n",
            "200 OK\r\n\r\nabc",
        ]);
        for cause in ["403", "not the pinned file", "could not be downloaded"] {
            let error = fetch_all(&MODEL, &hub, folder.path(), &|_| ()).await.unwrap_err();
            assert!(error.cause().contains(cause), "{error}");
            assert_eq!(folder.path().read_dir().unwrap().count(), 0);
        }
        for _ in 0..2 {
            fetch_all(&MODEL, &hub, folder.path(), &|_| ()).await.unwrap();
            assert_eq!(std::fs::read(folder.path().join("det.onnx")).unwrap(), b"abc");
        }
    }
}
