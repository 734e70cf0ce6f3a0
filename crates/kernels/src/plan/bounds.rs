//! Segments, as callers mark them and as `core/bounds.wgsl` takes them.

use super::{Planner, Range};
use crate::{Error, Slice};

/// How the caller marks segments.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Marks<'a> {
    Offsets(Slice<'a>),
    Ranges(Slice<'a>),
    StartsAndEnds(Slice<'a>, Slice<'a>),
}

crate::params! {
    /// Where `segments` segments start and end. The next one's bounds lie `bound_stride` words on.
    #[allow(missing_docs)]
    pub struct Bounds {
        starts: Range,
        /// None if each end follows its start.
        ends: Range,
        bound_stride: u32,
        segments: u32,
    }
}

impl Bounds {
    fn adjacent(starts: Range, bound_stride: u32) -> Self {
        let segments = (starts.size() / 4).saturating_sub(1).div_ceil(bound_stride.into()) as u32;
        Self { starts, ends: Range::NONE, bound_stride, segments }
    }
}

impl Planner<'_> {
    /// Checks the caller's marks.
    pub fn bounds(&mut self, marks: Marks<'_>) -> Result<Bounds, Error> {
        Ok(match marks {
            Marks::Offsets(offsets) => {
                Bounds::adjacent(self.input("segments", offsets, 4, offsets.len().max(1))?, 1)
            }
            Marks::Ranges(ranges) => {
                Bounds::adjacent(self.input("ranges", ranges, 8, ranges.len())?, 2)
            }
            Marks::StartsAndEnds(starts, ends) => {
                let segments = starts.len().max(ends.len());
                Bounds {
                    starts: self.input("starts", starts, 4, segments)?,
                    ends: self.input("ends", ends, 4, segments)?,
                    bound_stride: 1,
                    segments: segments as u32,
                }
            }
        })
    }
}

/// Defines the options that mark segments, for a builder that has the field `common`. The second argument is
/// the field that holds its `Option<Marks>`. A list of the wanted options follows: `segments`, `ranges` and
/// `starts_and_ends`. A doc comment on one of them adds what is particular to the operation.
#[doc(hidden)]
#[macro_export]
macro_rules! segment_methods {
    ($lifetime:lifetime, $($field:ident).+ $(,)?) => {};
    ($lifetime:lifetime, $($field:ident).+, $(#[$doc:meta])* segments $($rest:tt)*) => {
        /// Takes each of the segments `offsets[i]..offsets[i + 1]` alone, like the rows of a CSR matrix. The
        /// offsets are `u32`, are read on every run, and are clamped to the count.
        ///
        $(#[$doc])*
        pub fn segments(mut self, offsets: $crate::Slice<$lifetime>) -> Self {
            self.common.one_of.note("segments");
            self.$($field).+ = Some($crate::internal::Marks::Offsets(offsets));
            self
        }

        $crate::segment_methods!($lifetime, $($field).+ $($rest)*);
    };
    ($lifetime:lifetime, $($field:ident).+, $(#[$doc:meta])* ranges $($rest:tt)*) => {
        /// Like [`segments`](Self::segments), but each segment is a `[u32; 2]` of its start and its end. The
        /// segments may come in any order and leave gaps, and one that ends before it starts is empty.
        ///
        $(#[$doc])*
        pub fn ranges(mut self, ranges: $crate::Slice<$lifetime>) -> Self {
            self.common.one_of.note("ranges");
            self.$($field).+ = Some($crate::internal::Marks::Ranges(ranges));
            self
        }

        $crate::segment_methods!($lifetime, $($field).+ $($rest)*);
    };
    ($lifetime:lifetime, $($field:ident).+, $(#[$doc:meta])* starts_and_ends $($rest:tt)*) => {
        /// Like [`ranges`](Self::ranges), but the starts and the ends are two `u32` arrays of the same length.
        ///
        $(#[$doc])*
        pub fn starts_and_ends(
            mut self,
            starts: $crate::Slice<$lifetime>,
            ends: $crate::Slice<$lifetime>,
        ) -> Self {
            self.common.one_of.note("starts_and_ends");
            self.$($field).+ = Some($crate::internal::Marks::StartsAndEnds(starts, ends));
            self
        }

        $crate::segment_methods!($lifetime, $($field).+ $($rest)*);
    };
}
