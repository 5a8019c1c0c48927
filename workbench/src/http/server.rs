//! A server that answers in JSON, with a thread for each of a bounded number of connections.

mod intake;
mod worker;

use std::io::{self, BufRead as _, BufReader, Write as _};
use std::net::{Shutdown, TcpListener};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use intake::{Intake, Turns};
use serde_json::json;
use worker::Worker;

use super::socket::Socket;
use super::wire::{Fault, Request, Then};
use super::{lines_of, raw};
use crate::case::Message;

const MOST_CONNECTIONS: usize = 128;
pub(crate) const MOST_BODY_BYTES: usize = 8 << 20;
/// Closing a socket with unread bytes resets it, and the client may lose the answer.
const LINGER: Duration = Duration::from_secs(1);

pub(crate) trait Handler: Send + Sync + 'static {
    fn answer(&self, request: Request) -> Reply;

    /// Told why something that arrived was not handed to `answer`.
    fn turned_away(&self, why: &str);
}

pub(crate) struct Reply {
    pub status: u16,
    /// The value of `WWW-Authenticate`.
    pub challenge: Option<String>,
    pub json: String,
}

/// `patience` bounds the wait for a request, its arrival, and the sending of its answer.
pub(crate) fn serve(listener: &TcpListener, handler: impl Handler, patience: Duration) -> ! {
    let (handler, turns) = (Arc::new(Worker::around(handler)), Arc::new(Turns::default()));
    loop {
        let Ok((stream, _)) = listener.accept() else {
            // Out of descriptors, as a rule.
            thread::sleep(Duration::from_millis(10));
            continue;
        };
        let mut socket = Socket::new(stream, LINGER);
        if Arc::strong_count(&handler) > MOST_CONNECTIONS {
            let why = format!("{MOST_CONNECTIONS} connections are open already");
            _ = turn_away(&mut socket, &*handler, 503, &why);
            continue;
        }
        let (handler, intake) = (Arc::clone(&handler), Intake::new(socket, Arc::clone(&turns)));
        _ = thread::Builder::new().spawn(move || converse(intake, &*handler, patience));
    }
}

impl Reply {
    /// The answer to what is no request.
    pub fn error(status: u16, why: &str) -> Self {
        Self { status, challenge: None, json: format!("{}\n", json!({"sigdiff": 1, "error": why})) }
    }

    fn head(&self, then: Then) -> String {
        let Self { status, challenge, json } = self;
        let reason = match status {
            200 => "OK",
            401 => "Unauthorized",
            _ => "Not Judged",
        };
        let challenge = challenge.as_ref().map(|value| format!("WWW-Authenticate: {value}\r\n"));
        format!(
            "HTTP/1.1 {status} {reason}\r\nContent-Type: application/json\r\n\
             X-Content-Type-Options: nosniff\r\nCache-Control: no-store\r\nContent-Length: {}\r\n{}{}\r\n",
            json.len(),
            challenge.unwrap_or_default(),
            if then == Then::Close { "Connection: close\r\n" } else { "" }
        )
    }
}

impl Request {
    /// In the protocol's form. The error says why its URL is unknown.
    pub fn to_message(&self, scheme: &str) -> Result<Message, &'static str> {
        let (url, target) = raw::locate(&self.target, scheme, &self.headers)?;
        let (headers, trailers) = (self.headers.clone(), self.trailers.clone());
        Ok(Message {
            method: Some(self.method.clone()),
            url,
            target,
            headers,
            trailers,
            ..Message::default()
        })
    }
}

fn converse(intake: Intake, handler: &impl Handler, patience: Duration) -> io::Result<()> {
    let mut reader = BufReader::new(intake);
    loop {
        reader.get_mut().socket.allow(patience);
        if reader.fill_buf()?.is_empty() {
            return Ok(());
        }
        reader.get_mut().socket.allow(patience);
        let (request, then) = match receive(&mut reader) {
            Ok(received) => received,
            Err(fault) => {
                reader.get_mut().end_request();
                let socket = &mut reader.get_mut().socket;
                socket.allow(LINGER);
                turn_away(socket, handler, status_for(&fault), &fault.to_string())?;
                socket.stream.shutdown(Shutdown::Write)?;
                return io::copy(socket, &mut io::sink()).map(drop);
            }
        };
        respond(&mut reader.get_mut().socket, handler, request, then, patience)?;
        reader.get_mut().end_request();
        if then == Then::Close {
            return Ok(());
        }
    }
}

fn receive(reader: &mut BufReader<Intake>) -> Result<(Request, Then), Fault> {
    let (mut request, then) = Request::read_head(reader)?;
    // RFC 9112 3.2.
    match lines_of(&request.headers, "host").count() {
        1 => {}
        0 => return Err(Fault::Malformed("it has no `Host`".into())),
        _ => return Err(Fault::Malformed("it has more than one `Host` line".into())),
    }
    if lines_of(&request.headers, "expect").any(|line| line.eq_ignore_ascii_case("100-continue")) {
        reader.get_mut().socket.write_all(b"HTTP/1.1 100 Continue\r\n\r\n")?;
    }
    request.read_body(reader, MOST_BODY_BYTES)?;
    Ok((request, then))
}

fn respond(
    socket: &mut Socket,
    handler: &impl Handler,
    request: Request,
    then: Then,
    patience: Duration,
) -> io::Result<()> {
    let is_head = request.method == "HEAD";
    let reply = handler.answer(request);
    let body = if is_head { "" } else { &reply.json };
    socket.allow(patience);
    socket.write_all((reply.head(then) + body).as_bytes())
}

fn turn_away(
    socket: &mut Socket,
    handler: &impl Handler,
    status: u16,
    why: &str,
) -> io::Result<()> {
    handler.turned_away(why);
    let reply = Reply::error(status, why);
    socket.write_all((reply.head(Then::Close) + &reply.json).as_bytes())
}

fn status_for(fault: &Fault) -> u16 {
    match fault {
        Fault::Late => 408,
        Fault::BodyTooLong(_) => 413,
        Fault::HeadTooLong => 431,
        Fault::Nothing | Fault::CutShort | Fault::Malformed(_) => 400,
    }
}
