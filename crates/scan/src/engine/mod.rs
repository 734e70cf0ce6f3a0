//! The engine on which scans, reductions, compactions and expansions all run. Its shaders are in `shaders/scan`.
//!
//! Every operation is described by a [`ScanJob`](job::ScanJob): an input, an operator, and three interchangeable
//! [parts](part::KernelPart) that say what value an element stands for, where its flag comes from, and what is
//! stored. A builder fills in a job, and the planner runs it.
//!
//! Each module uses only those above it:
//!
//! | Module | Holds |
//! |---|---|
//! | [`part`] | The trait of the interchangeable parts, and the span of elements that one dispatch binds |
//! | [`layout`] | How the elements of an input or an output are stored |
//! | [`operator`] | The operators on values |
//! | [`items`] | The operator together with its initial value, and with segment flags or run counts |
//! | [`load`], [`store`] | The parts that several products share |
//! | [`setup`], [`source`] | What the builders of scans and reductions borrow, and how they reach their input |
//! | [`job`] | `ScanJob`, and the shader choices and parameters that follow from it |
//! | [`shape`] | How many threads and items each kernel takes |
//! | [`kernel`] | The kernel variants of a job |
//! | [`passes`] | The dispatches of a job, in one pass or in two |
//! | [`axes`] | How a tensor is cut into chunks of rows, for the kernels that work along an axis |

pub(crate) mod axes;
pub(crate) mod items;
pub(crate) mod job;
pub(crate) mod kernel;
pub(crate) mod layout;
pub(crate) mod load;
pub(crate) mod operator;
pub(crate) mod part;
pub(crate) mod passes;
pub(crate) mod setup;
pub(crate) mod shape;
pub(crate) mod source;
pub(crate) mod store;
