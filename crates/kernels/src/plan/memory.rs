//! Assigns a buffer and an offset to each of a plan's ranges, and lists the buffers that the plan must create.

use upsweep_slicing::{Arena, Window, window};
use wgpu::BufferUsages;

use super::planner::Planner;
use crate::Error;
use crate::buffers::PLACEHOLDER_PART;
use crate::error::within_limit;
use crate::range::{Memory, Range};

/// Identifies a buffer that a blueprint binds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BufferId {
    /// The buffer of the operand with this index. Operands that share a buffer all use the index of the first of
    /// them, so two ids are equal exactly when the buffers are.
    Operand(usize),
    /// The buffer with this index among those that the plan creates.
    Own(usize),
    /// A buffer of [`PLACEHOLDER_SIZE`](crate::internal::PLACEHOLDER_SIZE) bytes, for bindings that a dispatch
    /// declares but does not touch.
    Placeholder {
        /// Whether the binding is read-only. A dispatch may not bind one buffer both ways, so there are two.
        read_only: bool,
    },
    /// The buffer in which the tests count fallbacks.
    Fallbacks,
}

/// A buffer that a plan creates for itself.
#[derive(Debug)]
pub struct OwnBuffer {
    /// The size in bytes.
    pub size: u64,
    /// The usage to create the buffer with.
    pub usage: BufferUsages,
    /// The initial contents, or `None` if they are all zero.
    pub words: Option<Vec<u32>>,
    /// Whether the contents matter only during a run, so that the steps of a sequence may share the buffer.
    pub is_scratch: bool,
}

/// A buffer, and a byte offset in it.
type Place = (BufferId, u64);

/// The buffers behind a planner's ranges.
pub(super) struct Buffers<'a> {
    planner: &'a Planner<'a>,
    /// The buffers to create.
    pub(super) own: Vec<OwnBuffer>,
    /// Where each of the planner's scratch allocations lies, or `None` if it is empty.
    scratch: Vec<Option<Place>>,
    /// The buffer of each of the planner's private allocations.
    private: Vec<BufferId>,
}

impl<'a> Buffers<'a> {
    /// Places the planner's scratch and private memory. Scratch goes into the caller's slice if there is one.
    pub(super) fn new(planner: &'a Planner<'a>) -> Result<Self, Error> {
        let mut buffers = Self { planner, own: vec![], scratch: vec![], private: vec![] };
        let mut arena = Arena::new(planner.profile().alignment());
        let shared = match planner.shared_scratch {
            Range { memory: Memory::Operand(index), offset, .. } => {
                // Skip the part of the buffer before the caller's slice.
                arena.push(offset)?;
                Some(buffers.of_operand(index))
            }
            _ => None,
        };
        // Without the caller's scratch, each allocation gets a buffer of its own, because together they may exceed
        // `max_buffer_size`.
        for &size in &planner.layout.scratch_sizes {
            let place = match shared {
                _ if size == 0 => None,
                Some(buffer) => Some((buffer, arena.push(size)?)),
                None => Some((buffers.add(size, BufferUsages::STORAGE, &[])?, 0)),
            };
            buffers.scratch.push(place);
        }
        buffers.own.iter_mut().for_each(|own| own.is_scratch = true);
        for (index, words) in planner.layout.private_words.iter().enumerate() {
            let mut arguments = planner.layout.steps.iter().filter_map(|step| step.indirect);
            let mut usage = BufferUsages::STORAGE;
            if arguments.any(|range| range.memory == Memory::Private(index)) {
                usage |= BufferUsages::INDIRECT;
            }
            let buffer = buffers.add(4 * words.len() as u64, usage, words)?;
            buffers.private.push(buffer);
        }
        Ok(buffers)
    }

    /// Adds a buffer to create, which starts out holding `words`, or zeros if `words` is empty.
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
        // Mapping a buffer takes time, and a new buffer is already zero.
        let words = words.iter().any(|&word| word != 0).then(|| words.to_vec());
        self.own.push(OwnBuffer { size, usage, words, is_scratch: false });
        Ok(BufferId::Own(self.own.len() - 1))
    }

    /// Lets `buffer` be bound as a uniform, if it is one that the plan creates.
    pub(super) fn allow_uniform(&mut self, buffer: BufferId) {
        if let BufferId::Own(index) = buffer {
            self.own[index].usage |= BufferUsages::UNIFORM;
        }
    }

    /// Returns the id of the buffer in which the operand `index` lies.
    fn of_operand(&self, index: usize) -> BufferId {
        let operands = &self.planner.layout.operands;
        let first = operands.iter().position(|it| it.buffer == operands[index].buffer);
        BufferId::Operand(first.unwrap_or(index))
    }

    /// Returns the buffer and the window to bind for `range`, or `None` if the range is empty.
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

/// Returns the buffer and the window to bind to the number `binding` in a dispatch that does not touch it.
pub(super) fn placeholder(binding: u32, read_only: bool) -> Result<(BufferId, Window), Error> {
    let part = window(u64::from(binding) * PLACEHOLDER_PART, PLACEHOLDER_PART, 1)?;
    Ok((BufferId::Placeholder { read_only }, part))
}
