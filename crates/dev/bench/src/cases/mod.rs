//! What is measured. Each primitive lists its cases in a file of its own.

mod bvh_stats;
mod scan;
mod scatter;
mod sort;

use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;

use crate::figure::Implementation;
use crate::job::Job;

/// The sizes of the cases that are plotted.
const EVERY_SIZE: &[u32] = &[10, 12, 14, 16, 18, 20, 22, 24, 26, 28];

/// What a case times.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Clock {
    /// The plan on the GPU.
    Gpu,
    /// `Plan::record` on the host.
    Record,
    /// That and its share of `CommandEncoder::finish`, where wgpu does the encoding.
    Encode,
    /// Planning again, with shared scratch.
    Replan,
    /// A new process's time from an open device to the first result, with the driver's cache off.
    ColdStart,
}

pub(crate) struct Case {
    pub(crate) name: String,
    /// As powers of two.
    pub(crate) sizes: Vec<u32>,
    /// The least length that the case makes sense at.
    pub(crate) shortest: usize,
    /// The size of the largest operand at a length.
    pub(crate) largest_operand: Box<dyn Fn(u64) -> u64>,
    /// Who runs it besides Upsweep.
    pub(crate) rivals: &'static [Implementation],
    pub(crate) clock: Clock,
    /// Whether it runs only when `--case` gives its exact name.
    pub(crate) on_request: bool,
    pub(crate) job: Box<dyn Fn(usize) -> Job>,
}

impl Case {
    /// A case whose operands have at most a word per element.
    fn new(
        name: impl Into<String>,
        sizes: &[u32],
        rivals: &'static [Implementation],
        job: impl Fn(usize) -> Job + 'static,
    ) -> Self {
        Self {
            name: name.into(),
            sizes: sizes.to_vec(),
            shortest: 1,
            largest_operand: Box::new(|n| 4 * n),
            rivals,
            clock: Clock::Gpu,
            on_request: false,
            job: Box::new(job),
        }
    }

    /// Why the case cannot run at a size on a device whose operands have at most `max_operand` bytes.
    pub(crate) fn obstacle(&self, log2_n: u32, max_operand: u64) -> Option<String> {
        let needed = (self.largest_operand)(1 << log2_n);
        if 1 << log2_n < self.shortest {
            return Some(format!("it needs {} elements", self.shortest));
        }
        (needed > max_operand).then(|| format!("the device cannot bind {needed} bytes"))
    }

    /// The host's times for `job`, as `host_record_NAME` and so on.
    fn on_host(name: &str, size: u32, job: fn(usize) -> Job) -> [Self; 4] {
        let clocks = [
            ("record", Clock::Record),
            ("encode", Clock::Encode),
            ("replan", Clock::Replan),
            ("cold_start", Clock::ColdStart),
        ];
        clocks.map(|(step, clock)| Self {
            clock,
            ..Self::new(format!("host_{step}_{name}"), &[size], &[], job)
        })
    }
}

/// Every case. `splat` is a file of Gaussian splats, whose depths make one more distribution.
pub(crate) fn all(splat: Option<&Path>) -> Result<Vec<Case>> {
    let mut cases = Vec::new();
    cases.extend(scan::cases());
    cases.extend(sort::cases(splat)?);
    cases.extend(scatter::cases());
    cases.push(bvh_stats::case());
    // These let the card go idle, so they go last.
    cases.sort_by_key(|case| case.clock != Clock::Gpu);
    Ok(cases)
}

/// `n` words, each made from its index.
fn words(n: usize, word: impl Fn(usize) -> u32 + Sync + Send) -> Vec<u32> {
    (0..n).into_par_iter().map(word).collect()
}

/// Word `index` of a random stream: SplitMix64, which needs no state and so runs on every core.
fn random(stream: u64, index: usize) -> u32 {
    let mut bits = ((stream << 40) + index as u64 + 1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    bits = (bits ^ (bits >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ (bits >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    (bits >> 32) as u32
}

fn random_words(n: usize) -> Vec<u32> {
    words(n, |index| random(0, index))
}

/// A whole `f32` from -3 to 3. Random walks of such steps stay far below 2^24, so they are exact.
fn small_float(random: u32) -> u32 {
    ((random % 7) as f32 - 3.0).to_bits()
}

fn add_floats(a: u32, b: u32) -> u32 {
    (f32::from_bits(a) + f32::from_bits(b)).to_bits()
}
