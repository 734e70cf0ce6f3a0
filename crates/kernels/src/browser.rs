//! What a browser knows and wgpu does not pass on.

use js_sys::wasm_bindgen::{JsCast, JsValue};
use js_sys::{Function, Reflect};

fn property(object: &JsValue, path: &[&str]) -> Option<JsValue> {
    path.iter().try_fold(object.clone(), |object, &name| Reflect::get(&object, &name.into()).ok())
}

/// Whether the language feature `subgroup_id` is there. Chrome 134 to 143 have subgroups without it.
pub(crate) fn has_subgroup_id() -> bool {
    let ask = || {
        let features = property(&js_sys::global(), &["navigator", "gpu", "wgslLanguageFeatures"])?;
        let has: Function = property(&features, &["has"])?.dyn_into().ok()?;
        has.call1(&features, &"subgroup_id".into()).ok()?.as_bool()
    };
    ask().unwrap_or(false)
}

/// The browser's `navigator.userAgent`, or nothing.
pub(crate) fn user_agent() -> String {
    let found = property(&js_sys::global(), &["navigator", "userAgent"]);
    found.and_then(|text| text.as_string()).unwrap_or_default()
}

/// The vendor's name, such as `nvidia`. It is empty where the browser withholds it.
#[cfg(not(feature = "wgpu-30"))]
pub(crate) fn vendor(device: &wgpu::Device) -> String {
    device.as_webgpu().map(|device| device.adapter_info().vendor()).unwrap_or_default()
}

/// wgpu 30 does not pass the name on. A software adapter is taken for Chrome's.
#[cfg(feature = "wgpu-30")]
pub(crate) fn vendor(device: &wgpu::Device) -> String {
    let is_software = device.adapter_info().device_type == wgpu::DeviceType::Cpu;
    if is_software { "google" } else { "" }.into()
}
