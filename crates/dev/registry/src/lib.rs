//! The one list of Upsweep's primitives. Shader validation, the smoke tests, the contract tests and the benchmark all
//! start from it, so a primitive that is listed here gets all of them.
//!
//! Each primitive has a folder, which gives its shader [`variants`], its tuning as [`Knobs`], and its [`cases`]:
//!
//! - A [`Case`] is one operation on one kind of input, such as `scan_u32`. It says where it is tested, and at which
//!   sizes it is timed.
//! - At a given [`Size`], a case makes a [`Workload`]: the [`Operand`]s with their right contents after a run, and a
//!   function that plans the operation.
//! - Whoever runs the workload uploads the operands, and passes their slices to that function in a [`Setup`].
//!
//! `search/mod.rs` is a short example to copy from.

mod bvh;
mod bvh_stats;
mod case;
mod group;
mod histogram;
mod inputs;
mod knobs;
mod operand;
mod scan;
mod scatter;
mod search;
mod sequence;
mod sort;
mod top_k;
mod transform;
mod workload;

pub use bvh::bvh_cases;
pub use case::{Case, Clock, Depth};
pub use inputs::{normal, random};
pub use knobs::Knobs;
pub use operand::{Operand, checker};
pub use sort::{mesh_case, splat_cases};
use upsweep_kernels::internal::{CommonTuning, Profile, Variant, shared_variants};
pub use workload::{Planned, Setup, Size, Workload};

/// One crate's entry in the registry.
struct Primitive {
    /// Lists the crate's shader variants for a device.
    variants: fn(&Profile) -> Vec<Variant>,
    /// The crate's tuning, if it has one.
    knobs: Option<Knobs>,
    /// Lists the crate's cases.
    cases: fn() -> Vec<Case>,
}

const PRIMITIVES: &[Primitive] = &[
    scan::PRIMITIVE,
    sort::PRIMITIVE,
    sort::BUCKET_ROUTES,
    top_k::PRIMITIVE,
    histogram::PRIMITIVE,
    search::PRIMITIVE,
    group::PRIMITIVE,
    transform::PRIMITIVE,
    scatter::PRIMITIVE,
    bvh::PRIMITIVE,
    bvh_stats::PRIMITIVE,
    Primitive { variants: upsweep_workgroup::variants, knobs: None, cases: Vec::new },
    Primitive {
        variants: shared_variants,
        knobs: Some(Knobs::of::<CommonTuning>()),
        cases: sequence::cases,
    },
];

/// Returns every kind of variant that a plan can ask for on `profile`. Some appear more than once.
pub fn variants(profile: &Profile) -> impl Iterator<Item = Variant> {
    let listed = PRIMITIVES.iter().flat_map(|primitive| (primitive.variants)(profile));
    listed.map(|variant| variant.in_dialect_of(profile))
}

/// Returns the tuning of every primitive that has one.
pub fn knobs() -> impl Iterator<Item = &'static Knobs> {
    PRIMITIVES.iter().filter_map(|primitive| primitive.knobs.as_ref())
}

/// Returns the cases of every primitive.
pub fn cases() -> impl Iterator<Item = Case> {
    PRIMITIVES.iter().flat_map(|primitive| (primitive.cases)())
}

/// Returns the case called `name`, or an error if there is none.
pub fn case(name: &str) -> anyhow::Result<Case> {
    cases()
        .find(|case| case.name == name)
        .ok_or_else(|| anyhow::anyhow!("there is no case `{name}`"))
}
