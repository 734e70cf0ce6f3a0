//! Resolves the type of an operation's elements, from an option such as `type: "f32"` or from the class of a typed
//! array.

use half::{bf16, f16};
use js_sys::ArrayBuffer;
use upsweep_kernels::internal::{ElementType, Format, Kind};
use wasm_bindgen::JsValue;

use crate::class::{Class, one_of};
use crate::element::Element;
use crate::options::Options;
use crate::refusal::{Refusal, Result};
use crate::request::Request;
use crate::values::{bytes_of_view, whole};

/// Turns a type that is known only at run time into a Rust type, so that generic builders can be called.
///
/// `for_type!(request, "type" of ["a", "b"] in [u32, f32], |T| body)` evaluates `body` with `T` as the type that the
/// option `type` names, or without that option the type of the first typed array among the operands `a` and `b`. In
/// place of the list, `keys` allows every sort key, `numbers` the types with built-in operators, and `words` the
/// types of 32 or 64 bits.
macro_rules! for_type {
    // Each type gets a closure of its own, which makes less WebAssembly than one function with ten builders inlined.
    ($request:expr, $name:tt of $operands:tt in keys, |$alias:ident| $body:expr) => {{
        let run: &dyn Fn() -> Result<JsValue> = for_type!(
            $request,
            $name of $operands in [u32, i32, f32, u64, i64, f64, u16, i16, f16, bf16],
            |$alias| &|| $body
        );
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

/// The names of operands that all have the same type.
type Operands<'a> = &'a [&'static str];

impl Request<'_> {
    /// Returns the index in `types` of the type that `option` names. Without that option, the type comes from the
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
            Refusal::of(
                operand,
                &format!("is {class}, which this operation does not take: make it {wanted}"),
            )
        })
    }

    /// If the caller has left `option` out, returns the first typed array among `operands`, whose class then gives
    /// the type.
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

    /// Resolves the option `type` of `operands` to a number type that has built-in operators.
    pub(crate) fn number(&self, operands: Operands<'_>) -> Result<Format> {
        Ok(for_type!(self, "type" of operands in numbers, |T| Format::of::<T>()))
    }

    /// Resolves the type of `operands`, which `option` names, to a number type or to `{ bytes }`.
    pub(crate) fn element_type(
        &self,
        option: &'static str,
        operands: Operands<'_>,
    ) -> Result<ElementType> {
        let value = self.value(option);
        if value.is_object() {
            let options = Options::new(option, value)?;
            let ty = ElementType::of_size(options.get("bytes")?);
            options.refuse_unknown()?;
            return Ok(ty.words(option).map(|_| ty)?);
        }
        let number =
            || Ok(for_type!(self, option of operands in numbers, |T| ElementType::of::<T>()));
        if self.implied(option, operands).is_some() {
            return number();
        }
        let remedy = "make it a number type, such as \"u32\", or { bytes }";
        number().map_err(|_: Refusal| self.refusal(option, remedy))
    }

    /// Resolves a type like [`element_type`](Self::element_type), but it must consist of whole 32-bit words, and it
    /// defaults to `u32` if neither the option nor a typed array gives one.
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

    /// Reads the option `initial` as the bytes of one element of `ty`. It is a number, or a typed array of one
    /// element.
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
