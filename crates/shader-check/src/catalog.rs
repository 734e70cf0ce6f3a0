//! Every shader that a plan can ask for.

use std::collections::HashSet;

use upsweep_kernels::internal::{Profile, Variant, shared_variants};
use upsweep_kernels::wgpu;

/// A variant, and a device that takes it.
pub(crate) struct Shader {
    pub(crate) profile: Profile,
    pub(crate) variant: Variant,
}

fn variants(profile: &Profile) -> Vec<Variant> {
    let primitives = [
        upsweep_scan::variants,
        upsweep_radix_sort::variants,
        upsweep_scatter_nd::variants,
        upsweep_bvh_stats::variants,
    ];
    primitives.iter().flat_map(|variants| variants(profile)).chain(shared_variants()).collect()
}

/// The shaders of every row of the tuning table.
pub(crate) fn native() -> Vec<Shader> {
    of(Profile::all())
}

/// The same as a browser gets them, where subgroups are the only optional feature.
pub(crate) fn web() -> Vec<Shader> {
    let in_browser = |profile: Profile| Profile {
        features: profile.features & wgpu::Features::SUBGROUP,
        web: true,
        ..profile
    };
    of(Profile::all().into_iter().map(in_browser))
}

fn of(profiles: impl IntoIterator<Item = Profile>) -> Vec<Shader> {
    let mut profiles: Vec<_> = profiles.into_iter().collect();
    // A variant that two profiles share is checked once, against the poorer one.
    profiles.sort_by_key(|profile| {
        (profile.limits.max_compute_workgroup_storage_size, profile.features.iter().count())
    });
    let mut seen = HashSet::new();
    let mut shaders = Vec::new();
    for profile in profiles {
        let new = variants(&profile).into_iter().filter(|variant| seen.insert(variant.clone()));
        shaders.extend(new.map(|variant| Shader { profile: profile.clone(), variant }));
    }
    shaders
}

impl Shader {
    /// The shader of a dispatch whose operands all share one buffer. WGSL takes no load from a
    /// writable binding for uniform, so this is the harder one to pass.
    pub(crate) fn widened(&self) -> Result<Self, upsweep_kernels::Error> {
        let read_only = self.variant.bindings()?.into_iter().filter(|it| it.is_read_only());
        let variant = self.variant.clone().widen(read_only.map(|it| it.name).collect());
        Ok(Self { profile: self.profile.clone(), variant })
    }

    /// The second line of a fault's message.
    pub(crate) fn describe(&self) -> String {
        format!("in {} for the profile \"{}\"", self.variant.describe(), self.profile.name)
    }
}
