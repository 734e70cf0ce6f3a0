//! The driver matrix of `cargo xtask test --matrix`.
//!
//! A kernel must work with any subgroup size and with any order of workgroups, and one driver shows only one of each.
//! So the matrix repeats the tests on lavapipe in several configurations, and on SwiftShader. Each [`Driver`] is one
//! row.

use std::fs;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use crate::process::Environment;
use crate::suite::Suite;
use crate::tools::adapter::{self, Probe, with_lanes};
use crate::tools::packages::{SystemPackages, debian_libraries};
use crate::tools::{self, chromium};

const LAYER: SystemPackages = SystemPackages {
    what: "the Vulkan validation layer",
    apt: "vulkan-validationlayers",
    dnf: "vulkan-validation-layers",
    pacman: "vulkan-validation-layers",
};

/// The settings of the validation layer. Two messages are filtered out: one is about the layout decorations that naga
/// puts on workgroup arrays, and the other is about wgpu asking for properties that are newer than the layer.
const LAYER_SETTINGS: &str = "\
khronos_validation.debug_action = VK_DBG_LAYER_ACTION_LOG_MSG
khronos_validation.log_filename = stdout
khronos_validation.report_flags = error,info
khronos_validation.message_id_filter = VUID-StandaloneSpirv-None-10684,VUID-VkPhysicalDeviceProperties2-pNext-pNext
";

/// The tests whose outcome depends on the subgroup size and on the order of workgroups.
const TUNED_TILES: &[&str] = &["tuned::tiles", "tuned::stalls"];

/// The tests to skip with 16 lanes. At that width lavapipe's own compiler crashes on fragment shaders and, in version
/// 22.3, on a float `min`.
const SKIP_CRASHES: &[&str] = &["--skip=isosurface::", "--skip=splats::", "--skip=bounding_boxes"];

/// One row of the matrix: a driver, its settings and the tests to run on it.
pub(crate) struct Driver {
    pub(crate) name: String,
    /// The test filters for a run with `--quick`.
    quick: &'static [&'static str],
    /// The test filters for a run without `--quick`. An empty list runs every test.
    full: &'static [&'static str],
    environment: Environment,
    /// Words that the adapter's description must contain, which show that the settings took effect.
    adapter: String,
    /// Whether the Vulkan validation layer is on, so that the tests' output must be checked for its errors.
    is_validated: bool,
    /// Whether the driver returns an error when its address space runs out. The test of a failed allocation runs only
    /// on such a driver.
    reports_exhaustion: bool,
}

/// Returns every row of the matrix, and fetches the drivers that are missing.
pub(crate) fn all(probe: &Probe) -> Result<Vec<Driver>> {
    let (lavapipe, older) = (adapter::quickest_lavapipe(probe)?, adapter::lavapipe(probe)?);
    let with = |name: &str, quick, more: Environment| Driver {
        name: format!("lavapipe with {name}"),
        quick,
        full: &[],
        environment: [lavapipe.clone(), more].concat(),
        adapter: "llvmpipe".into(),
        is_validated: false,
        reports_exhaustion: false,
    };
    let lanes = [4, 8, 16].map(|lanes| {
        let adapter = format!("subgroups of {lanes} to {lanes}, tuned path");
        let full = if lanes == 16 { SKIP_CRASHES } else { &[] };
        let driver = match lanes {
            // This row takes the system's lavapipe. Debian 12's has an older compiler, and ends long loops early.
            8 => Driver {
                environment: [older.clone(), with_lanes(lanes)].concat(),
                ..with("8 lanes, in the system's version", &["tuned::tiles", "wide::"], Vec::new())
            },
            _ => with(&format!("{lanes} lanes"), TUNED_TILES, with_lanes(lanes)),
        };
        Driver { adapter, full, ..driver }
    });
    // Asked for 32 lanes, lavapipe reports 32 and runs 16. The subgroup probe must notice that and choose the
    // portable path. This row takes the recent lavapipe, because on some processors Debian 12's crashes with more
    // than 8 lanes.
    let misreporting = Driver {
        adapter: "subgroups of 32 to 32, portable path".into(),
        full: &["unprobed::", "portable::"],
        ..with("a false subgroup size", &["unprobed::"], with_lanes(32))
    };
    // More threads than cores make workgroups overtake each other. This is also the one row that keeps lavapipe's
    // optimizer on, so that both paths' tile kernels are tested as a user's lavapipe compiles them.
    let threads = with("8 threads", &["tiles", "stalls"], vec![("LP_NUM_THREADS", "8".into())]);
    let threads = Driver { environment: adapter::optimized(threads.environment), ..threads };
    let layer = with("the validation layer", &["portable::", "tuned::"], validation_layer()?);
    let swiftshader = Driver {
        name: "SwiftShader".into(),
        adapter: "SwiftShader".into(),
        reports_exhaustion: true,
        ..with("", TUNED_TILES, adapter::select_driver(&chromium::swiftshader()?)?)
    };
    let others = [misreporting, threads, Driver { is_validated: true, ..layer }, swiftshader];
    Ok(lanes.into_iter().chain(others).collect())
}

