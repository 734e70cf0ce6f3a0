//! The table of options: the one place that lists each operation's options, with their types and their documentation.
//!
//! The planner reads a call into these structs, and the package's `operations.d.ts` is generated from them, so the
//! two cannot differ. An option that no operation uses is dead code, which the compiler reports. The doc comments
//! here are the package's reference, which users read in tooltips, so they speak of JavaScript.
//!
//! Give an option the name of the Rust builder's argument, in camel case, so that the builder's errors name the right
//! option. Each operation declares `count` itself, because what is written past the count differs between them.

#[macro_use]
mod macros;
#[macro_use]
mod types;

pub(crate) mod bvh;
pub(crate) mod collectives;
pub(crate) mod compaction;
pub(crate) mod group;
pub(crate) mod histogram;
pub(crate) mod kernel;
pub(crate) mod scan;
pub(crate) mod scatter;
pub(crate) mod search;
pub(crate) mod sequence;
mod shared;
pub(crate) mod sort;
pub(crate) mod spatial;
pub(crate) mod top_k;
pub(crate) mod transform;

pub(crate) use shared::*;
pub(crate) use types::*;

use crate::operand::{Count, Operand, Tensor};
use crate::options::Options;
use crate::refusal::Result;
use crate::types::{OptionalType, Type, TypeSet, Types};
use crate::typescript::{TypeScript, quoted};
use crate::value::{Group, Nested, Value, unraw};
use crate::wgsl::Wgsl;
