//! The tiles and the routes of top-k for each class of device.

use upsweep_kernels::internal::{Class, Shape, shape};

upsweep_kernels::tuning! {
    /// A tile of wide keys has half the items.
    /// Without wgpu's checks, top-k takes 5 to 17% less and sampling 7%.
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
        /// Shorter lines take another level too, if they have more keys than this together.
        level_above: u32,
        /// A longer line takes another level, whose groups give no more candidates than this if they can.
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
            TopKTuning { pick: shape(256, 4), pick_wide: shape(256, 2), ..PORTABLE }
        }
        Class::Nvidia | Class::Nvidia32KiB => TopKTuning {
            pick_short: shape(1024, 2), // 50 of 64 rows: 51; 512x2: 57. 8 of rows of 256: 164; 512x2: 156
            pick_wide: shape(1024, 8),  // 1,024 of 2^24: 138; 1024x4: 145; 512x8: 160
            pick_wide_from: 1 << 12,
            pick_alone_up_to: 1 << 15,
            pick_workgroups: 264,
            level_above: 1 << 19,      // 50 of 64 rows: 58; 1 << 14: 68
            group_candidates: 1 << 13, // 1,024 of 2^24: 138; 1 << 14: 144
            ..PORTABLE
        },
        _ => PORTABLE,
    }
}
