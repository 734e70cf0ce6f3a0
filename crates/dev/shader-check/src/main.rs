//! The program behind `cargo xtask validate-shaders`, `show-kernel` and `shader-stats`. It needs no GPU.
//!
//! `catalog` lists the variants that each platform can get, and the options choose what is done with them:
//!
//! | Option | Modules | What they do |
//! |---|---|---|
//! | none | `lower`, `backends`, `traps`, `sharing` | Validate with naga, and refuse what is known to go wrong |
//! | none, `--export` | `tint` | Compile with Chromium's compiler, or export for the browser tests |
//! | `--webkit` | `webkit` | Compile with Safari's compiler |
//! | `--windows`, `--hlsl` | `hlsl`, `windows` | Write HLSL, and compile it with FXC and DXC |
//! | `show-kernel` | `show` | Print one composed kernel |
//! | `shader-stats` | `spirv`, `statistics` | Ask Mesa's compilers for registers and spills |

mod backends;
mod catalog;
mod hlsl;
mod lower;
mod runner;
mod sharing;
mod show;
mod spirv;
mod statistics;
mod tint;
mod traps;
mod webkit;
mod windows;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use catalog::Shader;
use clap::Parser;
use runner::check_all;
use upsweep_kernels::internal::Vendor;
use windows::Compilers;

/// Check every shader variant with naga, and with spirv-val and Tint where installed. Needs no GPU
#[derive(Parser)]
#[command(bin_name = "cargo xtask validate-shaders")]
struct Args {
    #[command(subcommand)]
    command: Option<Command>,
    /// Check only the variants whose entry point, files or constants contain this
    filter: Option<String>,
    /// Do not run Tint, even if it is installed
    #[arg(long)]
    no_tint: bool,
    /// Check nothing, but write the browsers' variants to FILE as JSON
    #[arg(long, value_name = "FILE", group = "instead")]
    export: Option<PathBuf>,
    /// Check nothing, but write DX12's variants to DIR, as NAME.cs_5_1.hlsl for the portable path and
    /// NAME.cs_6_0.hlsl for the tuned one
    #[arg(long, value_name = "DIR", group = "instead")]
    hlsl: Option<PathBuf>,
    /// Check nothing, but write every variant to FILE as a JSON list of [description, WGSL] pairs, with the loops not
    /// unrolled
    #[arg(long, value_name = "FILE", group = "instead")]
    wgsl: Option<PathBuf>,
    /// Compile DX12's variants with Microsoft's FXC and DXC instead, under Wine on Linux
    #[arg(long, group = "instead")]
    windows: bool,
    /// Compile the browsers' variants with the WGSL compiler of Safari instead, which is built on first use
    #[arg(long, group = "instead")]
    webkit: bool,
    /// With --windows: give FXC and DXC only enough variants to see each entry point with all of its WGSL
    #[arg(long, requires = "windows")]
    quick: bool,
    /// With --quick: still give DXC every variant
    #[arg(long, requires = "quick")]
    full_dxc: bool,
    #[command(flatten)]
    tools: Tools,
}

#[derive(clap::Subcommand)]
enum Command {
    #[command(hide = true)]
    ShowKernel(show::Args),
}

// The paths of the tools that xtask has fetched or built. xtask passes these options, and users do not.
#[derive(clap::Args)]
struct Tools {
    #[arg(long, hide = true)]
    hlsl_host: Option<PathBuf>,
    #[arg(long, hide = true)]
    hlsl_cache: Option<PathBuf>,
    #[arg(long, hide = true)]
    wgslc: Option<PathBuf>,
    #[arg(long, hide = true)]
    amd_statistics: Option<PathBuf>,
    #[arg(long, hide = true)]
    intel_statistics: Option<PathBuf>,
}

fn main() -> Result<()> {
    let Args {
        command,
        filter,
        no_tint,
        export,
        hlsl,
        wgsl,
        windows,
        webkit,
        quick,
        full_dxc,
        tools,
    } = Args::parse();
    if let Some(Command::ShowKernel(args)) = command {
        return show::run(&args);
    }
    let matching = |mut shaders: Vec<Shader>| {
        shaders
            .retain(|it| filter.as_ref().is_none_or(|text| it.variant.describe().contains(text)));
        shaders
    };
    let chosen = |shaders| {
        let (shaders, filter) = (matching(shaders), filter.as_deref().unwrap_or_default());
        ensure!(!shaders.is_empty(), "no variant contains `{filter}`");
        Ok(shaders)
    };
    if let Some(file) = export {
        return tint::export(&chosen(catalog::web())?, &file);
    }
    if let Some(file) = wgsl {
        let shaders = chosen([catalog::native(), catalog::web()].concat())?;
        let entry = |it: &Shader| Ok((it.variant.describe(), it.variant.draft()?.source));
        let entries = shaders.iter().map(entry).collect::<Result<Vec<_>>>()?;
        return Ok(std::fs::write(file, serde_json::to_vec(&entries)?)?);
    }
    if let Some(folder) = hlsl {
        return hlsl::export(&chosen(catalog::dx12())?, &folder);
    }
    let amd = tools.amd_statistics.map(|program| (Vendor::Amd, program));
    if let Some((vendor, program)) = amd.or(tools.intel_statistics.map(|it| (Vendor::Intel, it))) {
        let mut shaders = chosen(statistics::shaders_of(vendor))?;
        shaders.retain(|shader| filter.is_some() || shader.is_main());
        return statistics::print(&program, &shaders);
    }
    let faults = if windows {
        let cache = tools.hlsl_cache.context("run this through `cargo xtask`")?;
        let sampled: &[_] = match (quick, full_dxc) {
            (false, _) => &[],
            (true, true) => &[hlsl::Compiler::Fxc],
            (true, false) => &[hlsl::Compiler::Fxc, hlsl::Compiler::Dxc],
        };
        Compilers { host: tools.hlsl_host, cache }.check(&chosen(catalog::dx12())?, sampled)?
    } else if webkit {
        let wgslc = tools.wgslc.context("run this through `cargo xtask`")?;
        let shaders = chosen(catalog::safari())?;
        check_all("WebKit", &shaders, both_forms(|shader| webkit::check(&wgslc, shader)))
    } else {
        // A filter may match only variants that no browser gets, so Tint's list is allowed to be empty.
        check_with_naga(&chosen(catalog::native())?)
            + check_with_tint(!no_tint, || matching(catalog::web()))
    };
    std::process::exit((faults > 0).into())
}

/// Checks `shaders` with naga, and returns the number that failed.
fn check_with_naga(shaders: &[Shader]) -> usize {
    let faults = check_all("naga", shaders, both_forms(|shader| Ok(backends::check(shader)?)));
    if !spirv::has_validator() {
        println!(
            "spirv-val: not run; `cargo xtask test --matrix` runs the one inside Vulkan's validation layer"
        );
    }
    faults
}

/// Checks `shaders` with Tint if it is wanted and installed, and returns the number that failed.
fn check_with_tint(is_wanted: bool, shaders: impl FnOnce() -> Vec<Shader>) -> usize {
    if is_wanted && tint::is_installed() {
        return check_all("Tint", &shaders(), both_forms(tint::check));
    }
    println!("Tint: not run; `cargo xtask test-web` runs the one inside Chromium");
    0
}

/// Returns a check that applies `check` twice: to a shader as it is declared, and with its read-only bindings made
/// writable.
fn both_forms(
    check: impl Fn(&Shader) -> Result<()> + Sync,
) -> impl Fn(&Shader) -> Result<()> + Sync {
    move |shader| {
        check(shader)?;
        check(&shader.widened()?).context("with every binding writable")
    }
}
