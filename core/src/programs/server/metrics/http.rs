//! As much of HTTP as a scraper and a probe need: one GET or HEAD a connection.
//!
//! One thread serves every connection, and never blocks on any. So a slow client costs a place among
//! [`HTTP_CONNECTIONS`], which it loses first when a newer one needs it.

use std::collections::VecDeque;
use std::io::{self, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use crate::limits::{HTTP_CONNECTIONS, HTTP_REQUEST_BYTES, HTTP_SECONDS};

const TIME_BETWEEN_ROUNDS: Duration = Duration::from_millis(10);
/// Even in a flood, a connection is then looked at in several rounds before it is the oldest.
const ACCEPTED_A_ROUND: usize = HTTP_CONNECTIONS / 8;
const MOST_HEADERS: usize = 100;

pub struct Request<'a> {
    /// Without any query.
    pub path: &'a str,
    headers: &'a [httparse::Header<'a>],
}

impl Request<'_> {
    pub fn accepts(&self, media_type: &str) -> bool {
        let mut lists = self.headers.iter().filter(|header| header.name.eq_ignore_ascii_case("accept"));
        lists.any(|header| memchr::memmem::find(header.value, media_type.as_bytes()).is_some())
    }
}

pub struct Response {
    pub status: &'static str,
    pub content_type: &'static str,
    pub body: String,
}

impl Response {
    pub fn text(status: &'static str, line: &str) -> Self {
        Self { status, content_type: "text/plain; charset=utf-8", body: format!("{line}\n") }
    }

    fn to_bytes(&self, with_body: bool) -> Vec<u8> {
        let Self { status, content_type, body } = self;
        let head = format!("HTTP/1.1 {status}\r\nContent-Type: {content_type}\r\nContent-Length: {}\r\n", body.len());
        let rest = "Allow: GET, HEAD\r\nCache-Control: no-store\r\nConnection: close\r\n\r\n";
        [head.as_str(), rest, if with_body { body.as_str() } else { "" }].concat().into_bytes()
    }
}

/// Answers the connections of a listener that does not block, until `is_over`.
pub fn serve(listener: &TcpListener, is_over: &AtomicBool, mut respond: impl FnMut(&Request) -> Response) {
    let mut connections = VecDeque::new();
    while !is_over.load(Ordering::Relaxed) {
        let streams = listener.incoming().take(ACCEPTED_A_ROUND).map_while(Result::ok);
        for stream in streams.filter(|stream| stream.set_nonblocking(true).is_ok()) {
            if connections.len() == HTTP_CONNECTIONS {
                connections.pop_front();
            }
            connections.push_back(Connection { stream, opened: Instant::now(), request: Vec::new(), unsent: None });
        }
        connections.retain_mut(|connection| {
            let is_open = connection.advance(&mut respond).unwrap_or_else(|error| is_transient(&error));
            is_open && connection.opened.elapsed().as_secs() < HTTP_SECONDS
        });
        std::thread::sleep(TIME_BETWEEN_ROUNDS);
    }
}

fn is_transient(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::WouldBlock | ErrorKind::Interrupted)
}

struct Connection {
    stream: TcpStream,
    opened: Instant,
    request: Vec<u8>,
    /// What is left of the response, once there is one.
    unsent: Option<Vec<u8>>,
}

impl Connection {
    /// Reads once and writes once, at most. Returns whether the connection is still needed.
    fn advance(&mut self, respond: &mut impl FnMut(&Request) -> Response) -> io::Result<bool> {
        let mut buffer = [0; HTTP_REQUEST_BYTES];
        if self.unsent.is_none() {
            let length = self.stream.read(&mut buffer[self.request.len()..])?;
            if length == 0 {
                return Ok(false);
            }
            self.request.extend_from_slice(&buffer[..length]);
            self.unsent = response_to(&self.request, respond);
        }
        let Some(unsent) = &mut self.unsent else { return Ok(true) };
        if unsent.is_empty() {
            // Closing with bytes unread would reset the connection, and the client could lose the response.
            return Ok(self.stream.read(&mut buffer)? > 0);
        }
        let written = self.stream.write(unsent)?;
        unsent.drain(..written);
        if unsent.is_empty() {
            self.stream.shutdown(Shutdown::Write)?;
        }
        Ok(true)
    }
}

/// `None` while more of the request may come.
fn response_to(bytes: &[u8], respond: &mut impl FnMut(&Request) -> Response) -> Option<Vec<u8>> {
    let mut headers = [httparse::EMPTY_HEADER; MOST_HEADERS];
    let mut request = httparse::Request::new(&mut headers);
    let response = match request.parse(bytes) {
        Ok(httparse::Status::Partial) if bytes.len() < HTTP_REQUEST_BYTES => return None,
        Ok(httparse::Status::Partial) | Err(httparse::Error::TooManyHeaders) => {
            Response::text("431 Request Header Fields Too Large", "the request is too long")
        }
        Err(_) => Response::text("400 Bad Request", "this is not an HTTP/1 request"),
        Ok(_) if matches!(request.method, Some("GET" | "HEAD")) => {
            let path = request.path.and_then(|target| target.split('?').next()).unwrap_or_default();
            respond(&Request { path, headers: request.headers })
        }
        Ok(_) => Response::text("405 Method Not Allowed", "only GET and HEAD are answered"),
    };
    Some(response.to_bytes(request.method != Some("HEAD")))
}
