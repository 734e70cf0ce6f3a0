//! What a reduction or a scan combines with.

/// An associative operator, which need not commute.
#[derive(Clone, Debug)]
pub struct Operator {
    pub(crate) ty: String,
    pub(crate) identity: String,
    pub(crate) combine: String,
}

impl Operator {
    /// One on the type `ty`, from two WGSL expressions that may call the kernel's own functions.
    /// `combine` is of `a` and `b`, where `a` is the earlier.
    ///
    /// ```
    /// # use upsweep_workgroup::Operator;
    /// let highest = Operator::new("u32", "0u", "max(a, b)");
    /// let bounds = Operator::new("Box", "empty_box()", "join(a, b)");
    /// ```
    pub fn new(ty: &str, identity: &str, combine: &str) -> Self {
        Self { ty: ty.into(), identity: identity.into(), combine: combine.into() }
    }

    /// `+` on a scalar, a vector or a matrix.
    pub fn sum(ty: &str) -> Self {
        Self::new(ty, &format!("{ty}()"), "a + b")
    }
}
