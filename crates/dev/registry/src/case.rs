//! An operation on one kind of input, at any size.

use crate::job::{Job, Size};

/// The sizes of the cases that are plotted.
pub(crate) const EVERY_SIZE: &[u32] = &[10, 12, 14, 16, 18, 20, 22, 24, 26, 28];

/// How far a case is tested. Each includes those before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// By the suite of contracts.
    Contracts,
    /// In browsers and on DX12 too.
    Tour,
    /// Several times and on every driver, since its workgroups could race.
    Tiles,
    /// With the fallback of its bounded waits forced.
    Stalls,
}

/// What a case times.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clock {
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

/// Inputs, a plan and the right answer, with what is done with them.
#[allow(missing_docs)]
pub struct Case {
    pub name: String,
    pub job: Box<dyn Fn(Size) -> Job>,
    pub depth: Option<Depth>,
    pub test_len: usize,
    /// Those that the benchmark takes, as powers of two.
    pub sizes: Vec<u32>,
    /// Who runs it there besides Upsweep.
    pub rivals: &'static [&'static str],
    pub clock: Clock,
    /// Whether it runs only when `--case` gives its exact name.
    pub on_request: bool,
    /// The least length that the case makes sense at.
    pub(crate) shortest: usize,
    /// The size of the largest operand at a length.
    pub(crate) largest_operand: Box<dyn Fn(u64) -> u64>,
}

impl Case {
    /// A case whose operands have at most a word per element.
    pub(crate) fn new(name: impl Into<String>, job: impl Fn(Size) -> Job + 'static) -> Self {
        Self {
            name: name.into(),
            job: Box::new(job),
            depth: None,
            // Many tiles of every kernel, and a partial one.
            test_len: 100_003,
            sizes: Vec::new(),
            rivals: &[],
            clock: Clock::Gpu,
            on_request: false,
            shortest: 1,
            largest_operand: Box::new(|n| 4 * n),
        }
    }

    pub(crate) fn timed(self, sizes: &[u32], rivals: &'static [&'static str]) -> Self {
        Self { sizes: sizes.to_vec(), rivals, ..self }
    }

    pub(crate) fn tested(self, depth: Depth) -> Self {
        Self { depth: Some(depth), ..self }
    }

    pub(crate) fn at(self, test_len: usize) -> Self {
        Self { test_len, ..self }
    }

    /// Why the case cannot run at a size on a device whose operands have at most `max_operand` bytes.
    pub fn obstacle(&self, log2_n: u32, max_operand: u64) -> Option<String> {
        let needed = (self.largest_operand)(1 << log2_n);
        if 1 << log2_n < self.shortest {
            return Some(format!("it needs {} elements", self.shortest));
        }
        (needed > max_operand).then(|| format!("the device cannot bind {needed} bytes"))
    }

    /// The host's times for `job`, as `host_record_NAME` and so on.
    pub(crate) fn on_host(name: &str, size: u32, job: fn(Size) -> Job) -> [Self; 4] {
        let clocks = [
            ("record", Clock::Record),
            ("encode", Clock::Encode),
            ("replan", Clock::Replan),
            ("cold_start", Clock::ColdStart),
        ];
        clocks.map(|(step, clock)| Self {
            clock,
            ..Self::new(format!("host_{step}_{name}"), job).timed(&[size], &[])
        })
    }
}
