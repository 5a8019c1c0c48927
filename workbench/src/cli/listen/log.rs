//! Output that never holds up an answer.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{SyncSender, sync_channel};

use crate::cli::print;
use crate::report::style::counted;

/// How many entries may wait for a slow terminal, or a pipe that nobody reads.
const BACKLOG: usize = 1024;
const MOST_ENTRY_BYTES: usize = 16 << 10;

pub(super) struct Log {
    entries: SyncSender<String>,
    dropped: AtomicU64,
}

impl Log {
    pub fn start() -> Self {
        let (entries, waiting) = sync_channel::<String>(BACKLOG);
        std::thread::spawn(move || waiting.iter().for_each(|entry| _ = print(&entry)));
        Self { entries, dropped: AtomicU64::new(0) }
    }

    pub fn write(&self, mut entry: String) {
        if entry.len() > MOST_ENTRY_BYTES {
            entry = format!("{}…\n", &entry[..entry.floor_char_boundary(MOST_ENTRY_BYTES)]);
        }
        let dropped = self.dropped.swap(0, Ordering::Relaxed);
        if dropped > 0 {
            let count = counted(dropped as usize, "request");
            entry.insert_str(0, &format!("({count} came too fast to be printed)\n"));
        }
        if self.entries.try_send(entry).is_err() {
            self.dropped.fetch_add(dropped + 1, Ordering::Relaxed);
        }
    }
}
