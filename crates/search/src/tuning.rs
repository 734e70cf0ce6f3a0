//! The shapes of searches and merges for each class of device.

use upsweep_kernels::internal::{Class, Shape, shape};

upsweep_kernels::tuning! {
    /// The same for every size of key, except that a tile of wide keys has half the items.
    pub struct SearchTuning from table {
        /// A node of the search tree has 2 to this power of children.
        search_fan_bits: u32 in 2..=5,
        /// The fewest keys that get a tree, if there are enough probes.
        search_tree_from: u32,
        /// The tile of a merge. An odd number of items spreads the threads over the memory banks.
        /// Without wgpu's checks it takes 5% less.
        merge: Shape,
    }
}

fn table(class: Class) -> SearchTuning {
    let items = if matches!(class, Class::PortableSmall | Class::Intel) { 7 } else { 11 };
    SearchTuning {
        search_fan_bits: 2, // 2^24: 1,188; 3: 1,504
        search_tree_from: 1 << 16,
        merge: shape(256, items), // 2^25: 140; 256x13: 148; 512x7: 146
    }
}
