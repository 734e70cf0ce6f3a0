//! The tuning of transforms for each class of device.

use upsweep_kernels::internal::{Class, Shape, shape};

upsweep_kernels::tuning! {
    /// The tuning of a transform's tile and grid.
    pub struct TransformTuning from table {
        /// The tile. Its items are the words that a thread holds of the widest column.
        transform: Shape,
        /// The most elements that a thread takes, which is how many copies of the caller's function a kernel has.
        transform_calls: u32 in 4..=256,
        /// The fewest words in a thread's group from which an input goes through workgroup memory.
        transform_staged_loads: u32 in 2..=1024,
        /// The fewest words in a thread's group from which an output goes through workgroup memory.
        transform_staged_stores: u32 in 2..=1024,
        /// The most workgroups of a transform that has a count on the GPU.
        transform_workgroups: u32 in 1..=1 << 20,
    }
}

fn table(class: Class) -> TransformTuning {
    // Fewer items keep FXC's compile time short, and fit Intel's registers.
    let items = if matches!(class, Class::PortableSmall | Class::Intel) { 4 } else { 8 };
    TransformTuning {
        transform: shape(256, items),
        transform_calls: 2 * items,
        // A cache merges loads that are a little apart, but it passes each store on.
        transform_staged_loads: 3,
        transform_staged_stores: 2,
        // So many fill a large device several times over, and take only a few microseconds if they are idle.
        transform_workgroups: 4096,
    }
}
