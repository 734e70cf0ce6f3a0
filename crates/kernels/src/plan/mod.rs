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
use std::sync::Arc;

pub(crate) use bind::filled_buffer;
pub use blueprint::{Blueprint, Entry, Launch};
pub use bounds::{Bounds, Marks};
pub use builder::{Common, plan, plan_async};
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

use crate::faults::raise;
use crate::shader::Verdict;

/// An operation that is checked, allocated and bound, ready to be recorded any number of times.
///
/// A plan is dispatches only. Recording cannot fail, creates no GPU resource and never touches the
/// queue, and any number of plans can share an encoder or a compute pass. A plan keeps its buffers
/// alive, and is `Send` and `Sync` on native targets.
///
/// A browser says only some time after `plan` whether it takes a kernel. If it has refused one of this plan's,
/// recording leaves your encoder as it is and raises an error on the device instead. If you record before the
/// browser has answered, a kernel that it then refuses makes your encoder invalid. A builder's `plan_async`
/// waits for the browser, and so never returns such a plan.
#[must_use = "a plan does nothing until it is recorded"]
pub struct Plan {
    label: String,
    dispatches: Vec<Dispatch>,
    /// It also keeps the device's kernels compiled for the next plan.
    context: crate::Context,
}

struct Dispatch {
    pipeline: wgpu::ComputePipeline,
    verdict: Arc<Verdict>,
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

    /// Waits until the device has answered for every kernel, and returns whether it took them all.
    pub(crate) async fn is_accepted(&self) -> bool {
        let mut is_accepted = true;
        for dispatch in &self.dispatches {
            is_accepted &= dispatch.verdict.wait().await.is_ok();
        }
        is_accepted
    }

    fn dispatch(&self, pass: &mut wgpu::ComputePass<'_>) {
        // A refused pipeline would make the caller's whole command buffer invalid. A native plan has none.
        if cfg!(target_family = "wasm")
            && let Err(refusal) = self.dispatches.iter().try_for_each(|it| it.verdict.so_far())
        {
            let message = format!("{} was not recorded, so plan it again: {refusal}", self.label);
            return raise(self.context.device(), &message);
        }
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
