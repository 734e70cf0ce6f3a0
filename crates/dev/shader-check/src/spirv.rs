//! Writes SPIR-V, and hands it to Khronos's validator. naga can write invalid SPIR-V for valid WGSL,
//! such as where an `alias` of an array meets the same array spelled out.

use std::io::{self, Write};
use std::process::{Command, Stdio};
use std::sync::LazyLock;

use naga::back::spv;
use naga::proc::{BoundsCheckPolicies, BoundsCheckPolicy};

use crate::lower::{Fault, Lowered, fault};

/// Returns the SPIR-V that wgpu gives to a Vulkan driver that checks the bounds of buffers by itself.
pub(crate) fn write(lowered: &Lowered) -> Result<Vec<u32>, Fault> {
    use BoundsCheckPolicy::{Restrict, Unchecked};
    let index = if lowered.is_checked { Restrict } else { Unchecked };
    let options = spv::Options {
        lang_version: (1, 3),
        // The debug flag keeps names, which makes the validator's messages readable.
        flags: spv::WriterFlags::DEBUG,
        bounds_check_policies: BoundsCheckPolicies { index, ..Default::default() },
        zero_initialize_workgroup_memory: spv::ZeroInitializeWorkgroupMemoryMode::None,
        force_loop_bounding: lowered.is_checked,
        emit_int_div_checks: lowered.is_checked,
        ..Default::default()
    };
    let words = spv::write_vec(&lowered.module, &lowered.info, &options, None);
    words.map_err(|error| fault("SPIR-V", &error))
}

/// Whether there is a `spirv-val` on the `PATH`.
pub(crate) fn has_validator() -> bool {
    static FOUND: LazyLock<bool> =
        LazyLock::new(|| Command::new("spirv-val").arg("--version").output().is_ok());
    *FOUND
}

/// Runs `spirv-val` on a module.
pub(crate) fn validate(words: &[u32]) -> io::Result<()> {
    // The target is plain SPIR-V, because Vulkan's rules refuse the layout decorations that naga puts on workgroup
    // arrays.
    let mut validator = Command::new("spirv-val");
    validator.args(["--target-env", "spv1.6", "-"]).stdin(Stdio::piped()).stderr(Stdio::piped());
    let mut validator = validator.spawn()?;
    let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    validator.stdin.take().expect("a pipe").write_all(&bytes)?;
    let output = validator.wait_with_output()?;
    match output.status.success() {
        true => Ok(()),
        false => Err(io::Error::other(String::from_utf8_lossy(&output.stderr).trim().to_owned())),
    }
}
