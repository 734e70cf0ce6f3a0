//! The cases of groups, totals by group, joins and sorts of tables. The answers come from a sort of the rows by their
//! keys, which is quick on many cores and shares nothing with a hash table.

mod joins;
mod totals;

use rayon::prelude::*;
use upsweep_group::internal::GroupTuning;
use upsweep_group::{Column, Count, Grouper, TableSorter};

use crate::Depth::{Contracts, Smoke, Tiles};
use crate::Operand::{Input, Output};
use crate::inputs::{random, words};
use crate::workload::{Setup, Size, Workload, planned};
use crate::{Case, Knobs, Primitive};

pub(crate) const PRIMITIVE: Primitive =
    Primitive { variants: upsweep_group::variants, knobs: Some(Knobs::of::<GroupTuning>()), cases };

/// A function that gives a row its kind. Rows of the same kind have the same key.
type Kind = fn(usize) -> u32;

const OF_16: Kind = |row| random(0, row) % 16;
const OF_5000: Kind = |row| random(0, row) % 5000;
const OF_MILLION: Kind = |row| random(0, row) % (1 << 20);
const EQUAL: Kind = |_| 0;
/// Half of the rows have one key, a sixth have the next, and so on.
const ZIPF: Kind = |row| u32::MAX / random(0, row).max(1);

fn cases() -> Vec<Case> {
    let group =
        |name: &str, kind: Kind| Case::new(format!("group_{name}"), move |size| ids(size, kind));
    let wide = |case: Case| Case { largest_operand: Box::new(|n| 8 * n), ..case };
    let mut cases = vec![
        group("16", OF_16).timed(&[24], &["torch"]),
        group("5000", OF_5000).timed(&[12, 16, 20, 24], &["torch"]),
        group("million", OF_MILLION).timed(&[24], &["torch"]),
        group("4_million", |row| random(0, row) % (1 << 22)).timed(&[24], &["torch"]),
        group("distinct", |row| random(0, row)).timed(&[20, 24], &["torch"]),
        group("equal", EQUAL).timed(&[24], &["torch"]),
        group("zipf", ZIPF).timed(&[24], &["torch"]),
        group("runs", |row| row as u32 / 1000).timed(&[24], &["torch"]),
        Case::new("group_1000_live", few_ids).timed(&[24], &[]),
        wide(Case::new("group_u64_million", ids_of_u64).timed(&[24], &[])),
        Case::new("group_members_16", |size| members(size, OF_16)).timed(&[24], &[]),
        Case::new("group_members_million", |size| members(size, OF_MILLION)).timed(&[24], &[]),
        Case::new("group_columns", of_columns).timed(&[24], &[]).tested(Tiles).at(30_001),
        Case::new("table_sort", |size| table_sort(size, false)).timed(&[16, 24], &["torch"]),
        Case::new("table_sort_nulls", |size| table_sort(size, true))
            .timed(&[24], &[])
            .tested(Contracts)
            .at(1501),
    ];
    cases.extend(totals::cases(Smoke));
    cases.extend(joins::cases(Smoke));
    cases
}

/// Returns the key of a kind of row. The keys look random, and no two kinds have the same.
fn key_of(kind: u32) -> u32 {
    let product = kind.wrapping_add(1).wrapping_mul(0x9e37_79b9);
    product ^ (product >> 15)
}

/// Returns the first `live` rows, each with its key, in the order of the keys and then of the rows.
fn sorted_rows<K: Ord + Send>(live: usize, key: impl Fn(usize) -> K + Sync) -> Vec<(K, u32)> {
    let mut rows: Vec<_> = (0..live).into_par_iter().map(|row| (key(row), row as u32)).collect();
    rows.par_sort_unstable();
    rows
}

/// The right answer of a grouping.
struct Groups {
    ids: Vec<u32>,
    first_rows: Vec<u32>,
}

impl Groups {
    fn of<K: Ord + Send>(live: usize, key: impl Fn(usize) -> K + Sync) -> Self {
        // Each row first gets the first row of its key. That row has its id by the time that a later one asks for it.
        let (mut ids, mut first_rows) = (vec![0; live], Vec::new());
        for run in sorted_rows(live, key).chunk_by(|a, b| a.0 == b.0) {
            run.iter().for_each(|it| ids[it.1 as usize] = run[0].1);
        }
        for row in 0..live {
            if ids[row] == row as u32 {
                ids[row] = first_rows.len() as u32;
                first_rows.push(row as u32);
            } else {
                ids[row] = ids[ids[row] as usize];
            }
        }
        Self { ids, first_rows }
    }

    fn sizes(&self) -> Vec<u32> {
        let mut sizes = vec![0; self.first_rows.len()];
        self.ids.iter().for_each(|&id| sizes[id as usize] += 1);
        sizes
    }

    /// Returns the outputs that every grouping has: the ids, and the number of groups.
    fn outputs(&self, size: Size) -> [crate::Operand; 2] {
        [size.output(self.ids.clone(), 1), Output(vec![self.first_rows.len() as u32])]
    }

    /// Returns the rows listed by group, and offsets for as many groups as there can be.
    fn members(&self, size: Size) -> [crate::Operand; 2] {
        let members = sorted_rows(size.live, |row| self.ids[row]).into_iter().map(|it| it.1);
        let mut offsets = upsweep_testkit::prefixes(&self.sizes(), 0, u32::wrapping_add);
        offsets.resize(size.len + 1, size.live as u32);
        [size.output(members.collect(), 1), Output(offsets)]
    }
}

