//! The operator of a reduction or a scan.

/// The operator of a [reduction](crate::Collectives::reduce) or a [scan](crate::Collectives::scan), written in WGSL.
/// It must be associative, but need not be commutative.
#[derive(Clone, Debug)]
pub struct Operator {
    pub(crate) ty: String,
    pub(crate) identity: String,
    pub(crate) combine: String,
}

impl Operator {
    /// Makes an operator on the WGSL type `ty` from two expressions, which may call your kernel's functions.
    ///
    /// `identity` is the value that leaves any other unchanged. `combine` computes the result from two values called
    /// `a` and `b`, of which `a` comes earlier in the tile.
    ///
    /// ```
    /// use upsweep_workgroup::Operator;
    ///
    /// let highest = Operator::new("u32", "0u", "max(a, b)");
    /// // The kernel declares `Box`, `empty_box` and `join`.
    /// let bounds = Operator::new("Box", "empty_box()", "join(a, b)");
    /// ```
    pub fn new(ty: &str, identity: &str, combine: &str) -> Self {
        Self { ty: ty.into(), identity: identity.into(), combine: combine.into() }
    }

    /// Makes the operator `+` on the WGSL type `ty`, which is a scalar, a vector or a matrix.
    pub fn sum(ty: &str) -> Self {
        Self::new(ty, &format!("{ty}()"), "a + b")
    }
}
