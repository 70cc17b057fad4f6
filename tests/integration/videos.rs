//! Videos as people make them, and the traces and videos of the real Playwright.

use std::fs;
use std::io::Write;
use std::process::Command;

use serde_json::{Value, json};

use crate::harness::others::chromium;
use crate::harness::{Client, GREEN, RED, Site, node, share_of};

/// Rows like a list's, in grey.
const PAGE: &str = "color=white:s=640x360:r=30,drawgrid=w=44:h=22:t=3:c=gray,drawbox=y=0:h=110:t=fill:c=white";

/// A filter that shows a 300x56 message with stripes for words.
fn message(color: &str, from: f64, to: f64) -> String {
    let when = format!("t=fill:enable='gte(t,{from})*lt(t,{to})'");
    let stripes = (0..9).map(|n| format!(",drawbox=x={}:y=52:w=4:h=12:c=white:{when}", 330 + n * 13));
    format!(",drawbox=x=310:y=30:w=300:h=56:c={color}:{when}{}", stripes.collect::<String>())
}

#[track_caller]
fn ffmpeg(client: &Client, source: &str, arguments: &str) {
    let mut command = Command::new("ffmpeg");
    command.args(["-v", "error", "-f", "lavfi", "-i", source]).args(arguments.split_whitespace());
    assert!(command.current_dir(client.path("")).status().expect("ffmpeg is installed").success());
}

#[track_caller]
fn replay(client: &Client, file: &str) -> Vec<Value> {
    let (code, printed, errors) = client.run(&["replay", "--json", file]);
    assert_eq!(code, 0, "{errors}");
    serde_json::from_value(serde_json::from_str::<Value>(&printed).unwrap()["spans"].take()).unwrap()
}

/// Each passing state's start and length, in tenths of a second.
fn passing(spans: &[Value]) -> Vec<[i64; 2]> {
    let states =
        spans.iter().flat_map(|span| span["states"].as_array().unwrap()).filter(|state| state["current"] == false);
    states.map(|state| ["start_ms", "duration_ms"].map(|field| (state[field].as_i64().unwrap() + 50) / 100)).collect()
}

#[test]
fn a_toast_is_found_at_its_time_however_the_file_was_made() {
    let client = Client::start();
    let source = format!("{PAGE}{}", message("0x0a8f3c", 2.0, 3.0));
    let pointer =
        "-f lavfi -i color=black:s=12x19:r=30 -filter_complex overlay=x='20+min(t,1.5)*150':y='300-min(t,1.5)*90'";
    for (file, arguments) in [
        ("b-frames.mp4", "-pix_fmt yuv420p"),
        ("heavy.mp4", "-pix_fmt yuv420p -crf 36 -g 20"),
        ("variable.mkv", "-vf mpdecimate=max=50 -vsync vfr"),
        ("retina.MOV", "-vf scale=2560:1440 -preset ultrafast -pix_fmt yuv420p -colorspace bt709"),
        ("odd.webm", "-vf scale=641:361 -c:v libvpx -deadline realtime -b:v 1M"),
        ("sound.mp4", "-f lavfi -i sine -pix_fmt yuv420p"),
        ("late-start.mkv", "-output_ts_offset 7"),
        ("pointer.mp4", pointer),
        ("it's;$(x)é.gif", "-vf fps=10"),
    ] {
        ffmpeg(&client, &source, &format!("{arguments} -t 5 {file}"));
        let spans = replay(&client, file);
        assert_eq!(passing(&spans), [[20, 10]], "{file}: {spans:#?}");
        assert_eq!(spans[0]["findings"], json!([]), "{file}");
    }
}

