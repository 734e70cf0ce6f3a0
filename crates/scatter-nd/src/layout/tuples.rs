//! Checks the operands that concern the indices, splits the tuples into chunks, and runs the steps that the parent
//! module lists for each chunk.

use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{Arguments, Counted, Job, Planner, Range};

use super::bins::{self, Binned};
use super::matrix::{Chunk, MARGIN, Matrix, Move, Unresolved};
use crate::element::{Format, Kind};
use crate::kernels::{
    self, COMBINING_SLOTS, IndexParams, MAX_DEPTH, MAX_UNRESOLVED_AXES, RESOLVE, ResolveParams,
};
use crate::method::Method;
use crate::pass::Locality;
use crate::shapes::Shapes;
use crate::tensor::Untyped;
use crate::{Count, Error, Slice, Status, catalog};

/// The bytes in a chunk whose size must not depend on the device. It fits a binding on default limits.
const FIXED_CHUNK: u64 = (128 << 20) - 1024;
/// The most tuples that may be able to pick one row in [`Locality::Spread`]. So many atomics on one cell take only a
/// few microseconds.
const MOST_SPREAD_RIVALS: usize = 4096;

/// The caller's indices and the options about them, which scatters and gathers have in common.
#[derive(Clone, Debug)]
pub(crate) struct Indexing<'a> {
    pub(crate) indices: Untyped<'a>,
    pub(crate) status: Option<Slice<'a>>,
    pub(crate) clamps: bool,
    /// The indexed axis of ScatterElements or GatherElements, or `None` if the indices are tuples.
    pub(crate) axis: Option<isize>,
}

impl<'a> Indexing<'a> {
    pub(crate) fn new(indices: Untyped<'a>) -> Self {
        Self { indices, status: None, clamps: false, axis: None }
    }
}

/// The indices, the count and the status, after the planner has checked them.
pub(crate) struct Tuples<'a> {
    pub(super) shapes: &'a Shapes,
    /// The type of an index.
    format: Format,
    indices: Range,
    pub(crate) count: Counted,
    status: Range,
    clamps: bool,
    /// Whether every device must split the tuples into the same chunks. The repeatable mode needs that, because the
    /// chunks affect how a float sum is grouped.
    pub(crate) has_fixed_chunks: bool,
}

impl<'a> Tuples<'a> {
    pub(crate) fn new(
        planner: &mut Planner<'_>,
        indexing: &Indexing<'_>,
        count: Option<Count<'_>>,
        shapes: &'a Shapes,
        updates: Option<Slice<'_>>,
    ) -> Result<Self, Error> {
        let Untyped { slice, format, .. } = indexing.indices;
        let indices = planner.input("indices", slice, format.bytes(), shapes.indices_len())?;
        let updates = updates.map(|updates| (updates, shapes.width.into()));
        let inputs =
            Vec::from_iter([(slice, shapes.bounds.len() as u64)].into_iter().chain(updates));
        let count = planner.count_of_groups(count, "indices", shapes.tuples.into(), &inputs)?;
        let status = planner.record_result("status", indexing.status, 4, 2)?;
        planner.prepare(vec![kernels::resolve(shapes.elements.is_some())]);
        let clamps = indexing.clamps;
        Ok(Self { shapes, format, indices, count, status, clamps, has_fixed_chunks: false })
    }

    fn tuple_bytes(&self) -> u64 {
        self.shapes.bounds.len() as u64 * self.format.bytes()
    }

    /// Returns the first tuple and the length of each chunk. A slice that is too large for a binding gets a chunk
    /// to itself, and [`Move`] splits it into windows.
    fn chunks(&self, planner: &Planner<'_>, slice_bytes: u64) -> Result<Vec<(u64, u64)>, Error> {
        let widest = slice_bytes.min(planner.profile().max_binding() / 2);
        let (size, tuples) = (widest.max(self.tuple_bytes()).max(4), self.count.limit.into());
        let fitting = planner.windows(tuples, 1, size, MARGIN)?;
        let Some(&(_, most)) = fitting.first().filter(|_| self.has_fixed_chunks) else {
            return Ok(fitting);
        };
        let len = (FIXED_CHUNK / size).clamp(1, most);
        Ok((0..tuples).step_by(len as usize).map(|at| (at, len.min(tuples - at))).collect())
    }

    /// Whether the options let the kernels of `method` read the indices themselves. Only `resolve.wgsl` writes a
    /// status.
    fn may_stay_unresolved(&self, method: Method) -> bool {
        self.shapes.elements.is_some() && self.status == Range::NONE && method.can_read_indices()
    }

    /// Has the plan compile every kernel that `method` may use on these indices, whatever the shapes are.
    pub(crate) fn prepare(&self, planner: &mut Planner<'_>, format: Format, method: Method) {
        planner.prepare(catalog::for_any_shape(planner.profile(), format, method));
        if self.may_stay_unresolved(method) {
            planner.prepare(catalog::for_unresolved(planner.profile(), format, method));
        }
    }

    /// Returns what the shapes tell about the rows of neighbouring tuples.
    fn locality(&self) -> Locality {
        if self.shapes.data_len() <= COMBINING_SLOTS.into() {
            Locality::Crowded
        } else if self.shapes.rivals().is_some_and(|it| it <= MOST_SPREAD_RIVALS) {
            Locality::Spread
        } else {
            Locality::Unknown
        }
    }

