//! Reads the option `initial` of scans and reductions as the bytes of one element.

use half::{bf16, f16};
use js_sys::ArrayBuffer;
use upsweep_kernels::internal::{ElementType, Format, Kind};
use wasm_bindgen::JsValue;

use crate::class::Class;
use crate::element::Element;
use crate::js::{bytes_of_view, whole};
use crate::options::Options;
use crate::refusal::{Refusal, Result};
use crate::types::TypeOption;
use crate::typescript::TypeScript;
use crate::value::Value;

/// A number, or a typed array of one element. Which ones are valid depends on the elements' type.
pub(crate) struct Initial(JsValue);

impl Value for Initial {
    fn read(options: &Options, name: &'static str) -> Result<Self> {
        Ok(Self(options.value(name)))
    }

    fn declare(_: &mut TypeScript) -> String {
        "number | bigint | ArrayBufferView".into()
    }
}

impl Initial {
    /// Returns the bytes of the element, whose type `ty` comes from `option`.
    pub(crate) fn bytes(&self, option: &TypeOption, ty: ElementType) -> Result<Vec<u8>> {
        let (value, element) = (&self.0, Element::computed(option, ty));
        if let Some(class) = Class::of(value).filter(|&class| !element.takes(class)) {
            let wanted = class.alternatives(element.classes.unwrap_or_default());
            return Err(Refusal::of(
                "initial",
                &format!("is {class}: make it a number, or {wanted}"),
            ));
        }
        let bytes = match ArrayBuffer::is_view(value) {
            true => bytes_of_view(value).filter(|bytes| bytes.len() == ty.size),
            false => ty.format.and_then(|format| bytes_of_number(value, format)),
        };
        bytes.ok_or_else(|| {
            let remedy = format!(
                "make it a number that `type` can hold, or a typed array of {} bytes",
                ty.size
            );
            Refusal::wrong("initial", value, &remedy)
        })
    }
}

/// Encodes a number or a `BigInt` in `format`. Floats are rounded, but an integer must fit exactly.
fn bytes_of_number(value: &JsValue, format: Format) -> Option<Vec<u8>> {
    let bits = match (format.kind, format.bits, format.fraction) {
        // `f16` has 10 bits of fraction, which tells it from `bf16`.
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
