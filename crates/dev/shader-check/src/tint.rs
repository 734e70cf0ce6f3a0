//! Gives shaders to Tint, the WGSL compiler of Chromium, which refuses some WGSL that naga accepts. Few machines have
//! the program `tint`, so the shaders can also be exported for `cargo xtask test-web` to compile inside Chromium.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, bail};
use serde_json::json;
use tempfile::NamedTempFile;
use upsweep_kernels::Error;

use crate::catalog::Shader;

/// Whether there is a `tint` on the `PATH`.
pub(crate) fn is_installed() -> bool {
    Command::new("tint").arg("--help").output().is_ok()
}

/// Runs `tint` on `shader`.
pub(crate) fn check(shader: &Shader) -> Result<()> {
    let (composed, file) = (shader.variant.compose(true)?, NamedTempFile::with_suffix(".wgsl")?);
    fs::write(&file, &composed.source)?;
    let output = Command::new("tint").args(["--format", "wgsl"]).arg(file.path()).output()?;
    if output.status.success() {
        return Ok(());
    }
    // A diagnostic reads `FILE:LINE:COLUMN error: TEXT`, and notes follow it in the same form.
    let printed = String::from_utf8_lossy(&output.stderr);
    let diagnostics = printed.lines().filter_map(|line| {
        let (line, rest) = line.split_once(".wgsl:")?.1.split_once(':')?;
        let text = format!("Tint {}", rest.split_once(' ')?.1);
        Some(composed.error_at(line.parse().ok(), text).to_string())
    });
    let diagnostics = diagnostics.collect::<Vec<_>>().join("\n  ");
    bail!(if diagnostics.is_empty() { format!("Tint: {printed}") } else { diagnostics })
}

/// Writes `shaders` to `file` as JSON, for a browser to compile. Each is written as declared and with writable
/// bindings, together with the file and line that each of its lines came from.
pub(crate) fn export(shaders: &[Shader], file: &Path) -> Result<()> {
    let mut exported = Vec::new();
    for shader in shaders {
        for shader in [shader, &shader.widened()?] {
            let composed = shader.variant.compose(true)?;
            let origins = (1..).zip(composed.source.lines()).map(|(line, _)| {
                match composed.error_at(Some(line), "") {
                    Error::Shader { file, line, .. } => format!("{file}:{line}"),
                    other => other.to_string(),
                }
            });
            exported.push(json!({
                "description": shader.describe(),
                "code": composed.source,
                "origins": origins.collect::<Vec<_>>(),
            }));
        }
    }
    Ok(fs::write(file, serde_json::to_vec(&exported)?)?)
}
