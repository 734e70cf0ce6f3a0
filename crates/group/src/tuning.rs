//! The tuning of the hash table and of the totals for each class of device.

use upsweep_kernels::internal::{Class, Shape, shape};

upsweep_kernels::tuning! {
    /// The tuning of groups, totals by group and joins.
    pub struct GroupTuning from table {
        /// The tile of rows that a workgroup inserts at once. Keys of several words get fewer items.
        group_insert: Shape,
        /// The slots of the first attempt to fill a hash table, which should fit the device's cache.
        group_cached_slots: u32 in 2..,
        /// The length of a search at which the first attempt gives up. A table that is half full reaches 48.
        group_probes: u32 in 1..,
        /// A larger table is filled in parts of this many slots, by a pass over the keys for each.
        group_pass_slots: u32 in 1..,
        /// The most bits of a key's hash that a slot keeps. Tests lower it, so that different keys share a tag.
        group_tag_bits: u32 in 0..=32,
        /// The most workgroups that insert rows, or that stream through a count on the GPU.
        group_workgroups: u32 in 1..=65535,
        /// The tile of rows whose amounts a workgroup combines before it adds them to their groups' counters.
        group_tally: Shape,
        /// The words of workgroup memory in which it does so, which set how many groups it can combine.
        group_tally_words: u32 in 8..=8000,
    }
}

fn table(class: Class) -> GroupTuning {
    // Fewer items keep FXC's compile time short, and fit Intel's registers.
    let items = if matches!(class, Class::PortableSmall | Class::Intel) { 4 } else { 8 };
    let is_nvidia = matches!(class, Class::Nvidia | Class::Nvidia32KiB);
    GroupTuning {
        group_insert: shape(256, items),
        group_cached_slots: 1 << 22,
        group_probes: 48,
        // The passes pay only if such a part stays in the cache, which has been measured on NVIDIA alone.
        group_pass_slots: if is_nvidia { 1 << 23 } else { u32::MAX },
        group_tag_bits: 32,
        // So many fill a large device several times over, and take only a few microseconds if they are idle.
        group_workgroups: 4096,
        group_tally: shape(256, items),
        group_tally_words: 3072,
    }
}
