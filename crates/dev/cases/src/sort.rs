//! Runs the cases whose `op` is `sort`. Each runs three ways: on keys alone, on pairs, and as an argsort.

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use upsweep_radix_sort::{Bf16, Count, F16, Key, Slice, Sorter};
use upsweep_testkit::{Gpu, Maybe, run_on_garbage};

use crate::element::CaseElement;
use crate::operand::{Operand, with_each_count};

#[derive(Deserialize)]
pub(crate) struct Case {
    /// The type of the keys, such as `f32`.
    key: String,
    /// The keys, as bit patterns.
    keys: Vec<u64>,
    /// The expected permutation of the first `count` keys: `order[i]` is the index of the key that belongs at `i`.
    order: Vec<u32>,
    count: Option<u64>,
    #[serde(default)]
    descending: bool,
    /// Sorts only by the bits `[low, high)` of each key's ordinal, the unsigned integer that orders as the key does.
    bits: Option<[u32; 2]>,
    /// Sorts each row of this length independently. `order` still counts from the start of the whole array.
    row_len: Option<u32>,
    /// Sorts each segment between these offsets independently. `order` still counts from the start of the whole
    /// array.
    offsets: Option<Vec<u32>>,
    /// Orders floats as numbers. Without it, a case takes the total order, unlike a `Sort`.
    #[serde(default)]
    numeric: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Form {
    Keys,
    Pairs,
    Argsort,
}

impl Case {
    pub(crate) fn run(&self, gpu: &Gpu) -> Result<()> {
        let run = match self.key.as_str() {
            "u16" => Self::run_as::<u16, u16>,
            "i16" => Self::run_as::<i16, u16>,
            "f16" => Self::run_as::<F16, u16>,
            "bf16" => Self::run_as::<Bf16, u16>,
            "u32" => Self::run_as::<u32, u32>,
            "i32" => Self::run_as::<i32, u32>,
            "f32" => Self::run_as::<f32, u32>,
            "u64" => Self::run_as::<u64, u64>,
            "i64" => Self::run_as::<i64, u64>,
            "f64" => Self::run_as::<f64, u64>,
            other => bail!("unknown `key` {other:?}"),
        };
        let live = self.count.unwrap_or(u64::MAX).min(self.keys.len() as u64);
        let is_order = self.order.len() as u64 == live
            && self.order.iter().all(|&index| u64::from(index) < live);
        ensure!(is_order, "`order` must have an index below {live} for each of {live} keys");
        with_each_count(gpu, self.count, |count| {
            [Form::Keys, Form::Pairs, Form::Argsort].into_iter().try_for_each(|form| {
                run(self, gpu, count, form).with_context(|| format!("{form:?}"))
            })
        })
    }

    /// Runs the case in one form. The keys are uploaded and compared as `Bits`, the unsigned integer of their size,
    /// so that even NaNs must keep their bits.
    fn run_as<K: Key, Bits: CaseElement + TryFrom<u64>>(
        &self,
        gpu: &Gpu,
        count: Option<Count<'_>>,
        form: Form,
    ) -> Result<()> {
        let unsorted = self.keys.iter().map(|&bits| Bits::try_from(bits).ok());
        let unsorted: Vec<_> =
            unsorted.collect::<Option<_>>().context("a key has too many bits")?;
        // The values differ from the indices, so that a sort cannot pass by writing indices in place of moving
        // values.
        let tags: Vec<u32> = (0..unsorted.len() as u32).map(|index| !index).collect();
        let keys = Operand::new(gpu, "keys", &unsorted);
        let values = Operand::new(gpu, "values", &tags);
        let offsets = self.offsets.as_ref().map(|offsets| Operand::new(gpu, "offsets", offsets));

        let sorter = Sorter::<K, u32>::new(&gpu.context)?;
        let (key_slice, value_slice): (Slice<'_>, _) = (keys.slice(), values.slice());
        let sort = match form {
            Form::Keys => sorter.keys(key_slice),
            Form::Pairs => sorter.pairs(key_slice, value_slice),
            Form::Argsort => sorter.argsort(key_slice, value_slice),
        };
        let sort = sort
            .when(self.descending, |sort| sort.descending())
            .when(self.numeric, |sort| sort.numeric())
            .when(!self.numeric, |sort| sort.total_order())
            .maybe(offsets.as_ref(), |sort, offsets| sort.segments(offsets.slice()))
            .maybe(count, |sort, count| sort.count(count))
            .maybe(self.bits, |sort, [low, high]| sort.bits(low..high))
            .maybe(self.row_len, |sort, row_len| sort.rows(row_len));
        run_on_garbage!(gpu, sort)?;

        keys.expect(&if form == Form::Argsort { unsorted } else { self.permuted(&unsorted) })?;
        values.expect(&match form {
            Form::Keys => tags,
            Form::Pairs => self.permuted(&tags),
            Form::Argsort => [&self.order, &tags[self.order.len()..]].concat(),
        })
    }

    fn permuted<T: Copy>(&self, elements: &[T]) -> Vec<T> {
        let sorted = self.order.iter().map(|&index| elements[index as usize]);
        sorted.chain(elements[self.order.len()..].iter().copied()).collect()
    }
}
