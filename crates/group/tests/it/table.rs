//! Random tables, on the host and on the GPU, and the ranks by which the CPU references compare their rows.

use bytemuck::cast_slice;
use upsweep_group::internal::GroupTuning;
use upsweep_group::{Bf16, Column, Count, F16, Key, Slice};
use upsweep_testkit::{Gpu, Guarded, Number, Ordered, Rng, numbers};

/// What every output holds before a run.
pub(crate) const DIRT: u32 = 0xdead_beef;
/// The bits before the first row of a bitmap.
const SKIPPED_BITS: usize = 37;

/// A column of any type.
#[derive(Clone)]
pub(crate) struct HostColumn {
    pub(crate) bytes: Vec<u8>,
    pub(crate) size: usize,
    /// For each row, a number that compares as its value does, or `None` for a null.
    pub(crate) ranks: Vec<Option<usize>>,
    pub(crate) has_nulls: bool,
    typed: fn(Slice<'_>) -> Column<'_>,
}

impl HostColumn {
    pub(crate) fn of<T: Key + Number>(values: &[T]) -> Self {
        let order = Ordered { descending: false, numeric: true };
        let mut sorted = values.to_vec();
        sorted.sort_by(|&a, &b| order.compare(a, b));
        let rank =
            |&value: &T| Some(sorted.partition_point(|&it| order.compare(it, value).is_lt()));
        let (bytes, ranks) = (cast_slice(values).to_vec(), values.iter().map(rank).collect());
        Self {
            bytes,
            size: size_of::<T>(),
            ranks,
            has_nulls: false,
            typed: |it| Column::new::<T>(it),
        }
    }

    /// Makes about one row in five null.
    pub(crate) fn with_nulls(mut self, rng: &mut Rng) -> Self {
        self.ranks.iter_mut().filter(|_| rng.u8(..5) == 0).for_each(|rank| *rank = None);
        Self { has_nulls: true, ..self }
    }

    /// Moves the rows from `at` on to a column of their own, whose ranks still compare with this one's.
    pub(crate) fn split_off(&mut self, at: usize) -> Self {
        Self {
            bytes: self.bytes.split_off(at * self.size),
            ranks: self.ranks.split_off(at),
            ..*self
        }
    }
}

/// Makes a column of a number of rows, which are drawn from a number of values.
pub(crate) type Maker = fn(&mut Rng, usize, usize) -> HostColumn;

pub(crate) fn random<T: Key + Number>(rng: &mut Rng, rows: usize, distinct: usize) -> HostColumn {
    HostColumn::of(&numbers::<T>(rng, rows, distinct))
}

pub(crate) fn nullable<T: Key + Number>(rng: &mut Rng, rows: usize, distinct: usize) -> HostColumn {
    random::<T>(rng, rows, distinct).with_nulls(rng)
}

/// Keys that between them have every type, and fields that start and end inside words.
pub(crate) const KEYS: [&[Maker]; 6] = [
    &[random::<u32>],
    &[random::<i64>],
    &[random::<f32>],
    &[nullable::<u8>, random::<Bf16>, nullable::<i16>],
    &[nullable::<f64>, random::<i8>, nullable::<i32>, random::<F16>],
    &[random::<u16>, random::<u64>, nullable::<i32>],
];

pub(crate) fn random_table(
    rng: &mut Rng,
    key: &[Maker],
    rows: usize,
    distinct: usize,
) -> Vec<HostColumn> {
    key.iter().map(|make| make(rng, rows, distinct)).collect()
}

/// Returns the ranks of a row's key.
pub(crate) fn key_of(table: &[HostColumn], row: usize) -> Vec<Option<usize>> {
    table.iter().map(|column| column.ranks[row]).collect()
}

/// A table on the GPU, between guard bytes.
pub(crate) struct Uploaded<'a>(Vec<(&'a HostColumn, Guarded<u8>, Guarded<u8>)>);

impl<'a> Uploaded<'a> {
    pub(crate) fn new(gpu: &Gpu, table: &'a [HostColumn]) -> Self {
        let upload = |column: &'a HostColumn| {
            let mut bitmap = vec![0u8; (SKIPPED_BITS + column.ranks.len()).div_ceil(8)];
            for (bit, rank) in (SKIPPED_BITS..).zip(&column.ranks) {
                bitmap[bit / 8] |= u8::from(rank.is_some()) << (bit % 8);
            }
            (column, gpu.guarded(&column.bytes), gpu.guarded(&bitmap))
        };
        Self(table.iter().map(upload).collect())
    }

    pub(crate) fn keys(&self) -> Vec<Column<'_>> {
        Vec::from_iter(self.0.iter().map(|(column, values, bitmap)| {
            let rows = column.ranks.len();
            let values = (column.typed)(values.slice_of(rows));
            if column.has_nulls {
                values.valid(bitmap.slice_of(rows).bits(SKIPPED_BITS))
            } else {
                values
            }
        }))
    }
}

pub(crate) fn dirty(gpu: &Gpu, len: usize) -> Guarded<u32> {
    gpu.guarded(&vec![DIRT; len])
}

/// Returns what a dirty output of `len` words holds once as many of `results` as fit have been written.
pub(crate) fn filled(results: &[u32], len: usize) -> Vec<u32> {
    results.iter().copied().chain([DIRT].into_iter().cycle()).take(len).collect()
}

/// Returns `live` as a number if it is even, and otherwise as a count on the GPU in `word`.
pub(crate) fn count_of(live: usize, word: &Guarded<u32>) -> Count<'_> {
    word.write(&[live as u32]);
    if live.is_multiple_of(2) { live.into() } else { word.count() }
}

/// Returns a device whose hash tables take their rare branches: the first attempt gives up on more than a few hundred
/// keys, the second takes several passes, tags are often equal, and a workgroup takes many tiles.
pub(crate) fn cramped(gpu: &Gpu, tag_bits: u32) -> Gpu {
    gpu.with_tuning(|it: &mut GroupTuning| {
        (it.group_cached_slots, it.group_probes, it.group_pass_slots) = (512, 8, 10_000);
        (it.group_tag_bits, it.group_workgroups) = (tag_bits, 3);
    })
}
