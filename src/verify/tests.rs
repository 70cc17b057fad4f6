//! Verifies as data: a scripted timeline, a request, and a clock that the test turns.

use super::{Next, Verification, VerifyRequest, Wait, describe, evaluate};
use crate::model::{
    Event, EventKind, FindingKind, FrameId, Gap, Interval, Moment, Picture, Pixels, Rect, Sampling, Size, Source,
    TextLine, Unread, VerifyOptions, ms,
};
use crate::timeline::tiles::FrameFingerprint;
use crate::timeline::{
    DecodedFrame, Entry, Identity, Input, Limits, Mark, MarkId, Observation, Origin, Probe, Timeline,
};

const SIZE: Size = Size::new(320, 240);
const TOAST: Rect = Rect { x: 160, y: 32, width: 128, height: 48 };
/// How long the buffer has run before the mark.
const LEAD: i64 = 20_000;

/// `millis` count from the mark.
fn at(millis: i64) -> Moment {
    Moment::default() + ms((LEAD + millis) as u64)
}

enum Step {
    /// A page with a dark heading, and a box of this grey if there is one.
    Frame(Option<u8>),
    Report(Observation),
}

/// What a source reports, and when.
struct Script {
    steps: Vec<(i64, Step)>,
    probe: Probe,
}

fn page() -> Script {
    Script { steps: vec![(-LEAD, Step::Frame(None))], probe: Probe::default() }.report(-LEAD, Observation::TextHistory)
}

fn frame(id: u64, toast: Option<u8>) -> DecodedFrame {
    let level = |x: u32, y: u32| match toast {
        Some(grey) if TOAST.encloses(Rect::new(x as i32, y as i32, 1, 1)) => grey,
        _ if y < 16 && x % 8 < 4 => 0,
        _ => 255,
    };
    let pixels =
        Pixels::from_image(image::RgbImage::from_fn(SIZE.width, SIZE.height, |x, y| image::Rgb([level(x, y); 3])));
    let (tiles, picture) = (FrameFingerprint::of(&pixels), Picture::raw(pixels));
    DecodedFrame { id: FrameId(id), hash: picture.fingerprint(), picture, pixels: None, tiles }
}

impl Script {
    fn report(mut self, millis: i64, observation: Observation) -> Self {
        self.steps.push((millis, Step::Report(observation)));
        self
    }

    fn draw(mut self, millis: i64, toast: Option<u8>) -> Self {
        self.steps.push((millis, Step::Frame(toast)));
        self
    }

    fn write(self, millis: i64, text: &str) -> Self {
        self.report(millis, Observation::TextShown(at(millis), 1, TextLine::new(text, Some(TOAST))))
    }

    fn show(self, millis: i64, text: &str) -> Self {
        self.write(millis, text).draw(millis + 10, Some(60))
    }

    fn hide(self, millis: i64) -> Self {
        self.report(millis, Observation::TextGone(at(millis), 1)).draw(millis + 10, None)
    }

    fn request(self, from: i64, to: i64) -> Self {
        self.report(from, Observation::RequestStarted { id: "1".into(), name: "POST /save".into() })
            .report(to, Observation::RequestEnded("1".into()))
    }

