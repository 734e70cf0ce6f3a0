//! [`Expander`], the entry point of expansions, and its builder.

use upsweep_kernels::internal::{Common, Counted, Planner, ProducedCount, Range, profile_of};
use upsweep_kernels::{Context, CountOutput, Error, Operand, Slice, plan_methods};

use super::job::{ExpandJob, ExpandParams};

/// Plans expansions. In an expansion each *owner* has a count of outputs, such as the screen tiles of a splat or the
/// triangles of a cell, and each output learns which owner it belongs to.
#[derive(Clone, Debug)]
pub struct Expander {
    context: Context,
}

impl Expander {
    /// Makes an expander.
    /// `context` is a `&Gpu`, a `&wgpu::Device` or a [`Context`].
    ///
    /// # Errors
    /// Fails with [`Error::Limit`] if the device is below wgpu's default compute limits.
    pub fn new(context: impl Into<Context>) -> Result<Self, Error> {
        let context = context.into();
        profile_of(&context).check()?;
        Ok(Self { context })
    }

    /// Writes each index of `counts` to `owners` as many times as its count says, and the sum of the counts to
    /// `total`. All three hold `u32`.
    ///
    /// If `owners` is too short, the first outputs fill it and the total tells how far to grow it. A sum that would
    /// pass `u32::MAX` stops there.
    ///
    /// ```
    /// use upsweep_scan::{Error, Expander, Gpu};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let counts = gpu.upload(&[2u32, 0, 3])?;
    /// let (owners, ranks) = (gpu.with_capacity::<u32>(100)?, gpu.with_capacity::<u32>(100)?);
    /// let expander = Expander::new(&gpu)?;
    /// gpu.run(&expander.expand(&counts, &owners, None).ranks(&ranks).plan()?);
    /// assert_eq!(gpu.read_blocking(&owners)?, [0, 0, 2, 2, 2]);
    /// assert_eq!(gpu.read_blocking(&ranks)?, [0, 1, 0, 1, 2]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn expand<'a>(
        &'a self,
        counts: impl Operand<'a, u32>,
        owners: impl Operand<'a, u32>,
        total: impl CountOutput<'a>,
    ) -> Expansion<'a> {
        let (counts, owners, total) =
            (counts.into_slice(), owners.into_slice(), total.into_count_output());
        let context = &self.context;
        Expansion {
            context,
            counts,
            owners,
            total,
            ranks: None,
            clamped: false,
            common: Common::default(),
        }
    }
}

/// The builder of an expansion, which [`Expander::expand`] returns.
///
/// The time follows the number of owners and of outputs, however unevenly the outputs are shared among the owners. Each
/// array must fit one binding, and scratch is under 1% of the input.
#[derive(Clone, Debug)]
#[must_use]
pub struct Expansion<'a> {
    context: &'a Context,
    counts: Slice<'a>,
    owners: Slice<'a>,
    total: Option<Slice<'a>>,
    ranks: Option<Slice<'a>>,
    clamped: bool,
    common: Common<'a>,
}

upsweep_kernels::operation!(['a] Expansion<'a>);

impl<'a> Expansion<'a> {
    /// Also writes each output's rank among the outputs of its owner, from 0. `ranks` must be as long as `owners`.
    pub fn ranks(self, ranks: impl Operand<'a, u32>) -> Self {
        Self { ranks: Some(ranks.into_slice()), ..self }
    }

    /// Clamps the total to the length of `owners`, as draw arguments need.
    pub fn clamped(self) -> Self {
        Self { clamped: true, ..self }
    }

    plan_methods! {
        /// The count is the number of owners, not of outputs. Owners past it have no outputs. The total is always
        /// written, and nothing is written in `owners` or `ranks` past the last output.
        'a, context
    }

    fn lay_out<'c>(&self, context: &'c Context) -> Result<Planner<'c>, Error> {
        let mut planner = Planner::new(context, "upsweep expansion");
        let count = planner.count(self.common.count, "counts", &[self.counts])?;
        let counts = planner.input("counts", self.counts, 4, count.limit.into())?;
        let capacity = self.owners.len();
        let owners = planner.output("owners", self.owners, 4, capacity)?;
        let ranks =
            self.ranks.map_or(Ok(Range::NONE), |it| planner.output("ranks", it, 4, capacity))?;
        let Counted { word: total, limit: total_limit } =
            planner.produced_count(ProducedCount {
                target: ("total", self.total),
                outputs: &[owners, ranks],
                capacity: capacity as u32,
                most: u32::MAX,
                is_clamped: self.clamped,
            })?;
        let outputs = ExpandParams { owners, ranks, capacity: capacity as u32 };
        planner.run(ExpandJob { count, counts, outputs, total, total_limit })?;
        Ok(planner)
    }
}
