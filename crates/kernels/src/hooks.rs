//! Hooks for the tests and the benchmark. Most return an altered copy of a context, so that one device can run the
//! kernels of other devices, or take branches that real hardware rarely takes. The rest look inside a cache or a
//! planner.

use std::sync::atomic::Ordering;
use std::sync::{Arc, Mutex};

use crate::class::Class;
use crate::dialect::Dialect;
use crate::plan::Planner;
use crate::profile::{Profile, StandIn};
use crate::shader::Variant;
use crate::threads::lock;
use crate::tuning::Tuning;
use crate::{Context, Error, Gpu, Slice};

/// Returns a copy of `context` whose profile `change` has altered.
fn with_profile(context: &Context, change: impl FnOnce(&mut Profile)) -> Context {
    let mut changed = context.clone();
    change(Arc::make_mut(&mut changed.profile));
    changed
}

/// Lists the variants that the device of `context` has compiled and still keeps.
pub fn compiled(context: &Context) -> Vec<Variant> {
    lock(&context.cache().slots).compiled().cloned().collect()
}

/// Lists the variants that `planner` would compile for a plan that uses `scratch`.
pub fn variants_of(
    mut planner: Planner<'_>,
    scratch: Option<Slice<'_>>,
) -> Result<Vec<Variant>, Error> {
    planner.end_layout(scratch)?;
    Ok(planner.kernels()?.1.iter().map(|it| it.pipeline.variant.clone()).collect())
}

/// Returns how often planning has had to wait for the compiler on the device of `context`. Kernels that are
/// compiled in parallel count as one wait.
pub fn compiler_waits(context: &Context) -> usize {
    context.cache().waits.load(Ordering::Relaxed)
}

/// Returns a context that lays plans out for `profile`, whatever its device really is.
pub fn as_profile(context: &Context, profile: Profile) -> Context {
    with_profile(context, |own| *own = profile)
}

/// Returns a context whose warm-ups compile nothing, and the list to which they add their variants instead.
pub fn listing_warm_ups(context: &Context) -> (Context, Arc<Mutex<Vec<Variant>>>) {
    let listed = Arc::new(Mutex::default());
    (Context { warm_ups: Some(listed.clone()), ..context.clone() }, listed)
}

/// Returns a context in which `change` has altered the tuning `T`.
pub fn with_tuning<T: Tuning>(context: &Context, change: impl FnOnce(&mut T)) -> Context {
    let mut tuning = context.profile.tuning();
    change(&mut tuning);
    with_profile(context, |profile| profile.retuned.push(Arc::new(tuning)))
}

/// Returns a context whose kernels do not use `features`.
pub fn without_features(context: &Context, features: wgpu::Features) -> Context {
    with_profile(context, |profile| profile.features.remove(features))
}

/// Returns a context whose kernels do not use `atomicCompareExchangeWeak`.
pub fn without_compare_exchange(context: &Context) -> Context {
    with_profile(context, |profile| profile.has_compare_exchange = false)
}

/// Returns a context on the tuned path if `device` offers it, without asking whether its subgroups work.
pub fn trusting_subgroups(device: &wgpu::Device) -> Context {
    Context::trusting_subgroups(device)
}

/// Imitates a faulty compiler: the device of `context` replaces the text `right` by `wrong` in every shader that it
/// compiles from here on.
pub fn miscompile(context: &Context, right: &'static str, wrong: &'static str) {
    context
        .cache()
        .miscompilation
        .set([right, wrong])
        .expect("a device can be given only one miscompilation");
}

/// Returns a context that plans as it would for `backend`.
pub fn with_backend(context: &Context, backend: wgpu::Backend) -> Context {
    with_profile(context, |profile| {
        (profile.backend, profile.dialect) = (backend, Dialect::of(backend, ""));
    })
}

/// Returns a context on which a tuned kernel that does not build is an error. An ordinary context would hide the
/// failure by taking the portable path.
pub fn strict(context: &Context) -> Context {
    Context { is_strict: true, ..context.clone() }
}

/// Returns a [`strict`] context on which planning also panics, in a debug build, at a kind of variant that its
/// crate does not list for shader validation.
pub fn tested(context: &Context) -> Context {
    Context { checks_variant_lists: true, ..strict(context) }
}

/// Returns the same device with a [`tested`] context.
pub fn tested_gpu(gpu: &Gpu) -> Gpu {
    let mut changed = gpu.clone();
    changed.context = tested(gpu.context());
    changed
}

/// Returns a context that uses the tuning and the subgroup sizes of `class`. On the tuned path, `stand_in` emulates
/// subgroups of a size that the device does not have.
pub fn with_class(context: &Context, class: Class, stand_in: Option<StandIn>) -> Context {
    let least = Profile::all()
        .into_iter()
        .find(|it| it.class == class)
        .expect("`Profile::all` has every class");
    with_profile(context, |profile| {
        (profile.class, profile.stand_in) = (class, stand_in);
        (profile.min_lanes, profile.max_lanes) = (least.min_lanes, least.max_lanes);
    })
}

/// Settings that force the fallback. A workgroup that waits for another tile's result gives up after a while and
/// computes that result itself, which a real device rarely makes it do.
#[derive(Clone, Debug)]
pub struct Stalls {
    /// One tile in this many appears to be late.
    pub every: u32,
    /// A buffer in whose first word the kernels count their fallbacks.
    pub counter: wgpu::Buffer,
}

/// Returns a context whose kernels are forced to take the fallback.
pub fn with_stalls(context: &Context, stalls: Stalls) -> Context {
    let context = with_profile(context, |profile| profile.stall_every = Some(stalls.every));
    Context { fallbacks: Some(stalls.counter), ..context }
}

/// Returns a plan that dispatches what `plans` do when they are recorded by hand in one pass.
pub fn one_after_another(plans: Vec<crate::Plan>) -> Option<crate::Plan> {
    plans.into_iter().reduce(crate::Plan::followed_by)
}
