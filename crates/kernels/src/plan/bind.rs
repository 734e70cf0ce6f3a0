//! Follows a blueprint on a wgpu device.

use super::blueprint::{Blueprint, Entry, Launch};
use super::memory::{BufferId, OwnBuffer};
use super::planner::Planner;
use super::{Dispatch, Plan};
use crate::faults::{checked, refused};
use crate::operand::Buffer;
use crate::shader::{Built, Cached, Pipeline, Variant};
use crate::{Context, Error, Slice};

impl Planner<'_> {
    /// Compiles, allocates and binds. `scratch`, measured in bytes, replaces the plan's own.
    pub fn finish(&mut self, scratch: Option<Slice<'_>>) -> Result<Plan, Error> {
        self.settle(scratch)?;
        if let Some(operand) =
            self.operands.iter().find(|it| matches!(it.buffer, Buffer::Described(_)))
        {
            let reason = "it is a placeholder: give a slice of a buffer".into();
            return Err(Error::InvalidArgument { argument: operand.name, reason });
        }
        let (cache, (blueprint, kernels)) = (self.context.cache(), self.kernels()?);
        let compiled = cache.compile_all(&kernels, self.profile().is_web());
        compiled.inspect_err(|_| self.has_unbuilt_kernel.set(true))?;
        checked(&cache.device, || bind(self.context, &blueprint))
    }

    /// The blueprint of a settled layout, and the kernels that it launches or prepares. None is compiled here.
    pub(crate) fn kernels(&self) -> Result<(Blueprint<Pipeline>, Vec<Cached>), Error> {
        let cache = self.context.cache();
        let kernel = |variant: &Variant| {
            cache.kernel(variant).inspect_err(|_| self.has_unbuilt_kernel.set(true))
        };
        cache.read_all(self.variants());
        let blueprint = self.blueprint(kernel)?;
        let launched = blueprint.launches.iter().map(|launch| Ok(launch.kernel.clone()));
        let kernels = launched.chain(self.prepared.iter().map(kernel)).collect::<Result<_, _>>()?;
        Ok((blueprint, kernels))
    }
}

fn bind(context: &Context, blueprint: &Blueprint<Pipeline>) -> Result<Plan, Error> {
    let (device, label) = (context.device(), &blueprint.label);
    let own = blueprint.own.iter().map(|own| allocate(device, label, own));
    let own = own.collect::<Result<Vec<_>, _>>()?;
    let buffer = |id| match id {
        BufferId::Operand(index) => match &blueprint.operands[index].0 {
            Buffer::Wgpu(buffer) => Ok(buffer),
            Buffer::Described(_) => unreachable!("`finish` refuses placeholders"),
        },
        BufferId::Own(index) => Ok(&own[index]),
        BufferId::Placeholder { read_only } => context.cache().placeholder(read_only),
        BufferId::Fallbacks => context.fallbacks.as_ref().ok_or_else(|| refused("no counter")),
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
            verdict: launch.kernel.pipeline.verdict.clone(),
            bind_group: device.create_bind_group(&descriptor),
            workgroups: launch.workgroups,
            indirect: indirect.transpose()?,
        })
    };
    let dispatches = blueprint.launches.iter().map(dispatch).collect::<Result<_, Error>>()?;
    Ok(Plan { label: label.clone(), dispatches, context: context.clone() })
}

fn allocate(device: &wgpu::Device, label: &str, own: &OwnBuffer) -> Result<wgpu::Buffer, Error> {
    let OwnBuffer { size, usage, ref words } = *own;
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

/// A buffer that starts out holding `bytes`, without the queue.
pub(crate) fn filled_buffer(
    device: &wgpu::Device,
    label: &str,
    usage: wgpu::BufferUsages,
    bytes: &[u8],
) -> Result<wgpu::Buffer, Error> {
    let buffer = device.create_buffer(&wgpu::BufferDescriptor {
        label: Some(label),
        size: (bytes.len() as u64).next_multiple_of(4).max(4),
        usage,
        mapped_at_creation: true,
    });
    buffer.get_mapped_range_mut(..).map_err(refused)?.slice(..bytes.len()).copy_from_slice(bytes);
    buffer.unmap();
    Ok(buffer)
}
