//! Asks naga what a shader binds.

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};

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
    pub(super) fn parse(
        &self,
        capabilities: Capabilities,
    ) -> Result<(naga::Module, ModuleInfo), Error> {
        let module = naga::front::wgsl::parse_str(&self.source).map_err(|error| {
            let span = error.labels().next().map(|(span, _)| span);
            self.error_in(span.unwrap_or_default(), error.message())
        })?;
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

    pub(super) fn error_in(&self, span: naga::Span, message: impl Into<String>) -> Error {
        self.error_at(span.is_defined().then(|| span.location(&self.source).line_number), message)
    }
}

impl Variant {
    /// Validates the variant, checks its parameter struct against Rust's, and lists what it binds.
    pub fn bindings(&self) -> Result<Vec<Binding>, Error> {
        let composed = self.compose(false)?;
        let (module, info) = composed.parse(Capabilities::all())?;
        let entry = module.entry_points.iter().position(|entry| entry.name == self.entry);
        let entry = entry.ok_or_else(|| composed.error_at(None, format!("no `{}`", self.entry)))?;
        let mut bindings = Vec::new();
        for (handle, global) in module.global_variables.iter() {
            let (Some(name), Some(binding)) = (&global.name, &global.binding) else { continue };
            if info.get_entry_point(entry)[handle].is_empty() {
                continue;
            }
            let ty = if let naga::AddressSpace::Storage { access } = global.space {
                wgpu::BufferBindingType::Storage {
                    read_only: !access.contains(naga::StorageAccess::STORE),
                }
            } else {
                let span = module.types.get_span(global.ty);
                self.check_params(&module, global.ty)
                    .map_err(|text| composed.error_in(span, text))?;
                wgpu::BufferBindingType::Uniform
            };
            bindings.push(Binding { name: name.clone(), index: binding.binding, ty });
        }
        Ok(bindings)
    }

    fn check_params(
        &self,
        module: &naga::Module,
        ty: naga::Handle<naga::Type>,
    ) -> Result<(), String> {
        let naga::TypeInner::Struct { members, .. } = &module.types[ty].inner else {
            return Err("the parameters must be a struct".into());
        };
        let in_wgsl = members.iter().map(|member| {
            let size = module.types[member.ty].inner.size(module.to_ctx());
            (member.name.as_deref().unwrap_or_default(), member.offset as usize, size as usize)
        });
        let in_rust =
            [("first_workgroup", 1)].iter().chain(self.fields).scan(0, |end, &(name, words)| {
                *end += 4 * words;
                Some((name, *end - 4 * words, 4 * words))
            });
        let (in_wgsl, in_rust): (Vec<_>, Vec<_>) = (in_wgsl.collect(), in_rust.collect());
        if in_wgsl != in_rust {
            return Err(format!(
                "(name, offset, size) is {in_wgsl:?} here, but {in_rust:?} in Rust"
            ));
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use upsweep_shaders::common;

    use crate::Error;
    use crate::shader::Variant;

    crate::params! {
        struct Swapped {
            source_at: u32,
            words: u32,
            copy_at: u32,
        }
    }

    fn line_of(text: &str) -> u32 {
        common::COPY_WORDS.source.lines().position(|line| line.contains(text)).unwrap() as u32 + 1
    }

    fn error_line(variant: &Variant) -> u32 {
        match variant.bindings() {
            Err(Error::Shader { file: "common/copy_words.wgsl", line, .. }) => line,
            other => panic!("{other:?}"),
        }
    }

    #[test]
    fn errors_name_the_file_and_line() {
        let variant = Variant::new::<Swapped>("ups_copy_words").files(&[common::COPY_WORDS]);
        assert_eq!(error_line(&variant), line_of("// unroll"));
        let variant = variant.constant("UPS_ITEMS", 3);
        assert_eq!(error_line(&variant), line_of("let first"));
        assert_eq!(error_line(&variant.constant("UPS_THREADS", 64)), line_of("struct UpsParams"));
    }
}
