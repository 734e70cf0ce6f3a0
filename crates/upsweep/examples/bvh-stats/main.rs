//! Reads a bounding volume hierarchy from a file, and reports its quality and its faults.
//!
//! ```sh
//! cargo run --example bvh-stats -- FILE [--json]
//! ```
//!
//! The options describe the file as a `Format`. `blocking::inspect` then opens a device, uploads the tree and walks
//! it on the GPU. `report.rs` prints the result.

#[path = "../common"]
mod common {
    pub(crate) mod cli;
}
mod report;
#[cfg(test)]
mod tests;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Parser;
use upsweep::bvh_stats::{Format, NodeLayout, blocking};

use crate::common::cli::{exit_code, read_file};

/// Reports the quality and the faults of a tree, and fails if it has a fault.
#[derive(Parser)]
struct Options {
    /// The tree; by default it is read as QBVH6, with a Level Zero or GRL header
    file: PathBuf,
    /// The tree has spatial splits, so a leaf outside its parent's box is not a fault
    #[arg(long)]
    presplit: bool,
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
    /// The file is an array of 32-byte binary nodes
    #[arg(long)]
    binary: bool,
    /// The file is an array of tinybvh's 32-byte nodes
    #[arg(long, conflicts_with = "binary")]
    tinybvh: bool,
    /// Check that the leaves refer to each of this many primitives exactly once
    #[arg(long, value_name = "COUNT")]
    primitives: Option<u32>,
    /// The root node's offset in bytes, which overrides the one in the header
    #[arg(long, value_name = "OFFSET")]
    root: Option<u64>,
    /// Walk at most this many levels of the tree
    #[arg(long, value_name = "LEVELS", default_value_t = Format::DEFAULT_DEPTH_LIMIT)]
    depth_limit: u32,
}

fn run(options: Options) -> Result<()> {
    let mut format = match (options.binary, options.tinybvh) {
        (_, true) => Format::binary_as(NodeLayout::TINYBVH),
        (true, _) => Format::binary(),
        _ => Format::qbvh6(),
    };
    if let Some(count) = options.primitives {
        format = format.primitives(count);
    }
    if let Some(offset) = options.root {
        format = format.root(offset);
    }
    if options.presplit {
        format = format.spatial_splits();
    }

    let (name, bytes) = (options.file.display(), read_file(&options.file)?);
    let extra_bytes = bytes.len() as u64 % format.block_size();
    if extra_bytes > 0 {
        eprintln!("warning: {name} ends {extra_bytes} bytes into a block, so it may be truncated");
    }
    let report = blocking::inspect(format.depth_limit(options.depth_limit), &bytes)?;
    if options.json {
        println!("{}", report::json(&report));
    } else {
        print!("{}", report::text(&report));
    }
    ensure!(report.is_sound(), "the tree in {name} is faulty");
    Ok(())
}

fn main() -> ExitCode {
    exit_code(run(Options::parse()))
}
