//! Constructors for element types that are known only at run time, as in the npm package. The type parameters of the
//! primitives that they return are placeholders.

use upsweep_kernels::internal::{ElementType, Format};
use upsweep_kernels::{Context, Error};

use crate::engine::items::MAX_WORDS;
use crate::engine::operator::Operator;
use crate::{Compactor, Extremes, Filter, Mapped, Op, Scanner};

/// The placeholder type of a scanner, which is large enough to hold any initial value.
pub type Value = [u32; MAX_WORDS];

/// Does what [`Scanner::new`] does, for the format of a [`Number`](crate::Number).
pub fn scanner(context: Context, op: Op, format: Format) -> Result<Scanner<Value>, Error> {
    Scanner::checked(context, Operator::Number { op, format })
}

/// Does what [`Scanner::with_operator`] does, for a type that is described at run time.
pub fn with_operator(
    context: Context,
    ty: ElementType,
    wgsl: &str,
) -> Result<Scanner<Value>, Error> {
    Scanner::of_wgsl(context, ty, wgsl)
}

/// Does what [`Scanner::map`] does, for a type that is described at run time.
pub fn map(
    scanner: &Scanner<Value>,
    element: ElementType,
    wgsl: &str,
) -> Result<Scanner<Value>, Error> {
    Ok(map_columns(scanner, vec![element], wgsl)?.scanner)
}

/// Does what [`Scanner::map_columns`] does, for one or more types that are described at run time. The methods of the
/// result take a `Vec` of columns.
pub fn map_columns(
    scanner: &Scanner<Value>,
    types: Vec<ElementType>,
    wgsl: &str,
) -> Result<Mapped<u32, Value>, Error> {
    scanner.mapping(types, wgsl)
}

/// Does what [`Compactor::new`] does, for a type that is described at run time.
pub fn compactor(context: Context, ty: ElementType) -> Result<Compactor, Error> {
    Compactor::of(context, ty)
}

/// Does what [`Compactor::with_predicate`] does, for a type that is described at run time.
pub fn filter(context: Context, ty: ElementType, wgsl: &str) -> Result<Filter<u32>, Error> {
    column_filter(context, vec![ty], wgsl)
}

/// Like [`filter`], for a predicate of one or more columns. Its `flags` and `indices` take a `Vec` of columns.
pub fn column_filter(
    context: Context,
    types: Vec<ElementType>,
    wgsl: &str,
) -> Result<Filter<u32>, Error> {
    Filter::of(context, types, wgsl)
}

/// Does what [`Extremes::new`] does, for the format of a [`Number`](crate::Number).
pub fn extremes(context: Context, format: Format, components: u64) -> Result<Extremes<u32>, Error> {
    Extremes::of(context, format, components)
}
