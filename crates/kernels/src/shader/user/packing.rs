//! Generates WGSL that converts a caller's type to words and back. The kernels load, store and shuffle only `u32`
//! words, which is how one kernel serves any type.

use naga::{Handle, Module, Type, TypeInner};

/// The layout of a WGSL type: which scalar lies in which of its words.
#[derive(Debug, Default)]
pub struct Packing {
    /// The type as it is written in WGSL, without any space.
    pub name: String,
    /// The size of the type in words, including padding.
    pub words: u32,
    /// For each scalar: the expression that names it, such as `value.position[1]`, its type, and the index of its
    /// word.
    scalars: Vec<(String, &'static str, u32)>,
}

impl Packing {
    /// Works out the layout of `ty`. Fails if the type holds anything but `u32`, `i32` and `f32`.
    pub fn of(module: &Module, ty: Handle<Type>) -> Result<Self, &'static str> {
        let mut scalars = Vec::new();
        let name = flatten(module, ty, "value".into(), 0, &mut scalars);
        let name = name.ok_or("the type must be made of `u32`, `i32` and `f32`")?;
        Ok(Self { name, words: module.types[ty].inner.size(module.to_ctx()) / 4, scalars })
    }

    /// Adds padding at the end, up to a size of `words` words.
    pub(super) fn padded_to(self, words: u32) -> Self {
        Self { words, ..self }
    }

    /// Makes a packing that converts nothing, to stand in for the type `name` until the shader that declares it has
    /// been parsed.
    pub fn placeholder(name: String) -> Self {
        Self { name, words: 1, ..Self::default() }
    }

    /// Returns the type of the scalar in each word, or an empty string for a word of padding.
    pub fn scalar_types(&self) -> Vec<&'static str> {
        let mut types = vec![""; self.words as usize];
        self.scalars.iter().for_each(|&(_, scalar, word)| types[word as usize] = scalar);
        types
    }

    /// Returns the WGSL of `fn SIGNATURE`, which assembles a value word by word. `call` is the start of the call
    /// that reads a word, such as `read(index, `. The word's number and the closing bracket are appended to it.
    pub(super) fn reader(&self, signature: &str, call: &str) -> String {
        let read =
            |(path, scalar, word): &_| format!("{path} = bitcast<{scalar}>({call}{word}u)); ");
        let (name, body) = (&self.name, self.scalars.iter().map(read).collect::<String>());
        format!("fn {signature} -> {name} {{ var value: {name}; {body}return value; }}\n")
    }

    /// Returns the WGSL of `fn NAME(index: u32, value: T)`, which hands a value over in `words` words, with zeros for
    /// its padding. `call` is the function that takes the index, a word's number and its bits.
    pub(super) fn writer(&self, name: &str, call: &str, words: u32) -> String {
        let put = |word| match self.scalars.iter().find(|it| it.2 == word) {
            Some((path, ..)) => format!("{call}(index, {word}u, bitcast<u32>({path})); "),
            None => format!("{call}(index, {word}u, 0u); "),
        };
        let body: String = (0..words).map(put).collect();
        format!("fn {name}(index: u32, value: {}) {{ {body}}}\n", self.name)
    }

    /// Returns the WGSL of `PREFIX_pack` and `PREFIX_unpack`, which convert a value to and from the array type
    /// called `words`.
    pub fn functions(&self, prefix: &str, words: &str) -> String {
        let (name, mut pack, mut unpack) = (&self.name, String::new(), String::new());
        for (path, scalar, word) in &self.scalars {
            pack += &format!("words[{word}] = bitcast<u32>({path}); ");
            unpack += &format!("{path} = bitcast<{scalar}>(words[{word}]); ");
        }
        format!(
            "fn {prefix}_pack(value: {name}) -> {words} {{ var words: {words}; {pack}return words; }}
fn {prefix}_unpack(words: {words}) -> {name} {{ var value: {name}; {unpack}return value; }}"
        )
    }
}

/// Appends to `scalars` each scalar of a value of type `ty`, which the expression `path` names and which starts at
/// `word`. Returns the type as it is written in WGSL, or `None` if it cannot be packed.
fn flatten(
    module: &Module,
    ty: Handle<Type>,
    path: String,
    word: u32,
    scalars: &mut Vec<(String, &'static str, u32)>,
) -> Option<String> {
    let mut vector = |path: &str, size: naga::VectorSize, scalar, word| {
        let scalar = scalar_name(scalar)?;
        scalars.extend((0..size as u32).map(|i| (format!("{path}[{i}]"), scalar, word + i)));
        Some(scalar)
    };
    let written = match module.types[ty].inner {
        TypeInner::Scalar(scalar) => {
            scalars.push((path, scalar_name(scalar)?, word));
            scalar_name(scalar).map(str::to_owned)
        }
        TypeInner::Vector { size, scalar } => {
            Some(format!("vec{}<{}>", size as u32, vector(&path, size, scalar, word)?))
        }
        TypeInner::Matrix { columns, rows, scalar } => {
            for column in 0..columns as u32 {
                let word = word + column * (rows as u32).next_power_of_two();
                vector(&format!("{path}[{column}]"), rows, scalar, word)?;
            }
            Some(format!("mat{}x{}<f32>", columns as u32, rows as u32))
        }
        TypeInner::Array { base, size: naga::ArraySize::Constant(len), stride } => {
            let element =
                |i| flatten(module, base, format!("{path}[{i}]"), word + i * stride / 4, scalars);
            let names: Vec<_> = (0..len.get()).map(element).collect::<Option<_>>()?;
            Some(format!("array<{},{len}>", names[0]))
        }
        TypeInner::Struct { ref members, .. } => {
            for member in members {
                let path = format!("{path}.{}", member.name.as_deref()?);
                flatten(module, member.ty, path, word + member.offset / 4, scalars)?;
            }
            None
        }
        _ => return None,
    };
    // Prefer the type's own name or alias. naga writes invalid SPIR-V where an array type meets an alias of it.
    module.types[ty].name.clone().or(written)
}

fn scalar_name(scalar: naga::Scalar) -> Option<&'static str> {
    match scalar {
        naga::Scalar::U32 => Some("u32"),
        naga::Scalar::I32 => Some("i32"),
        naga::Scalar::F32 => Some("f32"),
        _ => None,
    }
}
