//! WGSL as text: where each line came from, how the text splits into tokens, and what a parser finds in it.
//!
//! A shader is joined from many files and from the caller's own code, but a compiler reports errors by their line
//! in the whole. `Composed` keeps the origin of every line, so that an error can name the file and line that
//! someone wrote. Nothing here knows about devices or variants, which are in the module `shader`.

mod constants;
mod declarations;
mod depth;
mod reader;
mod source;
mod tokens;

pub(crate) use declarations::{Declaration, Declarations};
pub(crate) use reader::constants_of;
pub use reader::{Reader, Survey, uses_of, workgroup_memory};
pub use source::Composed;
pub(crate) use source::{Line, PRELUDE, lines_of};
pub use tokens::tokens;
