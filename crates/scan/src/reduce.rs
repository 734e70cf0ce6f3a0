//! The builder of reductions.

use bytemuck::Pod;
use upsweep_kernels::internal::{Common, Planner};
use upsweep_kernels::{Context, Error, Slice, plan_methods};

use crate::Scanner;
use crate::element::{Call, Words};
use crate::grouping::{Grouping, Results, grouping_methods};
use crate::items::Items;
use crate::kernel::ScanJob;
use crate::outcome::Outcome;
use crate::stage::Stage;
use crate::total::run_with_total;

/// A reduction being described; see [`Scanner::reduce`].
///
/// It gives one total, or one for each line: each row, column, segment or run of equal keys. The time
/// follows the number of elements and of lines, however long each is. Elements past the count are left
/// out, and a line without any gets the initial value.
///
/// Whole or along an axis, the input may be larger than a binding. Scratch is under 5% of the input,
/// unless a map widens the elements or a binding holds only a few dozen rows.
///
/// ```
/// # use upsweep_scan::{Op, Scanner, Slice};
/// # let gpu = upsweep_testkit::tuned();
/// let (values, totals) = (gpu.buffer(&[1f32, 2.0, 3.0, 4.0, 5.0, 6.0]), gpu.buffer(&[0f32; 3]));
/// let scanner = Scanner::<f32>::new(&gpu.device, Op::Sum)?;
/// let reduce = || scanner.reduce(Slice::new(&values, 6), Slice::new(&totals, 3));
///
/// gpu.run(&reduce().plan()?);
/// assert_eq!(gpu.read::<f32>(&totals)[0], 21.0);
///
/// gpu.run(&reduce().rows(2).plan()?);
/// assert_eq!(gpu.read::<f32>(&totals), [3.0, 7.0, 11.0]);
///
/// // The columns of a matrix of two rows.
/// gpu.run(&reduce().axis(1, 2, 3).plan()?);
/// assert_eq!(gpu.read::<f32>(&totals), [5.0, 7.0, 9.0]);
///
/// // The rows of a CSR matrix.
/// let offsets = gpu.buffer(&[0u32, 1, 1, 6]);
/// gpu.run(&reduce().segments(Slice::new(&offsets, 4)).plan()?);
/// assert_eq!(gpu.read::<f32>(&totals), [1.0, 0.0, 20.0]);
///
/// // A group-by of sorted keys.
/// let (keys, groups) = (gpu.buffer(&[4u32, 4, 4, 7, 9, 9]), gpu.buffer(&[0u32; 4]));
/// let (runs, unique) = (Slice::new(&groups, 1), Slice::at(&groups, 4, 3));
/// gpu.run(&reduce().by_key::<u32>(Slice::new(&keys, 6), unique, runs).plan()?);
/// assert_eq!(gpu.read::<f32>(&totals), [6.0, 4.0, 11.0]);
/// assert_eq!(gpu.read::<u32>(&groups), [3, 4, 7, 9]);
/// # Ok::<(), upsweep_scan::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Reduce<'a, T> {
    scanner: &'a Scanner<T>,
    input: Slice<'a>,
    total: Slice<'a>,
    grouping: Grouping<'a>,
    initial: Option<T>,
    parameters: Option<Slice<'a>>,
    common: Common<'a>,
}

impl<'a, T: Pod> Reduce<'a, T> {
    pub(crate) fn new(scanner: &'a Scanner<T>, input: Slice<'a>, total: Slice<'a>) -> Self {
        let grouping = Grouping::default();
        Self {
            scanner,
            input,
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

    /// The one element that a [map](Scanner::map) gets as its third argument, read on each run.
    pub fn parameters(self, parameters: Slice<'a>) -> Self {
        Self { parameters: Some(parameters), ..self }
    }

    grouping_methods!('a);
    plan_methods!('a, scanner.context, grouping.axis);

    fn lay_out<'c>(&self, context: &'c Context) -> Result<Planner<'c>, Error> {
        let mut planner = Planner::new(context, "upsweep reduce");
        let Scanner { operator, stored, map, .. } = self.scanner;
        let count = planner.count(self.common.count, "input", self.input.len())?;
        let input = planner.input("input", self.input, stored.size(), count.limit.into())?;
        let map = Call::of(&mut planner, map.as_ref(), self.parameters)?;
        let element = map.as_ref().map_or(&Words as &dyn Stage, |it| it);
        let initial = self.initial.as_ref().map(bytemuck::bytes_of);
        let items = Items::new(operator.clone(), initial).keeping_negative_zero();
        let job = ScanJob { input: stored.at(input), element, ..ScanJob::new(count, input, items) };
        if self.grouping.is_whole() {
            run_with_total(&mut planner, job, Some(self.total))?;
        } else {
            let (slice, layout) = (self.total, operator.layout());
            let results = Results { name: "total", slice, layout, outcome: Outcome::Value };
            self.grouping.lay_out(&mut planner, job, self.input.len(), results)?;
        }
        Ok(planner)
    }
}
