//! Contexts that only the tests and the benchmark want.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

use crate::class::Class;
use crate::dialect::Dialect;
use crate::plan::Planner;
use crate::profile::{Profile, StandIn};
use crate::shader::{Variant, lock};
use crate::tuning::Tuning;
use crate::{Context, Error, Slice};

fn with_profile(context: &Context, change: impl FnOnce(&mut Profile)) -> Context {
    let mut changed = context.clone();
    change(Arc::make_mut(&mut changed.profile));
    changed
}

/// The kernels that the device of `context` keeps compiled.
pub fn compiled(context: &Context) -> Vec<Variant> {
    lock(&context.cache().slots).compiled().cloned().collect()
}

/// The kernels that `planner` would compile for a plan on `scratch`.
pub fn variants_of(
    mut planner: Planner<'_>,
    scratch: Option<Slice<'_>>,
) -> Result<Vec<Variant>, Error> {
    planner.settle(scratch)?;
    Ok(planner.kernels()?.1.iter().map(|it| it.pipeline.variant.clone()).collect())
}

/// How often the device of `context` has compiled some kernels side by side.
pub fn compiler_waits(context: &Context) -> usize {
    context.cache().waits.load(Ordering::Relaxed)
}

/// A context that lays plans out for `profile`, whatever its device has.
pub fn as_profile(context: &Context, profile: Profile) -> Context {
    with_profile(context, |own| *own = profile)
}

/// A context whose warm-ups compile nothing, and add their variants to this list instead.
pub fn listing_warm_ups(context: &Context) -> (Context, Arc<Mutex<Vec<Variant>>>) {
    let listed = Arc::new(Mutex::default());
    (Context { warm_ups: Some(listed.clone()), ..context.clone() }, listed)
}

/// A context with a changed tuning.
pub fn with_tuning<T: Tuning>(context: &Context, change: impl FnOnce(&mut T)) -> Context {
    let mut tuning = context.profile.tuning();
    change(&mut tuning);
    with_profile(context, |profile| profile.retuned.push(Arc::new(tuning)))
}

/// A context whose kernels do without `features`.
pub fn without_features(context: &Context, features: wgpu::Features) -> Context {
    with_profile(context, |profile| profile.features.remove(features))
}

/// A context whose kernels do without compare-exchange.
pub fn without_compare_exchange(context: &Context) -> Context {
    with_profile(context, |profile| profile.has_compare_exchange = false)
}

/// A context on the tuned path if `device` offers it, whether or not its subgroups behave.
pub fn trusting_subgroups(device: &wgpu::Device) -> Context {
    Context::trusting_subgroups(device)
}

/// Has the device of `context` compile the text `wrong` wherever a later shader has `right`.
pub fn miscompile(context: &Context, right: &'static str, wrong: &'static str) {
    context.cache().miscompilation.set([right, wrong]).expect("one fault for each device");
}

/// A context that plans as it would for `backend`.
pub fn with_backend(context: &Context, backend: wgpu::Backend) -> Context {
    with_profile(context, |profile| {
        (profile.backend, profile.dialect) = (backend, Dialect::of(backend, ""));
    })
}

/// A context on which a tuned kernel that does not build is an error, where the portable path would
/// hide it.
pub fn strict(context: &Context) -> Context {
    Context { is_strict: true, ..context.clone() }
}

/// A [`strict`] context whose plans panic at a kind of variant that validation never sees.
pub fn tested(context: &Context) -> Context {
    Context { is_tested: true, ..strict(context) }
}

/// A context with the kernels of `class`. On the tuned path, its subgroups are then `stand_in`.
pub fn with_class(context: &Context, class: Class, stand_in: Option<StandIn>) -> Context {
    let least = Profile::all().into_iter().find(|it| it.class == class).expect("every class");
    with_profile(context, |profile| {
        (profile.class, profile.stand_in) = (class, stand_in);
        (profile.min_lanes, profile.max_lanes) = (least.min_lanes, least.max_lanes);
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
