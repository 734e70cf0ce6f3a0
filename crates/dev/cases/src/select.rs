//! Runs the cases whose `op` is `select`. Each runs three ways: by its predicate, by a bitmask, and as a partition.

use anyhow::{Context, Result, bail, ensure};
use bytemuck::Pod;
use serde::Deserialize;
use serde_json::Value;
use upsweep_scan::{Compactor, Slice};
use upsweep_testkit::{Gpu, run_on_garbage};

use crate::element::{CaseElement, parse_all};
use crate::operand::Operand;

#[derive(Deserialize)]
pub(crate) struct Case {
    dtype: String,
    input: Vec<Value>,
    /// A WGSL expression of the element `x`, which is true for the elements to keep.
    predicate: String,
    /// The indices of the elements that the predicate should keep.
    indices: Vec<u32>,
}

impl Case {
    pub(crate) fn run(&self, gpu: &Gpu) -> Result<()> {
        match self.dtype.as_str() {
            "u32" => self.run_as::<u32>(gpu),
            "i32" => self.run_as::<i32>(gpu),
            "f32" => self.run_as::<f32>(gpu),
            other => bail!("unknown `dtype` {other:?}"),
        }
    }

    fn run_as<T: CaseElement + Pod>(&self, gpu: &Gpu) -> Result<()> {
        let elements: Vec<T> = parse_all("input", &self.input)?;
        let len = elements.len();
        let mut words = vec![0u32; len.div_ceil(32)];
        for &index in &self.indices {
            ensure!(
                (index as usize) < len,
                "`indices` has {index}, but the input has {len} elements"
            );
            words[index as usize / 32] |= 1 << (index % 32);
        }
        let rest =
            (0..len as u32).filter(|index| words[*index as usize / 32] >> (index % 32) & 1 == 0);
        let both_sides: Vec<_> = self.indices.iter().copied().chain(rest).collect();

        let (input, mask) =
            (Operand::new(gpu, "values", &elements), Operand::new(gpu, "flags", &words));
        let bits = Slice::at(mask.slice().buffer(), mask.slice().offset(), len);
        let wgsl =
            format!("fn predicate(x: {}) -> bool {{ return {}; }}", self.dtype, self.predicate);
        let (filter, compactor) = (
            Compactor::<T>::with_predicate(&gpu.context, &wgsl)?,
            Compactor::<T>::new(&gpu.context)?,
        );
        for (way, order) in
            [("predicate", &self.indices), ("bitmask", &self.indices), ("partition", &both_sides)]
        {
            let (output, _) = Operand::<T>::blank(gpu, "output", order.len());
            let [indices, kept] = [("indices", order.len()), ("kept", 1)]
                .map(|(name, len)| Operand::blank(gpu, name, len).0);
            let compaction = match way {
                "predicate" => filter.select(input.slice(), output.slice(), kept.slice()),
                "bitmask" => {
                    compactor.select(input.slice(), bits, output.slice(), kept.slice()).bit_flags()
                }
                _ => filter.partition(input.slice(), output.slice(), kept.slice()),
            };
            run_on_garbage!(gpu, compaction.with_indices(indices.slice()))?;
            kept.expect(&[self.indices.len() as u32]).context(way)?;
            indices.expect(order).context(way)?;
            output
                .expect(&Vec::from_iter(order.iter().map(|&index| elements[index as usize])))
                .context(way)?;
        }
        Ok(())
    }
}
