//! Clips in real players, and the proof that is made of them.

use std::fs;
use std::process::Command;

use image::RgbImage;
use serde_json::json;

use crate::harness::{Client, GREEN, RED, Site, on_page, share_of};

const AMBER: [u8; 3] = [255, 196, 61];
/// An error for one frame, and then a toast.
const APP: &str = "<h1>Orders</h1><button id=save>Save</button><script>save.onclick = () => {
      const error = say('Not saved yet');
      error.style.cssText = 'position:fixed;left:30px;top:300px;width:300px;height:56px;color:#fff;background:#d81b1b';
      setTimeout(() => { error.remove(); toast('Saved', 1200) }, 120) }</script>";

/// As ffmpeg decodes it, ten to a second.
fn frames(client: &Client, file: &str, (width, height): (u32, u32)) -> Vec<RgbImage> {
    let mut command = Command::new("ffmpeg");
    command
        .args(["-v", "error", "-i"])
        .arg(client.path(file))
        .args("-vf fps=10 -f rawvideo -pix_fmt rgb24 -".split(' '));
    let output = command.output().expect("ffmpeg is installed");
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    let frame = |bytes: &[u8]| RgbImage::from_vec(width, height, bytes.to_vec()).unwrap();
    output.stdout.chunks((width * height * 3) as usize).map(frame).collect()
}

fn is_pink(&image::Rgb([red, green, blue]): &image::Rgb<u8>) -> bool {
    red > 200 && green < 110 && blue > 140
}

fn tenths_with(frames: &[RgbImage], color: [u8; 3], pixels: u32) -> usize {
    frames.iter().filter(|frame| share_of(frame, color, pixels) > 1.0).count()
}

/// Plays the page's last video to its end.
#[track_caller]
fn assert_plays(client: &mut Client, width: u32) {
    let script =
        "const video = [...document.querySelectorAll('video')].pop(); video.muted = true; video.playbackRate = 4;
        await video.play(); await new Promise((resolve) => (video.onended = resolve)); return video.videoWidth";
    client.call("evaluate", json!({ "script": script })).has("value", width);
}

#[test]
fn a_clip_keeps_time_holds_a_flash_shows_the_click_and_plays_everywhere() {
    let (mut client, _site) = on_page(APP);
    let told = client.call(
        "native_click",
        json!({ "element": "Save", "wait_text_gone": "Saved", "wait_text": "Saved", "settle_ms": 1600 }),
    );
    let toast = told.passing().last().unwrap()["duration_ms"].as_u64().unwrap() as usize / 100;
    for file in ["clip.mp4", "out/clip.GIF"] {
        let saved = client.call("save_clip", json!({ "path": file }));
        let frames = frames(&client, file, (1280, 750));
        assert!(frames.len().abs_diff(saved.data["duration_ms"].as_u64().unwrap() as usize / 100) <= 2, "{file}");
        assert!(tenths_with(&frames, GREEN, 12_000).abs_diff(toast) <= 2, "{file}");
        assert!(frames.iter().any(|frame| frame.pixels().any(is_pink)), "{file} shows the click");
        // On a busy machine the error may last long enough to be seen as it is.
        let held = saved.data["held"].as_array().unwrap().len();
        assert!(tenths_with(&frames, AMBER, 4000).abs_diff(held * 10) <= held, "{file}");
        assert!(tenths_with(&frames, RED, 12_000) >= if held > 0 { 9 } else { 3 }, "{file}");

        let before = fs::read(client.path(file)).unwrap();
        client.refused("save_clip", json!({ "path": file })).says("exists");
        assert_eq!(fs::read(client.path(file)).unwrap(), before);
    }
    client
        .call("save_clip", json!({ "path": "part.mp4", "region": [941, 70, 321, 101], "span_ms": 1000 }))
        .says("360x162");
    client.refused("save_clip", json!({ "path": "clip.avi" })).says(".mp4 or .gif");
    client.refused("save_clip", json!({ "path": "long.mp4", "span_ms": 500_000 })).says("longer than 120 s");
    client.call("stop_buffer", json!({}));

    client.put("player.html", "<h1>Clip</h1><video src=clip.mp4></video>");
    for browser in ["chromium", "firefox"] {
        client.call("start_buffer", json!({ "target": "player.html", "browser": browser }));
        assert_plays(&mut client, 1280);
        client.call("stop_buffer", json!({}));
    }
}

