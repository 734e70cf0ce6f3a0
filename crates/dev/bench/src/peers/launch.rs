//! Finds, builds and starts each peer.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Result, ensure};

use super::process::Process;
use crate::figure::Implementation;

/// The result of starting a peer. A peer that is not installed is absent, which is not an error.
pub(super) enum Launch {
    Running { process: Process, version: String },
    Absent { reason: String },
}

fn absent(reason: &str) -> Result<Launch> {
    Ok(Launch::Absent { reason: reason.to_owned() })
}

/// Starts `peer` in `folder`, where it finds its operands.
pub(super) fn launch(peer: Implementation, folder: &Path, is_nvidia: bool) -> Result<Launch> {
    let mut command = match peer {
        Implementation::Cub | Implementation::Torch if !is_nvidia => {
            return absent("it would not run on this adapter");
        }
        Implementation::Cub => {
            if let Some(program) = beside_this_program("upsweep-bench-cub")? {
                Command::new(program)
            } else if let Some(nvcc) = installed(&["nvcc", "/usr/local/cuda/bin/nvcc"]) {
                Command::new(build_cub(nvcc, folder)?)
            } else {
                return absent(
                    "nvcc is not installed, and `upsweep-bench-cub` is not beside this program",
                );
            }
        }
        Implementation::Torch => match installed(&["python3", "python"]) {
            Some(python) => {
                let mut command = Command::new(python);
                command.args(["-c", include_str!("torch_peer.py")]);
                command
            }
            None => return absent("Python is not installed"),
        },
        _ => {
            let Some(program) = beside_this_program("upsweep-bench-peers")? else {
                return absent("`upsweep-bench-peers` is not beside this program");
            };
            let mut command = Command::new(program);
            command.arg(peer.to_string());
            command
        }
    };
    let process = Process::spawn(command.current_dir(folder), &folder.join(format!("{peer}.log")))?;
    let greeting = process.reply()?;
    match greeting.strip_prefix("absent: ") {
        Some(reason) => absent(reason),
        None => Ok(Launch::Running { process, version: greeting }),
    }
}

/// Returns the path of the program `name`, if it lies in the benchmark's own folder.
fn beside_this_program(name: &str) -> Result<Option<PathBuf>> {
    let program = env::current_exe()?.with_file_name(format!("{name}{}", env::consts::EXE_SUFFIX));
    Ok(program.exists().then_some(program))
}

/// Returns the first of `programs` that can be run.
fn installed(programs: &[&'static str]) -> Option<&'static str> {
    programs.iter().copied().find(|program| {
        Command::new(program).arg("--version").output().is_ok_and(|output| output.status.success())
    })
}

/// Compiles `cub.cu` in `folder`, unless that has been done, and returns the program's path. The CUB is the one
/// that comes with nvcc, unless the environment variable `NVCC_PREPEND_FLAGS` has `-I` and the folder of another.
fn build_cub(nvcc: &str, folder: &Path) -> Result<PathBuf> {
    let program = folder.join(format!("cub{}", env::consts::EXE_SUFFIX));
    if !program.exists() {
        fs::write(folder.join("cub.cu"), include_str!("cub.cu"))?;
        let output = Command::new(nvcc)
            .args(["-O3", "-std=c++17", "-arch=native", "cub.cu", "-o"])
            .arg(&program)
            .current_dir(folder)
            .output()?;
        ensure!(output.status.success(), "nvcc: {}", String::from_utf8_lossy(&output.stderr));
    }
    Ok(program)
}