    /// Verifies as the live loop does, from `called` on. Also returns when the answer came.
    fn verify_at(mut self, called: i64, options: VerifyOptions) -> (Verification, i64) {
        let identity = Identity { name: "b".into(), started: at(-LEAD), ..Identity::default() };
        let mut timeline = Timeline::new(identity, Limits::default());
        let origin = Origin::Ours { buffer: "b".into(), input: Input::Other };
        let mark = Mark { id: MarkId::Number(1), label: "click".into(), at: at(0), done: at(0), origin };
        let request = VerifyRequest { options: VerifyOptions { called: at(called), ..options }, mark, region: None };
        self.steps.sort_by_key(|(millis, _)| *millis);
        let (mut steps, mut now) = (self.steps.into_iter().zip(1..).peekable(), at(called));
        let mut wait = Wait::new(&request, timeline.state.identity.kind, true, now);
        loop {
            while let Some(((millis, step), id)) = steps.next_if(|((millis, _), _)| at(*millis) <= now) {
                match step {
                    Step::Frame(toast) => timeline.add_frame(at(millis), at(millis), Some(frame(id, toast))),
                    Step::Report(observation) => timeline.add(at(millis), Entry::Observed(observation)),
                }
            }
            wait.begin_round(now);
            let snapshot = timeline.snapshot(at(0), now, self.probe.clone()).unwrap();
            let outcome = evaluate(&snapshot, &request);
            match wait.next(&outcome.progress, now) {
                Next::Done => return (describe(&snapshot, &request, &outcome).unwrap(), now.millis_after(at(0))),
                Next::Confirm => {}
                Next::WaitUntil(next) => now = next,
            }
        }
    }

    fn verify(self, options: VerifyOptions) -> (Verification, i64) {
        self.verify_at(0, options)
    }
}

fn plain() -> VerifyOptions {
    VerifyOptions { max_images: 0, ..VerifyOptions::default() }
}

fn awaiting(text: &str) -> VerifyOptions {
    VerifyOptions { wait_text: Some(text.into()), ..plain() }
}

/// The times may be late by one round.
#[track_caller]
fn ends((answer, millis): (Verification, i64), due: i64, settled: bool, timed_out: bool) -> Verification {
    assert!((due..=due + 100).contains(&millis), "it ended at {millis} ms");
    assert_eq!((answer.settled, answer.timed_out), (settled, timed_out));
    answer
}

#[test]
fn a_wait_ends_once_a_change_has_settled() {
    ends(page().show(100, "Saved").verify(plain()), 410, true, false);
    ends(page().show(2500, "Saved").verify(plain()), 2810, true, false);
    ends(page().show(100, "Saved").verify(VerifyOptions { settle: ms(1000), ..plain() }), 1110, true, false);
    ends(page().show(100, "Saved").hide(600).verify_at(5000, plain()), 5000, true, false);
}

#[test]
fn without_a_change_it_waits_from_the_action_and_not_from_the_call() {
    assert_eq!(ends(page().verify(plain()), 3000, false, true).last_change, None);
    ends(page().verify_at(8000, plain()), 8000, false, true);
    ends(page().verify(VerifyOptions { timeout: Some(ms(500)), ..plain() }), 500, false, true);
}

#[test]
fn a_pending_request_holds_up_a_still_screen() {
    ends(page().show(50, "Saved").request(20, 1500).verify(plain()), 1620, true, false);
    let answer = ends(page().show(50, "Saving").request(20, 9000).verify(plain()), 3000, false, true);
    assert_eq!(answer.pending, ["POST /save"]);
}

#[test]
fn motion_is_not_settled_until_it_is_known_to_loop() {
    let moving =
        |steps| (0..steps).fold(page(), |script, step| script.draw(step * 50 + 10, Some((step * 37 % 200) as u8)));
    let within = |millis| VerifyOptions { timeout: Some(ms(millis)), ..plain() };
    assert!(
        ends(moving(200).verify(within(2000)), 2000, false, true).still_moving.is_some_and(|area| area.overlaps(TOAST))
    );
    assert!(ends(moving(200).verify(plain()), 2800, true, false).loops[0].place.overlaps(TOAST));
    assert!(ends(moving(100).verify(within(9000)), 5260, true, false).loops.is_empty());
}

