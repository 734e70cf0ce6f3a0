//! Keeps the card busy between figures.
//!
//! An idle card lowers its clocks, and needs a while under load to raise them again. So a thread
//! copies memory whenever nothing is being timed, and that while is paid only after a real pause.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::copy::CopyKernel;
use super::rig::Rig;

const WARM_UP: Duration = Duration::from_millis(600);
/// Short, because uploads and read-backs queue behind a burst.
const BURST: Duration = Duration::from_millis(1);
const COPIED_BYTES: u64 = 64 << 20;

pub(crate) struct Heater {
    shared: Arc<Shared>,
    thread: Option<JoinHandle<Result<()>>>,
}

#[derive(Default)]
struct Shared {
    /// When the card will be warm; `None` once it has gone idle. Locked during a burst.
    warm_at: Mutex<Option<Instant>>,
    /// Mutexes are not fair, so the thread stands back while this is set.
    wanted: AtomicBool,
    stopped: AtomicBool,
}

/// While this lives, the heater submits nothing.
pub(crate) struct Pause<'a> {
    warm_at: MutexGuard<'a, Option<Instant>>,
}

impl Heater {
    /// On a software adapter there are no clocks to hold, and this heater does nothing.
    pub(super) fn start(rig: Arc<Rig>, is_software: bool) -> Self {
        let shared = Arc::new(Shared::default());
        let state = shared.clone();
        let thread = (!is_software).then(|| thread::spawn(move || state.heat(&rig)));
        Self { shared, thread }
    }

    /// Waits until the card is warm, and leaves it to the caller's own GPU work.
    pub(crate) fn pause(&self) -> Pause<'_> {
        loop {
            let pause = self.shared.pause();
            let is_running = self.thread.as_ref().is_some_and(|thread| !thread.is_finished());
            if !is_running || pause.warm_at.is_some_and(|warm_at| warm_at <= Instant::now()) {
                return pause;
            }
            drop(pause);
            thread::sleep(10 * BURST);
        }
    }

    /// Lets the card go idle while the host is timed.
    pub(crate) fn rest(&self) -> Pause<'_> {
        let mut pause = self.shared.pause();
        *pause.warm_at = None;
        pause
    }
}

impl Drop for Heater {
    fn drop(&mut self) {
        self.shared.stopped.store(true, Ordering::Relaxed);
        if let Some(Ok(Err(error))) = self.thread.take().map(JoinHandle::join) {
            eprintln!("The card was not kept warm to the end: {error:#}");
        }
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, Option<Instant>> {
        self.warm_at.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn pause(&self) -> Pause<'_> {
        self.wanted.store(true, Ordering::Relaxed);
        let warm_at = self.lock();
        self.wanted.store(false, Ordering::Relaxed);
        Pause { warm_at }
    }

    fn heat(&self, rig: &Rig) -> Result<()> {
        let (source, copy) = (rig.buffer(COPIED_BYTES), rig.buffer(COPIED_BYTES));
        let kernel = CopyKernel::new(&rig.device, &source, &copy)?;
        let mut copies = 1;
        while !self.stopped.load(Ordering::Relaxed) {
            if self.wanted.load(Ordering::Relaxed) {
                thread::yield_now();
                continue;
            }
            let commands = rig.encode(|encoder| {
                let mut pass = encoder.begin_compute_pass(&Default::default());
                (0..copies).for_each(|_| kernel.record_in(&mut pass));
            });
            let mut warm_at = self.lock();
            let start = Instant::now();
            warm_at.get_or_insert(start + WARM_UP);
            rig.run(commands)?;
            // The count never falls: a burst also looks long when it queues behind other work.
            copies += u32::from(start.elapsed() < BURST);
        }
        Ok(())
    }
}
