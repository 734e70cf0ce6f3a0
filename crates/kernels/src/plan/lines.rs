//! The lines of a tensor, as callers name them and as `core/lines.wgsl` takes them.

use super::Planner;
use crate::Error;

/// How the caller cuts an array into lines.
#[derive(Clone, Copy, Debug)]
pub enum Axis {
    /// Rows of this length.
    Rows(u64),
    /// The middle axis of `[outer, length, inner]`.
    Middle([u64; 3]),
    /// The same for a warm-up, which a count has cut the array down to.
    Trial([u64; 3]),
}

impl Axis {
    /// The option that gave it.
    pub fn name(self) -> &'static str {
        if matches!(self, Self::Rows(_)) { "rows" } else { "axis" }
    }

    /// `[outer, length, inner]`, if it suits `len` elements.
    pub fn shape(self, len: u64) -> Result<[u64; 3], Error> {
        let shape = match self {
            Self::Rows(length) => [len.checked_div(length).unwrap_or(0), length, 1],
            Self::Middle(shape) => shape,
            Self::Trial(shape) => return Ok(shape),
        };
        if shape.iter().fold(1, |product: u64, &size| product.saturating_mul(size)) == len {
            return Ok(shape);
        }
        let remedy = match self {
            Self::Rows(length) => format!("use a divisor of that, not {length}"),
            Self::Middle(shape) | Self::Trial(shape) => format!("make {shape:?} multiply to that"),
        };
        let reason = format!("the input has {len} elements: {remedy}");
        Err(Error::InvalidArgument { argument: self.name(), reason })
    }
}

crate::params! {
    /// A shape without a side of zero.
    #[allow(missing_docs)]
    pub struct Lines {
        outer: u32,
        line_length: u32,
        inner: u32,
    }
}

impl Lines {
    /// The least part of `shape` that holds its first `live` elements, if there are any.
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

    /// How many there are.
    pub fn number(self) -> u32 {
        self.outer * self.inner
    }

    /// The elements of them all.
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
