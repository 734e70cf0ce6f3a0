//! Reductions, and the options of the calls on host slices. The builders have a method for each of these options.

/// How a scatter combines an update with the value in its cell.
///
/// Integers wrap. Floats round to nearest even and keep their subnormals. For `bool`, `Add` and `Max` are *or*, and
/// `Mul` and `Min` are *and*.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Reduction {
    /// The update replaces the value. If several tuples pick one row, each cell takes its value from any one of
    /// them. In the ordered and repeatable modes, the last tuple gives the whole row.
    #[default]
    None,
    /// The sum of the value and the updates.
    #[doc(alias = "Sum")]
    Add,
    /// The product of the value and the updates.
    #[doc(alias = "Product")]
    Mul,
    /// The minimum of the value and the updates. Any NaN makes the result NaN, and -0 is less than +0.
    Min,
    /// The maximum of the value and the updates. Any NaN makes the result NaN, and +0 is greater than -0.
    Max,
    /// The mean of the value and the updates, or of the updates alone with
    /// [`from_identity`](crate::Scatter::from_identity).
    ///
    /// Integers, [`F16`](crate::F16) and [`Bf16`](crate::Bf16) are summed exactly in every mode, so only the mean is
    /// rounded: down for integers, and to nearest for floats. `f32` and `f64` are summed as by `Add`, and then divided.
    /// `bool` has no mean.
    Mean,
}

/// How closely a scatter follows a serial loop over the tuples. Each mode keeps the promises of those before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Mode {
    /// Updates are applied in any order and grouping.
    #[default]
    Unordered,
    /// The result has the same bits on every run.
    Repeatable,
    /// The result has the bits of the serial loop.
    Ordered,
}

/// The options of a scatter of host slices. A bare [`Reduction`] can be passed in their place.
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
    /// Returns the options of an unordered scatter with `reduction`, in which an index out of range is an error.
    pub fn new(reduction: Reduction) -> Self {
        Self { reduction, ..Self::default() }
    }

    /// Gives the result of applying the updates one after another. See
    /// [`Scatter::ordered`](crate::Scatter::ordered).
    #[cfg(feature = "ordered")]
    pub fn ordered(self) -> Self {
        Self { mode: Mode::Ordered, ..self }
    }

    /// Gives the same bits on every run. See [`Scatter::repeatable`](crate::Scatter::repeatable).
    #[cfg(feature = "ordered")]
    pub fn repeatable(self) -> Self {
        Self { mode: self.mode.max(Mode::Repeatable), ..self }
    }

    /// Switches to ScatterElements along `axis`. See [`Scatter::elements`](crate::Scatter::elements).
    pub fn elements(self, axis: isize) -> Self {
        Self { axis: Some(axis), ..self }
    }

    /// Leaves the original value out of every cell that gets an update. See
    /// [`Scatter::from_identity`](crate::Scatter::from_identity).
    pub fn from_identity(self) -> Self {
        Self { resets: true, ..self }
    }

    /// Moves an index that is out of range to the nearer end of its axis, instead of failing.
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
    /// Returns the options of a gather without batch axes, in which an index out of range is an error.
    pub fn new() -> Self {
        Self::default()
    }

    /// Treats the first `batch_dims` axes as batch axes. See [`Gather::batch_dims`](crate::Gather::batch_dims).
    pub fn batch_dims(self, batch_dims: usize) -> Self {
        Self { batch_dims, ..self }
    }

    /// Switches to GatherElements along `axis`. See [`Gather::elements`](crate::Gather::elements).
    pub fn elements(self, axis: isize) -> Self {
        Self { axis: Some(axis), ..self }
    }

    /// Moves an index that is out of range to the nearer end of its axis, instead of failing.
    pub fn clamp(self) -> Self {
        Self { clamps: true, ..self }
    }
}
