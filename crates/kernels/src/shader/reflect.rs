//! Finds out which bindings a variant's entry point uses. The bind group layout and the bind group are both made
//! from that list, so no layout is written by hand.

use naga::valid::Capabilities;
use naga::{AddressSpace, Module};

use super::variant::Variant;
use crate::Error;
use crate::wgsl::{Composed, Declaration, Declarations, Reader, Survey, constants_of};

/// A binding that an entry point uses.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Binding {
    /// The name of the WGSL variable, such as `ups_source`.
    pub name: String,
    /// The number in its `@binding`. Every binding is in group 0.
    pub index: u32,
    /// Whether it is a uniform, a read-only or a writable buffer.
    pub ty: wgpu::BufferBindingType,
}

/// A variant's pipeline, and the bindings that it uses. `P` is the type of the pipeline, which differs between wgpu
/// and the npm package.
pub struct Kernel<P> {
    /// The pipeline, or what is needed to build it.
    pub pipeline: P,
    /// The bindings that the entry point uses.
    pub bindings: Vec<Binding>,
}

impl Binding {
    /// Whether this is the uniform binding, which holds the parameters.
    pub fn is_uniform(&self) -> bool {
        self.ty == wgpu::BufferBindingType::Uniform
    }

    /// Whether this is a storage binding that is declared `read`.
    pub fn is_read_only(&self) -> bool {
        self.ty == wgpu::BufferBindingType::Storage { read_only: true }
    }
}

impl Variant {
    /// Validates the variant with naga, and lists the bindings that its entry point uses.
    pub fn bindings(&self) -> Result<Vec<Binding>, Error> {
        Ok(self.surveyed(&self.draft()?)?.1)
    }

    /// Returns naga's module of the variant's `draft`, and the bindings that its entry point uses.
    fn surveyed(&self, draft: &Composed) -> Result<(Module, Vec<Binding>), Error> {
        let Survey { module, uses, .. } = (Reader::NAGA.survey)(draft, Capabilities::all())?;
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
        let bindings = bindings.collect();
        Ok((module, bindings))
    }

    /// Lists the same bindings as [`bindings`](Self::bindings) without naga, and so without validating. The variant
    /// must consist of Upsweep's own files, since a caller's WGSL need not keep their rules for names.
    pub fn library_bindings(&self) -> Result<Vec<Binding>, Error> {
        let draft = self.draft()?;
        Ok(Declarations::of(&draft.source).reached_from(self.entry).filter_map(binding).collect())
    }

    /// Like [`bindings`](Self::bindings), but also fails if the bindings or a constant's value, as they are found
    /// without naga, differ from naga's.
    pub fn cross_checked_bindings(&self) -> Result<Vec<Binding>, Error> {
        let draft = self.draft()?;
        let ((module, expected), declarations) =
            (self.surveyed(&draft)?, Declarations::of(&draft.source));
        for (name, value) in constants_of(&module) {
            if let Some(found) = declarations.value(name).filter(|&found| found != value) {
                return Err(draft.error_at(None, format!("`{name}` is {value}, and not {found}")));
            }
        }
        let found = Vec::from_iter(declarations.reached_from(self.entry).filter_map(binding));
        // naga may list the variables in another order.
        let lacks = |list: &[Binding], binding| !list.contains(binding);
        let missing = expected.iter().find(|it| lacks(&found, it));
        match missing.or(found.iter().find(|it| lacks(&expected, it))) {
            Some(Binding { name, .. }) if !self.has_user_code() => {
                Err(draft.error_at(None, format!("naga disagrees on whether `{name}` is used")))
            }
            _ => Ok(expected),
        }
    }
}

/// Describes the variable that `declaration` declares, if it has a `@binding`.
fn binding(declaration: &Declaration<'_>) -> Option<Binding> {
    let ty = match declaration.after("var")? {
        ["<", "uniform", ..] => wgpu::BufferBindingType::Uniform,
        ["<", "storage", rest @ ..] => {
            wgpu::BufferBindingType::Storage { read_only: !rest.contains(&"read_write") }
        }
        _ => return None,
    };
    let index = declaration.after("binding")?.get(1)?.parse().ok()?;
    Some(Binding { name: declaration.name.into(), index, ty })
}

#[test]
fn errors_name_the_file_and_line() {
    let file = upsweep_shaders::common::COPY_WORDS;
    let variant = Variant::new(file, "ups_copy_words").constant("UPS_THREADS", 64);
    let Err(Error::Shader { file: path, line, .. }) = variant.constant("UPS_ITEMS", 3).bindings()
    else {
        panic!("the variant lacks its parameters, and so must not compile");
    };
    assert_eq!(path, file.path);
    assert!(file.source.lines().nth(line as usize - 1).unwrap().contains("ups_params"));
}
