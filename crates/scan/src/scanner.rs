//! [`Scanner`] and [`Mapped`], the entry points of scans and reductions. They hold a device and an operator, and hand
//! out the builders.

use std::marker::PhantomData;

use bytemuck::Pod;
use upsweep_kernels::internal::{ElementType, UserFunction, UserOperator, profile_of};
use upsweep_kernels::{Context, Error, Operand};

use crate::engine::items::MAX_WORDS;
use crate::engine::layout::Layout;
use crate::engine::load::Call;
use crate::engine::operator::{Number, Op, Operator};
use crate::engine::setup::Setup;
use crate::reduce::builder::Reduce;
use crate::scan::builder::Scan;

/// Plans scans and reductions of `T` with one operator.
///
/// The operator must be associative, and need not commute. Results are the same bits on every run
/// of a plan on one device, floats included. A float sum is grouped as a tree: at 2^24 elements each
/// result is within 2^-17 of the exact one, relative to the sum of the magnitudes of its terms. Along
/// an axis other than the last, up to 2,048 terms are added in sequence, and the bound is 2^-12.
///
/// The terms of each prefix are grouped in their own way. So even if no term is negative, a prefix sum can be one
/// rounding step lower than the one before it: take a running maximum before you binary-search them. A product
/// rounds at every factor, and over a million `f32` near 1 it can drift by 6e-3 of its size.
#[derive(Clone, Debug)]
pub struct Scanner<T> {
    pub(crate) setup: Setup,
    element: PhantomData<fn(T) -> T>,
}

impl<T: Number> Scanner<T> {
    /// Makes a scanner with a built-in operator.
    /// `context` is a `&Gpu`, a `&wgpu::Device` or a [`Context`].
    ///
    /// # Errors
    /// Fails with [`Error::Limit`] if the device is below wgpu's default compute limits.
    pub fn new(context: impl Into<Context>, op: Op) -> Result<Self, Error> {
        Self::checked(context.into(), Operator::number::<T>(op))
    }
}

impl<T: Pod> Scanner<T> {
    /// Makes a scanner with your own operator. `wgsl` defines `fn identity() -> T` and
    /// `fn combine(a: T, b: T) -> T`, in which `a` is the earlier value, and any types, constants and
    /// functions that they need. `T` is made of `u32`, `i32` and `f32`, in at most 128 bytes. For a `vec3`, `T`
    /// has 16 bytes as in a WGSL array, or 12 if the elements are packed.
    ///
    /// ```
    /// use upsweep_scan::{Error, Gpu, Scanner};
    ///
    /// #[repr(C)]
    /// #[derive(Clone, Copy, Debug, PartialEq, bytemuck::Pod, bytemuck::Zeroable)]
    /// struct Lowest {
    ///     value: i32,
    ///     index: u32,
    /// }
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let argmin = Scanner::<Lowest>::with_operator(&gpu, "
    ///     struct Lowest { value: i32, index: u32 }
    ///     fn identity() -> Lowest { return Lowest(0x7fffffff, 0xffffffffu); }
    ///     fn combine(a: Lowest, b: Lowest) -> Lowest {
    ///         if b.value < a.value { return b; }
    ///         return a;
    ///     }")?;
    /// let values = [(5, 0), (2, 1), (2, 2)].map(|(value, index)| Lowest { value, index });
    /// let (input, lowest) = (gpu.upload(&values)?, gpu.zeros::<Lowest>(1)?);
    /// gpu.run(&argmin.reduce(input.slice(), lowest.slice()).plan()?);
    /// assert_eq!(gpu.read_blocking(&lowest)?, [values[1]]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// Fails with [`Error::Shader`], which gives the line in `wgsl`, if:
    /// - the WGSL does not compile, or has an `enable` directive;
    /// - its type does not have the size of `T`;
    /// - a type, a function or a typed constant has the name of a WGSL built-in, or one that starts with `ups_`;
    /// - it nests operators, brackets and branches more than 256 deep.
    ///
    /// Fails with [`Error::InvalidArgument`] if `T` is too large or not a whole number of words, and with
    /// [`Error::Limit`] if the device is below wgpu's default compute limits.
    pub fn with_operator(context: impl Into<Context>, wgsl: &str) -> Result<Self, Error> {
        Self::of_wgsl(context.into(), ElementType::of::<T>(), wgsl)
    }

    /// Like [`with_operator`](Self::with_operator), for a type that is described at run time.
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
        let setup = Setup { context, stored: operator.layout(), operator, map: None };
        Ok(Self { setup, element: PhantomData })
    }

    /// Describes an exclusive scan, in which each result combines the elements before its own.
    pub fn exclusive<'a>(&'a self, input: impl Operand<'a, T>) -> Scan<'a, T> {
        Scan::new(&self.setup, input.into_slice(), false)
    }

