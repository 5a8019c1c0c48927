//! A server of the test's own, which may hand a request on to `sigdiff listen` behind it.

use std::io::{self, BufRead as _, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};

use rustls::{ServerConfig, ServerConnection, StreamOwned};

use crate::Scratch;
use crate::listen::Listener;

#[derive(Clone, Debug)]
pub struct Message {
    /// The three parts of the first line.
    pub start: [String; 3],
    /// Each byte is one character.
    pub lines: Vec<String>,
    pub body: Vec<u8>,
}

pub enum Reply {
    Status(u16),
    Whole(Message),
    /// Sends this, and closes.
    Raw(&'static str),
    /// Sends the first, and then the second without end.
    Endless(&'static str, &'static str),
    Silence,
}

/// The connection to `listen`.
pub struct Behind(BufReader<TcpStream>);

pub struct Mock {
    pub url: String,
    pub seen: Arc<Mutex<Vec<Message>>>,
    _verifier: Listener,
}

type Handler = dyn Fn(Message, &mut Behind) -> Reply + Send + Sync;

impl Mock {
    pub fn start(handler: impl Fn(Message, &mut Behind) -> Reply + Send + Sync + 'static) -> Self {
        Self::with(None, "", Arc::new(handler))
    }

    /// `flags` are those of `listen`.
    pub fn with(tls: Option<Arc<ServerConfig>>, flags: &str, handler: Arc<Handler>) -> Self {
        let scheme = if tls.is_some() { "https" } else { "http" };
        let verifier =
            Listener::start(&Scratch::new(), &format!("--timeout 600 --scheme {scheme} {flags}"));
        let (listener, seen) = (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::default());
        let url = format!("{scheme}://{}", listener.local_addr().unwrap());
        let (address, log) = (verifier.address.clone(), Arc::clone(&seen));
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                let (handler, log) = (Arc::clone(&handler), Arc::clone(&log));
                let behind = Behind(BufReader::new(TcpStream::connect(&address).unwrap()));
                stream.set_nodelay(true).unwrap();
                let session = tls.clone().map(|config| ServerConnection::new(config).unwrap());
                std::thread::spawn(move || match session {
                    Some(tls) => converse(StreamOwned::new(tls, stream), &*handler, behind, &log),
                    None => converse(stream, &*handler, behind, &log),
                });
            }
        });
        Self { url, seen, _verifier: verifier }
    }
}

impl Behind {
    pub fn answer(&mut self, request: &Message) -> Message {
        let mut request = request.clone();
        request.set("Content-Length", &request.body.len().to_string());
        self.0.get_mut().write_all(&request.to_bytes()).unwrap();
        Message::read(&mut self.0, request.start[0] != "HEAD").unwrap()
    }

    /// Only the verdict, as any other verifier gives it.
    pub fn status(&mut self, request: &Message) -> u16 {
        self.answer(request).start[1].parse().unwrap()
    }
}

impl Message {
    pub fn target(&self) -> &str {
        &self.start[1]
    }

    pub fn field(&self, name: &str) -> Option<&str> {
        let mut fields = self.lines.iter().filter_map(|line| line.split_once(": "));
        fields.find(|(given, _)| given.eq_ignore_ascii_case(name)).map(|(_, value)| value)
    }

    pub fn set(&mut self, name: &str, value: &str) {
        self.lines.retain(|line| !line.split(':').next().unwrap().eq_ignore_ascii_case(name));
        self.lines.push(format!("{name}: {value}"));
    }

    pub fn response(status: u16, field: &str, body: &str) -> Self {
        let lines = vec![field.into(), format!("Content-Length: {}", body.len())];
        Self {
            start: ["HTTP/1.1".into(), status.to_string(), "Mock".into()],
            lines,
            body: body.into(),
        }
    }

    fn read(from: &mut BufReader<impl Read>, has_body: bool) -> Option<Self> {
        let lines = from.split(b'\n').map_while(Result::ok).take_while(|line| line != b"\r");
        let mut lines = lines
            .map(|line| String::from_iter(line[..line.len() - 1].iter().map(|&it| char::from(it))));
        let start =
            Vec::from_iter(lines.next()?.splitn(3, ' ').map(String::from)).try_into().ok()?;
        let mut message = Self { start, lines: lines.collect(), body: Vec::new() };
        let length = message.field("content-length").filter(|_| has_body).unwrap_or("0");
        from.take(length.parse().ok()?).read_to_end(&mut message.body).ok()?;
        Some(message)
    }

    fn to_bytes(&self) -> Vec<u8> {
        let head = format!("{}\r\n{}\r\n\r\n", self.start.join(" "), self.lines.join("\r\n"));
        head.chars().map(|c| c as u8).chain(self.body.iter().copied()).collect()
    }
}

fn converse(
    stream: impl Read + Write,
    handler: &Handler,
    mut behind: Behind,
    log: &Mutex<Vec<Message>>,
) -> io::Result<()> {
    let mut stream = BufReader::new(stream);
    while let Some(request) = Message::read(&mut stream, true) {
        log.lock().unwrap().push(request.clone());
        let out = stream.get_mut();
        match handler(request, &mut behind) {
            Reply::Status(status) => {
                out.write_all(&Message::response(status, "A: b", "").to_bytes())?
            }
            Reply::Whole(response) => out.write_all(&response.to_bytes())?,
            Reply::Raw(text) => return out.write_all(text.as_bytes()),
            Reply::Endless(first, then) => {
                out.write_all(first.as_bytes())?;
                loop {
                    out.write_all(then.repeat(1000).as_bytes())?;
                }
            }
            Reply::Silence => {}
        }
    }
    Ok(())
}
