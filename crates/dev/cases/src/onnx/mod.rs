//! Runs the cases whose `op` is `onnx`: an ONNX node that works along one axis of a tensor. This file has the
//! reductions, `ArgMin`, `ArgMax` and `CumSum`, and `indexed` has the others.

mod indexed;

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::Value;
use upsweep_scan::{Extremes, Extremum, Number, Op, Scan, Scanner};
use upsweep_testkit::{Gpu, Maybe, run_on_garbage};

use crate::element::{CaseElement, for_element, for_number, parse_all};
use crate::operand::Operand;

/// The relative error that a float sum or product may have in ONNX's own tests, whose names start with `test_`. Their
/// expected values were rounded in another order. All other cases must match exactly.
const TOLERANCE: f64 = 1e-5;

#[derive(Deserialize)]
pub(crate) struct Case {
    #[serde(default)]
    name: String,
    /// The name of the ONNX operator, such as `ReduceSum`.
    node: String,
    attributes: Attributes,
    inputs: Vec<Tensor>,
    /// The expected outputs. Only their `data` is compared.
    outputs: Vec<Tensor>,
}

/// The node's attributes, with ONNX's names and meanings.
#[derive(Deserialize)]
struct Attributes {
    axis: usize,
    #[serde(default)]
    select_last_index: u8,
    #[serde(default)]
    exclusive: u8,
    #[serde(default)]
    reverse: u8,
    k: Option<u64>,
    largest: Option<u8>,
    reduction: Option<String>,
}

#[derive(Deserialize)]
struct Tensor {
    dtype: String,
    shape: Vec<usize>,
    data: Vec<Value>,
}

impl Tensor {
    fn operand<T: CaseElement>(&self, gpu: &Gpu, name: &'static str) -> Result<Operand<T>> {
        Ok(Operand::new(gpu, name, &parse_all("inputs", &self.data)?))
    }
}

impl Case {
    pub(crate) fn run(&self, gpu: &Gpu) -> Result<()> {
        let (input, output) = self
            .inputs
            .first()
            .zip(self.outputs.first())
            .context("the case needs an input and an output")?;
        match self.node.as_str() {
            "TopK" => for_number!(&input.dtype, Self::top_k)(self, gpu),
            "ScatterElements" | "GatherElements" => {
                for_element!(&input.dtype, Self::elements)(self, gpu)
            }
            _ => for_number!(&input.dtype, Self::run_as)(self, gpu, input, output),
        }
    }

    /// The shape of `input` as `[outer, length, inner]`, where `length` is the node's axis.
    fn axes(&self, input: &Tensor) -> Result<[usize; 3]> {
        let (axis, shape) = (self.attributes.axis, &input.shape);
        ensure!(axis < shape.len(), "`axis` is {axis}, but the shape is {shape:?}");
        let size =
            |sides: &[usize]| sides.iter().fold(1, |size: usize, &side| size.saturating_mul(side));
        Ok([size(&shape[..axis]), shape[axis], size(&shape[axis + 1..])])
    }

    fn run_as<T: CaseElement + Number>(
        &self,
        gpu: &Gpu,
        input: &Tensor,
        output: &Tensor,
    ) -> Result<()> {
        let Attributes { select_last_index, exclusive, reverse, .. } = self.attributes;
        let ([outer, length, inner], input) =
            (self.axes(input)?, input.operand::<T>(gpu, "input")?);

        let op = match self.node.as_str() {
            "ReduceSum" | "CumSum" => Op::Sum,
            "ReduceProd" => Op::Product,
            "ReduceMin" | "ArgMin" => Op::Min,
            "ReduceMax" | "ArgMax" => Op::Max,
            other => bail!("unknown `node` {other:?}"),
        };
        if self.node.starts_with("Arg") {
            let (indices, _) = Operand::<i64>::blank(gpu, "output", output.data.len());
            let extremes = Extremes::<T>::new(&gpu.context)?;
            let search = if op == Op::Min { Extremes::argmin } else { Extremes::argmax };
            let search = search(&extremes, input.slice(), indices.slice()).i64_indices();
            run_on_garbage!(
                gpu,
                search.axis(outer, length, inner).when(select_last_index != 0, Extremum::last)
            )?;
            return indices.expect(&parse_all("outputs", &output.data)?);
        }

        let (results, _) = Operand::<T>::blank(gpu, "output", output.data.len());
        let scanner = Scanner::<T>::new(&gpu.context, op)?;
        if self.node == "CumSum" {
            let start = if exclusive == 0 { Scanner::inclusive } else { Scanner::exclusive };
            let scan = start(&scanner, input.slice())
                .output(results.slice())
                .when(reverse != 0, Scan::reverse);
            run_on_garbage!(gpu, scan.axis(outer, length, inner))?;
        } else {
            run_on_garbage!(
                gpu,
                scanner.reduce(input.slice(), results.slice()).axis(outer, length, inner)
            )?;
        }
        let expected: Vec<T> = parse_all("outputs", &output.data)?;
        results.expect_or(&expected, |at, actual| {
            actual.as_float().zip(expected[at].as_float()).is_some_and(
                |(actual, expected)| match op {
                    // Between -0 and +0, either may be the minimum or the maximum.
                    Op::Min | Op::Max => actual == expected,
                    _ => {
                        self.name.starts_with("test_")
                            && (actual - expected).abs() <= TOLERANCE * expected.abs()
                    }
                },
            )
        })
    }
}
