//! Pages that never rest: a dashboard, and a baseline with a spinner and a clock.

use std::thread::sleep;
use std::time::Duration;

use serde_json::json;

use crate::harness::{Client, GREEN, Reply, Site};
use crate::meter::{median, row, time};

const DASHBOARD: &str = "<button onclick='setTimeout(toast, 300)'>Save</button>
    <table id=figures style='width:900px;line-height:2'></table><canvas id=graph width=900 height=180></canvas><script>
    figures.innerHTML = `<tr>${'<td>0 ms'.repeat(6)}`.repeat(8);
    const cells = figures.querySelectorAll('td'), pen = graph.getContext('2d'), any = (limit) => Math.floor(Math.random() * limit);
    setInterval(() => {
      for (let count = 0; count < 6; count++) cells[any(48)].textContent = any(99999) + ' ms';
      const old = pen.getImageData(6, 0, 900, 180);
      pen.putImageData(old, 0, 0);
      pen.fillRect(894, any(180), 6, 180);
    }, 200)</script>";

pub fn dashboard() {
    let (mut client, site) = (Client::start(), Site::start());
    client.call("start_buffer", json!({ "target": site.page(DASHBOARD) }));
    sleep(Duration::from_secs(8));
    client.click("Save");
    let [(short, _), (long, reply)] = [10, 90].map(|seconds| {
        sleep(Duration::from_secs(seconds));
        let mut result = None;
        let ask = json!({ "name": "verify_from_buffer", "arguments": { "timeout_ms": 0 } });
        (
            median((0..5).map(|_| time(|| result = Some(client.request("tools/call", ask.clone()))))),
            Reply::new(result.unwrap()),
        )
    });
    let caught = if reply.messages().contains(&Some(GREEN)) { "with" } else { "without" };
    row(
        "verify over 100 s of a busy dashboard",
        format!("{long:.0} ms; {} passing, {caught} its toast", reply.passing().len()),
        format!("{:.2} times as long as over 10 s", long / short),
    );
}

const ORDERS: &str = "<style>@keyframes turn { to { rotate: 1turn } }</style><h1>Orders</h1><p id=total>Twelve are open</p>
    <div style='width:40px;height:40px;border:5px solid teal;border-top-color:#eee;border-radius:50%;animation:turn 1s linear infinite'></div>
    <p id=clock style='margin:60px 0'></p><div id=card style='width:200px;height:80px;background:#eee'></div>
    <script>(function tick() { clock.textContent = new Date().toLocaleTimeString(); setTimeout(tick, 1000) })()</script>";

pub fn baseline() {
    let (mut client, site) = (Client::start_with(|command, _| _ = command.env_remove("CI")), Site::start());
    client.call("start_buffer", json!({ "target": site.page(ORDERS) }));
    let mut differing = |runs: usize, script: &str| {
        let differs = |_: &usize| {
            client
                .call("act", json!({ "action": "reload", "wait_text": "Orders", "timeout_ms": 300, "max_images": 0 }));
            client.call("evaluate", json!({ "script": script }));
            client.verify(json!({ "baseline": "orders", "timeout_ms": 100, "max_images": 0 })).data["baseline"]["status"]
                == "different"
        };
        (0..runs).filter(differs).count()
    };
    differing(1, "0");
    let same = differing(100, "0");
    let [moved, reworded] =
        ["card.style.marginLeft = '2px'", "total.textContent = 'Twelve are late'"].map(|script| differing(10, script));
    row(
        "loads of a page with a spinner and a clock that differ from its baseline",
        format!("{same} of 100"),
        format!("{moved} of 10 after a move of 2 px; {reworded} of 10 after one word has changed"),
    );
}
