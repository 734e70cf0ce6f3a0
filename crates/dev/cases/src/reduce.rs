//! Runs the cases whose `op` is `reduce_segments`, `reduce_by_key` or `expand`.

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;
use upsweep_scan::{Expander, Number, Scanner};
use upsweep_testkit::{Gpu, run_on_garbage};

use crate::element::{CaseElement, for_number, parse_all};
use crate::operand::Operand;
use crate::scan::operator;

#[derive(Deserialize)]
pub(crate) struct Case {
    dtype: String,
    operator: String,
    input: Vec<Value>,
    /// The total of each segment, or of each run of equal keys.
    expected: Vec<Value>,
    /// For `reduce_segments`: the offsets that bound the segments.
    offsets: Option<Vec<u32>>,
    /// For `reduce_by_key`: the key of each element.
    keys: Option<Vec<u32>>,
    /// For `reduce_by_key`: the expected key of each run.
    unique: Option<Vec<u32>>,
}

impl Case {
    pub(crate) fn run(&self, gpu: &Gpu) -> Result<()> {
        for_number!(&self.dtype, Self::run_as)(self, gpu)
    }

    fn run_as<T: CaseElement + Number>(&self, gpu: &Gpu) -> Result<()> {
        let input = Operand::<T>::new(gpu, "input", &parse_all("input", &self.input)?);
        let (totals, _) = Operand::<T>::blank(gpu, "total", self.expected.len());
        let scanner = Scanner::<T>::new(&gpu.context, operator(&self.operator)?)?;
        let reduce = scanner.reduce(input.slice(), totals.slice());
        if let Some(offsets) = &self.offsets {
            let offsets = Operand::new(gpu, "offsets", offsets);
            run_on_garbage!(gpu, reduce.segments(offsets.slice()))?;
        } else {
            let (keys, expected) = self
                .keys
                .as_ref()
                .zip(self.unique.as_ref())
                .context("the case needs `offsets`, or `keys` and `unique`")?;
            let keys = Operand::new(gpu, "keys", keys);
            let (unique, _) = Operand::blank(gpu, "unique", expected.len());
            let (runs, _) = Operand::blank(gpu, "runs", 1);
            run_on_garbage!(gpu, reduce.by_key::<u32>(keys.slice(), unique.slice(), runs.slice()))?;
            runs.expect(&[expected.len() as u32])?;
            unique.expect(expected)?;
        }
        totals.expect(&parse_all("expected", &self.expected)?)
    }
}

/// A case of `expand`.
#[derive(Deserialize)]
pub(crate) struct Expansion {
    counts: Vec<u32>,
    /// For each expected output, the index in `counts` that it belongs to.
    owner: Vec<u32>,
    /// For each expected output, its position among the outputs of its owner.
    rank: Vec<u32>,
}

impl Expansion {
    pub(crate) fn run(&self, gpu: &Gpu) -> Result<()> {
        let counts = Operand::new(gpu, "counts", &self.counts);
        let outputs = [("owners", self.owner.len()), ("ranks", self.owner.len()), ("total", 1)];
        let [owners, ranks, total] = outputs.map(|(name, len)| Operand::blank(gpu, name, len).0);
        let expander = Expander::new(&gpu.context)?;
        run_on_garbage!(
            gpu,
            expander.expand(counts.slice(), owners.slice(), total.slice()).ranks(ranks.slice())
        )?;
        total.expect(&[self.owner.len() as u32])?;
        owners.expect(&self.owner)?;
        ranks.expect(&self.rank)
    }
}
