//! Describes the elements that an operation expects in an operand: their size, and which typed arrays may hold them.
//!
//! Every operand is read through an [`Element`], so no operation can misread a typed array by accident, such as a
//! `Float32Array` as indices. A caller who wants raw bytes has to say so, with a `DataView` or the type `{ bytes }`.

use upsweep_kernels::internal::{ElementType, Format};

use crate::class::{Class, Classes};
use crate::types::TypeOption;

/// The option that names the type of some elements, such as `valueType`, and that type.
#[derive(Clone, Copy)]
pub(crate) struct Named {
    pub(crate) option: &'static str,
    /// Whether the caller gave the option, rather than leaving the type to an operand.
    pub(crate) is_given: bool,
    pub(crate) format: Format,
}

/// The size of an operand's elements, and the classes of typed arrays that may hold them.
pub(crate) struct Element {
    /// The size of one element, in bits, because a flag may be a single bit.
    pub(crate) bits: u64,
    /// The classes that may hold the elements. `None` means raw bytes, which any class may hold.
    pub(crate) classes: Option<Classes>,
    /// All operands whose type comes from one option must have the same class.
    pub(crate) named: Option<Named>,
}

impl Element {
    /// An element of `bits` bits whose type no option names. The classes that meet `condition` may hold it.
    pub(crate) fn fixed(bits: u64, condition: impl Fn(Class) -> bool) -> Self {
        Self { bits, classes: Some(Class::all(&condition)), named: None }
    }

    /// An element of `size` raw bytes.
    pub(crate) fn bytes(size: usize) -> Self {
        Self { bits: 8 * size as u64, classes: None, named: None }
    }

    /// An index, an offset or a count of `bits` bits. Signed arrays are accepted too: other libraries keep indices in
    /// them, and a number that is not negative has the same bits either way.
    pub(crate) fn index(bits: u32) -> Self {
        Self::fixed(bits.into(), |class| class.is_integer(bits))
    }

    /// An index, an offset or a count of 32 bits.
    pub(crate) fn word() -> Self {
        Self::index(32)
    }

    /// A 32-bit flag, which is only tested for zero. Floats work too, since `js/src/run.ts` has turned any -0 into
    /// +0.
    pub(crate) fn flag() -> Self {
        Self::fixed(32, |class| class.format.bits == 32)
    }

    /// A number that the operation computes with, whose type `option` names.
    pub(crate) fn number(option: &TypeOption, format: Format) -> Self {
        Self::named(option, format, |class| class.holds(format))
    }

    /// A key that the operation orders. A `u64` key may also be two words of a `Uint32Array`, which is how programs
    /// build wide keys without `BigInt`.
    pub(crate) fn key(option: &TypeOption, format: Format) -> Self {
        Self::named(option, format, |class| class.holds(format) || is_word_pair(class, format))
    }

    /// An element that the operation computes with: a number, or the `{ bytes }` that a caller's WGSL reads.
    pub(crate) fn computed(option: &TypeOption, ty: ElementType) -> Self {
        ty.format.map_or(Self::bytes(ty.size), |format| Self::number(option, format))
    }

    /// An element that the operation only moves or tests for equality. Any class of the same width gives the right
    /// result.
    pub(crate) fn moved(option: &TypeOption, ty: ElementType) -> Self {
        let Some(format) = ty.format else { return Self::bytes(ty.size) };
        let fits = |class: Class| class.format.bits == format.bits || is_word_pair(class, format);
        Self::named(option, format, fits)
    }

    /// A record of a key followed by a value. One array holds both, so it may have the class of either, or hold
    /// bytes.
    pub(crate) fn record(key: Format, value: ElementType) -> Self {
        let size = (key.bytes() as usize).saturating_add(value.size);
        let Some(value) = value.format else { return Self::bytes(size) };
        let parts = [key, value, Format::of::<u8>()];
        Self::fixed(8 * size as u64, |class| parts.iter().any(|&part| class.holds(part)))
    }

    /// An element that consists of `count` of these, such as a point with its components.
    pub(crate) fn times(self, count: u64) -> Self {
        Self { bits: self.bits * count, ..self }
    }

    fn named(option: &TypeOption, format: Format, condition: impl Fn(Class) -> bool) -> Self {
        Self {
            named: Some(Named { option: option.name, is_given: option.given.is_some(), format }),
            ..Self::fixed(format.bits.into(), condition)
        }
    }

    /// Whether an array of `class` may hold these elements.
    pub(crate) fn takes(&self, class: Class) -> bool {
        self.classes.as_ref().is_none_or(|all| all.iter().any(|it| it.format == class.format))
    }
}

/// Whether `class` holds `format` as pairs of words: a `Uint32Array` for `u64`.
fn is_word_pair(class: Class, format: Format) -> bool {
    class.format == Format::WORD && format == Format::of::<u64>()
}
