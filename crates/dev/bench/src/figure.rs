//! A measured figure, and the JSON lines that hold them.

use std::path::Path;
use std::{fmt, fs};

use anyhow::{Context as _, Result};
use clap::ValueEnum;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ValueEnum)]
#[serde(rename_all = "snake_case")]
#[value(rename_all = "snake_case")]
pub(crate) enum Implementation {
    Upsweep,
    UpsweepPortable,
    /// Reading the input back and doing the work on one core.
    Cpu,
    Copy,
    Cub,
    Torch,
    Lampshade,
    WgpuSort,
}

impl Implementation {
    pub(crate) const OURS: [Self; 2] = [Self::Upsweep, Self::UpsweepPortable];

    /// Whether it runs in a process of its own.
    pub(crate) fn is_peer(self) -> bool {
        self > Self::Copy
    }
}

impl fmt::Display for Implementation {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.to_possible_value().ok_or(fmt::Error)?.get_name())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Figure {
    pub(crate) case: String,
    pub(crate) log2_n: u32,
    #[serde(rename = "impl")]
    pub(crate) implementation: Implementation,
    pub(crate) us: f64,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) scratch_bytes: Option<u64>,
    /// The `--tuning` that it was measured under.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) tuning: Option<String>,
}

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

/// The latest figure measured under the built-in tuning.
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
