//! Runs the cases whose `op` is `scatter_nd`.
//!
//! Each case runs in the ordered mode, and also in the unordered mode unless its tags say that the order matters. In
//! each mode it runs in place, into a copy, and with `i32` indices if they fit.

use anyhow::{Context, Result, bail, ensure};
use serde::Deserialize;
use serde_json::Value;
use upsweep_scatter_nd::{
    Error, IndexType, Reduction, Scatter, ScatterOptions, Scatterer, Status, Tensor,
};
use upsweep_testkit::{Gpu, Maybe, run_on_garbage};

use crate::element::{CaseElement, for_element, parse_all};
use crate::operand::Operand;

#[derive(Deserialize)]
pub(crate) struct Case {
    dtype: String,
    reduction: String,
    data: Vec<Value>,
    data_shape: Vec<usize>,
    indices: Vec<i64>,
    indices_shape: Vec<usize>,
    updates: Vec<Value>,
    updates_shape: Vec<usize>,
    /// The data after the scatter. A case has either this or `error`.
    expected: Option<Vec<Value>>,
    error: Option<Refusal>,
    /// `dup_none` and `order_dependent` mean that the result depends on the order of the updates. `float_dup` means
    /// that only its rounding does.
    #[serde(default)]
    tags: Vec<String>,
}

/// The kind of error that a case expects.
#[derive(Clone, Copy, Debug, Deserialize, PartialEq)]
#[serde(rename_all = "snake_case")]
enum Refusal {
    IndexOutOfRange,
    ShapeMismatch,
    IndexDepthExceedsRank,
    RankZero,
}

/// A case in one mode, with its values parsed.
struct Run<'a, T> {
    case: &'a Case,
    gpu: &'a Gpu,
    scatterer: Scatterer<T>,
    reduction: Reduction,
    ordered: bool,
    data: Vec<T>,
    updates: Vec<T>,
}

/// Parses the field `reduction`.
pub(crate) fn reduction(name: &str) -> Result<Reduction> {
    Ok(match name {
        "none" => Reduction::None,
        "add" => Reduction::Add,
        "mul" => Reduction::Mul,
        "min" => Reduction::Min,
        "max" => Reduction::Max,
        "mean" => Reduction::Mean,
        other => bail!("unknown `reduction` {other:?}"),
    })
}

impl Case {
    pub(crate) fn run(&self, gpu: &Gpu) -> Result<()> {
        let run = for_element!(&self.dtype, Self::run_as);
        run(self, gpu, true).context("ordered")?;
        if self.is_tagged("dup_none") || self.is_tagged("order_dependent") {
            return Ok(());
        }
        run(self, gpu, false).context("unordered")
    }

    fn is_tagged(&self, tag: &str) -> bool {
        self.tags.iter().any(|it| it == tag)
    }

    fn run_as<T: CaseElement + upsweep_scatter_nd::Element>(
        &self,
        gpu: &Gpu,
        ordered: bool,
    ) -> Result<()> {
        let reduction = reduction(&self.reduction)?;
        let run = Run::<T> {
            case: self,
            gpu,
            scatterer: Scatterer::new(&gpu.context)?,
            reduction,
            ordered,
            data: parse_all("data", &self.data)?,
            updates: parse_all("updates", &self.updates)?,
        };
        let expected = match (&self.expected, self.error) {
            (Some(expected), None) => parse_all("expected", expected)?,
            (None, Some(refusal)) => return run.expect_refusal(refusal),
            _ => bail!("a case has either `expected` or `error`"),
        };
        run.expect_values(&self.indices, true, &expected).context("in place")?;
        run.expect_values(&self.indices, false, &expected).context("into a copy")?;
        let narrow = self.indices.iter().map(|&index| i32::try_from(index));
        let Ok(narrow) = narrow.collect::<Result<Vec<_>, _>>() else { return Ok(()) };
        run.expect_values(&narrow, true, &expected).context("i32 indices")
    }
}

