//! Whether a device has taken a kernel. A native driver answers at once, and a browser some time later.

use std::future::poll_fn;
use std::sync::Mutex;
use std::task::{Poll, Waker};

use super::lock;
use crate::Error;

/// The answer about one kernel, which is a yes unless a refusal is noted or still to come.
#[derive(Default)]
pub(crate) struct Verdict(Mutex<State>);

#[derive(Default)]
struct State {
    refusal: Option<Error>,
    /// The tasks that wait for the browser, while it has yet to answer.
    waiting: Option<Vec<Waker>>,
}

impl Verdict {
    /// The refusal, if one is known by now.
    pub(crate) fn so_far(&self) -> Result<(), Error> {
        lock(&self.0).refusal.clone().map_or(Ok(()), Err)
    }

    /// The refusal, if any, once the browser has answered.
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

    pub(super) fn note(&self, answer: Result<(), Error>) {
        let before =
            std::mem::replace(&mut *lock(&self.0), State { refusal: answer.err(), waiting: None });
        before.waiting.into_iter().flatten().for_each(Waker::wake);
    }

    /// Notes the `answer` when the browser gives it.
    #[cfg(all(target_family = "wasm", target_os = "unknown"))]
    pub(super) fn expect(
        self: std::sync::Arc<Self>,
        answer: impl Future<Output = Result<(), Error>> + 'static,
    ) {
        lock(&self.0).waiting = Some(Vec::new());
        js_sys::futures::spawn_local(async move { self.note(answer.await) });
    }
}
