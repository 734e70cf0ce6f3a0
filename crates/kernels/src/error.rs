//! The one error type that every primitive returns.

/// Why an operation could not be planned or run. The message names the argument at fault, and says how to mend it.
///
/// ```
/// use upsweep_kernels::{Error, Gpu, Slice};
///
/// let gpu = Gpu::open_blocking()?;
/// let numbers = gpu.zeros::<u32>(4)?;
/// let error = Slice::at(numbers.buffer(), 2, 1).read_blocking::<u32>(&gpu, gpu.queue()).unwrap_err();
/// assert!(matches!(error, Error::Misaligned { offset: 2, .. }));
/// assert_eq!(error.to_string(), "`slice` starts at byte 2: use a multiple of 4");
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// An operand's buffer was created without `STORAGE` usage.
    #[error("`{argument}`: create its buffer with `BufferUsages::STORAGE`")]
    MissingUsage {
        /// The name of the operand.
        argument: &'static str,
    },
    /// An operand's byte offset is not a multiple of 4.
    #[error("`{argument}` starts at byte {offset}: use a multiple of 4")]
    Misaligned {
        /// The name of the operand.
        argument: &'static str,
        /// The offset that was given, in bytes.
        offset: u64,
    },
    /// An operand ends past the end of its buffer.
    #[error(
        "`{argument}` ends at byte {end}, but its buffer has {buffer_size}: shorten it or use a larger buffer"
    )]
    OutOfBounds {
        /// The name of the operand.
        argument: &'static str,
        /// The byte offset at which the operand ends, rounded up to a multiple of 4.
        end: u64,
        /// The size of the buffer in bytes.
        buffer_size: u64,
    },
    /// An operand is shorter than the operation needs.
    #[error("`{argument}` has a length of {len}: make it at least {needed}")]
    TooShort {
        /// The name of the operand.
        argument: &'static str,
        /// The operand's length: in elements, or in bytes for scratch.
        len: u64,
        /// The least length that would do.
        needed: u64,
    },
    /// An operand has more elements than the kernels can index.
    #[error("`{argument}` has a length of {len}: split it into parts of at most {max}")]
    TooLong {
        /// The name of the operand.
        argument: &'static str,
        /// The number of elements.
        len: u64,
        /// The most elements that the operation takes.
        max: u64,
    },
    /// Two operands share bytes, and at least one of them is written.
    #[error("`{first}` and `{second}` overlap: give them disjoint ranges")]
    Overlap {
        /// The name of one operand.
        first: &'static str,
        /// The name of the other operand.
        second: &'static str,
    },
    /// Two arrays lie so close together, in a buffer that is written, that their bindings would overlap. A binding
    /// has to start at an aligned offset, which may be before the start of its array.
    #[error(
        "`{first}` and `{second}` are too close to bind: start the later one at a multiple of {alignment} bytes"
    )]
    TooClose {
        /// The name of one operand.
        first: &'static str,
        /// The name of the other operand.
        second: &'static str,
        /// The device's `min_storage_buffer_offset_alignment`.
        alignment: u32,
    },
    /// The operation exceeds one of the device's [`wgpu::Limits`].
    #[error(
        "`{argument}` needs a `{limit}` of {needed}, but the device has {available}: raise that limit"
    )]
    Limit {
        /// The name of the argument that causes the need.
        argument: &'static str,
        /// The name of the field of [`wgpu::Limits`].
        limit: &'static str,
        /// The value that the limit would need.
        needed: u64,
        /// The value that the device has.
        available: u64,
    },
    /// The operation does not take an argument's value, or a combination of options.
    #[error("`{argument}`: {reason}")]
    InvalidArgument {
        /// The name of the argument or the option.
        argument: &'static str,
        /// What is wrong, and how to mend it.
        reason: String,
    },
    /// A tensor has no axes, where the operation needs at least one.
    #[error("`{argument}` has the shape []: give it at least one axis")]
    RankZero {
        /// The name of the tensor.
        argument: &'static str,
    },
    /// Index tuples are too long for the tensor that they index. A tuple holds one index for each axis that it
    /// addresses, and its length is the last dimension of the tensor of indices.
    #[error(
        "`indices` of shape {indices:?} cannot index `data` of shape {data:?}: its last dimension must be at most {max}"
    )]
    IndexDepth {
        /// The shape of the tensor that is indexed.
        data: Vec<usize>,
        /// The shape of the tensor of indices.
        indices: Vec<usize>,
        /// The most indices that a tuple may hold.
        max: usize,
    },
    /// A tensor's shape does not agree with those of the indexed tensor and its indices.
    #[error(
        "`{argument}` has the shape {shape:?}, but with `data` {data:?} and `indices` {indices:?} it must {rule}"
    )]
    ShapeMismatch {
        /// The name of the tensor whose shape is wrong.
        argument: &'static str,
        /// The shape that was given.
        shape: Vec<usize>,
        /// The shape of the tensor that is indexed.
        data: Vec<usize>,
        /// The shape of the tensor of indices.
        indices: Vec<usize>,
        /// The rule that the shape breaks, in words that complete "it must".
        rule: String,
    },
    /// An index lies outside the axis that it addresses. Only a call on host slices can return this error, since
    /// planning does not see the contents of a buffer.
    #[error(
        "index tuple {tuple} has {value} for axis {axis}, whose size is {bound}: keep it in -{bound}..{bound}, or clamp"
    )]
    IndexOutOfRange {
        /// The position of the index tuple among all the tuples, counted from 0.
        tuple: usize,
        /// The axis of the indexed tensor that the index addresses.
        axis: usize,
        /// The index. A negative one counts from the end of the axis.
        value: i64,
        /// The size of the axis.
        bound: usize,
    },
    /// WGSL did not compile, or broke one of Upsweep's rules for a caller's code.
    #[error("{file}:{line}: {message}")]
    Shader {
        /// Where the WGSL came from. For your own source this is its role, such as `operator`, `map` or
        /// `predicate`. Otherwise it names one of Upsweep's shader files, or `prelude` for generated text.
        file: &'static str,
        /// The line in that source, counted from 1.
        line: u32,
        /// What is wrong.
        message: String,
    },
    /// A step of a [`Sequence`](crate::Sequence) could not be planned.
    #[error("step {step} ({label}): {error}")]
    Step {
        /// The number of the step, counted from 0 in the order in which steps were added.
        step: u32,
        /// The step's label, which is the name of its operation unless you gave it another.
        label: String,
        /// What is wrong with the step.
        error: Box<Error>,
    },
    /// No device could be opened, by [`Gpu::open`](crate::Gpu::open) or for a call on host slices.
    #[error("no GPU is available: {reason}")]
    NoDevice {
        /// Why there is no adapter or no device.
        reason: String,
    },
    /// The device could not allocate a buffer or a pipeline.
    #[error("the device is out of memory")]
    OutOfMemory,
    /// The device refused the work. For example, it is lost, its compiler refused a kernel, or a buffer is destroyed
    /// or belongs to another device.
    #[error("the device refused the work: {reason}")]
    Device {
        /// What went wrong, usually in wgpu's own words.
        reason: String,
    },
}

