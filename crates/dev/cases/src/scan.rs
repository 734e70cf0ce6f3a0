//! Runs the cases whose `op` is `scan`. Each runs both in place and with a separate output.

use anyhow::{Context, Result, bail};
use serde::Deserialize;
use serde_json::Value;
use upsweep_scan::{Count, Number, Op, Scan, Scanner};
use upsweep_testkit::{Gpu, Maybe, run_on_garbage};

use crate::element::{CaseElement, for_number, parse, parse_all};
use crate::operand::{Operand, with_each_count};

#[derive(Deserialize)]
pub(crate) struct Case {
    dtype: String,
    operator: String,
    input: Vec<Value>,
    /// The whole array after a scan in place.
    expected: Vec<Value>,
    total: Option<Value>,
    #[serde(default)]
    inclusive: bool,
    count: Option<u64>,
    initial: Option<Value>,
    #[serde(default)]
    reverse: bool,
    /// A flag for each element, which is 1 where a segment starts.
    heads: Option<Vec<u32>>,
    /// `[outer, length, inner]`, to scan along the middle axis.
    shape: Option<[u32; 3]>,
}

impl Case {
    pub(crate) fn run(&self, gpu: &Gpu) -> Result<()> {
        let run = for_number!(&self.dtype, Self::run_as);
        with_each_count(gpu, self.count, |count| {
            run(self, gpu, count, true).context("in place")?;
            run(self, gpu, count, false).context("out of place")
        })
    }

    fn run_as<T: CaseElement + Number>(
        &self,
        gpu: &Gpu,
        count: Option<Count<'_>>,
        in_place: bool,
    ) -> Result<()> {
        let elements: Vec<T> = parse_all("input", &self.input)?;
        let mut expected: Vec<T> = parse_all("expected", &self.expected)?;
        let initial =
            self.initial.as_ref().map(|value| parse::<T>("initial", value)).transpose()?;
        let input = Operand::new(gpu, "input", &elements);
        let (output, blank) = Operand::<T>::blank(gpu, "output", elements.len());
        let (total, _) = Operand::<T>::blank(gpu, "total", 1);
        let heads = self.heads.as_ref().map(|heads| Operand::new(gpu, "heads", heads));

        let scanner = Scanner::<T>::new(&gpu.context, operator(&self.operator)?)?;
        let start = if self.inclusive { Scanner::inclusive } else { Scanner::exclusive };
        let scan = start(&scanner, input.slice())
            .when(!in_place, |scan| scan.output(output.slice()))
            .when(self.total.is_some(), |scan| scan.total(total.slice()))
            .when(self.reverse, Scan::reverse)
            .maybe(count, Scan::count)
            .maybe(initial, Scan::initial)
            .maybe(heads.as_ref().map(Operand::slice), Scan::heads)
            .maybe(self.shape, |scan, [outer, length, inner]| scan.axis(outer, length, inner));
        run_on_garbage!(gpu, scan)?;

        if in_place {
            input.expect(&expected)?;
        } else {
            let live = self.count.map_or(usize::MAX, |count| count as usize);
            expected.iter_mut().zip(blank).skip(live).for_each(|(element, blank)| *element = blank);
            output.expect(&expected)?;
            input.expect(&elements)?;
        }
        heads.iter().zip(&self.heads).try_for_each(|(operand, heads)| operand.expect(heads))?;
        self.total.iter().try_for_each(|value| total.expect(&[parse("total", value)?]))
    }
}

/// Parses the field `operator`.
pub(crate) fn operator(name: &str) -> Result<Op> {
    Ok(match name {
        "sum" => Op::Sum,
        "product" => Op::Product,
        "min" => Op::Min,
        "max" => Op::Max,
        other => bail!("unknown `operator` {other:?}"),
    })
}
