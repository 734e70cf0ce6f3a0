//! The WebAssembly half of the npm package. It validates an operation's options and works out its dispatches, but
//! never touches the device: `js/src` does that.
//!
//! A call goes through these steps:
//!
//! 1. [`Planner::blueprint`] looks the operation up in `operations`. If its code has not been downloaded yet (see
//!    `piece`), the call fails in a way that has JavaScript load it and try again.
//! 2. The JavaScript object of options is read into the operation's struct in `table`.
//! 3. The operation's function passes the options to the same builder that a Rust program would use. A `Request`
//!    makes its slices, which name *described* buffers: they have a size but no wgpu object.
//! 4. `goal` lays the builder out, and `kernels` composes the WGSL of each dispatch.
//! 5. `blueprint` converts the result to JavaScript objects: a list of buffers and a list of dispatches.
//!
//! `js`, `refusal`, `options` and `value` read JavaScript values and report errors. `class`, `element`, `types` and
//! `structs` decide which typed arrays suit an operand. `typescript` declares the table when the package is built.

#[macro_use]
mod table;

mod blueprint;
pub mod bvh_report;
mod class;
pub mod collectives;
mod columns;
mod element;
pub mod goal;
mod initial;
mod js;
mod kernels;
mod operand;
pub mod operations;
mod options;
mod piece;
pub mod read;
mod refusal;
mod request;
pub mod special_sort;
mod structs;
mod types;
pub mod typescript;
mod value;
pub mod wgsl;

use upsweep_kernels::internal::{DescribedDevice, Probe, Recipe, profile_of};
use upsweep_kernels::{Context, Path, wgpu};
use wasm_bindgen::prelude::*;

use crate::element::Element;
use crate::goal::{Goal, WARM_UP};
use crate::kernels::{Kernels, Source};
use crate::operand::Operand;
use crate::options::Options;
use crate::refusal::Result;
use crate::request::{Call, Request};
use crate::table::Common;

/// Lays out operations for one device.
#[wasm_bindgen]
pub struct Planner {
    /// The device's features and limits, and the probes that it has failed.
    device: DescribedDevice,
    /// The context for the best path that the device can take.
    context: Context,
    kernels: Kernels,
}

#[wasm_bindgen]
impl Planner {
    /// Creates a planner for a device with this `adapterInfo` and these `limits`.
    #[wasm_bindgen(constructor)]
    pub fn new(info: JsValue, limits: JsValue, has_subgroups: bool) -> Result<Self> {
        let (info, limits) = (Options::new("device", info)?, Options::new("device", limits)?);
        // A browser that does not report its subgroup sizes may have any that WebGPU allows.
        let lanes = [("subgroupMinSize", 4), ("subgroupMaxSize", 128)];
        let [least, most] = lanes.map(|(name, any)| info.get(name).unwrap_or(any));
        let device = DescribedDevice {
            features: if has_subgroups {
                wgpu::Features::SUBGROUP
            } else {
                wgpu::Features::empty()
            },
            limits: wgpu::Limits {
                max_buffer_size: limits.get("maxBufferSize")?,
                max_storage_buffer_binding_size: limits.get("maxStorageBufferBindingSize")?,
                max_storage_buffers_per_shader_stage: limits
                    .get("maxStorageBuffersPerShaderStage")?,
                max_compute_workgroup_storage_size: limits.get("maxComputeWorkgroupStorageSize")?,
                max_compute_invocations_per_workgroup: limits
                    .get("maxComputeInvocationsPerWorkgroup")?,
                max_compute_workgroup_size_x: limits.get("maxComputeWorkgroupSizeX")?,
                max_compute_workgroups_per_dimension: limits
                    .get("maxComputeWorkgroupsPerDimension")?,
                min_storage_buffer_offset_alignment: limits
                    .get("minStorageBufferOffsetAlignment")?,
                min_uniform_buffer_offset_alignment: limits
                    .get("minUniformBufferOffsetAlignment")?,
                ..Default::default()
            },
            vendor: info.get("vendor").unwrap_or_default(),
            lanes: least..=most,
            reader: wgsl::READER,
            failures: Vec::new(),
        };
        let context = device.context(Path::Tuned);
        profile_of(&context).check()?;
        Ok(Self { device, context, kernels: Kernels::default() })
    }

    /// Whether operations are laid out for the tuned path.
    #[wasm_bindgen(getter, js_name = isTuned)]
    pub fn is_tuned(&self) -> bool {
        self.context.path() == Path::Tuned
    }