#[test]
fn a_socket_message_and_a_busy_sign_are_waited_for_within_a_limit() {
    let sent =
        || page().show(50, "Saved").report(20, Observation::MessageSent { id: "1".into(), name: "WebSocket".into() });
    ends(sent().report(1000, Observation::RequestEnded("1".into())).verify(plain()), 1700, true, false);
    ends(sent().verify(plain()), 2020, true, false);
    ends(page().show(50, "Saving…").hide(1500).verify(plain()), 1810, true, false);
    assert!(ends(page().show(50, "Saving…").verify(plain()), 3000, false, true).busy_sign.is_some());
    ends(page().show(50, "Saving…").verify(awaiting("Saving")), 360, true, false);
    ends(page().show(50, "Saving…").verify_at(11_000, plain()), 11_000, true, false);
}

#[test]
fn a_slow_beat_is_no_change_but_a_turn_out_of_time_is() {
    let carousel = |turns: &[i64]| {
        let script = turns
            .iter()
            .zip([40, 120, 200].into_iter().cycle())
            .fold(page(), |script, (&at, grey)| script.draw(at, Some(grey)));
        script.verify(plain()).0.last_change.map(|at| at.millis_after(self::at(0)))
    };
    assert_eq!(carousel(&[-10_500, -6500, -2500, 1500]), None);
    assert_eq!(carousel(&[-10_500, -6500, -2500, 400]), Some(400));
    assert_eq!(carousel(&[-6500, -2500, 1500]), Some(1500));
    assert_eq!(carousel(&[-14_000, -6500, -2500, 1500]), Some(1500));
}

#[test]
fn a_series_names_the_value_that_stands_out() {
    let values = ["$40", "$50", "$0", "$55", "$60"].into_iter().zip(0..);
    let script = values.fold(page(), |script, (value, step)| {
        script.write(step * 500 + 10, value).draw(step * 500 + 20, Some(step as u8 * 40))
    });
    assert_eq!(script.verify_at(4000, plain()).0.entries[0].text, ["$40", "$0", "$60"]);
}

#[test]
fn a_dialog_or_a_lost_source_ends_any_wait() {
    let dialog = page().report(200, Observation::Dialog(Some("Sure?".into())));
    let dialog = dialog.report(200, Observation::Event(Event::new(at(200), EventKind::Dialog, "Sure?")));
    ends(dialog.verify(awaiting("Saved")), 200, true, false);
    let lost = page().report(200, Observation::Source(Source::Lost("it closed".into())));
    let answer = ends(lost.verify(awaiting("Saved")), 200, false, false);
    assert_eq!(answer.text.unwrap().1.status(), "unavailable");
}

#[test]
fn a_text_is_waited_for_and_told_from_an_old_an_unpainted_and_a_negated_one() {
    let canvas = Observation::Unread(7, Unread::new(None, at(0), "A canvas."));
    for (script, status, due) in [
        (page().show(5000, "Saved"), "appeared", 5310),
        (page().show(100, "Saved").hide(150), "appeared", 460),
        (page().show(-5000, "Saved"), "already_present", 3000),
        (page().show(-5000, "Saved").hide(-100), "absent", 10_000),
        (page().write(100, "Saved"), "absent", 10_000),
        (page().show(100, "Not saved"), "unavailable", 3100),
        (page().report(0, canvas), "unavailable", 10_000),
    ] {
        let (answer, millis) = script.verify(awaiting("Saved"));
        assert_eq!(answer.text.unwrap().1.status(), status, "due at {due}");
        assert!((due..=due + 100).contains(&millis), "{status} at {millis} ms, not {due}");
    }
}

#[test]
fn gone_is_told_from_never_there() {
    for (script, status) in [
        (page().show(100, "Saving").hide(4000), "gone"),
        (page().show(-5000, "Saving").hide(100), "gone"),
        (page().show(100, "Saving"), "still_there"),
        (page().show(100, "Other"), "never_there"),
    ] {
        let (answer, _) = script.verify(VerifyOptions { wait_text_gone: Some("Saving".into()), ..plain() });
        assert_eq!(answer.text_gone.unwrap().1.status(), status);
    }
}

