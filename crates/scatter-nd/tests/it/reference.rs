//! The expected results: ONNX's serial loops, in the CPU's own arithmetic.

use std::fmt::Debug;

use half::{bf16, f16};
use upsweep_scatter_nd::{Bf16, Element, F16, Reduction, Status};
use upsweep_testkit::Rng;

/// An element type with its reference arithmetic.
pub(crate) trait Number: Element + Debug {
    fn reduce(self, update: Self, reduction: Reduction) -> Self;
    fn mean(terms: &[Self]) -> Self;
    /// Draws a random value. Edge cases are common.
    fn any(rng: &mut Rng) -> Self;
    /// Returns an integer that identifies the value. Every NaN gives the same one.
    fn bits(self) -> u64;
}

macro_rules! integers {
    ($($ty:ty),*) => {$(
        impl Number for $ty {
            fn reduce(self, update: Self, reduction: Reduction) -> Self {
                match reduction {
                    Reduction::None => update,
                    Reduction::Mul => self.wrapping_mul(update),
                    Reduction::Min => self.min(update),
                    Reduction::Max => self.max(update),
                    _ => self.wrapping_add(update),
                }
            }

            fn mean(terms: &[Self]) -> Self {
                let sum: i128 = terms.iter().map(|&term| i128::from(term)).sum();
                sum.div_euclid(terms.len() as i128) as Self
            }

            fn any(rng: &mut Rng) -> Self {
                let edges = [0, 1, Self::MIN, Self::MAX, !0];
                edges.get(rng.usize(..40)).copied().unwrap_or(rng.u64(..) as Self)
            }

            fn bits(self) -> u64 {
                self as u64
            }
        }
    )*};
}
integers!(u8, i8, u16, i16, u32, i32, u64, i64);

impl Number for bool {
    fn reduce(self, update: Self, reduction: Reduction) -> Self {
        match reduction {
            Reduction::None => update,
            Reduction::Mul | Reduction::Min => self && update,
            _ => self || update,
        }
    }

    fn mean(_: &[Self]) -> Self {
        unreachable!("bool has no mean")
    }

    fn any(rng: &mut Rng) -> Self {
        rng.bool()
    }

    fn bits(self) -> u64 {
        self.into()
    }
}

/// Draws the bits of a float. Exponents near both ends of the range and near that of 1 are common, and so are
/// fractions that lead to ties in rounding.
fn any_float_bits(rng: &mut Rng, bits: u32, fraction_bits: u32) -> u64 {
    let top = (1 << (bits - 1 - fraction_bits)) - 1;
    let field = match rng.u8(..10) {
        0 => 0,
        1 => top - rng.u64(..3),
        2 | 3 => rng.u64(..top.min(40)),
        4..=7 => top / 2 - 3 + rng.u64(..7),
        _ => rng.u64(..top),
    };
    let fraction = match rng.u8(..5) {
        0 => 0,
        1 => !0 << rng.u32(..fraction_bits),
        2 => 1 << rng.u32(..fraction_bits),
        _ => rng.u64(..),
    };
    rng.u64(..2) << (bits - 1) | field << fraction_bits | fraction & ((1 << fraction_bits) - 1)
}

macro_rules! floats {
    ($($ty:ty, $fraction_bits:expr, $widen:expr, $narrow:expr, $mean:expr;)*) => {$(
        impl Number for $ty {
            // An f64 has more than twice the digits of the narrower types, so rounding twice equals rounding once.
            fn reduce(self, update: Self, reduction: Reduction) -> Self {
                let (a, b): (f64, f64) = ($widen(self), $widen(update));
                $narrow(match reduction {
                    Reduction::None => return update,
                    _ if a.is_nan() || b.is_nan() => f64::NAN,
                    Reduction::Mul => a * b,
                    Reduction::Min => std::cmp::min_by(a, b, f64::total_cmp),
                    Reduction::Max => std::cmp::max_by(a, b, f64::total_cmp),
                    _ => a + b,
                })
            }

            fn mean(terms: &[Self]) -> Self {
                $mean(terms)
            }

            fn any(rng: &mut Rng) -> Self {
                let bits = any_float_bits(rng, 8 * size_of::<Self>() as u32, $fraction_bits);
                bytemuck::pod_read_unaligned(&bits.to_le_bytes()[..size_of::<Self>()])
            }

            fn bits(self) -> u64 {
                let wide: f64 = $widen(self);
                if wide.is_nan() { !0 } else { wide.to_bits() }
            }
        }
    )*};
}
floats! {
    F16, 10, |x: F16| f16::from_bits(x.0).to_f64(), |x: f64| F16(f16::from_f32(x as f32).to_bits()), exact_mean;
    Bf16, 7, |x: Bf16| bf16::from_bits(x.0).to_f64(), |x: f64| Bf16(bf16::from_f32(x as f32).to_bits()), bfloat_mean;
    f32, 23, f64::from, |x: f64| x as f32, |terms: &[f32]| (f64::from(serial_sum(terms)) / terms.len() as f64) as f32;
    f64, 52, f64::from, f64::from, |terms: &[f64]| serial_sum(terms) / terms.len() as f64;
}

