//! A client for one server. It knows that server's addresses and no others: it follows no
//! redirect, reads no proxy variable, and never looks at `Host`.

mod tls;

use std::io::{self, BufReader, Read, Write};
use std::net::{SocketAddr, TcpStream};
use std::time::Duration;

use rustls::{ClientConnection, StreamOwned};
pub(crate) use tls::{Identity, Tls, certificates, private_key};

use super::socket::Socket;
use super::wire::{Fault, Response, Then};

pub(crate) struct Client {
    addresses: Vec<SocketAddr>,
    tls: Option<Tls>,
    /// For connecting, and for one request with its whole answer.
    timeout: Duration,
    most_body_bytes: usize,
    open: Option<BufReader<Stream>>,
}

pub(crate) enum Failure {
    /// No connection could be made.
    Unreachable(String),
    /// A connection that was kept open gave no answer. A server may close an idle one at any moment.
    Stale,
    Answer(Fault),
}

enum Stream {
    Clear(Socket),
    Secure(Box<StreamOwned<ClientConnection, Socket>>),
}

impl Client {
    pub fn new(
        addresses: Vec<SocketAddr>,
        tls: Option<Tls>,
        timeout: Duration,
        most_body_bytes: usize,
    ) -> Self {
        Self { addresses, tls, timeout, most_body_bytes, open: None }
    }

    pub fn has_tls(&self) -> bool {
        self.tls.is_some()
    }

    /// `request` is from [`Request::to_bytes`](super::wire::Request::to_bytes).
    pub fn send(&mut self, request: &[u8]) -> Result<Response, Failure> {
        let was_open = self.open.is_some();
        let stream = match self.open.take() {
            Some(stream) => stream,
            None => BufReader::new(self.connect().map_err(Failure::Unreachable)?),
        };
        self.exchange(stream, request).map_err(|fault| match fault {
            Fault::Nothing if was_open => Failure::Stale,
            _ => Failure::Answer(fault),
        })
    }

    /// The next request gets a new connection.
    pub fn hang_up(&mut self) {
        self.open = None;
    }

    fn exchange(
        &mut self,
        mut stream: BufReader<Stream>,
        request: &[u8],
    ) -> Result<Response, Fault> {
        stream.get_mut().socket().allow(self.timeout);
        // A server may answer and close before it has read all, so its answer is read either way.
        let sent = stream.get_mut().write_all(request).and_then(|()| stream.get_mut().flush());
        let method = request.split(|&byte| byte == b' ').next().unwrap_or_default();
        let method = String::from_utf8_lossy(method);
        let (response, then) = Response::read(&mut stream, &method, self.most_body_bytes)?;
        if then == Then::Reuse && sent.is_ok() && stream.buffer().is_empty() {
            self.open = Some(stream);
        }
        Ok(response)
    }

    fn connect(&self) -> Result<Stream, String> {
        let mut outcome = Err("its name has no address".to_owned());
        for address in &self.addresses {
            outcome = outcome.or_else(|_| {
                TcpStream::connect_timeout(address, self.timeout)
                    .map_err(|error| format!("cannot connect to {address}: {error}"))
            });
        }
        let mut socket = Socket::new(outcome?, self.timeout);
        let Some(tls) = &self.tls else { return Ok(Stream::Clear(socket)) };
        let session = tls.shake_hands(&mut socket)?;
        Ok(Stream::Secure(Box::new(StreamOwned::new(session, socket))))
    }
}

impl Stream {
    fn socket(&mut self) -> &mut Socket {
        match self {
            Self::Clear(socket) => socket,
            Self::Secure(stream) => &mut stream.sock,
        }
    }

    fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::Clear(socket) => socket,
            Self::Secure(stream) => stream,
        }
    }
}

impl Read for Stream {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::Clear(socket) => socket.read(buffer),
            Self::Secure(stream) => stream.read(buffer),
        }
    }
}

impl Write for Stream {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}
