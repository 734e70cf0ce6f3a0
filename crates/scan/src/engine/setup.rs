//! What a scanner knows before it is given any operands.

use upsweep_kernels::Context;
use upsweep_kernels::internal::UserFunction;

use super::layout::Layout;
use super::operator::Operator;
use super::source::ColumnMap;

/// The device, the operator and the optional map of a [`Scanner`](crate::Scanner), without its element type. The
/// builders of scans and of reductions both borrow it.
#[derive(Clone, Debug)]
pub(crate) struct Setup {
    pub(crate) context: Context,
    pub(crate) operator: Operator,
    /// How the input's elements are stored. Without a map, that is how the operator's values are.
    pub(crate) stored: Layout,
    /// The caller's function from an element to a value, if the engine can read a plain array of its elements.
    pub(crate) map: Option<UserFunction>,
    /// The map, in the forms that read any columns.
    pub(crate) column_map: Option<ColumnMap>,
}
