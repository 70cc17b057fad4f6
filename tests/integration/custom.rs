//! Capture scripts.

use serde_json::json;

use crate::harness::processes::{descendants, running};
use crate::harness::{Client, GREEN, picture, wait_until};

#[test]
fn a_script_that_cannot_work_is_refused_in_its_own_words() {
    let mut client = Client::start();
    picture(None).save(client.project.path().join("a.png")).unwrap();
    for (script, problem) in [
        ("true", "gave no image"),
        ("echo hello", "not a PNG, JPEG or WebP"),
        ("head -c 200 a.png", "cut off"),
        ("cat a.png; exit 4", "exit status: 4"),
        ("sleep 600", "did not end within 1500 ms"),
    ] {
        let target = format!("custom:echo 'no device' >&2; {script}");
        client
            .refused("start_buffer", json!({ "target": target, "timeout_ms": 1500 }))
            .says(problem)
            .says("Its stderr: \"no device\"");
    }
    client.refused("start_buffer", json!({ "target": "custom:cat /dev/zero" })).says("more than 64 MiB");
    assert!(descendants(client.pid()).is_empty());
}

#[test]
fn an_image_is_known_by_its_bytes_and_a_script_may_recover() {
    let mut client = Client::start_with(|command, project| {
        std::fs::create_dir(project.join("it's odd")).unwrap();
        command.env("TMPDIR", project.join("it's odd"));
    });
    let source = client.project.path().join("screen");
    let draw = |message| picture(message).save_with_format(&source, image::ImageFormat::WebP).unwrap();
    draw(None);
    client.call("start_buffer", json!({ "target": "custom:cp screen {out}", "interval_ms": 50 })).shows(&[None]);
    std::fs::remove_file(&source).unwrap();
    wait_until("it is lost", || client.call("view_frame", json!({})).data["source"] == "lost");
    client.verify(json!({})).says("screen");
    draw(Some(GREEN));
    wait_until("it is back", || client.call("view_frame", json!({})).messages() == [Some(GREEN)]);
    assert!(client.verify(json!({})).has("source", "live").says("giving no picture").warns("gap"));
}

#[test]
fn a_script_that_hangs_is_not_a_still_screen_and_its_daemon_ends_with_it() {
    let (mut client, daemon) = (Client::start(), format!("sleep 86403.{}", std::process::id()));
    picture(None).save(client.project.path().join("a.png")).unwrap();
    client.call(
        "start_buffer",
        json!({ "target": format!("custom:if [ -e hang ]; then setsid {daemon}; fi; cat a.png") }),
    );
    std::fs::write(client.project.path().join("hang"), "").unwrap();
    let is_running = || running().iter().any(|process| process.command == daemon);
    wait_until("it hangs", is_running);
    client.call("mark_action", json!({}));
    assert!(client.verify(json!({ "timeout_ms": 100 })).says("stillness proves nothing").warns("gap"));
    client.call("stop_buffer", json!({}));
    wait_until("the daemon has ended", || !is_running());
}

#[test]
fn a_given_interval_is_obeyed_after_a_mark() {
    let mut client = Client::start();
    picture(None).save(client.project.path().join("a.png")).unwrap();
    client.call("start_buffer", json!({ "target": "custom:cat a.png", "interval_ms": 400 }));
    client.call("mark_action", json!({}));
    let reply = client.verify(json!({ "timeout_ms": 500 }));
    let interval =
        reply.text.split("samples every ").nth(1).and_then(|rest| rest.split(' ').next()?.parse::<u32>().ok());
    assert!(interval >= Some(400), "{}", reply.text);
}
