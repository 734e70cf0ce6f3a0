//! Stream compaction.

use std::marker::PhantomData;

use bytemuck::Pod;
use upsweep_kernels::internal::{Planner, Range, profile_of, words_of};
use upsweep_kernels::{Context, Count, Error, Slice, plan_methods};

use crate::items::Items;
use crate::kernel::ScanJob;
use crate::load::{Flags, RunEnds};
use crate::operator::{Op, Operator};
use crate::stage::Stage;
use crate::store::{Kept, Prefixes, Runs};

/// Plans compactions of `T`, any `Pod` whose size is a multiple of 4 bytes.
///
/// Each keeps the input's order, gives the same result on every run, and writes the number of its
/// results as a `u32` on the GPU. That number is not clamped: when the output is too short, the
/// first results fill it and the number tells how far to grow it. Each array must fit one binding.
#[derive(Clone, Debug)]
pub struct Compactor<T = u32> {
    context: Context,
    words: u32,
    element: PhantomData<fn(T) -> T>,
}

impl<T: Pod> Compactor<T> {
    /// A compactor on a `&wgpu::Device` or a [`Context`].
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] if `T` is not a whole number of words, or [`Error::Limit`] if the
    /// device is below wgpu's default compute limits.
    pub fn new(context: impl Into<Context>) -> Result<Self, Error> {
        let context = context.into();
        profile_of(&context).check()?;
        Ok(Self { context, words: words_of::<T>("T")?, element: PhantomData })
    }

    /// Keeps the values whose `u32` flag is not zero.
    ///
    /// ```
    /// # use upsweep_scan::{Compactor, Slice};
    /// # let gpu = upsweep_testkit::tuned();
    /// let (values, flags) = (gpu.buffer(&[0.5f32, 1.5, 2.5]), gpu.buffer(&[1u32, 0, 7]));
    /// let (output, kept) = (gpu.buffer(&[0f32; 3]), gpu.buffer(&[0u32]));
    /// let [v, f, o] = [&values, &flags, &output].map(|buffer| Slice::new(buffer, 3));
    /// gpu.run(&Compactor::<f32>::new(&gpu.device)?.select(v, f, o, Slice::new(&kept, 1)).plan()?);
    /// assert_eq!(gpu.read::<f32>(&output), [0.5, 2.5, 0.0]);
    /// assert_eq!(gpu.read::<u32>(&kept), [2]);
    /// # Ok::<(), upsweep_scan::Error>(())
    /// ```
    pub fn select<'a>(
        &'a self,
        values: Slice<'a>,
        flags: Slice<'a>,
        output: Slice<'a>,
        kept: Slice<'a>,
    ) -> Compaction<'a> {
        self.compaction(Source::Select { values, flags }, output, kept)
    }

    /// Lists, as `u32`, the indices of the `u32` flags that are not zero.
    ///
    /// ```
    /// # use upsweep_scan::{Compactor, Slice};
    /// # let gpu = upsweep_testkit::tuned();
    /// let (flags, list) = (gpu.buffer(&[0u32, 1, 0, 1]), gpu.buffer(&[0u32; 3]));
    /// let (kept, output) = (Slice::new(&list, 1), Slice::at(&list, 4, 2));
    /// gpu.run(&Compactor::<u32>::new(&gpu.device)?.indices(Slice::new(&flags, 4), output, kept).plan()?);
    /// assert_eq!(gpu.read::<u32>(&list), [2, 1, 3]);
    /// # Ok::<(), upsweep_scan::Error>(())
    /// ```
    pub fn indices<'a>(
        &'a self,
        flags: Slice<'a>,
        output: Slice<'a>,
        kept: Slice<'a>,
    ) -> Compaction<'a> {
        self.compaction(Source::Indices { flags }, output, kept)
    }

    /// Writes the value and the `u32` length of each run of values with the same bits.
    ///
    /// ```
    /// # use upsweep_scan::{Compactor, Slice};
    /// # let gpu = upsweep_testkit::tuned();
    /// let cells = gpu.buffer(&[7u32, 7, 7, 9]);
    /// let [unique, lengths, runs] = [(); 3].map(|()| gpu.buffer(&[0u32; 2]));
    /// let [u, l, r] = [&unique, &lengths, &runs].map(|buffer| Slice::new(buffer, 2));
    /// gpu.run(&Compactor::<u32>::new(&gpu.device)?.run_lengths(Slice::new(&cells, 4), u, l, r).plan()?);
    /// assert_eq!([&unique, &lengths, &runs].map(|it| gpu.read::<u32>(it)), [[7, 9], [3, 1], [2, 0]]);
    /// # Ok::<(), upsweep_scan::Error>(())
    /// ```
    pub fn run_lengths<'a>(
        &'a self,
        values: Slice<'a>,
        output: Slice<'a>,
        lengths: Slice<'a>,
        kept: Slice<'a>,
    ) -> Compaction<'a> {
        self.compaction(Source::Runs { values, lengths }, output, kept)
    }

    /// Gives each value, as a `u32`, the number of its run of values with the same bits, from 0.
    /// `output` must be as long as `values`.
    ///
    /// ```
    /// # use upsweep_scan::{Compactor, Slice};
    /// # let gpu = upsweep_testkit::tuned();
    /// let (cells, numbers, runs) = (gpu.buffer(&[7u32, 7, 9]), gpu.buffer(&[0u32; 3]), gpu.buffer(&[0u32]));
    /// let [c, n] = [&cells, &numbers].map(|buffer| Slice::new(buffer, 3));
    /// gpu.run(&Compactor::<u32>::new(&gpu.device)?.run_numbers(c, n, Slice::new(&runs, 1)).plan()?);
    /// assert_eq!((gpu.read::<u32>(&numbers), gpu.read::<u32>(&runs)), (vec![0, 0, 1], vec![2]));
    /// # Ok::<(), upsweep_scan::Error>(())
    /// ```
    pub fn run_numbers<'a>(
        &'a self,
        values: Slice<'a>,
        output: Slice<'a>,
        kept: Slice<'a>,
    ) -> Compaction<'a> {
        self.compaction(Source::RunNumbers { values }, output, kept)
    }

    fn compaction<'a>(
        &'a self,
        source: Source<'a>,
        output: Slice<'a>,
        kept: Slice<'a>,
    ) -> Compaction<'a> {
        Compaction {
            context: &self.context,
            words: self.words,
            source,
            output,
            kept,
            count: None,
            scratch: None,
        }
    }
}

