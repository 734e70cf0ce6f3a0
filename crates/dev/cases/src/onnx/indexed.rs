//! Runs the ONNX nodes that take or give indices: `TopK`, `ScatterElements` and `GatherElements`.

use anyhow::{Context, Result, bail};
use upsweep_scatter_nd::{Element, Scatterer, Tensor};
use upsweep_testkit::{Gpu, run_on_garbage};
use upsweep_top_k::{Key, TopK};

use super::Case;
use crate::element::{CaseElement, parse_all};
use crate::operand::Operand;
use crate::scatter_nd::reduction;

impl Case {
    pub(super) fn top_k<K: CaseElement + Key>(&self, gpu: &Gpu) -> Result<()> {
        let ([input], [values, indices]) = (&self.inputs[..], &self.outputs[..]) else {
            bail!("the case needs an input and two outputs");
        };
        let ([outer, length, inner], k) =
            (self.axes(input)?, self.attributes.k.context("the case needs `k`")?);
        let keys = input.operand::<K>(gpu, "input")?;
        let (picked, _) = Operand::<K>::blank(gpu, "values", values.data.len());
        let (places, _) = Operand::<i64>::blank(gpu, "indices", indices.data.len());
        let top_k = TopK::<K>::new(&gpu.context)?;
        let start = if self.attributes.largest == Some(0) { TopK::smallest } else { TopK::largest };
        let selection = start(&top_k, keys.slice(), k, picked.slice(), places.slice());
        run_on_garbage!(gpu, selection.axis(outer, length, inner).i64_indices())?;
        places.expect(&parse_all("outputs", &indices.data)?)?;
        picked.expect(&parse_all("outputs", &values.data)?)
    }

    pub(super) fn elements<T: CaseElement + Element>(&self, gpu: &Gpu) -> Result<()> {
        let ([data, indices, rest @ ..], [output]) = (&self.inputs[..], &self.outputs[..]) else {
            bail!("the case needs data, indices and an output");
        };
        let (elements, picks) =
            (data.operand::<T>(gpu, "data")?, indices.operand::<i64>(gpu, "indices")?);
        let (data, indices) = (
            Tensor::new(elements.slice(), &data.shape),
            Tensor::<i64>::new(picks.slice(), &indices.shape),
        );
        let (results, _) = Operand::<T>::blank(gpu, "output", output.data.len());
        let (scatterer, axis) =
            (Scatterer::<T>::new(&gpu.context)?, self.attributes.axis.try_into()?);
        match (self.node.as_str(), rest) {
            ("GatherElements", []) => run_on_garbage!(
                gpu,
                scatterer.gather(data, indices, results.slice()).elements(axis)
            )?,
            ("ScatterElements", [updates]) => {
                let moved = updates.operand::<T>(gpu, "updates")?;
                let scatter =
                    scatterer.scatter(data, indices, Tensor::new(moved.slice(), &updates.shape));
                let reduction = reduction(self.attributes.reduction.as_deref().unwrap_or("none"))?;
                run_on_garbage!(
                    gpu,
                    scatter.elements(axis).reduction(reduction).ordered().output(results.slice())
                )?;
            }
            _ => bail!("only a scatter has updates, and it has one tensor of them"),
        }
        results.expect(&parse_all("outputs", &output.data)?)
    }
}
