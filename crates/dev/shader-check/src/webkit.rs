//! Gives shaders to `wgslc`, the WGSL compiler of Safari, which refuses some WGSL that naga and Tint accept.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail};
use tempfile::NamedTempFile;

use crate::catalog::Shader;

/// Has `wgslc` translate `shader` to Metal. The shader must not use subgroups, which Safari 26 lacks.
pub(crate) fn check(wgslc: &Path, shader: &Shader) -> Result<()> {
    let (composed, file) = (shader.variant.compose(true)?, NamedTempFile::with_suffix(".wgsl")?);
    fs::write(&file, &composed.source)?;
    let output = Command::new(wgslc).arg(file.path()).output();
    let output = output.with_context(|| format!("cannot start {}", wgslc.display()))?;
    if output.status.success() {
        return Ok(());
    }
    // A diagnostic reads `LINE:COLUMN: TEXT`.
    let printed = String::from_utf8_lossy(&output.stderr);
    let first = printed.lines().next().unwrap_or_default();
    match first.split_once(':').and_then(|(line, rest)| line.parse().ok().zip(rest.split_once(' ')))
    {
        Some((line, (_, text))) => {
            Err(composed.error_at(Some(line), format!("WebKit: {text}")).into())
        }
        None => bail!("WebKit: {printed} ({})", output.status),
    }
}
