//! One child process. Each pipe has its own thread, so neither side can deadlock the other.

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender, SyncSender};
use std::sync::{Arc, Mutex};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use crate::support::interrupt;
use crate::support::parallel::locked;
use crate::support::secrets::masked_output;

const STDERR_TAIL_BYTES: usize = 2000;
/// How often a wait looks for Ctrl-C and for the child's end.
const POLL: Duration = Duration::from_millis(50);

/// Why no line came.
pub(super) enum Silence {
    Ended(String),
    TimedOut,
    LineTooLong,
    Interrupted,
}

pub(super) struct Process {
    child: Child,
    command: String,
    requests: Option<Sender<Vec<u8>>>,
    lines: Receiver<Result<Vec<u8>, Silence>>,
    outstanding: Arc<AtomicUsize>,
    stderr: Arc<Mutex<VecDeque<u8>>>,
    stderr_thread: JoinHandle<()>,
}

impl Process {
    pub fn spawn(command: &str, max_line: usize) -> io::Result<Self> {
        let mut shell = Command::new("sh");
        shell
            .arg("-c")
            .arg(command)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        // A group of its own, so that whatever the shell starts can be ended with it.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut shell, 0);
        let mut child = shell.spawn()?;
        let pipes = child.stdin.take().zip(child.stdout.take()).zip(child.stderr.take());
        let ((mut stdin, stdout), mut stderr_pipe) = pipes.ok_or(io::ErrorKind::BrokenPipe)?;

        let (requests, queued) = mpsc::channel::<Vec<u8>>();
        thread::spawn(move || queued.iter().try_for_each(|bytes| stdin.write_all(&bytes)));

        // Bounded, so that a peer that floods its output waits instead of filling memory.
        let (sender, lines) = mpsc::sync_channel(64);
        let outstanding = Arc::new(AtomicUsize::new(0));
        let expected = Arc::clone(&outstanding);
        thread::spawn(move || read_lines(stdout, max_line, &expected, &sender));

        let stderr = Arc::new(Mutex::new(VecDeque::new()));
        let tail = Arc::clone(&stderr);
        let stderr_thread = thread::spawn(move || {
            let mut chunk = [0; 8192];
            while let Ok(length @ 1..) = stderr_pipe.read(&mut chunk) {
                let mut tail = locked(&tail);
                tail.extend(&chunk[..length]);
                let excess = tail.len().saturating_sub(STDERR_TAIL_BYTES);
                tail.drain(..excess);
            }
        });
        Ok(Self {
            child,
            command: command.into(),
            requests: Some(requests),
            lines,
            outstanding,
            stderr,
            stderr_thread,
        })
    }

    /// Queues `count` request lines. If the child is gone, the next read says so.
    pub fn send(&self, bytes: Vec<u8>, count: usize) {
        self.outstanding.fetch_add(count, Ordering::Relaxed);
        if let Some(requests) = &self.requests {
            _ = requests.send(bytes);
        }
    }

    /// The next line that is not blank.
    pub fn read_line(&mut self, patience: Duration) -> Result<Vec<u8>, Silence> {
        let started = Instant::now();
        let mut has_exited = false;
        loop {
            if interrupt::is_requested() {
                return Err(Silence::Interrupted);
            }
            match self.lines.recv_timeout(POLL.min(patience)) {
                Ok(Ok(line)) if line.trim_ascii().is_empty() => {}
                Ok(line) => return line,
                Err(RecvTimeoutError::Disconnected) => return Err(self.ending()),
                // Something that it started may hold the pipe open after its end.
                Err(RecvTimeoutError::Timeout) if has_exited => return Err(self.ending()),
                Err(RecvTimeoutError::Timeout) => {
                    has_exited = matches!(self.child.try_wait(), Ok(Some(_)))
                }
            }
            if started.elapsed() >= patience {
                return Err(Silence::TimedOut);
            }
        }
    }

    pub fn stderr_tail(&self) -> String {
        let mut tail = locked(&self.stderr);
        masked_output(&self.command, &String::from_utf8_lossy(tail.make_contiguous()))
    }

    /// Ends the process and all that it started, and returns the tail of its standard error.
    pub fn kill(&mut self) -> String {
        #[cfg(unix)]
        let _ = rustix::process::kill_process_group(
            rustix::process::Pid::from_child(&self.child),
            rustix::process::Signal::KILL,
        );
        _ = self.child.kill();
        _ = self.child.wait();
        wait_briefly(|| self.stderr_thread.is_finished());
        self.stderr_tail()
    }

    fn ending(&mut self) -> Silence {
        wait_briefly(|| !matches!(self.child.try_wait(), Ok(None)));
        Silence::Ended(match self.child.try_wait() {
            Ok(Some(status)) => format!("the process ended ({status})"),
            _ => "the process closed its output".into(),
        })
    }
}

impl Drop for Process {
    /// The end of its input tells a peer to finish, and it gets a moment to do so.
    fn drop(&mut self) {
        self.requests = None;
        wait_briefly(|| !matches!(self.child.try_wait(), Ok(None)));
        self.kill();
    }
}

fn wait_briefly(mut is_done: impl FnMut() -> bool) {
    let started = Instant::now();
    while !is_done() && started.elapsed() < Duration::from_millis(300) {
        thread::sleep(Duration::from_millis(1));
    }
}

fn read_lines(
    stdout: ChildStdout,
    max_line: usize,
    outstanding: &AtomicUsize,
    sender: &SyncSender<Result<Vec<u8>, Silence>>,
) {
    let mut reader = BufReader::with_capacity(1 << 16, stdout);
    loop {
        // Waking a reader for every line slows the writer down, so answers are left to pile up.
        if reader.buffer().is_empty() && outstanding.load(Ordering::Relaxed) > 32 {
            thread::sleep(Duration::from_micros(200));
        }
        let mut line = Vec::new();
        let Ok(length) =
            (&mut reader).take((max_line as u64).saturating_add(1)).read_until(b'\n', &mut line)
        else {
            return;
        };
        if !line.ends_with(b"\n") {
            // An unfinished line is what a dying process leaves.
            if length > max_line {
                _ = sender.send(Err(Silence::LineTooLong));
            }
            return;
        }
        _ = outstanding
            .try_update(Ordering::Relaxed, Ordering::Relaxed, |count| count.checked_sub(1));
        if sender.send(Ok(line)).is_err() {
            return;
        }
    }
}
