//! The tiles and the routes of top-k for each class of device.

use upsweep_kernels::internal::{Class, Shape, shape};

upsweep_kernels::tuning! {
    /// A tile of wide keys has half the items.
    pub struct TopKTuning from table {
        /// The tile in which short lines are ranked.
        pick_short: Shape,
        /// That of a radix select, with 256 threads or more, and 1, 2, 4 or 8 items.
        pick: Shape,
        /// The same for long lines, and for sampling.
        pick_wide: Shape,
        /// The fewest candidates that take `pick_wide`.
        pick_wide_from: u32,
        /// The most candidates that one workgroup takes, unless there are lines enough to fill the device.
        pick_alone_up_to: u32 in 1..,
        /// How many workgroups fill the device.
        pick_workgroups: u32 in 1..,
        /// The most keys, in all lines together, for which another level costs more than it saves.
        level_above: u32,
        /// Groups are kept small enough to give no more candidates than this, as far as they can be.
        group_candidates: u32,
    }
}

const PORTABLE: TopKTuning = TopKTuning {
    pick_short: shape(256, 4),
    pick: shape(256, 8),
    pick_wide: shape(256, 8),
    pick_wide_from: u32::MAX,
    pick_alone_up_to: 1 << 14,
    pick_workgroups: 792,
    level_above: 1 << 18,
    group_candidates: 1 << 12,
};

fn table(class: Class) -> TopKTuning {
    match class {
        Class::PortableSmall | Class::Intel => {
            TopKTuning { pick: shape(256, 4), pick_wide: shape(256, 4), ..PORTABLE }
        }
        Class::Nvidia | Class::Nvidia32KiB => TopKTuning {
            pick_short: shape(1024, 2),
            pick_wide: shape(1024, 8),
            pick_wide_from: 1 << 12,
            pick_alone_up_to: 1 << 15,
            pick_workgroups: 264,
            level_above: 1 << 19,
            group_candidates: 1 << 13,
            ..PORTABLE
        },
        _ => PORTABLE,
    }
}
