//! Cases of `onnx`: a node that reduces or scans one axis of a tensor.

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::Value;
use upsweep_scan::{Extremes, Extremum, Number, Op, Scan, Scanner};
use upsweep_testkit::{Gpu, Maybe, run_on_garbage};

use crate::element::{Spelled, for_number, parse_all};
use crate::operand::Operand;

/// How far, relative to its size, a float sum or product of ONNX's own tests may be off.
const TOLERANCE: f64 = 1e-5;

#[derive(Deserialize)]
pub(crate) struct Case {
    #[serde(default)]
    name: String,
    node: String,
    attributes: Attributes,
    inputs: Vec<Tensor>,
    /// Only their data counts.
    outputs: Vec<Tensor>,
}

#[derive(Deserialize)]
struct Attributes {
    axis: usize,
    #[serde(default)]
    select_last_index: u8,
    #[serde(default)]
    exclusive: u8,
    #[serde(default)]
    reverse: u8,
}

#[derive(Deserialize)]
struct Tensor {
    dtype: String,
    shape: Vec<u32>,
    data: Vec<Value>,
}

impl Case {
    pub(crate) fn run(&self, gpu: &Gpu) -> Result<()> {
        let (input, output) = self
            .inputs
            .first()
            .zip(self.outputs.first())
            .context("it needs an input and an output")?;
        for_number!(&input.dtype, Self::run_as)(self, gpu, input, output)
    }

    fn run_as<T: Spelled + Number>(
        &self,
        gpu: &Gpu,
        input: &Tensor,
        output: &Tensor,
    ) -> Result<()> {
        let Attributes { axis, select_last_index, exclusive, reverse } = self.attributes;
        ensure!(axis < input.shape.len(), "`axis` is {axis}, but the shape is {:?}", input.shape);
        let size = |sides: &[u32]| {
            sides.iter().fold(1, |size: u64, &side| size.saturating_mul(side.into()))
        };
        let (outer, length, inner) =
            (size(&input.shape[..axis]), input.shape[axis], size(&input.shape[axis + 1..]));
        let input = Operand::<T>::new(gpu, "input", &parse_all("inputs", &input.data)?);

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
                    // Of both zeros, either is the minimum.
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
