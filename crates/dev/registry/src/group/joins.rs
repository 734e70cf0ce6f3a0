//! The cases of joins. The size is the room for pairs, and the right table has a fraction as many rows.

use rayon::prelude::*;
use upsweep_group::{Column, Joiner};

use super::{key_of, sorted_rows};
use crate::Operand::{Input, Output};
use crate::inputs::{random, words};
use crate::workload::{Size, Workload, planned};
use crate::{Case, Depth};

pub(super) fn cases(depth: Depth) -> Vec<Case> {
    let case = |name: &str, fraction: usize, matches: fn(usize) -> usize| Case {
        shortest: 256,
        ..Case::new(format!("join_{name}"), move |size| join(size, size.len / fraction, matches))
    };
    vec![
        case("million", 16, |_| 1).timed(&[16, 24], &["torch"]),
        case("repeats", 16, |_| 4).timed(&[24], &["torch"]).tested(depth).at(16_384),
        case("one_key", 16, |right_rows| right_rows).timed(&[24], &["torch"]),
        case("equal_tables", 1, |_| 1).timed(&[24], &["torch"]),
    ]
}

/// Joins tables in which each left row matches the same number of right rows. `matches` gives it from the right table's
/// length.
fn join(size: Size, right_rows: usize, matches: fn(usize) -> usize) -> Workload {
    let matches = matches(right_rows);
    let (keys, live) = ((right_rows / matches) as u32, size.live / matches);
    let left = words(size.len / matches, |row| key_of(random(0, row) % keys));
    let right = words(right_rows, |row| key_of(row as u32 % keys));

    let sorted = sorted_rows(right_rows, |row| right[row]);
    let (of_left, of_right): (Vec<_>, Vec<_>) = (0..live)
        .into_par_iter()
        .flat_map_iter(|row| {
            let (key, first) = (left[row], sorted.partition_point(|it| it.0 < left[row]));
            sorted[first..]
                .iter()
                .take_while(move |it| it.0 == key)
                .map(move |it| (row as u32, it.1))
        })
        .unzip();
    let total = Output(vec![of_left.len() as u32]);
    let operands =
        vec![Input(left), Input(right), size.output(of_left, 1), size.output(of_right, 1), total];
    let workload = Workload::new("join", operands, |on| {
        let (joiner, [left, right]) =
            (Joiner::new(on.context)?, [0, 1].map(|it| Column::new::<u32>(on.words[it])));
        planned!(on, joiner.inner(left, right, on.words[2], on.words[3], on.words[4]))
    });
    Workload { count: Some(live as u32), ..workload }
}
