//! Tracks whether a device has accepted a kernel. A native driver answers at once, and a browser some time later.

use std::future::poll_fn;
use std::sync::Mutex;
use std::task::{Poll, Waker};

use crate::Error;
use crate::threads::lock;

/// The device's answer about one kernel. The kernel counts as accepted until a refusal is known.
#[derive(Default)]
pub(crate) struct BuildStatus(Mutex<State>);

#[derive(Default)]
struct State {
    /// The device's error, if it has refused the kernel.
    refusal: Option<Error>,
    /// The tasks to wake when the browser answers. This is `Some` exactly while an answer is outstanding.
    waiting: Option<Vec<Waker>>,
}

impl BuildStatus {
    /// Fails if the device has refused the kernel by now. This does not wait for an outstanding answer.
    pub(crate) fn so_far(&self) -> Result<(), Error> {
        lock(&self.0).refusal.clone().map_or(Ok(()), Err)
    }

    /// Waits for an outstanding answer, and fails if the device has refused the kernel.
    pub(crate) async fn wait(&self) -> Result<(), Error> {
        let answer = poll_fn(|task| match &mut lock(&self.0).waiting {
            Some(waiting) => {
                waiting.push(task.waker().clone());
                Poll::Pending
            }
            None => Poll::Ready(()),
        });
        answer.await;
        self.so_far()
    }

    /// Records the device's `answer`, and wakes the tasks that wait for it.
    pub(super) fn set(&self, answer: Result<(), Error>) {
        let before =
            std::mem::replace(&mut *lock(&self.0), State { refusal: answer.err(), waiting: None });
        before.waiting.into_iter().flatten().for_each(Waker::wake);
    }

    /// Marks the answer as outstanding, and records it when the browser gives it.
    #[cfg(all(target_family = "wasm", target_os = "unknown"))]
    pub(super) fn set_when_answered(
        self: std::sync::Arc<Self>,
        answer: impl Future<Output = Result<(), Error>> + 'static,
    ) {
        lock(&self.0).waiting = Some(Vec::new());
        js_sys::futures::spawn_local(async move { self.set(answer.await) });
    }
}
