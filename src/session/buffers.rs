//! A server's buffers, by their names, and the marks that they share.

use std::sync::Arc;

use parking_lot::Mutex;

use super::buffer::Buffer;
use super::clips::PendingClips;
use super::late::LateResults;
use super::results::{AdapterInfo, Survey};
use super::start::dev_server::DevServers;
use super::start::pending::PendingStarts;
use crate::adapter::Registry;
use crate::config::{Config, settings};
use crate::model::text::quote;
use crate::model::{Error, Result};
use crate::store::Store;
use crate::timeline::{Entry, Marks};

const MAX_BUFFERS: usize = 16;

pub struct Buffers {
    pub config: Config,
    pub registry: Registry,
    pub store: Arc<Store>,
    pub(super) running: Mutex<Vec<Arc<Buffer>>>,
    /// The names of buffers that are still starting.
    reserved: Arc<Mutex<Vec<String>>>,
    pub(super) pending: PendingStarts,
    pub(super) dev_servers: DevServers,
    pub(super) marks: Mutex<Marks>,
    pub late_results: LateResults,
    pub clips: PendingClips,
}

/// Holds a buffer's name while it starts, and gives it back however that ends.
pub(super) struct Reservation {
    names: Arc<Mutex<Vec<String>>>,
    pub name: String,
}

impl Drop for Reservation {
    fn drop(&mut self) {
        self.names.lock().retain(|name| *name != self.name);
    }
}

impl Buffers {
    pub fn new(config: Config, registry: Registry) -> Self {
        Self {
            store: Arc::new(Store::new(&config)),
            config,
            registry,
            running: Mutex::default(),
            late_results: LateResults::default(),
            clips: PendingClips::default(),
            reserved: Arc::default(),
            pending: PendingStarts::default(),
            dev_servers: DevServers::default(),
            marks: Mutex::default(),
        }
    }

    pub fn is_idle(&self) -> bool {
        self.running.lock().is_empty()
    }

    /// All but the recordings.
    pub fn live(&self) -> Vec<Arc<Buffer>> {
        self.running.lock().iter().filter(|buffer| buffer.recorded.is_none()).cloned().collect()
    }

    /// Puts an entry about a mark on each timeline, since an action in one buffer can be verified in another.
    /// `own` is the buffer of the action, which may be a sequence's and in no list.
    pub(super) fn share(&self, own: Option<&Buffer>, entry: &Entry) {
        let live = self.live();
        let others = live.iter().map(|buffer| &**buffer).filter(|other| own.is_none_or(|own| own.name != other.name));
        own.into_iter().chain(others).for_each(|buffer| buffer.add_shared(entry));
    }

    pub fn get(&self, name: Option<&str>) -> Result<Arc<Buffer>> {
        let name = name.map(str::trim).filter(|name| !name.is_empty());
        // Without a name, the running buffer must not be taken for the one that is still starting.
        if let Some(error) = self.pending.start_error(name) {
            return Err(error);
        }
        self.find(name).inspect(|buffer| self.pending.forget(&buffer.name))
    }

    fn find(&self, name: Option<&str>) -> Result<Arc<Buffer>> {
        let running = self.running.lock();
        let names = || running.iter().map(|buffer| buffer.name.as_str()).collect::<Vec<_>>().join(", ");
        match (name, running.as_slice()) {
            (_, []) => Err(Error::new("No buffer is running.").next("Call start_buffer with a `target` first.")),
            (None, [only]) => Ok(only.clone()),
            (None, _) => {
                Err(Error::new(format!("Several buffers are running: {}.", names())).next("Name one in `buffer`."))
            }
            (Some(name), all) => all.iter().find(|buffer| buffer.name == name).cloned().ok_or_else(|| {
                Error::new(format!("There is no buffer {}.", quote(name))).next(format!("Pass one of: {}.", names()))
            }),
        }
    }

    pub(super) fn reserve(&self, wanted: Option<&str>) -> Result<Reservation> {
        let (running, mut starting) = (self.running.lock(), self.reserved.lock());
        let taken: Vec<&str> =
            running.iter().map(|buffer| &buffer.name).chain(&*starting).map(String::as_str).collect();
        if taken.len() >= MAX_BUFFERS {
            return Err(Error::new(format!("{MAX_BUFFERS} buffers are running, which is the limit."))
                .next(format!("Call stop_buffer on one of: {}.", taken.join(", "))));
        }
        let name = match wanted.map(str::trim).filter(|name| !name.is_empty()) {
            None => (1..)
                .map(|number| format!("b{number}"))
                .find(|name| !taken.contains(&name.as_str()))
                .unwrap_or_default(),
            Some(name) if name.chars().count() > 64 || name.contains(char::is_control) => {
                return Err(Error::new(format!("{} cannot be a buffer's name.", quote(name)))
                    .next("Use one line of at most 64 characters."));
            }
            Some(name) if taken.contains(&name) => {
                return Err(Error::new(format!("A buffer named {} is already running.", quote(name)))
                    .next("Go on using it, call stop_buffer first, or pass another `name`."));
            }
            Some(name) => name.to_owned(),
        };
        starting.push(name.clone());
        self.pending.forget(&name);
        Ok(Reservation { names: self.reserved.clone(), name })
    }

    /// The lines with which that adapter lists what there is to record.
    pub async fn targets_of(&self, adapter: &str) -> Vec<String> {
        match self.registry.named(adapter) {
            Ok(Some(adapter)) => adapter.targets().await,
            _ => Vec::new(),
        }
    }

    pub async fn survey(&self) -> Survey {
        let adapters = self.registry.all().iter().map(async |adapter| AdapterInfo {
            name: adapter.name(),
            forms: adapter.forms(),
            targets: adapter.targets().await,
            readiness: self.registry.check_allowed(&**adapter).and(adapter.readiness().await),
        });
        let adapters = futures_util::future::join_all(adapters.collect::<Vec<_>>()).await;
        let buffers = self.running.lock().iter().map(|buffer| buffer.info()).chain(self.pending.under_way()).collect();
        Survey { adapters, buffers, ignored: settings::read(&self.config).ignored }
    }
}
