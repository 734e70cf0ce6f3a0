//! From WGSL files to pipelines.

mod cache;
mod compose;
mod operator;
mod params;
mod reflect;
mod unroll;
mod variant;

pub(crate) use cache::{Cache, Kernel, lock};
pub use compose::Composed;
pub use operator::UserOperator;
pub use params::{Field, Params, Words};
pub use variant::Variant;
