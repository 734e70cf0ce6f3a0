//! The builder of totals by group, and the job that finds one of them.

use upsweep_kernels::internal::shaders::group::{self, group_total};
use upsweep_kernels::internal::{
    Arguments, Common, Counted, ElementType, Format, Job, Kind, Planner, Range, Variant,
    check_element,
};
use upsweep_kernels::{Context, Count, Error, IntoSlice, Operand, Slice, params, plan_methods};
use upsweep_radix_sort::internal::Order;

use crate::column::{Bound, Column, Names, check_rows};
use crate::stream;
use crate::tally::{Amount, Grouping, TallyJob};

/// The builder of totals by group, which [`Grouper::totals`](crate::Grouper::totals) returns. Each of its methods adds
/// one total of one [`Column`], and may be called any number of times. Nulls are left out of every total.
///
/// | Values | [`sum`](Self::sum) | [`mean`](Self::mean) | [`min`](Self::min), [`max`](Self::max) |
/// |---|---|---|---|
/// | Unsigned integers | `u64` | `f64` | The values' type |
/// | Signed integers | `i64` | `f64` | The values' type |
/// | `f32`, [`F16`](crate::F16), [`Bf16`](crate::Bf16) | `f32` | `f32` | The values' type |
/// | `f64` | `f64` | `f64` | The values' type |
///
/// Every total has the same bits on every run and every device, and in any order of the rows. A few large groups take
/// less time than many small ones. Scratch is at most 24 bytes for each group that the outputs have room for, and each
/// array must fit one storage binding.
#[derive(Clone, Debug)]
#[must_use]
pub struct Totals<'a> {
    context: &'a Context,
    ids: Slice<'a>,
    groups: Count<'a>,
    totals: Vec<(Total, Column<'a>, Slice<'a>)>,
    common: Common<'a>,
}

