//! Scenes, with times in ms. No browser, no clock.

mod scene;

use self::scene::*;
use super::*;
use crate::model::{Pixels, Rect, Sampling, Size, TextLine, TextSpan, ms};
use crate::timeline::tiles::{FrameFingerprint, TileHistory};

fn describe(state: &State) -> String {
    let notes = [
        (state.kind == Kind::Moving, " moving"),
        (state.kind == Kind::Emptied, " emptied"),
        (state.is_repeat, " again"),
        (state.began_earlier, " earlier"),
    ];
    let notes: String = notes.iter().filter(|note| note.0).map(|note| note.1).collect();
    format!(
        "+{} for {} at {}{notes}",
        state.during.start.millis_after(at(MARK)),
        state.during.length().as_millis(),
        state.region
    )
}

#[track_caller]
fn check(scene: Scene, expected: &[&str]) {
    let candidates = || scene.analysis().candidates(&scene, &Reports::default());
    let why = || {
        candidates()
            .iter()
            .map(|(one, fate)| format!("\n{}: {fate:?}, {:?}", describe(&one.state), one.score))
            .collect::<String>()
    };
    assert_eq!(scene.states().iter().map(describe).collect::<Vec<_>>(), expected, "{}", why());
}

/// There is one state, and the frame chosen for it has all of [`TOAST`] as it is at rest.
#[track_caller]
fn check_fully_drawn(scene: Scene) {
    let states = scene.states();
    assert_eq!(states.len(), 1, "{:?}", states.iter().map(describe).collect::<Vec<_>>());
    let (shown, at_rest) = (scene.pixels(states[0].whole.middle()).unwrap(), Scene::new(0).toast(0..1).draw(MARK));
    let toast = |pixels: &Pixels| image::imageops::crop_imm(pixels.image(), 400, 20, 200, 56).to_image();
    assert!(toast(&shown) == toast(&at_rest), "{}", describe(&states[0]));
    assert!(crop_around(&shown, states[0].region).encloses(TOAST), "{}", describe(&states[0]));
}

#[track_caller]
fn check_unchanged(scene: Scene) {
    assert_eq!(scene.analysis().last_change(), None);
    check(scene, &[]);
}

#[test]
fn a_bar_that_creeps_along_the_top_is_one_state() {
    let creep = |canvas: &mut Canvas, time: u64| canvas.fill(rect(0, 0, 100 + time as i32 / 300 * 120, 3), GREEN);
    let states = Scene::new(2500).with(100..1300, creep).states();
    assert_eq!(states.iter().map(|state| (state.kind, state.region.y)).collect::<Vec<_>>(), [(Kind::Moving, 0)]);
}

fn fading(canvas: &mut Canvas, part: f32) {
    let under = canvas.0.clone();
    canvas.message(TOAST, "Saved your order", GREEN);
    let rows = TOAST.y as usize * 640 * 3..TOAST.bottom() as usize * 640 * 3;
    for (level, under) in canvas.0[rows.clone()].iter_mut().zip(&under[rows]) {
        *level = (f32::from(*under) + (f32::from(*level) - f32::from(*under)) * part).round() as u8;
    }
}

fn sliding(canvas: &mut Canvas, part: f32) {
    canvas.message(Rect { x: TOAST.x + ((1.0 - part).powi(2) * 240.0) as i32, ..TOAST }, "Saved your order", GREEN);
}

#[test]
fn toasts_of_any_length() {
    check(Scene::new(3000).toast(440..2440), &["+440 for 2000 at 400,20 200x56"]);
    check(Scene::new(500).toast(40..100), &["+40 for 60 at 400,20 200x56"]);
    check(Scene::new(500).toast(40..60), &["+40 for 20 at 400,20 200x56"]);
}

#[test]
fn a_small_badge() {
    check(
        Scene::new(900).with(100..400, |canvas, _| canvas.fill(rect(500, 200, 18, 18), RED)),
        &["+100 for 300 at 500,200 20x20"],
    );
}

#[test]
fn fades_and_slides_come_once_and_fully_drawn() {
    for (length, ease) in [(1200, 300), (700, 300), (3000, 1200)] {
        check_fully_drawn(Scene::new(3600).eased(20..20 + length, ease, fading));
        check_fully_drawn(Scene::new(3600).eased(20..20 + length, ease, sliding));
    }
}

#[test]
fn a_stutter_in_a_transition_is_no_state() {
    for stall in [140..260, 140..440] {
        check_fully_drawn(Scene::new(2500).eased(20..2020, 500, sliding).stall(stall));
    }
    check_fully_drawn(Scene::new(2500).eased(20..2020, 500, fading).stall(140..440));
}

