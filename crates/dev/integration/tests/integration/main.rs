//! Tests across the primitives. `cargo xtask test --quick` picks this target by its name.

mod calls;
mod compilers;
mod composing;
mod contracts;
mod faults;
mod frames;
mod instances;
mod operators;
mod refusals;
mod shapes;
mod stand_ins;
mod threads;
mod unbuilt;
mod unprobed;
mod warm_up;
mod wide;

use anyhow::{Context, Result};
use upsweep_integration::tour;
use upsweep_testkit::Gpu;

/// Runs the tour's tests whose names start with one of `starts`.
fn tour(gpu: &Gpu, starts: &[&str]) -> Result<()> {
    for start in starts {
        let names: Vec<_> = tour::names().into_iter().filter(|it| it.starts_with(start)).collect();
        assert!(!names.is_empty(), "no test starts with `{start}`");
        for name in names {
            pollster::block_on(tour::run(gpu, &name)).context(name)?;
        }
    }
    Ok(())
}

macro_rules! paths {
    ($($path:ident)*) => {$(
        mod $path {
            paths!($path: tiles stalls once whole);
        }
    )*};
    ($path:ident: $($start:ident)*) => {$(
        #[test]
        fn $start() -> anyhow::Result<()> {
            crate::tour(upsweep_testkit::$path(), &[stringify!($start)])
        }
    )*};
}

paths!(portable tuned);