impl Error {
    /// Whether WGSL is at fault, and not an argument.
    pub(crate) fn is_in_shader(&self) -> bool {
        match self {
            Self::Step { error, .. } => error.is_in_shader(),
            error => matches!(error, Self::Shader { .. }),
        }
    }
}

impl From<upsweep_slicing::Error> for Error {
    fn from(error: upsweep_slicing::Error) -> Self {
        match error {
            upsweep_slicing::Error::BindingTooSmall { needed, limit, .. } => Self::Limit {
                argument: "input",
                limit: "max_storage_buffer_binding_size",
                needed,
                available: limit,
            },
            _ => Self::InvalidArgument { argument: "input", reason: error.to_string() },
        }
    }
}

/// Fails with an [`Error::Limit`] about `argument` if it needs more than the device's `limit` makes available.
pub(crate) fn within_limit(
    argument: &'static str,
    limit: &'static str,
    needed: u64,
    available: u64,
) -> Result<(), Error> {
    if needed > available {
        return Err(Error::Limit { argument, limit, needed, available });
    }
    Ok(())
}

/// Makes an [`Error::Device`], usually from one of wgpu's errors.
pub(crate) fn refused(reason: impl ToString) -> Error {
    Error::Device { reason: reason.to_string().trim().to_owned() }
}
