//! A caller's own WGSL: how it is checked, and how it is joined with Upsweep's kernels.
//!
//! There are two forms. A `UserOperator` (`operator.rs`) is an associative operator, given as `identity` and
//! `combine`. A `UserFunction` (`function.rs`) is a function of one element, such as a map or a predicate, or of
//! one element from each of several columns (`columns.rs`). Both go through the same steps when the primitive is
//! made:
//!
//! 1. The source is parsed alone, so that errors point at the caller's lines, and so that it can neither depend on
//!    Upsweep's text nor swallow it in an open comment. If it calls the functions on 64-bit numbers, they are
//!    appended to it first (`numbers64.rs`).
//! 2. Its declarations are checked (`checks.rs`), and names that could clash get a prefix (`rename.rs`).
//! 3. Glue functions are generated that convert the caller's types to and from arrays of words (`packing.rs`),
//!    which are all that the kernels handle.
//!
//! The result is a `UserCode` (`code.rs`), which a variant puts in front of its files. A caller's text is never
//! searched for directives, and its kernels always keep wgpu's runtime checks.

mod checks;
mod code;
mod columns;
mod function;
mod numbers64;
mod operator;
mod packing;
mod rename;

pub use checks::{is_reserved_name, refuse_built_in_names, refuse_names};
pub use code::UserCode;
pub use columns::Returns;
pub use function::{UserFunction, Wanted};
pub use operator::UserOperator;
pub use packing::Packing;
