//! Joins, against a map from each key to its right rows.

use std::collections::HashMap;

use proptest::prelude::*;
use upsweep_group::{Joiner, NONE, blocking, host};
use upsweep_testkit::{Gpu, Rng, assert_same, both_paths, portable, run_on_garbage, tuned};

use crate::table::{
    HostColumn, KEYS, Uploaded, count_of, cramped, dirty, filled, key_of, random_table,
};

/// A table, and its number of live rows.
type Side<'a> = (&'a [HostColumn], usize);

/// Runs an inner and a left join, into outputs that have `room` for so many pairs.
fn check(gpu: &Gpu, (left, left_live): Side<'_>, (right, right_live): Side<'_>, room: usize) {
    let mut rows_of_keys = HashMap::<_, Vec<u32>>::new();
    for row in (0..right_live).filter(|&row| !key_of(right, row).contains(&None)) {
        rows_of_keys.entry(key_of(right, row)).or_default().push(row as u32);
    }
    let (joiner, uploaded) =
        (Joiner::new(&gpu.context).unwrap(), [left, right].map(|it| Uploaded::new(gpu, it)));
    for unmatched in [&[][..], &[NONE]] {
        let matches =
            Vec::from_iter((0..left_live).map(|row| rows_of_keys.get(&key_of(left, row))));
        let matches = matches.into_iter().map(|rows| rows.map_or(unmatched, Vec::as_slice));
        let total: usize = matches.clone().map(<[u32]>::len).sum();
        let pairs = (0..)
            .zip(matches)
            .flat_map(|(left, rows)| rows.iter().map(move |&right| (left, right)));
        let (of_left, of_right): (Vec<u32>, Vec<u32>) = pairs.take(room).unzip();

        let [left_rows, right_rows, found, left_count, right_count] =
            [room, room, 1, 1, 1].map(|len| dirty(gpu, len));
        let start = if unmatched.is_empty() { Joiner::inner } else { Joiner::left };
        let [left, right] = uploaded.each_ref().map(Uploaded::keys);
        let join =
            start(&joiner, left, right, left_rows.slice(), right_rows.slice(), found.slice());
        let join = join
            .count(count_of(left_live, &left_count))
            .right_count(count_of(right_live, &right_count));
        run_on_garbage!(gpu, join).unwrap();

        let what = format!("{gpu}, {left_live} and {right_live} rows, unmatched {unmatched:?}");
        assert_eq!(found.read(), [total.try_into().unwrap_or(u32::MAX)], "{what}");
        assert_same(&left_rows.read(), &filled(&of_left, room), format!("left rows, {what}"));
        assert_same(&right_rows.read(), &filled(&of_right, room), format!("right rows, {what}"));
    }
}

/// Returns two tables of `u32` keys, whose ranks compare with each other.
fn tables(
    left: impl Iterator<Item = u32>,
    right: impl Iterator<Item = u32>,
) -> [[HostColumn; 1]; 2] {
    let mut keys = Vec::from_iter(left);
    let left_rows = keys.len();
    keys.extend(right);
    let mut left = HostColumn::of(&keys);
    let right = left.split_off(left_rows);
    [[left], [right]]
}

#[test]
fn empty_tables_distinct_keys_and_one_key_that_matches_many() {
    let shapes = [
        tables(0..0, 0..9),
        tables(0..9, 0..0),
        tables((0..20_000).map(|row| row * 7 % 15_000), (0..12_000).rev()),
        tables(
            [3, 4, 5, 4].into_iter(),
            (0..12_000).map(|row| if row % 1000 == 0 { row + 3 } else { 4 }),
        ),
    ];
    for gpu in [portable().clone(), cramped(tuned(), 1)] {
        for [left, right] in &shapes {
            check(&gpu, (left, left[0].ranks.len()), (right, right[0].ranks.len()), 25_000);
        }
    }
}

#[test]
fn a_total_past_the_largest_count_stops_there_and_the_first_pairs_are_right() {
    let [left, right] = tables((0..70_000).map(|_| 1), (0..70_000).map(|_| 1));
    check(both_paths()[1], (&left, 70_000), (&right, 70_000), 100_000);
}

proptest! {
    #![proptest_config(upsweep_testkit::proptest_config!(30))]

    #[test]
    fn any_columns_counts_and_room(
        seed: u64,
        key in 0..KEYS.len(),
        (left_rows, right_rows) in (0..1500usize, 0..500usize),
        distinct in prop::sample::select(&[2, 6, 400][..]),
        tag_bits in prop::option::of(0..4u32),
    ) {
        let mut rng = Rng::with_seed(seed);
        let gpu = tag_bits.map_or(portable().clone(), |bits| cramped(portable(), bits));
        let mut left = random_table(&mut rng, KEYS[key], left_rows + right_rows, distinct);
        let right = Vec::from_iter(left.iter_mut().map(|column| column.split_off(left_rows)));
        let live = [left_rows, right_rows].map(|rows| rng.usize(rows / 2..=rows));
        check(&gpu, (&left, live[0]), (&right, live[1]), rng.usize(..8000));
    }
}

#[test]
fn a_null_on_one_side_matches_no_value_and_the_host_makes_room_for_every_pair() {
    let plain = [host::Column::new(&[0u32, 1, 0, 0])];
    let with_nulls = [host::Column::new(&[0u32, 1, 0, 0]).valid(&[true, false, false, true])];
    let pairs = (vec![0, 0, 1, 2, 2, 3, 3], vec![0, 3, NONE, 0, 3, 0, 3]);
    assert_eq!(blocking::left_join(&plain, &with_nulls), Ok(pairs));
    assert_eq!(
        blocking::inner_join(&with_nulls, &plain),
        Ok((vec![0, 0, 0, 3, 3, 3], vec![0, 2, 3, 0, 2, 3]))
    );
}
