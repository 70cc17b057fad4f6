//! A web server on the loopback address, for tests/fixtures and for pages that a test writes.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::time::Duration;

type Pages = Arc<Mutex<HashMap<String, String>>>;

pub struct Site {
    address: SocketAddr,
    pages: Pages,
}

impl Site {
    /// Each connection has a thread of its own, since a browser opens spare ones and leaves them idle.
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let site = Self { address: listener.local_addr().unwrap(), pages: Pages::default() };
        let pages = Arc::downgrade(&site.pages);
        std::thread::spawn(move || {
            for (stream, pages) in listener.incoming().flatten().map_while(|stream| Some((stream, pages.upgrade()?))) {
                std::thread::spawn(move || serve(stream, &pages));
            }
        });
        site
    }

    pub fn port(&self) -> u16 {
        self.address.port()
    }

    pub fn url(&self, path: &str) -> String {
        format!("http://{}/{path}", self.address)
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

fn serve(mut stream: TcpStream, pages: &Pages) -> std::io::Result<()> {
    let head: Vec<String> =
        BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let Some(url) = head.first().and_then(|line| line.split(' ').nth(1)) else { return Ok(()) };
    let (path, query) = url[1..].split_once('?').unwrap_or((&url[1..], ""));
    let (status, body) = match path {
        "slow" => {
            std::thread::sleep(Duration::from_millis(query.parse().unwrap()));
            (200, String::new())
        }
        "api" => {
            let number = |name: &str| query.split('&').find_map(|pair| pair.strip_prefix(name)?.parse::<u64>().ok());
            std::thread::sleep(Duration::from_millis(number("ms=").unwrap_or(0)));
            (number("code=").unwrap_or(200), "{}".into())
        }
        "broken" => (500, "no".into()),
        "cached.js" => {
            let head = "HTTP/1.1 200 OK\r\nCache-Control: max-age=9999\r\nConnection: close";
            return write!(stream, "{head}\r\n\r\nsay('Version {}.')", fastrand::u32(..));
        }
        "stream" => {
            stream.write_all(b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n")?;
            for _ in 0..600 {
                stream.write_all(b"data: tick\n\n")?;
                std::thread::sleep(Duration::from_millis(100));
            }
            return Ok(());
        }
        _ => {
            let written = pages.lock().unwrap().get(path).cloned();
            let found = written.or_else(|| std::fs::read_to_string(super::fixture(path)).ok());
            found.map_or((404, "missing".into()), |body| (200, body))
        }
    };
    let kind = if path.ends_with(".js") { "text/javascript" } else { "text/html" };
    let headers = format!("Content-Type: {kind}; charset=utf-8\r\nContent-Length: {}\r\nConnection: close", body.len());
    stream.write_all(format!("HTTP/1.1 {status} \r\n{headers}\r\n\r\n{body}").as_bytes())
}
