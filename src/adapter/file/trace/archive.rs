//! The zip file of a trace. Nothing is unpacked to disk, so the names in it reach no folder.

use std::fs::File;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use zip::ZipArchive;

use super::events::TraceEvent;
use crate::model::text::quote;
use crate::model::{Error, MAX_IMAGE_BYTES, Result, check_length, is_trace_log};

/// The most that its logs may hold, unpacked.
const MAX_LOG_MIB: u64 = 512;

pub struct Archive(ZipArchive<BufReader<File>>);

fn damaged(error: impl std::fmt::Display) -> Error {
    Error::new(format!("It is not a whole zip file: {}.", quote(&error.to_string()))).next("Get the whole trace.zip.")
}

impl Archive {
    pub fn open(path: &Path) -> Result<Self> {
        let file = File::open(path).map_err(|error| Error::new(format!("It cannot be read: {error}.")))?;
        ZipArchive::new(BufReader::new(file)).map(Self).map_err(damaged)
    }

    /// Those that we know. A trace that was cut off ends in half a line.
    pub fn events(&mut self) -> Result<Vec<TraceEvent>> {
        let mut logs = Vec::new();
        for index in 0..self.0.len() {
            let file = self.0.by_index_raw(index).map_err(damaged)?;
            logs.extend(file.name().is_ok_and(|name| is_trace_log(&name)).then(|| (index, file.size())));
        }
        if logs.is_empty() {
            return Err(Error::new("It is a zip file, but no Playwright trace.")
                .next("If it holds test results, unpack it and pass its trace.zip or its video."));
        }
        if logs.iter().fold(0, |all: u64, (_, size)| all.saturating_add(*size)) > MAX_LOG_MIB << 20 {
            return Err(Error::new(format!("Its logs hold over {MAX_LOG_MIB} MiB, unpacked."))
                .next("Record a shorter flow, or with `snapshots: false`."));
        }
        let mut events = Vec::new();
        for (index, size) in logs {
            for line in BufReader::new(self.0.by_index(index).map_err(damaged)?.take(size)).split(b'\n') {
                events.extend(TraceEvent::parse(&line.map_err(damaged)?));
            }
        }
        Ok(events)
    }

    pub fn picture(&mut self, name: &str) -> Result<Vec<u8>> {
        let (file, mut bytes) = (self.0.by_name(name).map_err(damaged)?, Vec::new());
        check_length(file.size())?;
        file.take(MAX_IMAGE_BYTES as u64).read_to_end(&mut bytes).map_err(damaged)?;
        Ok(bytes)
    }
}
