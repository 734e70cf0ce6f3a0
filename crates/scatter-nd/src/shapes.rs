//! Checks shapes against ONNX's rules, and reduces them to the few numbers that the kernels need. The crate's front
//! page lists the rules with their errors.

use upsweep_kernels::internal::Planner;

use crate::Error;
use crate::kernels::{ElementParams, MAX_DEPTH};

/// The checked shapes of one operation. The data is seen as a matrix of `rows` by `width` elements, in which each
/// of `tuples` tuples picks a row.
#[derive(Clone, Debug)]
pub(crate) struct Shapes {
    pub(crate) rows: u32,
    pub(crate) width: u32,
    pub(crate) tuples: u32,
    /// The tuples in each batch of a gather. Without batch axes, all the tuples are one batch.
    pub(crate) tuples_per_batch: u32,
    /// The sizes of the axes that a tuple indexes.
    pub(crate) bounds: Vec<u32>,
    /// The shape of a scatter's updates, or of a gather's output.
    pub(crate) slices: Vec<usize>,
    /// The axis of the data that a tuple's first index addresses.
    pub(crate) first_axis: usize,
    /// Set for ScatterElements and GatherElements, where each index is a tuple and each element a row.
    pub(crate) elements: Option<ElementParams>,
}

impl Shapes {
    /// Checks the shapes of the data and the indices. An `axis` selects ScatterElements or GatherElements.
    pub(crate) fn new(
        data: &[usize],
        indices: &[usize],
        batch_dims: usize,
        axis: Option<isize>,
    ) -> Result<Self, Error> {
        match axis {
            _ if data.is_empty() => Err(Error::RankZero { argument: "data" }),
            None => Self::of_tuples(data, indices, batch_dims),
            Some(axis) if batch_dims == 0 => Self::of_elements(data, indices, axis),
            Some(_) => {
                let reason = "it cannot be combined with `elements`: choose one".into();
                Err(Error::InvalidArgument { argument: "batch_dims", reason })
            }
        }
    }

    /// Applies the rules of ScatterND and GatherND.
    fn of_tuples(data: &[usize], indices: &[usize], batch_dims: usize) -> Result<Self, Error> {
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
            first_axis: batch_dims,
            elements: None,
        })
    }

    /// Applies the rules of ScatterElements and GatherElements.
    fn of_elements(data: &[usize], indices: &[usize], axis: isize) -> Result<Self, Error> {
        let rank = data.len();
        let Some(axis) =
            (if axis < 0 { rank } else { 0 }).checked_add_signed(axis).filter(|&it| it < rank)
        else {
            let reason = format!("`data` {data:?} has no axis {axis}: keep it in -{rank}..{rank}");
            return Err(Error::InvalidArgument { argument: "elements", reason });
        };
        let mismatch = |rule: String| Err(mismatch("indices", indices, data, indices, rule));
        if indices.len() != rank || (0..rank).any(|at| at != axis && indices[at] > data[at]) {
            return mismatch(format!(
                "have {rank} axes, and be no larger than the data in any but axis {axis}"
            ));
        }
        let (rows, tuples) = (element_count("data", data)?, element_count("indices", indices)?);
        let (mut elements, mut stride) = (ElementParams::default(), 1u32);
        for at in (0..rank).rev() {
            if at == axis {
                (elements.axis_size, elements.axis_stride) = (data[at] as u32, stride);
            }
            let (listed, own_stride) =
                (elements.axes as usize, if at == axis { 0 } else { stride });
            let continues = |inner: usize| {
                elements.strides[inner].checked_mul(elements.sizes[inner]) == Some(own_stride)
            };
            if indices[at] > 1 && listed > 0 && continues(listed - 1) {
                let size = &mut elements.sizes[listed - 1];
                *size = size.wrapping_mul(indices[at] as u32);
            } else if indices[at] > 1 {
                if listed == MAX_DEPTH {
                    return mismatch(format!("have at most {MAX_DEPTH} axes longer than 1"));
                }
                elements.sizes[listed] = indices[at] as u32;
                elements.strides[listed] = own_stride;
                elements.axes += 1;
            }
            // A product can overflow only if another axis is empty, and then no size or stride is ever used.
            stride = stride.wrapping_mul(data[at] as u32);
        }
        Ok(Self {
            rows,
            width: 1,
            tuples,
            tuples_per_batch: tuples,
            bounds: vec![element_count("data", &[data[axis]])?],
            slices: indices.into(),
            first_axis: axis,
            elements: Some(elements),
        })
    }

    /// Checks the shapes of a scatter, which has no batch axes and whose updates must fit its indices.
    pub(crate) fn of_scatter(
        data: &[usize],
        indices: &[usize],
        updates: &[usize],
        axis: Option<isize>,
    ) -> Result<Self, Error> {
        let shapes = Self::new(data, indices, 0, axis)?;
        if updates != shapes.slices {
            let (slices, depth) = (&shapes.slices, shapes.bounds.len());
            let rule = match axis {
                Some(_) => "be the same as the shape of `indices`".into(),
                None => format!("be indices.shape[:-1] + data.shape[{depth}:] = {slices:?}"),
            };
            return Err(mismatch("updates", updates, data, indices, rule));
        }
        Ok(shapes)
    }

    /// Returns the number of consecutive rows among which neighbouring tuples pick. Only ScatterElements and
    /// GatherElements confine them to a part of the data.
    pub(crate) fn reach(&self) -> u32 {
        self.elements.map_or(self.rows, |it| it.axis_size.saturating_mul(it.axis_stride))
    }

    /// Returns the most tuples that can pick one row of ScatterElements, which is the indices' size along the axis.
    pub(crate) fn rivals(&self) -> Option<usize> {
        self.elements.map(|_| self.slices[self.first_axis])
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

/// Returns the error for an `argument` whose `shape` breaks a rule. `rule` completes the words "it must".
fn mismatch(
    argument: &'static str,
    shape: &[usize],
    data: &[usize],
    indices: &[usize],
    rule: String,
) -> Error {
    let [shape, data, indices] = [shape, data, indices].map(Vec::from);
    Error::ShapeMismatch { argument, shape, data, indices, rule }
}

/// Returns the product of `shape`, or an error if that is more than the kernels can count.
pub(crate) fn element_count(argument: &'static str, shape: &[usize]) -> Result<u32, Error> {
    let len = shape.iter().fold(1u64, |len, &size| len.saturating_mul(size as u64));
    if len > Planner::MAX_LEN {
        return Err(Error::TooLong { argument, len, max: Planner::MAX_LEN });
    }
    Ok(len as u32)
}
