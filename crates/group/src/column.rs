//! [`Column`] and [`KeyColumns`], by which callers name a table's columns, and how a kernel gets to read one.

use std::sync::Arc;

use upsweep_kernels::internal::shaders::group::{column_nulls, column_values};
use upsweep_kernels::internal::{
    self, Arguments, BoundColumns, ColumnParams, Counted, ElementType, Format, Planner, Range,
    UserCode, Variant,
};
use upsweep_kernels::{Array, Count, Error, Input, Slice, View};

use crate::Key;

/// The most rows of a table, which is also the most that a sort takes. A hash table's slot then keeps two bits for a
/// tag.
const MAX_ROWS: u32 = (1 << 30) - 1;
/// The most columns in a key.
const MAX_COLUMNS: usize = 16;

/// A column of a table: numbers of any [`Key`] type, of which some may be null.
///
/// An `&Array` or a [`View`] converts to a column without nulls, so you need this type only for nulls, and for a
/// [`Slice`]. Floats compare as numbers: -0 equals +0, and every NaN equals every other and is the largest.
///
/// ```
/// use upsweep_group::{Column, Error, Gpu, Grouper};
///
/// let gpu = Gpu::open_blocking()?;
/// // The second and the last row are null, whatever their values are.
/// let (ages, bitmap) = (gpu.upload(&[30u8, 30, 30, 41])?, gpu.upload(&[0b0101u8])?);
/// let ids = gpu.zeros::<u32>(4)?;
/// let ages = Column::new(&ages).valid(bitmap.bits(0, 4));
/// gpu.run(&Grouper::new(&gpu)?.group(ages, &ids, None).plan()?);
/// assert_eq!(gpu.read_blocking(&ids)?, [0, 1, 0, 1]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Column<'a> {
    pub(crate) format: Format,
    values: internal::Column<'a>,
    valid: Option<internal::Column<'a>>,
}

/// Makes a column whose type is known only at run time, as it is in JavaScript.
pub fn column<'a>(
    format: Format,
    values: internal::Column<'a>,
    valid: Option<internal::Column<'a>>,
) -> Column<'a> {
    Column { format, values, valid }
}

impl<'a> Column<'a> {
    /// Makes a column without nulls. For a slice, name its type, as in `Column::new::<f32>(slice)`.
    pub fn new<T: Key>(values: impl Input<'a, T>) -> Self {
        column(Format::of::<T>(), values.into_columns()[0], None)
    }

    /// Makes each row null where `valid` is false. It is a bitmap from [`Array::bits`] or [`Slice::bits`], as in Arrow,
    /// or a `bool` byte for each row.
    #[must_use]
    pub fn valid(self, valid: impl Input<'a, bool>) -> Self {
        Self { valid: Some(valid.into_columns()[0]), ..self }
    }

    /// Returns the column's validity as a column of its own, if it has one.
    pub(crate) fn validity(&self) -> Option<Self> {
        self.valid.map(|valid| column(Format::of::<bool>(), valid, None))
    }
}

impl<'a, T: Key> From<&'a Array<T>> for Column<'a> {
    fn from(values: &'a Array<T>) -> Self {
        Self::new(values)
    }
}

impl<'a, T: Key> From<View<'a, T>> for Column<'a> {
    fn from(values: View<'a, T>) -> Self {
        Self::new(values)
    }
}

/// The columns that make up a key: an `&Array`, a [`View`] or a [`Column`], a tuple of those, or an array or a `Vec` of
/// columns. A key has 1 to 16 columns. The first gives the number of rows, and the others must be at least as long.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a key",
    note = "give an `&Array`, a `View`, a `Column` or a tuple of those; a `Slice` needs `Column::new::<T>`"
)]
pub trait KeyColumns<'a> {
    #[doc(hidden)]
    fn into_key_columns(self) -> Vec<Column<'a>>;
}

impl<'a, C: Into<Column<'a>>> KeyColumns<'a> for C {
    fn into_key_columns(self) -> Vec<Column<'a>> {
        vec![self.into()]
    }
}

impl<'a> KeyColumns<'a> for Vec<Column<'a>> {
    fn into_key_columns(self) -> Vec<Column<'a>> {
        self
    }
}

impl<'a, const N: usize> KeyColumns<'a> for [Column<'a>; N] {
    fn into_key_columns(self) -> Vec<Column<'a>> {
        self.into()
    }
}

macro_rules! tuple_of_columns {
    ($($element:ident $column:ident $field:tt),*) => {
        impl<'a, $($column: Into<Column<'a>>),*> KeyColumns<'a> for ($($column,)*) {
            fn into_key_columns(self) -> Vec<Column<'a>> {
                vec![$(self.$field.into()),*]
            }
        }
    };
}

upsweep_kernels::for_each_tuple!(tuple_of_columns);

