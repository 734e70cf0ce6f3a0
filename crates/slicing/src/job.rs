//! Cuts an input into slices, each of which one dispatch can process within the device's limits.

use alloc::vec::Vec;

use crate::error::{Error, non_zero};
use crate::grid::workgroups;

/// The most slices that an input may be cut into. Needing more is an error, since listing them would take very
/// long.
pub const MAX_SLICES: u64 = 1 << 20;

/// An input, and the limits that each dispatch over it must keep. [`slice`](Self::slice) works out the dispatches.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct Job {
    elements: u64,
    elements_per_workgroup: u32,
    max_workgroups: u32,
    params: Option<Params>,
    binding: Option<Binding>,
}

/// The size of each dispatch's parameter struct, and the alignment of uniform bindings, in bytes.
#[derive(Clone, Copy, Debug)]
struct Params {
    size: u32,
    alignment: u32,
}

/// The size of an element, and the limits on the storage binding that holds a slice, in bytes.
#[derive(Clone, Copy, Debug)]
struct Binding {
    element_size: u64,
    max_size: u64,
    alignment: u32,
}

/// The part of the input that one dispatch processes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Slice {
    /// The number of workgroups to dispatch.
    pub workgroups: u32,
    /// The index of the first element, which is a multiple of the elements per workgroup.
    pub first: u64,
    /// The number of elements.
    pub len: u64,
    /// The byte offset of this slice's parameters in the uniform buffer.
    pub uniform_offset: u32,
}

/// The dispatches that cover an input, and the layout of the uniform buffer for their parameters.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Slicing {
    /// The slices in order, without gap or overlap. An empty input has none.
    pub slices: Vec<Slice>,
    /// The bytes from one slice's parameters to the next: the struct's size, rounded up to the uniform alignment.
    pub uniform_stride: u32,
    /// The size of the uniform buffer in bytes: one stride for each slice, or just the struct's size when there are
    /// fewer than two slices.
    pub uniform_size: u64,
}

impl Job {
    /// Describes an input of `elements` elements, whose dispatches may have at most `max_workgroups` workgroups
    /// each.
    pub fn new(elements: u64, elements_per_workgroup: u32, max_workgroups: u32) -> Self {
        Self { elements, elements_per_workgroup, max_workgroups, params: None, binding: None }
    }

    /// Gives each slice a parameter struct of `size` bytes in a uniform buffer. Without this call, every uniform
    /// offset, stride and size in the result is zero.
    pub fn params(self, size: u32, uniform_alignment: u32) -> Self {
        Self { params: Some(Params { size, alignment: uniform_alignment }), ..self }
    }

    /// Also limits each slice so that its binding has at most `max_size` bytes. The limit holds wherever the input
    /// starts in its buffer, because it leaves room for what [`window`](crate::window()) adds to align the binding.
    pub fn binding(self, element_size: u64, max_size: u64, offset_alignment: u32) -> Self {
        let binding = Binding { element_size, max_size, alignment: offset_alignment };
        Self { binding: Some(binding), ..self }
    }

    /// Covers the input with the fewest slices.
    ///
    /// # Errors
    /// Fails if a parameter other than the number of elements is zero, if one workgroup's elements do not fit into
    /// a binding, or if the input needs more than [`MAX_SLICES`] slices or a uniform offset past `u32::MAX`.
    pub fn slice(&self) -> Result<Slicing, Error> {
        let slice_len = self.slice_len()?;
        let (params_size, uniform_stride) = self.params.map_or(Ok((0, 0)), Params::layout)?;
        let count = self.elements.div_ceil(slice_len);
        if count > MAX_SLICES {
            return Err(Error::Overflow("the number of slices"));
        }
        let slices = (0..count).map(|index| {
            let first = index * slice_len;
            let len = slice_len.min(self.elements - first);
            Ok(Slice {
                workgroups: workgroups(len, self.elements_per_workgroup)?,
                first,
                len,
                uniform_offset: u32::try_from(index * u64::from(uniform_stride))
                    .map_err(|_| Error::Overflow("the uniform offset"))?,
            })
        });
        Ok(Slicing {
            slices: slices.collect::<Result<_, _>>()?,
            uniform_stride,
            uniform_size: if count < 2 {
                params_size.into()
            } else {
                count * u64::from(uniform_stride)
            },
        })
    }

    /// Returns the most elements that one slice may have.
    fn slice_len(&self) -> Result<u64, Error> {
        let per_workgroup = non_zero(self.elements_per_workgroup, "elements_per_workgroup")?;
        let mut workgroups = non_zero(self.max_workgroups, "max_workgroups")?;
        if let Some(binding) = self.binding {
            workgroups = workgroups.min(binding.workgroups(per_workgroup)?);
        }
        Ok(workgroups * per_workgroup)
    }
}

impl Params {
    /// Returns the struct's size and its stride.
    fn layout(self) -> Result<(u32, u32), Error> {
        non_zero(self.size, "size")?;
        non_zero(self.alignment, "uniform_alignment")?;
        let stride = self.size.checked_next_multiple_of(self.alignment);
        Ok((self.size, stride.ok_or(Error::Overflow("the uniform stride"))?))
    }
}

impl Binding {
    /// Returns the most workgroups whose elements fit into one binding.
    fn workgroups(self, elements_per_workgroup: u64) -> Result<u64, Error> {
        const OVERFLOW: Error = Error::Overflow("one workgroup's binding");
        let limit = non_zero(self.max_size, "max_size")?;
        let longest_lead = non_zero(self.alignment, "offset_alignment")? - 1;
        let element_size = non_zero(self.element_size, "element_size")?;
        let per_workgroup = element_size.checked_mul(elements_per_workgroup).ok_or(OVERFLOW)?;
        let needed = per_workgroup.checked_add(longest_lead).ok_or(OVERFLOW)?;
        if needed > limit {
            return Err(Error::BindingTooSmall { needed, limit });
        }
        Ok((limit - longest_lead) / per_workgroup)
    }
}
