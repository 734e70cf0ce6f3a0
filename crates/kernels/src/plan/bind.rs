//! The last step of planning, and the only one that touches the device: compiles a blueprint's kernels, and creates
//! its buffers and bind groups.

use super::blueprint::{Blueprint, Entry, Launch};
use super::memory::{BufferId, OwnBuffer};
use super::planner::Planner;
use super::record::{Dispatch, Plan};
use crate::buffers::filled_buffer;
use crate::device_errors::checked;
use crate::error::refused;
use crate::shader::{Built, Cached, Pipeline, Variant};
use crate::slice::{Buffer, Temporary};
use crate::{Context, Error, Slice};

impl Planner<'_> {
    /// Turns the layout into a [`Plan`]. If `scratch` is given, with its length in bytes, the plan uses that
    /// instead of allocating its own.
    pub fn finish(&mut self, scratch: Option<Slice<'_>>) -> Result<Plan, Error> {
        self.end_layout(scratch)?;
        self.refuse_temporaries(|_| false)?;
        self.refuse_placeholders()?;
        let (cache, (blueprint, kernels)) = (self.context.cache(), self.kernels()?);
        let compiled = cache.compile_all(&kernels, self.profile().is_web());
        compiled.inspect_err(|_| self.has_unbuilt_kernel.set(true))?;
        checked(&cache.device, || bind(self.context, &blueprint))
    }

    /// Fails if an operand has no real buffer.
    pub(crate) fn refuse_placeholders(&self) -> Result<(), Error> {
        let found =
            self.layout.operands.iter().find(|it| matches!(it.buffer, Buffer::Described(_)));
        found.map_or(Ok(()), |operand| {
            let reason =
                "it is a placeholder, which cannot be planned: give a slice of a real buffer";
            Err(Error::InvalidArgument { argument: operand.name, reason: reason.into() })
        })
    }

    /// Fails if an operand lies in a sequence's memory for which `is_own` does not hold.
    pub(crate) fn refuse_temporaries(
        &self,
        is_own: impl Fn(Temporary) -> bool,
    ) -> Result<(), Error> {
        // An array's count comes before the array, but the error should name the array.
        let mut operands = self.layout.operands.iter().rev();
        let found = operands.find(|it| matches!(it.buffer, Buffer::Temporary(it) if !is_own(it)));
        found.map_or(Ok(()), |operand| {
            let reason = "it belongs to a sequence, and exists only there: \
                          add this step to that sequence, or use an array of your own";
            Err(Error::InvalidArgument { argument: operand.name, reason: reason.into() })
        })
    }

    /// Returns the blueprint, and every kernel that the plan dispatches or [prepares](Self::prepare). The kernels
    /// are parsed but not compiled. Call [`end_layout`](Self::end_layout) first.
    pub(crate) fn kernels(&self) -> Result<(Blueprint<Pipeline>, Vec<Cached>), Error> {
        let cache = self.context.cache();
        let kernel = |variant: &Variant| {
            cache.kernel(variant).inspect_err(|_| self.has_unbuilt_kernel.set(true))
        };
        cache.read_all(self.variants());
        let blueprint = self.blueprint(kernel)?;
        let launched = blueprint.launches.iter().map(|launch| Ok(launch.kernel.clone()));
        let kernels =
            launched.chain(self.layout.prepared.iter().map(kernel)).collect::<Result<_, _>>()?;
        Ok((blueprint, kernels))
    }
}

/// Creates the buffers and bind groups of `blueprint`, whose kernels must already be compiled.
pub(crate) fn bind(context: &Context, blueprint: &Blueprint<Pipeline>) -> Result<Plan, Error> {
    let (device, label) = (context.device(), &blueprint.label);
    let own = blueprint.own.iter().map(|own| allocate(device, label, own));
    let own = own.collect::<Result<Vec<_>, _>>()?;
    let buffer = |id| match id {
        BufferId::Operand(index) => match &blueprint.operands[index].0 {
            Buffer::Wgpu(buffer) => Ok(buffer),
            _ => unreachable!("placeholders are refused, and a sequence binds its own memory"),
        },
        BufferId::Own(index) => Ok(&own[index]),
        BufferId::Placeholder { read_only } => context.cache().placeholder(read_only),
        BufferId::Fallbacks => context
            .fallbacks
            .as_ref()
            .ok_or_else(|| refused("the context has no buffer in which to count fallbacks")),
    };
    let entry = |&Entry { binding, buffer: id, offset, size }: &Entry| {
        let size = wgpu::BufferSize::new(size);
        let resource = wgpu::BindingResource::Buffer(wgpu::BufferBinding {
            buffer: buffer(id)?,
            offset,
            size,
        });
        Ok(wgpu::BindGroupEntry { binding, resource })
    };
    let dispatch = |launch: &Launch<Pipeline>| {
        let Built { pipeline, layout } = launch.kernel.built().expect("`finish` compiled it");
        let entries = &launch.entries.iter().map(entry).collect::<Result<Vec<_>, Error>>()?;
        let label = Some(launch.kernel.pipeline.variant.entry());
        let descriptor = wgpu::BindGroupDescriptor { label, layout, entries };
        let indirect =
            launch.indirect.map(|(id, offset)| buffer(id).map(|it| (it.clone(), offset)));
        Ok(Dispatch {
            pipeline: pipeline.clone(),
            status: launch.kernel.pipeline.status.clone(),
            bind_group: device.create_bind_group(&descriptor),
            grid: [launch.workgroups, launch.height_and_depth[0], launch.height_and_depth[1]],
            indirect: indirect.transpose()?,
        })
    };
    let dispatches = blueprint.launches.iter().map(dispatch).collect::<Result<_, Error>>()?;
    Ok(Plan { label: label.clone(), dispatches, context: context.clone() })
}

/// Creates one of the plan's own buffers.
fn allocate(device: &wgpu::Device, label: &str, own: &OwnBuffer) -> Result<wgpu::Buffer, Error> {
    let OwnBuffer { size, usage, ref words, .. } = *own;
    match words {
        Some(words) => filled_buffer(device, label, usage, bytemuck::cast_slice(words)),
        None => Ok(device.create_buffer(&wgpu::BufferDescriptor {
            label: Some(label),
            size,
            usage,
            mapped_at_creation: false,
        })),
    }
}
