//! The tuning of searches and merges for each class of device.

use upsweep_kernels::internal::{Class, Shape, shape};

upsweep_kernels::tuning! {
    /// The tuning of the search tree and of the merge's tile.
    pub struct SearchTuning from table {
        /// A node of the search tree has 2 to this power of children.
        search_fan_bits: u32 in 2..=5,
        /// The fewest keys that get a search tree, provided that there are enough probes.
        search_tree_from: u32,
        /// The most workgroups of a search that has a count on the GPU.
        search_workgroups: u32 in 1..=1 << 20,
        /// The tile of a merge. 64-bit keys get half the items, and the number of items is always made odd. The
        /// merge goes without wgpu's runtime checks, which saves 5% of its time on an H100.
        merge: Shape,
        /// The most workgroups of a merge, which each take several tiles if there are more.
        merge_workgroups: u32 in 1..=1 << 20,
    }
}

fn table(class: Class) -> SearchTuning {
    // Fewer items keep FXC's compile time short, and fit Intel's registers. The larger tile was the fastest of
    // those measured on an H100.
    let items = if matches!(class, Class::PortableSmall | Class::Intel) { 7 } else { 11 };
    SearchTuning {
        // Four children of one word are a single 16-byte load. On an H100, eight take a quarter longer.
        search_fan_bits: 2,
        search_tree_from: 1 << 16,
        // So many fill a large device several times over, and take only a few microseconds if they are idle.
        search_workgroups: 4096,
        merge: shape(256, items),
        // Four workgroups fit each of an H100's 132 multiprocessors.
        merge_workgroups: 528,
    }
}
