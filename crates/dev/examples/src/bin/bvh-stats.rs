//! Reports the quality and the faults of a tree in a file.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Result, ensure};
use clap::Parser;
use upsweep_bvh_stats::{Format, NodeLayout, blocking};
use upsweep_examples::{exit, read_file, tree_report};

/// Reports the quality and the faults of a tree, and fails if it has a fault.
#[derive(Parser)]
#[command(bin_name = "cargo xtask bvh-stats")]
struct Options {
    /// A QBVH6 tree with a Level Zero or GRL header
    file: PathBuf,
    /// The tree has spatial splits, so a leaf outside its parent's box is no fault
    #[arg(long)]
    presplit: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// The file is an array of 32-byte binary nodes
    #[arg(long)]
    binary: bool,
    /// The file is an array of tinybvh's 32-byte nodes
    #[arg(long, conflicts_with = "binary")]
    tinybvh: bool,
    /// The leaves should name each of this many primitives once
    #[arg(long, value_name = "COUNT")]
    primitives: Option<u32>,
    /// The root's offset in bytes, in place of the header's
    #[arg(long, value_name = "OFFSET")]
    root: Option<u64>,
    /// The most levels to walk
    #[arg(long, value_name = "LEVELS", default_value_t = Format::DEFAULT_DEPTH_LIMIT)]
    depth_limit: u32,
}

fn run(options: Options) -> Result<()> {
    let mut format = if options.binary { Format::binary() } else { Format::qbvh6() };
    format = if options.tinybvh { Format::binary_as(NodeLayout::TINYBVH) } else { format };
    format = options.primitives.map_or(format, |count| format.primitives(count));
    format = options.root.map_or(format, |offset| format.root(offset));
    format = if options.presplit { format.spatial_splits() } else { format };
    let (name, bytes) = (options.file.display(), read_file(&options.file)?);
    let spare = bytes.len() as u64 % format.block_size();
    if spare > 0 {
        eprintln!("warning: {name} ends {spare} bytes into a block, so it may be truncated");
    }
    let report = blocking::inspect(format.depth_limit(options.depth_limit), &bytes)?;
    if options.json {
        println!("{}", tree_report::json(&report));
    } else {
        print!("{}", tree_report::text(&report));
    }
    ensure!(report.is_sound(), "the tree in {name} is faulty");
    Ok(())
}

fn main() -> ExitCode {
    exit(run(Options::parse()))
}
