//! The one list of Upsweep's primitives. Validation, the tests on every driver, the web page and the
//! benchmark all start from it, and name no primitive themselves.

mod bvh_stats;
mod case;
mod histogram;
mod inputs;
mod job;
mod knobs;
mod operand;
mod scan;
mod scatter;
mod search;
mod sort;
mod top_k;

pub use case::{Case, Clock, Depth};
pub use job::{Job, Planned, Setup, Size};
pub use knobs::Knobs;
pub use operand::{Operand, checker};
pub use sort::{mesh_case, splat_cases};
use upsweep_kernels::internal::{CommonTuning, Profile, Variant, shared_variants};

/// What the registry knows of a crate.
struct Primitive {
    variants: fn(&Profile) -> Vec<Variant>,
    knobs: Option<Knobs>,
    cases: fn() -> Vec<Case>,
}

const PRIMITIVES: &[Primitive] = &[
    scan::PRIMITIVE,
    sort::PRIMITIVE,
    sort::BUCKET_ROUTES,
    top_k::PRIMITIVE,
    histogram::PRIMITIVE,
    search::PRIMITIVE,
    scatter::PRIMITIVE,
    bvh_stats::PRIMITIVE,
    Primitive { variants: upsweep_workgroup::variants, knobs: None, cases: Vec::new },
    Primitive {
        variants: shared_variants,
        knobs: Some(Knobs::of::<CommonTuning>()),
        cases: Vec::new,
    },
];

/// Every kind of variant that a plan can ask for on `profile`, some more than once.
pub fn variants(profile: &Profile) -> impl Iterator<Item = Variant> {
    let listed = PRIMITIVES.iter().flat_map(|primitive| (primitive.variants)(profile));
    listed.map(|variant| variant.in_dialect_of(profile))
}

/// Every tuning.
pub fn knobs() -> impl Iterator<Item = &'static Knobs> {
    PRIMITIVES.iter().filter_map(|primitive| primitive.knobs.as_ref())
}

/// Every case.
pub fn cases() -> impl Iterator<Item = Case> {
    PRIMITIVES.iter().flat_map(|primitive| (primitive.cases)())
}

/// The case called `name`.
pub fn case(name: &str) -> anyhow::Result<Case> {
    cases()
        .find(|case| case.name == name)
        .ok_or_else(|| anyhow::anyhow!("there is no case `{name}`"))
}
