//! A [`Case`] is one operation on one kind of input, at any size, together with where it is tested and timed.

use crate::workload::{Size, Workload};

/// The sizes, as base-2 logarithms, of the cases that the benchmark plots against size.
pub(crate) const EVERY_SIZE: &[u32] = &[10, 12, 14, 16, 18, 20, 22, 24, 26, 28];

/// How widely a case is tested. Each level includes the levels before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// The contract tests run the case: with counts, guard words, garbage in the scratch, wrong arguments and so on.
    Contracts,
    /// The case is also a smoke test, which runs in the browsers and on DX12.
    Smoke,
    /// The case also runs several times on every driver of the matrix, because its workgroups could race.
    Tiles,
    /// The case also runs with tiles that are made to look late, which forces the fallback of its look-back.
    Stalls,
}

/// What the benchmark times in a case.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Clock {
    /// The time that the GPU takes to run the plan.
    Gpu,
    /// The time that the host takes for `Plan::record`.
    Record,
    /// The host's time for `Plan::record` plus the plan's share of `CommandEncoder::finish`, where wgpu does the real
    /// encoding.
    Encode,
    /// The host's time to plan again with shared scratch, once the kernels are compiled.
    Replan,
    /// The time from an open device to the first result, in a new process with the driver's shader cache off.
    ColdStart,
}

/// One operation on one kind of input. A case does nothing until `tested` adds it to the tests, or `timed` adds it to
/// the benchmark.
pub struct Case {
    /// The name in the benchmark's `--case` and in its saved figures, and the end of the smoke test's name.
    pub name: String,
    /// Makes the inputs, the right answer and the planning function for a size.
    pub workload: Box<dyn Fn(Size) -> Workload>,
    /// How widely the case is tested, or `None` if it is only timed.
    pub depth: Option<Depth>,
    /// The number of elements that the tests use.
    pub test_len: usize,
    /// The sizes at which the benchmark times the case, as base-2 logarithms.
    pub sizes: Vec<u32>,
    /// The other implementations that the benchmark times on the case, by their names in `--impl`.
    pub rivals: &'static [&'static str],
    /// What the benchmark times.
    pub clock: Clock,
    /// Whether the benchmark runs the case only when `--case` gives its exact name.
    pub on_request: bool,
    /// The fewest elements that the case works with, such as one whole row.
    pub(crate) shortest: usize,
    /// Gives the bytes in the largest operand for a number of elements, so that the benchmark can skip sizes that the
    /// device cannot bind.
    pub(crate) largest_operand: Box<dyn Fn(u64) -> u64>,
}

impl Case {
    /// Makes a case that is neither tested nor timed yet, and whose operands have at most one word for each element.
    pub(crate) fn new(
        name: impl Into<String>,
        workload: impl Fn(Size) -> Workload + 'static,
    ) -> Self {
        Self {
            name: name.into(),
            workload: Box::new(workload),
            depth: None,
            // This length gives every kernel many whole tiles, and a partial one.
            test_len: 100_003,
            sizes: Vec::new(),
            rivals: &[],
            clock: Clock::Gpu,
            on_request: false,
            shortest: 1,
            largest_operand: Box::new(|n| 4 * n),
        }
    }

    /// Adds the case to the benchmark at `sizes`, which are base-2 logarithms, beside the implementations `rivals`.
    pub(crate) fn timed(self, sizes: &[u32], rivals: &'static [&'static str]) -> Self {
        Self { sizes: sizes.to_vec(), rivals, ..self }
    }

    /// Adds the case to the tests, as widely as `depth` says.
    pub(crate) fn tested(self, depth: Depth) -> Self {
        Self { depth: Some(depth), ..self }
    }

    /// Sets the number of elements that the tests use.
    pub(crate) fn at(self, test_len: usize) -> Self {
        Self { test_len, ..self }
    }

    /// Returns why the case cannot run on 2^`log2_n` elements, if it cannot, on a device that binds at most
    /// `max_operand` bytes.
    pub fn skip_reason(&self, log2_n: u32, max_operand: u64) -> Option<String> {
        let needed = (self.largest_operand)(1 << log2_n);
        if 1 << log2_n < self.shortest {
            return Some(format!("it needs at least {} elements", self.shortest));
        }
        (needed > max_operand).then(|| format!("the device cannot bind {needed} bytes"))
    }

    /// Makes the four cases that time the host's work for `workload` at 2^`size` elements. They are called
    /// `host_record_NAME`, `host_encode_NAME`, `host_replan_NAME` and `host_cold_start_NAME`.
    pub(crate) fn on_host(name: &str, size: u32, workload: fn(Size) -> Workload) -> [Self; 4] {
        let clocks = [
            ("record", Clock::Record),
            ("encode", Clock::Encode),
            ("replan", Clock::Replan),
            ("cold_start", Clock::ColdStart),
        ];
        clocks.map(|(step, clock)| Self {
            clock,
            ..Self::new(format!("host_{step}_{name}"), workload).timed(&[size], &[])
        })
    }
}
