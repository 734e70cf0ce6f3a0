//! The tuning of builds and queries. Nothing here changes a tree, so a tree from one device serves on any other.

use upsweep_kernels::internal::Class;

upsweep_kernels::tuning! {
    /// The sizes of the grids.
    pub struct BvhTuning from table {
        /// The most workgroups that read the primitives for their Morton keys. Each ends with atomics or starts by
        /// loading the splitters, so there should be no more than it takes to fill the device.
        morton_workgroups: u32 in 1..=65_535,
        /// The most workgroups of a level whose number of tiles only the GPU knows. They take the tiles in turns.
        level_workgroups: u32 in 1..=65_535,
        /// The threads in a workgroup of a query.
        query_threads: u32 in 32..=256,
        /// The most workgroups of a query. They take the queries in turns. Walks differ much in length, so more
        /// workgroups balance the load better.
        query_workgroups: u32 in 1..=65_535,
        /// The fewest queries that are sorted along the Morton curve first.
        sorts_queries_from: u32,
    }
}

/// These values were measured on an H100, and serve every class.
fn table(_: Class) -> BvhTuning {
    BvhTuning {
        morton_workgroups: 1056,
        level_workgroups: 8192,
        query_threads: 64,
        query_workgroups: 65_535,
        sorts_queries_from: 1 << 16,
    }
}
