//! Turns a table's columns into *packed keys*, which are whole words that compare as the columns do; see
//! `group/pack.wgsl`.

use upsweep_kernels::internal::shaders::group;
use upsweep_kernels::internal::{Arguments, Counted, Format, Planner, Profile, Range, Variant};
use upsweep_kernels::{Error, params};
use upsweep_radix_sort::internal::Order;

use crate::column::Bound;
use crate::stream;

params! {
    /// The parameters that `group/pack.wgsl` describes.
    struct PackParams {
        packed: Range,
        word_stride: u32,
        first_word: u32,
        words: u32,
        first_bit: u32,
        null_ordinal: u32,
    }
}

/// One column's part of a packed key.
pub(crate) struct Field<'a> {
    pub(crate) column: &'a Bound<'a>,
    pub(crate) order: Order,
    /// Whether the field has a bit for nulls. In a join it needs one if the column has nulls on either side.
    pub(crate) has_null_bit: bool,
    /// What a null has in place of an ordinal. The two sides of a join differ in this, so that nulls never match.
    pub(crate) null_ordinal: u32,
}

impl<'a> Field<'a> {
    /// Makes a field that is only compared for equality. An integer then keeps its bits.
    pub(crate) fn unordered(column: &'a Bound<'a>) -> Self {
        let format = column.format;
        let order = Order::of_format(if format.is_float() {
            format
        } else {
            Format::unsigned(format.bits)
        });
        Self { column, order, has_null_bit: column.has_nulls(), null_ordinal: 0 }
    }

    fn bits(&self) -> u32 {
        self.column.format.bits + u32::from(self.has_null_bit)
    }

    pub(crate) fn variant(&self, profile: &Profile) -> Variant {
        let variant = self.order.variant(group::PACK, "ups_pack_column");
        let variant = Bound::describe(Some(self.column), true, variant).params::<PackParams>();
        // The loops run up to the count and over at most three words, and nothing is divided by a variable. Every row
        // is clamped to the count, and a view checks its indices against the length of its values.
        stream::variant(variant, stream::WIDE).unchecked(profile)
    }
}

/// Returns the number of bits in a key of these `fields`.
pub(crate) fn bits_of(fields: &[Field<'_>]) -> u32 {
    fields.iter().map(Field::bits).sum()
}

/// Some words of the packed key of each row.
#[derive(Clone, Copy, Debug)]
pub(crate) struct PackedKeys {
    pub(crate) range: Range,
    pub(crate) words: u32,
    /// The distance between rows, and the distance between the words of a key.
    pub(crate) strides: [u32; 2],
}

impl PackedKeys {
    /// Allocates `words` words for each row. Each word has an array of its own, so that every column's dispatch writes
    /// whole cache lines.
    pub(crate) fn new(planner: &mut Planner<'_>, words: u32, rows: Counted) -> Self {
        let range = planner.scratch(u64::from(words) * u64::from(rows.limit));
        Self { range, words, strides: [1, rows.limit] }
    }

    /// Returns the whole keys of `fields`. A single array of 32- or 64-bit integers serves as it is.
    pub(crate) fn of(
        planner: &mut Planner<'_>,
        fields: &[Field<'_>],
        rows: Counted,
    ) -> Result<Self, Error> {
        let words = bits_of(fields).div_ceil(32);
        if let [Field { column, has_null_bit: false, .. }] = fields
            && column.format.bits >= 32
            && !column.format.is_float()
            && let Some(range) = column.packed_range()
        {
            return Ok(Self { range, words, strides: [words, 1] });
        }
        let keys = Self::new(planner, words, rows);
        keys.write(planner, fields, rows, 0).map(|()| keys)
    }

    /// Fills the words from [`new`](Self::new) with the bits of the whole keys from `low_bit` up. The first of `fields`
    /// is the highest.
    pub(crate) fn write(
        self,
        planner: &mut Planner<'_>,
        fields: &[Field<'_>],
        rows: Counted,
        low_bit: u32,
    ) -> Result<(), Error> {
        let mut end = 0;
        for field in fields.iter().rev() {
            let start = end;
            end += field.bits();
            let first_word = start.saturating_sub(low_bit) / 32;
            let end_word = end.saturating_sub(low_bit).div_ceil(32).min(self.words);
            if first_word >= end_word {
                continue;
            }
            let params = PackParams {
                packed: self.range,
                word_stride: self.strides[1],
                first_word,
                words: end_word - first_word,
                first_bit: (low_bit + 32 * first_word).wrapping_sub(start),
                null_ordinal: field.null_ordinal,
            };
            let arguments = Arguments::from(&field.order.ordinal_params());
            let arguments =
                Bound::arguments(Some(field.column), rows.limit, arguments).with(&params);
            stream::dispatch(planner, field.variant(planner.profile()), rows, arguments)?;
        }
        Ok(())
    }
}
