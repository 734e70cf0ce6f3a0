//! Parameter structs: the one definition of what Rust tells a kernel.
//!
//! A struct that is declared with `params!` yields three things, which therefore cannot disagree: the members of
//! the WGSL struct `UpsParams`, the words of the uniform buffer, and the dispatch's storage bindings. For example:
//!
//! ```text
//! params! {                        struct UpsParams {
//!     struct CopyParams {              first_workgroup: u32,   // always there
//!         words: u32,                  words: u32,
//!         source: Range,               source_at: u32,         // and `ups_source` is bound to the range
//!     }                            }
//! }
//! ```
//!
//! A variant may have several such structs, whose fields are joined in order.

use crate::range::{Counted, Range};

/// A struct whose fields are members of the kernel's `ups_params`. Declare one with [`params!`](crate::params).
pub trait Params {
    /// The fields, in order.
    const FIELDS: &'static [Field];

    /// Appends the values of the fields to `arguments`.
    fn write(&self, arguments: &mut Arguments);
}

/// A field's name and type.
pub type Field = (&'static str, FieldType);

/// What a field called `NAME` becomes in WGSL.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FieldType {
    /// The member `NAME`, of this many words: a `u32`, a `vec2u`, a `vec3u`, or an array of `vec4u`.
    Words(usize),
    /// The storage binding `ups_NAME`, and the member `NAME_at`. The member is the index of the range's first word
    /// in the binding, or `UPS_NONE` for [`Range::NONE`].
    Range,
    /// The members `count_at` and `count_limit` and the binding `ups_count_word`, whatever the field is called. The
    /// shaders' `ups_count()` reads them.
    Count,
}

/// A type that a field of a parameter struct can have.
pub trait Param {
    /// What a field of this type becomes in WGSL.
    const TYPE: FieldType;

    /// Appends the value of the field called `name` to `arguments`.
    fn write(&self, name: &'static str, arguments: &mut Arguments);
}

impl Param for u32 {
    const TYPE: FieldType = FieldType::Words(1);

    fn write(&self, _: &'static str, arguments: &mut Arguments) {
        arguments.words.push(*self);
    }
}

impl<const N: usize> Param for [u32; N] {
    const TYPE: FieldType = FieldType::Words(N);

    fn write(&self, _: &'static str, Arguments { words, .. }: &mut Arguments) {
        // WGSL aligns a `vec2u` to two words, and anything longer to four.
        words.resize(words.len().next_multiple_of(N.next_power_of_two().min(4)), 0);
        words.extend(self);
    }
}

impl Param for Range {
    const TYPE: FieldType = FieldType::Range;

    fn write(&self, name: &'static str, arguments: &mut Arguments) {
        arguments.words.push(self.at_or_none());
        arguments.bindings.push((name, *self));
    }
}

impl Param for Counted {
    const TYPE: FieldType = FieldType::Count;

    fn write(&self, _: &'static str, arguments: &mut Arguments) {
        self.word.write("count_word", arguments);
        arguments.words.push(self.limit);
    }
}

/// All that one step tells its kernel: the values of the variant's parameter structs, in their order.
#[derive(Clone, Debug)]
pub struct Arguments {
    /// The fields of each struct, which must match those of the variant.
    pub(crate) fields: Vec<&'static [Field]>,
    /// The contents of the uniform buffer. The first word is `first_workgroup`, which the planner fills in for each
    /// dispatch of the step.
    pub(crate) words: Vec<u32>,
    /// The fields that are ranges, by their names.
    pub(crate) bindings: Vec<(&'static str, Range)>,
}

impl Default for Arguments {
    fn default() -> Self {
        let mut words = Vec::with_capacity(64);
        words.push(0);
        Self { fields: Vec::new(), words, bindings: Vec::with_capacity(12) }
    }
}

impl Arguments {
    /// Appends the next parameter struct.
    #[must_use]
    pub fn with<P: Params>(mut self, params: &P) -> Self {
        self.fields.push(P::FIELDS);
        params.write(&mut self);
        self
    }

    /// Lists the ranges that the arguments bind.
    pub fn ranges(&self) -> impl Iterator<Item = Range> {
        self.bindings.iter().map(|&(_, range)| range)
    }
}

impl<P: Params> From<&P> for Arguments {
    fn from(params: &P) -> Self {
        Self::default().with(params)
    }
}

/// Returns the WGSL that declares `UpsParams` and `ups_params` for these `structs`, or nothing if they have no
/// fields.
pub(super) fn declaration(structs: &[&[Field]]) -> String {
    let members = structs.iter().copied().flatten().map(|&(name, ty)| match ty {
        FieldType::Words(1) => format!("{name}: u32,\n"),
        FieldType::Words(words @ 2..4) => format!("{name}: vec{words}u,\n"),
        FieldType::Words(words) => format!("{name}: array<vec4u, {}>,\n", words / 4),
        FieldType::Range => format!("{name}_at: u32,\n"),
        FieldType::Count => "count_at: u32,\ncount_limit: u32,\n".into(),
    });
    match members.collect::<String>() {
        members if members.is_empty() => members,
        members => format!(
            "struct UpsParams {{\nfirst_workgroup: u32,\n{members}}}
@group(0) @binding(0) var<uniform> ups_params: UpsParams;"
        ),
    }
}

/// Declares a parameter struct. Each field's type must be a [`Param`](crate::internal::Param): a `u32`, an array of
/// them, a `Range` or a `Counted`.
#[doc(hidden)]
#[macro_export]
macro_rules! params {
    ($(#[$meta:meta])* $vis:vis struct $name:ident { $($(#[$doc:meta])* $field:ident: $ty:ty,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default)]
        $vis struct $name { $($(#[$doc])* $vis $field: $ty,)* }

        impl $crate::internal::Params for $name {
            const FIELDS: &'static [$crate::internal::Field] =
                &[$((stringify!($field), <$ty as $crate::internal::Param>::TYPE),)*];

            fn write(&self, arguments: &mut $crate::internal::Arguments) {
                $($crate::internal::Param::write(&self.$field, stringify!($field), arguments);)*
            }
        }
    };
}

#[cfg(test)]
mod tests {
    use super::*;

    params! {
        struct Mixed {
            count: Counted,
            pair: [u32; 2],
            range: Range,
            triple: [u32; 3],
            word: u32,
            last: u32,
            array: [u32; 8],
        }
    }

    #[test]
    fn every_word_lies_where_naga_looks_for_it() {
        let (pair, triple, array) = ([3; 2], [5; 3], [8; 8]);
        let (count, range) = (Counted::fixed(2), Range::NONE);
        let words =
            Arguments::from(&Mixed { count, pair, range, triple, word: 6, last: 7, array }).words;
        let module = naga::front::wgsl::parse_str(&declaration(&[Mixed::FIELDS])).unwrap();
        let ty = module.global_variables.iter().next().unwrap().1.ty;
        let naga::TypeInner::Struct { members, span } = &module.types[ty].inner else { panic!() };
        let found: Vec<_> = members.iter().map(|it| words[it.offset as usize / 4]).collect();
        assert_eq!(found, [0, u32::MAX, 2, 3, u32::MAX, 5, 6, 7, 8]);
        assert_eq!(4 * words.len(), *span as usize);
    }
}
