//! Argmin, argmax, and the minimum and maximum together.

use std::marker::PhantomData;

use bytemuck::Pod;
use upsweep_kernels::internal::{Common, Format, Planner, profile_of};
use upsweep_kernels::{Context, Error, Slice, plan_methods};

use crate::Number;
use crate::array::Layout;
use crate::element::{Boxes, Candidates};
use crate::grouping::{Grouping, Results, grouping_methods};
use crate::items::{Items, MAX_WORDS};
use crate::kernel::ScanJob;
use crate::operator::Operator;
use crate::outcome::{Indexing, Outcome};
use crate::stage::Stage;

/// A [`Number`], or an array of them: at most 16, or 8 of 64 bits.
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

/// Plans searches for the lowest and the highest `T`, of a whole input or of each line.
#[derive(Clone, Debug)]
pub struct Extremes<T> {
    context: Context,
    format: Format,
    components: u32,
    element: PhantomData<fn(T) -> T>,
}

impl<T: Point> Extremes<T> {
    /// On a `&wgpu::Device` or a [`Context`].
    ///
    /// # Errors
    /// [`Error::InvalidArgument`] if `T` has no components or too many, or [`Error::Limit`] if the
    /// device is below wgpu's default compute limits.
    pub fn new(context: impl Into<Context>) -> Result<Self, Error> {
        let format = T::COMPONENT_FORMAT;
        Self::of(context.into(), format, size_of::<T>() as u64 / format.bytes())
    }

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
    /// bounding box. They are those of [`Op::Min`](crate::Op::Min) and [`Op::Max`](crate::Op::Max).
    ///
    /// ```
    /// # use upsweep_scan::{Extremes, Slice};
    /// # let gpu = upsweep_testkit::tuned();
    /// let points = gpu.buffer(&[[1f32, 5.0, 0.0], [-2.0, 7.0, 0.5]]);
    /// let corners = gpu.buffer(&[[0f32; 3]; 2]);
    /// let extremes = Extremes::<[f32; 3]>::new(&gpu.device)?;
    /// gpu.run(&extremes.min_max(Slice::new(&points, 2), Slice::new(&corners, 1)).plan()?);
    /// assert_eq!(gpu.read::<[f32; 3]>(&corners), [[-2.0, 5.0, 0.0], [1.0, 7.0, 0.5]]);
    /// # Ok::<(), upsweep_scan::Error>(())
    /// ```
    pub fn min_max<'a>(&'a self, input: Slice<'a>, output: Slice<'a>) -> Extremum<'a> {
        self.extremum(Sought::Box, input, output)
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
    /// Writes where the highest element lies, as a `u32` that counts within its line.
    ///
    /// The first of equals wins. As in NumPy, -0 equals +0 and a NaN beats every number. A line without
    /// elements gets all ones: `u32::MAX`, or -1.
    ///
    /// ```
    /// # use upsweep_scan::{Extremes, Slice};
    /// # let gpu = upsweep_testkit::tuned();
    /// let (logits, tokens) = (gpu.buffer(&[0.1f32, 0.7, 0.2, 0.4, 0.2, 0.4]), gpu.buffer(&[0u32; 2]));
    /// let extremes = Extremes::<f32>::new(&gpu.device)?;
    /// gpu.run(&extremes.argmax(Slice::new(&logits, 6), Slice::new(&tokens, 2)).rows(3).plan()?);
    /// assert_eq!(gpu.read::<u32>(&tokens), [1, 0]);
    /// # Ok::<(), upsweep_scan::Error>(())
    /// ```
    pub fn argmax<'a>(&'a self, input: Slice<'a>, output: Slice<'a>) -> Extremum<'a> {
        self.extremum(Sought::Highest, input, output)
    }

    /// Like [`argmax`](Self::argmax), for the lowest. A NaN beats every number here too.
    pub fn argmin<'a>(&'a self, input: Slice<'a>, output: Slice<'a>) -> Extremum<'a> {
        self.extremum(Sought::Lowest, input, output)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Sought {
    Lowest,
    Highest,
    Box,
}

/// A search being described; see [`Extremes`]. Its lines and its scratch are those of a
/// [`Reduce`](crate::Reduce), and its results are the same on every device.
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

impl<'a> Extremum<'a> {
    /// Lets the last of equal elements win, or of several NaN, as ONNX's `select_last_index` does.
    pub fn last(self) -> Self {
        Self { last: true, ..self }
    }

    /// Writes indices as `i64`, as ONNX has them.
    pub fn i64_indices(self) -> Self {
        Self { index_words: 2, ..self }
    }

    grouping_methods!('a);
    plan_methods!('a, context, grouping.axis);

    fn lay_out<'c>(&self, context: &'c Context) -> Result<Planner<'c>, Error> {
        if self.sought == Sought::Box && (self.last || self.index_words > 1) {
            let argument = if self.last { "last" } else { "i64_indices" };
            let reason = "`min_max` writes no indices: leave it out".into();
            return Err(Error::InvalidArgument { argument, reason });
        }
        let mut planner = Planner::new(context, "upsweep extremes");
        let Self { format, components, .. } = *self;
        let stored = Layout::numbers(format, components);
        let count = planner.count(self.common.count, "input", self.input.len())?;
        let input = planner.input("input", self.input, stored.size(), count.limit.into())?;

        let ones = |is_set| if is_set { u32::MAX } else { 0 };
        let (ordinal_flip, tie_flip) = (ones(self.sought == Sought::Lowest), ones(!self.last));
        let (candidates, boxes) = (Candidates { ordinal_flip, tie_flip }, Boxes(components));
        let indexing = Indexing { index_flip: tie_flip, index_stride: 1, index_period: u32::MAX };
        let (element, operator, layout, outcome): (&dyn Stage, _, _, _) = match self.sought {
            Sought::Box => {
                let layout = Layout::numbers(format, 2 * components);
                (&boxes, Operator::boxes(format, components), layout, Outcome::Box)
            }
            _ => {
                let layout = Layout::words(self.index_words);
                (&candidates, Operator::candidates(format), layout, Outcome::Index(indexing))
            }
        };
        let job = ScanJob::new(count, input, Items::new(operator, None));
        let job = ScanJob { input: stored.at(input), element, ..job };
        let results = Results { name: "output", slice: self.output, layout, outcome };
        self.grouping.lay_out(&mut planner, job, self.input.len(), results)?;
        Ok(planner)
    }
}
