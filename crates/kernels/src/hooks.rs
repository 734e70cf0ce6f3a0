//! Contexts that only the tests and the benchmark want.

use std::sync::Arc;

use crate::Context;
use crate::profile::{Profile, StandIn};
use crate::tuning::Tuning;

fn with_profile(context: &Context, change: impl FnOnce(&mut Profile)) -> Context {
    let mut changed = context.clone();
    change(Arc::make_mut(&mut changed.profile));
    changed
}

/// How many kernels have been compiled for the device of `context`.
pub fn kernel_count(context: &Context) -> usize {
    context.cache.len()
}

/// A context with other tile shapes.
pub fn with_tuning(context: &Context, tuning: Tuning) -> Context {
    with_profile(context, |profile| profile.tuning = tuning)
}

/// A context whose kernels do without `features`.
pub fn without_features(context: &Context, features: wgpu::Features) -> Context {
    with_profile(context, |profile| profile.features.remove(features))
}

/// A context that plans as it would for `backend`.
pub fn with_backend(context: &Context, backend: wgpu::Backend) -> Context {
    with_profile(context, |profile| profile.backend = backend)
}

/// A context on which a tuned kernel that does not build is an error, where the portable path would
/// hide it.
pub fn strict(context: &Context) -> Context {
    Context { is_strict: true, ..context.clone() }
}

/// A context with the kernels of `row`, one of [`Profile::all`], whose subgroups are `stand_in`.
pub fn with_stand_in(context: &Context, row: &Profile, stand_in: StandIn) -> Context {
    with_profile(context, |profile| {
        (profile.name, profile.tuning, profile.stand_in) = (row.name, row.tuning, Some(stand_in));
        (profile.min_lanes, profile.max_lanes) = (row.min_lanes, row.max_lanes);
    })
}

/// Forces the fallback of the bounded waits.
#[derive(Clone, Debug)]
pub struct Stalls {
    /// One tile in this many looks late.
    pub every: u32,
    /// Its first word counts the fallbacks.
    pub counter: wgpu::Buffer,
}

/// A context whose kernels take the fallback.
pub fn with_stalls(context: &Context, stalls: Stalls) -> Context {
    let context = with_profile(context, |profile| profile.stall_every = Some(stalls.every));
    Context { fallbacks: Some(stalls.counter), ..context }
}
