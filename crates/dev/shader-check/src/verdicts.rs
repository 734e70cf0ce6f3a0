//! Runs a check on many shaders at once.

use std::collections::BTreeMap;
use std::sync::Mutex;
use std::thread;

use anyhow::Result;

use crate::catalog::Shader;

/// Checks each shader, prints each fault once, and counts them.
pub(crate) fn check_all(
    tool: &str,
    shaders: &[Shader],
    check: impl Fn(&Shader) -> Result<()> + Sync,
) -> usize {
    let queue = Mutex::new(shaders.iter());
    let next = || queue.lock().expect("no panic under the lock").next();
    let faults = Mutex::new(BTreeMap::<String, Vec<String>>::new());
    let work = || {
        while let Some(shader) = next() {
            if let Err(fault) = check(shader) {
                let mut faults = faults.lock().expect("no panic under the lock");
                faults.entry(format!("{fault:#}")).or_default().push(shader.describe());
            }
        }
    };
    thread::scope(|scope| {
        for _ in 0..thread::available_parallelism().map_or(1, usize::from) {
            scope.spawn(work);
        }
    });
    let faults = faults.into_inner().expect("no panic under the lock");
    for (fault, variants) in &faults {
        eprintln!("error: {fault}\n  {} ({} in all)", variants[0], variants.len());
    }
    let failed = faults.values().map(Vec::len).sum();
    println!("{tool}: {} passed, {failed} failed", shaders.len() - failed);
    failed
}
