//! Every shader that a plan can ask for.

use std::collections::HashSet;

use upsweep_kernels::internal::shaders::workgroup::lanes;
use upsweep_kernels::internal::{Profile, Variant, Vendor};
use upsweep_kernels::{Path, wgpu};

/// A variant, and a device that takes it.
#[derive(Clone)]
pub(crate) struct Shader {
    pub(crate) profile: Profile,
    pub(crate) variant: Variant,
}

/// The shaders of every class of device on Vulkan, and of those that a Mac can have on Metal.
pub(crate) fn native() -> Vec<Shader> {
    let on_macs = Profile::all_on(wgpu::Backend::Metal).into_iter();
    of(Profile::all().into_iter().chain(on_macs.filter(|it| it.vendor != Some(Vendor::Nvidia))))
}

/// The shaders of one path on Vulkan, for a device that has nothing swapped in by the tests.
pub(crate) fn of_path(path: Path) -> Vec<Shader> {
    let is_plain = |it: &Profile| it.stall_every.is_none() && it.stand_in.is_none();
    of(Profile::all().into_iter().filter(|it| it.path == path && is_plain(it)))
}

/// The browsers' shaders that use no subgroups, since Safari 26 has none.
pub(crate) fn safari() -> Vec<Shader> {
    let mut shaders = web();
    shaders.retain(|it| !it.variant.paths().contains(&lanes::HARDWARE.path));
    shaders
}

/// The shaders of every class of device in Chromium and Safari.
pub(crate) fn web() -> Vec<Shader> {
    of(Profile::all_on(wgpu::Backend::BrowserWebGpu))
}

/// Those that DX12 gets, which has 32 KiB of workgroup memory and no GPU of Apple's.
pub(crate) fn dx12() -> Vec<Shader> {
    of(Profile::all_on(wgpu::Backend::Dx12).into_iter().filter(|profile| {
        profile.limits.max_compute_workgroup_storage_size <= 32 << 10
            && profile.vendor != Some(Vendor::Apple)
    }))
}

pub(crate) fn of(profiles: impl IntoIterator<Item = Profile>) -> Vec<Shader> {
    let mut profiles: Vec<_> = profiles.into_iter().collect();
    // A variant that two profiles share is checked once, against the poorer one.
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
    /// The shader of a dispatch whose operands all share one buffer. WGSL takes no load from a
    /// writable binding for uniform, so this is the harder one to pass.
    pub(crate) fn widened(&self) -> Result<Self, upsweep_kernels::Error> {
        let read_only = self.variant.bindings()?.into_iter().filter(|it| it.is_read_only());
        // These two of the sort's have buffers to themselves, and kernels count on their words being uniform.
        let is_private = |name: &String| ["ups_choice", "ups_class_table"].contains(&name.as_str());
        let shared = read_only.map(|it| it.name).filter(|name| !is_private(name));
        let variant = self.variant.clone().widen(shared.collect());
        Ok(Self { profile: self.profile.clone(), variant })
    }

    /// Whether it is a tile kernel of a whole `u32` sum, or of a whole sort of 32-bit keys or pairs.
    pub(crate) fn is_main(&self) -> bool {
        let is = |name, wanted| self.variant.value(name) == Some(wanted);
        let has = |path| self.variant.describe().contains(path);
        let sums = has("load/elements") && has("store/prefixes") || has("total/any_order");
        let sums =
            sums && is("UPS_OPERATOR", 0) && is("UPS_IS_SIGNED", 0) && is("UPS_ITEM_WORDS", 1);
        let sorts = is("UPS_KEY_STRIDE", 1) && self.variant.value("UPS_PAYLOAD_WORDS") <= Some(1);
        let is_whole = self.variant.value("UPS_LAYOUT") <= Some(0);
        self.profile.stall_every.is_none() && (sums && !has("columns") || sorts && is_whole)
    }

    /// Its class, entry point and shape, and what a sort moves.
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

    /// The second line of a fault's message.
    pub(crate) fn describe(&self) -> String {
        format!("in {} for the class {:?}", self.variant.describe(), self.profile.class)
    }
}
