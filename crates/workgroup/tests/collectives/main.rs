//! Tests every collective against a plain CPU reference on both paths, and tests the errors.

mod errors;
mod results;
