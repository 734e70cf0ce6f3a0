//! Asks the browser, through JavaScript, for facts about the device that wgpu does not pass on.

use js_sys::wasm_bindgen::{JsCast, JsValue};
use js_sys::{Function, Reflect};

/// Follows a chain of property names from `object`, as `object.a.b` does in JavaScript.
fn property(object: &JsValue, path: &[&str]) -> Option<JsValue> {
    path.iter().try_fold(object.clone(), |object, &name| Reflect::get(&object, &name.into()).ok())
}

/// Whether the browser's WGSL has the language feature `subgroup_id`. Chrome 134 to 143 have subgroups without it.
pub(crate) fn has_subgroup_id() -> bool {
    let ask = || {
        let features = property(&js_sys::global(), &["navigator", "gpu", "wgslLanguageFeatures"])?;
        let has: Function = property(&features, &["has"])?.dyn_into().ok()?;
        has.call1(&features, &"subgroup_id".into()).ok()?.as_bool()
    };
    ask().unwrap_or(false)
}

/// Returns the browser's `navigator.userAgent`, or an empty string if it has none.
pub(crate) fn user_agent() -> String {
    let found = property(&js_sys::global(), &["navigator", "userAgent"]);
    found.and_then(|text| text.as_string()).unwrap_or_default()
}

/// Returns the name of the GPU's vendor, such as `nvidia`. The name is empty where the browser withholds it.
#[cfg(not(feature = "wgpu-30"))]
pub(crate) fn vendor(device: &wgpu::Device) -> String {
    device.as_webgpu().map(|device| device.adapter_info().vendor()).unwrap_or_default()
}

/// Guesses the name of the GPU's vendor, which wgpu 30 does not pass on. A software adapter is assumed to be
/// Chrome's SwiftShader, and the name of any other is empty.
#[cfg(feature = "wgpu-30")]
pub(crate) fn vendor(device: &wgpu::Device) -> String {
    let is_software = device.adapter_info().device_type == wgpu::DeviceType::Cpu;
    if is_software { "google" } else { "" }.into()
}
