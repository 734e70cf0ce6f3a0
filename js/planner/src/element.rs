//! What an operation takes each element of an operand to be, and which typed arrays agree with that.
//!
//! Every operand is read through an [`Element`], so no operation can take a typed array for raw words by
//! accident. Raw bytes have to be asked for, with a `DataView` or the type `{ bytes }`.

use upsweep_kernels::internal::{ElementType, Format};

use crate::class::Class;

/// The size of an operand's elements, and the classes of typed arrays that may hold them.
pub(crate) struct Element {
    pub(crate) bits: u64,
    /// `None` stands for raw bytes, which any array may hold.
    pub(crate) classes: Option<Vec<Class>>,
    /// The option that names the type, with that type. Its operands must agree with each other.
    pub(crate) named: Option<(&'static str, Format)>,
}

impl Element {
    /// An element of `bits` that the classes meeting `condition` may hold, whatever the options say.
    pub(crate) fn fixed(bits: u64, condition: impl Fn(Class) -> bool) -> Self {
        Self { bits, classes: Some(Class::all(condition)), named: None }
    }

    /// So many raw bytes.
    pub(crate) fn bytes(size: usize) -> Self {
        Self { bits: 8 * size as u64, classes: None, named: None }
    }

    /// An index, an offset or a count of `bits`. Signed arrays are taken too, because other libraries keep
    /// such numbers in them, and the two agree on every number that is not negative.
    pub(crate) fn index(bits: u32) -> Self {
        Self::fixed(bits.into(), |class| class.is_integer(bits))
    }

    /// An index, an offset or a count of 32 bits.
    pub(crate) fn word() -> Self {
        Self::index(32)
    }

    /// A word that only is zero or is not. `js/src/run.ts` has turned any -0 among floats into +0.
    pub(crate) fn flag() -> Self {
        Self::fixed(32, |class| class.format.bits == 32)
    }

    /// A number that the operation computes with, whose type `option` names.
    pub(crate) fn number(option: &'static str, format: Format) -> Self {
        Self::named(option, format, |class| class.holds(format))
    }

    /// A number that the operation orders. A `u64` may also be two words of a `Uint32Array`, which is how
    /// programs build wide keys without `BigInt`.
    pub(crate) fn key(option: &'static str, format: Format) -> Self {
        Self::named(option, format, |class| class.holds(format) || is_word_pair(class, format))
    }

    /// An element that the operation computes with: a number, or the `{ bytes }` that a caller's WGSL reads.
    pub(crate) fn computed(option: &'static str, ty: ElementType) -> Self {
        ty.format.map_or(Self::bytes(ty.size), |format| Self::number(option, format))
    }

    /// An element that the operation only moves or tests for equality, so that any class of its width
    /// gives the right result.
    pub(crate) fn moved(option: &'static str, ty: ElementType) -> Self {
        let Some(format) = ty.format else { return Self::bytes(ty.size) };
        let fits = |class: Class| class.format.bits == format.bits || is_word_pair(class, format);
        Self::named(option, format, fits)
    }

    /// A key followed by a value. One array holds both, so it may be of either's class, or of bytes.
    pub(crate) fn record(key: Format, value: ElementType) -> Self {
        let size = (key.bytes() as usize).saturating_add(value.size);
        let Some(value) = value.format else { return Self::bytes(size) };
        let parts = [key, value, Format::of::<u8>()];
        Self::fixed(8 * size as u64, |class| parts.iter().any(|&part| class.holds(part)))
    }

    /// `count` of these elements taken as one, such as the components of a point.
    pub(crate) fn times(self, count: u64) -> Self {
        Self { bits: self.bits * count, ..self }
    }

    fn named(option: &'static str, format: Format, condition: impl Fn(Class) -> bool) -> Self {
        Self { named: Some((option, format)), ..Self::fixed(format.bits.into(), condition) }
    }

    /// Whether an array of `class` may hold it.
    pub(crate) fn takes(&self, class: Class) -> bool {
        self.classes.as_ref().is_none_or(|all| all.iter().any(|it| it.format == class.format))
    }
}

fn is_word_pair(class: Class, format: Format) -> bool {
    class.format == Format::WORD && format == Format::of::<u64>()
}
