//! The server as a library, with an adapter of the test's own that says exactly what the test wants.

use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use afterimage::{
    Action, Adapter, Moment, Observation, Options, Picture, Pixels, Result, Sampling, Server, Session, Sink, Size,
    Target, TextLine, Unread, async_trait,
};
use serde_json::{Value, json};

use crate::harness::{Client, Color, GREEN, RED, picture, wait_until};

#[derive(Clone, Default)]
struct Puppet(Arc<OnceLock<Sink>>);

fn screen(message: Option<Color>) -> Picture {
    Picture::raw(Pixels::new(Size::new(640, 360), picture(message).into_raw()).unwrap())
}

#[async_trait]
impl Adapter for Puppet {
    fn name(&self) -> &'static str {
        "puppet"
    }

    fn forms(&self) -> &'static str {
        "puppet"
    }

    fn accepts(&self, target: &Target) -> bool {
        matches!(target, Target::Other { scheme, .. } if scheme == "puppet")
    }

    async fn readiness(&self) -> Result<String> {
        Ok("always".into())
    }

    async fn start(&self, _: &Target, _: &Options, sink: Sink) -> Result<Box<dyn Session>> {
        sink.frame(Moment::now(), screen(None));
        self.0.get_or_init(|| sink);
        Ok(Box::new(self.clone()))
    }
}

#[async_trait]
impl Session for Puppet {
    async fn perform(&self, action: Action) -> Result<()> {
        panic!("a bug in {}", action.name());
    }

    async fn stop(&self) {}
}

/// A running buffer with a mark, and its sink.
fn start(mut arguments: Value) -> (Client, Sink) {
    let (listener, project, puppet) =
        (TcpListener::bind("127.0.0.1:0").unwrap(), tempfile::tempdir().unwrap(), Puppet::default());
    let ours = TcpStream::connect(listener.local_addr().unwrap()).unwrap();
    let server = Server::new(Some(project.path().into())).unwrap().adapter(puppet.clone());
    std::thread::spawn(move || {
        let (theirs, _) = listener.accept().unwrap();
        theirs.set_nonblocking(true).unwrap();
        tokio::runtime::Runtime::new().unwrap().block_on(async {
            let (input, output) = tokio::net::TcpStream::from_std(theirs).unwrap().into_split();
            server.serve(input, output, std::future::pending()).await
        })
    });
    let mut client = Client::over(ours.try_clone().unwrap(), ours, project);
    arguments["target"] = "puppet".into();
    client.call("start_buffer", arguments).has("adapter", "puppet");
    client.call("mark_action", json!({}));
    (client, puppet.0.get().unwrap().clone())
}

#[test]
fn a_panic_in_a_handler_is_an_error_and_the_server_lives() {
    let (mut client, _) = start(json!({}));
    client.refused("native_click", json!({ "x": 1, "y": 1 })).says("hit a bug");
    client.refused("act", json!({ "action": "back" })).says("hit a bug");
    client.call("view_frame", json!({})).has("source", "live");
}

#[test]
fn text_whose_typing_failed_is_in_no_recording() {
    let (mut client, _) = start(json!({}));
    client.refused("act", json!({ "action": "type", "text": "Zq-maybe-secret" }));
    client.call("stop_buffer", json!({ "keep": true }));
    let recording = std::fs::read_to_string(client.path(".afterimage/buffers/b1/recording.json")).unwrap();
    assert!(recording.contains("typed") && !recording.contains("Zq-"), "{recording}");
}

#[test]
fn what_an_adapter_cannot_do_is_said() {
    let (mut client, _) = start(json!({}));
    client.refused("list_elements", json!({})).says("no list of elements");
    client.verify(json!({ "wait_text": "Saved", "timeout_ms": 0 })).has("text_status", "unavailable");
}

#[test]
fn an_outside_adapter_reports_text_coverage_and_requests() {
    let (mut client, sink) = start(json!({}));
    let now = |text: &str| json!({ "wait_text": text, "timeout_ms": 0 });
    sink.keeps_text_history();
    sink.send(Observation::RequestStarted { id: "1".into(), name: "POST /save".into() });
    sink.text_shown(Moment::now(), 1, TextLine::new("Saved", None));
    sink.frame(Moment::now(), screen(Some(GREEN)));
    client.verify(now("Saved")).has("text_status", "appeared").says("POST /save").has("settled", false);
    sink.send(Observation::Unread(1, Unread::new(None, Moment::now(), "The map has no text.")));
    client.verify(now("Failed")).has("text_status", "unavailable").says("The map has no text.");
}

