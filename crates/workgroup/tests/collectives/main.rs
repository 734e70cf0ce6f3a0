//! Every collective against a plain CPU reference, on both paths.

mod errors;
mod results;
