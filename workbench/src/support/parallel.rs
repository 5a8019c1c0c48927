//! Work shared out over the cores.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, ScopedJoinHandle};

use rayon::prelude::*;

/// A short list stays on this thread, which keeps a fuzz target single-threaded.
pub(crate) fn map_in_parallel<T: Sync, U: Send>(
    items: &[T],
    work: impl Fn(&T) -> U + Sync + Send,
) -> Vec<U> {
    const SHARE: usize = 64;
    if items.len() <= SHARE {
        items.iter().map(work).collect()
    } else {
        items.par_iter().with_min_len(SHARE).map(work).collect()
    }
}

/// False under `--threads 1`, and on one core.
pub(crate) fn has_threads() -> bool {
    rayon::current_num_threads() > 1
}

/// The results in order, up to the first that `is_last`. Work on the next few may have been begun.
/// It uses no thread of rayon's, so the work may wait and the caller may hold a lock.
pub(crate) fn map_until<T: Sync, U: Send>(
    items: &[T],
    threads: usize,
    work: impl Fn(&T) -> U + Sync,
    is_last: impl Fn(&U) -> bool + Sync,
) -> Vec<U> {
    let (next, end) = (AtomicUsize::new(0), AtomicUsize::new(items.len()));
    let take_turns = || {
        let turns = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        let done = turns.take_while(|&at| at < end.load(Ordering::Relaxed)).map(|at| {
            let result = work(&items[at]);
            if is_last(&result) {
                end.fetch_min(at + 1, Ordering::Relaxed);
            }
            (at, result)
        });
        Vec::from_iter(done)
    };
    let mut done = thread::scope(|scope| {
        let helpers =
            Vec::from_iter((1..threads.min(items.len())).map(|_| scope.spawn(take_turns)));
        Vec::from_iter(take_turns().into_iter().chain(helpers.into_iter().flat_map(joined)))
    });
    done.sort_by_key(|&(at, _)| at);
    done.into_iter().take(end.into_inner()).map(|(_, result)| result).collect()
}

/// Another thread's panic is reported there, and is no reason for a second.
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The thread's result. Its panic goes on in this one.
pub(crate) fn joined<T>(thread: ScopedJoinHandle<'_, T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_number_of_threads_gives_what_one_does() {
        let items = Vec::from_iter(0..200);
        for (threads, last) in [(1, 7), (4, 0), (4, 7), (4, 199), (300, 7), (4, 500)] {
            let mapped = map_until(&items, threads, |&it| it, |&it| it >= last);
            assert_eq!(mapped, Vec::from_iter(0..=last.min(199)));
        }
    }
}
