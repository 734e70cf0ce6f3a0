//! The commands, one in each file. A command that only starts a program of the workspace has no file, and is a line
//! in `main.rs`.

pub(crate) mod bench;
pub(crate) mod check_packages;
pub(crate) mod ci;
pub(crate) mod example;
pub(crate) mod lint;
pub(crate) mod npm;
pub(crate) mod public_api;
pub(crate) mod shader_stats;
pub(crate) mod test;
pub(crate) mod test_web;
pub(crate) mod validate_shaders;
pub(crate) mod web;
