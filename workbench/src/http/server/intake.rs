//! What bounds a server's memory: small requests are read at once, and large ones take turns.

use std::io::{self, Read};
use std::sync::{Arc, Condvar, Mutex, PoisonError};

use crate::http::socket::Socket;

/// A request is large once this much of it has arrived, head and body together.
const SMALL_BYTES: usize = 32 << 10;
const MOST_LARGE_REQUESTS: usize = 2;

/// The large requests of all connections.
#[derive(Default)]
pub(super) struct Turns {
    taken: Mutex<usize>,
    freed: Condvar,
}

/// A connection that waits for a turn before it reads a large request.
pub(super) struct Intake {
    pub socket: Socket,
    turns: Arc<Turns>,
    bytes_read: usize,
    has_turn: bool,
}

impl Intake {
    pub fn new(socket: Socket, turns: Arc<Turns>) -> Self {
        Self { socket, turns, bytes_read: 0, has_turn: false }
    }

    /// Call it once the request and its answer are out of memory.
    pub fn end_request(&mut self) {
        self.bytes_read = 0;
        if std::mem::take(&mut self.has_turn) {
            *self.turns.taken.lock().unwrap_or_else(PoisonError::into_inner) -= 1;
            self.turns.freed.notify_all();
        }
    }

    /// The wait counts against the request's own time.
    fn await_turn(&mut self) -> io::Result<()> {
        let Turns { taken, freed } = &*self.turns;
        let mut taken = taken.lock().unwrap_or_else(PoisonError::into_inner);
        while *taken == MOST_LARGE_REQUESTS {
            let left = self.socket.time_left()?.unwrap_or_default();
            taken = freed.wait_timeout(taken, left).unwrap_or_else(PoisonError::into_inner).0;
        }
        *taken += 1;
        self.has_turn = true;
        Ok(())
    }
}

impl Read for Intake {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if !self.has_turn && self.bytes_read >= SMALL_BYTES {
            self.await_turn()?;
        }
        let most = if self.has_turn { buffer.len() } else { buffer.len().min(SMALL_BYTES) };
        let count = self.socket.read(&mut buffer[..most])?;
        self.bytes_read += count;
        Ok(count)
    }
}

impl Drop for Intake {
    fn drop(&mut self) {
        self.end_request();
    }
}
