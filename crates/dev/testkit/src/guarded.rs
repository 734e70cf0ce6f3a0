//! Operands that are surrounded by guard bytes. Reading one back checks the guards, so every test that uses them also
//! checks that no kernel writes outside its operands.

use std::marker::PhantomData;

use bytemuck::{CheckedBitPattern, NoUninit, Pod, checked};
use upsweep_kernels::{Count, Slice, wgpu};

use crate::{Gpu, random_words};

/// The value of every guard byte.
const GUARD: u8 = 0xa5;
/// The number of guard bytes before an operand. It is an odd number of words past a multiple of 256, so a kernel that
/// relies on aligned operands fails.
const FRONT: usize = 256 + 12;
/// The number of guard bytes after an operand.
const BACK: usize = 256;

/// An operand in a buffer of its own, at an unaligned offset, with guard bytes on both sides.
pub struct Guarded<T> {
    gpu: Gpu,
    buffer: wgpu::Buffer,
    len: usize,
    element: PhantomData<T>,
}

impl Gpu {
    /// Uploads `data` between guard bytes.
    pub fn guarded<T: NoUninit>(&self, data: &[T]) -> Guarded<T> {
        let mut bytes = vec![GUARD; (FRONT + size_of_val(data) + BACK).next_multiple_of(4)];
        bytes[FRONT..][..size_of_val(data)].copy_from_slice(bytemuck::cast_slice(data));
        Guarded {
            gpu: self.clone(),
            buffer: self.buffer(&bytes),
            len: data.len(),
            element: PhantomData,
        }
    }

    /// Uploads `len` elements of random bytes between guard bytes, to serve as an output. They must fill whole words.
    pub fn dirty<T: Pod>(&self, len: usize) -> Guarded<T> {
        let size = len * size_of::<T>();
        self.guarded(bytemuck::cast_slice(&random_words(size as u64, size / 4)))
    }

    /// Uploads at least `size` random bytes between guard bytes, to serve as a plan's scratch.
    pub fn garbage(&self, size: u64) -> Guarded<u8> {
        self.dirty(size.next_multiple_of(4) as usize)
    }
}

impl<T: NoUninit + CheckedBitPattern> Guarded<T> {
    /// Returns the operand as a slice.
    pub fn slice(&self) -> Slice<'_> {
        self.slice_of(self.len)
    }

    /// Returns a slice that starts at the operand and has `len` elements, for a primitive that reads it as another
    /// type.
    pub fn slice_of(&self, len: usize) -> Slice<'_> {
        Slice::at(&self.buffer, FRONT as u64, len)
    }

    /// Returns the operand's first word as a count on the GPU.
    pub fn count(&self) -> Count<'_> {
        Count::gpu(&self.buffer, FRONT as u64)
    }

    /// Overwrites the start of the operand with `data`, which is a whole number of words.
    pub fn write(&self, data: &[T]) {
        self.gpu.queue.write_buffer(&self.buffer, FRONT as u64, bytemuck::cast_slice(data));
    }

    /// Reads the operand back. Returns `None` if a guard byte has changed, or if an element is not a valid `T`.
    pub fn try_read(&self) -> Option<Vec<T>> {
        let bytes: Vec<u8> = self.gpu.read(&self.buffer);
        let (front, rest) = bytes.split_at(FRONT);
        let (data, back) = rest.split_at(self.len * size_of::<T>());
        let elements =
            data.chunks(size_of::<T>()).map(|it| checked::try_pod_read_unaligned(it).ok());
        front.iter().chain(back).all(|&byte| byte == GUARD).then(|| elements.collect())?
    }

    /// Reads the operand back. Panics if a guard byte has changed, or if an element is not a valid `T`.
    #[track_caller]
    pub fn read(&self) -> Vec<T> {
        self.try_read().expect("a kernel wrote outside the operand, or wrote an invalid element")
    }
}

/// Plans any primitive's builder with scratch that holds random bytes, and runs the plan. Evaluates to an `Err` if
/// planning fails, and panics if the plan writes outside its scratch.
#[macro_export]
macro_rules! run_on_garbage {
    ($gpu:expr, $builder:expr) => {{
        let builder = $builder;
        builder.scratch_size().and_then(|size| {
            let scratch = $gpu.garbage(size);
            $gpu.run(&builder.scratch(scratch.slice()).plan()?);
            Ok(drop(scratch.read()))
        })
    }};
}
