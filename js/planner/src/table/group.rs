//! The options of the operations on tables: `group`, `groupTotals`, the joins and `argsortTable`.

use js_sys::Array;
use wasm_bindgen::JsValue;

use super::transform::{View, one_or_more};
use super::*;
use crate::js::property;

options! {
    /// A column of a table that is a view, or that has nulls.
    object TableColumn(view: View) {
        /// Makes each row null where this is false. It has a byte for each row, or is a view such as
        /// `{ of: bitmap, bits: { length } }` for a bitmap as in Arrow.
        valid: Option<Validity>,
    };

    group OfColumns {
        /// The type of the columns that have none of their own. Floats compare as numbers: -0 equals +0, and every NaN
        /// equals every other and is the largest.
        r#type: OptionalType<SortKeyType>,
    };

    /// The options of `Upsweep.group`. If an output that has an element for each group is too short, the first groups
    /// fill them all.
    operation GroupOptions(columns: OfColumns) {
        /// The column to group by, or a list of up to 16. A null equals another null, and no value.
        keys: TableColumns,
        /// Receives each row's `u32` group. The groups are numbered from 0, in the order of their first rows.
        ids: Operand,
        /// Receives the number of groups as a `u32`, even if they do not all fit. Leave it out only if the outputs for
        /// each group are arrays with counts, or if there are none.
        groups: Option<Operand>,
        /// Receives each group's first row as a `u32`.
        firstRows: Option<Operand>,
        /// Receives each group's number of rows as a `u32`.
        sizes: Option<Operand>,
        /// Receives each group's key, with one output for each column of `keys`. A list may have gaps.
        unique: ColumnOutputs,
        /// Like `unique`, for the columns with nulls: receives a byte for each group, which is 0 if its key is null.
        uniqueValid: ColumnOutputs,
        /// Receives the `u32` rows, listed by group: those of group `g` run from `offsets[g]` up to `offsets[g + 1]`.
        members: Option<Operand>,
        /// Receives the `u32` offsets into `members`, and needs room for one more than the groups. All of it is
        /// written, so it can be the `segments` of another operation.
        offsets: Option<Operand>,
        /// Groups only the first `count` rows. Nothing past them is written in `ids` or `members`.
        count: Option<Count>,
    } together(members, offsets);

    /// The options of `Upsweep.groupTotals`. Each kind of total takes an output for each column of `values`, and a list
    /// of outputs may have gaps. Every total leaves the nulls out, and has the same bits on every run and every device.
    operation GroupTotalsOptions(columns: OfColumns) {
        /// Each row's `u32` group. A row whose id is not below `groups` is left out.
        ids: Operand,
        /// The number of groups. Nothing past it is written in any output.
        groups: Count,
        /// The column to total, or a list of any number of them.
        values: TableColumns,
        /// Receives each group's sum: a `u64` or an `i64` for integers, an `f64` for `f64`, and otherwise an `f32`.
        sums: ColumnOutputs,
        /// Receives each group's mean: an `f64` for integers and `f64`, and otherwise an `f32`. Without values it is
        /// NaN.
        means: ColumnOutputs,
        /// Receives each group's lowest value. Without values it is NaN, or the highest integer of the type.
        minima: ColumnOutputs,
        /// Receives each group's highest value. Without values it is NaN, or the lowest integer of the type.
        maxima: ColumnOutputs,
        /// Receives the `u32` number of each group's values that are not null.
        validCounts: ColumnOutputs,
        /// Takes only the first `count` rows.
        count: Option<Count>,
    };

    /// The options of `Upsweep.innerJoin` and `Upsweep.leftJoin`.
    operation JoinOptions(columns: OfColumns) {
        /// The left table's key: a column, or a list of up to 16. A row with a null in its key matches no row.
        left: TableColumns,
        /// The right table's key, whose columns have the same types. A join is fastest if this table is the smaller.
        right: TableColumns,
        /// Receives the `u32` left row of each pair. If it is too short, the first pairs fill it.
        leftRows: Operand,
        /// Receives the `u32` right row of each pair. It must be as long as `leftRows`.
        rightRows: Operand,
        /// Receives the number of pairs as a `u32`, even if they do not all fit. Leave it out only if the outputs are
        /// arrays with counts.
        total: Option<Operand>,
        /// Joins only the first `count` left rows.
        count: Option<Count>,
        /// Joins only the first `rightCount` right rows.
        rightCount: Option<Count>,
    };

    /// The options of `Upsweep.argsortTable`.
    operation ArgsortTableOptions(columns: OfColumns) {
        /// The column to sort by, or a list of up to 16 with the most significant first.
        keys: TableColumns,
        /// Receives the `u32` rows in order.
        indices: Operand,
        /// Says whether the highest value comes first, for all the columns or for each. Nulls come last either way.
        descending: Directions,
        /// Sorts only the first `count` rows. The elements of `indices` past them are not written.
        count: Option<Count>,
    };
}

/// One column of a table, or a list of them.
pub(crate) struct TableColumns(pub(crate) Vec<TableColumn>);

impl Value for TableColumns {
    fn read(options: &Options, name: &'static str) -> Result<Self> {
        let column = |value: JsValue| match property(&value, "of").is_undefined() {
            true => Ok(TableColumn { view: View::new(name, value)?, valid: None }),
            false => Options::new(name, value)?.read_rest(),
        };
        one_or_more(options.value(name)).into_iter().map(column).collect::<Result<_>>().map(Self)
    }

    fn declare(file: &mut TypeScript) -> String {
        let column = format!("Slice<M> | {}", TableColumn::declare(file));
        format!("{column} | readonly ({column})[]")
    }
}

/// The array or the view that says which rows of a column are not null.
pub(crate) struct Validity(pub(crate) View);

impl Value for Validity {
    fn read(options: &Options, name: &'static str) -> Result<Self> {
        View::new(name, options.value(name)).map(Self)
    }

    fn declare(file: &mut TypeScript) -> String {
        format!("Slice<M> | {}", View::declare(file))
    }
}

/// The outputs for some of the columns, each with the number of its column.
pub(crate) struct ColumnOutputs(pub(crate) Vec<(usize, Operand)>);

impl Value for ColumnOutputs {
    const IS_OPTIONAL: bool = true;

    fn read(options: &Options, name: &'static str) -> Result<Self> {
        let given = one_or_more(options.value(name)).into_iter().enumerate();
        given
            .filter(|(_, value)| !value.is_undefined())
            .map(|(column, value)| Ok((column, Operand::new(name, value)?)))
            .collect::<Result<_>>()
            .map(Self)
    }

    fn declare(_: &mut TypeScript) -> String {
        "Slice<M> | readonly (Slice<M> | undefined)[]".into()
    }
}

/// Whether the columns of a sort descend.
pub(crate) enum Directions {
    All(bool),
    Each(Vec<bool>),
}

impl Value for Directions {
    const IS_OPTIONAL: bool = true;

    fn read(options: &Options, name: &'static str) -> Result<Self> {
        let value = options.value(name);
        let directions = match Array::is_array(&value) {
            true => {
                Option::from_iter(Array::from(&value).iter().map(|it| it.as_bool())).map(Self::Each)
            }
            false => options.get(name).ok().map(Self::All),
        };
        directions.ok_or_else(|| options.refusal(name, "make it true, false, or an array of those"))
    }

    fn declare(_: &mut TypeScript) -> String {
        "boolean | readonly boolean[]".into()
    }
}
