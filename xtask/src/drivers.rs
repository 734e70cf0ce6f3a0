//! The software drivers of `cargo xtask test --matrix`.

use std::fs;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use crate::process::Environment;
use crate::suite::Suite;
use crate::tools::adapter::{self, Probe};
use crate::tools::packages::{SystemPackages, debian_libraries};
use crate::tools::{self, chromium};

const LAYER: SystemPackages = SystemPackages {
    what: "the Vulkan validation layer",
    apt: "vulkan-validationlayers",
    dnf: "vulkan-validation-layers",
    pacman: "vulkan-validation-layers",
};

/// The filtered messages are about the layout decorations that naga puts on workgroup arrays, and about
/// wgpu asking for properties that are newer than the layer.
const LAYER_SETTINGS: &str = "\
khronos_validation.debug_action = VK_DBG_LAYER_ACTION_LOG_MSG
khronos_validation.log_filename = stdout
khronos_validation.report_flags = error,info
khronos_validation.message_id_filter = VUID-StandaloneSpirv-None-10684,VUID-VkPhysicalDeviceProperties2-pNext-pNext
";

/// The tests whose outcome depends on the subgroup size and on the order of workgroups.
const TUNED_TILES: &[&str] = &["tuned::tiles", "tuned::stalls"];

/// With 16 lanes, lavapipe's own compiler crashes on fragment shaders and, in 22.3, on a float `min`.
const BUT_CRASHES: &[&str] = &["--skip=isosurface::", "--skip=splats::", "--skip=bounding_boxes"];

/// A driver, and how it is set up.
pub(crate) struct Driver {
    pub(crate) name: String,
    /// The tests that `--quick` runs on it.
    quick: &'static [&'static str],
    /// The tests that run on it otherwise. None means all.
    full: &'static [&'static str],
    environment: Environment,
    /// Words in the adapter's description that show that the set-up took effect.
    adapter: String,
    is_validated: bool,
    /// Whether it returns an error when the address space runs out.
    reports_exhaustion: bool,
}

/// Every driver of the matrix. What is missing is fetched.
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
        let full = if lanes == 16 { BUT_CRASHES } else { &[] };
        let driver = match lanes {
            // Debian 12's leaves loops early, and has a compiler of its own.
            8 => Driver {
                environment: [older.clone(), with_lanes(lanes)].concat(),
                ..with("8 lanes, in the system's version", &["tuned::tiles", "wide::"], Vec::new())
            },
            _ => with(&format!("{lanes} lanes"), TUNED_TILES, with_lanes(lanes)),
        };
        Driver { adapter, full, ..driver }
    });
    // It says 32 lanes and runs 16, so a probe leaves it no tuned path to test. Debian 12's does that
    // too, but on some processors its compiler crashes with more than 8 lanes.
    let misreporting = Driver {
        adapter: "subgroups of 32 to 32, portable path".into(),
        full: &["unprobed::", "portable::"],
        ..with("a false subgroup size", &["unprobed::"], with_lanes(32))
    };
    let threads = with("8 threads", &["tiles", "stalls"], vec![("LP_NUM_THREADS", "8".into())]);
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

/// Makes lavapipe report `lanes`. Its cache would hand out code of another width, so each has its own.
fn with_lanes(lanes: u32) -> Environment {
    vec![
        ("LP_NATIVE_VECTOR_WIDTH", (32 * lanes).to_string().into()),
        (
            "MESA_SHADER_CACHE_DIR",
            crate::cargo::target().join(format!("mesa-cache-{lanes}")).into(),
        ),
    ]
}

impl Driver {
    /// The filters for a run that names none.
    pub(crate) fn filters(&self, is_quick: bool) -> Vec<String> {
        let filters = if is_quick { self.quick } else { self.full };
        filters.iter().map(|&filter| filter.to_owned()).collect()
    }

    /// Runs the tests of `suite` that `filters` choose.
    pub(crate) fn run(&self, probe: &Probe, suite: &Suite, filters: &[String]) -> Result<()> {
        let adapter = probe.adapter(&self.environment).context("there is no adapter")?;
        println!("== {}: {}", self.name, adapter.lines().last().unwrap_or_default());
        ensure!(adapter.contains(&self.adapter), "the adapter should have `{}`", self.adapter);
        let printed = suite.run(&self.name, filters, &self.environment)?;
        if self.reports_exhaustion {
            suite.run(
                &self.name,
                &["--ignored".into(), "a_failed_allocation".into()],
                &self.environment,
            )?;
        }
        if self.is_validated {
            ensure!(printed.contains("Validation Layer Active"), "the layer did not load");
            ensure!(!printed.contains("Validation Error"), "the layer reported errors");
        }
        Ok(())
    }
}

/// Unpacked under `target` where that works: once installed, the layer slows every debug build.
fn validation_layer() -> Result<Environment> {
    let (unpacked, folder) = (tools::folder("validation-layer"), tools::folder("layers"));
    fs::create_dir_all(&folder)?;
    fs::write(folder.join("vk_layer_settings.txt"), LAYER_SETTINGS)?;
    let mut environment = vec![
        ("VK_INSTANCE_LAYERS", "VK_LAYER_KHRONOS_validation".into()),
        ("VK_LAYER_SETTINGS_PATH", folder.join("vk_layer_settings.txt").into()),
        // wgpu would take the layer's messages for its own log.
        ("WGPU_VALIDATION", "0".into()),
        // Debug information names WGSL as the source language, which older layers do not know.
        ("WGPU_DEBUG", "0".into()),
    ];
    let manifest = "usr/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json";
    if std::path::Path::new("/").join(manifest).exists() {
        return Ok(environment);
    }
    if !unpacked.exists() && LAYER.unpack_into(&unpacked, None).is_err() {
        return LAYER.install().map(|()| environment);
    }
    let mut layer: serde_json::Value = serde_json::from_slice(&fs::read(unpacked.join(manifest))?)?;
    layer["layer"]["library_path"] =
        json!(debian_libraries(&unpacked).join("libVkLayer_khronos_validation.so"));
    fs::write(folder.join("validation.json"), layer.to_string())?;
    environment.push(("VK_LAYER_PATH", folder.into()));
    Ok(environment)
}
