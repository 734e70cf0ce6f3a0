//! Argmin, argmax, and the minimum and maximum together. Each is a reduction whose load turns numbers into unsigned
//! scores, and whose operator keeps the highest; see `reduce/extremes.wgsl`.

use std::marker::PhantomData;

use bytemuck::Pod;
use upsweep_kernels::internal::shaders::scan::scan_element;
use upsweep_kernels::internal::{Arguments, Common, Format, Planner, Variant, profile_of};
use upsweep_kernels::{Context, Error, Indices, Operand, Slice, params, plan_methods};

use super::grouping::{Grouping, Results, grouping_methods};
use super::result::{Indexing, LineResult};
use crate::engine::items::{Items, MAX_WORDS};
use crate::engine::job::ScanJob;
use crate::engine::layout::Layout;
use crate::engine::operator::{Number, Operator};
use crate::engine::part::{KernelPart, Span};

/// The element types of [`Extremes`]: a [`Number`], or an array of at most 16 numbers, or 8 if they have 64 bits.
pub trait Point: Pod + sealed::Sealed {}

mod sealed {
    pub trait Sealed {
        const COMPONENT_FORMAT: upsweep_kernels::internal::Format;
    }
}

impl<T: Number> Point for T {}
impl<T: Number> sealed::Sealed for T {
    const COMPONENT_FORMAT: Format = Format::of::<T>();
}

impl<T: Number, const N: usize> Point for [T; N] where Self: Pod {}
impl<T: Number, const N: usize> sealed::Sealed for [T; N] {
    const COMPONENT_FORMAT: Format = Format::of::<T>();
}

/// Plans argmin, argmax and bounding boxes of `T`, over a whole input or over each of its lines.
#[derive(Clone, Debug)]
pub struct Extremes<T> {
    context: Context,
    format: Format,
    components: u32,
    element: PhantomData<fn(T) -> T>,
}

impl<T: Point> Extremes<T> {
    /// Prepares to search for extremes on a device.
    /// `context` is a `&Gpu`, a `&wgpu::Device` or a [`Context`].
    ///
    /// # Errors
    /// Fails with [`Error::InvalidArgument`] if `T` has no components or too many, and with [`Error::Limit`] if the
    /// device is below wgpu's default compute limits.
    pub fn new(context: impl Into<Context>) -> Result<Self, Error> {
        let format = T::COMPONENT_FORMAT;
        Self::of(context.into(), format, size_of::<T>() as u64 / format.bytes())
    }

    /// Like [`new`](Self::new), for a type that is described at run time.
    pub(crate) fn of(context: Context, format: Format, components: u64) -> Result<Self, Error> {
        profile_of(&context).check()?;
        let most = MAX_WORDS as u32 / 2 / format.words();
        if !(1..=most.into()).contains(&components) {
            let reason = format!("it has {components} components: give it 1 to {most}");
            return Err(Error::InvalidArgument { argument: "T", reason });
        }
        Ok(Self { context, format, components: components as u32, element: PhantomData })
    }

    /// Writes a `[T; 2]` of the minimum and the maximum of each component, which for points is their
    /// bounding box. Numbers compare as they do for [`Op::Min`](crate::Op::Min) and [`Op::Max`](crate::Op::Max).
    ///
    /// ```
    /// use upsweep_scan::{Error, Extremes, Gpu};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let points = gpu.upload(&[[1f32, 5.0, 0.0], [-2.0, 7.0, 0.5]])?;
    /// let corners = gpu.zeros::<[[f32; 3]; 2]>(1)?;
    /// gpu.run(&Extremes::<[f32; 3]>::new(&gpu)?.min_max(&points, &corners).plan()?);
    /// assert_eq!(gpu.read_blocking(&corners)?, [[[-2.0, 5.0, 0.0], [1.0, 7.0, 0.5]]]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn min_max<'a>(
        &'a self,
        input: impl Operand<'a, T>,
        output: impl Operand<'a, [T; 2]>,
    ) -> Extremum<'a> {
        self.extremum(Sought::Box, input.into_slice(), output.into_slice())
    }

    fn extremum<'a>(&'a self, sought: Sought, input: Slice<'a>, output: Slice<'a>) -> Extremum<'a> {
        Extremum {
            context: &self.context,
            format: self.format,
            components: self.components,
            sought,
            input,
            output,
            grouping: Grouping::default(),
            last: false,
            index_words: 1,
            common: Common::default(),
        }
    }
}

