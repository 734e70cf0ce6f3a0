//! The buffers behind a plan's ranges.

use upsweep_slicing::{Arena, Window, window};
use wgpu::BufferUsages;

use super::planner::Planner;
use super::range::{Memory, Range};
use crate::Error;
use crate::profile::within_limit;

/// Which buffer a dispatch binds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum BufferId {
    /// That of this operand, which is the first one in it.
    Operand(usize),
    /// This one of the plan's own.
    Own(usize),
    /// Any of [`PLACEHOLDER_SIZE`] bytes, for bindings that a dispatch declares but does not touch.
    Placeholder { read_only: bool },
    /// The tests' counter of fallbacks.
    Fallbacks,
}

/// What each binding gets of a placeholder, so that no two overlap.
const PLACEHOLDER_PART: u64 = 256;
/// Room for 16 bindings.
pub const PLACEHOLDER_SIZE: u64 = 16 * PLACEHOLDER_PART;

/// A buffer that a plan needs for itself.
#[derive(Debug)]
#[allow(missing_docs)]
pub struct OwnBuffer {
    pub size: u64,
    pub usage: BufferUsages,
    /// What it starts as, unless that is all zeros.
    pub words: Option<Vec<u32>>,
}

/// A buffer, and an offset in it.
type Place = (BufferId, u64);

pub(super) struct Buffers<'a> {
    planner: &'a Planner<'a>,
    pub(super) own: Vec<OwnBuffer>,
    scratch: Vec<Option<Place>>,
    private: Vec<BufferId>,
}

impl<'a> Buffers<'a> {
    /// Lists the plan's own memory, and its scratch unless that is shared.
    pub(super) fn new(planner: &'a Planner<'a>) -> Result<Self, Error> {
        let mut buffers = Self { planner, own: vec![], scratch: vec![], private: vec![] };
        let mut arena = Arena::new(planner.profile().alignment());
        let shared = match planner.shared_scratch {
            Range { memory: Memory::Operand(index), offset, .. } => {
                arena.push(offset)?;
                Some(buffers.of_operand(index))
            }
            _ => None,
        };
        // Own scratch is a buffer a range, since together they may pass the limit of one.
        for &size in &planner.scratch_sizes {
            let place = match shared {
                _ if size == 0 => None,
                Some(buffer) => Some((buffer, arena.push(size)?)),
                None => Some((buffers.add(size, BufferUsages::STORAGE, &[])?, 0)),
            };
            buffers.scratch.push(place);
        }
        for (index, words) in planner.private_words.iter().enumerate() {
            let mut arguments = planner.steps.iter().filter_map(|step| step.indirect);
            let mut usage = BufferUsages::STORAGE;
            if arguments.any(|range| range.memory == Memory::Private(index)) {
                usage |= BufferUsages::INDIRECT;
            }
            let buffer = buffers.add(4 * words.len() as u64, usage, words)?;
            buffers.private.push(buffer);
        }
        Ok(buffers)
    }

    /// One that starts as `words`, or as zeros if there are none.
    pub(super) fn add(
        &mut self,
        size: u64,
        usage: BufferUsages,
        words: &[u32],
    ) -> Result<BufferId, Error> {
        within_limit(
            self.planner.largest_operand(),
            "max_buffer_size",
            size,
            self.planner.profile().limits.max_buffer_size,
        )?;
        // Mapping takes time, and a new buffer is zero.
        let words = words.iter().any(|&word| word != 0).then(|| words.to_vec());
        self.own.push(OwnBuffer { size, usage, words });
        Ok(BufferId::Own(self.own.len() - 1))
    }

    fn of_operand(&self, index: usize) -> BufferId {
        let operands = &self.planner.operands;
        let first = operands.iter().position(|it| it.buffer == operands[index].buffer);
        BufferId::Operand(first.unwrap_or(index))
    }

    /// The binding for `range`, or `None` if it is empty.
    pub(super) fn resolve(&self, range: Range) -> Result<Option<(BufferId, Window)>, Error> {
        let place = match range.memory {
            _ if range.size == 0 => None,
            Memory::None => None,
            Memory::Operand(index) => Some((self.of_operand(index), 0)),
            Memory::Scratch(index) => self.scratch[index],
            Memory::Private(index) => Some((self.private[index], 0)),
        };
        let Some((buffer, start)) = place else { return Ok(None) };
        Ok(Some((buffer, window(start + range.offset, range.size, range.alignment)?)))
    }
}

/// What is bound to `binding` if its dispatch does not touch it.
pub(super) fn placeholder(binding: u32, read_only: bool) -> Result<(BufferId, Window), Error> {
    let part = window(u64::from(binding) * PLACEHOLDER_PART, PLACEHOLDER_PART, 1)?;
    Ok((BufferId::Placeholder { read_only }, part))
}
