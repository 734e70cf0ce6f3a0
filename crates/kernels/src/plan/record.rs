//! `Plan`: the finished list of dispatches, and how it is recorded.

use std::fmt;
use std::sync::Arc;

use crate::Context;
use crate::device_errors::raise;
use crate::shader::BuildStatus;

/// An operation that is checked, compiled and bound, and can be recorded any number of times.
///
/// A plan consists of dispatches only. Recording cannot fail, creates no GPU resource and never touches the queue,
/// and any number of plans can share an encoder or a compute pass. A plan keeps its buffers alive, and is `Send`
/// and `Sync` on native targets.
///
/// # In a browser
///
/// A browser compiles in the background, so it reports a kernel that it refuses only some time after `plan` has
/// returned. If the refusal is known when you record, nothing is dispatched, your encoder stays valid, and an error
/// is raised on the device instead. If you record before the browser has answered, a kernel that it then refuses
/// makes your encoder invalid. A builder's `plan_async` waits for the browser, and so never returns such a plan.
#[must_use = "a plan does nothing until it is recorded"]
pub struct Plan {
    pub(super) label: String,
    pub(super) dispatches: Vec<Dispatch>,
    /// The context, which also keeps the device's compiled kernels alive for the next plan.
    pub(super) context: Context,
}

/// All that is needed to record one dispatch.
pub(super) struct Dispatch {
    pub(super) pipeline: wgpu::ComputePipeline,
    /// Whether the device has accepted the pipeline, which a browser says only later.
    pub(super) status: Arc<BuildStatus>,
    pub(super) bind_group: wgpu::BindGroup,
    /// The numbers of workgroups in x, y and z.
    pub(super) grid: [u32; 3],
    /// For an indirect dispatch, the buffer and the byte offset of the arguments that replace `grid`.
    pub(super) indirect: Option<(wgpu::Buffer, u64)>,
}

impl Plan {
    /// Records the operation in a compute pass of its own.
    pub fn record(&self, encoder: &mut wgpu::CommandEncoder) {
        let descriptor =
            wgpu::ComputePassDescriptor { label: Some(&self.label), timestamp_writes: None };
        self.dispatch(&mut encoder.begin_compute_pass(&descriptor));
    }

    /// Records the operation in your own compute pass. This replaces the pass's pipeline and its bind group 0, so
    /// set yours again afterwards.
    pub fn record_in(&self, pass: &mut wgpu::ComputePass<'_>) {
        pass.push_debug_group(&self.label);
        self.dispatch(pass);
        pass.pop_debug_group();
    }

    /// Appends the dispatches of `next`.
    pub(crate) fn followed_by(mut self, next: Self) -> Self {
        self.dispatches.extend(next.dispatches);
        self
    }

    /// Waits until the device has answered for every kernel, and returns whether it has accepted them all.
    pub(crate) async fn is_accepted(&self) -> bool {
        let mut is_accepted = true;
        for dispatch in &self.dispatches {
            is_accepted &= dispatch.status.wait().await.is_ok();
        }
        is_accepted
    }

    fn dispatch(&self, pass: &mut wgpu::ComputePass<'_>) {
        // A refused pipeline would make the caller's whole command buffer invalid. On native targets a refusal
        // makes planning fail, so no plan has one.
        if cfg!(target_family = "wasm")
            && let Err(refusal) = self.dispatches.iter().try_for_each(|it| it.status.so_far())
        {
            let message = format!("{} was not recorded, so plan it again: {refusal}", self.label);
            return raise(self.context.device(), &message);
        }
        for dispatch in &self.dispatches {
            pass.set_pipeline(&dispatch.pipeline);
            pass.set_bind_group(0, &dispatch.bind_group, &[]);
            let [x, y, z] = dispatch.grid;
            match &dispatch.indirect {
                Some((buffer, offset)) => pass.dispatch_workgroups_indirect(buffer, *offset),
                None => pass.dispatch_workgroups(x, y, z),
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

/// Returns the number of dispatches that `plan` records.
pub fn dispatch_count(plan: &Plan) -> usize {
    plan.dispatches.len()
}
