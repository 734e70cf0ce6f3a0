//! Runs the cases whose `op` is `group`, `join` or `sort_columns`.

use anyhow::{Result, bail, ensure};
use serde::Deserialize;
use serde_json::Value;
use upsweep_group::{Bf16, Column, F16, Grouper, Joiner, Key, Slice, TableSorter};
use upsweep_testkit::{Gpu, Guarded, run_on_garbage};

use crate::element::{CaseElement, parse_all};
use crate::operand::Operand;

/// A column of a table.
#[derive(Deserialize)]
struct CaseColumn {
    dtype: String,
    data: Vec<Value>,
    /// A number for each row, which is 0 for a null.
    valid: Option<Vec<u8>>,
}

/// A column on the GPU.
struct Uploaded {
    bytes: Guarded<u8>,
    rows: usize,
    bitmap: Option<Guarded<u8>>,
    /// Makes a column of the right type.
    typed: fn(Slice<'_>) -> Column<'_>,
}

impl CaseColumn {
    fn upload(&self, gpu: &Gpu) -> Result<Uploaded> {
        let upload = match self.dtype.as_str() {
            "u8" => Self::upload_as::<u8>,
            "i8" => Self::upload_as::<i8>,
            "u16" => Self::upload_as::<u16>,
            "i16" => Self::upload_as::<i16>,
            "u32" => Self::upload_as::<u32>,
            "i32" => Self::upload_as::<i32>,
            "u64" => Self::upload_as::<u64>,
            "i64" => Self::upload_as::<i64>,
            "f16" => Self::upload_as::<F16>,
            "bf16" => Self::upload_as::<Bf16>,
            "f32" => Self::upload_as::<f32>,
            "f64" => Self::upload_as::<f64>,
            other => bail!("unknown `dtype` {other:?}"),
        };
        upload(self, gpu)
    }

    fn upload_as<T: CaseElement + Key>(&self, gpu: &Gpu) -> Result<Uploaded> {
        let (values, rows) = (parse_all::<T>("data", &self.data)?, self.data.len());
        ensure!(
            self.valid.as_ref().is_none_or(|it| it.len() == rows),
            "`valid` must be as long as `data`"
        );
        let byte =
            |rows: &[u8]| rows.iter().rfold(0, |byte, &valid| byte << 1 | u8::from(valid != 0));
        let bitmap = self
            .valid
            .as_ref()
            .map(|valid| gpu.guarded(&Vec::from_iter(valid.chunks(8).map(byte))));
        let bytes = gpu.guarded(bytemuck::cast_slice(&values));
        Ok(Uploaded { bytes, rows, bitmap, typed: |slice| Column::new::<T>(slice) })
    }
}

/// The columns of a key on the GPU.
struct Table(Vec<Uploaded>);

impl Table {
    fn new(gpu: &Gpu, columns: &[CaseColumn]) -> Result<Self> {
        columns.iter().map(|column| column.upload(gpu)).collect::<Result<_>>().map(Self)
    }

    fn keys(&self) -> Vec<Column<'_>> {
        Vec::from_iter(self.0.iter().map(|Uploaded { bytes, rows, bitmap, typed }| {
            let column = typed(bytes.slice_of(*rows));
            bitmap
                .iter()
                .fold(column, |column, bitmap| column.valid(bitmap.slice_of(*rows).bits(0)))
        }))
    }
}

/// Returns a dirty output with room for just the `expected` elements.
fn output(gpu: &Gpu, name: &'static str, expected: &[u32]) -> Operand<u32> {
    Operand::blank(gpu, name, expected.len()).0
}

#[derive(Deserialize)]
pub(crate) struct Group {
    columns: Vec<CaseColumn>,
    /// The expected group of each row.
    ids: Vec<u32>,
    /// The expected first row of each group.
    first: Vec<u32>,
    /// The expected size of each group.
    counts: Vec<u32>,
}

impl Group {
    pub(crate) fn run(&self, gpu: &Gpu) -> Result<()> {
        let (table, grouper) = (Table::new(gpu, &self.columns)?, Grouper::new(&gpu.context)?);
        let (ids, groups) = (output(gpu, "ids", &self.ids), output(gpu, "groups", &[0]));
        let (first, counts) =
            (output(gpu, "first", &self.first), output(gpu, "counts", &self.counts));
        let group = grouper.group(table.keys(), ids.slice(), groups.slice());
        run_on_garbage!(gpu, group.first_rows(first.slice()).sizes(counts.slice()))?;
        ids.expect(&self.ids)?;
        groups.expect(&[self.first.len() as u32])?;
        first.expect(&self.first).and(counts.expect(&self.counts))
    }
}

/// An inner join.
#[derive(Deserialize)]
pub(crate) struct Join {
    left: Vec<CaseColumn>,
    right: Vec<CaseColumn>,
    /// The expected left row of each pair.
    left_rows: Vec<u32>,
    /// The expected right row of each pair.
    right_rows: Vec<u32>,
}

impl Join {
    pub(crate) fn run(&self, gpu: &Gpu) -> Result<()> {
        let (left, right) = (Table::new(gpu, &self.left)?, Table::new(gpu, &self.right)?);
        let left_rows = output(gpu, "left_rows", &self.left_rows);
        let right_rows = output(gpu, "right_rows", &self.right_rows);
        let (joiner, total) = (Joiner::new(&gpu.context)?, output(gpu, "total", &[0]));
        let join = joiner.inner(
            left.keys(),
            right.keys(),
            left_rows.slice(),
            right_rows.slice(),
            total.slice(),
        );
        run_on_garbage!(gpu, join)?;
        total.expect(&[self.left_rows.len() as u32])?;
        left_rows.expect(&self.left_rows).and(right_rows.expect(&self.right_rows))
    }
}

#[derive(Deserialize)]
pub(crate) struct Sort {
    /// The columns, of which the first is the most significant.
    columns: Vec<CaseColumn>,
    /// The direction of each column.
    descending: Vec<bool>,
    /// The expected order of the rows.
    order: Vec<u32>,
}

impl Sort {
    pub(crate) fn run(&self, gpu: &Gpu) -> Result<()> {
        let (table, order) = (Table::new(gpu, &self.columns)?, output(gpu, "order", &self.order));
        let sorter = TableSorter::new(&gpu.context)?;
        run_on_garbage!(
            gpu,
            sorter.argsort(table.keys(), order.slice()).descending(self.descending.clone())
        )?;
        order.expect(&self.order)
    }
}
