//! Turns the layouts of a sequence's steps into a plan.

use std::collections::HashSet;

use super::{Sequence, Stage, join, overflow};
use crate::device_errors::checked;
use crate::plan::{Planner, bind};
use crate::shader::Cached;
use crate::slice::{Buffer, Word};
use crate::{Array, Error, Plan, Slice};

impl Sequence {
    /// Returns the stages with those that report an overflow, and without the counts that no step reads.
    pub(super) fn final_stages(&self) -> Result<Vec<Stage>, Error> {
        let mut stages = match &self.status {
            Some(status) => overflow::with_checks(&self.context, &self.stages, status)?,
            None => self.stages.clone(),
        };
        let mut read = HashSet::new();
        for stage in stages.iter_mut().rev() {
            let is_read =
                |word: &Word| matches!(&word.buffer, Buffer::Temporary(it) if read.contains(it));
            stage.layouts().for_each(|layout| layout.drop_unread_counts(is_read));
            read.extend(stage.first.1.operands.iter().filter_map(|operand| match operand.buffer {
                Buffer::Temporary(memory) if operand.read => Some(memory),
                _ => None,
            }));
        }
        Ok(stages)
    }

    /// Returns a planner with the finished layout of `stage`.
    pub(super) fn ended<'a>(
        &self,
        stage: &'a Stage,
        falls_back: bool,
    ) -> Result<Planner<'a>, Error> {
        let (context, layout) =
            stage.fallback.as_ref().filter(|_| falls_back).unwrap_or(&stage.first);
        let mut planner = Planner::resume(context, layout.clone());
        let scratch: Option<Slice<'_>> =
            stage.scratch.as_ref().or(self.scratch.as_ref()).map(Array::slice);
        let scratch = if falls_back { planner.scratch_if_enough(scratch)? } else { scratch };
        planner.end_layout(scratch).map(|()| planner)
    }

    /// Compiles and binds `stages`. Sets `has_unbuilt_kernel` if that fails because of a kernel.
    pub(super) fn finish(
        &self,
        stages: &[Stage],
        falls_back: bool,
        has_unbuilt_kernel: &mut bool,
    ) -> Result<Plan, Error> {
        let mut planners = Vec::new();
        for stage in stages {
            let planner = self.ended(stage, falls_back).map_err(|it| stage.blame(it))?;
            planner.refuse_placeholders().map_err(|it| stage.blame(it))?;
            planners.push(planner);
        }
        let (cache, is_web) = (self.context.cache(), self.context.profile.is_web());
        cache.read_all(planners.iter().flat_map(Planner::variants));
        let (mut blueprints, mut kernels) = (Vec::new(), Vec::new());
        for (stage, planner) in stages.iter().zip(&planners) {
            let found = planner.kernels();
            *has_unbuilt_kernel = planner.has_unbuilt_kernel.get();
            let (blueprint, needed) = found.map_err(|it| stage.blame(it))?;
            blueprints.push(blueprint);
            kernels.push(needed);
        }
        if let Err(error) = cache.compile_all(&kernels.concat(), is_web) {
            *has_unbuilt_kernel = true;
            let is_refused = |needed: &Vec<Cached>| needed.iter().any(|it| it.built().is_none());
            return Err(match kernels.iter().position(is_refused) {
                Some(index) => stages[index].blame(error),
                None => error,
            });
        }
        let blueprint = join(self.label.clone(), blueprints);
        checked(&cache.device, || bind(&self.context, &blueprint))
    }
}
