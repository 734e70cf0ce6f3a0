//! Sorts of 64-bit keys as programs have them. Their top bits are far from uniform, so these cases
//! show what the bucket route by CDF earns: run them again with `--tuning has_buckets=false`.

use std::f64::consts::TAU;

use rayon::prelude::*;
use upsweep_radix_sort::{Key, Sorter};

use crate::Operand::InPlace;
use crate::inputs::random;
use crate::workload::planned;
use crate::{Case, Size, Workload};

pub(super) fn cases() -> Vec<Case> {
    vec![
        case("f64_uniform", |index| uniform(0, index)),
        case("f64_normal", normal),
        case("f64_prices", |index| (normal(index).exp() * 5000.0).round() / 100.0),
        // Nanoseconds within one month of 2026.
        case("u64_timestamps", |index| {
            1_767_225_600_000_000_000 + (uniform(0, index) * 2.6e15) as u64
        }),
        // A splat renderer's key: one of 8,160 screen tiles above the bits of a depth.
        case("u64_tile_depth", |index| {
            let depth = (5.0 + normal(index)).abs() as f32;
            (u64::from(random(4, index) % 8160) << 32) | u64::from(depth.to_bits())
        }),
    ]
}

/// Returns a number between 0 and 1 with 52 random bits, from two neighbouring streams.
fn uniform(stream: u64, index: usize) -> f64 {
    let bits = (u64::from(random(stream, index)) << 20) ^ u64::from(random(stream + 1, index));
    (bits as f64 + 0.5) / 2f64.powi(52)
}

/// Returns a normally distributed number, by the Box-Muller transform.
fn normal(index: usize) -> f64 {
    (-2.0 * uniform(0, index).ln()).sqrt() * (TAU * uniform(2, index)).cos()
}

/// Returns a sort in place of the keys that `key_at` gives, none of which is a NaN or -0.
fn case<K: Key + PartialOrd + Send>(name: &str, key_at: fn(usize) -> K) -> Case {
    let workload = move |size: Size| {
        let mut keys: Vec<K> = (0..size.len).into_par_iter().map(key_at).collect();
        let before = bytemuck::cast_slice(&keys).to_vec();
        keys[..size.live].par_sort_unstable_by(|a, b| a.partial_cmp(b).expect("no key is a NaN"));
        let after = bytemuck::cast_slice(&keys).to_vec();
        Workload::new("sort_keys", vec![InPlace { before, after }], |on| {
            let sorter = Sorter::<K>::new(on.context)?;
            planned!(on, sorter.keys(on.elements(0, size_of::<K>() as u64 / 4)))
        })
    };
    Case {
        largest_operand: Box::new(|len| len * size_of::<K>() as u64),
        ..Case::new(format!("sort_keys_{name}"), workload).timed(&[24], &[])
    }
}
