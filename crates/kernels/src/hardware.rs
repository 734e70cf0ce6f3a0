//! What a device says about itself, and how far that can be believed.
//!
//! The tuned kernels size their workgroup arrays for a range of subgroup sizes, and a narrow range is faster. But
//! drivers misreport their sizes. So `Hardware::lanes` combines three sources: the report, what the vendor's GPUs
//! are known to run, and whether a probe has confirmed the report.

use std::ops::RangeInclusive;

use wgpu::Backend;

/// A range of subgroup sizes, any of which a pipeline may get.
pub(crate) type Lanes = RangeInclusive<u32>;

/// Every subgroup size that WGSL allows.
pub(crate) const ANY_LANES: Lanes = 4..=128;

/// A maker of GPUs that the kernels treat specially.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vendor {
    /// AMD.
    Amd,
    /// Apple.
    Apple,
    /// Intel.
    Intel,
    /// NVIDIA.
    Nvidia,
    /// Google's software driver, which is Chrome's fallback adapter.
    SwiftShader,
}

impl Vendor {
    /// Recognises a vendor by its PCI id or, where that is 0, by the first word of `name`. Metal gives only the
    /// GPU's name, and a browser only the vendor's.
    pub(crate) fn of(pci_id: u32, name: &str) -> Option<Self> {
        let first_word = name.split([' ', '(']).next().unwrap_or_default().to_ascii_lowercase();
        match (pci_id, first_word.as_str()) {
            (0x1002, _) | (0, "amd") => Some(Self::Amd),
            (0x8086, _) | (0, "intel") => Some(Self::Intel),
            (0x10de, _) | (0, "nvidia") => Some(Self::Nvidia),
            (0x1ae0, _) | (0, "google") => Some(Self::SwiftShader),
            // A virtual machine's GPU has Apple's name, but any vendor's hardware may lie behind it.
            (0x106b | 0, "apple") if !name.contains("Paravirtual") => Some(Self::Apple),
            _ => None,
        }
    }

    /// The subgroup sizes that this vendor's GPUs are built to run.
    pub(crate) fn lanes(self) -> Lanes {
        match self {
            Self::Amd => 32..=64,
            Self::Apple | Self::Nvidia => 32..=32,
            Self::Intel => 8..=32,
            Self::SwiftShader => ANY_LANES,
        }
    }
}

/// What a device reports about itself.
#[derive(Clone, Debug)]
pub(crate) struct Hardware {
    pub(crate) backend: Backend,
    pub(crate) vendor: Option<Vendor>,
    /// The subgroup sizes that the driver claims.
    pub(crate) reported: Lanes,
    /// Whether the device's WGSL has `@builtin(subgroup_id)`, without which the kernels cannot use subgroups.
    pub(crate) has_subgroup_id: bool,
}

impl Hardware {
    pub(crate) fn of(device: &wgpu::Device) -> Self {
        let info = device.adapter_info();
        let native = Self {
            backend: info.backend,
            vendor: Vendor::of(info.vendor, &info.name),
            reported: info.subgroup_min_size..=info.subgroup_max_size,
            has_subgroup_id: true,
        };
        #[cfg(all(target_family = "wasm", target_os = "unknown"))]
        if info.backend == Backend::BrowserWebGpu {
            let vendor = Vendor::of(0, &crate::browser::vendor(device));
            return Self { vendor, has_subgroup_id: crate::browser::has_subgroup_id(), ..native };
        }
        native
    }

    /// Returns the subgroup sizes that kernels must be ready for, or `None` if they cannot use subgroups.
    /// `is_probed` says that a probe has seen the device run one of the sizes that it reports.
    pub(crate) fn lanes(&self, is_probed: bool) -> Option<Lanes> {
        let Self { backend, vendor, reported, .. } = self;
        let is_within =
            |wider: &Lanes| wider.contains(reported.start()) && wider.contains(reported.end());
        if !self.has_subgroup_id || reported.is_empty() || !is_within(&ANY_LANES) {
            return None;
        }
        let expected = match (backend, vendor) {
            // Safari names Apple as the vendor of every Mac's GPU, even AMD's or Intel's, and reports the subgroup
            // size of an empty kernel.
            (Backend::BrowserWebGpu, Some(Vendor::Apple)) => 8..=64,
            (_, vendor) => vendor.map_or(ANY_LANES, Vendor::lanes),
        };
        let agrees = expected.start() <= reported.end() && reported.start() <= expected.end();
        let lanes = match backend {
            // Only Vulkan guarantees the range that it reports. Intel's drivers pick a size for each kernel, so
            // what the probe's kernel got says nothing about the others.
            Backend::Vulkan if is_probed && *vendor != Some(Vendor::Intel) => reported.clone(),
            _ if agrees => expected,
            _ => ANY_LANES,
        };
        // On Metal, naga 30 cuts a ballot to 32 lanes, so wider subgroups would give wrong results.
        let loses_lanes = cfg!(feature = "wgpu-30") && *backend == Backend::Metal;
        (!loses_lanes || *lanes.end() <= 32).then_some(lanes)
    }
}

