//! The builder of reductions.

use bytemuck::Pod;
use upsweep_kernels::internal::Planner;
use upsweep_kernels::{Context, Count, Error, Slice, plan_methods};

use crate::Scanner;
use crate::items::Items;
use crate::kernel::ScanJob;

/// A reduction being described; see [`Scanner::reduce`].
///
/// The input may be larger than a binding. Scratch is under 1% of the input for numbers.
///
/// ```
/// # use upsweep_scan::{Op, Scanner, Slice};
/// # let gpu = upsweep_testkit::tuned();
/// let (depths, farthest) = (gpu.buffer(&[0.5f32, 8.0, 2.0]), gpu.buffer(&[0f32]));
/// let scanner = Scanner::<f32>::new(&gpu.device, Op::Max)?;
/// gpu.run(&scanner.reduce(Slice::new(&depths, 3), Slice::new(&farthest, 1)).plan()?);
/// assert_eq!(gpu.read::<f32>(&farthest), [8.0]);
/// # Ok::<(), upsweep_scan::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct Reduce<'a, T> {
    scanner: &'a Scanner<T>,
    input: Slice<'a>,
    total: Slice<'a>,
    initial: Option<T>,
    count: Option<Count<'a>>,
    scratch: Option<Slice<'a>>,
}

impl<'a, T: Pod> Reduce<'a, T> {
    pub(crate) fn new(scanner: &'a Scanner<T>, input: Slice<'a>, total: Slice<'a>) -> Self {
        Self { scanner, input, total, initial: None, count: None, scratch: None }
    }

    /// Starts from this value instead of the identity.
    pub fn initial(self, initial: T) -> Self {
        Self { initial: Some(initial), ..self }
    }

    plan_methods!('a, scanner.context);

    fn lay_out<'c>(&self, context: &'c Context) -> Result<Planner<'c>, Error> {
        let mut planner = Planner::new(context, "upsweep reduce");
        let count = planner.count(self.count, self.input.len())?;
        let size = size_of::<T>() as u64;
        let input = planner.input("input", self.input, size, count.limit.into())?;
        let total = planner.result("total", Some(self.total), size, 1)?;
        let initial = self.initial.as_ref().map(bytemuck::bytes_of);
        let items = Items::new(self.scanner.operator.clone(), initial);
        planner.run(ScanJob { total, ..ScanJob::new(count, input, items) })?;
        Ok(planner)
    }
}
