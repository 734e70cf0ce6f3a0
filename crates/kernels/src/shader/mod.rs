//! From WGSL files to pipelines.

mod cache;
mod compose;
mod depth;
mod directive;
mod function;
mod import;
mod operator;
mod packing;
mod params;
mod pipeline;
mod reflect;
mod rename;
mod slots;
mod source;
mod threads;
mod unroll;
mod user_code;
mod variant;
mod verdict;

pub(crate) use cache::{Cache, lock};
pub use function::{UserFunction, Wanted};
pub use operator::{UserOperator, is_upsweeps, refuse_built_in_names, refuse_names};
pub use packing::Packing;
pub use params::{Arguments, Field, FieldType, Param, Params};
pub(crate) use pipeline::{Built, Cached, Pipeline};
pub use reflect::{Binding, Kernel, Reader, Survey, uses_of, workgroup_memory};
pub use rename::tokens;
pub use source::Composed;
pub use user_code::UserCode;
pub use variant::Variant;
pub(crate) use variant::VariantKind;
pub(crate) use verdict::Verdict;
