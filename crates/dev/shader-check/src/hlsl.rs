//! Writes HLSL as wgpu's DX12 backend does.

use std::fs;
use std::path::Path;

use anyhow::Result;
use naga::back::hlsl::{self, BindTarget, ShaderModel};
use naga::{AddressSpace, StorageAccess};

use crate::catalog::Shader;
use crate::lower::{Fault, Lowered, fault, with_lowered};

/// One of Microsoft's compilers. wgpu takes DXC if the application ships it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Compiler {
    Fxc,
    Dxc,
}

impl Compiler {
    /// Returns the oldest compiler that may be given `shader`. FXC has no subgroups, so it gets only the portable
    /// path.
    pub(crate) fn of(shader: &Shader) -> Self {
        if shader.profile.path == upsweep_kernels::Path::Portable { Self::Fxc } else { Self::Dxc }
    }

    /// Returns the shader model to compile for, as the compiler's option spells it.
    pub(crate) fn target(self) -> &'static str {
        match self {
            Self::Fxc => "cs_5_1",
            Self::Dxc => "cs_6_0",
        }
    }
}

/// Returns the shader as HLSL for `compiler`. The first line is `//ENTRY_POINT`, because naga may rename the entry
/// point.
pub(crate) fn write(lowered: &Lowered, compiler: Compiler) -> Result<String, Fault> {
    // Registers are numbered from zero within each kind: uniform, read-only and writable.
    let mut taken = [0; 3];
    let mut next_register = |kind: usize| {
        taken[kind] += 1;
        BindTarget { register: taken[kind] - 1, ..Default::default() }
    };
    let globals = lowered.module.global_variables.iter();
    let mut bound: Vec<_> = globals.filter_map(|(_, it)| Some((it.binding?, it.space))).collect();
    bound.sort_by_key(|(binding, _)| binding.binding);
    let targets = bound.into_iter().map(|(binding, space)| match space {
        AddressSpace::Storage { access: StorageAccess::LOAD } => (binding, next_register(1)),
        AddressSpace::Storage { .. } => (binding, next_register(2)),
        _ => (binding, next_register(0)),
    });
    let options = hlsl::Options {
        shader_model: if compiler == Compiler::Fxc { ShaderModel::V5_1 } else { ShaderModel::V6_0 },
        binding_map: targets.collect(),
        special_constants_binding: Some(next_register(0)),
        fake_missing_bindings: false,
        zero_initialize_workgroup_memory: false,
        restrict_indexing: lowered.is_checked,
        force_loop_bounding: lowered.is_checked,
        ..Default::default()
    };
    let mut source = String::new();
    let written = hlsl::Writer::new(&mut source, &options, &Default::default())
        .write(&lowered.module, &lowered.info, None)
        .map_err(|error| fault("HLSL", &error))?;
    let entry = written.entry_point_names[0].as_ref().map_err(|error| fault("HLSL", error))?;
    Ok(format!("//{entry}\n{source}"))
}

/// Writes each of `shaders` to a file in `folder`. A file's second line describes its variant.
pub(crate) fn export(shaders: &[Shader], folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    for (index, shader) in shaders.iter().enumerate() {
        let compiler = Compiler::of(shader);
        let source = with_lowered(shader, |lowered| write(lowered, compiler))?;
        let source = source.replacen('\n', &format!("\n// {}\n", shader.describe()), 1);
        let name = format!("{index:04}-{}.{}.hlsl", shader.variant.entry(), compiler.target());
        fs::write(folder.join(name), source)?;
    }
    println!("wrote {} files to {}", shaders.len(), folder.display());
    Ok(())
}
