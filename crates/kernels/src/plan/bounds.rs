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
