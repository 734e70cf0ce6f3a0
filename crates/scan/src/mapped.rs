//! Scans and reductions of what a caller's WGSL makes of each element.

use std::marker::PhantomData;

use bytemuck::Pod;
use upsweep_kernels::internal::{ElementType, UserFunction, profile_of};
use upsweep_kernels::{Error, Slice};

use crate::array::Layout;
use crate::element::Call;
use crate::{Reduce, Scan, Scanner};

/// A [`Scanner`] of `T` whose input is of `E`; see [`Scanner::map`].
#[derive(Clone, Debug)]
pub struct Mapped<E, T> {
    scanner: Scanner<T>,
    element: PhantomData<fn(E) -> E>,
}

impl<T: Pod> Scanner<T> {
    /// The same operator on what `wgsl` makes of each stored `E`, with no array in between.
    ///
    /// `wgsl` defines `fn map(x: E, index: u32, parameters: P) -> T`, which may leave out the last
    /// argument or the last two. It also defines every type, constant and function that it uses, and
    /// their names may be those of the operator's. `index` counts from the start of the input. `P` has at
    /// most 256 bytes, and is read on every run from the buffer given to the builder's `parameters`.
    ///
    /// `E` has at most 1,024 bytes of `u32`, `i32` and `f32`. In the WGSL an [`F16`](crate::F16) or a
    /// [`Bf16`](crate::Bf16) is an `f32`, and a number of 64 bits is a `vec2u`, low word first.
    ///
    /// ```
    /// # use upsweep_scan::{Op, Scanner, Slice};
    /// # let gpu = upsweep_testkit::tuned();
    /// let counter = Scanner::<u32>::new(&gpu.device, Op::Sum)?.map::<f32>(
    ///     "fn map(depth: f32, index: u32, limit: f32) -> u32 { return u32(depth < limit); }",
    /// )?;
    /// let (depths, limit) = (gpu.buffer(&[0.5f32, 8.0, 2.0]), gpu.buffer(&[3f32]));
    /// let near = gpu.buffer(&[0u32]);
    /// let reduce = counter.reduce(Slice::new(&depths, 3), Slice::new(&near, 1));
    /// gpu.run(&reduce.parameters(Slice::new(&limit, 1)).plan()?);
    /// assert_eq!(gpu.read::<u32>(&near), [2]);
    /// # Ok::<(), upsweep_scan::Error>(())
    /// ```
    ///
    /// # Errors
    /// [`Error::Shader`], with the line in `wgsl`, if it does not compile or its types do not match.
    /// [`Error::InvalidArgument`] if `E` is too large or not a whole number of words.
    pub fn map<E: Pod>(&self, wgsl: &str) -> Result<Mapped<E, T>, Error> {
        Ok(Mapped { scanner: self.mapping(ElementType::of::<E>(), wgsl)?, element: PhantomData })
    }

    pub(crate) fn mapping(&self, element: ElementType, wgsl: &str) -> Result<Self, Error> {
        let stored = Layout::of("E", element)?;
        let argument = Call::argument("E", element, stored)?;
        let map = UserFunction::new(
            profile_of(&self.context).reader,
            "map",
            wgsl,
            argument,
            self.operator.wanted(),
        )?;
        Ok(Self { stored, map: Some(map), ..self.clone() })
    }
}

impl<E, T: Pod> Mapped<E, T> {
    /// See [`Scanner::exclusive`]. It needs an [`output`](Scan::output) unless `E` and `T` are stored alike.
    pub fn exclusive<'a>(&'a self, input: Slice<'a>) -> Scan<'a, T> {
        self.scanner.exclusive(input)
    }

    /// See [`Scanner::inclusive`], and [`exclusive`](Self::exclusive) for the output.
    pub fn inclusive<'a>(&'a self, input: Slice<'a>) -> Scan<'a, T> {
        self.scanner.inclusive(input)
    }

    /// See [`Scanner::reduce`].
    pub fn reduce<'a>(&'a self, input: Slice<'a>, total: Slice<'a>) -> Reduce<'a, T> {
        self.scanner.reduce(input, total)
    }
}