#[test]
fn a_turned_video_is_upright_and_a_flash_is_named_with_a_players_time() {
    let mut client = Client::start();
    ffmpeg(
        &client,
        &format!("{PAGE}{}", message("0xd81b1b", 2.0, 2.1)),
        "-vf transpose=1 -pix_fmt yuv420p -t 4 side.mp4",
    );
    // ffmpeg writes a rotation in another way from version to version, so the track's matrix is set here.
    let mut file = fs::read(client.path("side.mp4")).unwrap();
    let matrix = file.windows(4).rposition(|name| name == b"tkhd").unwrap() + 44;
    let quarter_turn = [0, -0x10000, 0, 0x10000, 0].map(i32::to_be_bytes);
    file[matrix..][..20].copy_from_slice(quarter_turn.as_flattened());
    client.put("Screen Recording 1.02\u{202f}PM.mp4", file);

    let opened = client.call("start_buffer", json!({ "target": "Screen Recording 1.02 PM.mp4" }));
    opened.has("size", json!([640, 360])).has("duration_ms", 4000).says("Finding, flash at 0:02.00");
    let reply = client.verify(json!({ "expected": "No error flashes" }));
    reply.says("From 0:00.00 to 0:04.00").says("0:02.00 for 0.10 s").shows(&[Some(RED), None]);
    assert!(reply.passing()[0]["region"][0].as_i64() > Some(290), "{}", reply.text);
    client.call("view_frame", json!({ "frame": "f2050" })).says("at 0:02.05").shows(&[Some(RED)]);
    client.call("view_frame", json!({ "frame": "f2100" })).shows(&[None]);
    client.refused("view_frame", json!({ "frame": "f9000" })).says("never existed");
    client.refused("native_click", json!({ "x": 1, "y": 1 })).says("takes no action");
}

#[test]
fn a_long_video_is_told_by_scenes_and_pages_and_any_part_is_read_again() {
    let mut client = Client::start();
    let other_page = ",drawbox=t=fill:c=0x202060:enable='between(t,30,100)'";
    let source = format!("{PAGE}{other_page}{}{}", message("0x0a8f3c", 5.0, 6.0), message("0xd81b1b", 72.0, 73.0));
    ffmpeg(&client, &source.replace("r=30", "r=10"), "-preset ultrafast -pix_fmt yuv420p -g 70 -t 150 long.mp4");
    let opened = client.call("start_buffer", json!({ "target": "long.mp4" }));
    opened.says("2:30.00 long").says("0:05.00 for 1.00 s").says("1:12.00 for 1.00 s").says("m3  0:29.80");
    assert_eq!(opened.files.len(), 2, "the last frame, and a sheet of the scenes");

    client
        .verify(json!({ "since": "m2" }))
        .has("next", "m3")
        .has("response_ms", Value::Null)
        .shows(&[Some(GREEN), None]);
    client.verify(json!({ "since": "1:10", "span_ms": 5000 })).has("to_ms", 75_000).shows(&[Some(RED), None]);
    client.verify(json!({ "max_images": 0 })).has("next", "1:00.00").says("goes on to 2:30.00");
    client.verify(json!({ "since": "2:00" })).has("next", Value::Null).has("changed", false);
    client.call("view_frame", json!({ "frame": "f5500" })).shows(&[Some(GREEN)]);
    client.refused("verify_from_buffer", json!({ "since": "3:00" })).says("ends before");
    client.call("save_clip", json!({ "path": "part.mp4", "since": "1:10", "span_ms": 5000 }));
    assert_eq!(passing(&replay(&client, "part.mp4")), [[20, 10]]);
}

#[test]
fn a_video_that_was_cut_off_says_so_and_what_is_none_is_refused() {
    let mut client = Client::start();
    let source = format!("{PAGE}{}", message("0x0a8f3c", 1.0, 2.0));
    for file in ["whole.mkv", "whole.mp4"] {
        ffmpeg(&client, &source, &format!("-preset ultrafast -g 1 -pix_fmt yuv420p -t 8 {file}"));
        let bytes = fs::read(client.path(file)).unwrap();
        client.put(&file.replace("whole", "half"), &bytes[..bytes.len() / 2]);
    }
    client.call("start_buffer", json!({ "target": "half.mkv" })).says("cut off at 0:0").says("of 0:08.00");
    assert!(client.verify(json!({})).shows(&[Some(GREEN), None]).warns("gap"));

    ffmpeg(&client, "sine", "-t 1 sound.mp4");
    ffmpeg(&client, "color=white:s=16x16:r=1/600", "-t 7200 hours.mkv");
    client.put("empty.webm", "");
    client.put("text.gif", "<html>Sign in</html>");
    client.put("list.mp4", "ffconcat version 1.0\nfile whole.mp4\n");
    client.put("other.zip", zip_of(&[("notes.txt", b"")]));
    client.put("blind.zip", zip_of(&[("trace.trace", b"{\"type\":\"context-options\"}\n{\"type\":\"scr")]));
    let mut bomb = zip_of(&[("trace.trace", b"")]);
    let entry = bomb.windows(4).position(|start| start == b"PK\x01\x02").unwrap();
    bomb[entry + 24..][..4].copy_from_slice(&(1u32 << 30).to_le_bytes());
    client.put("bomb.zip", bomb);
    for (file, cause) in [
        ("half.mp4", "no index"),
        ("sound.mp4", "only sound"),
        ("hours.mkv", "longer than 60 minutes"),
        ("empty.webm", "empty"),
        ("text.gif", "not an MP4"),
        ("list.mp4", "not an MP4"),
        ("missing.mp4", "no file"),
        ("other.zip", "no Playwright trace"),
        ("blind.zip", "screenshots: true"),
        ("bomb.zip", "over 512 MiB"),
    ] {
        client.refused("start_buffer", json!({ "target": file })).says(cause).says(file).says("Next:");
    }
}