    /// Returns a blueprint for each probe: a small kernel that tests a feature which some drivers get wrong. A
    /// probe's only operand is a typed array for its results.
    pub fn probes(&self) -> Result<Vec<JsValue>> {
        let blueprint = |probe: &Probe| {
            let results = js_sys::Uint8Array::from(&probe.blank_results()[..]);
            let results = Operand::new("results", results.into())?;
            let call = self.call(false, true);
            let request = Request::new(&call, Common::NONE, Goal::PLAN);
            let results = request.slice(&results, &Element::bytes(1))?;
            request.finish_recipe(Recipe::new(&self.context, |it| {
                probe.lay_out(it, &self.device.lanes, results)
            }))
        };
        Probe::all(profile_of(&self.context)).iter().map(blueprint).collect()
    }

    /// Checks the `results` of the `nth` probe after it has run, and returns what is wrong with them, if anything.
    #[wasm_bindgen(js_name = probeFault)]
    pub fn probe_fault(&self, nth: usize, results: &[u8]) -> Option<String> {
        self.probe(nth).fault(&self.context, &self.device.lanes, results)
    }

    /// Stops using the feature that the `nth` probe tests, and returns a warning that says so. Fails if no path can
    /// do without the feature.
    #[wasm_bindgen(js_name = failProbe)]
    pub fn fail_probe(&mut self, nth: usize, reason: &str) -> Result<String> {
        let probe = self.probe(nth);
        self.device.failures.push(probe);
        self.context = self.device.context(Path::Tuned);
        profile_of(&self.context).check()?;
        Ok(probe.warning(reason))
    }

    /// Returns the blueprint of the operation with the name `operation`.
    ///
    /// `takes_arrays` allows typed arrays in place of buffers, as `run` does. `is_fallback` asks for the portable
    /// path, after a tuned kernel has failed to compile. `is_scratch_estimated` says that the caller may have sized
    /// its scratch by an estimate.
    pub fn blueprint(
        &self,
        operation: JsValue,
        options: JsValue,
        takes_arrays: bool,
        is_fallback: bool,
        is_scratch_estimated: bool,
    ) -> Result<JsValue> {
        // After a fallback, the caller's scratch has the size for the wrong path.
        let goal = Goal::Plan { may_replace_scratch: is_fallback || is_scratch_estimated };
        operations::answer(&self.call(is_fallback, takes_arrays), operation, options, goal)
    }

    /// Returns the number of bytes of scratch that `operation` needs with these `options`.
    #[wasm_bindgen(js_name = scratchSize)]
    pub fn scratch_size(&self, operation: JsValue, options: JsValue) -> Result<JsValue> {
        operations::answer(&self.call(false, false), operation, options, Goal::ScratchSize)
    }

    /// Lists the kernels that `operation` needs with these `options`, at the size of its operands and at any smaller
    /// one. A kernel may occur several times.
    pub fn kernels(
        &self,
        operation: JsValue,
        options: JsValue,
        is_fallback: bool,
    ) -> Result<JsValue> {
        // The search ignores the errors of other shapes, and so would not notice that one of them lacks its code.
        check_loaded(operation.clone())?;
        operations::answer(
            &self.call(is_fallback, false),
            operation,
            options,
            Goal::WarmUp(*WARM_UP.get()?),
        )
    }

    /// Returns the blueprint of a kernel that copies the bytes of `source` to `target`.
    pub fn copy(&self, source: JsValue, target: JsValue) -> Result<JsValue> {
        read::COPY.get()?(&self.call(false, false), source, target)
    }

    /// Composes a caller's kernel with the workgroup collectives that it asks for.
    pub fn shader(&self, options: JsValue) -> Result<Source> {
        collectives::SHADER.get()?(&self.context, &Options::new("options", options)?)
    }
}

impl Planner {
    fn probe(&self, nth: usize) -> Probe {
        Probe::all(profile_of(&self.context))[nth]
    }

    /// Starts a call for the device's best path or, if it `is_fallback`, for the portable one.
    fn call(&self, is_fallback: bool, takes_arrays: bool) -> Call<'_> {
        let context =
            if is_fallback { self.device.context(Path::Portable) } else { self.context.clone() };
        Call { context, kernels: &self.kernels, takes_arrays, given: Default::default() }
    }
}

/// Fails unless `operation` is the name of an operation whose code is all loaded.
#[wasm_bindgen(js_name = checkLoaded)]
pub fn check_loaded(operation: JsValue) -> Result<()> {
    let name = operation.as_string();
    operations::named(operation)?;
    special_sort::check_loaded(&name.unwrap_or_default())
}

/// Returns the WGSL function that turns a position in the 2-D grid of `dispatchArguments` into one workgroup index.
#[wasm_bindgen(js_name = workgroupIndexWgsl)]
pub fn workgroup_index_wgsl() -> String {
    upsweep_scan::Dispatcher::WGSL.into()
}
