//! Argsorts by several columns, against the standard library's stable sort.

use proptest::prelude::*;
use upsweep_group::TableSorter;
use upsweep_testkit::{Gpu, Rng, assert_same, portable, run_on_garbage, tuned};

use crate::table::{HostColumn, KEYS, Uploaded, count_of, dirty, filled, random_table};

fn check(gpu: &Gpu, table: &[HostColumn], descending: &[bool], live: usize) {
    let mut expected = Vec::from_iter(0..live as u32);
    expected.sort_by_cached_key(|&row| {
        let ranks = table.iter().map(|column| column.ranks[row as usize]).zip(descending);
        Vec::from_iter(
            ranks.map(|(rank, &down)| (rank.is_none(), rank.map(|it| if down { !it } else { it }))),
        )
    });
    let (rows, uploaded) = (table[0].ranks.len(), Uploaded::new(gpu, table));
    let (sorter, order, count) =
        (TableSorter::new(&gpu.context).unwrap(), dirty(gpu, rows), dirty(gpu, 1));
    let sort =
        sorter.argsort(uploaded.keys(), order.slice()).descending(descending.iter().copied());
    run_on_garbage!(gpu, sort.count(count_of(live, &count))).unwrap();
    assert_same(
        &order.read(),
        &filled(&expected, rows),
        format!("{gpu}, {live} rows, {descending:?}"),
    );
}

#[test]
fn a_table_that_is_too_long_for_one_workgroup() {
    let table = random_table(&mut Rng::with_seed(2), KEYS[5], 20_001, 30);
    check(tuned(), &table, &[true, false, true], 20_001);
}

proptest! {
    #![proptest_config(upsweep_testkit::proptest_config!(40))]

    #[test]
    fn any_columns_directions_and_counts(
        seed: u64,
        key in 0..KEYS.len(),
        rows in 0..500usize,
        distinct in prop::sample::select(&[2, 9, 400][..]),
    ) {
        let mut rng = Rng::with_seed(seed);
        let table = random_table(&mut rng, KEYS[key], rows, distinct);
        let descending = Vec::from_iter(table.iter().map(|_| rng.bool()));
        check(portable(), &table, &descending, rng.usize(rows / 2..=rows));
    }
}
