//! `cargo xtask validate-shaders`.

mod backends;
mod browser;
mod catalog;
mod spirv;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Mutex;
use std::thread;

use anyhow::{Result, ensure};
use catalog::Shader;
use clap::Parser;

/// Check every shader variant with naga, and with spirv-val and Tint where installed. Needs no GPU
#[derive(Parser)]
#[command(bin_name = "cargo xtask validate-shaders")]
struct Args {
    /// Check only the variants whose entry point, files or constants contain this
    filter: Option<String>,
    /// Leave out Tint
    #[arg(long)]
    no_tint: bool,
    /// Check nothing, but write the browsers' variants to FILE as JSON
    #[arg(long, value_name = "FILE")]
    export: Option<PathBuf>,
}

fn main() -> Result<()> {
    let args = Args::parse();
    let filter = args.filter.unwrap_or_default();
    let chosen = |mut shaders: Vec<Shader>| {
        shaders.retain(|shader| shader.variant.describe().contains(&filter));
        ensure!(!shaders.is_empty(), "no variant contains `{filter}`");
        Ok(shaders)
    };
    if let Some(file) = args.export {
        return browser::export(&chosen(catalog::web())?, &file);
    }
    let mut faults =
        check_all("naga", &chosen(catalog::native())?, |shader| Ok(backends::check(shader)?));
    if !spirv::has_validator() {
        println!("spirv-val: not run; `cargo xtask test --matrix` runs the validation layer's");
    }
    if !args.no_tint && browser::has_tint() {
        faults += check_all("Tint", &chosen(catalog::web())?, browser::check);
    } else {
        println!("Tint: not run; `cargo xtask test-web` runs the one inside Chromium");
    }
    std::process::exit((faults > 0).into())
}

/// Checks each shader as declared and widened, prints each fault once, and counts them.
fn check_all(
    tool: &str,
    shaders: &[Shader],
    check: impl Fn(&Shader) -> Result<()> + Sync,
) -> usize {
    let queue = Mutex::new(shaders.iter());
    let next = || queue.lock().expect("no panic under the lock").next();
    let faults = Mutex::new(BTreeMap::<String, Vec<String>>::new());
    let work = || {
        while let Some(shader) = next() {
            let widened = || check(&shader.widened()?).map_err(|it| it.context("all writable"));
            if let Err(fault) = check(shader).and_then(|()| widened()) {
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
