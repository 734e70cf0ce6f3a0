//! The buffers behind a plan's ranges.

use upsweep_slicing::{Arena, Window, window};

use super::planner::Planner;
use super::range::{Memory, Range};
use crate::Error;
use crate::faults::refused;
use crate::profile::within_limit;

/// A buffer, and an offset in it.
type Place = (wgpu::Buffer, u64);

pub(super) struct Buffers<'a> {
    planner: &'a Planner<'a>,
    scratch: Vec<Option<Place>>,
    private: Vec<wgpu::Buffer>,
}

impl<'a> Buffers<'a> {
    /// Allocates the plan's own memory, and its scratch unless that is `shared`.
    pub(super) fn new(planner: &'a Planner<'a>, shared: Option<Range>) -> Result<Self, Error> {
        let storage = |size, usage| {
            let limit = planner.profile().limits.max_buffer_size;
            within_limit("scratch", "max_buffer_size", size, limit)?;
            Ok::<_, Error>(planner.context.device().create_buffer(&wgpu::BufferDescriptor {
                label: Some(planner.label),
                size,
                usage: wgpu::BufferUsages::STORAGE | usage,
                mapped_at_creation: false,
            }))
        };
        let mut arena = Arena::new(planner.profile().alignment());
        let shared = match shared {
            Some(Range { memory: Memory::Operand(index), offset, .. }) => {
                arena.push(offset)?;
                Some(&planner.operands[index].buffer)
            }
            _ => None,
        };
        // Own scratch is a buffer a range, since together they may pass the limit of one.
        let scratch = planner.scratch_sizes.iter().map(|&size| {
            Ok::<_, Error>(match shared {
                _ if size == 0 => None,
                Some(buffer) => Some((buffer.clone(), arena.push(size)?)),
                None => Some((storage(size, wgpu::BufferUsages::empty())?, 0)),
            })
        });
        let private = planner.private_words.iter().enumerate().map(|(index, words)| {
            let mut arguments = planner.steps.iter().filter_map(|step| step.indirect);
            let mut usage = wgpu::BufferUsages::STORAGE;
            if arguments.any(|range| range.memory == Memory::Private(index)) {
                usage |= wgpu::BufferUsages::INDIRECT;
            }
            // Mapping takes time, and a new buffer is zero.
            match words.iter().all(|&word| word == 0) {
                true => storage(4 * words.len() as u64, usage),
                false => {
                    let bytes = bytemuck::cast_slice(words);
                    filled_buffer(planner.context.device(), planner.label, usage, bytes)
                }
            }
        });
        Ok(Self {
            planner,
            scratch: scratch.collect::<Result<_, _>>()?,
            private: private.collect::<Result<_, _>>()?,
        })
    }

    /// The binding for `range`, or `None` if it is empty.
    pub(super) fn resolve(&self, range: Range) -> Result<Option<(&wgpu::Buffer, Window)>, Error> {
        let place = match range.memory {
            _ if range.size == 0 => None,
            Memory::None => None,
            Memory::Operand(index) => Some((&self.planner.operands[index].buffer, 0)),
            Memory::Scratch(index) => {
                self.scratch[index].as_ref().map(|(buffer, start)| (buffer, *start))
            }
            Memory::Private(index) => Some((&self.private[index], 0)),
        };
        let Some((buffer, start)) = place else { return Ok(None) };
        Ok(Some((buffer, window(start + range.offset, range.size, range.alignment)?)))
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
