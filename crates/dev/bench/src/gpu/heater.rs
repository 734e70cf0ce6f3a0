//! Keeps the GPU's clocks up between measurements.
//!
//! An idle GPU lowers its clocks, and needs some time under load to raise them again. So a thread copies memory in
//! short bursts whenever nothing is being timed. The benchmark then has to wait for the clocks only at the start, and
//! after it has let the GPU rest.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::Result;

use super::copy::CopyKernel;
use super::rig::Rig;

/// The time under load after which the clocks are taken to be up.
const WARM_UP: Duration = Duration::from_millis(1500);
/// The length of one burst of copies. It is short because uploads and read-backs have to wait behind a burst.
const BURST: Duration = Duration::from_millis(1);
const COPIED_BYTES: u64 = 64 << 20;

/// The thread that keeps the GPU busy. The thread ends when this value is dropped.
pub(crate) struct Heater {
    shared: Arc<Shared>,
    thread: Option<JoinHandle<Result<()>>>,
}

#[derive(Default)]
struct Shared {
    /// The time at which the clocks will be up, or `None` while the GPU is idle. The thread holds this lock during a
    /// burst.
    warm_at: Mutex<Option<Instant>>,
    /// Set while the benchmark waits for the lock. The thread then starts no burst, because a mutex is not fair and
    /// the thread could otherwise take it again and again.
    wanted: AtomicBool,
    stopped: AtomicBool,
}

/// A guard that stops the heater from submitting work until it is dropped.
pub(crate) struct Pause<'a> {
    warm_at: MutexGuard<'a, Option<Instant>>,
}

impl Heater {
    /// Starts the thread. A software adapter has no clocks to keep up, so there the heater does nothing.
    pub(super) fn start(rig: Arc<Rig>, is_software: bool) -> Self {
        let shared = Arc::new(Shared::default());
        let state = shared.clone();
        let thread = (!is_software).then(|| thread::spawn(move || state.heat(&rig)));
        Self { shared, thread }
    }

    /// Waits until the clocks are up, and then pauses the heater so that the caller has the GPU to itself.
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

    /// Pauses the heater while the host is timed. The GPU goes idle, so the next `pause` waits for a new warm-up.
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
            eprintln!("The thread that keeps the GPU's clocks up failed: {error:#}");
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
            // The number of copies grows until a burst is long enough. It never shrinks, because a burst also looks
            // long when it has waited behind other work.
            copies += u32::from(start.elapsed() < BURST);
        }
        Ok(())
    }
}
