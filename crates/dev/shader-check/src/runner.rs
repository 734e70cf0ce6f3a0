//! Runs a check on many shaders in parallel, and reports the results.

use std::collections::BTreeMap;

use anyhow::Result;
use rayon::prelude::*;

use crate::catalog::Shader;

/// Calls `check` on each shader, and returns the number that failed. One mistake usually fails many variants, so each
/// distinct error is printed once, with one of its variants as an example.
pub(crate) fn check_all(
    tool: &str,
    shaders: &[Shader],
    check: impl Fn(&Shader) -> Result<()> + Sync,
) -> usize {
    let results: Vec<_> = shaders.par_iter().with_max_len(1).map(&check).collect();
    let mut faults = BTreeMap::<String, Vec<String>>::new();
    for (shader, result) in shaders.iter().zip(results) {
        if let Err(fault) = result {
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
