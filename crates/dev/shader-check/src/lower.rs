//! Takes a shader through naga's front end, as wgpu does before any backend: it parses the WGSL, validates it, and
//! keeps one entry point with its overrides applied. Errors are traced back to the file and line in `shaders/`.

use std::error::Error as StdError;

use naga::back::pipeline_constants::process_overrides;
use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{Module, ShaderStage, Span};
use upsweep_kernels::internal::{Composed, Profile};
use upsweep_kernels::{Error, wgpu};

use crate::catalog::Shader;

/// The place in the composed source at which a shader is refused, and the reason. A fault without a place is reported
/// at the entry point.
pub(crate) type Fault = (Option<Span>, String);

/// A valid shader with one entry point, and with its overrides applied.
pub(crate) struct Lowered {
    pub(crate) module: Module,
    pub(crate) info: ModuleInfo,
    /// Whether wgpu adds its bounds, loop and division checks.
    pub(crate) is_checked: bool,
}

/// Lowers `shader` and calls `work` on the result. A fault in either step becomes an error that names its file and
/// line.
pub(crate) fn with_lowered<T>(
    shader: &Shader,
    work: impl FnOnce(&Lowered) -> Result<T, Fault>,
) -> Result<T, Error> {
    let composed = shader.variant.compose(false)?;
    lower(shader, &composed).and_then(|lowered| work(&lowered)).map_err(|(span, message)| {
        let line =
            span.filter(Span::is_defined).map(|it| it.location(&composed.source).line_number);
        composed.error_at(line.or_else(|| entry_line(shader, &composed)), message)
    })
}

/// Returns the line of the composed source that declares the entry point.
fn entry_line(shader: &Shader, composed: &Composed) -> Option<u32> {
    let declaration = format!("fn {}(", shader.variant.entry());
    (1..).zip(composed.source.lines()).find(|(_, line)| line.contains(&declaration)).map(|it| it.0)
}

fn lower(shader: &Shader, composed: &Composed) -> Result<Lowered, Fault> {
    let module = naga::front::wgsl::parse_str(&composed.source).map_err(|it| fault("WGSL", &it))?;
    let mut validator = Validator::new(ValidationFlags::all(), capabilities(&shader.profile));
    let info = validator.validate(&module).map_err(|error| {
        (error.spans().last().map(|&(span, _)| span), fault("validation", error.as_inner()).1)
    })?;
    let entry = Some((ShaderStage::Compute, shader.variant.entry()));
    let (module, info) = process_overrides(&module, &info, entry, &Default::default())
        .map_err(|error| fault("overrides", &error))?;
    let is_checked = !shader.variant.is_unchecked();
    Ok(Lowered { module: module.into_owned(), info: info.into_owned(), is_checked })
}

/// Returns what naga may accept on a device with the features of `profile`.
fn capabilities(profile: &Profile) -> Capabilities {
    let optional = [
        (wgpu::Features::SUBGROUP, Capabilities::SUBGROUP),
        (wgpu::Features::SHADER_FLOAT32_ATOMIC, Capabilities::SHADER_FLOAT32_ATOMIC),
        (wgpu::Features::SHADER_F64, Capabilities::FLOAT64),
        (wgpu::Features::SHADER_INT64, Capabilities::SHADER_INT64),
    ];
    let given = optional.into_iter().filter(|&(feature, _)| profile.features.contains(feature));
    given.fold(Capabilities::default(), |all, (_, capability)| all | capability)
}

/// Makes a fault without a place, whose message names the `step` that failed, `error`, and each of its causes.
pub(crate) fn fault(step: &str, error: &dyn StdError) -> Fault {
    let causes = std::iter::successors(Some(error), |&cause| cause.source());
    (None, causes.fold(step.to_owned(), |message, cause| format!("{message}: {cause}")))
}
