//! A thread for each of a few long tasks.

/// What `work` makes of each item, in order.
#[cfg(not(target_family = "wasm"))]
pub(super) fn side_by_side<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    if items.len() < 2 {
        return items.iter().map(work).collect();
    }
    std::thread::scope(|scope| {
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

/// A browser has no threads, and compiles in the background by itself.
#[cfg(target_family = "wasm")]
pub(super) fn side_by_side<T, R>(items: &[T], work: impl Fn(&T) -> R) -> Vec<R> {
    items.iter().map(work).collect()
}

#[test]
fn no_task_has_to_end_before_another_starts() {
    let (started, changed) = (std::sync::Mutex::new(0), std::sync::Condvar::new());
    let seen = side_by_side(&[1, 2, 3], |&item| {
        let mut count = started.lock().unwrap();
        *count += 1;
        changed.notify_all();
        let patience = std::time::Duration::from_secs(60);
        (item, *changed.wait_timeout_while(count, patience, |count| *count < 3).unwrap().0)
    });
    assert_eq!(seen, [(1, 3), (2, 3), (3, 3)]);
}
