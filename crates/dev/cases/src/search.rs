//! Runs the cases whose `op` is `search` or `merge`. Floats are in numeric order.

use anyhow::{Context, Result};
use serde::Deserialize;
use serde_json::Value;
use upsweep_search::{Key, Merger, Searcher};
use upsweep_testkit::{Gpu, run_on_garbage};

use crate::element::{CaseElement, for_number, parse_all};
use crate::operand::Operand;

#[derive(Deserialize)]
pub(crate) struct Search {
    dtype: String,
    sorted: Vec<Value>,
    probes: Vec<Value>,
    /// The expected lower bound of each probe.
    lower: Vec<u32>,
    /// The expected upper bound of each probe.
    upper: Vec<u32>,
}

impl Search {
    pub(crate) fn run(&self, gpu: &Gpu) -> Result<()> {
        for_number!(&self.dtype, Self::run_as)(self, gpu)
    }

    fn run_as<K: CaseElement + Key>(&self, gpu: &Gpu) -> Result<()> {
        let keys = Operand::<K>::new(gpu, "sorted", &parse_all("sorted", &self.sorted)?);
        let probes = Operand::<K>::new(gpu, "probes", &parse_all("probes", &self.probes)?);
        let [lower, upper] =
            ["lower", "upper"].map(|name| Operand::<u32>::blank(gpu, name, self.probes.len()).0);
        let searcher = Searcher::<K>::new(&gpu.context)?;
        run_on_garbage!(gpu, searcher.lower_bounds(keys.slice(), probes.slice(), lower.slice()))?;
        run_on_garbage!(gpu, searcher.upper_bounds(keys.slice(), probes.slice(), upper.slice()))?;
        lower.expect(&self.lower).and(upper.expect(&self.upper))
    }
}

#[derive(Deserialize)]
pub(crate) struct Merge {
    dtype: String,
    a: Vec<Value>,
    b: Vec<Value>,
    /// The expected result, as indices into the concatenation of `a` and `b`.
    order: Vec<u32>,
}

impl Merge {
    pub(crate) fn run(&self, gpu: &Gpu) -> Result<()> {
        for_number!(&self.dtype, Self::run_as)(self, gpu)
    }

    fn run_as<K: CaseElement + Key>(&self, gpu: &Gpu) -> Result<()> {
        let all: Vec<K> = [parse_all("a", &self.a)?, parse_all("b", &self.b)?].concat();
        let merged: Option<Vec<K>> =
            self.order.iter().map(|&index| all.get(index as usize).copied()).collect();
        let (merged, indices) = (
            merged.context("`order` has an index past the keys")?,
            Vec::from_iter(0..all.len() as u32),
        );
        let [a, b] =
            [("a", 0..self.a.len()), ("b", self.a.len()..all.len())].map(|(name, part)| {
                (
                    Operand::new(gpu, name, &all[part.clone()]),
                    Operand::new(gpu, name, &indices[part]),
                )
            });
        let [keys, paired] =
            ["keys", "pairs"].map(|name| Operand::<K>::blank(gpu, name, all.len()).0);
        let output = (paired, Operand::<u32>::blank(gpu, "order", all.len()).0);
        let [a, b, pairs] = [&a, &b, &output].map(|(keys, values)| (keys.slice(), values.slice()));
        let merger = Merger::<K>::new(&gpu.context)?;
        run_on_garbage!(gpu, merger.keys(a.0, b.0, keys.slice()))?;
        run_on_garbage!(gpu, merger.pairs(a, b, pairs))?;
        keys.expect(&merged).and(output.0.expect(&merged)).and(output.1.expect(&self.order))
    }
}