    /// Describes an inclusive scan, in which each result combines the elements up to and including its own.
    pub fn inclusive<'a>(&'a self, input: impl Operand<'a, T>) -> Scan<'a, T> {
        Scan::new(&self.setup, input.into_slice(), true)
    }

    /// Describes a reduction, which combines all of `input` into the first element of `total`. With the options of
    /// [`Reduce`], it combines each row, column, segment or run of equal keys into an element of its own.
    pub fn reduce<'a>(
        &'a self,
        input: impl Operand<'a, T>,
        total: impl Operand<'a, T>,
    ) -> Reduce<'a, T> {
        Reduce::new(&self.setup, input.into_slice(), total.into_slice())
    }
}

/// A scanner that reads elements of type `E`, maps each to a `T`, and combines those; see [`Scanner::map`].
#[derive(Clone, Debug)]
pub struct Mapped<E, T> {
    scanner: Scanner<T>,
    element: PhantomData<fn(E) -> E>,
}

impl<T: Pod> Scanner<T> {
    /// Returns a scanner with the same operator that reads elements of type `E`, and maps each to a `T` as it is
    /// loaded. No array of `T` is stored in between.
    ///
    /// `wgsl` defines `fn map(x: E, index: u32, parameters: P) -> T`, which may leave out the last
    /// argument or the last two. It also defines every type, constant and function that it uses. Their names
    /// may repeat names in the operator's WGSL. `index` counts from the start of the input. `P` has at
    /// most 256 bytes, and is read on every run from the buffer given to the builder's `parameters`.
    ///
    /// `E` has at most 1,024 bytes of `u32`, `i32` and `f32`. In the WGSL an [`F16`](crate::F16) or a
    /// [`Bf16`](crate::Bf16) is an `f32`, and a number of 64 bits is a `vec2u`, low word first.
    ///
    /// ```
    /// use upsweep_scan::{Error, Gpu, Op, Scanner};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let counter = Scanner::<u32>::new(&gpu, Op::Sum)?.map::<f32>(
    ///     "fn map(depth: f32, index: u32, limit: f32) -> u32 { return u32(depth < limit); }",
    /// )?;
    /// let (depths, limit) = (gpu.upload(&[0.5f32, 8.0, 2.0])?, gpu.upload(&[3f32])?);
    /// let near = gpu.zeros::<u32>(1)?;
    /// gpu.run(&counter.reduce(depths.slice(), near.slice()).parameters(limit.slice()).plan()?);
    /// assert_eq!(gpu.read_blocking(&near)?, [2]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// Fails with [`Error::Shader`], which gives the line in `wgsl`, if the WGSL does not compile or its types do not
    /// match. Fails with [`Error::InvalidArgument`] if `E` is too large or not a whole number of words.
    pub fn map<E: Pod>(&self, wgsl: &str) -> Result<Mapped<E, T>, Error> {
        Ok(Mapped { scanner: self.mapping(ElementType::of::<E>(), wgsl)?, element: PhantomData })
    }

    /// Like [`map`](Self::map), for an element type that is described at run time.
    pub(crate) fn mapping(&self, element: ElementType, wgsl: &str) -> Result<Self, Error> {
        let stored = Layout::of("E", element)?;
        let argument = Call::argument("E", element, stored)?;
        let map = UserFunction::new(
            profile_of(&self.setup.context).reader,
            "map",
            wgsl,
            argument,
            self.setup.operator.wanted(),
        )?;
        let setup = Setup { stored, map: Some(map), ..self.setup.clone() };
        Ok(Self { setup, element: PhantomData })
    }
}

impl<E, T: Pod> Mapped<E, T> {
    /// Describes an [exclusive](Scanner::exclusive) scan of the mapped elements. The scan needs an
    /// [`output`](Scan::output) unless `E` and `T` have the same size and packing.
    pub fn exclusive<'a>(&'a self, input: impl Operand<'a, E>) -> Scan<'a, T> {
        self.scanner.exclusive(input.into_slice())
    }

    /// Describes an [inclusive](Scanner::inclusive) scan of the mapped elements. The scan needs an
    /// [`output`](Scan::output) unless `E` and `T` have the same size and packing.
    pub fn inclusive<'a>(&'a self, input: impl Operand<'a, E>) -> Scan<'a, T> {
        self.scanner.inclusive(input.into_slice())
    }

    /// Describes a [reduction](Scanner::reduce) of the mapped elements.
    pub fn reduce<'a>(
        &'a self,
        input: impl Operand<'a, E>,
        total: impl Operand<'a, T>,
    ) -> Reduce<'a, T> {
        self.scanner.reduce(input.into_slice(), total.into_slice())
    }
}
