//! A device with its path and its compiled kernels.

use std::fmt;
use std::sync::Arc;

use crate::profile::{Path, Profile};
use crate::shader::Cache;
use crate::tuning::Tuning;

/// A device, the [`Path`] taken on it, and the kernels compiled for it.
///
/// Every primitive takes a `&wgpu::Device` in place of a context; make one to ask for the path or
/// to force the portable one. All contexts, primitives and plans of a device share one kernel cache, which
/// lives as long as any of them does.
#[derive(Clone)]
pub struct Context {
    pub(crate) cache: Arc<Cache>,
    pub(crate) profile: Arc<Profile>,
    pub(crate) fallbacks: Option<wgpu::Buffer>,
}

impl Context {
    /// Takes the tuned path if `device` has the features and limits for it.
    pub fn new(device: &wgpu::Device) -> Self {
        Self::with_profile(device, Profile::of(device, true))
    }

    /// Takes the portable path whatever `device` offers.
    pub fn portable(device: &wgpu::Device) -> Self {
        Self::with_profile(device, Profile::of(device, false))
    }

    fn with_profile(device: &wgpu::Device, profile: Profile) -> Self {
        Self { cache: Cache::of(device), profile: Arc::new(profile), fallbacks: None }
    }

    /// The device.
    pub fn device(&self) -> &wgpu::Device {
        &self.cache.device
    }

    /// The path that primitives made from this context take.
    pub fn path(&self) -> Path {
        self.profile.path
    }
}

impl From<&wgpu::Device> for Context {
    fn from(device: &wgpu::Device) -> Self {
        Self::new(device)
    }
}

impl From<&Context> for Context {
    fn from(context: &Context) -> Self {
        context.clone()
    }
}

impl fmt::Debug for Context {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = formatter.debug_struct("Context");
        fields
            .field("path", &self.path())
            .field("tuning", &self.profile.name)
            .finish_non_exhaustive()
    }
}

/// What shapes the kernels of `context`.
pub fn profile_of(context: &Context) -> &Profile {
    &context.profile
}

/// How many kernels have been compiled for the device of `context`.
pub fn kernel_count(context: &Context) -> usize {
    context.cache.len()
}

/// A context with other tile shapes, for the tuner and for tests.
pub fn with_tuning(context: &Context, tuning: Tuning) -> Context {
    let profile = Profile { tuning, ..(*context.profile).clone() };
    Context { profile: Arc::new(profile), ..context.clone() }
}

/// A context whose kernels do without `features`, for the benchmark.
pub fn without_features(context: &Context, features: wgpu::Features) -> Context {
    let features = context.profile.features - features;
    let profile = Profile { features, ..(*context.profile).clone() };
    Context { profile: Arc::new(profile), ..context.clone() }
}

/// Forces the fallback of the bounded waits.
#[derive(Clone, Debug)]
pub struct Stalls {
    /// One tile in this many looks late.
    pub every: u32,
    /// Its first word counts the fallbacks.
    pub counter: wgpu::Buffer,
}

/// A context whose kernels take the fallback, for tests.
pub fn with_stalls(context: &Context, stalls: Stalls) -> Context {
    let profile = Profile { stall_every: Some(stalls.every), ..(*context.profile).clone() };
    Context { profile: Arc::new(profile), fallbacks: Some(stalls.counter), ..context.clone() }
}
