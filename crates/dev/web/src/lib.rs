//! The Rust side of the browser tests, compiled to WebAssembly. `tests/tests.js` calls these functions from a page
//! that `cargo xtask test-web` serves and opens.

#![cfg(target_family = "wasm")]

use anyhow::{Result, bail, ensure};
use upsweep_integration::{smoke, wgpu};
use upsweep_kernels::internal::{profile_of, strict};
use upsweep_scan::{Op, Path, Scanner, Slice};
use upsweep_testkit::Gpu;
use wasm_bindgen::prelude::*;

/// Returns the names of the smoke tests.
#[wasm_bindgen(js_name = smokeTestNames)]
pub fn smoke_test_names() -> Vec<String> {
    smoke::names()
}

/// A device that runs smoke tests.
#[wasm_bindgen]
pub struct Device(Gpu);

#[wasm_bindgen]
impl Device {
    /// Opens a device on the portable path if `portable` is set, and otherwise on the best path that the browser
    /// offers.
    pub async fn open(portable: bool) -> Result<Self, JsError> {
        console_error_panic_hook::set_once();
        let path = if portable { Path::Portable } else { Path::Tuned };
        Gpu::request(path, |_| {}).await.map(|gpu| Self(gpu.with(strict))).map_err(to_js)
    }

    /// The device's path: `portable` or `tuned`.
    #[wasm_bindgen(getter)]
    pub fn path(&self) -> String {
        self.0.context.path().to_string()
    }

    /// The GPU's vendor as Upsweep has recognised it, such as `Some(Amd)`.
    #[wasm_bindgen(getter)]
    pub fn vendor(&self) -> String {
        format!("{:?}", profile_of(&self.0.context).vendor)
    }

    /// Runs the smoke test called `name`. A validation error is reported in preference to a wrong result, which it
    /// explains.
    pub async fn test(&self, name: String) -> Result<(), JsError> {
        let scope = self.0.device.push_error_scope(wgpu::ErrorFilter::Validation);
        let result = smoke::run(&self.0, &name).await;
        scope.pop().await.map_or(result, |error| bail!("{error}")).map_err(to_js)
    }

    /// Destroys the device now, since the garbage collector might free its memory much later.
    pub fn close(self) {
        self.0.device.destroy();
    }
}

/// Tests the functions in the modules `host`, which open a device of their own.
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

/// Tests planning while the page makes the browser refuse every tuned kernel except the probe's.
///
/// A browser reports a failed compilation asynchronously. So a plan from `plan` can only report an error when it is
/// recorded, whereas `plan_async` waits, and falls back to the portable path. Neither may invalidate the encoder.
#[wasm_bindgen(js_name = testRefusedKernels)]
pub async fn test_refused_kernels() -> Result<(), JsError> {
    let test = async {
        let gpu = Gpu::request(Path::Tuned, |_| {}).await?;
        ensure!(gpu.context.path() == Path::Tuned, "the probe has failed");
        let [input, output, copy] = [[3u32, 1, 2], [7; 3], [7; 3]].map(|words| gpu.buffer(&words));
        let scanner = Scanner::<u32>::new(&gpu.context, Op::Sum)?;
        let scan = scanner.inclusive(Slice::new(&input, 3)).output(Slice::new(&output, 3));
        let (immediate, awaited) = (scan.plan()?, scan.plan_async().await?);

        let scope = gpu.device.push_error_scope(wgpu::ErrorFilter::Validation);
        gpu.submit(|encoder| {
            immediate.record(encoder);
            awaited.record(encoder);
            encoder.copy_buffer_to_buffer(&output, 0, &copy, 0, 12);
        });
        let error = scope.pop().await.map(|it| it.to_string()).unwrap_or_default();
        ensure!(error.contains("plan it again"), "the immediate plan says: {error}");
        ensure!(
            gpu.download::<u32>(&copy, 12).await? == [3, 4, 6],
            "the encoder's later copy did not run"
        );

        let (maximum, mut data) = (Scanner::<u32>::new(&gpu.context, Op::Max)?, [3, 1, 5]);
        maximum.inclusive_slice(&gpu.queue, &mut data).await?;
        ensure!(data == [3, 3, 5], "a host-slice call gives {data:?}");
        Ok(())
    };
    test.await.map_err(to_js)
}

fn to_js(error: anyhow::Error) -> JsError {
    JsError::new(&format!("{error:#}"))
}
