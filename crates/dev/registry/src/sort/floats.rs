//! Sorts of floats.

use rayon::prelude::*;
use upsweep_radix_sort::{Sort, Sorter};
use upsweep_testkit::{Maybe, Ordered};

use super::with_outputs;
use crate::Depth::Stalls;
use crate::Operand::InPlace;
use crate::inputs::{normal, random, words};
use crate::workload::planned;
use crate::{Case, Size, Workload};

pub(super) fn cases() -> Vec<Case> {
    let timed = |name, has_total_order| {
        Case::new(name, move |size| normal_keys(size, has_total_order)).timed(&[20, 24], &[])
    };
    vec![
        Case::new("sort", pairs_of_every_kind).tested(Stalls),
        timed("sort_keys_f32", false),
        timed("sort_keys_f32_total_order", true),
    ]
}

/// A descending sort of repeated keys, which include both zeros, the infinities, and NaNs of both signs.
fn pairs_of_every_kind(size: Size) -> Workload {
    let keys = words(size.len, |index| random(0, index) & 0xff81_8083);
    let order = Ordered { descending: true, numeric: true };
    let compare = |a: u32, b: u32| order.compare(f32::from_bits(a), f32::from_bits(b));
    let mut sorted = keys.clone();
    sorted.sort_by(|&a, &b| compare(a, b));
    let rank = |key| sorted.partition_point(|&other| compare(other, key).is_lt()) as u32;
    Workload::new("sort_floats", with_outputs(size, keys, rank), |on| {
        let sorter = Sorter::<f32>::new(on.context)?;
        let sort = sorter.pairs(on.words[0], on.words[2]).descending();
        planned!(on, sort.output(on.words[1]).output_values(on.words[3]))
    })
}

/// A descending sort of `f64` keys of every kind, with their indices as values.
pub(super) fn wide_pairs_of_every_kind(size: Size) -> Workload {
    let key = |index| f64::from(f32::from_bits(random(0, index) & 0xff81_8083));
    let keys: Vec<f64> = (0..size.len).map(key).collect();
    let mut origins: Vec<usize> = (0..size.len).collect();
    let order = Ordered { descending: true, numeric: true };
    origins[..size.live].sort_by(|&a, &b| order.compare(keys[a], keys[b]));
    let sorted: Vec<f64> = origins.iter().map(|&origin| keys[origin]).collect();
    let [before, after] = [keys, sorted].map(|it| bytemuck::cast_slice(&it).to_vec());
    let values = InPlace {
        before: words(size.len, |index| index as u32),
        after: words(size.len, |index| origins[index] as u32),
    };
    Workload::new("sort_wide_floats", vec![InPlace { before, after }, values], |on| {
        let sorter = Sorter::<f64>::new(on.context)?;
        planned!(on, sorter.pairs(on.elements(0, 2), on.words[1]).descending())
    })
}

/// A sort in place of normally distributed numbers.
fn normal_keys(size: Size, has_total_order: bool) -> Workload {
    let before = words(size.len, normal);
    let (mut after, order) =
        (before.clone(), Ordered { descending: false, numeric: !has_total_order });
    after[..size.live].par_sort_by(|&a, &b| order.compare(f32::from_bits(a), f32::from_bits(b)));
    Workload::new("sort_keys_f32", vec![InPlace { before, after }], move |on| {
        let sorter = Sorter::<f32>::new(on.context)?;
        planned!(on, sorter.keys(on.words[0]).when(has_total_order, Sort::total_order))
    })
}
