//! The builder of reductions with a scanner's operator.

use bytemuck::Pod;
use upsweep_kernels::internal::{Column, Common, Planner};
use upsweep_kernels::{Context, Error, Input, IntoSlice, Slice, plan_methods};

use super::grouping::{Grouping, Results, grouping_methods};
use super::result::LineResult;
use super::total::run_with_total;
use crate::engine::items::Items;
use crate::engine::job::ScanJob;
use crate::engine::setup::Setup;
use crate::engine::source::Source;

/// The builder of a reduction, which [`Scanner::reduce`](crate::Scanner::reduce) returns.
///
/// A reduction gives one total, or one for each *line*: each row, column, segment or run of equal keys. Its time
/// follows the number of elements and of lines, however long each line is. Elements past the count are left out, and a
/// line without any elements gets the initial value.
///
/// For a whole reduction, or one along an axis, the input may be larger than a binding. Scratch is under 5% of the
/// input, unless a map widens the elements or has [many columns](crate::Scanner::map_columns), or a
/// binding holds only a few dozen rows.
///
/// ```
/// use upsweep_scan::{Error, Gpu, Op, Scanner};
///
/// let gpu = Gpu::open_blocking()?;
/// let (values, totals) = (gpu.upload(&[1f32, 2.0, 3.0, 4.0, 5.0, 6.0])?, gpu.with_capacity::<f32>(6)?);
/// let scanner = Scanner::<f32>::new(&gpu, Op::Sum)?;
/// let reduce = || scanner.reduce(&values, &totals);
///
/// gpu.run(&reduce().plan()?);
/// assert_eq!(gpu.read_blocking(&totals)?, [21.0]);
///
/// gpu.run(&reduce().rows(2).plan()?);
/// assert_eq!(gpu.read_blocking(&totals)?, [3.0, 7.0, 11.0]);
///
/// // The columns of a matrix of two rows.
/// gpu.run(&reduce().axis(1, 2, 3).plan()?);
/// assert_eq!(gpu.read_blocking(&totals)?, [5.0, 7.0, 9.0]);
///
/// // The rows of a CSR matrix.
/// let offsets = gpu.upload(&[0u32, 1, 1, 6])?;
/// gpu.run(&reduce().segments(&offsets).plan()?);
/// assert_eq!(gpu.read_blocking(&totals)?, [1.0, 0.0, 20.0]);
///
/// // A group-by of sorted keys.
/// let keys = gpu.upload(&[4u32, 4, 4, 7, 9, 9])?;
/// let unique = gpu.with_capacity::<u32>(6)?;
/// gpu.run(&reduce().by_key(&keys, &unique, None).plan()?);
/// assert_eq!(gpu.read_blocking(&totals)?, [6.0, 4.0, 11.0]);
/// assert_eq!(gpu.read_blocking(&unique)?, [4, 7, 9]);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Reduce<'a, T> {
    setup: &'a Setup,
    input: Vec<Column<'a>>,
    total: Slice<'a>,
    grouping: Grouping<'a>,
    initial: Option<T>,
    parameters: Option<Slice<'a>>,
    common: Common<'a>,
}

upsweep_kernels::operation!(['a, T: Pod] Reduce<'a, T>);

impl<'a, T: Pod> Reduce<'a, T> {
    pub(crate) fn new(setup: &'a Setup, input: impl Input<'a, T>, total: Slice<'a>) -> Self {
        let grouping = Grouping::default();
        Self {
            setup,
            input: input.into_columns(),
            total,
            grouping,
            initial: None,
            parameters: None,
            common: Common::default(),
        }
    }

    /// Starts each line from this value instead of the identity.
    pub fn initial(self, initial: T) -> Self {
        Self { initial: Some(initial), ..self }
    }

    /// Gives the [map](crate::Scanner::map) its third argument: one element, which is read on every run.
    pub fn parameters(self, parameters: impl IntoSlice<'a>) -> Self {
        Self { parameters: Some(parameters.into_slice()), ..self }
    }

    grouping_methods!('a);
    plan_methods! {
        /// The count does not shorten the output. Every row, column or segment still gets a result, and one that lies
        /// wholly past the count gets the initial value, or the identity if there is none. Only
        /// [`by_key`](Self::by_key) writes fewer results: one for each run among the counted elements.
        'a, setup.context, grouping.axis
    }

    fn lay_out<'c>(&self, context: &'c Context) -> Result<Planner<'c>, Error> {
        let mut planner = Planner::new(context, "upsweep reduce");
        let (operator, source) = (&self.setup.operator, self.setup.source(&self.input)?);
        let counted = source.counted();
        let count = self.grouping.count(&mut planner, self.common.count, &counted)?;
        // A whole reduction binds only the count, the partial totals and the total.
        let bindings = if self.grouping.is_whole() { 3 } else { Source::MOST_BINDINGS };
        let (input, element) =
            source.checked(&mut planner, self.setup, count, self.parameters, bindings)?;
        let initial = self.initial.as_ref().map(bytemuck::bytes_of);
        let items = Items::new(operator.clone(), initial).keeping_negative_zero();
        let job = ScanJob { input, element: &*element, ..ScanJob::new(count, input.range, items) };
        if self.grouping.is_whole() {
            run_with_total(&mut planner, job, Some(self.total))?;
        } else {
            let (slice, layout) = (self.total, operator.layout());
            let results = Results { name: "total", slice, layout, kind: LineResult::Value };
            self.grouping.lay_out(&mut planner, job, counted[0].len(), results)?;
        }
        Ok(planner)
    }
}