upsweep_kernels::operation!(['a] Totals<'a>);

impl<'a> Totals<'a> {
    pub(crate) fn new(context: &'a Context, ids: Slice<'a>, groups: Count<'a>) -> Self {
        Self { context, ids, groups, totals: Vec::new(), common: Common::default() }
    }

    fn with(mut self, total: Total, values: Column<'a>, output: Slice<'a>) -> Self {
        self.totals.push((total, values, output));
        self
    }

    /// Writes the sum of each group's `values` to `sums`. A group without values gets zero.
    ///
    /// Integers wrap at 64 bits. Floats are added as integers, with 40 more bits than the group's largest value has,
    /// and the sum is rounded once. So a float sum is exact before that rounding, unless a value is under 2^-40 of the
    /// largest.
    pub fn sum(self, values: impl Into<Column<'a>>, sums: impl IntoSlice<'a>) -> Self {
        self.with(Total::Sum, values.into(), sums.into_slice())
    }

    /// Writes the mean of each group's `values` to `means`. The sum is divided before it is rounded, and it cannot wrap
    /// or overflow. A group without values gets NaN.
    pub fn mean(self, values: impl Into<Column<'a>>, means: impl IntoSlice<'a>) -> Self {
        self.with(Total::Mean, values.into(), means.into_slice())
    }

    /// Writes the lowest of each group's `values` to `minima`. Floats order as in a sort, so a NaN is the largest, and
    /// either zero comes out as +0. A group without values gets NaN, or the highest integer of its type.
    pub fn min(self, values: impl Into<Column<'a>>, minima: impl IntoSlice<'a>) -> Self {
        self.with(Total::Min, values.into(), minima.into_slice())
    }

    /// Like [`min`](Self::min), for the highest value. A group without values gets NaN, or the lowest integer of its
    /// type.
    pub fn max(self, values: impl Into<Column<'a>>, maxima: impl IntoSlice<'a>) -> Self {
        self.with(Total::Max, values.into(), maxima.into_slice())
    }

    /// Writes to `counts` how many of each group's `values` are not null.
    pub fn valid_counts(
        self,
        values: impl Into<Column<'a>>,
        counts: impl Operand<'a, u32>,
    ) -> Self {
        self.with(Total::Count, values.into(), counts.into_slice())
    }

    plan_methods! {
        /// The count is the number of rows. Nothing is written past the number of groups in any output.
        'a, context
    }

    fn lay_out<'c>(&self, context: &'c Context) -> Result<Planner<'c>, Error> {
        let mut planner = Planner::new(context, "upsweep totals");
        let Some(room) = self.totals.iter().map(|it| it.2.len()).min() else {
            let reason =
                "none is asked for: add a sum, a mean, a minimum, a maximum or a count".into();
            return Err(Error::InvalidArgument { argument: "totals", reason });
        };
        let columns = self.totals.iter().map(|(total, values, _)| total.bind(values));
        let mut columns = columns.collect::<Result<Vec<_>, _>>()?;
        let counted = [self.ids].into_iter().chain(columns.iter().flat_map(Bound::counted));
        let rows = planner.count(self.common.count, "ids", &Vec::from_iter(counted))?;
        let ids = planner.input("ids", self.ids, 4, rows.limit.into())?;
        check_rows("ids", rows)?;

        // A number of groups, or another array's count, says how much room the outputs need. A bare `u32` does not.
        let unlimited = [Slice::placeholder(Planner::MAX_LEN)];
        let mut groups = planner.count_called("groups", Some(self.groups), "groups", &unlimited)?;
        if u64::from(groups.limit) == Planner::MAX_LEN {
            groups.limit = room.min(Planner::MAX_LEN) as u32;
        }
        for (&(total, _, output), column) in self.totals.iter().zip(&mut columns) {
            column.check(&mut planner, rows)?;
            let (name, format) = (total.names().1, total.result(column.format));
            check_element(name, output, ElementType::number(format))?;
            let output = planner.output(name, output, format.bytes(), groups.limit.into())?;
            planner.set_count(&[output], groups);
            planner.run(TotalJob {
                grouping: Grouping { rows, ids, groups },
                total,
                column,
                output,
            })?;
        }
        Ok(planner)
    }
}

/// Adds a total whose kind is known only at run time, as it is in JavaScript.
pub fn with_total<'a>(
    totals: Totals<'a>,
    total: Total,
    values: Column<'a>,
    output: Slice<'a>,
) -> Totals<'a> {
    totals.with(total, values, output)
}

/// A kind of total.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the methods of `Totals` define the kinds")]
pub enum Total {
    Sum,
    Mean,
    Min,
    Max,
    Count,
}

/// The passes of `group/tally.wgsl` that a total takes.
pub(crate) struct Passes {
    /// The first of two passes, whose results guide the second.
    pub(crate) guide: Option<Amount>,
    pub(crate) main: Amount,
    /// Whether one more pass counts the values.
    pub(crate) has_terms: bool,
}

impl Total {
    /// Returns what errors call the total's column, and its output.
    fn names(self) -> (Names, &'static str) {
        match self {
            Self::Sum => (["values of sum", "values.valid of sum"], "sums"),
            Self::Mean => (["values of mean", "values.valid of mean"], "means"),
            Self::Min => (["values of min", "values.valid of min"], "minima"),
            Self::Max => (["values of max", "values.valid of max"], "maxima"),
            Self::Count => (["values of count", "values.valid of count"], "counts"),
        }
    }

