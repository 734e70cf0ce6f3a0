//! The default check. It takes a shader through naga's validator and backends, as wgpu does on Vulkan, Metal and
//! DX12, and applies the project's own rules in `traps.rs` and `sharing.rs` on the way.

use naga::back::msl;
use naga::valid::ModuleInfo;
use naga::{Module, Scalar, TypeInner};
use upsweep_kernels::internal::{uses_of, workgroup_memory};
use upsweep_kernels::{Error, wgpu};

use crate::catalog::Shader;
use crate::hlsl::Compiler;
use crate::lower::{Fault, Lowered, fault, with_lowered};
use crate::{hlsl, sharing, spirv, traps};

/// Validates `shader`, and checks it against its profile's features and limits. It is then written as MSL if its
/// profile is Metal's, and otherwise as SPIR-V and HLSL.
pub(crate) fn check(shader: &Shader) -> Result<(), Error> {
    let bindings = shader.variant.cross_checked_bindings()?;
    let storage = bindings.iter().filter(|it| it.ty != wgpu::BufferBindingType::Uniform).count();
    sharing::check_uniform_loads(&shader.variant)?;
    with_lowered(shader, |lowered| {
        check_limits(&lowered.module, &lowered.info, &shader.profile.limits, storage as u32)?;
        traps::check(&lowered.module)?;
        sharing::check_accesses(&lowered.module)?;
        match shader.profile.backend {
            wgpu::Backend::Metal => write_for_metal(lowered),
            _ => write(lowered, Compiler::of(shader)),
        }
    })
}

/// Checks the workgroup memory, threads and storage bindings of `module` against `limits`. The module must have
/// exactly one entry point.
fn check_limits(
    module: &Module,
    info: &ModuleInfo,
    limits: &wgpu::Limits,
    storage_bindings: u32,
) -> Result<(), Fault> {
    let memory = workgroup_memory(module, &uses_of(module, info, 0));
    let [x, y, z] = module.entry_points[0].workgroup_size;
    let needs = [
        ("bytes of workgroup memory", memory, limits.max_compute_workgroup_storage_size),
        ("threads", x * y * z, limits.max_compute_invocations_per_workgroup),
        ("threads along x", x, limits.max_compute_workgroup_size_x),
        ("storage bindings", storage_bindings, limits.max_storage_buffers_per_shader_stage),
    ];
    match needs.into_iter().find(|(_, needed, limit)| needed > limit) {
        Some((what, needed, limit)) => {
            Err((None, format!("{needed} {what}, but the limit is {limit}")))
        }
        None => Ok(()),
    }
}

fn write_for_metal(lowered: &Lowered) -> Result<(), Fault> {
    let options = msl::Options { lang_version: (3, 0), ..Default::default() };
    let written = msl::write_string(&lowered.module, &lowered.info, &options, &Default::default());
    written.map(drop).map_err(|error| fault("MSL", &error))
}

