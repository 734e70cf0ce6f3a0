//! Finds out which bindings a variant's entry point uses. The bind group layout and the bind group are both made
//! from that list, so no layout is written by hand.

use naga::AddressSpace;
use naga::valid::Capabilities;

use super::variant::Variant;
use crate::Error;
use crate::wgsl::{Reader, Survey};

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
        self.bindings_by(Reader::NAGA)
    }

    /// Like [`bindings`](Self::bindings), but parses with `reader`.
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
        panic!("the variant lacks its parameters, and so must not compile");
    };
    assert_eq!(path, file.path);
    assert!(file.source.lines().nth(line as usize - 1).unwrap().contains("ups_params"));
}