#[test]
fn a_gap_and_sampling_qualify_a_no() {
    let (mut client, sink) = start(json!({}));
    let quiet = client.verify(json!({ "timeout_ms": 0 }));
    assert!(!quiet.says("captured before the mark").warns("gap"));
    sink.gap(Moment::now() - Duration::from_millis(700), "the cable was out");
    assert!(
        client
            .verify(json!({ "timeout_ms": 0 }))
            .says("nothing changed")
            .says("a gap of 70")
            .says("the cable was out")
            .warns("gap")
    );
    sink.sampling(Sampling::Every(Duration::from_millis(150)));
    client.verify(json!({ "timeout_ms": 0 })).says("samples every 150 ms");
    // A span is as coarse as its coarsest part.
    sink.sampling(Sampling::Every(Duration::from_millis(30)));
    client.verify(json!({ "timeout_ms": 0 })).says("samples every 150 ms");
    client.call("mark_action", json!({}));
    client.verify(json!({ "timeout_ms": 0 })).says("samples every 30 ms");
}

#[test]
fn a_blank_frame_is_called_blank() {
    let (mut client, sink) = start(json!({}));
    sink.frame(Moment::now(), Picture::raw(Pixels::new(Size::new(640, 360), vec![0; 640 * 360 * 3]).unwrap()));
    assert!(client.verify(json!({})).says("The frame is blank").warns("blank"));
}

#[test]
fn an_evicted_start_is_admitted() {
    let (mut client, sink) = start(json!({ "retention_ms": 100 }));
    let mut colors = [Some(GREEN), None].into_iter().cycle();
    wait_until("the start is evicted", || {
        sink.frame(Moment::now(), screen(colors.next().unwrap()));
        client.verify(json!({ "timeout_ms": 0, "max_images": 0 })).warns("evicted")
    });
    client.verify(json!({})).says("The span's start was evicted");
}

#[test]
fn frames_count_by_their_time_of_capture_not_of_arrival() {
    let (mut client, sink) = start(json!({}));
    let first = Moment::now();
    client.verify(json!({ "timeout_ms": 100 }));
    let (second, plain, green) = (Moment::now(), screen(None), screen(Some(GREEN)));
    sink.frame(second, plain);
    sink.frame(first, green);
    client.verify(json!({})).shows(&[Some(GREEN), None]);

    let before_the_mark = Moment::now();
    client.call("mark_action", json!({}));
    sink.frame(before_the_mark, screen(Some(RED)));
    client.verify(json!({ "timeout_ms": 300 })).has("changed", false).says("captured before the mark");
}

#[test]
fn a_flood_of_frames_is_thinned_said_and_ends_on_its_last() {
    let (mut client, sink) = start(json!({}));
    // A coarse clock gives them all one time.
    let (frames, at) = ([screen(None), screen(Some(RED))], Moment::now());
    (0..2000).for_each(|index| sink.frame(at, frames[index % 2].clone()));
    sink.frame(at, screen(Some(GREEN)));
    let reply = client.verify(json!({}));
    assert_eq!(reply.says("faster than they could be decoded").messages().last(), Some(&Some(GREEN)));
}

#[test]
fn a_broken_image_is_never_sent() {
    let (mut client, sink) = start(json!({}));
    for bytes in [&b""[..], b"<svg/>", b"\xff\xd8\xff\xe0 cut off"] {
        sink.frame(Moment::now(), Picture::encoded(bytes.to_vec()));
    }
    client.call("view_frame", json!({})).shows(&[None]);
    assert!(client.verify(json!({ "timeout_ms": 0 })).says("unreadable").warns("gap"));
}

#[test]
fn a_long_wait_reports_progress_blocks_nothing_and_can_be_cancelled() {
    let (mut client, sink) = start(json!({}));
    let wait = json!({ "name": "verify_from_buffer", "arguments": { "timeout_ms": 45_000, "expected": "never" }, "_meta": { "progressToken": 7 } });
    let id = client.send("tools/call", wait);
    assert_eq!(client.receive(|message| message["method"] == "notifications/progress")["params"]["progressToken"], 7);
    client.notify("notifications/cancelled", json!({ "requestId": id }));
    client.call("view_frame", json!({}));
    sink.frame(Moment::now(), screen(Some(GREEN)));
    client.verify(json!({ "expected": "the only check" })).has("check", "c1");
    assert!(!client.inbox.iter().any(|message| message["id"] == id));
}
