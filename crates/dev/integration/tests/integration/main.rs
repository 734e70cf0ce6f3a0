//! The tests that span several primitives. `cargo xtask test` selects this target, and many of its tests, by name, so
//! search `xtask` before renaming a module.

mod arrays;
mod calls;
mod compilers;
mod composing;
mod contracts;
mod faults;
mod frames;
mod instances;
mod operators;
mod own_kernels;
mod refusals;
mod sequences;
mod shapes;
mod stand_ins;
mod threads;
mod unbuilt;
mod unprobed;
mod warm_up;
mod wide;

use anyhow::{Context, Result};
use upsweep_integration::smoke;
use upsweep_testkit::Gpu;

/// Runs the smoke tests whose names start with one of `starts`.
fn run_smoke_tests(gpu: &Gpu, starts: &[&str]) -> Result<()> {
    for start in starts {
        let names: Vec<_> = smoke::names().into_iter().filter(|it| it.starts_with(start)).collect();
        assert!(!names.is_empty(), "no test starts with `{start}`");
        for name in names {
            pollster::block_on(smoke::run(gpu, &name)).context(name)?;
        }
    }
    Ok(())
}

/// Declares a test for each path and each kind of smoke test, such as `tuned::tiles` and `portable::once`.
macro_rules! paths {
    ($($path:ident)*) => {$(
        mod $path {
            paths!($path: tiles stalls once whole);
        }
    )*};
    ($path:ident: $($start:ident)*) => {$(
        #[test]
        fn $start() -> anyhow::Result<()> {
            crate::run_smoke_tests(upsweep_testkit::$path(), &[stringify!($start)])
        }
    )*};
}

paths!(portable tuned);