#[test]
fn what_fades_or_slides_in_and_stays_is_only_a_change() {
    for draw in [fading, sliding] {
        let scene = Scene::new(1500).eased(20..9000, 400, draw);
        assert!(scene.analysis().last_change().is_some());
        check(scene, &[]);
    }
}

#[test]
fn a_flash_that_never_holds_is_still_seen() {
    check(Scene::new(1000).eased(20..420, 200, fading), &["+40 for 380 at 400,16 208x64 moving"]);
}

#[test]
fn a_toast_beside_or_over_ambient_motion_is_the_only_state() {
    check_fully_drawn(Scene::new(1200).video(rect(0, 100, 400, 240)).toast(200..700));
    check_fully_drawn(Scene::new(1200).spinner(356, 28, -2000..9000).toast(200..260));
    check_fully_drawn(Scene::new(1200).video(SIZE.bounds()).toast(200..300));
    check_fully_drawn(Scene::new(1600).video(SIZE.bounds()).eased(20..1020, 200, fading));
}

#[test]
fn ambient_motion_is_no_change() {
    check_unchanged(Scene::new(1500).spinner(400, 200, -2000..9000));
    check_unchanged(Scene::new(1500).video(rect(0, 100, 400, 240)).stall(200..500));
    check_unchanged(
        Scene::new(1500).with(-2000..9000, |canvas, time| canvas.fill(rect(time as i32 / 6, 330, 30, 30), RED)),
    );
    let clock = |canvas: &mut Canvas, time: u64| canvas.write(500, 10, &format!("12:00:{:02}", time / 500 + 3), [0; 3]);
    check_unchanged(Scene::new(8000).with(-2000..99_000, clock));
}

#[test]
fn an_earlier_transition_does_not_make_the_screen_ambient() {
    let backdrop = |canvas: &mut Canvas, time: u64| canvas.blend(SIZE.bounds(), [0; 3], time.min(300) as f32 / 600.0);
    let scene =
        Scene::new(1200).spinner(400, 200, -2000..9000).with(-1500..9000, backdrop).eased(20..9000, 300, sliding);
    let analysis = scene.analysis();
    assert!(
        analysis.ambient().iter().all(|&region| rect(360, 160, 120, 120).encloses(region)),
        "{:?}",
        analysis.ambient()
    );
    assert!(analysis.last_change() >= Some(at(MARK + 280)));
}

#[test]
fn a_film_that_rests_and_cuts_is_no_change_but_a_toast_on_it_is() {
    let frame_source = |canvas: &mut Canvas, time: u64| {
        let mut random =
            fastrand::Rng::with_seed([0, 1, 2, 2, 3, 4, 4, 4, 5][(time.saturating_sub(1900) / 170) as usize % 9]);
        for (x, y) in (320..640).step_by(4).flat_map(|x| (0..240).step_by(4).map(move |y| (x, y))) {
            canvas.fill(rect(x, y, 4, 4), [random.u8(..); 3]);
        }
    };
    let scene = || {
        let mut scene = Scene::new(1400).with(-2000..9000, frame_source);
        scene.query.video_regions = vec![rect(320, 0, 320, 240)];
        scene
    };
    check_unchanged(scene());
    check_fully_drawn(scene().toast(140..1300));
}

#[test]
fn a_toast_on_the_beat_of_a_looping_animation_is_still_seen() {
    let waves = |canvas: &mut Canvas, time: u64| {
        for x in (0..640).step_by(16) {
            let phase = (time + x as u64 * 3) % 600;
            canvas.fill(rect(x, 0, 16, 368), [100 + phase.min(300).abs_diff(150) as u8 / 2; 3]);
        }
    };
    for start in [100, 300, 500] {
        check_fully_drawn(Scene::new(2400).with(-2000..9000, waves).toast(start..start + 600));
    }
}

#[test]
fn a_caret_is_no_change_even_if_it_is_new() {
    check_unchanged(
        Scene::new(2300)
            .with(20..9000, |canvas, time| canvas.fill(rect(501, 100, i32::from(time % 1000 < 500), 18), [0; 3])),
    );
}

#[test]
fn a_polled_caret_in_a_new_dialog_is_no_state_and_lets_it_settle() {
    let blink = |canvas: &mut Canvas, time: u64| canvas.fill(rect(581, 40, i32::from(time % 1060 < 530), 18), [0; 3]);
    let scene = Scene::new(3500).toast(50..9000).with(50..9000, blink).polled(150);
    assert!(scene.analysis().last_change().is_some_and(|last| last < at(MARK + 300)));
    check(scene, &[]);
}

