//! Asks naga what a shader holds.

use std::collections::HashMap;

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{AddressSpace, Expression, Literal, Module};

use super::{Composed, Variant};
use crate::Error;

/// A binding that an entry point uses.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Binding {
    pub name: String,
    pub index: u32,
    pub ty: wgpu::BufferBindingType,
}

impl Binding {
    /// Whether it is a storage binding declared `read`.
    pub fn is_read_only(&self) -> bool {
        self.ty == wgpu::BufferBindingType::Storage { read_only: true }
    }
}

impl Composed {
    /// Its syntax and types.
    pub fn parse(&self) -> Result<Module, Error> {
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
    pub(super) fn constants(&self) -> Result<HashMap<String, u32>, Error> {
        let module = self.parse()?;
        let values = module.constants.iter().filter_map(|(_, constant)| {
            match module.global_expressions[constant.init] {
                Expression::Literal(Literal::U32(value)) => Some((constant.name.clone()?, value)),
                _ => None,
            }
        });
        Ok(values.collect())
    }
}

/// The bytes of workgroup memory that the `entry`-th entry point counts against the device's limit.
pub fn workgroup_memory(module: &Module, info: &ModuleInfo, entry: usize) -> u32 {
    let shared = module.global_variables.iter().filter(|&(handle, global)| {
        global.space == AddressSpace::WorkGroup && !info.get_entry_point(entry)[handle].is_empty()
    });
    let sizes = shared.map(|(_, global)| module.types[global.ty].inner.size(module.to_ctx()));
    sizes.fold(0, |sum, size| sum.saturating_add(size.next_multiple_of(16)))
}

impl Variant {
    /// Validates the variant, and lists what it binds.
    pub fn bindings(&self) -> Result<Vec<Binding>, Error> {
        let draft = self.draft()?;
        let (module, info) = draft.validate(Capabilities::all())?;
        let entry = module.entry_points.iter().position(|entry| entry.name == self.entry);
        let entry = entry.ok_or_else(|| draft.error_at(None, format!("no `{}`", self.entry)))?;
        let globals = module.global_variables.iter();
        let used = globals.filter(|&(handle, _)| !info.get_entry_point(entry)[handle].is_empty());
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
