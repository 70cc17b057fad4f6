//! The objects that have lately been shown. Qt's menus and Electron's dialogs are in no tree, and can only be found this way.

use std::collections::VecDeque;
use std::sync::Arc;

use futures_util::StreamExt;
use parking_lot::Mutex;
use tokio_util::task::AbortOnDropHandle;
use zbus::zvariant::Structure;
use zbus::{Connection, MessageStream};

use super::object::Object;

const SHOWN: &str = "type='signal',interface='org.a11y.atspi.Event.Object',member='StateChanged',arg0='showing'";
const CREATED: &str = "type='signal',interface='org.a11y.atspi.Event.Window',member='Create'";
const MOST: usize = 40;

pub struct Shown {
    handles: Arc<Mutex<VecDeque<String>>>,
    _listening: AbortOnDropHandle<()>,
}

impl Shown {
    pub async fn listen(bus: &Connection) -> Option<Self> {
        let subscribe = async |rule| MessageStream::for_match_rule(rule, bus, None).await.ok();
        let mut signals = futures_util::stream::select(subscribe(SHOWN).await?, subscribe(CREATED).await?);
        let handles = Arc::<Mutex<VecDeque<String>>>::default();
        let own = handles.clone();
        let listening = AbortOnDropHandle::new(tokio::spawn(async move {
            while let Some(Ok(signal)) = signals.next().await {
                let (header, body) = (signal.header(), signal.body());
                let is_on = header.member().is_some_and(|member| member == "Create")
                    || body.deserialize::<Structure>().is_ok_and(|body| body.fields().get(1) == Some(&1i32.into()));
                if let Some((app, path)) = header.sender().zip(header.path()).filter(|_| is_on) {
                    let mut handles = own.lock();
                    handles.truncate(MOST);
                    handles.push_front(format!("{app} {path}"));
                }
            }
        }));
        // Apps send only the events that someone has asked for.
        let registry = Object::of_handle(bus, "org.a11y.atspi.Registry /org/a11y/atspi/registry");
        for event in ["object:state-changed:showing", "window:create"] {
            registry.call::<()>("org.a11y.atspi.Registry", "RegisterEvent", &event).await;
        }
        Some(Self { handles, _listening: listening })
    }

    /// The newest first. A window is shown after what is in it.
    pub fn handles(&self) -> Vec<String> {
        self.handles.lock().iter().cloned().collect()
    }
}