/// What errors call the values of a column and its validity.
pub(crate) type Names = [&'static str; 2];

/// What errors call the columns of a key: the name of a single one, and then those of a tuple's fields.
pub(crate) type KeyNames = [Names; 1 + MAX_COLUMNS];

/// Makes the [`KeyNames`] of an argument, because errors have static names.
macro_rules! key_names {
    ($name:literal) => { $crate::column::key_names!($name; 0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15) };
    ($name:literal; $($field:literal)*) => {
        [
            [$name, concat!($name, ".valid")],
            $([concat!($name, ".", $field), concat!($name, ".", $field, ".valid")]),*
        ]
    };
}
pub(crate) use key_names;

/// A column as a kernel binds it. [`check`](Self::check) gives it its ranges.
#[derive(Clone, Debug)]
pub(crate) struct Bound<'a> {
    /// The type of the values as they are stored.
    pub(crate) format: Format,
    arrays: BoundColumns<'a>,
}

impl<'a> Bound<'a> {
    /// Binds `column` so that kernels read the bits of its values.
    pub(crate) fn new(column: &Column<'a>, names: Names) -> Result<Self, Error> {
        let is_bool = column.format == Format::of::<bool>();
        Self::read_as(
            if is_bool { column.format } else { Format::unsigned(column.format.bits) },
            column,
            names,
        )
    }

    /// Binds `column` so that kernels read numbers of 8 and 16 bits as numbers of 32.
    pub(crate) fn widened(column: &Column<'a>, names: Names) -> Result<Self, Error> {
        Self::read_as(column.format, column, names)
    }

    fn read_as(
        format: Format,
        column: &Column<'a>,
        [name, valid_name]: Names,
    ) -> Result<Self, Error> {
        let mut arrays = BoundColumns::default();
        arrays.add_named_input([name, "indices"], &column.values, ElementType::number(format))?;
        if let Some(valid) = &column.valid {
            arrays.add_named_input([valid_name, "indices"], valid, ElementType::of::<bool>())?;
        }
        Ok(Self { format: column.format, arrays })
    }

    /// Returns the slices whose counts the column follows.
    pub(crate) fn counted(&self) -> Vec<Slice<'a>> {
        self.arrays.counted().1
    }

    pub(crate) fn check(&mut self, planner: &mut Planner<'_>, rows: Counted) -> Result<(), Error> {
        self.arrays.check(planner, rows)
    }

    pub(crate) fn has_nulls(&self) -> bool {
        self.arrays.inputs.len() > 1
    }

    /// Returns the values' range, if they are a plain array.
    pub(crate) fn packed_range(&self) -> Option<Range> {
        self.arrays.packed_range(0)
    }

    /// Gives a kernel that imports `group/column.wgsl` the readers of `column`, and the parameters for those. The
    /// kernel reads the values only if `reads_values` is set.
    pub(crate) fn describe(column: Option<&Self>, reads_values: bool, variant: Variant) -> Variant {
        let has_nulls = column.is_some_and(Self::has_nulls);
        let variant = variant
            .choose(if reads_values { column_values::READ } else { column_values::UNREAD })
            .choose(if has_nulls { column_nulls::PRESENT } else { column_nulls::ABSENT })
            .params::<ColumnParams>();
        let Some(Self { arrays, .. }) = column.filter(|_| reads_values || has_nulls) else {
            return variant;
        };
        let mut code = UserCode::default();
        arrays.declare_arrays(&mut code);
        if reads_values {
            arrays.add_reader(&mut code, 0, "ups_column_values".into());
        }
        if has_nulls {
            arrays.add_reader(&mut code, 1, "ups_column_valid".into());
        }
        variant.column_code(Arc::new(code))
    }

    /// Adds the parameters that [`describe`](Self::describe) has declared, for a kernel that reads up to `rows` rows.
    pub(crate) fn arguments(column: Option<&Self>, rows: u32, arguments: Arguments) -> Arguments {
        arguments.with(&column.map(|it| it.arrays.params(0, rows.into())).unwrap_or_default())
    }
}

/// Fails if a table has too many `rows`.
pub(crate) fn check_rows(argument: &'static str, rows: Counted) -> Result<(), Error> {
    match rows.limit {
        ..=MAX_ROWS => Ok(()),
        len => Err(Error::TooLong { argument, len: len.into(), max: MAX_ROWS.into() }),
    }
}

/// The checked columns of a key, and their number of live rows.
pub(crate) struct CheckedKeys<'a> {
    pub(crate) rows: Counted,
    pub(crate) columns: Vec<Bound<'a>>,
}

impl<'a> CheckedKeys<'a> {
    /// Checks `columns`, and the option `count` that errors call `count_name`.
    pub(crate) fn new(
        planner: &mut Planner<'_>,
        (names, columns): (&KeyNames, &[Column<'a>]),
        (count_name, count): (&'static str, Option<Count<'_>>),
    ) -> Result<Self, Error> {
        let argument = names[0][0];
        if !(1..=MAX_COLUMNS).contains(&columns.len()) {
            let reason = format!("it has {} columns: give 1 to {MAX_COLUMNS}", columns.len());
            return Err(Error::InvalidArgument { argument, reason });
        }
        let named = columns.iter().zip(&names[usize::from(columns.len() > 1)..]);
        let mut columns = named
            .map(|(column, &names)| Bound::new(column, names))
            .collect::<Result<Vec<_>, _>>()?;
        let counted = Vec::from_iter(columns.iter().flat_map(Bound::counted));
        let rows = planner.count_called(count_name, count, argument, &counted)?;
        columns.iter_mut().try_for_each(|column| column.check(planner, rows))?;
        check_rows(argument, rows)?;
        Ok(Self { rows, columns })
    }
}
