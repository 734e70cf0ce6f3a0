//! The one error type of every primitive.

/// Why an operation could not be planned or run. The message names the argument and the remedy.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message shows what its fields mean")]
pub enum Error {
    /// A buffer was created without `STORAGE` usage.
    #[error("`{argument}`: create its buffer with `BufferUsages::STORAGE`")]
    MissingUsage { argument: &'static str },
    /// A byte offset is not a multiple of 4.
    #[error("`{argument}` starts at byte {offset}: use a multiple of 4")]
    Misaligned { argument: &'static str, offset: u64 },
    /// A slice ends past its buffer.
    #[error(
        "`{argument}` ends at byte {end}, but its buffer has {buffer_size}: shorten it or use a larger buffer"
    )]
    OutOfBounds { argument: &'static str, end: u64, buffer_size: u64 },
    /// A slice is shorter than the operation needs.
    #[error("`{argument}` has a length of {len}: make it at least {needed}")]
    TooShort { argument: &'static str, len: u64, needed: u64 },
    /// An operation has more elements than Upsweep can count.
    #[error("`{argument}` has a length of {len}: split it into parts of at most {max}")]
    TooLong { argument: &'static str, len: u64, max: u64 },
    /// Two operands share bytes, and one of them is written.
    #[error("`{first}` and `{second}` overlap: give them disjoint ranges")]
    Overlap { first: &'static str, second: &'static str },
    /// Two arrays in one buffer cannot be bound apart from each other.
    #[error(
        "`{first}` and `{second}` are too close to bind: start the later one at a multiple of {alignment} bytes"
    )]
    TooClose { first: &'static str, second: &'static str, alignment: u32 },
    /// The operation needs more than one of the device's [`wgpu::Limits`] allows.
    #[error(
        "`{argument}` needs a `{limit}` of {needed}, but the device has {available}: raise that limit"
    )]
    Limit { argument: &'static str, limit: &'static str, needed: u64, available: u64 },
    /// An argument has a value, or a company of options, that the operation does not take.
    #[error("`{argument}`: {reason}")]
    InvalidArgument { argument: &'static str, reason: String },
    /// A tensor has no axes.
    #[error("`{argument}` has the shape []: give it at least one axis")]
    RankZero { argument: &'static str },
    /// Index tuples are longer than the data has axes to index.
    #[error(
        "`indices` of shape {indices:?} cannot index `data` of shape {data:?}: its last dimension must be at most {max}"
    )]
    IndexDepth { data: Vec<usize>, indices: Vec<usize>, max: usize },
    /// A tensor's shape does not follow from the others'.
    #[error(
        "`{argument}` has the shape {shape:?}, but with `data` {data:?} and `indices` {indices:?} it must {rule}"
    )]
    ShapeMismatch {
        argument: &'static str,
        shape: Vec<usize>,
        data: Vec<usize>,
        indices: Vec<usize>,
        rule: String,
    },
    /// A host-slice call met a bad index. `tuple` counts from 0, and `axis` is the data's.
    #[error(
        "index tuple {tuple} has {value} for axis {axis}, whose size is {bound}: keep it in -{bound}..{bound}, or clamp"
    )]
    IndexOutOfRange { tuple: usize, axis: usize, value: i64, bound: usize },
    /// WGSL did not compile. `file` is `operator`, `map` or `predicate` for the caller's own source.
    #[error("{file}:{line}: {message}")]
    Shader { file: &'static str, line: u32, message: String },
    /// A host-slice call found no GPU.
    #[error("no GPU is available: {reason}")]
    NoDevice { reason: String },
    /// The device could not allocate a buffer.
    #[error("the device is out of memory")]
    OutOfMemory,
    /// wgpu refused the work: the device is lost, or a buffer is destroyed or another device's.
    #[error("the device refused the work: {reason}")]
    Device { reason: String },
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
