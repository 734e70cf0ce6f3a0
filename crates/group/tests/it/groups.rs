//! Groups, against a map from each key to its group.

use std::collections::HashMap;

use proptest::prelude::*;
use upsweep_group::{Column, Error, Grouper, Overflow, Sequence};
use upsweep_testkit::{
    Gpu, Rng, around, assert_same, both_paths, portable, prefixes, run_on_garbage,
};

use crate::table::{
    HostColumn, KEYS, Uploaded, count_of, cramped, dirty, filled, key_of, random_table,
};

/// Groups the first `live` rows of `table` with every option, into outputs that have `room` for so many groups.
fn check(gpu: &Gpu, table: &[HostColumn], live: usize, room: usize) {
    let (mut numbers, mut rows_of_groups) = (HashMap::new(), Vec::<Vec<u32>>::new());
    let expected_ids = Vec::from_iter((0..live).map(|row| {
        let next = numbers.len();
        let id = *numbers.entry(key_of(table, row)).or_insert(next);
        rows_of_groups.resize(numbers.len(), Vec::new());
        rows_of_groups[id].push(row as u32);
        id as u32
    }));

    let (rows, first) = (table[0].ranks.len(), &table[0]);
    let (uploaded, grouper) = (Uploaded::new(gpu, table), Grouper::new(&gpu.context).unwrap());
    let [ids, members, first_rows, sizes, offsets, groups, count] =
        [rows, rows, room, room, room + 1, 1, 1].map(|len| dirty(gpu, len));
    let (key, valid) = (gpu.guarded(&vec![9u8; room * first.size]), gpu.guarded(&vec![9u8; room]));
    let group =
        grouper.group(uploaded.keys(), ids.slice(), groups.slice()).count(count_of(live, &count));
    let group =
        group.first_rows(first_rows.slice()).sizes(sizes.slice()).unique(0, key.slice_of(room));
    let group = if first.has_nulls { group.unique_valid(0, valid.slice()) } else { group };
    run_on_garbage!(gpu, group.members(members.slice(), offsets.slice())).unwrap();

    let what = format!("{gpu}, {live} of {rows} rows of {} columns", table.len());
    assert_same(&ids.read(), &filled(&expected_ids, rows), format!("ids, {what}"));
    assert_eq!(groups.read(), [rows_of_groups.len() as u32], "{what}");
    assert_same(
        &members.read(),
        &filled(&rows_of_groups.concat(), rows),
        format!("members, {what}"),
    );
    rows_of_groups.truncate(room);
    let (firsts, lens): (Vec<_>, Vec<_>) =
        rows_of_groups.iter().map(|it| (it[0], it.len() as u32)).unzip();
    assert_same(&first_rows.read(), &filled(&firsts, room), format!("first rows, {what}"));
    assert_same(&sizes.read(), &filled(&lens, room), format!("sizes, {what}"));
    let mut starts = prefixes(&lens, 0, u32::wrapping_add);
    starts.resize(room + 1, lens.iter().sum());
    assert_same(&offsets.read(), &starts, format!("offsets, {what}"));

    let (mut keys, mut are_valid) = (Vec::new(), Vec::new());
    for row in firsts.into_iter().map(|row| row as usize) {
        keys.extend(&first.bytes[row * first.size..][..first.size]);
        are_valid.extend(first.has_nulls.then_some(u8::from(first.ranks[row].is_some())));
    }
    keys.resize(room * first.size, 9);
    are_valid.resize(room, 9);
    assert_same(&key.read(), &keys, format!("keys, {what}"));
    assert_same(&valid.read(), &are_valid, format!("validity, {what}"));
}

#[test]
fn every_length_around_a_word_and_a_tile() {
    let mut rng = Rng::with_seed(1);
    for (gpu, rows) in both_paths().into_iter().cycle().zip(around(&[32, 2048])) {
        check(gpu, &random_table(&mut rng, KEYS[0], rows, 1 + rows / 2), rows, rows);
    }
}

#[test]
fn any_share_of_equal_keys_survives_a_table_that_gives_up_and_tags_that_collide() {
    let rows = 30_000u32;
    let kinds: [fn(u32) -> u32; 6] = [
        |_| u32::MAX,
        |row| row,
        |row| row / 700,
        |row| row % 9001,
        |row| (row % 2) * row,
        |row| (row % 300) << 22,
    ];
    for (turn, kind) in (0..).zip(kinds) {
        let table = [HostColumn::of(&Vec::from_iter((0..rows).map(kind)))];
        for tag_bits in [0, 2, 32] {
            let gpu = cramped(both_paths()[turn % 2], tag_bits);
            check(&gpu, &table, rows as usize - turn / 3, rows as usize);
        }
    }
}

proptest! {
    #![proptest_config(upsweep_testkit::proptest_config!(40))]

    #[test]
    fn any_columns_counts_and_room(
        seed: u64,
        key in 0..KEYS.len(),
        rows in 0..2000usize,
        distinct in prop::sample::select(&[1, 3, 12, 5000][..]),
        tag_bits in prop::option::of(0..4u32),
    ) {
        let mut rng = Rng::with_seed(seed);
        let gpu = tag_bits.map_or(portable().clone(), |bits| cramped(portable(), bits));
        let table = random_table(&mut rng, KEYS[key], rows, distinct);
        check(&gpu, &table, rng.usize(rows / 2..=rows), rng.usize(..=rows + 2) >> rng.u8(..3));
    }
}

#[test]
fn a_sequence_passes_counts_through_views_and_reports_short_outputs() -> Result<(), Error> {
    let gpu = upsweep_group::Gpu::open_blocking()?;
    let (values, bitmap) = (gpu.upload(&[5i16, 6, 7, 6])?, gpu.upload(&[0b1011u8])?);
    let (picked, keys) = (gpu.with_capacity::<u32>(9)?, gpu.with_capacity::<i16>(2)?);
    // The index 8 is past the values, and so reads as a null.
    picked.write(gpu.queue(), &[3, 0, 1, 2, 8])?;
    let (ids, status) = (gpu.with_capacity::<u32>(9)?, gpu.zeros::<Overflow>(1)?);
    let column = Column::new(values.through(&picked)).valid(bitmap.bits(0, 4).through(&picked));

    let mut query = Sequence::new(&gpu);
    query.add(Grouper::new(&gpu)?.group(column, &ids, None).unique(0, &keys))?;
    gpu.run(&query.status(&status).plan()?);
    assert_eq!(
        (gpu.read_blocking(&ids)?, gpu.read_blocking(&keys)?),
        (vec![0, 1, 0, 2, 2], vec![6, 5])
    );
    assert!(gpu.read_blocking(&status)?[0].has_happened());
    Ok(())
}
