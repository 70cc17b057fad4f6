//! A web server on the loopback address, for tests/fixtures and for pages that a test writes.

use std::collections::HashMap;
use std::io::Write;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tiny_http::{Header, Request, Response, Server};

type Pages = Arc<Mutex<HashMap<String, String>>>;

pub struct Site {
    server: Arc<Server>,
    pages: Pages,
}

impl Site {
    pub fn start() -> Self {
        let site = Self { server: Arc::new(Server::http("127.0.0.1:0").unwrap()), pages: Pages::default() };
        let (server, pages) = (site.server.clone(), site.pages.clone());
        std::thread::spawn(move || {
            for request in server.incoming_requests() {
                let pages = pages.clone();
                std::thread::spawn(move || serve(request, &pages));
            }
        });
        site
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}/{path}", self.server.server_addr())
    }

    /// The same page on another site, which the browser gives a process of its own.
    pub fn elsewhere(url: &str) -> String {
        url.replace("127.0.0.1", "localhost")
    }

    /// Serves `body` and returns its URL. Its scripts can call `say(text)` for a lasting line, and `toast(text, ms)`.
    pub fn page(&self, body: &str) -> String {
        let mut pages = self.pages.lock().unwrap();
        let name = format!("page{}.html", pages.len());
        pages.insert(
            name.clone(),
            format!("<!doctype html><meta charset=utf-8><body><script src=/page.js></script>{body}"),
        );
        self.url(&name)
    }
}

impl Drop for Site {
    fn drop(&mut self) {
        self.server.unblock();
    }
}

fn serve(request: Request, pages: &Pages) -> std::io::Result<()> {
    let url = request.url().to_owned();
    let (path, query) = url[1..].split_once('?').unwrap_or((&url[1..], ""));
    match path {
        "slow" => std::thread::sleep(Duration::from_millis(query.parse().unwrap())),
        "broken" => return request.respond(Response::from_string("no").with_status_code(500)),
        "stream" => {
            let mut writer = request.into_writer();
            writer.write_all(b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n")?;
            for _ in 0..600 {
                writer.write_all(b"data: tick\n\n").and_then(|()| writer.flush())?;
                std::thread::sleep(Duration::from_millis(100));
            }
            return Ok(());
        }
        _ => {}
    }
    let written = pages.lock().unwrap().get(path).cloned();
    let fixture = || std::fs::read_to_string(super::fixture(path)).ok();
    let kind = if path.ends_with(".js") { "text/javascript" } else { "text/html" };
    let header = Header::from_bytes("Content-Type", format!("{kind}; charset=utf-8")).unwrap();
    match written.or_else(fixture).or((path == "slow").then(String::new)) {
        Some(body) => request.respond(Response::from_string(body).with_header(header)),
        None => request.respond(Response::from_string("missing").with_status_code(404)),
    }
}
