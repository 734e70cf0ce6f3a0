//! The Rust side of the browser tests, which are in `tests`.

#![cfg(target_family = "wasm")]

use anyhow::{Result, bail, ensure};
use upsweep_integration::{tour, wgpu};
use upsweep_kernels::internal::{profile_of, strict};
use upsweep_scan::{Op, Path, Scanner, Slice};
use upsweep_testkit::Gpu;
use wasm_bindgen::prelude::*;

/// The names of the tour's tests.
#[wasm_bindgen]
pub fn tour() -> Vec<String> {
    tour::names()
}

/// A device.
#[wasm_bindgen]
pub struct Device(Gpu);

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

    /// Frees its memory now, which the garbage collector might do late.
    pub fn close(self) {
        self.0.device.destroy();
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

/// The page makes the browser refuse every tuned kernel but the probe's. No refused pipeline may spoil an encoder.
#[wasm_bindgen(js_name = testRefusedKernels)]
pub async fn test_refused_kernels() -> Result<(), JsError> {
    let test = async {
        let gpu = Gpu::request(Path::Tuned, |_| {}).await?;
        ensure!(gpu.context.path() == Path::Tuned, "the probe has failed");
        let [input, output, copy] = [[3u32, 1, 2], [7; 3], [7; 3]].map(|words| gpu.buffer(&words));
        let scanner = Scanner::<u32>::new(&gpu.context, Op::Sum)?;
        let scan = scanner.inclusive(Slice::new(&input, 3)).output(Slice::new(&output, 3));
        let (hasty, patient) = (scan.plan()?, scan.plan_async().await?);

        let objections = gpu.device.push_error_scope(wgpu::ErrorFilter::Validation);
        gpu.submit(|encoder| {
            hasty.record(encoder);
            patient.record(encoder);
            encoder.copy_buffer_to_buffer(&output, 0, &copy, 0, 12);
        });
        let objection = objections.pop().await.map(|it| it.to_string()).unwrap_or_default();
        ensure!(objection.contains("plan it again"), "the hasty plan says: {objection}");
        ensure!(gpu.download::<u32>(&copy, 12).await? == [3, 4, 6], "the encoder was spoiled");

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
