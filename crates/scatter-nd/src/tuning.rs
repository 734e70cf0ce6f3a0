//! The scatter's tiles, which are the same for every class of device.

use upsweep_kernels::internal::Class;

upsweep_kernels::tuning! {
    /// The most updates that a thread takes in each kind of scatter, and when to bin them.
    pub struct ScatterTuning from table {
        /// Where the device has an atomic for the reduction.
        atomic_steps: u32 in 1..=1024,
        /// By compare-exchange. The longer the tiles, the fewer workgroups contend for a hot cell.
        exchange_steps: u32 in 1..=1024,
        /// Of binned stores. Short tiles keep the workgroups that run at once within a few bins.
        binned_store_steps: u32 in 1..=1024,
        /// Of binned reductions.
        binned_steps: u32 in 1..=1024,
        /// The fewest bytes of data worth binning the updates for. Less stays in the cache anyway.
        bins_from: u64,
        /// The fewest elements in wide rows that are sorted to be added, for want of float atomics.
        sorts_from: u64,
    }
}

fn table(_: Class) -> ScatterTuning {
    ScatterTuning {
        atomic_steps: 16,      // `add` on `hot`: 32
        exchange_steps: 64,    // `add` on `hot`, on an H200: 93; 32: 178; 16: 451
        binned_store_steps: 2, // `none` on `points`: 885; 4: 963
        binned_steps: 8,       // `add` on `points`: 744; 4: 831
        bins_from: 64 << 20,
        sorts_from: 1 << 22,
    }
}