impl Driver {
    /// Returns the test filters to use when the user has given none.
    pub(crate) fn filters(&self, is_quick: bool) -> Vec<String> {
        let filters = if is_quick { self.quick } else { self.full };
        filters.iter().map(|&filter| filter.to_owned()).collect()
    }

    /// Runs the tests of `suite` that match `filters` on this driver.
    pub(crate) fn run(&self, probe: &Probe, suite: &Suite, filters: &[String]) -> Result<()> {
        let adapter =
            probe.adapter(&self.environment).context("wgpu finds no adapter with this driver")?;
        println!("== {}: {}", self.name, adapter.lines().last().unwrap_or_default());
        ensure!(
            adapter.contains(&self.adapter),
            "the driver's settings had no effect: the adapter's description lacks `{}`",
            self.adapter
        );
        let printed = suite.run(&self.name, filters, &self.environment)?;
        if self.reports_exhaustion {
            suite.run(
                &self.name,
                &["--ignored".into(), "a_failed_allocation".into()],
                &self.environment,
            )?;
        }
        if self.is_validated {
            ensure!(
                printed.contains("Validation Layer Active"),
                "the validation layer did not load"
            );
            ensure!(!printed.contains("Validation Error"), "the validation layer reported errors");
        }
        Ok(())
    }
}

/// Returns the environment that turns on the Vulkan validation layer. The layer is unpacked into the cache if
/// possible, because once it is installed, wgpu loads it in every debug build on the machine and slows that down.
fn validation_layer() -> Result<Environment> {
    let folder = tools::generated("layers")?;
    fs::write(folder.join("vk_layer_settings.txt"), LAYER_SETTINGS)?;
    let mut environment = vec![
        ("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation".into()),
        ("VK_LAYER_SETTINGS_PATH", folder.join("vk_layer_settings.txt").into()),
        // With its own validation on, wgpu would divert the layer's messages to its log.
        ("WGPU_VALIDATION", "0".into()),
        // Debug information names WGSL as the source language, which older layers do not know.
        ("WGPU_DEBUG", "0".into()),
    ];
    let manifest = "usr/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json";
    if std::path::Path::new("/").join(manifest).exists() {
        return Ok(environment);
    }
    let Ok(unpacked) = LAYER.unpack("validation-layer", None) else {
        return LAYER.install().map(|()| environment);
    };
    // The package's manifest names the installed library, so a copy of the manifest is made to name the unpacked one.
    let mut layer: serde_json::Value = serde_json::from_slice(&fs::read(unpacked.join(manifest))?)?;
    layer["layer"]["library_path"] =
        json!(debian_libraries(&unpacked).join("libVkLayer_khronos_validation.so"));
    fs::write(folder.join("validation.json"), layer.to_string())?;
    environment.push(("VK_LAYER_PATH", folder.into()));
    Ok(environment)
}
