//! How a builder becomes dispatches.
//!
//! Every operation has a *builder* that collects its operands and options. `plan_methods!` (`builder.rs`) gives
//! each builder its `plan` method, which goes through these steps:
//!
//! 1. **Check the operands** (`operands.rs`). The builder's `lay_out` makes a `Planner` and gives it each of the
//!    caller's slices. The planner checks usage, bounds and overlap, and returns a `Range`. A count becomes a
//!    `Counted` (`counts.rs`), segments become `Bounds` (`bounds.rs`), and a tensor's axis becomes `Lines`
//!    (`lines.rs`).
//! 2. **Lay out the work** (`planner.rs`). The builder hands those ranges to a `Job`, a reusable piece of a plan. A
//!    job asks for scratch, runs other jobs, and adds *steps*. A step is a `Variant` (the recipe for a kernel), a
//!    number of workgroups and the kernel's parameters. Nothing has touched the device so far, so `scratch_size`
//!    stops here.
//! 3. **End the layout** (`blueprint.rs`). Output arrays get their counts (`counts.rs`), and the caller's scratch, if
//!    any, is checked. A small operand that lies too close to another to be bound is moved to a private buffer, with
//!    a copy in or out (`copy.rs`).
//! 4. **Make the blueprint** (`blueprint.rs`, `memory.rs`). This is the plan as plain data: the buffers to create,
//!    and each dispatch's kernel and bindings. All parameters go into one uniform buffer, and a step with more
//!    workgroups than the device allows becomes several dispatches. The npm package stops here, and follows the
//!    blueprint in JavaScript.
//! 5. **Compile and bind** (`bind.rs`). The kernels that the device lacks are compiled in parallel, and the buffers
//!    and bind groups are created. If a tuned kernel does not build, planning starts again on the portable path.
//!
//! The result is a `Plan` (`record.rs`): a list of pipelines, bind groups and workgroup counts, which recording
//! only replays.
//!
//! A plan uses three kinds of memory:
//!
//! | Memory | Comes from | Contents before a run |
//! |---|---|---|
//! | Operand | `Planner::input`, `output` and the like | The caller's data |
//! | Scratch | `Planner::scratch` | Garbage, because other jobs and other plans may share it |
//! | Private | `Planner::private`, `table` | Its initial words at first, then what the previous run left |
//!
//! `warm_up.rs` repeats steps 1 to 4 at many sizes to compile kernels ahead of time. `variant_list.rs` ensures that
//! shader validation sees every kind of kernel that the tests plan.

mod bind;
mod blueprint;
mod bounds;
mod builder;
pub(crate) mod columns;
mod copy;
mod counts;
mod fill;
mod lines;
mod memory;
mod one_of;
mod operands;
mod planner;
mod record;
mod variant_list;
mod warm_up;

pub(crate) use bind::bind;
pub use blueprint::{Blueprint, Entry, Launch};
pub use bounds::{Bounds, SegmentSlices};
pub(crate) use builder::warn_of_fallback;
pub use builder::{Common, Operation, Recipe, plan_async};
pub(crate) use copy::variant as copy_variant;
pub(crate) use counts::variant as derive_count_variant;
pub use counts::{OutputCount, ProducedCount};
pub use fill::variant as fill_variant;
pub use lines::{Axis, Lines};
pub use memory::{BufferId, OwnBuffer};
pub use operands::check_moved_words;
pub(crate) use planner::Layout;
pub use planner::{Job, Planner};
pub use record::{Plan, dispatch_count};
pub use variant_list::{VariantList, covering};
pub use warm_up::{WarmUpCase, search_layouts};
pub(crate) use warm_up::{compile_ahead, kernels_of_every_layout};