    /// Returns the parameters with which a kernel reads the indices of `chunk`.
    fn indices_of(&self, chunk: &Chunk) -> IndexParams {
        let tuples = chunk.count.limit;
        let [offset, size] = [chunk.first, tuples].map(|n| u64::from(n) * self.tuple_bytes());
        IndexParams {
            tuples,
            indices: self.indices.part(offset, size),
            index_words: self.format.bits / 32,
            index_signed: (self.format.kind == Kind::Signed).into(),
            clamps: self.clamps.into(),
        }
    }

    /// Lists the dispatch that fills `chunk.rows` and adds the chunk's bad tuples to the status.
    fn resolve(&self, planner: &mut Planner<'_>, chunk: &Chunk) -> Result<(), Error> {
        let (shapes, tuples) = (self.shapes, chunk.count.limit);
        let mut bounds = [0; MAX_DEPTH];
        bounds[..shapes.bounds.len()].copy_from_slice(&shapes.bounds);
        let params = ResolveParams {
            count: self.count,
            depth: shapes.bounds.len() as u32,
            bounds,
            first_tuple: chunk.first,
            tuples_per_batch: shapes.tuples_per_batch,
            row_count: shapes.rows,
            status: self.status,
            rows: chunk.rows,
            live: chunk.count.word,
        };
        let arguments = Arguments::from(&params).with(&self.indices_of(chunk));
        let arguments = shapes.elements.iter().fold(arguments, Arguments::with);
        let variant = kernels::resolve(shapes.elements.is_some());
        planner.dispatch(variant, workgroups(tuples.into(), RESOLVE.tile())?, arguments)
    }
}

/// The job that resolves the tuples, writes the status, and moves the slices of every live tuple. Each chunk is
/// resolved once, and then moved with each of the given matrices and methods in turn.
pub(crate) struct Moves<'a>(pub(crate) &'a Tuples<'a>, pub(crate) &'a [(Matrix, Method)]);

impl Job for Moves<'_> {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let Self(tuples, moves) = self;
        planner.fill(tuples.status, bytemuck::cast(Status::CLEAN))?;
        // Empty tuples with empty slices have no effect. They take no memory either, so there may be billions of
        // them.
        if tuples.tuple_bytes() == 0 && tuples.shapes.width == 0 {
            return Ok(());
        }
        let slice_bytes = moves.iter().map(|(matrix, _)| matrix.slice_bytes());
        let chunks = tuples.chunks(planner, slice_bytes.max().unwrap_or(0))?;
        let longest = chunks.first().map_or(0, |&(_, len)| len);
        let sorts = moves.iter().any(|(_, method)| method.needs_sorting());
        let (shapes, profile) = (tuples.shapes, planner.profile());
        let bins = |len: u64, it| bins::is_worth_binning(profile, shapes, len as u32, it);
        let reads_indices = |&it: &(_, _)| tuples.may_stay_unresolved(it.1) && !bins(longest, it);
        let unresolved = shapes.elements.filter(|elements| {
            elements.axes <= MAX_UNRESOLVED_AXES && moves.iter().all(reads_indices)
        });
        let resolves = unresolved.is_none();
        let rows = if resolves { planner.scratch(longest) } else { Range::NONE };
        let order = if sorts { planner.scratch(longest) } else { Range::NONE };
        let live =
            if resolves && tuples.count.is_on_gpu() { planner.private(1) } else { Range::NONE };
        for (first, len) in chunks {
            let mut chunk = Chunk {
                first: first as u32,
                count: Counted { word: live, limit: len as u32 },
                row_count: shapes.rows,
                rows: rows.part(0, 4 * len),
                order: Range::NONE,
                locality: tuples.locality(),
                unresolved: None,
            };
            match unresolved {
                Some(elements) => {
                    let indices = tuples.indices_of(&chunk);
                    chunk.unresolved = Some(Unresolved { count: tuples.count, indices, elements });
                }
                None => tuples.resolve(planner, &chunk)?,
            }
            for &(matrix, method) in moves {
                if method.needs_sorting() {
                    chunk.order = order.part(0, 4 * len);
                    sort(planner, &chunk)?;
                }
                match (Move { matrix, chunk, method }) {
                    job if bins(len, (matrix, method)) => planner.run(Binned(job))?,
                    job => planner.run(job)?,
                }
            }
        }
        Ok(())
    }
}

/// Sorts the chunk's rows stably in place, and writes the tuple that each came from to `chunk.order`.
#[cfg(feature = "ordered")]
fn sort(planner: &mut Planner<'_>, chunk: &Chunk) -> Result<(), Error> {
    use upsweep_radix_sort::internal::{InOut, Order, SortJob};
    // Only the bits that a row can have are sorted. The largest value is `row_count`, for a skipped tuple.
    let order = Order::of::<u32>().bits(0..chunk.row_count.max(1).ilog2() + 1);
    let keys = SortJob::new(order, chunk.count, InOut { source: chunk.rows, target: chunk.rows });
    let indices = InOut { source: Range::NONE, target: chunk.order };
    planner.run(SortJob { values: indices, value_words: 1, ..keys })
}

#[cfg(not(feature = "ordered"))]
fn sort(_: &mut Planner<'_>, _: &Chunk) -> Result<(), Error> {
    let reason =
        "a scatter of 64-bit elements, or on a device without compare-exchange, needs the cargo \
                  feature `ordered`"
            .into();
    Err(Error::InvalidArgument { argument: "data", reason })
}