/// Writes the shader as SPIR-V and as HLSL, to see that both backends accept it.
fn write(lowered: &Lowered, compiler: Compiler) -> Result<(), Fault> {
    let words = spirv::write(lowered)?;
    if spirv::has_validator() {
        spirv::validate(&words).map_err(|error| fault("spirv-val", &error))?;
    }
    // No variant for DX12 uses float atomics or `f64`, so one that does need not become HLSL.
    let only_for_vulkan = [TypeInner::Atomic(Scalar::F32), TypeInner::Scalar(Scalar::F64)];
    if !lowered.module.types.iter().any(|(_, ty)| only_for_vulkan.contains(&ty.inner)) {
        hlsl::write(lowered, compiler)?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use upsweep_kernels::internal::{Profile, Variant, shaders};

    use super::*;

    const SOURCE: &str = "#import step/*
override UPS_WORDS: u32;
var<workgroup> ups_tile: array<u32, UPS_WORDS>;
@compute @workgroup_size(UPS_THREADS)
fn ups_main() { ups_tile[ups_step()] = 1u; }";

    fn file(path: &'static str, source: &'static str) -> shaders::File {
        let mut file = shaders::core::WORDS;
        (file.path, file.source) = (path, source);
        file
    }

    fn check_portable(variant: Variant) -> Result<(), String> {
        check(&Shader { profile: Profile::all().remove(0), variant }).map_err(|it| it.to_string())
    }

    /// Checks a kernel of `threads` threads and `words` words of workgroup memory, which calls the function
    /// `ups_step` in the WGSL `step`.
    fn check_step(step: &'static str, threads: u32, words: u32) -> Result<(), String> {
        let variant =
            Variant::new(file("main.wgsl", SOURCE), "ups_main").choose(file("step/a.wgsl", step));
        check_portable(variant.constant("UPS_THREADS", threads).specialize("UPS_WORDS", words))
    }

    #[test]
    fn a_portable_shader_keeps_the_default_limits() {
        let step = "fn ups_step() -> u32 { return 1u; }";
        assert_eq!(check_step(step, 256, 4096), Ok(()));
        assert_eq!(
            check_step(step, 257, 4096).unwrap_err(),
            "main.wgsl:5: 257 threads, but the limit is 256"
        );
        assert_eq!(
            check_step(step, 256, 4097).unwrap_err(),
            "main.wgsl:5: 16400 bytes of workgroup memory, but the limit is 16384"
        );
    }

    #[test]
    fn a_trap_of_another_platform_is_found_at_its_line() {
        let ends_in_switch = "\nfn ups_step() -> u32 { switch 1u { default: { return 1u; } } }";
        let binds_vec3 = "\n@group(0) @binding(1) var<storage> ups_three: vec3u;
            fn ups_step() -> u32 { return ups_three.x; }";
        for (step, platform) in [(ends_in_switch, "FXC"), (binds_vec3, "Metal")] {
            let error = check_step(step, 64, 1).unwrap_err();
            assert!(error.starts_with("step/a.wgsl:2: ") && error.contains(platform), "{error}");
        }
        let source =
            "@compute @workgroup_size(1) fn ups_main(@builtin(num_workgroups) grid: vec3u) {}";
        assert!(
            check_portable(Variant::new(file("main.wgsl", source), "ups_main"))
                .unwrap_err()
                .contains("DX12")
        );
    }

    #[test]
    fn only_the_shared_files_may_hand_a_word_to_the_workgroup() {
        for (declaration, body, words) in [
            ("u32", "return workgroupUniformLoad(&ups_word);", "no single form"),
            ("atomic<u32>", "return workgroupUniformLoad(&ups_word);", "no single form"),
            ("u32", "ups_word = 1u; workgroupBarrier(); return ups_word;", "Metal"),
            ("array<vec2u, 2>", "workgroupBarrier(); return ups_word[1].x;", "Metal"),
        ] {
            let step = format!(
                "var<workgroup> ups_word: {declaration};\nfn ups_step() -> u32 {{ {body} }}"
            );
            let error = check_step(step.leak(), 64, 1).unwrap_err();
            assert!(error.starts_with("step/a.wgsl:2: ") && error.contains(words), "{error}");
        }
    }

    #[test]
    fn plain_storage_may_not_be_shared_across_a_barrier() {
        let check_step = |element: &str, load: &str, store: &str, body: &str| {
            let step = format!(
                "@group(0) @binding(1) var<storage, read_write> ups_data: array<{element}>;
                fn ups_load() -> u32 {{ return {load}; }}
                fn ups_store() {{ {store}; }}
                fn ups_step() -> u32 {{ {body} return 0u; }}"
            );
            check_step(step.leak(), 64, 1)
        };
        let plain = |body| check_step("u32", "ups_data[0]", "ups_data[1] = 1u", body);
        for body in [
            "ups_store(); storageBarrier(); ups_load();",
            "for (var i = 0u; i < 3u; i++) { ups_load(); storageBarrier(); ups_store(); }",
        ] {
            let error = plain(body).unwrap_err();
            assert!(error.starts_with("step/a.wgsl:2: ") && error.contains("AMD"), "{error}");
            let (load, store) = ("atomicLoad(&ups_data[0])", "atomicStore(&ups_data[1], 1u)");
            assert_eq!(check_step("atomic<u32>", load, store, body), Ok(()));
        }
        assert_eq!(plain("ups_load(); storageBarrier(); ups_store();"), Ok(()));
    }

    #[test]
    fn a_portable_shader_has_no_subgroups() {
        let error =
            check_step("fn ups_step() -> u32 {\nreturn subgroupAdd(1u);\n}", 64, 1).unwrap_err();
        assert!(error.starts_with("step/a.wgsl:2: ") && error.contains("SUBGROUP"), "{error}");
    }
}
