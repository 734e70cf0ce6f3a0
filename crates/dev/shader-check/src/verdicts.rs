//! Runs a check on many shaders at once.

use std::collections::BTreeMap;

use anyhow::Result;
use rayon::prelude::*;

use crate::catalog::Shader;

/// Checks each shader, prints each fault once, and counts them.
pub(crate) fn check_all(
    tool: &str,
    shaders: &[Shader],
    check: impl Fn(&Shader) -> Result<()> + Sync,
) -> usize {
    let verdicts: Vec<_> = shaders.par_iter().with_max_len(1).map(&check).collect();
    let mut faults = BTreeMap::<String, Vec<String>>::new();
    for (shader, verdict) in shaders.iter().zip(verdicts) {
        if let Err(fault) = verdict {
            faults.entry(format!("{fault:#}")).or_default().push(shader.describe());
        }
    }
    for (fault, variants) in &faults {
        eprintln!("error: {fault}\n  {} ({} in all)", variants[0], variants.len());
    }
    let failed = faults.values().map(Vec::len).sum();
    println!("{tool}: {} passed, {failed} failed", shaders.len() - failed);
    failed
}
