//! [`Scanner`] and [`Mapped`], the entry points of scans and reductions. They hold a device and an operator, and hand
//! out the builders.

use std::marker::PhantomData;

use bytemuck::{NoUninit, Pod};
use upsweep_kernels::internal::{ElementType, Units, UserFunction, UserOperator, profile_of};
use upsweep_kernels::{Columns, Context, Error, Input, Operand};

use crate::engine::items::MAX_WORDS;
use crate::engine::layout::Layout;
use crate::engine::load::Call;
use crate::engine::operator::{Number, Op, Operator};
use crate::engine::setup::Setup;
use crate::engine::source::ColumnMap;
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
    /// Fails with [`Error::Limit`] if the device is below wgpu's default compute limits, and with
    /// [`Error::InvalidArgument`] for [`Op::LogSumExp`] of integers.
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
    /// gpu.run(&argmin.reduce(&input, &lowest).plan()?);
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
        operator.check()?;
        let setup =
            Setup { context, stored: operator.layout(), operator, map: None, column_map: None };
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
    pub(crate) scanner: Scanner<T>,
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
    /// [`Columns`] lists the types that `E` may be, and how each looks in the WGSL. The input may be a plain array or a
    /// [`View`](crate::View).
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
    /// gpu.run(&counter.reduce(&depths, &near).parameters(&limit).plan()?);
    /// assert_eq!(gpu.read_blocking(&near)?, [2]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// Fails with [`Error::Shader`], which gives the line in `wgsl`, if the WGSL does not compile or its types do not
    /// match. Fails with [`Error::InvalidArgument`] if `E` is too large, or does not have 1 or 2 bytes or a whole
    /// number of words.
    pub fn map<E: NoUninit>(&self, wgsl: &str) -> Result<Mapped<E, T>, Error> {
        self.mapping(vec![ElementType::of::<E>()], wgsl)
    }

    /// Like [`map`](Self::map), for a tuple `E` of several columns. The function has an argument for each, before its
    /// index, and the input is a tuple of arrays and views. If the device has too few storage bindings for the columns
    /// and the scan together, the mapped values go through scratch.
    ///
    /// ```
    /// use upsweep_scan::{Array, Error, Gpu, Op, Scanner};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let dot = Scanner::<f32>::new(&gpu, Op::Sum)?
    ///     .map_columns::<(f32, i8)>("fn map(x: f32, weight: i32) -> f32 { return x * f32(weight); }")?;
    /// let (x, weights) = (Array::upload(&gpu, &[0.5f32, 2.0])?, Array::upload(&gpu, &[4i8, -3])?);
    /// let product = Array::<f32>::zeros(&gpu, 1)?;
    /// gpu.run(&dot.reduce((&x, &weights), &product).plan()?);
    /// assert_eq!(gpu.read_blocking(&product)?, [-4.0]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// Fails where [`map`](Self::map) does.
    pub fn map_columns<E: Columns<true>>(&self, wgsl: &str) -> Result<Mapped<E, T>, Error> {
        self.mapping(E::element_types(), wgsl)
    }

    /// Like [`map_columns`](Self::map_columns), for one or more element types that are described at run time.
    pub(crate) fn mapping<E>(
        &self,
        types: Vec<ElementType>,
        wgsl: &str,
    ) -> Result<Mapped<E, T>, Error> {
        Units::check_some("E", &types)?;
        let (reader, operator) = (profile_of(&self.setup.context).reader, &self.setup.operator);
        let mut setup = Setup { map: None, ..self.setup.clone() };
        if let [element] = types[..]
            && let Ok(stored) = Layout::of("E", element)
        {
            let argument = Call::argument("E", element, stored)?;
            setup.map = Some(UserFunction::new(reader, "map", wgsl, argument, operator.wanted())?);
            setup.stored = stored;
        }
        setup.column_map = Some(ColumnMap::new(reader, wgsl, types, operator)?);
        Ok(Mapped { scanner: Self { setup, element: PhantomData }, element: PhantomData })
    }
}

impl<E, T: Pod> Mapped<E, T> {
    /// Describes an [exclusive](Scanner::exclusive) scan of the mapped elements. The scan needs an
    /// [`output`](Scan::output) unless the input is a plain array of 16-bit floats or of whole words, with the size and
    /// the packing of `T`.
    pub fn exclusive<'a>(&'a self, input: impl Input<'a, E>) -> Scan<'a, T> {
        Scan::new(&self.scanner.setup, input.into_columns(), false)
    }

    /// Describes an [inclusive](Scanner::inclusive) scan of the mapped elements. The scan needs an
    /// [`output`](Scan::output) unless the input is a plain array of 16-bit floats or of whole words, with the size and
    /// the packing of `T`.
    pub fn inclusive<'a>(&'a self, input: impl Input<'a, E>) -> Scan<'a, T> {
        Scan::new(&self.scanner.setup, input.into_columns(), true)
    }

    /// Describes a [reduction](Scanner::reduce) of the mapped elements.
    pub fn reduce<'a>(
        &'a self,
        input: impl Input<'a, E>,
        total: impl Operand<'a, T>,
    ) -> Reduce<'a, T> {
        Reduce::new(&self.scanner.setup, input.into_columns(), total.into_slice())
    }
}
