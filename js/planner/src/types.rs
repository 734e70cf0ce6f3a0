//! The types of elements, by their names.

use half::{bf16, f16};
use js_sys::{ArrayBuffer, Uint8Array};
use upsweep_kernels::internal::{ElementType, Format, Kind};
use wasm_bindgen::JsValue;

use crate::options::{Options, property, whole};
use crate::refusal::{Refusal, Result};

/// Calls a generic function with the type that an option names. `keys` and `numbers` stand for their lists.
macro_rules! for_type {
    // A function for each type takes less code than one in which ten builders meet.
    ($options:expr, $name:tt in keys, |$alias:ident| $body:expr) => {{
        let run: &dyn Fn() -> Result<JsValue> =
            for_type!($options, $name in [u32, i32, f32, u64, i64, f64, u16, i16, f16, bf16], |$alias| &|| $body);
        run()
    }};
    ($options:expr, $name:tt in numbers, $($call:tt)*) => {
        for_type!($options, $name in [u32, i32, f32, u64, i64, f64, f16, bf16], $($call)*)
    };
    ($options:expr, $name:tt in [$($ty:ident),*], |$alias:ident| $body:expr) => {{
        #[allow(non_camel_case_types, dead_code)]
        type f16 = upsweep_kernels::F16;
        #[allow(non_camel_case_types, dead_code)]
        type bf16 = upsweep_kernels::Bf16;
        let words = [$(stringify!($ty)),*];
        match words[$options.position($name, &words)?] {
            $(stringify!($ty) => {
                type $alias = $ty;
                $body
            })*
            _ => unreachable!(),
        }
    }};
}
pub(crate) use for_type;

impl Options {
    /// That of a type with built-in operators.
    pub(crate) fn number(&self) -> Result<Format> {
        Ok(for_type!(self, "type" in numbers, |T| Format::of::<T>()))
    }

    /// A number, or `{ bytes }`.
    pub(crate) fn element(&self, name: &'static str) -> Result<ElementType> {
        let value = self.value(name);
        if value.is_object() {
            let options = Options::new(name, value)?;
            let ty = ElementType::of_size(options.get("bytes")?);
            options.refuse_the_rest()?;
            return Ok(ty.words(name).map(|_| ty)?);
        }
        let number = || Ok(for_type!(self, name in numbers, |T| ElementType::of::<T>()));
        let remedy = "make it a number's type, such as \"u32\", or { bytes }";
        number().map_err(|_: Refusal| self.refusal(name, remedy))
    }

    /// The same in whole words, which is `u32` unless it is given.
    pub(crate) fn words_or_u32(&self, name: &'static str) -> Result<ElementType> {
        let ty = if self.has(name) { self.element(name)? } else { ElementType::of::<u32>() };
        Ok(ty.words(name).map(|_| ty)?)
    }

    /// The bytes of `initial`: a number of the type `ty`, or a typed array that holds one element.
    pub(crate) fn initial(&self, ty: ElementType) -> Result<Option<Vec<u8>>> {
        let value = self.value("initial");
        if value.is_undefined() {
            return Ok(None);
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