#[test]
fn a_failed_test_keeps_a_clip_of_its_last_steps() {
    let (client, site) = (Client::start(), Site::start());
    let steps = "[{tap: Save}, {verify_contains: Saved}, {verify_element: Receipt, timeout: 300ms}]";
    client.put("a.yaml", format!("config: {{target: '{}'}}\ntests: [{{name: saves, steps: {steps}}}]", site.page(APP)));
    let (code, printed, errors) = client.run(&["run", "a.yaml"]);
    assert_eq!(code, 1, "{printed}{errors}");
    let clip = printed.lines().find_map(|line| line.trim().strip_prefix("Clip of its last steps: ")).expect(&printed);
    assert!(tenths_with(&frames(&client, clip, (1280, 750)), GREEN, 12_000) > 0);
    assert!(fs::read_to_string(client.path("reports/a.html")).unwrap().contains("<video src=\"data:video/mp4"));
}

#[test]
fn a_fix_is_one_entry_that_opens_on_the_named_frame_and_fits_a_pull_request() {
    const HOSTILE: &str = "No [error](http://x) <img src=x> | *shows* @team";
    let (mut client, _site) = on_page(APP);
    client.verify(json!({ "expected": "It loads", "timeout_ms": 0 }));
    let check = json!({ "element": "Save", "expected": HOSTILE, "wait_text": "Saved", "wait_text_gone": "Saved" });
    let toast =
        client.call("native_click", check.clone()).passing().last().unwrap()["frame"].as_str().unwrap().to_owned();
    let verdicts = json!([{ "id": "c1", "status": "fail" }, { "id": "c2", "status": "fail", "evidence": format!("Late, in {toast}.") }]);
    client.call("record_verdicts", json!({ "verdicts": verdicts }));
    client.call("native_click", check);
    client.call("stop_buffer", json!({}));
    client.judge("c3", "pass");

    let (code, printed, _) = client.run(&["report", "--only", "c2", "--markdown", "proof", "--out", "proof.html"]);
    assert!(code == 0 && printed.contains("Left out: 0 passed, 1 failed"), "{printed}");
    let markdown = fs::read_to_string(client.path("proof/report.md")).unwrap();
    let (mut text, mut files) = (String::new(), Vec::new());
    for event in pulldown_cmark::Parser::new_ext(&markdown, pulldown_cmark::Options::ENABLE_TABLES) {
        use pulldown_cmark::{Event, Tag};
        match event {
            Event::Text(part) => text += &part.replace('\u{2060}', ""),
            Event::Start(Tag::Image { dest_url, .. } | Tag::Link { dest_url, .. }) => files.push(dest_url.to_string()),
            Event::InlineHtml(html) => panic!("{html}"),
            _ => {}
        }
    }
    assert!(text.contains(&format!("Fixed: {HOSTILE}")) && !text.contains("It loads"), "{markdown}");
    assert_eq!(files.len(), 6, "a frame, a GIF and an MP4, before and after: {files:?}");
    assert!(files.iter().all(|file| client.path("proof").join(file).is_file()), "{files:?}");
    assert!(share_of(&image::open(client.path("proof").join(&files[0])).unwrap().into_rgb8(), GREEN, 12_000) > 1.0);

    client.call("start_buffer", json!({ "target": "proof.html" }));
    let script = "[document.querySelector('h1').innerText, document.querySelectorAll('.card').length, \
        document.querySelector('[name=c2]:checked + label').innerText]";
    client.call("evaluate", json!({ "script": script })).says("1 passed, 1 after a fix").says(",1,").says(&toast);
    client.click("css=[for=c3-clip]");
    assert_plays(&mut client, 1280);

    let whole = fs::read(client.path(".afterimage/reports/report.xml")).unwrap();
    assert!(client.run(&["report", "--only", "c1", "--markdown", "proof"]).1.contains("picked.html"));
    assert_eq!(fs::read(client.path(".afterimage/reports/report.xml")).unwrap(), whole);
    assert!(files.iter().all(|file| !client.path("proof").join(file).exists()), "an earlier report's files go");

    client.put("mine/report.md", "My notes");
    assert_eq!(client.run(&["report", "--markdown", "mine"]).0, 2);
    assert_eq!(fs::read_to_string(client.path("mine/report.md")).unwrap(), "My notes");
    assert_eq!(client.run(&["report", "--markdown", "proof"]).0, 1);
    let (code, _, errors) = client.run(&["report", "--only", "c1,c9"]);
    assert!(
        code == 2 && errors.contains("no c9") && client.path(".afterimage/reports/report.html").exists(),
        "{errors}"
    );
    client.judge("c1", "pass");
    assert!(!client.path(".afterimage/reports/picked.xml").exists(), "a new verdict outdates it");
}
