//! Plans, and how the primitives lay them out.

mod bind;
mod blueprint;
mod bounds;
mod builder;
mod copy;
mod fill;
mod lines;
mod listing;
mod memory;
mod one_of;
mod operands;
mod planner;
mod range;
mod warm_up;

use std::fmt;

pub(crate) use bind::filled_buffer;
pub use blueprint::{Blueprint, Entry, Launch};
pub use bounds::{Bounds, Marks};
pub use builder::{Common, plan};
pub(crate) use copy::variant as copy_variant;
pub use fill::variant as fill_variant;
pub use lines::{Axis, Lines};
pub use listing::{Listing, covering};
pub use memory::{BufferId, OwnBuffer, PLACEHOLDER_SIZE};
use one_of::OneOf;
pub use operands::check_moved_words;
pub use planner::{Counted, Job, Planner};
pub use range::Range;
pub use warm_up::{Trial, warm_up};

/// An operation that is checked, allocated and bound, ready to be recorded any number of times.
///
/// A plan is dispatches only. Recording cannot fail, creates no GPU resource and never touches the
/// queue, and any number of plans can share an encoder or a compute pass. A plan keeps its buffers
/// alive, and is `Send` and `Sync` on native targets.
#[must_use = "a plan does nothing until it is recorded"]
pub struct Plan {
    label: String,
    dispatches: Vec<Dispatch>,
    /// Keeps the device's kernels compiled for the next plan.
    _context: crate::Context,
}

struct Dispatch {
    pipeline: wgpu::ComputePipeline,
    bind_group: wgpu::BindGroup,
    workgroups: u32,
    /// Arguments that replace `workgroups`, and their offset.
    indirect: Option<(wgpu::Buffer, u64)>,
}

impl Plan {
    /// Records the operation in a compute pass of its own.
    pub fn record(&self, encoder: &mut wgpu::CommandEncoder) {
        let descriptor =
            wgpu::ComputePassDescriptor { label: Some(&self.label), timestamp_writes: None };
        self.dispatch(&mut encoder.begin_compute_pass(&descriptor));
    }

    /// Records the operation in the caller's pass. It replaces the pass's pipeline and bind group 0.
    pub fn record_in(&self, pass: &mut wgpu::ComputePass<'_>) {
        pass.push_debug_group(&self.label);
        self.dispatch(pass);
        pass.pop_debug_group();
    }

    fn dispatch(&self, pass: &mut wgpu::ComputePass<'_>) {
        for dispatch in &self.dispatches {
            pass.set_pipeline(&dispatch.pipeline);
            pass.set_bind_group(0, &dispatch.bind_group, &[]);
            match &dispatch.indirect {
                Some((buffer, offset)) => pass.dispatch_workgroups_indirect(buffer, *offset),
                None => pass.dispatch_workgroups(dispatch.workgroups, 1, 1),
            }
        }
    }
}

impl fmt::Debug for Plan {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Plan");
        fields.field("label", &self.label).field("dispatches", &self.dispatches.len()).finish()
    }
}

/// How many dispatches `plan` records.
pub fn dispatch_count(plan: &Plan) -> usize {
    plan.dispatches.len()
}
