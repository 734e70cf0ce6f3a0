//! Lists the shaders that each platform can get. A list is the registry's variants for each of the platform's device
//! profiles, without duplicates.

use std::collections::HashSet;

use upsweep_kernels::internal::shaders::workgroup::lanes;
use upsweep_kernels::internal::{Profile, Variant, Vendor};
use upsweep_kernels::{Path, wgpu};

/// A variant, with the profile of a device that uses it.
#[derive(Clone)]
pub(crate) struct Shader {
    pub(crate) profile: Profile,
    pub(crate) variant: Variant,
}

/// Returns the shaders of every class of device on Vulkan, and of the classes that a Mac can have on Metal.
pub(crate) fn native() -> Vec<Shader> {
    let on_macs = Profile::all_on(wgpu::Backend::Metal).into_iter();
    of(Profile::all().into_iter().chain(on_macs.filter(|it| it.vendor != Some(Vendor::Nvidia))))
}

/// Returns the shaders of one path on Vulkan, without those that only tests use: forced stalls and emulated
/// subgroups.
pub(crate) fn of_path(path: Path) -> Vec<Shader> {
    let is_plain = |it: &Profile| it.stall_every.is_none() && it.stand_in.is_none();
    of(Profile::all().into_iter().filter(|it| it.path == path && is_plain(it)))
}

/// Returns the browsers' shaders that use no subgroups, because Safari 26 has none.
pub(crate) fn safari() -> Vec<Shader> {
    let mut shaders = web();
    shaders.retain(|it| !it.variant.paths().contains(&lanes::HARDWARE.path));
    shaders
}

/// Returns the shaders of every class of device in the browsers.
pub(crate) fn web() -> Vec<Shader> {
    of(Profile::all_on(wgpu::Backend::BrowserWebGpu))
}

/// Returns the shaders that DX12 can get. It allows at most 32 KiB of workgroup memory, and never runs on an Apple
/// GPU.
pub(crate) fn dx12() -> Vec<Shader> {
    of(Profile::all_on(wgpu::Backend::Dx12).into_iter().filter(|profile| {
        profile.limits.max_compute_workgroup_storage_size <= 32 << 10
            && profile.vendor != Some(Vendor::Apple)
    }))
}

/// Returns the shaders of `profiles`, with each variant once.
pub(crate) fn of(profiles: impl IntoIterator<Item = Profile>) -> Vec<Shader> {
    let mut profiles: Vec<_> = profiles.into_iter().collect();
    // A variant that two profiles share is checked only once, against the profile with the lower limits.
    profiles.sort_by_key(|profile| {
        (profile.limits.max_compute_workgroup_storage_size, profile.features.iter().count())
    });
    let mut seen = HashSet::new();
    let mut shaders = Vec::new();
    for profile in profiles {
        let new =
            upsweep_registry::variants(&profile).filter(|variant| seen.insert(variant.clone()));
        shaders.extend(new.map(|variant| Shader { profile: profile.clone(), variant }));
    }
    shaders
}

impl Shader {
    /// Returns this shader with its read-only bindings declared writable, as the planner makes it when a dispatch's
    /// operands share one buffer. This form is harder to pass, because WGSL's uniformity analysis treats every load
    /// from a writable binding as non-uniform.
    pub(crate) fn widened(&self) -> Result<Self, upsweep_kernels::Error> {
        let read_only = self.variant.bindings()?.into_iter().filter(|it| it.is_read_only());
        // The sort gives this binding a private buffer, so it is never made writable, and its kernels rely on
        // its words being uniform.
        let is_private = |name: &String| name == "ups_choice";
        let shared = read_only.map(|it| it.name).filter(|name| !is_private(name));
        let variant = self.variant.clone().widen(shared.collect());
        Ok(Self { profile: self.profile.clone(), variant })
    }

    /// Returns whether the shader is one of the main kernels, on which `shader-stats` and the compile times report.
    /// Those are the tile kernels of an unsegmented `u32` sum, and of an unsegmented sort of 32-bit keys or pairs.
    pub(crate) fn is_main(&self) -> bool {
        let is = |name, wanted| self.variant.value(name) == Some(wanted);
        let has = |path| self.variant.describe().contains(path);
        let is_plain_scan = has("scan_flags/none") && has("scan_store/prefixes");
        let sums = has("scan_element/words") && (is_plain_scan || has("any_order"));
        let sums =
            sums && is("UPS_OPERATOR", 0) && is("UPS_IS_SIGNED", 0) && is("UPS_ITEM_WORDS", 1);
        let sorts = is("UPS_KEY_STRIDE", 1) && self.variant.value("UPS_PAYLOAD_WORDS") <= Some(1);
        let is_whole = self.variant.value("UPS_LAYOUT") <= Some(0);
        self.profile.stall_every.is_none() && (sums && !has("columns") || sorts && is_whole)
    }

    /// Returns a short label for a table: the class, the entry point, the tile shape, and whether a sort moves keys
    /// or pairs.
    pub(crate) fn summary(&self) -> String {
        let value = |name| self.variant.value(name).unwrap_or(1);
        let moves = match self.variant.value("UPS_PAYLOAD_WORDS") {
            Some(0) => ", keys",
            Some(_) => ", pairs",
            None => "",
        };
        let (threads, items) = (value("UPS_THREADS"), value("UPS_ITEMS"));
        format!("{:?}: `{}` {threads}x{items}{moves}", self.profile.class, self.variant.entry())
    }

    /// Returns the line that follows an error message, to say which variant and class it is about.
    pub(crate) fn describe(&self) -> String {
        format!("in {} for the class {:?}", self.variant.describe(), self.profile.class)
    }
}

/// [`Shader::is_main`] goes by the names of choices and constants, so it must follow when they are renamed.
#[test]
fn the_main_kernels_include_a_scan_and_a_sort() {
    let shaders = of_path(Path::Portable).into_iter().filter(Shader::is_main);
    let main: Vec<_> = shaders.map(|it| it.variant.describe()).collect();
    for folder in ["[scan/", "[radix_sort/"] {
        assert!(main.iter().any(|it| it.contains(folder)), "none is from `{folder}`: {main:#?}");
    }
}