/// Returns a bitmap in which nine rows in ten are valid.
fn validity(len: usize) -> Vec<u32> {
    let bit = |row| u32::from(!random(2, row).is_multiple_of(10));
    words(len.div_ceil(32), |word| (0..32).map(|at| bit(32 * word + at) << at).sum())
}

fn is_valid(bitmap: &[u32], row: usize) -> bool {
    bitmap[row / 32] >> (row % 32) & 1 == 1
}

/// Returns the column of `T` in the operand `values`, whose bitmap is the next operand.
fn nullable<'a, T: upsweep_group::Key>(on: &Setup<'a>, values: usize) -> Column<'a> {
    Column::new::<T>(on.words[values]).valid(on.packed(values + 1, 32).bits(0))
}

/// Groups `u32` keys, and writes only the ids and the number of groups.
fn ids(size: Size, kind: Kind) -> Workload {
    let keys = words(size.len, |row| key_of(kind(row)));
    let [ids, groups] = Groups::of(size.live, |row| keys[row]).outputs(size);
    Workload::new("group", vec![Input(keys), ids, groups], |on| {
        let grouper = Grouper::new(on.context)?;
        planned!(on, grouper.group(Column::new::<u32>(on.words[0]), on.words[1], on.words[2]))
    })
}

/// Groups only the first 1,000 rows, by a count on the GPU.
fn few_ids(size: Size) -> Workload {
    let live = size.len.min(1000);
    let mut operands = ids(Size { live, ..size }, OF_5000).operands;
    operands.push(Input(vec![live as u32]));
    Workload::new("group", operands, |on| {
        let (grouper, keys) = (Grouper::new(on.context)?, Column::new::<u32>(on.words[0]));
        planned!(on, grouper.group(keys, on.words[1], on.words[2]).count(Count::from(on.words[3])))
    })
}

fn ids_of_u64(size: Size) -> Workload {
    let keys = words(2 * size.len, |word| key_of(OF_MILLION(word / 2) + word as u32 % 2));
    let [ids, groups] = Groups::of(size.live, OF_MILLION).outputs(size);
    Workload::new("group", vec![Input(keys), ids, groups], |on| {
        let grouper = Grouper::new(on.context)?;
        planned!(on, grouper.group(Column::new::<u64>(on.elements(0, 2)), on.words[1], on.words[2]))
    })
}

/// Groups `u32` keys, and lists the rows by group.
fn members(size: Size, kind: Kind) -> Workload {
    let keys = words(size.len, |row| key_of(kind(row)));
    let groups = Groups::of(size.live, |row| keys[row]);
    let operands =
        [Input(keys)].into_iter().chain(groups.outputs(size)).chain(groups.members(size));
    Workload::new("group", operands.collect(), |on| {
        let (grouper, keys) = (Grouper::new(on.context)?, Column::new::<u32>(on.words[0]));
        planned!(
            on,
            grouper.group(keys, on.words[1], on.words[2]).members(on.words[3], on.words[4])
        )
    })
}

/// Groups by 50 `u32` and by 100 `i32` with nulls, and writes each group's first row, size and first key.
fn of_columns(size: Size) -> Workload {
    let first = words(size.len, |row| key_of(random(0, row) % 50));
    let (second, bitmap) =
        (words(size.len, |row| key_of(random(1, row) % 100)), validity(size.len));
    let groups =
        Groups::of(size.live, |row| (first[row], is_valid(&bitmap, row).then_some(second[row])));
    let keys = groups.first_rows.iter().map(|&row| first[row as usize]).collect();
    let per_group = [groups.first_rows.clone(), groups.sizes(), keys].map(|it| size.output(it, 1));
    let operands =
        [first, second, bitmap].map(Input).into_iter().chain(groups.outputs(size)).chain(per_group);
    Workload::new("group", operands.collect(), |on| {
        let grouper = Grouper::new(on.context)?;
        let keys = [Column::new::<u32>(on.words[0]), nullable::<i32>(on, 1)];
        let group = grouper.group(keys, on.words[3], on.words[4]);
        planned!(on, group.first_rows(on.words[5]).sizes(on.words[6]).unique(0, on.words[7]))
    })
}

/// Sorts by a column of 5,000 different `i32`, and then by random `i32` in descending order, which may have nulls.
fn table_sort(size: Size, has_nulls: bool) -> Workload {
    let (first, second) =
        (words(size.len, |row| key_of(OF_5000(row))), words(size.len, |row| random(1, row)));
    let bitmap = validity(size.len);
    let key = |row| {
        let is_null = has_nulls && !is_valid(&bitmap, row);
        (first[row].cast_signed(), is_null, if is_null { 0 } else { !second[row].cast_signed() })
    };
    let order = size.output(sorted_rows(size.live, key).into_iter().map(|it| it.1).collect(), 1);
    let mut operands = vec![order, Input(first), Input(second)];
    operands.extend(has_nulls.then_some(Input(bitmap)));
    Workload::new("table_sort", operands, move |on| {
        let second =
            if has_nulls { nullable::<i32>(on, 2) } else { Column::new::<i32>(on.words[2]) };
        let (sorter, keys) =
            (TableSorter::new(on.context)?, [Column::new::<i32>(on.words[1]), second]);
        planned!(on, sorter.argsort(keys, on.words[0]).descending([false, true]))
    })
}
