//! Parameter structs.

/// A uniform struct that is `UpsParams` in WGSL. Declare one with [`params!`](crate::params).
pub trait Params {
    /// The name and the size in words of each field after `first_workgroup`.
    const FIELDS: &'static [Field];

    /// Appends the fields after `first_workgroup`.
    fn write(&self, words: &mut Vec<u32>);
}

/// For a kernel that is told nothing.
impl Params for () {
    const FIELDS: &'static [Field] = &[];

    fn write(&self, _: &mut Vec<u32>) {}
}

/// A field's name and its size in words.
pub type Field = (&'static str, usize);

/// The types that a parameter field can have.
pub trait Words {
    /// The size in words.
    const WORDS: usize;

    /// Appends the value.
    fn write(&self, words: &mut Vec<u32>);
}

impl Words for u32 {
    const WORDS: usize = 1;

    fn write(&self, words: &mut Vec<u32>) {
        words.push(*self);
    }
}

impl<const N: usize> Words for [u32; N] {
    const WORDS: usize = N;

    fn write(&self, words: &mut Vec<u32>) {
        words.extend(self);
    }
}

/// Declares a parameter struct. Its WGSL twin starts with one more field, `first_workgroup: u32`,
/// which the planner fills for each slice of a dispatch. The layouts are compared through naga.
#[doc(hidden)]
#[macro_export]
macro_rules! params {
    ($(#[$meta:meta])* $vis:vis struct $name:ident { $($(#[$doc:meta])* $field:ident: $ty:ty,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, Default)]
        $vis struct $name { $($(#[$doc])* $vis $field: $ty,)* }

        impl $crate::internal::Params for $name {
            const FIELDS: &'static [$crate::internal::Field] =
                &[$((stringify!($field), <$ty as $crate::internal::Words>::WORDS),)*];

            fn write(&self, words: &mut Vec<u32>) {
                $($crate::internal::Words::write(&self.$field, words);)*
            }
        }
    };
}
