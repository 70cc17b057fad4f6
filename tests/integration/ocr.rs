//! Text that is only drawn: on a canvas, on a phone, in a window without a tree, in a script's image.

use serde_json::{Value, json};

use crate::harness::phone::{Adb, Phone};
use crate::harness::{Client, Reply, Site, wait_until};

/// Its buttons are drawn too. `note` stays until the next action, and `message` passes.
const CANVAS: &str = "<canvas id=board width=640 height=320></canvas><script>
    const pen = board.getContext('2d'), state = { ink: '#222', top: 0, note: '', message: '' };
    function draw(changes) {
      Object.assign(state, changes);
      pen.fillStyle = '#fff'; pen.fillRect(0, 0, 640, 320); pen.font = '18px Liberation Sans'; pen.fillStyle = '#222';
      pen.fillText('Save', 20, 30); pen.fillText('Fail', 140, 30);
      state.note.split('\\n').forEach((line, row) => pen.fillText(line, 20, 200 + 22 * row));
      pen.fillStyle = state.ink; pen.fillText('Invoice 4471 is open', 20, 90 + state.top);
      if (state.message) { pen.fillStyle = '#0a8f3c'; pen.fillRect(380, 240, 240, 56); pen.fillStyle = '#fff'; pen.fillText(state.message, 400, 274) }
    }
    const flash = (message) => { draw({ message }); setTimeout(() => { draw({ message: '' }); document.title = 'Gone' }, 900) };
    board.onclick = ({ offsetX }) => offsetX < 100 ? flash('Order saved') : draw({ note: 'The order could not be\\nsent today' });
    draw()</script>";

fn on_canvas() -> (Client, Site) {
    let (mut client, site) = (Client::with_ocr(|_| ()), Site::start());
    client.call("start_buffer", json!({ "target": site.page(CANVAS) }));
    (client, site)
}

/// A verify reads for a limited time, and a busy machine may need several. No reading is made twice.
fn settled(client: &mut Client, mut arguments: Value) -> Reply {
    arguments["timeout_ms"] = 300.into();
    let mut reply = None;
    wait_until("all has been read", || {
        let text = &reply.insert(client.verify(arguments.clone())).text;
        !text.contains("cannot be read") && !text.contains("not settled")
    });
    reply.unwrap()
}

fn status(client: &mut Client, text: &str) -> Value {
    settled(client, json!({ "wait_text": text })).data["text_status"].take()
}

fn click(client: &mut Client, element: &str) {
    client.call("native_click", json!({ "element": element, "timeout_ms": 40_000 }));
}

#[test]
fn a_canvas_is_listed_clicked_and_waited_on_by_its_words() {
    let (mut client, _site) = on_canvas();
    click(&mut client, "Save");
    client.await_title("Gone");
    let reply = settled(&mut client, json!({ "wait_text": "order saved" }));
    reply.has("text_status", "appeared").has("ocr", true).says("in the line \"Order saved\" (by OCR); gone at");
    assert_eq!(reply.passing()[0]["text"], "Order saved", "{}", reply.text);
    client.call("list_elements", json!({})).says("text \"Invoice 4471 is open\" [by OCR]");
    assert_eq!(status(&mut client, "Invoice 4471"), "already_present");

    let kept = client.call("stop_buffer", json!({ "keep": true })).data["kept"].take();
    assert!(client.run(&["replay", kept.as_str().unwrap()]).1.contains("\"Order saved\"  (by OCR)"));
}

#[test]
fn no_near_negated_or_old_reading_is_a_pass() {
    let (mut client, _site) = on_canvas();
    click(&mut client, "Fail");
    settled(&mut client, json!({ "wait_text": "sent" })).has("text_status", "unavailable").says("seems to negate it");
    let near = settled(&mut client, json!({ "wait_text": "Invoice 4477", "wait_text_gone": "Invoice 4477" }));
    near.has("text_status", "unavailable").has("gone_status", "unavailable").says("too like it");
    for (text, answer) in [("Payment received", "never_there"), ("could not", "still_there"), ("Ошибка", "unavailable")]
    {
        settled(&mut client, json!({ "wait_text_gone": text })).has("gone_status", answer);
    }
    for change in ["ink: '#c00'", "top: 40"] {
        client.call("evaluate", json!({ "script": format!("draw({{ {change} }})") }));
        wait_until("it is dated", || status(&mut client, "is open") != "unavailable");
        assert_eq!(status(&mut client, "is open"), "already_present", "{change}");
    }
    client.call("evaluate", json!({ "script": "draw({ note: '' })" }));
    wait_until("it has gone", || {
        settled(&mut client, json!({ "wait_text_gone": "could not" })).data["gone_status"] == "gone"
    });
}

