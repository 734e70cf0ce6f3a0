//! Compiles HLSL with Microsoft's FXC and DXC, which refuse some of what naga writes. They are slow, so a source that
//! has compiled once is recorded by its hash, and is not compiled again.

use std::collections::HashSet;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use crate::catalog::Shader;
use crate::hlsl::{self, Compiler};
use crate::lower::with_lowered;
use crate::runner::check_all;

/// The compilers, and a record of the sources that they have passed.
pub(crate) struct Compilers {
    /// The program that loads the compilers under Wine. Without it, `fxc` and `dxc` are taken from the `PATH`.
    pub(crate) host: Option<PathBuf>,
    /// A folder with a file for each source that has compiled, which holds the seconds that it took.
    pub(crate) cache: PathBuf,
}

impl Compilers {
    /// Compiles `shaders`, and returns the number of failures.
    ///
    /// DXC gets every shader, and FXC gets the portable ones. Each compiler also gets a [`sample`] of its shaders
    /// with every binding writable, which is the harder form to pass. The compilers in `sampled` get only that sample.
    pub(crate) fn check(&self, shaders: &[Shader], sampled: &[Compiler]) -> Result<usize> {
        fs::create_dir_all(&self.cache)?;
        let portable = shaders.iter().filter(|shader| Compiler::of(shader) == Compiler::Fxc);
        let portable: Vec<_> = portable.cloned().collect();
        let mut failed = 0;
        for (compiler, shaders) in [(Compiler::Dxc, shaders), (Compiler::Fxc, &portable)] {
            let is_sample_enough = sampled.contains(&compiler);
            let mut chosen = if is_sample_enough { Vec::new() } else { shaders.to_vec() };
            for shader in sample(shaders)? {
                chosen.push(shader.widened()?);
            }
            failed += self.check_with(compiler, &chosen);
        }
        Ok(failed)
    }

    /// Compiles `shaders` with one compiler, prints the slowest, and returns the number of failures.
    fn check_with(&self, compiler: Compiler, shaders: &[Shader]) -> usize {
        let times = Mutex::new(Vec::new());
        let failed = check_all(&format!("{compiler:?}").to_uppercase(), shaders, |shader| {
            let seconds = self.compile(compiler, shader)?;
            times.lock().expect("no panic under the lock").push((seconds, shader.clone()));
            Ok(())
        });
        let mut times = times.into_inner().expect("no panic under the lock");
        times.sort_by(|a, b| b.0.total_cmp(&a.0));
        let main = times.iter().find(|(_, shader)| shader.is_main());
        for (what, slowest) in [("kernel of all", times.first()), ("main kernel", main)] {
            if let Some((seconds, shader)) = slowest {
                println!("  slowest {what}: {seconds:.1} s, {}", shader.summary());
            }
        }
        failed
    }

    /// Compiles `shader` unless the same source has compiled before, and returns the seconds that compiling took.
    fn compile(&self, compiler: Compiler, shader: &Shader) -> Result<f32> {
        let source = with_lowered(shader, |lowered| hlsl::write(lowered, compiler))?;
        let mut hasher = DefaultHasher::new();
        (&self.host, compiler, &source).hash(&mut hasher);
        let receipt = self.cache.join(format!("{:016x}", hasher.finish()));
        if let Some(seconds) = fs::read_to_string(&receipt).ok().and_then(|it| it.parse().ok()) {
            return Ok(seconds);
        }
        let folder = tempfile::tempdir()?;
        fs::write(folder.path().join(SOURCE), &source)?;
        let entry = source.lines().next().unwrap_or_default().trim_start_matches('/');
        let mut command = command(self.host.as_deref(), compiler, entry);
        let started = Instant::now();
        let output = command.current_dir(&folder).output();
        let output = output.with_context(|| format!("cannot start {:?}", command.get_program()))?;
        let printed = String::from_utf8_lossy(&output.stderr);
        let errors: Vec<_> = printed.lines().filter(|line| !line.contains("warning")).collect();
        ensure!(output.status.success(), "{} ({})", errors.join("\n  "), output.status);
        let seconds = started.elapsed().as_secs_f32();
        fs::write(receipt, seconds.to_string())?;
        Ok(seconds)
    }
}

const SOURCE: &str = "shader.hlsl";

/// Returns the command that compiles [`SOURCE`] with the flags that wgpu uses in release builds.
fn command(host: Option<&Path>, compiler: Compiler, entry: &str) -> Command {
    let (program, flags) = match (host, compiler) {
        (Some(host), _) => {
            let mut wine = Command::new("wine");
            wine.arg(host).args([compiler.target(), entry, SOURCE]);
            return wine;
        }
        (None, Compiler::Fxc) => ("fxc", "-nologo"),
        (None, Compiler::Dxc) => ("dxc", "-HV 2018 -no-warnings"),
    };
    let mut command = Command::new(program);
    command.args(flags.split(' '));
    command.args(["-Ges", "-T", compiler.target(), "-E", entry, "-Fo", "shader.out", SOURCE]);
    command
}

/// Returns enough of `shaders` that each entry point appears with every line of WGSL that it is ever composed with.
/// So the sample has every imported file and every branch of an `#if`. It is taken for each entry point separately,
/// because FXC skips the code that an entry point does not reach.
fn sample(shaders: &[Shader]) -> Result<Vec<Shader>> {
    let (mut seen, mut sample) = (HashSet::new(), Vec::new());
    for shader in shaders {
        let (seen_before, draft) = (seen.len(), shader.variant.draft()?);
        // The other lines are generated, or are a user's code.
        let lines = draft.origins().iter().filter(|(file, _)| file.ends_with(".wgsl"));
        seen.extend(lines.map(|&line| (shader.variant.entry(), line)));
        if seen.len() > seen_before {
            sample.push(shader.clone());
        }
    }
    Ok(sample)
}