#[test]
fn a_tile_that_a_spinner_grazes_once_a_turn_is_no_change() {
    let scene = |from: i64| {
        Scene::new(900).spinner(400, 200, -2000..9000).with(from..9000, |canvas, time| {
            if (300..400).contains(&(time % 1000)) {
                canvas.fill(rect(450, 210 + (time / 1000) as i32 * 4, 10, 4), [0; 3]);
            }
        })
    };
    assert!(scene(-2000).analysis().last_change().is_none());
    assert!(scene(0).analysis().last_change().is_some(), "one that is new");
}

#[test]
fn a_spinner_that_the_action_removes_is_a_change() {
    assert!(Scene::new(1200).spinner(400, 200, -2000..100).analysis().last_change().is_some());
}

#[test]
fn a_toast_that_stays_over_a_video_is_a_change() {
    assert_eq!(Scene::new(1000).video(SIZE.bounds()).toast(200..9000).analysis().last_change(), Some(at(MARK + 200)));
}

#[test]
fn the_same_short_toast_after_each_action_is_a_change_over_a_video() {
    let toasts = [-1700..-1400, -900..-600, 100..400].into_iter();
    let scene = toasts.fold(Scene::new(1000).video(SIZE.bounds()), |scene, during| {
        scene.message(rect(400, 20, 208, 56), "Saved", GREEN, during)
    });
    assert!(scene.after_marks(&[1000, 1800]).analysis().last_change().is_some());
}

#[test]
fn a_spinner_counts_once() {
    let states = Scene::new(3000).spinner(400, 200, 40..2040).toast(2040..2500).states();
    assert_eq!(states.len(), 2, "{:?}", states.iter().map(describe).collect::<Vec<_>>());
    assert!(
        states[0].region.grown(4).encloses(rect(400, 200, 40, 40)) && states[0].during.length() > ms(1900),
        "{}",
        describe(&states[0])
    );
}

#[test]
fn a_spinner_that_goes_on_is_still_moving() {
    assert!(
        Scene::new(2000)
            .spinner(400, 200, 40..9000)
            .analysis()
            .still_moving()
            .unwrap()
            .overlaps(rect(400, 200, 40, 40))
    );
}

#[test]
fn scrolling_is_no_state_and_hides_no_toast() {
    let smooth = |canvas: &mut Canvas, time: u64| canvas.page(time.min(1000) as i32 * 7 / 10);
    check(Scene::new(1500).with(20..9000, smooth), &[]);
    check(Scene::new(1500).with(20..9000, |canvas, time| canvas.page((time as i32 / 200 + 1).min(5) * 130)), &[]);
    check_fully_drawn(Scene::new(1500).with(20..9000, smooth).toast(200..600));
}

#[test]
fn a_banner_is_shown_without_the_page_that_it_pushed_down() {
    let banner = |canvas: &mut Canvas, _| {
        canvas.page(-50);
        canvas.message(rect(0, 0, 320, 48), "Could not save", RED);
    };
    check(Scene::new(1000).with(20..520, banner), &["+20 for 500 at 0,0 320x48"]);
}

#[test]
fn messages_in_one_place_and_in_three() {
    let scene = Scene::new(1500).toast(20..320).message(TOAST, "No luck", RED, 320..620);
    check(
        scene.message(TOAST, "Trying again", GREEN, 620..920),
        &["+20 for 300 at 400,20 200x56", "+320 for 300 at 400,20 200x56", "+620 for 300 at 400,20 200x56"],
    );
    let scene = Scene::new(1500).toast(20..900).message(rect(400, 288, 200, 56), "No luck", RED, 300..700);
    check(
        scene.message(rect(16, 144, 200, 56), "Trying again", GREEN, 500..600),
        &["+20 for 880 at 400,20 200x56", "+300 for 400 at 400,288 200x56", "+500 for 100 at 16,144 200x56"],
    );
}

#[test]
fn texts_one_digit_apart_are_two_whole_toasts() {
    let scene = Scene::new(1500).message(TOAST, "Saved 3 orders", GREEN, 20..520).message(
        TOAST,
        "Saved 8 orders",
        GREEN,
        520..1020,
    );
    check(scene, &["+20 for 500 at 400,20 200x56", "+520 for 500 at 400,20 200x56"]);
}

