//! Builds and inspects plain JavaScript values. This is the planner's lowest layer: it uses no other module.

use js_sys::{Array, ArrayBuffer, Object, Reflect, Uint8Array};
use wasm_bindgen::{JsCast, JsValue};

/// Builds an object with these properties.
pub(crate) fn object<const N: usize>(properties: [(&str, JsValue); N]) -> JsValue {
    let object = Object::new();
    for (name, value) in properties {
        let _ = Reflect::set(&object, &name.into(), &value);
    }
    object.into()
}

/// Builds an array of these elements.
pub(crate) fn array(elements: impl IntoIterator<Item = JsValue>) -> JsValue {
    Array::from_iter(elements).into()
}

/// Converts `value` to a JavaScript number. The usual conversion of a `u64` would give a `BigInt`.
pub(crate) fn number(value: u64) -> JsValue {
    (value as f64).into()
}

/// Reads `object[name]`, which is `undefined` if `object` is not an object.
pub(crate) fn property(object: &JsValue, name: &str) -> JsValue {
    Reflect::get(object, &name.into()).unwrap_or_default()
}

/// Reads `value` as an integer, if it is a whole number that `T` can hold.
pub(crate) fn whole<T: TryFrom<i64>>(value: &JsValue) -> Option<T> {
    let number = value.as_f64().filter(|&it| it == (it as i64) as f64)?;
    (number as i64).try_into().ok()
}

/// Whether `value` is an array or a typed array.
pub(crate) fn is_list(value: &JsValue) -> bool {
    Array::is_array(value) || ArrayBuffer::is_view(value)
}

/// Whether `value` is a `GPUBuffer`. This goes by one of its methods, because Node has no global `GPUBuffer` class.
pub(crate) fn is_gpu_buffer(value: &JsValue) -> bool {
    property(value, "mapAsync").is_function()
}

/// Copies the bytes of a typed array or a `DataView`.
pub(crate) fn bytes_of_view(view: &JsValue) -> Option<Vec<u8>> {
    let offset = whole(&property(view, "byteOffset"))?;
    let len = whole(&property(view, "byteLength"))?;
    let bytes = Uint8Array::new_with_byte_offset_and_length(&property(view, "buffer"), offset, len);
    Some(bytes.to_vec())
}

/// Describes a caller's value for an error message, in words that can follow "is".
pub(crate) fn describe(value: &JsValue) -> String {
    match value.as_string() {
        Some(text) if text.len() < 20 => format!("\"{text}\""),
        _ if value.is_undefined() => "missing".into(),
        _ if value.is_null() => "null".into(),
        _ if value.as_f64().is_some() => value.unchecked_ref::<Object>().to_string().into(),
        _ => {
            let class = property(&property(value, "constructor"), "name").as_string();
            format!("of the type {}", class.or(value.js_typeof().as_string()).unwrap_or_default())
        }
    }
}
