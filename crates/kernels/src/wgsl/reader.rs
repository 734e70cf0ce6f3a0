//! Parses and validates WGSL on the CPU, to learn what a shader declares and uses, and to report errors at the line
//! that someone wrote.

use naga::valid::{Capabilities, GlobalUse, ModuleInfo, ValidationFlags, Validator};
use naga::{AddressSpace, Expression, Literal, Module, ScalarKind};

use super::depth::check_depth;
use super::source::Composed;
use crate::Error;

/// The way to naga's front end, as a pair of functions. Rust programs use [`Reader::NAGA`]. The npm package puts
/// its own functions before those, so that it can download naga only when a caller gives WGSL.
#[derive(Clone, Copy, Debug)]
pub struct Reader {
    /// Parses a shader.
    pub parse: fn(&Composed) -> Result<Module, Error>,
    /// Parses a shader and also analyses its functions. This may refuse a shader that needs more than the given
    /// capabilities.
    pub survey: fn(&Composed, Capabilities) -> Result<Survey, Error>,
}

/// A parsed shader, and what an analysis of its functions has found.
pub struct Survey {
    /// The shader's declarations.
    pub module: Module,
    /// For each entry point, how it uses each global variable.
    pub uses: Vec<Vec<GlobalUse>>,
    /// Whether any function other than an entry point may handle a float.
    pub has_floats: bool,
}

impl Reader {
    /// The parser of naga, whose `survey` fully validates the shader.
    pub const NAGA: Self = Self {
        parse: Composed::parse,
        survey: |composed, capabilities| {
            let (module, info) = composed.validate(capabilities)?;
            let has_floats = module.functions.iter().any(|(handle, function)| {
                let types = function.expressions.iter().map(|(it, _)| &info[handle][it].ty);
                let mut kinds = types.filter_map(|ty| ty.inner_with(&module.types).scalar_kind());
                kinds.any(|kind| kind == ScalarKind::Float)
            });
            let uses = (0..module.entry_points.len()).map(|entry| uses_of(&module, &info, entry));
            Ok(Survey { uses: uses.collect(), module, has_floats })
        },
    };
}

/// Returns how the entry point with the index `entry` uses each global variable.
pub fn uses_of(module: &Module, info: &ModuleInfo, entry: usize) -> Vec<GlobalUse> {
    module.global_variables.iter().map(|(handle, _)| info.get_entry_point(entry)[handle]).collect()
}

impl Composed {
    /// Parses the shader with naga. Fails if its syntax or its types are wrong, or if it nests too deeply.
    pub fn parse(&self) -> Result<Module, Error> {
        check_depth(self)?;
        naga::front::wgsl::parse_str(&self.source).map_err(|error| {
            // When two declarations clash, point at the caller's, which is the only one that they can change.
            let spans = error.labels().map(|(span, _)| span);
            let span = spans.min_by_key(|&span| self.is_library_at(span));
            self.error_in(span.unwrap_or_default(), error.message())
        })
    }

    /// Parses the shader with naga, and validates it for a device with these `capabilities`.
    pub fn validate(&self, capabilities: Capabilities) -> Result<(Module, ModuleInfo), Error> {
        let module = self.parse()?;
        let info = Validator::new(ValidationFlags::all(), capabilities).validate(&module);
        let info = info.map_err(|error| {
            let cause: &dyn std::error::Error = error.as_inner();
            let causes = std::iter::successors(Some(cause), |cause| cause.source());
            let message = causes.map(ToString::to_string).collect::<Vec<_>>().join(": ");
            // The spans run from the whole function down to the offending expression.
            self.error_in(error.spans().last().map(|&(span, _)| span).unwrap_or_default(), message)
        })?;
        Ok((module, info))
    }
}

/// Lists the names and the values of the module's `u32` constants.
pub(crate) fn constants_of(module: &Module) -> Vec<(&str, u32)> {
    let values = module.constants.iter().filter_map(|(_, constant)| {
        match module.global_expressions[constant.init] {
            Expression::Literal(Literal::U32(value)) => Some((constant.name.as_deref()?, value)),
            _ => None,
        }
    });
    values.collect()
}

/// Returns the bytes of workgroup memory that an entry point with these `uses` counts against the device's limit.
/// WebGPU rounds each variable up to 16 bytes.
pub fn workgroup_memory(module: &Module, uses: &[GlobalUse]) -> u32 {
    let shared = module.global_variables.iter().filter(|&(handle, global)| {
        global.space == AddressSpace::WorkGroup && !uses[handle.index()].is_empty()
    });
    let sizes = shared.map(|(_, global)| module.types[global.ty].inner.size(module.to_ctx()));
    sizes.fold(0, |sum, size| sum.saturating_add(size.next_multiple_of(16)))
}
