//! The entry point for scans and reductions.

use std::marker::PhantomData;

use bytemuck::Pod;
use upsweep_kernels::internal::{ElementType, UserFunction, UserOperator, profile_of};
use upsweep_kernels::{Context, Error, Slice};

use crate::array::Layout;
use crate::items::MAX_WORDS;
use crate::operator::{Number, Op, Operator};
use crate::{Reduce, Scan};

/// Plans scans and reductions of `T` with one operator.
///
/// The operator must be associative, and need not commute. Results are the same bits on every run
/// of a plan on one device, floats included. A float sum is grouped as a tree: at 2^24 elements each
/// result is within 2^-17 of the exact one, relative to the sum of the magnitudes of its terms. Along
/// an axis other than the last, up to 2,048 terms are added in sequence, and the bound is 2^-12.
///
/// Each prefix has a grouping of its own. So the sums of floats that are not negative can fall by a
/// rounding step from one element to the next: take a running maximum before you search them. A product
/// rounds at every factor, and over a million `f32` near 1 it can drift by 6e-3 of its size.
#[derive(Clone, Debug)]
pub struct Scanner<T> {
    pub(crate) context: Context,
    pub(crate) operator: Operator,
    /// The elements of the input, and what makes a `T` of each if they are not that.
    pub(crate) stored: Layout,
    pub(crate) map: Option<UserFunction>,
    pub(crate) element: PhantomData<fn(T) -> T>,
}

impl<T: Number> Scanner<T> {
    /// A scanner with a built-in operator, on a `&wgpu::Device` or a [`Context`].
    ///
    /// # Errors
    /// [`Error::Limit`] if the device is below wgpu's default compute limits.
    pub fn new(context: impl Into<Context>, op: Op) -> Result<Self, Error> {
        Self::checked(context.into(), Operator::number::<T>(op))
    }
}

impl<T: Pod> Scanner<T> {
    /// A scanner with the caller's operator. `wgsl` defines `fn identity() -> T` and
    /// `fn combine(a: T, b: T) -> T`, in which `a` is the earlier, and any types, constants and
    /// functions that they need. `T` is made of `u32`, `i32` and `f32`, in at most 128 bytes. For a `vec3`, `T`
    /// has 16 bytes as in a WGSL array, or 12 if the elements are packed.
    ///
    /// ```
    /// # use upsweep_scan::Scanner;
    /// # let gpu = upsweep_testkit::tuned();
    /// #[repr(C)]
    /// #[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
    /// struct Lowest {
    ///     value: i32,
    ///     index: u32,
    /// }
    ///
    /// let argmin = Scanner::<Lowest>::with_operator(&gpu.device, "
    ///     struct Lowest { value: i32, index: u32 }
    ///     fn identity() -> Lowest { return Lowest(0x7fffffff, 0xffffffffu); }
    ///     fn combine(a: Lowest, b: Lowest) -> Lowest {
    ///         if b.value < a.value { return b; }
    ///         return a;
    ///     }")?;
    /// let values = [(5, 0), (2, 1), (2, 2)].map(|(value, index)| Lowest { value, index });
    /// let lowest = pollster::block_on(argmin.reduce_slice(&gpu.queue, &values))?;
    /// assert_eq!(lowest, values[1]);
    /// # Ok::<(), upsweep_scan::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Shader`], with the line in `wgsl`, if it does not compile, if its type's size is not
    /// that of `T`, if a type, a function or a typed constant has the name of a WGSL built-in or one that starts with `ups_`, if it has an `enable`,
    /// or if it nests over 256 operators, brackets and branches deep.
    /// [`Error::InvalidArgument`] if `T` is too large or not a whole number of words.
    pub fn with_operator(context: impl Into<Context>, wgsl: &str) -> Result<Self, Error> {
        Self::of_wgsl(context.into(), ElementType::of::<T>(), wgsl)
    }

    pub(crate) fn of_wgsl(context: Context, ty: ElementType, wgsl: &str) -> Result<Self, Error> {
        let words = ty.words("T")?;
        if words as usize > MAX_WORDS {
            let reason =
                format!("it has {} bytes: scan at most {} at once", 4 * words, 4 * MAX_WORDS);
            return Err(Error::InvalidArgument { argument: "T", reason });
        }
        let operator = UserOperator::new(profile_of(&context).reader, wgsl, ty.size)?;
        Self::checked(context, Operator::User(operator))
    }

    pub(crate) fn checked(context: Context, operator: Operator) -> Result<Self, Error> {
        profile_of(&context).check()?;
        Ok(Self { context, stored: operator.layout(), operator, map: None, element: PhantomData })
    }

    /// A scan in which each result combines the elements before it.
    pub fn exclusive<'a>(&'a self, input: Slice<'a>) -> Scan<'a, T> {
        Scan::new(self, input, false)
    }

    /// A scan in which each result combines the elements up to and including its own.
    pub fn inclusive<'a>(&'a self, input: Slice<'a>) -> Scan<'a, T> {
        Scan::new(self, input, true)
    }

    /// Combines all of `input` into the first element of `total` or, with the options of [`Reduce`], each
    /// row, column, segment or run of keys into an element of its own.
    pub fn reduce<'a>(&'a self, input: Slice<'a>, total: Slice<'a>) -> Reduce<'a, T> {
        Reduce::new(self, input, total)
    }
}
