//! The types of elements, by their names.

use half::{bf16, f16};
use js_sys::{ArrayBuffer, Uint8Array};
use upsweep_kernels::internal::{ElementType, Format, Kind};
use wasm_bindgen::JsValue;

use crate::class::{Class, one_of};
use crate::element::Element;
use crate::options::{Options, property, whole};
use crate::refusal::{Refusal, Result};
use crate::request::Request;

/// Calls a generic function with the type that an option names, or else that the typed arrays among some
/// operands have. `keys`, `numbers` and `words` stand for their lists of types.
macro_rules! for_type {
    // A function for each type takes less code than one in which ten builders meet.
    ($request:expr, $name:tt of $operands:tt in keys, |$alias:ident| $body:expr) => {{
        let run: &dyn Fn() -> Result<JsValue> =
            for_type!($request, $name of $operands in [u32, i32, f32, u64, i64, f64, u16, i16, f16, bf16], |$alias| &|| $body);
        run()
    }};
    ($request:expr, $name:tt of $operands:tt in numbers, $($call:tt)*) => {
        for_type!($request, $name of $operands in [u32, i32, f32, u64, i64, f64, f16, bf16], $($call)*)
    };
    ($request:expr, $name:tt of $operands:tt in words, $($call:tt)*) => {
        for_type!($request, $name of $operands in [u32, i32, f32, u64, i64, f64], $($call)*)
    };
    ($request:expr, $name:tt of $operands:tt in [$($ty:ident),*], |$alias:ident| $body:expr) => {{
        #[allow(non_camel_case_types, dead_code)]
        type f16 = upsweep_kernels::F16;
        #[allow(non_camel_case_types, dead_code)]
        type bf16 = upsweep_kernels::Bf16;
        let types = [$(stringify!($ty)),*];
        match types[$request.type_among($name, &$operands[..], &types)?] {
            $(stringify!($ty) => {
                type $alias = $ty;
                $body
            })*
            _ => unreachable!(),
        }
    }};
}
pub(crate) use for_type;

/// The names of the operands that have one type.
type Operands<'a> = &'a [&'static str];

impl Request<'_> {
    /// The index among `types` of the one that `option` names. Without that option, it is the type of the
    /// first typed array among `operands`.
    pub(crate) fn type_among(
        &self,
        option: &'static str,
        operands: Operands<'_>,
        types: &[&str],
    ) -> Result<usize> {
        let Some((operand, class)) = self.implied(option, operands) else {
            return self.position(option, types);
        };
        types.iter().position(|&ty| ty == class.type_name).ok_or_else(|| {
            let wanted = one_of(&Class::all(|class| types.contains(&class.type_name)));
            Refusal::of(operand, &format!("is {class}, which is not taken here: make it {wanted}"))
        })
    }

    /// The operand whose class stands in for `option`, if the caller has left that out.
    fn implied(
        &self,
        option: &'static str,
        operands: Operands<'_>,
    ) -> Option<(&'static str, Class)> {
        if self.has(option) {
            return None;
        }
        operands.iter().find_map(|&operand| Some((operand, self.class(operand)?)))
    }

    /// The `type` of `operands`, which must have built-in operators.
    pub(crate) fn number(&self, operands: Operands<'_>) -> Result<Format> {
        Ok(for_type!(self, "type" of operands in numbers, |T| Format::of::<T>()))
    }

    /// The type of `operands` that `option` names: a number, or `{ bytes }`.
    pub(crate) fn element_type(
        &self,
        option: &'static str,
        operands: Operands<'_>,
    ) -> Result<ElementType> {
        let value = self.value(option);
        if value.is_object() {
            let options = Options::new(option, value)?;
            let ty = ElementType::of_size(options.get("bytes")?);
            options.refuse_the_rest()?;
            return Ok(ty.words(option).map(|_| ty)?);
        }
        let number =
            || Ok(for_type!(self, option of operands in numbers, |T| ElementType::of::<T>()));
        if self.implied(option, operands).is_some() {
            return number();
        }
        let remedy = "make it a number's type, such as \"u32\", or { bytes }";
        number().map_err(|_: Refusal| self.refusal(option, remedy))
    }

    /// Like [`element_type`](Self::element_type), for a type of whole words. Where neither the option nor a
    /// typed array gives one, it is `u32`.
    pub(crate) fn type_in_words(
        &self,
        option: &'static str,
        operands: Operands<'_>,
    ) -> Result<ElementType> {
        if self.implied(option, operands).is_some() {
            return Ok(for_type!(self, option of operands in words, |T| ElementType::of::<T>()));
        }
        if !self.has(option) {
            return Ok(ElementType::of::<u32>());
        }
        let ty = self.element_type(option, operands)?;
        Ok(ty.words(option).map(|_| ty)?)
    }

    /// The bytes of `initial`: a number of the type `ty`, or a typed array that holds one element.
    pub(crate) fn initial(&self, ty: ElementType) -> Result<Option<Vec<u8>>> {
        let value = self.value("initial");
        if value.is_undefined() {
            return Ok(None);
        }
        let element = Element::computed("type", ty);
        if let Some(class) = Class::of(&value).filter(|&class| !element.takes(class)) {
            let wanted = one_of(&element.classes.unwrap_or_default());
            return Err(Refusal::of(
                "initial",
                &format!("is {class}: make it a number, or {wanted}"),
            ));
        }
        let bytes = match ArrayBuffer::is_view(&value) {
            true => bytes_of_view(&value).filter(|bytes| bytes.len() == ty.size),
            false => ty.format.and_then(|format| bytes_of_number(&value, format)),
        };
        let remedy =
            format!("make it a number that `type` can hold, or a typed array of {} bytes", ty.size);
        bytes.map(Some).ok_or_else(|| self.refusal("initial", &remedy))
    }
}

pub(crate) fn bytes_of_view(view: &JsValue) -> Option<Vec<u8>> {
    let (offset, len) =
        (whole(&property(view, "byteOffset"))?, whole(&property(view, "byteLength"))?);
    Some(
        Uint8Array::new_with_byte_offset_and_length(&property(view, "buffer"), offset, len)
            .to_vec(),
    )
}

fn bytes_of_number(value: &JsValue, format: Format) -> Option<Vec<u8>> {
    let bits = match (format.kind, format.bits, format.fraction) {
        (Kind::Float, 16, 10) => f16::from_f64(value.as_f64()?).to_bits().into(),
        (Kind::Float, 16, _) => bf16::from_f64(value.as_f64()?).to_bits().into(),
        (Kind::Float, 32, _) => (value.as_f64()? as f32).to_bits().into(),
        (Kind::Float, ..) => value.as_f64()?.to_bits(),
        (Kind::Signed, 32, _) => whole::<i32>(value)? as u64,
        (_, 32, _) => whole::<u32>(value)?.into(),
        (Kind::Signed, ..) => whole(value).or_else(|| i64::try_from(value.clone()).ok())? as u64,
        _ => whole(value).or_else(|| u64::try_from(value.clone()).ok())?,
    };
    Some(bits.to_le_bytes()[..format.bytes() as usize].into())
}
