//! Takes a shader through naga as wgpu does on Vulkan, Metal and DX12.

use std::error::Error as StdError;

use naga::back::pipeline_constants::process_overrides;
use naga::back::{hlsl, msl, spv};
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{AddressSpace, Module, Scalar, ShaderStage, Span, TypeInner};
use upsweep_kernels::internal::{Composed, Profile};
use upsweep_kernels::{Error, Path, wgpu};

use crate::catalog::Shader;
use crate::spirv;

/// Where and why a shader is refused. Without a place, the entry point is blamed.
type Fault = (Option<Span>, String);

/// Validates `shader` with its overrides applied, holds it against its profile's features and
/// limits, and writes it as SPIR-V, MSL and HLSL.
pub(crate) fn check(shader: &Shader) -> Result<(), Error> {
    // Also parses, and compares the parameter struct with Rust's.
    let bindings = shader.variant.bindings()?;
    let storage = bindings.iter().filter(|it| it.ty != wgpu::BufferBindingType::Uniform).count();
    let composed = shader.variant.compose(false)?;
    translate(shader, &composed, storage as u32).map_err(|(span, message)| {
        let line =
            span.filter(Span::is_defined).map(|it| it.location(&composed.source).line_number);
        composed.error_at(line.or_else(|| entry_line(shader, &composed)), message)
    })
}

fn entry_line(shader: &Shader, composed: &Composed) -> Option<u32> {
    let declaration = format!("fn {}(", shader.variant.entry());
    (1..).zip(composed.source.lines()).find(|(_, line)| line.contains(&declaration)).map(|it| it.0)
}

fn translate(shader: &Shader, composed: &Composed, storage_bindings: u32) -> Result<(), Fault> {
    let module = naga::front::wgsl::parse_str(&composed.source).map_err(|it| fault("WGSL", &it))?;
    let mut validator = Validator::new(ValidationFlags::all(), capabilities(&shader.profile));
    let info = validator.validate(&module).map_err(|error| {
        (error.spans().last().map(|&(span, _)| span), fault("validation", error.as_inner()).1)
    })?;
    let constants = shader.variant.overrides().into_iter();
    let constants = constants.map(|(name, value)| (name.to_owned(), value)).collect();
    let entry = Some((ShaderStage::Compute, shader.variant.entry()));
    let (module, info) = process_overrides(&module, &info, entry, &constants)
        .map_err(|error| fault("overrides", &error))?;
    check_limits(&module, &info, &shader.profile.limits, storage_bindings)?;
    write(&module, &info, shader.profile.path)
}

fn capabilities(profile: &Profile) -> Capabilities {
    let optional = [
        (wgpu::Features::SUBGROUP, Capabilities::SUBGROUP),
        (wgpu::Features::SHADER_FLOAT32_ATOMIC, Capabilities::SHADER_FLOAT32_ATOMIC),
    ];
    let given = optional.into_iter().filter(|&(feature, _)| profile.features.contains(feature));
    given.fold(Capabilities::default(), |all, (_, capability)| all | capability)
}

/// `module` has only one entry point left.
fn check_limits(
    module: &Module,
    info: &ModuleInfo,
    limits: &wgpu::Limits,
    storage_bindings: u32,
) -> Result<(), Fault> {
    let shared = module.global_variables.iter().filter(|&(handle, global)| {
        global.space == AddressSpace::WorkGroup && !info.get_entry_point(0)[handle].is_empty()
    });
    let sizes = shared.map(|(_, global)| module.types[global.ty].inner.size(module.to_ctx()));
    let memory = sizes.map(|size| size.next_multiple_of(16)).sum();
    let [x, y, z] = module.entry_points[0].workgroup_size;
    let needs = [
        ("bytes of workgroup memory", memory, limits.max_compute_workgroup_storage_size),
        ("threads", x * y * z, limits.max_compute_invocations_per_workgroup),
        ("threads along x", x, limits.max_compute_workgroup_size_x),
        ("storage bindings", storage_bindings, limits.max_storage_buffers_per_shader_stage),
    ];
    match needs.into_iter().find(|(_, needed, limit)| needed > limit) {
        Some((what, needed, limit)) => Err((None, format!("{needed} {what}, past {limit}"))),
        None => Ok(()),
    }
}

