//! [`TableSorter`], and the builder of an argsort by several columns.
//!
//! The columns are packed into one long key for each row, so that narrow ones share a sort. That key is then sorted one
//! word at a time, from the lowest up, with the rows as values. Sorting two words at once would save a gather, but it
//! is slower on long tables, whose first column seldom has enough distinct values for the sort's buckets.

use upsweep_kernels::internal::{Common, Planner, Range, profile_of};
use upsweep_kernels::{Context, Error, Operand, Slice, plan_methods};
use upsweep_radix_sort::internal::{GatherJob, InOut, Order, SortJob};

use crate::column::{CheckedKeys, Column, KeyColumns, KeyNames, key_names};
use crate::pack::{Field, PackedKeys, bits_of};
use crate::stream::Scoped;

const KEYS: KeyNames = key_names!("keys");

/// Plans sorts of a table's rows by several columns, which may have nulls.
#[derive(Clone, Debug)]
pub struct TableSorter {
    context: Context,
}

impl TableSorter {
    /// Makes a sorter. `context` is a `&Gpu`, a `&wgpu::Device` or a [`Context`].
    ///
    /// # Errors
    /// Fails with [`Error::Limit`] if the device is below wgpu's default compute limits.
    pub fn new(context: impl Into<Context>) -> Result<Self, Error> {
        let context = context.into();
        profile_of(&context).check()?;
        Ok(Self { context })
    }

    /// Writes the rows to `indices` in the order of their `keys`: by the first column, then by the second, and so on.
    /// Nulls come last in either direction, and rows with equal keys keep their order.
    ///
    /// ```
    /// use upsweep_group::{Error, Gpu, TableSorter};
    ///
    /// // ORDER BY team, score DESC
    /// let gpu = Gpu::open_blocking()?;
    /// let (teams, scores) = (gpu.upload(&[2u8, 1, 2, 1])?, gpu.upload(&[0.5f32, 3.0, 4.0, 3.0])?);
    /// let (sorter, order) = (TableSorter::new(&gpu)?, gpu.zeros::<u32>(4)?);
    /// gpu.run(&sorter.argsort((&teams, &scores), &order).descending([false, true]).plan()?);
    /// assert_eq!(gpu.read_blocking(&order)?, [1, 3, 2, 0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn argsort<'a>(
        &'a self,
        keys: impl KeyColumns<'a>,
        indices: impl Operand<'a, u32>,
    ) -> TableSort<'a> {
        let keys = keys.into_key_columns();
        TableSort {
            context: &self.context,
            descending: vec![false; keys.len()],
            keys,
            indices: indices.into_slice(),
            common: Common::default(),
        }
    }
}

/// The builder of an argsort by several columns, which [`TableSorter::argsort`] returns.
///
/// The time follows the bits of all the columns together, with one more for each column that may have nulls. Scratch is
/// under 24 bytes for each row of a long table. Each array must fit one storage binding.
#[derive(Clone, Debug)]
#[must_use]
pub struct TableSort<'a> {
    context: &'a Context,
    keys: Vec<Column<'a>>,
    descending: Vec<bool>,
    indices: Slice<'a>,
    common: Common<'a>,
}

upsweep_kernels::operation!(['a] TableSort<'a>);

impl<'a> TableSort<'a> {
    /// Says for each column whether its highest value comes first. Without this option, every column ascends.
    pub fn descending(self, descending: impl IntoIterator<Item = bool>) -> Self {
        Self { descending: descending.into_iter().collect(), ..self }
    }

    plan_methods! {
        /// Rows past the count take no part in the sort, and nothing is written past it in `indices`.
        'a, context
    }

    fn lay_out<'c>(&self, context: &'c Context) -> Result<Planner<'c>, Error> {
        let mut planner = Planner::new(context, "upsweep table sort");
        let CheckedKeys { rows, columns } =
            CheckedKeys::new(&mut planner, (&KEYS, &self.keys), ("count", self.common.count))?;
        if self.descending.len() != columns.len() {
            let reason = format!(
                "it has a length of {}: give one for each of the {} columns",
                self.descending.len(),
                columns.len()
            );
            return Err(Error::InvalidArgument { argument: "descending", reason });
        }
        let indices = planner.output("indices", self.indices, 4, rows.limit.into())?;
        planner.set_count(&[indices], rows);

        let fields =
            Vec::from_iter(columns.iter().zip(&self.descending).map(|(column, &descends)| {
                let order = Order::of_format(column.format);
                Field {
                    order: if descends { order.descending() } else { order },
                    ..Field::unordered(column)
                }
            }));
        let (all_bits, word) = (bits_of(&fields), PackedKeys::new(&mut planner, 1, rows));
        for low_bit in (0..all_bits).step_by(32) {
            if low_bit == 0 {
                word.write(&mut planner, &fields, rows, 0)?;
            } else {
                // A later word is packed in the order of the rows, and then gathered into the order so far.
                planner.run(Scoped(|planner: &mut Planner<'_>| {
                    let by_row = PackedKeys::new(planner, 1, rows);
                    by_row.write(planner, &fields, rows, low_bit)?;
                    planner.run(GatherJob {
                        count: rows,
                        values: by_row.range,
                        values_len: rows.limit,
                        value_words: 1,
                        indices,
                        output: word.range,
                        skips_missing: 0,
                    })
                }))?;
            }
            let order = Order::of::<u32>().bits(0..(all_bits - low_bit).min(32));
            let job = SortJob::new(order, rows, InOut { source: word.range, target: word.range });
            let source = if low_bit == 0 { Range::NONE } else { indices };
            planner.run(SortJob {
                values: InOut { source, target: indices },
                value_words: 1,
                ..job
            })?;
        }
        Ok(planner)
    }
}