impl<T: Number> Extremes<T> {
    /// Writes the index of the highest element, as a `u32` that counts from the start of its line.
    ///
    /// Of equal elements, the first wins. As in NumPy, -0 equals +0 and a NaN beats every number. A line without
    /// elements gets all ones: `u32::MAX`, or -1 as an `i64`.
    ///
    /// ```
    /// use upsweep_scan::{Error, Extremes, Gpu};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let (logits, tokens) = (gpu.upload(&[0.1f32, 0.7, 0.2, 0.4, 0.2, 0.4])?, gpu.zeros::<u32>(2)?);
    /// gpu.run(&Extremes::<f32>::new(&gpu)?.argmax(&logits, &tokens).rows(3).plan()?);
    /// assert_eq!(gpu.read_blocking(&tokens)?, [1, 0]);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn argmax<'a, I: Indices<'a>>(
        &'a self,
        input: impl Operand<'a, T>,
        output: I,
    ) -> Extremum<'a> {
        let extremum = self.extremum(Sought::Highest, input.into_slice(), output.into_slice());
        Extremum { index_words: I::WORDS, ..extremum }
    }

    /// Writes the index of the lowest element, by the rules of [`argmax`](Self::argmax). A NaN beats every number here
    /// too.
    pub fn argmin<'a, I: Indices<'a>>(
        &'a self,
        input: impl Operand<'a, T>,
        output: I,
    ) -> Extremum<'a> {
        let extremum = self.extremum(Sought::Lowest, input.into_slice(), output.into_slice());
        Extremum { index_words: I::WORDS, ..extremum }
    }
}

/// Which of argmin, argmax and `min_max` was called.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Sought {
    Lowest,
    Highest,
    Box,
}

/// The builder of an argmin, an argmax or a `min_max`; see [`Extremes`]. It cuts its input into lines as a
/// [`Reduce`](crate::Reduce) does, and needs as much scratch. Its results are the same on every device.
#[derive(Clone, Debug)]
#[must_use]
pub struct Extremum<'a> {
    context: &'a Context,
    format: Format,
    components: u32,
    sought: Sought,
    input: Slice<'a>,
    output: Slice<'a>,
    grouping: Grouping<'a>,
    last: bool,
    index_words: u32,
    common: Common<'a>,
}

upsweep_kernels::operation!(['a] Extremum<'a>);

impl<'a> Extremum<'a> {
    /// Lets the last of equal elements, or of several NaNs, win instead of the first, as ONNX's `select_last_index`
    /// does.
    pub fn last(self) -> Self {
        Self { last: true, ..self }
    }

    /// Writes the indices as `i64`, as ONNX has them, instead of `u32`.
    pub fn i64_indices(self) -> Self {
        Self { index_words: 2, ..self }
    }

    grouping_methods!('a);
    plan_methods! {
        /// The count does not shorten the output. Every row, column or segment still gets a result. One that lies
        /// wholly past the count gets an index of all ones, or from `min_max` the identities of `Op::Min` and
        /// `Op::Max`. Only [`by_key`](Self::by_key) writes fewer results: one for each run among the counted elements.
        'a, context, grouping.axis
    }

    fn lay_out<'c>(&self, context: &'c Context) -> Result<Planner<'c>, Error> {
        if self.sought == Sought::Box && (self.last || self.index_words > 1) {
            let argument = if self.last { "last" } else { "i64_indices" };
            let reason = "`min_max` writes no indices: leave it out".into();
            return Err(Error::InvalidArgument { argument, reason });
        }
        let mut planner = Planner::new(context, "upsweep extremes");
        let Self { format, components, .. } = *self;
        let stored = Layout::numbers(format, components);
        let count = self.grouping.count(&mut planner, self.common.count, &[self.input])?;
        let input = planner.input("input", self.input, stored.size(), count.limit.into())?;

        let ones = |is_set| if is_set { u32::MAX } else { 0 };
        let (ordinal_flip, tie_flip) = (ones(self.sought == Sought::Lowest), ones(!self.last));
        let (candidates, boxes) = (Candidates { ordinal_flip, tie_flip }, Boxes(components));
        // This suits segments and runs. The grouping changes the stride and the period for an axis.
        let indexing = Indexing { index_flip: tie_flip, index_stride: 1, index_period: u32::MAX };
        let (element, operator, layout, kind): (&dyn KernelPart, _, _, _) = match self.sought {
            Sought::Box => {
                let layout = Layout::numbers(format, 2 * components);
                (&boxes, Operator::boxes(format, components), layout, LineResult::Box)
            }
            _ => {
                let layout = Layout::words(self.index_words);
                (&candidates, Operator::candidates(format), layout, LineResult::Index(indexing))
            }
        };
        let job = ScanJob::new(count, input, Items::new(operator, None));
        let job = ScanJob { input: stored.at(input), element, ..job };
        let results = Results { name: "output", slice: self.output, layout, kind };
        self.grouping.lay_out(&mut planner, job, self.input.len(), results)?;
        Ok(planner)
    }
}

params! {
    /// Loads each number as a candidate for argmin or argmax: its score, with its position.
    pub(crate) struct Candidates {
        /// All ones to seek the lowest number, or zero to seek the highest.
        ordinal_flip: u32,
        /// All ones if the first of equal elements wins, or zero if the last does.
        tie_flip: u32,
    }
}

impl KernelPart for Candidates {
    fn describe(&self, variant: Variant) -> Variant {
        variant.choose(scan_element::CANDIDATE).params::<Self>()
    }

    fn arguments(&self, arguments: Arguments, _: Span) -> Arguments {
        arguments.with(self)
    }
}

/// Loads each point, which has this many components, as the box around it.
pub(crate) struct Boxes(pub(crate) u32);

impl KernelPart for Boxes {
    fn describe(&self, variant: Variant) -> Variant {
        variant.choose(scan_element::BOX).constant("UPS_COMPONENTS", self.0)
    }
}
