//! The error type of this crate.

/// Why an input or a byte range cannot be fitted into the given limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The named parameter is zero.
    #[error("`{0}` must not be zero")]
    Zero(&'static str),
    /// The named quantity does not fit its type or its limit.
    #[error("{0} is too large")]
    Overflow(&'static str),
    /// Not even one workgroup's elements fit into a binding.
    #[error("one workgroup binds {needed} bytes, but a binding holds {limit}")]
    #[non_exhaustive]
    BindingTooSmall {
        /// The bytes that one workgroup may need, including the most that alignment can add.
        needed: u64,
        /// The largest size of a binding, in bytes.
        limit: u64,
    },
}

/// Widens `value`, or fails with the parameter's `name` if it is zero.
pub(crate) fn non_zero(value: impl Into<u64>, name: &'static str) -> Result<u64, Error> {
    Some(value.into()).filter(|&value| value > 0).ok_or(Error::Zero(name))
}