#[derive(Clone, Copy, Debug)]
enum Source<'a> {
    Select { values: Slice<'a>, flags: Slice<'a> },
    Indices { flags: Slice<'a> },
    Runs { values: Slice<'a>, lengths: Slice<'a> },
    RunNumbers { values: Slice<'a> },
}

/// A compaction being described; see [`Compactor`]. Scratch is under 1% of the input.
#[derive(Clone, Debug)]
#[must_use]
pub struct Compaction<'a> {
    context: &'a Context,
    words: u32,
    source: Source<'a>,
    output: Slice<'a>,
    kept: Slice<'a>,
    count: Option<Count<'a>>,
    scratch: Option<Slice<'a>>,
}

impl<'a> Compaction<'a> {
    plan_methods!('a, context);

    fn lay_out<'c>(&self, context: &'c Context) -> Result<Planner<'c>, Error> {
        let mut planner = Planner::new(context, "upsweep compaction");
        let (Source::Select { values: leading, .. }
        | Source::Indices { flags: leading }
        | Source::Runs { values: leading, .. }
        | Source::RunNumbers { values: leading }) = self.source;
        let count = planner.count(self.count, leading.len())?;
        let (len, room) = (count.limit.into(), self.output.len().min(count.limit.into()));
        let (words, input) = match self.source {
            Source::Indices { .. } => (0, Range::NONE),
            _ => (self.words, planner.input("values", leading, 4 * u64::from(self.words), len)?),
        };
        let size = 4 * u64::from(words.max(1));
        let counting = Operator::number::<u32>(Op::Sum);
        let (load, operator, store): (&dyn Stage, _, &dyn Stage) = match self.source {
            Source::Select { flags, .. } | Source::Indices { flags } => {
                let flags = planner.input("flags", flags, 4, len)?;
                let output = planner.output("output", self.output, size, room)?;
                (&Flags { flags }, counting, &Kept { output, room: room as u32 })
            }
            Source::Runs { lengths, .. } => {
                let lengths = planner.output("lengths", lengths, 4, room)?;
                let output = planner.output("output", self.output, size, room)?;
                (&RunEnds, Operator::Runs, &Runs { output, room: room as u32, lengths })
            }
            Source::RunNumbers { .. } => {
                let output = planner.output("output", self.output, 4, len)?;
                (&RunEnds, counting, &Prefixes::exclusive(output, 1))
            }
        };
        let total = planner.result("kept", Some(self.kept), 4, 1)?;
        let job = ScanJob::new(count, input, Items::new(operator, None));
        planner.run(ScanJob { words, load, store: Some(store), total, ..job })?;
        Ok(planner)
    }
}