/// A feature that some drivers and browsers get wrong, and that a small kernel therefore tests on the device. The
/// module `probe` runs these tests.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Probe {
    /// Sharing a word within a workgroup: the broadcast and the vote, which nearly every kernel needs.
    Sharing,
    /// The function `atomicCompareExchangeWeak`.
    CompareExchange,
    /// Subgroups: their size, whether they are full, their ballots and their shuffles.
    Subgroups,
}

/// The probes that a device has failed.
pub type Failures = Vec<Probe>;

#[cfg(test)]
mod tests {
    use wgpu::Backend::{BrowserWebGpu, Dx12, Metal, Vulkan};

    use super::*;

    fn hardware(backend: Backend, pci_id: u32, name: &str, reported: Lanes) -> Hardware {
        Hardware { backend, vendor: Vendor::of(pci_id, name), reported, has_subgroup_id: true }
    }

    #[test]
    fn a_report_narrows_the_sizes_only_on_vulkan_and_after_a_probe() {
        for (backend, pci_id, name, reported, unprobed, probed) in [
            (Vulkan, 0x10de, "NVIDIA H100", 32..=32, 32..=32, 32..=32),
            (Vulkan, 0x1002, "AMD Radeon RX 580", 64..=64, 32..=64, 64..=64),
            (Vulkan, 0x8086, "Intel(R) Iris(R) Xe", 32..=32, 8..=32, 8..=32),
            (Vulkan, 0x10005, "llvmpipe", 8..=8, 4..=128, 8..=8),
            (Dx12, 0x8086, "Intel(R) UHD Graphics", 16..=16, 8..=32, 8..=32),
            (Dx12, 0x1414, "Microsoft Basic Render Driver", 4..=4, 4..=128, 4..=128),
            (Dx12, 0x10de, "A card of the future", 64..=64, 4..=128, 4..=128),
            (Metal, 0, "Apple M2", 4..=64, 32..=32, 32..=32),
            (Metal, 0, "Intel(R) Iris(TM) Plus Graphics", 4..=64, 8..=32, 8..=32),
            (BrowserWebGpu, 0, "nvidia", 32..=128, 32..=32, 32..=32),
            (BrowserWebGpu, 0, "apple", 32..=32, 8..=64, 8..=64),
            (BrowserWebGpu, 0, "", 32..=32, 4..=128, 4..=128),
        ] {
            let hardware = hardware(backend, pci_id, name, reported);
            let lanes = [false, true].map(|is_probed| hardware.lanes(is_probed));
            assert_eq!(lanes, [Some(unprobed), Some(probed)], "{name} on {backend}");
        }
    }

    #[test]
    fn swiftshader_is_known_natively_and_in_a_browser() {
        for (pci_id, name) in [(0x1ae0, "SwiftShader Device (Subzero)"), (0, "google")] {
            assert_eq!(Vendor::of(pci_id, name), Some(Vendor::SwiftShader));
        }
    }

    #[test]
    fn wgpu_30_has_no_subgroups_on_a_mac_that_may_run_64_lanes() {
        for name in ["AMD Radeon Pro 5500M", "Apple Paravirtual device"] {
            let lanes = hardware(Metal, 0, name, 4..=64).lanes(true);
            assert_eq!(lanes.is_none(), cfg!(feature = "wgpu-30"), "{name}");
        }
    }

    #[test]
    fn subgroups_need_their_id_and_a_size_that_wgsl_allows() {
        let chrome = hardware(BrowserWebGpu, 0, "nvidia", 32..=32);
        assert_eq!(Hardware { has_subgroup_id: false, ..chrome }.lanes(true), None);
        for reported in [0..=0, 1..=32, 32..=256] {
            assert_eq!(hardware(Vulkan, 0x10de, "", reported).lanes(false), None);
        }
    }
}