#[test]
fn a_brief_error_inside_a_dialog() {
    let dialog = |canvas: &mut Canvas, _| {
        canvas.blend(SIZE.bounds(), [0; 3], 0.4);
        canvas.message(rect(160, 80, 320, 200), "Edit the order", WHITE);
    };
    let scene =
        Scene::new(2500).with(20..2020, dialog).message(rect(176, 176, 200, 56), "Name is required", RED, 800..900);
    check(scene, &["+20 for 2000 at 136,64 368x248", "+800 for 100 at 176,176 200x56"]);
}

#[test]
fn a_progress_bar_is_one_state_and_its_error_another() {
    for step in [20, 140] {
        let bar = move |canvas: &mut Canvas, time: u64| {
            let percent = (time / step * step / 20) as i32;
            canvas.fill(rect(320, 200, 300, 16), [200; 3]);
            canvas.fill(rect(320, 200, percent * 3, 16), GREEN);
            canvas.write(320, 220, &format!("Uploading {percent}"), [0; 3]);
        };
        let states = Scene::new(2600)
            .with(20..1620, bar)
            .message(rect(320, 192, 200, 56), "Upload failed", RED, 1620..2020)
            .states();
        let described: Vec<String> = states.iter().map(describe).collect();
        assert!(described.len() == 2 && described[1].starts_with("+1620 for 400 at 320,192"), "{described:?}");
    }
}

#[test]
fn an_old_toast_is_no_state_but_one_that_comes_back_is() {
    check(Scene::new(1500).toast(-500..500), &[]);
    check(Scene::new(2000).toast(-500..300).toast(700..1200), &["+700 for 500 at 400,20 200x56"]);
    check(
        Scene::new(2000).toast(20..320).toast(700..1200),
        &["+20 for 300 at 400,20 200x56", "+700 for 500 at 400,20 200x56 again"],
    );
}

#[test]
fn a_toast_that_was_already_fading_in_is_labelled() {
    let states = Scene::new(2000).eased(-100..1400, 300, fading).states();
    assert!(states.len() == 1 && states[0].began_earlier);
}

#[test]
fn the_same_action_repeated_is_not_taken_for_a_blinking_light() {
    let mut scene = (-3..1).fold(Scene::new(600), |scene, round| scene.toast(round * 600 + 20..round * 600 + 320));
    scene.query.earlier_marks = vec![at(MARK - 600)];
    check(scene, &["+20 for 300 at 400,20 200x56"]);
}

/// A toast on a steady beat, after marks that lie these many ms before the last.
fn steady_toasts(earlier_marks: &[u64]) -> Scene {
    let mut scene = (-3..1).fold(Scene::new(600), |scene, round| scene.toast(round * 600 + 200..round * 600 + 500));
    scene.query.earlier_marks = earlier_marks.iter().map(|before| at(MARK - before)).collect();
    scene
}

#[test]
fn nor_is_one_whose_answer_takes_a_varying_time() {
    check(steady_toasts(&[450, 1050, 1800]), &["+200 for 300 at 400,20 200x56"]);
    check(steady_toasts(&[450, 650, 1050, 1800]), &["+200 for 300 at 400,20 200x56"]);
    // This one was blinking before any action.
    check_unchanged(steady_toasts(&[450]));
}

#[test]
fn nor_is_one_that_another_tool_does_at_some_time_after_a_mark() {
    let mut scene = steady_toasts(&[450]);
    scene.query.is_mark_loose = true;
    check(scene, &["+200 for 300 at 400,20 200x56"]);
}

#[test]
fn a_toast_whose_pixels_outlast_its_text_is_one_state() {
    let scene = Scene::new(1000).toast(40..400);
    let line = TextLine::new("Leaving", Some(TOAST));
    let texts = [TextSpan { line, shown: at(MARK + 30), gone: Some(at(MARK + 180)) }];
    let states = scene.analysis().states(&scene, &Reports { texts: &texts, ..Reports::default() });
    assert_eq!(states.iter().map(|state| state.text.concat()).collect::<Vec<_>>(), ["Leaving"]);
}

#[test]
fn a_control_s_looks_are_no_change_but_its_text_is() {
    let button = rect(420, 200, 120, 48);
    let scene = || Scene::new(1500).touching(button).message(button, "Save", [70; 3], -2000..9000);
    let hovered = move |canvas: &mut Canvas, _| {
        canvas.fill(button.grown(3), [20, 80, 220]);
        canvas.message(button, "Save", [130; 3]);
    };
    check_unchanged(scene().with(20..9000, hovered).message(button, "Save", [0; 3], 20..120));
    let copied = scene().with(20..9000, hovered).message(button, "Copied it", [130; 3], 20..720).states();
    assert!(copied.len() == 1 && button.grown(4).encloses(copied[0].region));
    assert_eq!(
        scene().message(button, "Save", [255, 120, 120], 20..620).states().len(),
        1,
        "a colour that goes by itself is a signal"
    );
}

