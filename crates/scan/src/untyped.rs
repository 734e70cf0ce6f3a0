//! The primitives for types that are known only at run time. Their own type parameters say nothing.

use upsweep_kernels::internal::{ElementType, Format};
use upsweep_kernels::{Context, Error};

use crate::items::MAX_WORDS;
use crate::operator::Operator;
use crate::{Compactor, Extremes, Filter, Op, Scanner};

/// Room for any initial value.
pub type Value = [u32; MAX_WORDS];

/// As [`Scanner::new`], for the format of a [`Number`](crate::Number).
pub fn scanner(context: Context, op: Op, format: Format) -> Result<Scanner<Value>, Error> {
    Scanner::checked(context, Operator::Number { op, format })
}

/// As [`Scanner::with_operator`].
pub fn with_operator(
    context: Context,
    ty: ElementType,
    wgsl: &str,
) -> Result<Scanner<Value>, Error> {
    Scanner::of_wgsl(context, ty, wgsl)
}

/// As [`Scanner::map`].
pub fn map(
    scanner: &Scanner<Value>,
    element: ElementType,
    wgsl: &str,
) -> Result<Scanner<Value>, Error> {
    scanner.mapping(element, wgsl)
}

/// As [`Compactor::new`].
pub fn compactor(context: Context, ty: ElementType) -> Result<Compactor, Error> {
    Compactor::of(context, ty)
}

/// As [`Compactor::with_predicate`].
pub fn filter(context: Context, ty: ElementType, wgsl: &str) -> Result<Filter<u32>, Error> {
    Filter::of(context, ty, wgsl)
}

/// As [`Extremes::new`], for the format of a [`Number`](crate::Number).
pub fn extremes(context: Context, format: Format, components: u64) -> Result<Extremes<u32>, Error> {
    Extremes::of(context, format, components)
}