fn write(module: &Module, info: &ModuleInfo, path: Path) -> Result<(), Fault> {
    let has = |ty: TypeInner| module.types.iter().any(|(_, it)| it.inner == ty);

    // The flag keeps names, for the validator's messages.
    let flags = spv::WriterFlags::DEBUG;
    let options = spv::Options { lang_version: (1, 3), flags, ..Default::default() };
    let words = spv::write_vec(module, info, &options, None).map_err(|it| fault("SPIR-V", &it))?;
    if spirv::has_validator() {
        spirv::validate(&words).map_err(|error| fault("spirv-val", &error))?;
    }

    let options = msl::Options { lang_version: (3, 0), ..Default::default() };
    msl::write_string(module, info, &options, &Default::default())
        .map_err(|error| fault("MSL", &error))?;
    // No DX12 device offers float atomics, so none gets such a variant.
    if !has(TypeInner::Atomic(Scalar::F32)) {
        let shader_model =
            if path == Path::Portable { hlsl::ShaderModel::V5_1 } else { hlsl::ShaderModel::V6_0 };
        let options = hlsl::Options { shader_model, ..Default::default() };
        hlsl::Writer::new(String::new(), &options, &Default::default())
            .write(module, info, None)
            .map_err(|error| fault("HLSL", &error))?;
    }
    Ok(())
}

fn fault(stage: &str, error: &dyn StdError) -> Fault {
    let causes = std::iter::successors(Some(error), |&cause| cause.source());
    (None, causes.fold(stage.to_owned(), |message, cause| format!("{message}: {cause}")))
}

#[cfg(test)]
mod tests {
    use upsweep_kernels::internal::{Variant, shaders};

    use super::*;

    upsweep_kernels::params! {
        struct Unused {
            words: u32,
        }
    }

    const SOURCE: &str = "override UPS_WORDS: u32;
var<workgroup> ups_tile: array<u32, UPS_WORDS>;
@compute @workgroup_size(UPS_THREADS)
fn ups_main() { ups_tile[0] = ups_step(); }";

    fn verdict(step: &'static str, threads: u32, words: u32) -> Result<(), String> {
        let files = [("main.wgsl", SOURCE), ("step.wgsl", step)].map(|(path, source)| {
            let mut file = shaders::common::COUNT;
            (file.path, file.source) = (path, source);
            file
        });
        let variant = Variant::new::<Unused>("ups_main").files(&files);
        let variant = variant.constant("UPS_THREADS", threads).specialize("UPS_WORDS", words);
        let shader = Shader { profile: Profile::all().remove(0), variant };
        check(&shader).map_err(|error| error.to_string())
    }

    #[test]
    fn a_portable_shader_keeps_the_default_limits() {
        let step = "fn ups_step() -> u32 { return 1u; }";
        assert_eq!(verdict(step, 256, 4096), Ok(()));
        assert_eq!(verdict(step, 257, 4096).unwrap_err(), "main.wgsl:4: 257 threads, past 256");
        assert_eq!(
            verdict(step, 256, 4097).unwrap_err(),
            "main.wgsl:4: 16400 bytes of workgroup memory, past 16384"
        );
    }

    #[test]
    fn a_portable_shader_has_no_subgroups() {
        let error =
            verdict("fn ups_step() -> u32 {\nreturn subgroupAdd(1u);\n}", 64, 1).unwrap_err();
        assert!(error.starts_with("step.wgsl:2: ") && error.contains("SUBGROUP"), "{error}");
    }
}
