//! Tests across the primitives. `cargo xtask test --quick` picks this target by its name.

mod calls;
mod faults;
mod instances;
mod stand_ins;
mod threads;
mod unbuilt;
mod unprobed;

macro_rules! tests {
    ($($name:ident)*) => {
        static GPU: std::sync::LazyLock<upsweep_integration::Gpu> =
            std::sync::LazyLock::new(|| crate::calls::open(PATH, |_| {}));

        $(#[test]
        fn $name() -> anyhow::Result<()> {
            pollster::block_on(upsweep_integration::tour::$name(&GPU))
        })*
    };
}

mod portable {
    const PATH: upsweep_scan::Path = upsweep_scan::Path::Portable;
    upsweep_integration::with_tour!(tests);
}

mod tuned {
    const PATH: upsweep_scan::Path = upsweep_scan::Path::Tuned;
    upsweep_integration::with_tour!(tests);
}
