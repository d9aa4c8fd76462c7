//! Asking a server for its page, without holding the supervisor up while it answers.

use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};
use xjob_text::LocalUrl;

/// A loopback connection is made or refused at once, unless the server's queue is full.
const CONNECT_TIMEOUT: Duration = Duration::from_millis(20);
/// A server that is silent for this long is building the page, or speaks no HTTP.
const ANSWER_TIMEOUT: Duration = Duration::from_secs(1);
const STATUS_LINE_START: usize = "HTTP/1.1 200".len();

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Ready,
    /// A gateway with nothing behind it, or a server that is warming up.
    Unavailable,
    /// It hung up, as a forwarded port does until something listens behind it.
    Closed,
}

pub struct PageRequest {
    pub url: LocalUrl,
    /// Absent for https, where a connection is all that can be tested.
    stream: Option<TcpStream>,
    received: Vec<u8>,
    sent_at: Instant,
}

impl PageRequest {
    /// `None` if nothing accepts a connection.
    pub fn send(url: LocalUrl) -> Option<Self> {
        let connect = |address| TcpStream::connect_timeout(&address, CONNECT_TIMEOUT).ok();
        let mut stream = url.addresses().into_iter().find_map(connect)?;
        stream.set_nonblocking(true).ok()?;
        let is_sent = url.http_request().is_some_and(|it| stream.write_all(it.as_bytes()).is_ok());
        let stream = is_sent.then_some(stream);
        Some(Self { url, stream, received: Vec::new(), sent_at: Instant::now() })
    }

    /// `None` while the answer is still to come.
    pub fn answer(&mut self) -> Option<Answer> {
        let Some(stream) = &self.stream else {
            return Some(self.url.http_request().map_or(Answer::Ready, |_| Answer::Closed));
        };
        // A page that fits is read whole, so that its server logs no broken connection.
        let read = stream.take(64 << 10).read_to_end(&mut self.received);
        let is_open = read.is_err_and(|error| error.kind() == io::ErrorKind::WouldBlock);
        match self.received.len() {
            STATUS_LINE_START.. => Some(judge(&self.received)),
            _ if !is_open => Some(Answer::Closed),
            _ => (self.sent_at.elapsed() >= ANSWER_TIMEOUT).then_some(Answer::Ready),
        }
    }
}

fn judge(response: &[u8]) -> Answer {
    let status = response.strip_prefix(b"HTTP/").and_then(|rest| rest.get(4..7));
    if matches!(status, Some(b"502" | b"503" | b"504")) {
        Answer::Unavailable
    } else {
        Answer::Ready
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_gateways_or_an_unavailable_servers_status_is_not_ready() {
        for status in [200, 302, 401, 404, 500, 501, 502, 503, 504] {
            let answer = judge(format!("HTTP/1.0 {status} Whatever\r\n").as_bytes());
            assert_eq!(answer == Answer::Unavailable, status >= 502, "{status}");
        }
        assert_eq!(judge(b"-ERR unknown command 503"), Answer::Ready);
    }
}