#[test]
fn what_may_have_been_missed_is_a_warning() {
    let gap = |from, to| Observation::Gap(Gap { during: Interval::new(at(from), at(to)), reason: "a stall".into() });
    let silent = Probe { silence: Some("It hangs.".into()), ..Probe::default() };
    for (script, expected) in [
        (page().show(100, "Saved"), &[][..]),
        (page().report(900, gap(100, 900)), &["gap"]),
        (page().report(-900, gap(-1500, -900)), &[]),
        (page().report(-100, Observation::Sampling(Sampling::Every(ms(250)))), &["gap"]),
        (Script { probe: silent, ..page() }, &["gap"]),
        (page().report(10, Observation::BlackedOut(Some("It is secure.".into()))), &["blank"]),
        (page().show(-3000, "Saved").hide(-2000), &["late_mark"]),
        (page().show(-15_000, "Saved").hide(-14_000), &[]),
    ] {
        assert_eq!(script.verify(plain()).0.warning_codes(), expected);
    }
}

#[test]
fn a_target_that_does_not_answer_has_not_settled() {
    let probe = Probe { silence: Some("It hangs.".into()), ..Probe::default() };
    ends(Script { probe, ..page().show(100, "Saving") }.verify(plain()), 3000, false, true);
}

/// A write to /save, with its body's hash and its status.
fn write(script: Script, id: &str, (from, to): (i64, i64), body: u32, status: u16) -> Script {
    let name = "POST http://shop.test/save";
    let script = script
        .report(from, Observation::RequestStarted { id: id.into(), name: name.into() })
        .report(from, Observation::RequestBody(id.into(), body))
        .report(to, Observation::RequestStatus(id.into(), status))
        .report(to, Observation::RequestEnded(id.into()));
    let failure = Event::new(at(to), EventKind::RequestFailed, format!("{status} {name}"));
    if status >= 400 { script.report(to, Observation::Event(failure)) } else { script }
}

#[test]
fn a_glitch_is_named_and_its_healthy_twin_is_not() {
    use FindingKind::{Duplicate, Error, Flash, Reverted, Stuck};
    let twice = |first: u16, (from, body)| write(write(page(), "1", (10, 200), 7, first), "2", (from, 400), body, 200);
    let status = |steps: &[(i64, &str, u8)]| {
        steps.iter().fold(page(), |script, &(at, text, grey)| script.write(at, text).draw(at + 10, Some(grey)))
    };
    let cases: [(Script, &[FindingKind]); 12] = [
        (page().show(100, "No orders yet").hide(300), &[Flash]),
        (page().show(100, "No orders yet").hide(1500), &[]),
        (page().show(100, "Loading…").hide(300), &[]),
        (write(page(), "1", (10, 200), 7, 500).show(220, "Saved"), &[Error]),
        (write(page(), "1", (10, 200), 7, 200).show(220, "Saved"), &[]),
        (twice(200, (20, 7)), &[Duplicate]),
        (twice(200, (20, 8)), &[]),
        (twice(503, (250, 7)), &[Error]),
        (status(&[(-9000, "Unpaid", 60), (50, "Paid", 160), (900, "Unpaid", 60)]), &[Reverted]),
        (status(&[(-9000, "Unpaid", 60), (50, "Paid", 160)]), &[]),
        (page().show(50, "Saving…"), &[Stuck]),
        (page().show(50, "Saving…").request(20, 9000), &[]),
    ];
    for (index, (script, expected)) in cases.into_iter().enumerate() {
        let found: Vec<FindingKind> = script.verify_at(6000, plain()).0.findings.iter().map(|one| one.kind).collect();
        assert_eq!(found, expected, "case {index}");
    }
}

#[test]
fn the_response_is_the_first_change_and_not_the_last() {
    let response = |script: Script| script.verify_at(4000, plain()).0.response;
    assert_eq!(response(page().show(240, "Saved").hide(2000)), Some(ms(250)));
    assert_eq!(response(page()), None);
}
