//! What the web page calls. The page itself is in `page`, and the browser tests are in `tests`.

#![cfg(target_family = "wasm")]

mod benchmark;
#[cfg(feature = "tests")]
pub mod tests;

use upsweep_kernels::internal::strict;
use upsweep_scan::Path;
use upsweep_testkit::Gpu;
use wasm_bindgen::prelude::*;

/// A device.
#[wasm_bindgen]
pub struct Device(Gpu);

/// The outcome of a self-check.
#[wasm_bindgen(getter_with_clone)]
pub struct Verdict {
    /// Whether every primitive agreed with the CPU.
    pub passed: bool,
    /// The text for a bug ticket.
    pub report: String,
}

#[wasm_bindgen]
impl Device {
    /// Opens one on the portable path, or else on the best path that the browser offers.
    pub async fn open(portable: bool) -> Result<Self, JsError> {
        console_error_panic_hook::set_once();
        let path = if portable { Path::Portable } else { Path::Tuned };
        Gpu::request(path, |_| {}).await.map(|gpu| Self(gpu.with(strict))).map_err(to_js)
    }

    /// `portable` or `tuned`.
    #[wasm_bindgen(getter)]
    pub fn path(&self) -> String {
        self.0.context.path().to_string()
    }

    /// Runs the self-check.
    #[wasm_bindgen(js_name = selfCheck)]
    pub async fn self_check(&self) -> Verdict {
        let report = upsweep_self_check::run(&self.0.context, &self.0.queue).await;
        Verdict { passed: report.passed(), report: report.to_string() }
    }

    /// The microseconds that one run of `case` takes on `2^log2_n` elements.
    pub async fn measure(&self, case: String, log2_n: u32) -> Result<f64, JsError> {
        benchmark::measure(&self.0, &case, log2_n).await.map_err(to_js)
    }

    /// Frees its memory now, which the garbage collector might do late.
    pub fn close(self) {
        self.0.device.destroy();
    }
}

fn to_js(error: anyhow::Error) -> JsError {
    JsError::new(&format!("{error:#}"))
}
