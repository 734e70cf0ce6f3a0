//! What an operation does, apart from where its operands lie.

/// How an update meets the value in its cell.
///
/// Integers wrap. Floats round to nearest even and keep their subnormals. For `bool`, `Add` and
/// `Max` are *or*, and `Mul` and `Min` are *and*.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reduction {
    /// The update replaces the value. Among duplicate tuples, each element takes the value of any
    /// one of them; in the ordered and repeatable modes the last tuple wins as a whole.
    #[default]
    None,
    /// The sum.
    #[doc(alias = "Sum")]
    Add,
    /// The product.
    #[doc(alias = "Product")]
    Mul,
    /// The least. A NaN on either side gives NaN, and -0 is less than +0.
    Min,
    /// The greatest, with NaN and zeros as for `Min`.
    Max,
    /// The sum over the number of its terms, the original value being one of them unless the scatter is
    /// [`from_identity`](crate::Scatter::from_identity). Integers and [`F16`](crate::F16) are summed exactly, in
    /// every mode, so only the mean is rounded: down for integers, and to nearest for `F16`. For `f32` and
    /// `f64` the sum is that of `Add`. Not for `bool`.
    Mean,
}

/// How much of the serial order a scatter keeps. Each keeps the promises of those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Mode {
    #[default]
    Unordered,
    Repeatable,
    Ordered,
}

/// The options of a scatter of host slices. A [`Reduction`] converts into them.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct ScatterOptions {
    pub(crate) reduction: Reduction,
    pub(crate) mode: Mode,
    pub(crate) resets: bool,
    pub(crate) clamps: bool,
    pub(crate) axis: Option<isize>,
}

impl ScatterOptions {
    /// The unordered mode, in which a bad index is an error.
    pub fn new(reduction: Reduction) -> Self {
        Self { reduction, ..Self::default() }
    }

    /// As [`Scatter::ordered`](crate::Scatter::ordered).
    #[cfg(feature = "ordered")]
    pub fn ordered(self) -> Self {
        Self { mode: Mode::Ordered, ..self }
    }

    /// As [`Scatter::repeatable`](crate::Scatter::repeatable).
    #[cfg(feature = "ordered")]
    pub fn repeatable(self) -> Self {
        Self { mode: self.mode.max(Mode::Repeatable), ..self }
    }

    /// As [`Scatter::elements`](crate::Scatter::elements).
    pub fn elements(self, axis: isize) -> Self {
        Self { axis: Some(axis), ..self }
    }

    /// As [`Scatter::from_identity`](crate::Scatter::from_identity).
    pub fn from_identity(self) -> Self {
        Self { resets: true, ..self }
    }

    /// As [`Scatter::clamp`](crate::Scatter::clamp): a bad index is no error.
    pub fn clamp(self) -> Self {
        Self { clamps: true, ..self }
    }
}

impl From<Reduction> for ScatterOptions {
    fn from(reduction: Reduction) -> Self {
        Self::new(reduction)
    }
}

/// The options of a gather of host slices.
#[derive(Clone, Copy, Debug, Default)]
#[must_use]
pub struct GatherOptions {
    pub(crate) batch_dims: usize,
    pub(crate) clamps: bool,
    pub(crate) axis: Option<isize>,
}

impl GatherOptions {
    /// No batch axes, and a bad index is an error.
    pub fn new() -> Self {
        Self::default()
    }

    /// As [`Gather::batch_dims`](crate::Gather::batch_dims).
    pub fn batch_dims(self, batch_dims: usize) -> Self {
        Self { batch_dims, ..self }
    }

    /// As [`Gather::elements`](crate::Gather::elements).
    pub fn elements(self, axis: isize) -> Self {
        Self { axis: Some(axis), ..self }
    }

    /// As [`Gather::clamp`](crate::Gather::clamp): a bad index is no error.
    pub fn clamp(self) -> Self {
        Self { clamps: true, ..self }
    }
}
