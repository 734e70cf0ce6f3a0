//! Runs the cases whose `op` is `histogram`.

use anyhow::{Result, bail};
use serde::Deserialize;
use serde_json::Value;
use upsweep_histogram::{Bf16, Binner, Bins, F16};
use upsweep_testkit::{Gpu, run_on_garbage};

use crate::element::{CaseElement, parse_all};
use crate::operand::Operand;

#[derive(Deserialize)]
pub(crate) struct Case {
    dtype: String,
    input: Vec<Value>,
    /// The number of bins.
    bins: u32,
    /// The interval `[low, high)` that the bins divide evenly. Without it, the integer `i` falls in bin `i`.
    range: Option<[f64; 2]>,
    /// The count of each bin.
    expected: Vec<u32>,
}

impl Case {
    pub(crate) fn run(&self, gpu: &Gpu) -> Result<()> {
        let run = match self.dtype.as_str() {
            "u8" => Self::run_as::<u8>,
            "i8" => Self::run_as::<i8>,
            "u16" => Self::run_as::<u16>,
            "i16" => Self::run_as::<i16>,
            "u32" => Self::run_as::<u32>,
            "i32" => Self::run_as::<i32>,
            "f16" => Self::run_as::<F16>,
            "bf16" => Self::run_as::<Bf16>,
            "f32" => Self::run_as::<f32>,
            other => bail!("unknown `dtype` {other:?}"),
        };
        run(self, gpu)
    }

    fn run_as<T: CaseElement + upsweep_histogram::Value>(&self, gpu: &Gpu) -> Result<()> {
        let input = Operand::<T>::new(gpu, "input", &parse_all("input", &self.input)?);
        let (counts, _) = Operand::<u32>::blank(gpu, "counts", self.expected.len());
        let bins = self
            .range
            .map_or(Bins::ByValue(self.bins), |[low, high]| Bins::Even(self.bins, low..high));
        let binner = Binner::<T>::new(&gpu.context)?;
        run_on_garbage!(gpu, binner.histogram(input.slice(), bins, counts.slice()))?;
        counts.expect(&self.expected)
    }
}