fn serial_sum<T: Number>(terms: &[T]) -> T {
    terms[1..].iter().fold(terms[0], |sum, &term| sum.reduce(term, Reduction::Add))
}

/// Returns the correctly rounded mean. An `f64` holds the sum of thousands of `F16` values exactly. The `half`
/// crate may round twice when it narrows an `f64`, so this function picks the best among the neighbouring values.
fn exact_mean(terms: &[F16]) -> F16 {
    let value = |bits: u16| f16::from_bits(bits).to_f64();
    let mean = terms.iter().fold(-0.0, |sum, term| sum + value(term.0)) / terms.len() as f64;
    if !mean.is_finite() {
        return F16(f16::from_f64(mean).to_bits());
    }
    let near = f16::from_f64(mean.abs()).to_bits();
    let error = |bits: u16| ((value(bits) - mean.abs()).abs().to_bits(), bits % 2);
    let size = (near.saturating_sub(1)..=near + 1).min_by_key(|&bits| error(bits)).unwrap();
    F16(size | u16::from(mean.is_sign_negative()) << 15)
}

/// Returns the correctly rounded mean, by bisecting among all magnitudes with exact comparisons.
fn bfloat_mean(terms: &[Bf16]) -> Bf16 {
    let rough = terms.iter().fold(-0.0, |sum, term| sum + bf16::from_bits(term.0).to_f64());
    if !rough.is_finite() {
        return Bf16(bf16::from_f64(rough).to_bits());
    }
    // A sum is a number of units for each power of two.
    let add = |sum: &mut [i64; 256], bits: u16, times: i64| {
        let field = usize::from(bits >> 7 & 0xff);
        let units = i64::from(bits & 0x7f | u16::from(field > 0) << 7);
        sum[field.max(1)] += times * if bits < 0x8000 { units } else { -units };
    };
    let sign = |sum: [i64; 256]| {
        let carry = |(high, has_rest), units: i64| {
            ((high + units) >> 1, has_rest || (high + units) & 1 != 0)
        };
        let (high, has_rest): (i64, bool) = sum.into_iter().fold((0, false), carry);
        if high == 0 { has_rest.into() } else { high.signum() }
    };
    let mut twice = [0; 256];
    terms.iter().for_each(|term| add(&mut twice, term.0, 2));
    let is_negative = sign(twice) < 0 || terms.iter().all(|term| term.0 >= 0x8000);
    let magnitude = twice.map(|units| if is_negative { -units } else { units });
    let (mut low, mut high) = (0, 0x7f7f);
    while low < high {
        // Compare the mean with the number halfway between `size` and the next magnitude.
        let (size, mut above) = ((low + high) / 2, magnitude);
        [size, size + 1].into_iter().for_each(|bits| add(&mut above, bits, -(terms.len() as i64)));
        if sign(above) + i64::from(size % 2) > 0 { low = size + 1 } else { high = size }
    }
    Bf16(low | u16::from(is_negative) << 15)
}

/// Returns the row that each tuple picks, or `None` if it is skipped, and the status.
pub(crate) fn rows(
    indices: &[i64],
    tuples: usize,
    bounds: &[usize],
    clamps: bool,
) -> (Vec<Option<usize>>, Status) {
    let mut status = Status::CLEAN;
    let rows = (0..tuples).map(|tuple| {
        let (mut row, mut is_bad) = (0, false);
        for (&index, &bound) in indices[tuple * bounds.len()..].iter().zip(bounds) {
            let bound = bound as i64;
            let position = if index < 0 { index + bound } else { index };
            is_bad |= !(0..bound).contains(&position);
            row = row * bound + position.min(bound - 1).max(0);
        }
        if is_bad {
            status.bad_tuples += 1;
            status.first_bad_tuple = status.first_bad_tuple.min(tuple as u32);
        }
        (!is_bad || (clamps && !bounds.contains(&0))).then_some(row as usize)
    });
    (rows.collect(), status)
}

/// Returns `data` after each tuple's updates have been applied to its row, in order.
pub(crate) fn scatter<T: Number>(
    data: &[T],
    rows: &[Option<usize>],
    updates: &[T],
    width: usize,
    reduction: Reduction,
    includes_original: bool,
) -> Vec<T> {
    let mut cells: Vec<Vec<T>> = data.iter().map(|&value| vec![value]).collect();
    for (tuple, row) in rows.iter().enumerate() {
        let Some(row) = row else { continue };
        for column in 0..width {
            cells[row * width + column].push(updates[tuple * width + column]);
        }
    }
    let result = |cell: &Vec<T>| match &cell[usize::from(!includes_original && cell.len() > 1)..] {
        terms if reduction == Reduction::Mean => T::mean(terms),
        terms => terms[1..].iter().fold(terms[0], |value, &term| value.reduce(term, reduction)),
    };
    cells.iter().map(result).collect()
}
