//! `cargo xtask show-kernel`, which prints one composed kernel.

use std::collections::BTreeSet;
use std::fmt::Write as _;
use std::io::{self, Write as _};

use anyhow::{Context, Result};
use upsweep_kernels::Path;

use crate::catalog::{self, Shader};

/// Print the WGSL of one kernel, with a heading wherever its lines come from another file
#[derive(clap::Args)]
#[command(bin_name = "cargo xtask show-kernel")]
pub(crate) struct Args {
    /// The entry point, such as `onesweep`. Without it, the entry points are listed
    name: Option<String>,
    /// Take only variants whose choices and constants contain each of these. The shortest one is printed
    words: Vec<String>,
    /// Show the tuned path's kernel instead of the portable one
    #[arg(long)]
    tuned: bool,
    /// Unroll the marked loops, as the driver gets them
    #[arg(long)]
    unrolled: bool,
    /// List the matching variants instead of printing one
    #[arg(long)]
    list: bool,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    match io::stdout().write_all(text(args)?.as_bytes()) {
        // A pager or `head` may stop reading.
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => Ok(written?),
    }
}

fn text(args: &Args) -> Result<String> {
    let path = if args.tuned { Path::Tuned } else { Path::Portable };
    let mut shaders = catalog::of_path(path);
    let short_name = |shader: &Shader| shader.variant.entry().trim_start_matches("ups_");
    let names = Vec::from_iter(shaders.iter().map(short_name).collect::<BTreeSet<_>>());
    let Some(name) = args.name.as_deref().map(|name| name.trim_start_matches("ups_")) else {
        return Ok(names.join("\n") + "\n");
    };
    let names = names.join(", ");
    shaders.retain(|shader| short_name(shader) == name);
    shaders.first().with_context(|| format!("no kernel is called `{name}`: use one of {names}"))?;
    shaders.retain(|it| args.words.iter().all(|word| it.variant.describe().contains(word)));
    let length = |shader: &&Shader| shader.variant.draft().map_or(0, |it| it.origins().len());
    let shortest = shaders.iter().min_by_key(length).with_context(|| {
        format!(
            "no variant of `{name}` has all those words: `show-kernel {name} --list` shows them"
        )
    })?;
    if args.list {
        return Ok(shaders.iter().map(|it| it.variant.describe() + "\n").collect());
    }
    annotated(shortest, shaders.len(), args.unrolled)
}

/// Returns the shader's source after a header that lists its choices and its files.
fn annotated(shader: &Shader, matches: usize, is_unrolled: bool) -> Result<String> {
    let variant = &shader.variant;
    let composed = if is_unrolled { variant.compose(false)? } else { variant.draft()? };
    let mut text = format!("// The shortest of {matches} variants: {}\n", variant.describe());
    text += "//\n// Its files:\n";
    let files: BTreeSet<_> = composed.origins().iter().map(|origin| origin.0).collect();
    for file in files.into_iter().filter(|file| file.ends_with(".wgsl")) {
        writeln!(text, "//   shaders/{file}")?;
    }
    let mut current = "";
    for (line, &(file, number)) in composed.source.lines().zip(composed.origins()) {
        if file != current && !line.trim().is_empty() {
            writeln!(text, "\n// ==== {file}:{number} ====")?;
            current = file;
        }
        writeln!(text, "{line}")?;
    }
    Ok(text)
}
