//! The examples against the CPU, and their file readers.

mod obj;
mod tree_report;