impl<T: CaseElement + upsweep_scatter_nd::Element> Run<'_, T> {
    /// Plans and runs the scatter, checks that its inputs are unchanged, and returns the operands that hold the
    /// result and the status.
    fn on_gpu<I: IndexType + CaseElement>(
        &self,
        tuples: &[I],
        in_place: bool,
    ) -> Result<(Operand<T>, Operand<u32>)> {
        let Self { case, gpu, .. } = self;
        let data = Operand::new(gpu, "data", &self.data);
        let indices = Operand::new(gpu, "indices", tuples);
        let updates = Operand::new(gpu, "updates", &self.updates);
        let (output, _) = Operand::blank(gpu, "output", self.data.len());
        let (status, _) = Operand::blank(gpu, "status", 2);
        let scatter = self.scatterer.scatter(
            Tensor::new(data.slice(), &case.data_shape),
            Tensor::<I>::new(indices.slice(), &case.indices_shape),
            Tensor::new(updates.slice(), &case.updates_shape),
        );
        let scatter = scatter
            .reduction(self.reduction)
            .status(status.slice())
            .when(self.ordered, Scatter::ordered)
            .when(!in_place, |scatter| scatter.output(output.slice()));
        run_on_garbage!(gpu, scatter)?;
        indices.expect(tuples)?;
        updates.expect(&self.updates)?;
        if in_place {
            return Ok((data, status));
        }
        data.expect(&self.data)?;
        Ok((output, status))
    }

    fn expect_values<I: IndexType + CaseElement>(
        &self,
        tuples: &[I],
        in_place: bool,
        expected: &[T],
    ) -> Result<()> {
        let (result, status) = self.on_gpu(tuples, in_place)?;
        status.expect(&bytemuck::cast::<_, [u32; 2]>(Status::CLEAN))?;
        let may_round = !self.ordered && self.case.is_tagged("float_dup");
        result.expect_or(expected, |at, actual| {
            let values = actual.as_float().zip(expected[at].as_float());
            may_round && values.is_some_and(|(a, b)| (a - b).abs() <= self.rounding_bound(at, b))
        })
    }

    /// The most by which element `at` can differ from `expected` if its updates are applied in another order.
    fn rounding_bound(&self, at: usize, expected: f64) -> f64 {
        let Case { data_shape, indices, indices_shape, .. } = self.case;
        let (bounds, slice) = data_shape.split_at(indices_shape[indices_shape.len() - 1]);
        let width: usize = slice.iter().product();
        let row_of = |tuple: usize| {
            let axes = indices[tuple * bounds.len()..].iter().zip(bounds);
            axes.fold(0, |row, (index, &bound)| {
                row * bound + index.rem_euclid(bound as i64) as usize
            })
        };
        let slices =
            self.updates.chunks_exact(width).take(indices_shape.iter().rev().skip(1).product());
        let updates = slices.enumerate().filter(|&(tuple, _)| row_of(tuple) == at / width);
        let terms = updates.map(|(_, slice)| slice[at % width]).chain([self.data[at]]);
        let sizes: Vec<f64> = terms.filter_map(T::as_float).map(f64::abs).collect();
        let scale = match self.reduction {
            Reduction::Add | Reduction::Mean => sizes.iter().sum(),
            Reduction::Mul => expected.abs(),
            _ => 0.0,
        };
        if scale.is_finite() { (sizes.len() - 1) as f64 * T::EPSILON * scale } else { 0.0 }
    }

    /// Checks a case that expects an error. `scatter_slice` must fail and leave the data unchanged. A plan must fail
    /// with the same error, except for an index out of range, which only the GPU sees: then the plan must report the
    /// same tuple in its status, and write nothing out of bounds.
    fn expect_refusal(&self, refusal: Refusal) -> Result<()> {
        let (case, mut data) = (self.case, self.data.clone());
        let result = pollster::block_on(self.scatterer.scatter_slice(
            &self.gpu.queue,
            (&mut data, &case.data_shape),
            (&case.indices, &case.indices_shape),
            (&self.updates, &case.updates_shape),
            ScatterOptions::new(self.reduction).when(self.ordered, ScatterOptions::ordered),
        ));
        let error = result.err().with_context(|| format!("no error, instead of {refusal:?}"))?;
        let kind = match error {
            Error::IndexOutOfRange { .. } => Some(Refusal::IndexOutOfRange),
            Error::ShapeMismatch { .. } => Some(Refusal::ShapeMismatch),
            Error::IndexDepth { .. } => Some(Refusal::IndexDepthExceedsRank),
            Error::RankZero { .. } => Some(Refusal::RankZero),
            _ => None,
        };
        ensure!(kind == Some(refusal), "\"{error}\", instead of {refusal:?}");
        let bytes = bytemuck::cast_slice::<T, u8>;
        ensure!(bytes(&data) == bytes(&self.data), "the refused call changed the data");

        let planned = self.on_gpu(&case.indices, true);
        if let Error::IndexOutOfRange { tuple, .. } = error {
            let (data, status) = planned?;
            data.expect_or(&self.data, |_, _| true)?;
            return status
                .expect_or(&[1, tuple as u32], |at, bad_tuples| at == 0 && bad_tuples > 1);
        }
        let refused = planned.err().context("the plan was not refused")?;
        ensure!(refused.downcast_ref() == Some(&error), "the plan's error is \"{refused}\"");
        Ok(())
    }
}
