//! A [`Figure`] is one measured time. `--json` saves figures as JSON lines and later runs read them, so the names of
//! the fields and of the implementations must not change, and a new field must have a default.

use std::path::Path;
use std::{fmt, fs};

use anyhow::{Context as _, Result};
use clap::ValueEnum;
use serde::{Deserialize, Serialize};

/// The code that a figure was measured on. The order is that of the tables' columns, and the peers come last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "snake_case")]
#[value(rename_all = "snake_case")]
pub(crate) enum Implementation {
    Upsweep,
    UpsweepPortable,
    /// Reading the input back and doing the work on one CPU core
    Cpu,
    Copy,
    Cub,
    Torch,
    Lampshade,
    WgpuSort,
}

impl Implementation {
    /// Upsweep on the device's best path, and on the portable path.
    pub(crate) const OURS: [Self; 2] = [Self::Upsweep, Self::UpsweepPortable];

    /// Returns whether this is a peer: another library, which runs in a process of its own.
    pub(crate) fn is_peer(self) -> bool {
        self > Self::Copy
    }

    /// Returns whether the implementation's GPU work goes through wgpu.
    pub(crate) fn uses_wgpu(self) -> bool {
        !matches!(self, Self::Cpu | Self::Cub | Self::Torch)
    }
}

impl fmt::Display for Implementation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.to_possible_value().ok_or(fmt::Error)?.get_name())
    }
}

/// The number of the present method of measuring. It rises whenever new figures cannot be compared with old ones.
///
/// 1. Times on wgpu include two timestamp passes around the work, and Upsweep always sorts in place.
/// 2. Times on wgpu do not include those passes, and Upsweep sorts into a second buffer wherever CUB does.
pub(crate) const METHOD: u32 = 2;

/// The time of one implementation on one case at one size.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Figure {
    pub(crate) case: String,
    /// The base-2 logarithm of the number of elements.
    pub(crate) log2_n: u32,
    #[serde(rename = "impl")]
    pub(crate) implementation: Implementation,
    /// The median time in microseconds.
    pub(crate) us: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) scratch_bytes: Option<u64>,
    /// The `--tuning` under which the figure was measured, if any.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) tuning: Option<String>,
    /// A peer's own description of its version, such as `CUB 3.5 on NVIDIA H100`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) version: Option<String>,
    /// The [`METHOD`] by which the figure was measured.
    #[serde(default = "first_method")]
    pub(crate) method: u32,
}

fn first_method() -> u32 {
    1
}

impl Figure {
    /// Returns whether the present method would give another time. The methods differ only in GPU times on wgpu.
    pub(crate) fn is_outdated(&self) -> bool {
        self.method < METHOD && self.implementation.uses_wgpu() && !self.case.starts_with("host_")
    }
}

/// Returns the figures that may be divided by each other, or plotted together. If the `figures` come from several
/// methods, that leaves out the outdated ones.
pub(crate) fn comparable(figures: &[Figure]) -> Vec<Figure> {
    let has_new = figures.iter().any(|figure| figure.method >= METHOD);
    figures.iter().filter(|figure| !(has_new && figure.is_outdated())).cloned().collect()
}

/// Reads the figures that `--json` saved in `path`.
pub(crate) fn load(path: &Path) -> Result<Vec<Figure>> {
    let name = path.display();
    let text = fs::read_to_string(path).with_context(|| format!("cannot read {name}"))?;
    let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines());
    lines
        .filter(|(_, line)| !line.trim().is_empty())
        .map(|(number, line)| {
            serde_json::from_str(line).with_context(|| format!("{name}:{number} is not a figure"))
        })
        .collect()
}

/// Returns the latest matching figure that was measured with the built-in tuning.
pub(crate) fn find<'a>(
    figures: &'a [Figure],
    case: &str,
    log2_n: u32,
    implementation: Implementation,
) -> Option<&'a Figure> {
    figures.iter().rfind(|figure| {
        (&*figure.case, figure.log2_n, figure.implementation, &figure.tuning)
            == (case, log2_n, implementation, &None)
    })
}