#[test]
fn the_same_toast_is_new_each_time() {
    let (mut client, _site) = on_canvas();
    for round in 0..5 {
        let script = "flash('Order saved'); await new Promise((done) => setTimeout(done, 1200))";
        client.call("evaluate", json!({ "script": script }));
        assert_eq!(status(&mut client, "Order saved"), "appeared", "round {round}");
    }
}

#[test]
fn the_letter_o_among_digits_is_no_zero() {
    let (mut client, _site) = on_canvas();
    client.call(
        "evaluate",
        json!({ "script": "draw({ note: 'Ticket 415O saved\\n\\nRow 3880 moved\\n\\nOrder 2O23 held' })" }),
    );
    assert_eq!(status(&mut client, "Row 3880"), "appeared");
    for text in ["Ticket 4150", "Order 2023"] {
        assert_eq!(status(&mut client, text), "unavailable", "{text}");
    }
}

#[test]
fn a_test_on_a_canvas_needs_no_model() {
    let (mut client, site) = (Client::with_ocr(|_| ()), Site::start());
    let tests = [
        ("{wait_for: Invoice 4471, timeout: 40s}, tap: Save, {verify_contains: Order saved, timeout: 40s}", "passed"),
        ("{verify_no_element: Payment received, timeout: 40s}", "passed"),
        ("{verify_no_element: Invoice, timeout: 1s}", "failed"),
        ("{verify_no_element: Invoice 4477, timeout: 1s}", "unjudged"),
    ];
    let steps = tests.iter().zip(1..).map(|((steps, _), number)| format!("- {{name: t{number}, steps: [{steps}]}}\n"));
    client.put("t.yaml", format!("config: {{target: '{}'}}\ntests:\n{}", site.page(CANVAS), steps.collect::<String>()));
    let reply = client.run_test(json!({ "path": "t.yaml", "defer": true }));
    let states: Vec<&Value> = reply.data["tests"].as_array().unwrap().iter().map(|test| &test["state"]).collect();
    assert_eq!(states, tests.map(|(_, state)| state), "{}", reply.text);
}

#[test]
fn a_phones_toast_passes_without_a_history() {
    let phone = Phone::new(json!({ "toast_ms": 1500 }));
    let adb = Adb::with(&phone);
    let mut client = Client::with_ocr(|command| adb.configure(command));
    let steps = "[tap: Save, {verify_contains: Saved, timeout: 40s}]";
    client.put("t.yaml", format!("config: {{app: com.example.orders}}\ntests: [{{name: a, steps: {steps}}}]"));
    client.run_test(json!({ "path": "t.yaml", "defer": true })).has("state", "passed");
}

#[test]
fn a_scripts_image_is_read_and_without_the_models_the_reply_names_the_command() {
    let (mut painter, _site) = on_canvas();
    let image = painter.call("view_frame", json!({ "save_to": "screen.png" })).data["path"].take();
    let start = json!({ "target": format!("custom:cat '{}'", image.as_str().unwrap()) });

    let mut client = Client::with_ocr(|_| ());
    client.call("start_buffer", start.clone());
    client.call("mark_action", json!({}));
    wait_until("it is read", || status(&mut client, "Invoice 4471") == "already_present");
    client.call("list_elements", json!({ "query": "Fail" })).says("\"Fail\" [by OCR]");

    let mut client = Client::start();
    client.call("start_buffer", start);
    client.verify(json!({ "wait_text": "Invoice" })).has("text_status", "unavailable").says("`afterimage ocr install`");
    client.refused("list_elements", json!({})).says("`afterimage ocr install`");
    for name in ["det", "rec"] {
        client.put(&format!("no-models/{name}.onnx"), "version https://git-lfs");
    }
    let damaged = client.verify(json!({ "wait_text": "Invoice", "timeout_ms": 300 }));
    damaged.has("text_status", "unavailable").says("det.onnx is no usable OCR model");
}

#[test]
fn setup_fetches_the_models_only_for_a_target_that_needs_them() {
    let client = Client::start();
    assert!(!client.run(&["setup", "--webapp", "localhost:3000"]).1.contains("OCR"));
    let (code, printed, _) = client.run(&["setup", "--target", "android"]);
    assert!(code == 0 && printed.contains("could not be downloaded"), "{printed}");
    let (code, _, errors) = client.run(&["ocr", "install"]);
    assert!(code == 2 && errors.contains("HF_ENDPOINT"), "{errors}");
}
