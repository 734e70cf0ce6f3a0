//! Lines: the runs of elements along one axis of a tensor, each of which an operation processes separately.
//!
//! Any axis of a row-major tensor is the middle axis of the shape `[outer, length, inner]`, where `outer` and
//! `inner` are the products of the dimensions before and after it. There are `outer * inner` lines, each of
//! `length` elements that lie `inner` apart. Rows are the case where `inner` is 1.

use super::planner::Planner;
use crate::Error;

/// How the caller cuts an array into lines, before it has been checked.
#[derive(Clone, Copy, Debug)]
pub enum Axis {
    /// Rows of this length.
    Rows(u64),
    /// The middle axis of `[outer, length, inner]`.
    Middle([u64; 3]),
    /// Like `Middle`, but for a shape that a warm-up tries. The shape may cover only the start of the array, so it
    /// is not checked against the array's length.
    WarmUp([u64; 3]),
}

impl Axis {
    /// The name of the builder's option that gave this axis, for errors.
    pub fn name(self) -> &'static str {
        if matches!(self, Self::Rows(_)) { "rows" } else { "axis" }
    }

    /// The number of elements for each index along `outer`, which is the unit of a count in rows.
    pub fn row_length(self) -> u64 {
        match self {
            Self::Rows(length) => length,
            Self::Middle([_, length, inner]) | Self::WarmUp([_, length, inner]) => {
                length.saturating_mul(inner)
            }
        }
    }

    /// Returns `[outer, length, inner]` for an array of `len` elements. Fails if the shape does not have exactly
    /// that many.
    pub fn shape(self, len: u64) -> Result<[u64; 3], Error> {
        let shape = match self {
            Self::Rows(length) => [len.checked_div(length).unwrap_or(0), length, 1],
            Self::Middle(shape) => shape,
            Self::WarmUp(shape) => return Ok(shape),
        };
        if shape.iter().fold(1, |product: u64, &size| product.saturating_mul(size)) == len {
            return Ok(shape);
        }
        let remedy = match self {
            Self::Rows(length) => format!("use a divisor of that, not {length}"),
            Self::Middle(shape) | Self::WarmUp(shape) => format!("make {shape:?} multiply to that"),
        };
        let reason = format!("the input has {len} elements: {remedy}");
        Err(Error::InvalidArgument { argument: self.name(), reason })
    }
}

crate::params! {
    /// The parameters through which the shaders find a line: a shape `[outer, line_length, inner]` in which no
    /// dimension is zero.
    pub struct Lines {
        /// The product of the dimensions before the axis.
        outer: u32,
        /// The number of elements in a line.
        line_length: u32,
        /// The product of the dimensions after the axis, which is also the distance between a line's elements.
        inner: u32,
    }
}

impl Lines {
    /// Shrinks a shape to the smallest one that still holds its first `live` elements in the same places, so that
    /// no work is planned for elements past a count. Returns `None` if `live` is zero.
    pub fn holding([_, length, inner]: [u64; 3], live: u32) -> Result<Option<Self>, Error> {
        let live = u64::from(live);
        if live == 0 {
            return Ok(None);
        }
        let inner = inner.min(live);
        let length = length.min(live.div_ceil(inner));
        let outer = live.div_ceil(length * inner);
        let (len, max) = (outer * length * inner, Planner::MAX_LEN);
        if len > max {
            return Err(Error::TooLong { argument: "input", len, max });
        }
        Ok(Some(Self { outer: outer as u32, line_length: length as u32, inner: inner as u32 }))
    }

    /// The number of lines.
    pub fn number(self) -> u32 {
        self.outer * self.inner
    }

    /// The number of elements in all lines together.
    pub fn elements(self) -> u32 {
        self.number() * self.line_length
    }
}

/// Defines the options `rows` and `axis` for a builder that has the field `common`. The first argument is the
/// field that holds its `Option<Axis>`, and the doc comments become those of the two methods.
#[doc(hidden)]
#[macro_export]
macro_rules! axis_methods {
    ($($field:ident).+, $(#[$rows:meta])* rows, $(#[$axis:meta])* axis) => {
        $(#[$rows])*
        pub fn rows(mut self, length: impl TryInto<u64>) -> Self {
            self.common.one_of.note("rows");
            self.$($field).+ = Some($crate::internal::Axis::Rows($crate::internal::length(length)));
            self
        }

        $(#[$axis])*
        pub fn axis(
            mut self,
            outer: impl TryInto<u64>,
            length: impl TryInto<u64>,
            inner: impl TryInto<u64>,
        ) -> Self {
            use $crate::internal::length as size;
            self.common.one_of.note("axis");
            let shape = [size(outer), size(length), size(inner)];
            self.$($field).+ = Some($crate::internal::Axis::Middle(shape));
            self
        }
    };
}
