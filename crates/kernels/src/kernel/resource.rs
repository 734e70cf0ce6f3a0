//! The buffers that a caller's own kernel declares, and the checks of the operands that are bound to them.

use naga::valid::GlobalUse;
use naga::{AddressSpace, ArraySize, Module, StorageAccess, TypeInner};

use crate::format::Format;
use crate::plan::Planner;
use crate::range::Range;
use crate::slice::{Buffer, check_number, element_of};
use crate::{Error, Slice};

/// A buffer that a kernel uses.
#[derive(Clone, Debug)]
pub(super) struct Resource {
    pub(super) name: String,
    pub(super) binding: u32,
    is_uniform: bool,
    is_writable: bool,
    /// Whether the entry point loads from the buffer.
    is_read: bool,
    /// The fewest bytes that may be bound.
    pub(super) least_size: u64,
    /// The distance between elements, if the variable is an array without a length.
    pub(super) stride: Option<u64>,
    /// The format of the variable or of its elements, if those are numbers or vectors.
    number: Option<Format>,
}

impl Resource {
    /// Describes `variable`, unless it is not a buffer in group 0.
    pub(super) fn of(
        module: &Module,
        variable: &naga::GlobalVariable,
        uses: GlobalUse,
    ) -> Option<Self> {
        let is_writable = match variable.space {
            AddressSpace::Storage { access } => access.contains(StorageAccess::STORE),
            AddressSpace::Uniform => false,
            _ => return None,
        };
        let ty = &module.types[variable.ty].inner;
        Some(Self {
            name: variable.name.clone()?,
            binding: variable.binding.as_ref().filter(|it| it.group == 0)?.binding,
            is_uniform: variable.space == AddressSpace::Uniform,
            is_writable,
            is_read: uses.contains(GlobalUse::READ),
            least_size: ty.size(module.to_ctx()).into(),
            stride: match *ty {
                TypeInner::Array { size: ArraySize::Dynamic, stride, .. } => Some(stride.into()),
                _ => None,
            },
            number: Format::of_wgsl(match *ty {
                TypeInner::Array { base, .. } => &module.types[base].inner,
                _ => ty,
            }),
        })
    }

    pub(super) fn refusal(&self, reason: impl std::fmt::Display) -> Error {
        Error::InvalidArgument { argument: "binding", reason: format!("`{}` {reason}", self.name) }
    }

    /// Checks `slice` as the memory of this resource. If `is_output`, the kernel replaces what the slice held.
    pub(super) fn checked(
        &self,
        planner: &mut Planner<'_>,
        slice: Slice<'_>,
        is_output: bool,
    ) -> Result<Range, Error> {
        let declared = self.stride.unwrap_or(self.least_size);
        let element = element_of(slice);
        let size = element.map_or(declared, |it| it.size as u64);
        // WGSL has no type for bytes or for a packed `[f32; 3]`, so a kernel reads those as single words.
        let is_in_words =
            declared == 4 && element.is_some_and(|it| it.format.is_none_or(|it| it.bits < 32));
        if self.stride.is_some() && size != declared && !is_in_words {
            return Err(self.refusal(format!(
                "has elements of {declared} bytes, but its array's have {size}: make them agree"
            )));
        }
        if is_output && !self.is_writable {
            return Err(
                self.refusal("is given as an output: declare it `var<storage, read_write>`")
            );
        }
        let range = match self.is_writable {
            true if is_output => planner.output("binding", slice, size, slice.len()),
            true => planner.in_place("binding", slice, size, slice.len()),
            false => planner.input("binding", slice, size, slice.len()),
        };
        let range = check_number("binding", slice, self.number).and(range);
        let range = range.and_then(|it| planner.check_fits(it).map(|()| it));
        let range = range.map_err(|error| self.refusal(format!("cannot be bound: {error}")))?;
        if let Some(operand) = planner.layout.operands.last_mut() {
            operand.read &= self.is_read;
        }

        let limits = &planner.profile().limits;
        let alignment = match self.is_uniform {
            true => limits.min_uniform_buffer_offset_alignment,
            false => limits.min_storage_buffer_offset_alignment,
        };
        let lacks_usage = matches!(slice.buffer, Buffer::Wgpu(it) if !it.usage().contains(wgpu::BufferUsages::UNIFORM));
        if !slice.offset().is_multiple_of(alignment.into()) {
            Err(self.refusal(format!(
                "starts at byte {}: use a multiple of {alignment}",
                slice.offset()
            )))
        } else if self.is_uniform && lacks_usage {
            Err(self.refusal("is a uniform: create its buffer with `BufferUsages::UNIFORM` too"))
        } else if range.size() < self.least_size && (range.size() > 0 || self.stride.is_none()) {
            Err(self.refusal(format!(
                "has {} bytes: give it at least {}",
                range.size(),
                self.least_size
            )))
        } else {
            Ok(if self.is_uniform {
                range.part(0, self.least_size.next_multiple_of(4))
            } else {
                range
            })
        }
    }

    /// Fails unless this resource is a single word, which is writable exactly if `is_writable`.
    pub(super) fn check_word(&self, is_writable: bool) -> Result<(), Error> {
        if (self.least_size, self.stride, self.is_writable) == (4, None, is_writable) {
            return Ok(());
        }
        Err(self.refusal(match is_writable {
            true => {
                "is given as a counter: declare it `var<storage, read_write>`, as an `atomic<u32>`"
            }
            false => "is given a count: declare it `var<uniform>`, as a `u32`",
        }))
    }
}
