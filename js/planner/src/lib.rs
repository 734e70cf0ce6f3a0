//! What the npm package asks of Rust. It reads an operation's options, hands them to the builder of the
//! published crate, and returns the blueprint that `js/src` follows on the caller's device.

mod blueprint;
pub mod bvh_report;
mod class;
mod collectives;
mod element;
mod kernels;
mod operations;
mod options;
mod refusal;
mod request;
mod structs;
mod types;

use upsweep_kernels::internal::{DescribedDevice, Probe, profile_of};
use upsweep_kernels::{Context, Path, wgpu};
use wasm_bindgen::prelude::*;

use crate::element::Element;
use crate::kernels::{Kernels, Source};
use crate::options::Options;
use crate::refusal::Result;
use crate::request::{Goal, Request};

/// Plans for one device.
#[wasm_bindgen]
pub struct Planner {
    device: DescribedDevice,
    context: Context,
    kernels: Kernels,
}

#[wasm_bindgen]
impl Planner {
    /// For a device with this `adapterInfo` and these `limits`.
    #[wasm_bindgen(constructor)]
    pub fn new(info: JsValue, limits: JsValue, has_subgroups: bool) -> Result<Self> {
        let (info, limits) = (Options::new("device", info)?, Options::new("device", limits)?);
        let lanes = [("subgroupMinSize", 4), ("subgroupMaxSize", 128)];
        let [least, most] = lanes.map(|(name, any)| info.maybe(name).ok().flatten().unwrap_or(any));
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
            vendor: info.maybe("vendor")?.unwrap_or_default(),
            lanes: least..=most,
            reader: upsweep_outline::READER,
            failures: Vec::new(),
        };
        let context = device.context(Path::Tuned);
        profile_of(&context).check()?;
        Ok(Self { device, context, kernels: Kernels::default() })
    }

    /// Whether it plans for the tuned path.
    #[wasm_bindgen(getter, js_name = isTuned)]
    pub fn is_tuned(&self) -> bool {
        self.context.path() == Path::Tuned
    }

    /// The blueprints of the probes, whose one operand is a typed array.
    pub fn probes(&self) -> Result<Vec<JsValue>> {
        let blueprint = |probe: &Probe| {
            let results = js_sys::Uint8Array::from(&probe.blank_results()[..]);
            let options = options::object([("results", results.into())]);
            let request = self.request(options, Goal::Plan, true)?;
            let results = request.slice("results", &Element::bytes(1))?;
            request.finish(probe.lay_out(&self.context, &self.device.lanes, results))
        };
        Probe::all(profile_of(&self.context)).iter().map(blueprint).collect()
    }

    /// What the array of the `nth` probe shows to be wrong after its run, if anything.
    #[wasm_bindgen(js_name = probeFault)]
    pub fn probe_fault(&self, nth: usize, results: &[u8]) -> Option<String> {
        self.probe(nth).fault(&self.context, &self.device.lanes, results)
    }

    /// Plans from now on without what the `nth` probe has tried, and returns the warning that says so.
    #[wasm_bindgen(js_name = failProbe)]
    pub fn fail_probe(&mut self, nth: usize, reason: &str) -> Result<String> {
        let probe = self.probe(nth);
        self.device.failures.push(probe);
        self.context = self.device.context(Path::Tuned);
        profile_of(&self.context).check()?;
        Ok(probe.warning(reason))
    }

    /// The blueprint of `operation`. As a fallback, it is for the portable path.
    pub fn blueprint(
        &self,
        operation: JsValue,
        options: JsValue,
        takes_arrays: bool,
        is_fallback: bool,
    ) -> Result<JsValue> {
        let goal = if is_fallback { Goal::Fallback } else { Goal::Plan };
        operations::named(&operation)?(&self.request(options, goal, takes_arrays)?)
    }

    /// The bytes of scratch that it needs.
    #[wasm_bindgen(js_name = scratchSize)]
    pub fn scratch_size(&self, operation: JsValue, options: JsValue) -> Result<JsValue> {
        operations::named(&operation)?(&self.request(options, Goal::ScratchSize, false)?)
    }

    /// The WGSL of a kernel with its collectives.
    pub fn shader(&self, options: JsValue) -> Result<Source> {
        collectives::shader(&self.context, &Options::new("options", options)?)
    }
}

impl Planner {
    fn probe(&self, nth: usize) -> Probe {
        Probe::all(profile_of(&self.context))[nth]
    }

    fn request(&self, options: JsValue, goal: Goal, takes_arrays: bool) -> Result<Request<'_>> {
        let context = match goal {
            Goal::Fallback => self.device.context(Path::Portable),
            _ => self.context.clone(),
        };
        Ok(Request::new(
            Options::new("options", options)?,
            context,
            &self.kernels,
            goal,
            takes_arrays,
        ))
    }
}

/// The WGSL that unfolds the grid of `dispatchArguments`.
#[wasm_bindgen(js_name = workgroupIndexWgsl)]
pub fn workgroup_index_wgsl() -> String {
    upsweep_scan::Dispatcher::WGSL.into()
}
