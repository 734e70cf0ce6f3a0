//! The scatter's tunable numbers. Every class of device has the same values.

use upsweep_kernels::internal::Class;

upsweep_kernels::tuning! {
    /// The length of the tiles of `combine.wgsl`, and the sizes from which a scatter bins or sorts its tuples. A
    /// `steps` field is the most updates that one thread takes.
    pub struct ScatterTuning from table {
        /// The steps when the device has a native atomic for the reduction.
        atomic_steps: u32 in 1..=1024,
        /// The steps when the reduction needs compare-exchange.
        exchange_steps: u32 in 1..=1024,
        /// The steps of a binned scatter with the reduction `None`.
        binned_store_steps: u32 in 1..=1024,
        /// The steps of a binned scatter with any other reduction.
        binned_steps: u32 in 1..=1024,
        /// The steps when the reduction needs compare-exchange, but few tuples can pick the same row.
        spread_steps: u32 in 1..=1024,
        /// How many workgroups' compare-exchanges should meet at one word, in a large sum or product into a few
        /// cells.
        exchanges_per_word: u32 in 1..=1 << 16,
        /// The size of the data, in bytes, from which the updates of narrow rows may be binned.
        bins_from: u64,
        /// The number of update elements from which an `f32` sum of wide rows is sorted, if the device has no float
        /// atomics.
        sorts_from: u64,
    }
}

fn table(_: Class) -> ScatterTuning {
    ScatterTuning {
        // Contention on a native atomic is cheap, so the tiles need not be as long as for compare-exchange.
        atomic_steps: 16,
        // Longer tiles mean fewer workgroups that contend for a hot cell. Half this length nearly doubles the time
        // of the benchmark's `hot` case on an H200.
        exchange_steps: 64,
        // Short tiles keep the workgroups that run at the same time within a few bins, and so within the cache.
        binned_store_steps: 2,
        // Unlike a store, a binned sum is about 10% faster with 8 steps than with 4 on the benchmark's `points` case.
        binned_steps: 8,
        // A tile has as many updates as the hash table has slots, so few of them have to go to global memory alone.
        spread_steps: 8,
        // Fewer workgroups would leave most of a large device idle.
        exchanges_per_word: 256,
        // Smaller data mostly stays in the cache without binning.
        bins_from: 64 << 20,
        // A smaller scatter does not repay the sort's extra dispatches.
        sorts_from: 1 << 22,
    }
}