    pub(crate) fn bind<'a>(self, values: &Column<'a>) -> Result<Bound<'a>, Error> {
        match self {
            Self::Sum | Self::Mean => Bound::widened(values, self.names().0),
            _ => Bound::new(values, self.names().0),
        }
    }

    /// Returns the type of this total of `values`.
    pub fn result(self, values: Format) -> Format {
        match self {
            Self::Sum | Self::Mean if values.is_float() => widened(values),
            Self::Sum => Format { bits: 64, ..values },
            Self::Mean => Format::of::<f64>(),
            Self::Min | Self::Max => values,
            Self::Count => Format::WORD,
        }
    }

    /// Returns the order in which this minimum or maximum is the greatest ordinal.
    fn order(self, values: Format) -> Order {
        let ascending = Order::of_format(values);
        if self == Self::Min { ascending.descending() } else { ascending }
    }

    pub(crate) fn passes(self, values: Format) -> Passes {
        let (order, wide, has_terms) = (self.order(values), widened(values), self == Self::Mean);
        let (guide, main) = match self {
            Self::Count => (None, Amount::One),
            Self::Min | Self::Max if values.bits == 64 => {
                (Some(Amount::HighWord(order.clone())), Amount::LowWord(order))
            }
            Self::Min | Self::Max => (None, Amount::HighWord(order)),
            _ if values.is_float() => (Some(Amount::Exponent(wide)), Amount::FixedPoint(wide)),
            // The sum behind a mean has a word to spare, so that it cannot wrap.
            Self::Mean => (None, Amount::Integer(wide, 1 + wide.words())),
            Self::Sum => (None, Amount::Integer(wide, 2)),
        };
        Passes { guide, main, has_terms }
    }

    /// Returns the kernel that turns the counters into results.
    pub(crate) fn variant(self, values: Format) -> Variant {
        let (file, entry, result) = (group::TOTALS, "ups_write_totals", self.result(values));
        let plain = Variant::new(file, entry);
        let variant = match self {
            Self::Min | Self::Max => {
                self.order(values).variant(file, entry).choose(group_total::EXTREME)
            }
            _ if result.kind != Kind::Float => {
                plain.constant("UPS_BITS", result.bits).choose(group_total::COUNTER)
            }
            _ if values.is_float() => plain.arithmetic(result).choose(group_total::OF_FLOATS),
            _ => plain.arithmetic(result).choose(group_total::OF_INTEGERS),
        };
        let variant = variant
            .choose(result.owned_target())
            .constant("UPS_COUNTER_WORDS", self.passes(values).main.words())
            .params::<TotalParams>();
        stream::variant(variant, stream::NARROW)
    }
}

/// Returns the type of at least 32 bits as which [`Bound::widened`] reads `format`.
fn widened(format: Format) -> Format {
    match format {
        Format { bits: 32.., .. } => format,
        Format { kind: Kind::Float, .. } => Format::of::<f32>(),
        _ => Format { bits: 32, ..format },
    }
}

params! {
    /// The parameters of `group/totals.wgsl`.
    struct TotalParams {
        counters: Range,
        guides: Range,
        terms: Range,
        target: Range,
        /// Always zero. The float arithmetic needs it.
        zero: u32,
    }
}

/// Finds one total of one column.
struct TotalJob<'a> {
    grouping: Grouping,
    total: Total,
    column: &'a Bound<'a>,
    output: Range,
}

impl Job for TotalJob<'_> {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let Self { grouping, total, column, output } = self;
        let groups: Counted = grouping.groups;
        let mut tally = |amount: Option<Amount>, guides| {
            let Some(amount) = amount else { return Ok(Range::NONE) };
            let counters = planner.scratch(u64::from(groups.limit) * u64::from(amount.words()));
            planner
                .run(TallyJob { grouping, amount, column: Some(column), counters, guides })
                .map(|()| counters)
        };
        let Passes { guide, main, has_terms } = total.passes(column.format);
        let guides = tally(guide, Range::NONE)?;
        let terms = tally(has_terms.then_some(Amount::One), Range::NONE)?;
        let counters = tally(Some(main), guides)?;

        let arguments = match total {
            Total::Min | Total::Max => {
                Arguments::from(&total.order(column.format).ordinal_params())
            }
            _ => Arguments::default(),
        };
        let params = TotalParams { counters, guides, terms, target: output, zero: 0 };
        stream::dispatch(planner, total.variant(column.format), groups, arguments.with(&params))
    }
}
