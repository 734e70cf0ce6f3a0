//! [`Transformer`], which holds a caller's checked function and hands out the builder.

use std::fmt;
use std::marker::PhantomData;

use upsweep_kernels::internal::{ElementType, Returns, Units, UserFunction, profile_of};
use upsweep_kernels::{Columns, Context, Error, Input};

use crate::builder::Transform;
use crate::output::Output;

/// All that a transformer knows, without its type parameters.
#[derive(Clone, Debug)]
pub(crate) struct Setup {
    pub(crate) context: Context,
    pub(crate) function: UserFunction,
    pub(crate) inputs: Vec<ElementType>,
    pub(crate) outputs: Vec<ElementType>,
}

/// Plans transforms by one WGSL function, from columns of the types `I` to columns of the types `O`. Each of the two is
/// one type or a tuple, and `I` may also be `()`. [`Columns`] says how the types look in WGSL.
pub struct Transformer<I, O> {
    setup: Setup,
    columns: PhantomData<fn(I) -> O>,
}

/// Does what [`Transformer::new`] does, for types that are known only at run time, as in the npm package. The type
/// parameters of the result are placeholders, and its `transform` takes a `Vec` of columns and a `Vec` of slices.
pub fn transformer<I, O>(
    context: Context,
    inputs: Vec<ElementType>,
    outputs: Vec<ElementType>,
    wgsl: &str,
) -> Result<Transformer<I, O>, Error> {
    let profile = profile_of(&context);
    profile.check()?;
    Units::check_all("I", &inputs)?;
    Units::check_some("O", &outputs)?;
    let function = UserFunction::of_columns(
        profile.reader,
        "transform",
        wgsl,
        &inputs,
        Returns::Columns(&outputs),
    )?;
    Ok(Transformer { setup: Setup { context, function, inputs, outputs }, columns: PhantomData })
}

impl<I, O> Transformer<I, O> {
    /// Makes a transformer. `context` is a `&Gpu`, a `&wgpu::Device` or a [`Context`].
    ///
    /// `wgsl` defines `fn transform(x0: I0, x1: I1, …, index: u32, parameters: P) -> R`, and any types, constants and
    /// functions that it needs. It has one argument for each input, and may leave out the last argument or the last
    /// two. `P` has at most 256 bytes, and is read on every run from the builder's
    /// [`parameters`](Transform::parameters).
    ///
    /// `R` is the output's type or, for several outputs, a struct with one member for each. An 8- or 16-bit integer
    /// gets the low bits of its result, a 16-bit float is rounded to nearest, and a struct's padding gets zeros.
    ///
    /// ```
    /// use upsweep_transform::{Array, Error, Gpu, Transformer};
    ///
    /// let gpu = Gpu::open_blocking()?;
    /// let split = Transformer::<(u32, u8), (u16, bool)>::new(&gpu, "
    ///     struct Split { quotient: u32, is_exact: bool }
    ///     fn transform(a: u32, b: u32) -> Split { return Split(a / b, a % b == 0u); }")?;
    /// let (a, b) = (Array::upload(&gpu, &[1000u32, 7])?, Array::upload(&gpu, &[10u8, 2])?);
    /// let (quotients, exact) = (Array::<u16>::zeros(&gpu, 2)?, Array::<bool>::zeros(&gpu, 2)?);
    /// gpu.run(&split.transform((&a, &b), (&quotients, &exact)).plan()?);
    /// assert_eq!(gpu.read_blocking(&quotients)?, [100, 3]);
    /// assert_eq!(gpu.read_blocking(&exact.cast::<u8>())?, [1, 0]);
    /// # Ok::<(), Error>(())
    /// ```
    ///
    /// # Errors
    /// Fails with [`Error::Shader`], which gives the line in `wgsl`, if the function does not compile or its types do
    /// not match. Fails with [`Error::InvalidArgument`] if a type is too large, or does not have 1 or 2 bytes or
    /// a whole number of words, and with [`Error::Limit`] if the device is below wgpu's default compute limits.
    pub fn new<const INPUTS: bool, const OUTPUTS: bool>(
        context: impl Into<Context>,
        wgsl: &str,
    ) -> Result<Self, Error>
    where
        I: Columns<INPUTS>,
        O: Columns<OUTPUTS>,
    {
        transformer(context.into(), I::element_types(), O::element_types(), wgsl)
    }

    /// Describes a transform, which sets element `i` of each output from element `i` of the inputs.
    ///
    /// An array of the wrong type does not compile:
    ///
    /// ```compile_fail,E0277
    /// use upsweep_transform::{Array, Transformer};
    ///
    /// fn mistake(add: &Transformer<(f32, f32), f32>, a: &Array<f32>, b: &Array<i32>) {
    ///     add.transform((a, b), a);
    /// }
    /// ```
    pub fn transform<'a>(
        &'a self,
        input: impl Input<'a, I>,
        output: impl Output<'a, O>,
    ) -> Transform<'a> {
        Transform::new(&self.setup, input.into_columns(), output.into_slices())
    }
}

impl<I, O> Clone for Transformer<I, O> {
    fn clone(&self) -> Self {
        Self { setup: self.setup.clone(), columns: PhantomData }
    }
}

impl<I, O> fmt::Debug for Transformer<I, O> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            formatter,
            "Transformer<{}, {}>",
            std::any::type_name::<I>(),
            std::any::type_name::<O>()
        )
    }
}
