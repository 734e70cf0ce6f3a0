//! Resolves the type of an operation's elements, from an option such as `type: "f32"` or from the class of a typed
//! array.

use std::marker::PhantomData;
use std::ops::Deref;

use upsweep_kernels::internal::{ElementType, Format, Kind};

use crate::class::Class;
use crate::operand::Operand;
use crate::options::Options;
use crate::refusal::{Refusal, Result};
use crate::typescript::{TypeScript, quoted};
use crate::value::Value;

/// The types that an option allows.
#[derive(Clone, Copy)]
pub(crate) struct Types {
    pub(crate) formats: &'static [Format],
    /// Whether the option may also be `{ bytes }`.
    pub(crate) takes_bytes: bool,
}

/// A set of types with a name in TypeScript. `table/types.rs` lists them.
pub(crate) trait TypeSet {
    const TYPES: Types;

    /// Adds the set's declaration to `file`, and returns its name.
    fn declare(file: &mut TypeScript) -> String;
}

impl Types {
    /// Lists the types as JavaScript and TypeScript both write them, with `separator` between them.
    fn listed(self, separator: &str) -> String {
        let names = self.formats.iter().map(|&format| quoted(&[name_of(format)]));
        names.collect::<Vec<_>>().join(separator)
    }

    pub(crate) fn typescript(self) -> String {
        self.listed(" | ") + if self.takes_bytes { " | { bytes: number }" } else { "" }
    }

    /// Returns the remedy for an option that names no type of this set.
    fn remedy(self) -> String {
        let bytes = if self.takes_bytes { ", or { bytes }" } else { "" };
        format!("make it one of {}{bytes}", self.listed(", "))
    }
}

/// Returns the name of `format` as the option `type` spells it.
pub(crate) fn name_of(format: Format) -> &'static str {
    let by_width = |names: [&'static str; 4]| names[format.bytes().trailing_zeros() as usize];
    match format.kind {
        Kind::Bool => "bool",
        Kind::Unsigned => by_width(["u8", "u16", "u32", "u64"]),
        Kind::Signed => by_width(["i8", "i16", "i32", "i64"]),
        // `bf16` is the upper half of an `f32`, and so has 7 bits of fraction.
        Kind::Float if format.fraction == 7 => "bf16",
        Kind::Float => by_width(["", "f16", "f32", "f64"]),
    }
}

/// An option that names a type, whether or not it is given.
#[derive(Clone, Copy)]
pub(crate) struct TypeOption {
    pub(crate) name: &'static str,
    pub(crate) given: Option<ElementType>,
    types: &'static Types,
}

/// An option that names one of the types `S`. A caller may leave it out if an operand has a type of its own.
pub(crate) struct Type<S, const IS_OPTIONAL: bool = false>(TypeOption, PhantomData<S>);

/// An option that names one of the types `S`, and that has a default.
pub(crate) type OptionalType<S> = Type<S, true>;

impl<S, const IS_OPTIONAL: bool> Deref for Type<S, IS_OPTIONAL> {
    type Target = TypeOption;

    fn deref(&self) -> &TypeOption {
        &self.0
    }
}

impl<S: TypeSet, const IS_OPTIONAL: bool> Value for Type<S, IS_OPTIONAL> {
    const IS_OPTIONAL: bool = IS_OPTIONAL;

    fn read(options: &Options, name: &'static str) -> Result<Self> {
        Ok(Self(TypeOption::read(options, name, const { &S::TYPES })?, PhantomData))
    }

    fn declare(file: &mut TypeScript) -> String {
        S::declare(file)
    }
}

/// The operands that have the type that an option names. Those that the caller has left out are `None`.
type Operands<'a> = &'a [Option<&'a Operand>];

impl TypeOption {
    #[inline(never)]
    fn read(options: &Options, name: &'static str, types: &'static Types) -> Result<Self> {
        let value = options.value(name);
        let given = if value.is_undefined() {
            None
        } else if value.is_object() && types.takes_bytes {
            let fields = Options::new(name, value)?;
            let ty = ElementType::of_size(fields.get("bytes")?);
            fields.refuse_unknown()?;
            Some(ty.words(name).map(|_| ty)?)
        } else {
            let word = value.as_string();
            let format = types.formats.iter().find(|&&it| Some(name_of(it)) == word.as_deref());
            Some(ElementType::number(
                *format.ok_or_else(|| options.refusal(name, &types.remedy()))?,
            ))
        };
        Ok(Self { name, given, types })
    }

    /// Returns the type that is given, or else that of the first of `operands` that has one, or else `default`.
    pub(crate) fn or(
        &self,
        operands: Operands<'_>,
        default: Option<ElementType>,
    ) -> Result<ElementType> {
        let of_bytes =
            operands.iter().flatten().find_map(|it| it.ty).filter(|it| it.format.is_none());
        let mut typed = operands.iter().flatten().filter_map(|it| Some((it.name, it.class()?)));
        match (self.given.or(of_bytes.filter(|_| self.types.takes_bytes)), typed.next()) {
            (Some(given), _) => Ok(given),
            (None, Some((_, class))) if self.types.formats.contains(&class.format) => {
                Ok(ElementType::number(class.format))
            }
            (None, Some((operand, class))) => {
                let wanted = class
                    .alternatives(Class::all(&|class| self.types.formats.contains(&class.format)));
                Err(Refusal::of(
                    operand,
                    &format!("is {class}, which this operation does not take: make it {wanted}"),
                ))
            }
            (None, None) => default.ok_or_else(|| {
                Refusal::of(self.name, &format!("is missing: {}", self.types.remedy()))
            }),
        }
    }

    /// Returns the type that is given, or else that of the first of `operands` that has one.
    pub(crate) fn element(&self, operands: Operands<'_>) -> Result<ElementType> {
        self.or(operands, None)
    }

    /// Like [`element`](Self::element), with `u32` as the default.
    pub(crate) fn or_word(&self, operands: Operands<'_>) -> Result<ElementType> {
        self.or(operands, Some(ElementType::number(Format::WORD)))
    }

    /// Like [`element`](Self::element), but the type must be a number.
    pub(crate) fn format(&self, operands: Operands<'_>) -> Result<Format> {
        let numbers = Types { takes_bytes: false, ..*self.types };
        let refusal =
            || Refusal::of(self.name, &format!("is no number type: {}", numbers.remedy()));
        self.element(operands)?.format.ok_or_else(refusal)
    }
}
