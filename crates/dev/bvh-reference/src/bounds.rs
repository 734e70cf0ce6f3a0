//! Axis-aligned boxes in `f64`, with the definitions of area and margin that the report uses.

use std::array::from_fn;

use upsweep_bvh_stats::FaultKind;

/// An axis-aligned box, given by its lower and upper corners.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub struct Bounds {
    pub lower: [f64; 3],
    pub upper: [f64; 3],
}

impl Bounds {
    pub(crate) const EMPTY: Self = Self { lower: [f64::INFINITY; 3], upper: [-f64::INFINITY; 3] };

    /// Returns the box between two corners.
    pub fn new(lower: [f32; 3], upper: [f32; 3]) -> Self {
        Self { lower: lower.map(f64::from), upper: upper.map(f64::from) }
    }

    pub(crate) fn union(self, other: Self) -> Self {
        Self {
            lower: from_fn(|axis| self.lower[axis].min(other.lower[axis])),
            upper: from_fn(|axis| self.upper[axis].max(other.upper[axis])),
        }
    }

    pub(crate) fn sides(&self) -> [f64; 3] {
        from_fn(|axis| self.upper[axis] - self.lower[axis])
    }

    /// Returns what is wrong with the box, if anything.
    pub(crate) fn fault(&self) -> Option<FaultKind> {
        if !self.sides().iter().all(|side| side.is_finite()) {
            return Some(FaultKind::NonFiniteBox);
        }
        self.sides().iter().any(|&side| side < 0.0).then_some(FaultKind::InvertedBox)
    }

    pub(crate) fn area(&self) -> f64 {
        if self.fault().is_none() { area(self.sides()) } else { 0.0 }
    }

    fn margin(&self) -> f64 {
        let coordinates = self.lower.iter().chain(&self.upper);
        coordinates.fold(0.0, |largest: f64, it| largest.max(it.abs())) / f64::from(1 << 23)
    }

    /// Returns the box with each face moved outward by 2^-23 times its largest absolute coordinate.
    pub(crate) fn grown(&self) -> Self {
        let margin = self.margin();
        Self { lower: self.lower.map(|it| it - margin), upper: self.upper.map(|it| it + margin) }
    }

    pub(crate) fn contains(&self, point: [f32; 3]) -> bool {
        (0..3).all(|axis| (self.lower[axis]..=self.upper[axis]).contains(&point[axis].into()))
    }
}

/// Returns half the surface area of a box with the given sides.
pub(crate) fn area([x, y, z]: [f64; 3]) -> f64 {
    x * (y + z) + y * z
}
