//! A small web server with fixed pages, in place of a registry or another service.

use std::collections::BTreeMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::os::unix::net::UnixListener;
use std::path::Path;
use std::sync::Arc;
use std::{io, thread};

use parking_lot::Mutex;

/// Answers each request with the page at its path, whatever its query, and otherwise with 404.
#[derive(Clone, Default)]
pub struct Site(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    pages: BTreeMap<String, Page>,
    redirects: BTreeMap<String, String>,
    requests: Vec<String>,
}

struct Page {
    media_type: &'static str,
    /// One for each request. The last is repeated.
    bodies: Vec<Vec<u8>>,
}

impl Site {
    /// Serves on a loopback port, and returns its origin.
    pub fn listen(&self) -> String {
        let (site, listener) = (self.clone(), TcpListener::bind("127.0.0.1:0").unwrap());
        let origin = format!("http://{}", listener.local_addr().unwrap());
        thread::spawn(move || listener.incoming().flatten().for_each(|stream| site.accept(stream)));
        origin
    }

    pub fn listen_at(&self, socket: &Path) {
        let (site, listener) = (self.clone(), UnixListener::bind(socket).unwrap());
        thread::spawn(move || listener.incoming().flatten().for_each(|stream| site.accept(stream)));
    }

    pub fn put(&self, path: &str, media_type: &'static str, body: impl Into<Vec<u8>>) {
        self.0.lock().pages.insert(path.into(), Page { media_type, bodies: vec![body.into()] });
    }

    pub fn redirect(&self, path: &str, location: &str) {
        self.0.lock().redirects.insert(path.into(), location.into());
    }

    /// Gives successive requests for `path` successive answers.
    pub fn put_json(&self, path: &str, answers: impl IntoIterator<Item = serde_json::Value>) {
        let bodies = answers.into_iter().map(|answer| answer.to_string().into()).collect();
        self.0.lock().pages.insert(path.into(), Page { media_type: "application/json", bodies });
    }

    /// Each request since the last call, whole: its first line, its headers and its body.
    pub fn take_requests(&self) -> Vec<String> {
        std::mem::take(&mut self.0.lock().requests)
    }

    fn accept(&self, stream: impl Read + Write + Send + 'static) {
        let site = self.clone();
        thread::spawn(move || site.answer(BufReader::new(stream)));
    }

    fn answer(&self, mut stream: BufReader<impl Read + Write>) -> io::Result<()> {
        let mut request = String::new();
        while stream.read_line(&mut request)? > "\r\n".len() {}
        let length =
            request.lines().find_map(|line| line.to_lowercase().strip_prefix("content-length: ")?.parse().ok());
        stream.by_ref().take(length.unwrap_or(0)).read_to_string(&mut request)?;
        let path = request.split([' ', '?']).nth(1).ok_or(io::ErrorKind::InvalidData)?.to_owned();
        let (status, media_type, body) = {
            let mut state = self.0.lock();
            state.requests.push(request);
            if let Some(location) = state.redirects.get(&path) {
                return write!(
                    stream.get_mut(),
                    "HTTP/1.1 302 Found\r\nlocation: {location}\r\nconnection: close\r\n\r\n"
                );
            }
            match state.pages.get_mut(&path) {
                Some(Page { media_type, bodies }) if bodies.len() > 1 => (200, *media_type, bodies.remove(0)),
                Some(Page { media_type, bodies }) => (200, *media_type, bodies[0].clone()),
                None => (404, "application/json", br#"{"message": "Not Found"}"#.to_vec()),
            }
        };
        let fields = format!("content-type: {media_type}\r\ncontent-length: {}\r\nconnection: close", body.len());
        stream
            .get_mut()
            .write_all(&[format!("HTTP/1.1 {status} Fixed\r\n{fields}\r\n\r\n").into_bytes(), body].concat())
    }
}
