//! ONNX's rules for shapes.

use upsweep_kernels::internal::Planner;

use crate::Error;

/// The longest index tuple. The rank of the data has no limit.
pub(crate) const MAX_DEPTH: usize = 16;

/// Checked shapes. The data is a matrix of `rows` by `width`, and each tuple picks a row.
#[derive(Clone, Debug)]
pub(crate) struct Shapes {
    pub(crate) rows: u32,
    pub(crate) width: u32,
    pub(crate) tuples: u32,
    pub(crate) tuples_per_batch: u32,
    /// The sizes of the axes that a tuple indexes.
    pub(crate) bounds: Vec<u32>,
    /// The shape of a scatter's updates, or of a gather's output.
    pub(crate) slices: Vec<usize>,
}

impl Shapes {
    pub(crate) fn new(data: &[usize], indices: &[usize], batch_dims: usize) -> Result<Self, Error> {
        if data.is_empty() {
            return Err(Error::RankZero { argument: "data" });
        }
        let (&depth, tuple_axes) =
            indices.split_last().ok_or(Error::RankZero { argument: "indices" })?;
        if batch_dims >= data.len().min(indices.len())
            || data[..batch_dims] != indices[..batch_dims]
        {
            let reason = format!(
                "`data` {data:?} and `indices` {indices:?} must each have more than {batch_dims} \
                 axes, and agree in the first {batch_dims}"
            );
            return Err(Error::InvalidArgument { argument: "batch_dims", reason });
        }
        let max = (data.len() - batch_dims).min(MAX_DEPTH);
        if depth > max {
            return Err(Error::IndexDepth { data: data.into(), indices: indices.into(), max });
        }
        let (row_axes, element_axes) = data.split_at(batch_dims + depth);
        let bounds = row_axes[batch_dims..].iter().map(|&bound| element_count("data", &[bound]));
        Ok(Self {
            rows: element_count("data", row_axes)?,
            width: element_count("data", element_axes)?,
            tuples: element_count("indices", tuple_axes)?,
            tuples_per_batch: element_count("indices", &tuple_axes[batch_dims..])?,
            bounds: bounds.collect::<Result<_, _>>()?,
            slices: [tuple_axes, element_axes].concat(),
        })
    }

    pub(crate) fn of_scatter(
        data: &[usize],
        indices: &[usize],
        updates: &[usize],
    ) -> Result<Self, Error> {
        let shapes = Self::new(data, indices, 0)?;
        if updates != shapes.slices {
            let (slices, depth) = (&shapes.slices, shapes.bounds.len());
            return Err(Error::ShapeMismatch {
                argument: "updates",
                shape: updates.into(),
                data: data.into(),
                indices: indices.into(),
                rule: format!("be indices.shape[:-1] + data.shape[{depth}:] = {slices:?}"),
            });
        }
        Ok(shapes)
    }

    pub(crate) fn data_len(&self) -> u64 {
        u64::from(self.rows) * u64::from(self.width)
    }

    pub(crate) fn indices_len(&self) -> u64 {
        u64::from(self.tuples) * self.bounds.len() as u64
    }

    pub(crate) fn slices_len(&self) -> u64 {
        u64::from(self.tuples) * u64::from(self.width)
    }
}

/// The product of `shape`, if the kernels can count that far.
pub(crate) fn element_count(argument: &'static str, shape: &[usize]) -> Result<u32, Error> {
    let len = shape.iter().fold(1u64, |len, &size| len.saturating_mul(size as u64));
    if len > Planner::MAX_LEN {
        return Err(Error::TooLong { argument, len, max: Planner::MAX_LEN });
    }
    Ok(len as u32)
}
