//! The macros in which the table is written. Each makes a Rust type, the code that reads it from JavaScript, and the
//! code that declares it in TypeScript.

/// Declares objects of options. Each has the form `KIND Name(base: Base, …) { option: Type, … } rule(option, …) …;`.
///
/// - The kind `operation` is exported, and also takes the [`Common`](super::Common) options. An `object` is exported
///   without those. A `group` only serves as a base.
/// - The options of each base lie in the same JavaScript object, so in TypeScript the interface extends it.
/// - Each option has its JavaScript name, and a type that implements [`Value`](crate::value::Value).
/// - Each rule is a method of [`Options`](crate::options::Options) that checks which options are given together.
macro_rules! options {
    ($(
        $(#[doc = $doc:literal])*
        $kind:ident $name:ident $(($($base:ident: $base_type:ty),*))? {
            $($(#[doc = $field_doc:literal])+ $field:ident: $ty:ty,)*
        } $($rule:ident($($ruled:ident),*))*;
    )*) => {$(
        $(#[doc = $doc])*
        #[allow(non_snake_case, reason = "the fields have the names of JavaScript's options")]
        pub(crate) struct $name {
            $($(pub(crate) $base: $base_type,)*)?
            $($(#[doc = $field_doc])+ pub(crate) $field: $ty,)*
        }

        impl Group for $name {
            fn read(options: &Options) -> Result<Self> {
                $(options.$rule(&[$(stringify!($ruled)),*])?;)*
                Ok(Self {
                    $($($base: Group::read(options)?,)*)?
                    $($field: Value::read(options, const { unraw(stringify!($field)) })?,)*
                })
            }

            fn declare(file: &mut TypeScript) -> String {
                let bases = vec![$($(<$base_type as Group>::declare(file)),*)?];
                let members = vec![$(file.member::<$ty>(&[$($field_doc),+], unraw(stringify!($field)))),*];
                file.interface(&[$($doc),*], stringify!($kind), stringify!($name), bases, &members)
            }
        }
    )*};
}

/// Declares a union of groups, of which the option `$tag` names one. Each word's comment documents it in tooltips.
macro_rules! tagged {
    (
        $(#[doc = $doc:literal])*
        $name:ident by $tag:ident { $($(#[doc = $word_doc:literal])+ $word:literal => $variant:ident($group:ty),)* }
    ) => {
        $(#[doc = $doc])*
        pub(crate) enum $name { $($(#[doc = $word_doc])+ $variant($group),)* }

        impl Group for $name {
            fn read(options: &Options) -> Result<Self> {
                let words = [$($word),*];
                match words[options.position(stringify!($tag), &words)?] {
                    $($word => Group::read(options).map(Self::$variant),)*
                    _ => unreachable!(),
                }
            }

            fn declare(file: &mut TypeScript) -> String {
                let cases = [$((&[$($word_doc),+][..], $word, <$group as Group>::declare(file))),*];
                file.union(&[$($doc),*], stringify!($name), stringify!($tag), &cases)
            }
        }
    };
}

/// Lets an option of the Rust type `$ty` be given as one of some words.
macro_rules! words {
    ($ty:ty { $($word:literal => $value:expr,)* }) => {
        impl Value for $ty {
            fn read(options: &Options, name: &'static str) -> Result<Self> {
                Ok([$($value),*][options.position(name, &[$($word),*])?])
            }

            fn declare(_: &mut TypeScript) -> String {
                quoted(&[$($word),*])
            }
        }
    };
}

/// Declares the sets of element types that options such as `type` choose from. A set whose list ends in `+ bytes`
/// also takes `{ bytes }`. `$d` must be `$`.
///
/// Each set also gets a macro that turns a format into a Rust type, so that generic builders can be called:
/// `for_key!(format, |K| body)` evaluates `body` with `K` as the type of that format.
macro_rules! type_sets {
    ($d:tt $($(#[doc = $doc:literal])+ $name:ident $(by $dispatch:ident)? = $types:tt $(+ $bytes:ident)?;)*) => {$(
        $(#[doc = $doc])+
        pub(crate) struct $name;

        impl TypeSet for $name {
            const TYPES: Types =
                Types { formats: type_sets!(@formats $types), takes_bytes: !stringify!($($bytes)?).is_empty() };

            fn declare(file: &mut TypeScript) -> String {
                file.alias(&[$($doc),+], stringify!($name), &Self::TYPES.typescript())
            }
        }

        $(type_sets!(@dispatch $d $dispatch $types);)?
    )*};
    (@formats [$($ty:ty),*]) => { &[$(Format::of::<$ty>()),*] };
    (@dispatch $d:tt $dispatch:ident [$($ty:ty),*]) => {
        macro_rules! $dispatch {
            ($d format:expr, |$d alias:ident| $d body:expr) => {{
                #[allow(unused_imports)]
                use upsweep_kernels::{Bf16, F16};
                // Each type gets a closure of its own, which makes less WebAssembly than one function with ten
                // builders inlined.
                let run: &dyn Fn() -> Result<_> = $(if $d format == upsweep_kernels::internal::Format::of::<$ty>() {
                    type $d alias = $ty;
                    &|| $d body
                } else)* {
                    unreachable!()
                };
                run()
            }};
        }
    };
}
