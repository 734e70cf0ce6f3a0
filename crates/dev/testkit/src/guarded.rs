//! Operands between guard words.

use std::marker::PhantomData;

use bytemuck::{CheckedBitPattern, NoUninit, checked};
use upsweep_kernels::{Count, Slice, wgpu};

use crate::{Gpu, random_words};

const GUARD: u8 = 0xa5;
/// An odd number of words past an aligned offset, so that no kernel can lean on alignment.
const FRONT: usize = 256 + 12;
const BACK: usize = 256;

/// An operand in a buffer of its own, at an unaligned offset, with guard bytes on both sides.
pub struct Guarded<T> {
    gpu: Gpu,
    buffer: wgpu::Buffer,
    len: usize,
    element: PhantomData<T>,
}

impl Gpu {
    /// A guarded copy of `data`.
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

    /// `size` guarded bytes of garbage, for shared scratch.
    pub fn garbage(&self, size: u64) -> Guarded<u8> {
        let words = random_words(size, size.div_ceil(4) as usize);
        self.guarded(bytemuck::cast_slice(&words))
    }
}

impl<T: NoUninit + CheckedBitPattern> Guarded<T> {
    /// The operand.
    pub fn slice(&self) -> Slice<'_> {
        self.slice_of(self.len)
    }

    /// The operand as `len` elements of another type.
    pub fn slice_of(&self, len: usize) -> Slice<'_> {
        Slice::at(&self.buffer, FRONT as u64, len)
    }

    /// The operand's first word as a count.
    pub fn count(&self) -> Count<'_> {
        Count::gpu(&self.buffer, FRONT as u64)
    }

    /// Overwrites the start of the operand with `data`, which is a whole number of words.
    pub fn write(&self, data: &[T]) {
        self.gpu.queue.write_buffer(&self.buffer, FRONT as u64, bytemuck::cast_slice(data));
    }

    /// The operand's contents, or `None` if a guard byte has changed or an element is not of its type.
    pub fn try_read(&self) -> Option<Vec<T>> {
        let bytes: Vec<u8> = self.gpu.read(&self.buffer);
        let (front, rest) = bytes.split_at(FRONT);
        let (data, back) = rest.split_at(self.len * size_of::<T>());
        let elements =
            data.chunks(size_of::<T>()).map(|it| checked::try_pod_read_unaligned(it).ok());
        front.iter().chain(back).all(|&byte| byte == GUARD).then(|| elements.collect())?
    }

    /// The operand's contents. Panics if a guard byte has changed.
    #[track_caller]
    pub fn read(&self) -> Vec<T> {
        self.try_read().expect("a write outside the operand")
    }
}

/// Plans any primitive's builder on guarded garbage scratch, and runs it. It gives the plan's error, and
/// panics at a write outside the scratch.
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
