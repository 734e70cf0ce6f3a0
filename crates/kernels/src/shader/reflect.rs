//! Finds out what a shader holds.

use std::collections::HashMap;

use naga::valid::{Capabilities, GlobalUse, ModuleInfo, ValidationFlags, Validator};
use naga::{AddressSpace, Expression, Literal, Module, ScalarKind};

use super::{Composed, Variant};
use crate::Error;

/// A binding that an entry point uses.
#[derive(Clone, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Binding {
    pub name: String,
    pub index: u32,
    pub ty: wgpu::BufferBindingType,
}

/// A variant that has become a `P`, and what it binds.
#[allow(missing_docs)]
pub struct Kernel<P> {
    pub pipeline: P,
    pub bindings: Vec<Binding>,
}

impl Binding {
    /// Whether it is that of the parameters.
    pub fn is_uniform(&self) -> bool {
        self.ty == wgpu::BufferBindingType::Uniform
    }

    /// Whether it is a storage binding declared `read`.
    pub fn is_read_only(&self) -> bool {
        self.ty == wgpu::BufferBindingType::Storage { read_only: true }
    }
}

/// What reads WGSL. The npm package has one of its own, since naga would double its size.
#[derive(Clone, Copy, Debug)]
pub struct Reader {
    /// Finds the declarations, at least.
    pub parse: fn(&Composed) -> Result<Module, Error>,
    /// Also looks into the functions, and may refuse what needs more than the capabilities.
    pub survey: fn(&Composed, Capabilities) -> Result<Survey, Error>,
}

/// A module, and what its functions do.
#[allow(missing_docs)]
pub struct Survey {
    pub module: Module,
    /// What each entry point does with each global variable.
    pub uses: Vec<Vec<GlobalUse>>,
    /// Whether a function that is no entry point may handle a float.
    pub has_floats: bool,
}

impl Reader {
    /// It validates everything.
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

/// What the `entry`-th entry point does with each global variable.
pub fn uses_of(module: &Module, info: &ModuleInfo, entry: usize) -> Vec<GlobalUse> {
    module.global_variables.iter().map(|(handle, _)| info.get_entry_point(entry)[handle]).collect()
}

impl Composed {
    /// Its syntax and types.
    pub fn parse(&self) -> Result<Module, Error> {
        self.check_depth()?;
        naga::front::wgsl::parse_str(&self.source).map_err(|error| {
            // Of two declarations that clash, the caller can change only their own.
            let spans = error.labels().map(|(span, _)| span);
            let span = spans.min_by_key(|&span| self.is_library_at(span));
            self.error_in(span.unwrap_or_default(), error.message())
        })
    }

    /// The same, if it is valid.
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

    /// The values of its `u32` constants.
    pub(super) fn constants(&self, reader: Reader) -> Result<HashMap<String, u32>, Error> {
        let module = (reader.parse)(self)?;
        let values = module.constants.iter().filter_map(|(_, constant)| {
            match module.global_expressions[constant.init] {
                Expression::Literal(Literal::U32(value)) => Some((constant.name.clone()?, value)),
                _ => None,
            }
        });
        Ok(values.collect())
    }
}

/// The bytes of workgroup memory that an entry point with these `uses` counts against the device's limit.
pub fn workgroup_memory(module: &Module, uses: &[GlobalUse]) -> u32 {
    let shared = module.global_variables.iter().filter(|&(handle, global)| {
        global.space == AddressSpace::WorkGroup && !uses[handle.index()].is_empty()
    });
    let sizes = shared.map(|(_, global)| module.types[global.ty].inner.size(module.to_ctx()));
    sizes.fold(0, |sum, size| sum.saturating_add(size.next_multiple_of(16)))
}

impl Variant {
    /// Validates the variant, and lists what it binds.
    pub fn bindings(&self) -> Result<Vec<Binding>, Error> {
        self.bindings_by(Reader::NAGA)
    }

    /// What `reader` finds it to bind.
    pub fn bindings_by(&self, reader: Reader) -> Result<Vec<Binding>, Error> {
        let draft = self.draft()?;
        let Survey { module, uses, .. } = (reader.survey)(&draft, Capabilities::all())?;
        let entry = module.entry_points.iter().position(|entry| entry.name == self.entry);
        let entry = entry.ok_or_else(|| draft.error_at(None, format!("no `{}`", self.entry)))?;
        let globals = module.global_variables.iter();
        let used = globals.filter(|&(handle, _)| !uses[entry][handle.index()].is_empty());
        let bindings = used.filter_map(|(_, global)| {
            let ty = match global.space {
                AddressSpace::Storage { access } => wgpu::BufferBindingType::Storage {
                    read_only: !access.contains(naga::StorageAccess::STORE),
                },
                _ => wgpu::BufferBindingType::Uniform,
            };
            Some(Binding { name: global.name.clone()?, index: global.binding?.binding, ty })
        });
        Ok(bindings.collect())
    }
}

#[test]
fn errors_name_the_file_and_line() {
    let file = upsweep_shaders::common::COPY_WORDS;
    let variant = Variant::new(file, "ups_copy_words").constant("UPS_THREADS", 64);
    let Err(Error::Shader { file: path, line, .. }) = variant.constant("UPS_ITEMS", 3).bindings()
    else {
        panic!("it has no parameters");
    };
    assert_eq!(path, file.path);
    assert!(file.source.lines().nth(line as usize - 1).unwrap().contains("ups_params"));
}
