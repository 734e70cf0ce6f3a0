//! Segments: the three ways in which a caller can describe them, and the one form in which kernels read them.

use super::planner::Planner;
use crate::range::Range;
use crate::slice::of_known_length;
use crate::{Error, Slice};

/// The caller's slices that say where the segments lie. All of them hold `u32` indices.
#[derive(Clone, Copy, Debug)]
pub enum SegmentSlices<'a> {
    /// Segment `i` is `offsets[i]..offsets[i + 1]`.
    Offsets(Slice<'a>),
    /// Each segment is a pair of its start and its end.
    Ranges(Slice<'a>),
    /// Segment `i` is `starts[i]..ends[i]`.
    StartsAndEnds(Slice<'a>, Slice<'a>),
}

crate::params! {
    /// The parameters through which the shaders' `ups_segment` finds a segment. They cover all three forms of
    /// [`SegmentSlices`].
    pub struct Bounds {
        /// Segment `i` starts at the index in word `i * bound_stride` of this range.
        starts: Range,
        /// The segments' ends, or [`Range::NONE`] if each end is the word after its start.
        ends: Range,
        /// The number of words from one segment's start to the next one's: 2 for pairs, and otherwise 1.
        bound_stride: u32,
        /// The number of segments.
        segments: u32,
    }
}

impl Bounds {
    /// Describes segments whose ends directly follow their starts, as with offsets and with pairs.
    fn adjacent(starts: Range, bound_stride: u32) -> Self {
        let segments = (starts.size() / 4).saturating_sub(1).div_ceil(bound_stride.into()) as u32;
        Self { starts, ends: Range::NONE, bound_stride, segments }
    }
}

impl Planner<'_> {
    /// Checks the slices that describe the caller's segments, and adds them to the plan as inputs.
    pub fn bounds(&mut self, slices: SegmentSlices<'_>) -> Result<Bounds, Error> {
        Ok(match slices {
            SegmentSlices::Offsets(offsets) => {
                let offsets = of_known_length("segments", offsets)?;
                Bounds::adjacent(self.input("segments", offsets, 4, offsets.len().max(1))?, 1)
            }
            SegmentSlices::Ranges(ranges) => {
                let ranges = of_known_length("ranges", ranges)?;
                Bounds::adjacent(self.input("ranges", ranges, 8, ranges.len())?, 2)
            }
            SegmentSlices::StartsAndEnds(starts, ends) => {
                let (starts, ends) =
                    (of_known_length("starts", starts)?, of_known_length("ends", ends)?);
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

/// Defines the options that describe segments, for a builder that has the field `common`. The first argument is the
/// builder's lifetime, and the second is the field that holds its `Option<SegmentSlices>`. A list of the wanted
/// options follows: `segments`, `ranges` and `starts_and_ends`. A doc comment on one of them adds what is
/// particular to the operation.
#[doc(hidden)]
#[macro_export]
macro_rules! segment_methods {
    ($lifetime:lifetime, $($field:ident).+ $(,)?) => {};
    ($lifetime:lifetime, $($field:ident).+, $(#[$doc:meta])* segments $($rest:tt)*) => {
        /// Processes each of the segments `offsets[i]..offsets[i + 1]` separately, like the rows of a CSR matrix.
        /// The offsets are `u32`, are read on every run, and are clamped to the count.
        ///
        $(#[$doc])*
        pub fn segments(mut self, offsets: impl $crate::Operand<$lifetime, u32>) -> Self {
            self.common.one_of.note("segments");
            self.$($field).+ = Some($crate::internal::SegmentSlices::Offsets(offsets.into_slice()));
            self
        }

        $crate::segment_methods!($lifetime, $($field).+ $($rest)*);
    };
    ($lifetime:lifetime, $($field:ident).+, $(#[$doc:meta])* ranges $($rest:tt)*) => {
        /// Like [`segments`](Self::segments), but each segment is a `[u32; 2]` of its start and its end. The
        /// segments may come in any order and leave gaps, and one that ends before it starts is empty.
        ///
        $(#[$doc])*
        pub fn ranges(mut self, ranges: impl $crate::Operand<$lifetime, [u32; 2]>) -> Self {
            self.common.one_of.note("ranges");
            self.$($field).+ = Some($crate::internal::SegmentSlices::Ranges(ranges.into_slice()));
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
            starts: impl $crate::Operand<$lifetime, u32>,
            ends: impl $crate::Operand<$lifetime, u32>,
        ) -> Self {
            self.common.one_of.note("starts_and_ends");
            let (starts, ends) = (starts.into_slice(), ends.into_slice());
            self.$($field).+ = Some($crate::internal::SegmentSlices::StartsAndEnds(starts, ends));
            self
        }

        $crate::segment_methods!($lifetime, $($field).+ $($rest)*);
    };
}
