//! From counts to the owner of each output.

use upsweep_kernels::internal::shaders::scan;
use upsweep_kernels::internal::{
    Common, Counted, Planner, Profile, Range, Shape, Variant, profile_of,
};
use upsweep_kernels::{Context, Error, Slice, params, plan_methods};

use crate::axes::Axes;
use crate::items::Items;
use crate::kernel::{ScanJob, ScanParams};
use crate::lines::Lines;
use crate::operator::Operator;
use crate::outcome::Outcomes;
use crate::stage::Window;
use crate::store::Prefixes;

/// A tile of owners and a chunk of outputs; see `scan/expand.wgsl`.
const OWNERS: Shape = Shape { threads: 256, items: 4 };
const CHUNK: u32 = 8192;

params! {
    struct ExpandParams {
        owners: Range,
        ranks: Range,
        /// The outputs that those hold.
        room: u32,
    }
}

/// The job of summing `counts`. Sums stop at the highest `u32`, so that the first outputs stay right.
pub(crate) fn summing(count: Counted, counts: Range) -> ScanJob<'static> {
    ScanJob::new(count, counts, Items::new(Operator::Saturating, None))
}

pub(crate) fn variant(profile: &Profile) -> Variant {
    let variant = Variant::new(scan::EXPAND, "ups_expand")
        .shape(OWNERS)
        .constant("UPS_CHUNK", CHUNK)
        .unchecked(profile);
    summing(Counted::default(), Range::NONE).describe(variant, profile).params::<ExpandParams>()
}

/// Plans expansions, in which each owner has a count of outputs: a splat's tiles, or a cell's triangles.
#[derive(Clone, Debug)]
pub struct Expander {
    context: Context,
}

impl Expander {
    /// An expander on a `&wgpu::Device` or a [`Context`].
    ///
    /// # Errors
    /// [`Error::Limit`] if the device is below wgpu's default compute limits.
    pub fn new(context: impl Into<Context>) -> Result<Self, Error> {
        let context = context.into();
        profile_of(&context).check()?;
        Ok(Self { context })
    }

    /// Writes each index of `counts` to `owners` as often as its count says, and the sum of the counts to
    /// `total`. All are `u32`.
    ///
    /// When `owners` is too short, the first outputs fill it and the total tells how far to grow it. A
    /// sum past `u32::MAX` gives that.
    ///
    /// ```
    /// # use upsweep_scan::{Expander, Slice};
    /// # let gpu = upsweep_testkit::tuned();
    /// let (counts, total) = (gpu.buffer(&[2u32, 0, 3]), gpu.buffer(&[0u32]));
    /// let (owners, ranks) = (gpu.buffer(&[0u32; 5]), gpu.buffer(&[0u32; 5]));
    /// let expander = Expander::new(&gpu.device)?;
    /// let expand = expander.expand(Slice::new(&counts, 3), Slice::new(&owners, 5), Slice::new(&total, 1));
    /// gpu.run(&expand.ranks(Slice::new(&ranks, 5)).plan()?);
    /// assert_eq!(gpu.read::<u32>(&owners), [0, 0, 2, 2, 2]);
    /// assert_eq!(gpu.read::<u32>(&ranks), [0, 1, 0, 1, 2]);
    /// assert_eq!(gpu.read::<u32>(&total), [5]);
    /// # Ok::<(), upsweep_scan::Error>(())
    /// ```
    pub fn expand<'a>(
        &'a self,
        counts: Slice<'a>,
        owners: Slice<'a>,
        total: Slice<'a>,
    ) -> Expansion<'a> {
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

/// An expansion being described; see [`Expander::expand`].
///
/// Its count is of the owners. The time follows the number of owners and of outputs, however those are
/// shared out. Each array must fit one binding, and scratch is under 1% of the input.
#[derive(Clone, Debug)]
#[must_use]
pub struct Expansion<'a> {
    context: &'a Context,
    counts: Slice<'a>,
    owners: Slice<'a>,
    total: Slice<'a>,
    ranks: Option<Slice<'a>>,
    clamped: bool,
    common: Common<'a>,
}

impl<'a> Expansion<'a> {
    /// Also writes which of its owner's outputs each is, from 0. `ranks` is as long as `owners`.
    pub fn ranks(self, ranks: Slice<'a>) -> Self {
        Self { ranks: Some(ranks), ..self }
    }

    /// Writes a total of at most the length of `owners`, as draw arguments need.
    pub fn clamped(self) -> Self {
        Self { clamped: true, ..self }
    }

    plan_methods!('a, context);

    fn lay_out<'c>(&self, context: &'c Context) -> Result<Planner<'c>, Error> {
        let mut planner = Planner::new(context, "upsweep expansion");
        let count = planner.count(self.common.count, "counts", self.counts.len())?;
        let job = summing(count, planner.input("counts", self.counts, 4, count.limit.into())?);
        let room = self.owners.len();
        let owners = planner.output("owners", self.owners, 4, room)?;
        let ranks =
            self.ranks.map_or(Ok(Range::NONE), |it| planner.output("ranks", it, 4, room))?;
        let total = planner.result("total", Some(self.total), 4, 1)?;
        let room = room as u32;

        // One tile more, which is empty, tells where the last ends.
        let tiles = count.limit.div_ceil(OWNERS.tile()).max(1);
        let firsts = job.partials(&mut planner, tiles + 1);
        let (sums, axes) =
            (Outcomes::values(firsts), Axes { outer: tiles + 1, length: OWNERS.tile(), inner: 1 });
        planner.run(Lines { job: ScanJob { store: Some(&sums), ..job.clone() }, axes })?;
        planner.run(ScanJob {
            store: Some(&Prefixes::exclusive(firsts)),
            in_place: true,
            is_short: true,
            total,
            total_limit: if self.clamped { room } else { u32::MAX },
            ..summing(Counted::fixed(tiles + 1), firsts.range)
        })?;

        let params = ScanParams { partials: firsts.range, chunks: tiles, ..Default::default() };
        let window = Window::whole(count.limit);
        let arguments =
            job.arguments(window, window, params).with(&ExpandParams { owners, ranks, room });
        planner.dispatch(variant(planner.profile()), tiles + room / CHUNK, arguments)?;
        Ok(planner)
    }
}
