//! CPU references that work for every type of key: comparing, sorting, and making inputs with awkward values.

use std::cmp::Ordering;
use std::fmt::Debug;

use bytemuck::Pod;
use half::{bf16, f16};
use upsweep_kernels::{Bf16, F16};

use crate::Rng;

/// An integer or a float.
pub trait Number: Pod + Debug {
    /// Compares integers by `cmp`, and floats by `total_cmp`.
    fn total_order(self, other: Self) -> Ordering;
    /// Converts the number to the nearest `f64`.
    fn to_f64(self) -> f64;
    /// Converts `value` to this type, as `as` does.
    fn from_f64(value: f64) -> Self;
    /// Whether the type is a float.
    const IS_FLOAT: bool;
}

macro_rules! numbers {
    ($is_float:literal, $order:ident: $($ty:ty),*) => {$(
        impl Number for $ty {
            const IS_FLOAT: bool = $is_float;

            fn total_order(self, other: Self) -> Ordering {
                self.$order(&other)
            }

            fn to_f64(self) -> f64 {
                self as f64
            }

            fn from_f64(value: f64) -> Self {
                value as Self
            }
        }
    )*};
}
numbers!(false, cmp: u8, i8, u16, i16, u32, i32, u64, i64);
numbers!(true, total_cmp: f32, f64);

macro_rules! halves {
    ($($ty:ident: $half:ident),*) => {$(
        impl Number for $ty {
            const IS_FLOAT: bool = true;

            fn total_order(self, other: Self) -> Ordering {
                $half::from_bits(self.0).total_cmp(&$half::from_bits(other.0))
            }

            fn to_f64(self) -> f64 {
                $half::from_bits(self.0).to_f64()
            }

            fn from_f64(value: f64) -> Self {
                Self($half::from_f64(value).to_bits())
            }
        }
    )*};
}
halves!(F16: f16, Bf16: bf16);

/// The order in which a primitive is asked to put its keys.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ordered {
    /// Whether the largest key comes first.
    pub descending: bool,
    /// Whether floats compare as numbers, so that the two zeros are equal and every NaN is the largest. Otherwise
    /// they take IEEE 754's total order.
    pub numeric: bool,
}

impl Ordered {
    /// Compares `a` with `b` in this order.
    pub fn compare<K: Number>(self, a: K, b: K) -> Ordering {
        let (x, y) = (a.to_f64(), b.to_f64());
        let ascending = match self.numeric && K::IS_FLOAT {
            true => x.partial_cmp(&y).unwrap_or(x.is_nan().cmp(&y.is_nan())),
            false => a.total_order(b),
        };
        if self.descending { ascending.reverse() } else { ascending }
    }

    /// Returns `indices`, stably sorted by the `keys` that they point to.
    pub fn argsort<K: Number>(self, keys: &[K], indices: &[usize]) -> Vec<usize> {
        let mut sorted = indices.to_vec();
        sorted.sort_by(|&a, &b| self.compare(keys[a], keys[b]));
        sorted
    }
}

/// Returns `len` numbers drawn from a pool of `distinct` random bit patterns. Zeros, infinities and NaNs are much
/// more common in the pool than chance would make them.
pub fn numbers<K: Number>(rng: &mut Rng, len: usize, distinct: usize) -> Vec<K> {
    let awkward =
        [0.0, -0.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN, -f64::NAN].map(K::from_f64);
    let mut any = || {
        let bits = [!0, 1].get(rng.usize(..80)).copied().unwrap_or(rng.u64(..));
        let random = bytemuck::pod_read_unaligned(&bits.to_le_bytes()[..size_of::<K>()]);
        awkward.get(rng.usize(..80)).copied().unwrap_or(random)
    };
    let pool: Vec<K> = (0..distinct.min(len)).map(|_| any()).collect();
    (0..len).map(|_| pool[rng.usize(..pool.len())]).collect()
}

/// Returns the bits of each key, so that a test can compare floats exactly, NaNs and signed zeros included.
pub fn bits_of<K: Pod>(keys: &[K]) -> Vec<u64> {
    let bits =
        |key| bytemuck::bytes_of(key).iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte));
    keys.iter().map(bits).collect()
}

/// Returns the flat indices of each line along the middle axis of an `[outer, length, inner]` tensor, leaving out
/// those at or past `count`.
pub fn live_lines([outer, length, inner]: [usize; 3], count: usize) -> Vec<Vec<usize>> {
    let line = |line: usize| {
        let indices =
            (0..length).map(|along| (line / inner * length + along) * inner + line % inner);
        indices.filter(|&index| index < count).collect()
    };
    (0..outer * inner).map(line).collect()
}