#[test]
fn a_polled_source_shows_a_toast_caught_once() {
    check(Scene::new(1500).polled(150).toast(200..300), &["+250 for 150 at 400,20 200x56"]);
    check_unchanged(Scene::new(1500).polled(150).video(rect(0, 100, 400, 240)));
}

/// Every message is among the states, at its own time, and nothing else is.
#[test]
fn random_messages_beside_random_motion() {
    for seed in 0..24 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut scene = match seed % 3 {
            0 => Scene::new(2400),
            1 => Scene::new(2400).spinner(random.i32(0..200), random.i32(0..320), -2000..9000),
            _ => Scene::new(2400).video(rect(0, random.i32(0..200), 200, 160)),
        };
        let mut messages = Vec::new();
        for row in 0..random.i32(0..=3) {
            let area =
                rect(random.i32(290..380), row * 124 + random.i32(0..8), random.i32(140..240), random.i32(40..56));
            let start = (row as i64 * 30 + random.i64(1..10)) * 20;
            let during = start..start + random.i64(1..25) * 20;
            scene = scene.message(
                area,
                "Some message",
                [random.u8(..160), random.u8(..160), random.u8(..)],
                during.clone(),
            );
            messages.push((area, during));
        }
        let states = scene.states();
        assert_eq!(states.len(), messages.len(), "seed {seed}: {:?}", states.iter().map(describe).collect::<Vec<_>>());
        for (state, (area, during)) in states.iter().zip(&messages) {
            assert!(during.contains(&state.whole.middle().millis_after(at(MARK))), "seed {seed}: {}", describe(state));
            assert!(
                state.region.encloses(*area) && area.grown(12).encloses(state.region),
                "seed {seed}: {}",
                describe(state)
            );
        }
        assert_eq!(scene.analysis().last_change().is_some(), !messages.is_empty(), "seed {seed}");
    }
}

/// Whatever comes, in whatever size, the states lie within the span and the frame.
#[test]
fn random_frames_never_panic() {
    for seed in 0..300 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut history, mut time, mut size, mut rgb) = (TileHistory::default(), 0, Size::default(), Vec::new());
        for frame in 0..random.u32(1..60) {
            if frame == 0 || random.u8(..30) == 0 {
                size = Size::new(random.u32(1..90), random.u32(1..90));
                rgb = vec![255; size.area() as usize * 3];
            }
            let (a, b) = (random.usize(..rgb.len()), random.usize(..rgb.len()));
            let part = &mut rgb[a.min(b)..a.max(b)];
            if random.bool() {
                random.fill(part)
            } else {
                part.fill(random.u8(..))
            }
            time += [1, 16, 16, 50, 300][random.usize(..5)];
            history.push(at(time), FrameFingerprint::of(&Pixels::new(size, rgb.clone()).unwrap()), Sampling::Stream);
            if random.u8(..40) == 0 {
                history.forget_before(at(random.u64(..=time)));
            }
        }
        let (mark, now) = (at(random.u64(..=time)), at(time + random.u64(..900)));
        let controls = vec![Control { rect: rect(random.i32(-20..60), 5, 40, 30), at: mark }];
        let analysis = Analysis::of(&history, &Query { mark, now, controls, ..Query::default() });
        assert!(analysis.last_change().is_none_or(|last| last <= now), "seed {seed}");
        for state in analysis.states(&NoFrames, &Reports::default()) {
            assert!(state.during.end > mark && state.during.end <= now, "seed {seed}");
            assert!(!state.region.is_empty() && rect(0, 0, 90, 90).encloses(state.region), "seed {seed}");
        }
    }
}

#[test]
fn a_crop_has_room_and_cuts_no_line_of_the_state() {
    let pixels = Scene::new(0)
        .with(0..1, |canvas, _| canvas.write(300, 200, "The order was not saved because of 3 errors", [0; 3]))
        .draw(MARK);
    let crop = crop_around(&pixels, rect(580, 200, 8, 12));
    assert!(crop.encloses(rect(300, 200, 340, 12)) && crop.height >= 200 && SIZE.bounds().encloses(crop), "{crop}");
}
