//! A web server that has one file, and answers each request as it has been told to.

use std::io::{self, BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::thread;

use crossbeam_channel::{Receiver, unbounded};

pub enum Reply {
    /// The file, or the range that was asked for.
    Proper,
    /// The same, but the connection closes after so many bytes.
    Cut(usize),
    /// The same, but after so many bytes it waits until the channel closes.
    Paused(usize, Receiver<()>),
    /// So many bytes from the start, whatever was asked for, with no word of a length.
    Plain(usize),
    Redirect(&'static str),
    /// A status and a page.
    Page(u16),
    /// A page that is declared as one, with no word of a length.
    Login,
}

pub struct Server {
    pub url: String,
    requests: Receiver<(String, usize)>,
}

impl Server {
    /// Once the replies are used up, each request gets a 503.
    pub fn new(file: &[u8], replies: impl Into<Vec<Reply>>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}", listener.local_addr().unwrap());
        let (log, requests) = unbounded();
        let (file, mut replies) = (file.to_vec(), replies.into().into_iter());
        thread::spawn(move || {
            for stream in listener.incoming().map(Result::unwrap) {
                let (path, start) = read_request(&stream);
                let _ = log.send((path, start));
                let reply = replies.next().unwrap_or(Reply::Page(503));
                // The client may hang up.
                let _ = answer(&stream, reply, &file, start);
            }
        });
        Self { url, requests }
    }

    /// Each path and first byte that was asked for since the last call.
    pub fn requests(&self) -> Vec<(String, usize)> {
        self.requests.try_iter().collect()
    }

    pub fn starts(&self) -> Vec<usize> {
        self.requests.try_iter().map(|(_, start)| start).collect()
    }
}

fn read_request(stream: &TcpStream) -> (String, usize) {
    let lines = BufReader::new(stream).lines().map(Result::unwrap);
    let head: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
    let start = head.iter().find_map(|line| {
        let line = line.to_lowercase();
        let range = line.strip_prefix("range: bytes=")?;
        range.strip_suffix('-')?.parse().ok()
    });
    let path = head[0].split(' ').nth(1).unwrap();
    (path.to_owned(), start.unwrap_or(0))
}

fn answer(mut stream: &TcpStream, reply: Reply, file: &[u8], start: usize) -> io::Result<()> {
    let (total, rest) = (file.len(), file.get(start..).unwrap_or_default());
    let length = format!("Content-Length: {}\r\n", rest.len());
    let range = format!("Content-Range: bytes {start}-{}/{total}\r\n", total - 1);
    let (status, headers, body) = match reply {
        Reply::Page(status) => (status, "Content-Length: 6\r\n".to_owned(), &b"<html>"[..]),
        Reply::Login => (
            200,
            "Content-Type: text/html; charset=utf-8\r\n".to_owned(),
            &b"<html>"[..],
        ),
        Reply::Redirect(path) => (302, format!("Location: {path}\r\n"), &[][..]),
        Reply::Plain(bytes) => (200, String::new(), &file[..bytes]),
        _ if start == 0 => (200, length, rest),
        _ if rest.is_empty() => (416, length, rest),
        _ => (206, length + &range, rest),
    };
    write!(
        stream,
        "HTTP/1.1 {status} -\r\nConnection: close\r\n{headers}\r\n"
    )?;
    match reply {
        Reply::Cut(bytes) => stream.write_all(&body[..bytes]),
        Reply::Paused(bytes, until) => {
            stream.write_all(&body[..bytes])?;
            let _ = until.recv();
            stream.write_all(&body[bytes..])
        }
        _ => stream.write_all(body),
    }
}
