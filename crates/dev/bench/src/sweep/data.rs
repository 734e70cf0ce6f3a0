//! The seeded inputs of the sweep. Each word is a function of its index, so an input is made on every core, and a
//! shorter input is the start of a longer one.

use std::collections::HashMap;

use anyhow::Result;
use rayon::prelude::*;
use upsweep_kernels::{F16, wgpu};
use upsweep_registry::{normal, random};
use upsweep_testkit::Number;

use super::shape::name_of;
use crate::gpu::Rig;

/// The most bytes of inputs that stay on the device for later shapes.
const KEPT_BYTES: u64 = 2 << 30;

/// The contents of an input.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Data {
    /// Random words, of which only the bits of this mask may be set.
    Bits(u32),
    /// Normally distributed floats of one format.
    NormalF16,
    NormalBf16,
    NormalF32,
    NormalF64,
    /// Random `u32` below this limit.
    Below(u64),
    /// Random `i64` below this limit.
    WideBelow(u64),
    /// Words of which this many in a thousand are 1, and the others 0.
    Flags(u64),
    /// Ascending keys of `words` words each, in runs of equal keys with this mean length.
    Runs {
        mean: u64,
        words: u64,
    },
    /// The offsets of segments with this mean length, from 0 to `len`.
    Offsets {
        mean: u64,
        len: u64,
    },
    /// `len` ascending keys of `size` bytes, which are spread over the range of [`Data::probes`].
    Ascending {
        len: u64,
        size: u64,
        stream: u64,
    },
    /// These four words, over and over.
    Repeated([u32; 4]),
}

impl Data {
    /// Returns normally distributed numbers if `T` is made of floats, and otherwise random bits.
    pub(super) fn numbers<T>() -> Self {
        match name_of::<T>() {
            name if name.contains("F16") => Self::NormalF16,
            name if name.contains("Bf16") => Self::NormalBf16,
            name if name.contains("f32") => Self::NormalF32,
            name if name.contains("f64") => Self::NormalF64,
            _ => Self::Bits(u32::MAX),
        }
    }

    /// Returns random keys whose top two bits are clear, so that they are positive and finite in every type.
    pub(super) fn probes<T>() -> Self {
        Self::Bits(if size_of::<T>() == 2 { 0x3fff_3fff } else { 0x3fff_ffff })
    }

    fn word(self, index: u64) -> u32 {
        let below = |limit: u64, index: u64| u64::from(random(1, index as usize)) % limit;
        let normal = |index: u64| f32::from_bits(normal(index as usize));
        let packed = |half: &dyn Fn(u64) -> u32| half(2 * index) | half(2 * index + 1) << 16;
        match self {
            Self::Bits(mask) => random(0, index as usize) & mask,
            Self::NormalF16 => packed(&|at| F16::from_f64(normal(at).into()).0.into()),
            Self::NormalBf16 => packed(&|at| normal(at).to_bits() >> 16),
            Self::NormalF32 => normal(index).to_bits(),
            // The low word is random, because an `f32` would leave most of it zero.
            Self::NormalF64 if index.is_multiple_of(2) => random(2, index as usize),
            Self::NormalF64 => (f64::from(normal(index)).to_bits() >> 32) as u32,
            Self::Below(limit) => below(limit, index) as u32,
            Self::WideBelow(limit) => (below(limit, index) * (1 - index % 2)) as u32,
            Self::Flags(share) => (below(1000, index) < share).into(),
            // Each block of `mean` keys has one rise, at a random place.
            Self::Runs { mean, words } => {
                let key = index / words;
                ((key + below(mean, key / mean)) / mean) as u32
            }
            Self::Offsets { .. } if index == 0 => 0,
            Self::Offsets { mean, len } if index >= len / mean => len as u32,
            Self::Offsets { mean, .. } => (index * mean - mean / 2 + below(mean, index)) as u32,
            Self::Ascending { len, size, stream } => {
                // Key `at` lies at a random place in its own share of the range.
                let key = |at: u64| {
                    (((at << 30) + u64::from(random(stream, at as usize) >> 2)) / len) as u32
                };
                if size == 2 { packed(&|at| key(at) >> 16) } else { key(index * 4 / size) }
            }
            Self::Repeated(words) => words[index as usize % 4],
        }
    }
}

/// The inputs that are on the device, so that the many shapes with the same input make it once.
#[derive(Default)]
pub(super) struct Uploads(HashMap<Data, wgpu::Buffer>);

impl Uploads {
    /// Returns a buffer that starts with `bytes` of `data`.
    pub(super) fn get(&mut self, rig: &Rig, data: Data, bytes: u64) -> Result<wgpu::Buffer> {
        if let Some(buffer) = self.0.get(&data).filter(|buffer| buffer.size() >= bytes) {
            return Ok(buffer.clone());
        }
        if self.0.values().map(wgpu::Buffer::size).sum::<u64>() > KEPT_BYTES {
            // The numbers are the slowest inputs to make, and the ones that most shapes take.
            self.0.retain(|data, _| {
                matches!(data, Data::Bits(_) | Data::NormalF32 | Data::NormalF16)
            });
        }
        let len = (bytes / 4) as usize;
        let words: Vec<u32> =
            (0..len).into_par_iter().map(|index| data.word(index as u64)).collect();
        let buffer = rig.upload(bytemuck::cast_slice(&words))?;
        self.0.insert(data, buffer.clone());
        Ok(buffer)
    }
}
