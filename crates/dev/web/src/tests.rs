//! The Rust side of the browser tests.

use anyhow::{Result, bail, ensure};
use upsweep_integration::{tour, wgpu};
use upsweep_kernels::internal::profile_of;
use upsweep_scan::Op;
use wasm_bindgen::prelude::*;

use crate::{Device, to_js};

/// The names of the tour's tests.
#[wasm_bindgen]
pub fn tour() -> Vec<String> {
    tour::names()
}

#[wasm_bindgen]
impl Device {
    /// The maker of its GPU as Upsweep sees it, such as `Some(Amd)`.
    #[wasm_bindgen(getter)]
    pub fn vendor(&self) -> String {
        format!("{:?}", profile_of(&self.0.context).vendor)
    }

    /// Runs a test of the tour. The browser's objections come first: they explain a wrong result.
    pub async fn test(&self, name: String) -> Result<(), JsError> {
        let objections = self.0.device.push_error_scope(wgpu::ErrorFilter::Validation);
        let result = tour::run(&self.0, &name).await;
        objections.pop().await.map_or(result, |error| bail!("{error}")).map_err(to_js)
    }
}

/// Calls the functions that open a device of their own.
#[wasm_bindgen(js_name = testHostFunctions)]
pub async fn test_host_functions() -> Result<(), JsError> {
    let test = async {
        let mut data = [3u32, 1, 2];
        upsweep_radix_sort::host::sort(&mut data).await?;
        let total = upsweep_scan::host::exclusive_scan(&mut data, Op::Sum).await?;
        ensure!((data, total) == ([0, 1, 3], 6), "{data:?} with a total of {total}");
        Ok(())
    };
    test.await.map_err(to_js)
}
