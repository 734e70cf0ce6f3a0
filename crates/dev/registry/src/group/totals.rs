//! The cases of totals by group. Their values are small whole numbers, so PyTorch's sums are exact too.

use upsweep_group::{Column, Grouper};

use super::{EQUAL, Kind, OF_16, OF_5000, OF_MILLION, ZIPF, is_valid, nullable, validity};
use crate::Operand::{Input, Output};
use crate::inputs::{add_floats, random, small_float, words};
use crate::workload::{Size, Workload, planned};
use crate::{Case, Depth};

pub(super) fn cases(depth: Depth) -> Vec<Case> {
    let sums = |name: &str, kind: Kind, groups| {
        Case::new(format!("totals_sum_{name}"), move |size| sums(size, kind, groups))
            .timed(&[24], &["torch"])
    };
    vec![
        sums("equal", EQUAL, 1),
        sums("16", OF_16, 16),
        sums("5000", OF_5000, 5000),
        sums("million", OF_MILLION, 1 << 20),
        sums("zipf", |row| ZIPF(row) % (1 << 20), 1 << 20),
        Case::new("totals_nulls", of_nulls).timed(&[24], &[]).tested(depth).at(30_001),
    ]
}

/// Sums `f32` in each of `groups` groups.
fn sums(size: Size, id_of: Kind, groups: usize) -> Workload {
    let (ids, values) =
        (words(size.len, id_of), words(size.len, |row| small_float(random(1, row))));
    let mut sums = vec![0; groups];
    for (&id, &value) in ids.iter().zip(&values[..size.live]) {
        sums[id as usize] = add_floats(sums[id as usize], value);
    }
    Workload::new("totals", vec![Input(ids), Input(values), Output(sums)], move |on| {
        let grouper = Grouper::new(on.context)?;
        planned!(
            on,
            grouper.totals(on.words[0], groups).sum(Column::new::<f32>(on.words[1]), on.words[2])
        )
    })
}

/// Finds the sum of a column of `f32` with nulls, and the maximum of one of `u32`, in 5,000 groups.
fn of_nulls(size: Size) -> Workload {
    let (ids, bitmap) = (words(size.len, OF_5000), validity(size.len));
    let floats = words(size.len, |row| small_float(random(1, row)));
    let integers = words(size.len, |row| random(3, row));
    let (mut sums, mut maxima) = (vec![0; 5000], vec![0; 5000]);
    for (row, id) in ids[..size.live].iter().map(|&id| id as usize).enumerate() {
        sums[id] = add_floats(sums[id], if is_valid(&bitmap, row) { floats[row] } else { 0 });
        maxima[id] = maxima[id].max(integers[row]);
    }
    let operands =
        [ids, floats, bitmap, integers].map(Input).into_iter().chain([sums, maxima].map(Output));
    Workload::new("totals", operands.collect(), |on| {
        let grouper = Grouper::new(on.context)?;
        let totals = grouper.totals(on.words[0], 5000).sum(nullable::<f32>(on, 1), on.words[4]);
        planned!(on, totals.max(Column::new::<u32>(on.words[3]), on.words[5]))
    })
}