fn zip_of(files: &[(&str, &[u8])]) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
        archive.write_all(bytes).unwrap();
    }
    archive.finish().unwrap().into_inner()
}

#[test]
fn playwrights_trace_and_video_are_read_and_taken_from_a_results_folder() {
    let (mut client, site) = (Client::start(), Site::start());
    // The toast fades in, since Playwright's video can lose a lone frame that comes within 40 ms of another.
    let page = site.page(
        "<h1>Orders</h1><label>Password <input type=password></label>\
        <script>function saved() {\
            toast('Saved', 1500); document.body.lastChild.animate({ opacity: [0.8, 1] }, 500);\
        }</script>\
        <button onclick=\"fetch('/missing', { method: 'POST' }).then(saved)\">Save</button>\
        <button onclick=\"throw Error('No ' + document.querySelector('input').value)\">Break</button>",
    );
    // Playwright looks for an ffmpeg of its own.
    let own = client.put("browsers/ffmpeg-1013/marker", "").with_file_name("ffmpeg-linux");
    std::os::unix::fs::symlink(which::which("ffmpeg").unwrap(), own).unwrap();
    let mut script = node("traced.cjs");
    script
        .args([chromium(), page])
        .arg(client.path("results"))
        .env("PLAYWRIGHT_BROWSERS_PATH", client.path("browsers"));
    assert!(script.status().unwrap().success());

    let opened = client.call("start_buffer", json!({ "target": "results/trace.zip" }));
    opened
        .says("fill \"Password\"")
        .says("click \"Save\"")
        .says("click \"Missing\", which failed")
        .says("The test failed");
    opened.says("\"POST /missing\" gave 404").says("the page threw").omits("Zq-secret");
    let saved = client.verify(json!({ "since": "m3" }));
    assert!(
        saved.says("click \"Save\"").warns("gap") && share_of(&saved.images()[0], GREEN, 5000) > 1.0,
        "{}",
        saved.text
    );
    client.call("network", json!({ "action": "list", "since": "m3" })).says("/missing").says("404");

    client.put("results/download.zip", zip_of(&[("notes.txt", b"")]));
    let added = client.call("add_capture", json!({ "path": "results" }));
    assert_eq!(added.says("Passed over 1 file").captures("id").len(), 2, "{}", added.text);
    for id in added.captures("id") {
        let batch = client.call("batch_verify", json!({ "captures": [id] }));
        assert!(
            batch.omits("Zq-secret").images().iter().any(|image| share_of(image, GREEN, 5000) > 1.0),
            "{}",
            batch.text
        );
    }
    assert!(client.run(&["add", "results"]).1.contains("Added 0 captures"));
}

#[test]
fn without_ffmpeg_the_error_and_the_doctor_say_how_to_get_it() {
    let client = Client::start();
    let run = |arguments: &[&str]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_afterimage"));
        let output = command.args(arguments).current_dir(client.path("")).env("PATH", "").output().unwrap();
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap()
    };
    client.put("a.mp4", "video");
    for printed in [run(&["replay", "a.mp4"]), run(&["doctor"])] {
        assert!(printed.contains("apt install ffmpeg"), "{printed}");
    }
}
