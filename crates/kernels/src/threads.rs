//! Helpers for threads: a lock that ignores poisoning, and a parallel map for compiling several kernels at once.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Locks `mutex`, even if a thread panicked while holding it. No panic can leave this crate's locked maps and lists
/// half changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Maps `items` through `work`, with a thread for each item, and returns the results in order. This suits a few
/// long tasks. If a thread cannot be started, the calling thread does its task.
#[cfg(not(target_family = "wasm"))]
pub(crate) fn in_parallel<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    if items.len() < 2 {
        return items.iter().map(work).collect();
    }
    std::thread::scope(|scope| {
        // Shader compilers recurse deeply, so the threads get large stacks.
        let (work, builder) = (&work, || std::thread::Builder::new().stack_size(8 << 20));
        let started: Vec<_> =
            items.iter().map(|item| builder().spawn_scoped(scope, move || work(item))).collect();
        let results = started.into_iter().zip(items).map(|(thread, item)| match thread {
            Ok(thread) => thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            Err(_) => work(item),
        });
        results.collect()
    })
}

/// Maps `items` through `work` one by one. A browser gives no threads here, but compiles in the background by
/// itself.
#[cfg(target_family = "wasm")]
pub(crate) fn in_parallel<T, R>(items: &[T], work: impl Fn(&T) -> R) -> Vec<R> {
    items.iter().map(work).collect()
}

#[test]
fn no_task_has_to_end_before_another_starts() {
    let (started, changed) = (std::sync::Mutex::new(0), std::sync::Condvar::new());
    let seen = in_parallel(&[1, 2, 3], |&item| {
        let mut count = started.lock().unwrap();
        *count += 1;
        changed.notify_all();
        let patience = std::time::Duration::from_secs(60);
        (item, *changed.wait_timeout_while(count, patience, |count| *count < 3).unwrap().0)
    });
    assert_eq!(seen, [(1, 3), (2, 3), (3, 3)]);
}
