//! Takes a caller's WGSL type to words and back, since the kernels move and shuffle only words.

use naga::{Handle, Module, Type, TypeInner};

/// Where the scalars of a type lie.
#[derive(Debug, Default)]
pub struct Packing {
    /// The type in WGSL, without a space.
    pub name: String,
    /// Its size.
    pub words: u32,
    scalars: Vec<(String, &'static str, u32)>,
}

impl Packing {
    /// That of `ty`, or why it has none.
    pub fn of(module: &Module, ty: Handle<Type>) -> Result<Self, &'static str> {
        let mut scalars = Vec::new();
        let name = flatten(module, ty, "value".into(), 0, &mut scalars);
        let name = name.ok_or("the type must be made of `u32`, `i32` and `f32`")?;
        Ok(Self { name, words: module.types[ty].inner.size(module.to_ctx()) / 4, scalars })
    }

    /// The same with padding at its end.
    pub(super) fn padded_to(self, words: u32) -> Self {
        Self { words, ..self }
    }

    /// One that moves nothing, for a type that naga has yet to see.
    pub fn placeholder(name: String) -> Self {
        Self { name, words: 1, ..Self::default() }
    }

    /// The type of the scalar in each word, or nothing for padding.
    pub fn scalar_types(&self) -> Vec<&'static str> {
        let mut types = vec![""; self.words as usize];
        self.scalars.iter().for_each(|&(_, scalar, word)| types[word as usize] = scalar);
        types
    }

    /// Declares `fn SIGNATURE`, which reads a value. `call`, a word's number and `)` give that word.
    pub(super) fn reader(&self, signature: &str, call: &str) -> String {
        let read =
            |(path, scalar, word): &_| format!("{path} = bitcast<{scalar}>({call}{word}u)); ");
        let (name, body) = (&self.name, self.scalars.iter().map(read).collect::<String>());
        format!("fn {signature} -> {name} {{ var value: {name}; {body}return value; }}\n")
    }

    /// Declares `PREFIX_pack` and `PREFIX_unpack`, to and from the type `words`.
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

/// Lists the expression, type and word of each scalar in a value, and returns the value's type.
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
    // naga writes invalid SPIR-V where an array type meets an alias of it.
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
