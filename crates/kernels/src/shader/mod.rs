//! How a variant becomes a pipeline.
//!
//! The files in `shaders/` are not complete WGSL. They import each other, leave choices open, and use constants
//! that they do not declare. A `Variant` (`variant.rs`) is the recipe that fills all of that in for one kernel: an
//! entry file and entry point, the choices, the constants, the parameter structs (`params.rs`) and any WGSL of the
//! caller's (`user/`). A job builds a variant for each of its steps, and the rest happens when the plan is
//! finished:
//!
//! 1. **Look it up** (`cache.rs`, `slots.rs`). Each device has one cache, whose key is the variant. Only a variant
//!    that is not there goes on.
//! 2. **Compose it** (`compose.rs`). The caller's code, the constants and the struct `UpsParams` come first. The
//!    entry file follows, with its `#import`s and `#if`s resolved (`directive.rs`, `import.rs`), and the values of
//!    `override`s are written into the text. The result is the *draft*: valid WGSL whose loops are still rolled.
//! 3. **Reflect on it** (`reflect.rs`). naga validates the draft and lists the bindings that the entry point uses.
//!    The variant is now a `Kernel`, which is enough for the planner to make a blueprint.
//! 4. **Compile it** (`pipeline.rs`), once a blueprint has turned out to need it. The shader is composed again with
//!    its marked loops unrolled (`unroll.rs`), and wgpu builds the pipeline.
//! 5. **Record the outcome** (`build_status.rs`). A native driver accepts or refuses at once, and a browser some
//!    time later. A refusal is remembered, so that planning can take the portable path without asking again.
//!
//! `cargo xtask show-kernel NAME` prints a composed kernel, and `docs/architecture.md` describes the directives.

mod build_status;
mod cache;
mod compose;
mod directive;
mod import;
mod params;
mod pipeline;
mod reflect;
mod slots;
mod unroll;
mod user;
mod variant;

pub(crate) use build_status::BuildStatus;
pub(crate) use cache::Cache;
pub use params::{Arguments, Field, FieldType, Param, Params};
pub(crate) use pipeline::{Built, Cached, Pipeline};
pub use reflect::{Binding, Kernel};
pub use user::{
    Packing, Returns, UserCode, UserFunction, UserOperator, Wanted, is_reserved_name,
    refuse_built_in_names, refuse_names,
};
pub use variant::Variant;
pub(crate) use variant::VariantKind;
