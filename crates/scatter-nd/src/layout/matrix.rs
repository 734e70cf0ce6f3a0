//! Views the data and the slices as matrices of one width, and lists the dispatches that move one chunk of slices
//! between them. `tile.wgsl` is the shaders' side of this module.

use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{Arguments, Counted, Job, Planner, Range};

use crate::Error;
use crate::element::Format;
use crate::kernels::{ElementParams, IndexParams, THREADS, TileParams};
use crate::method::Method;
use crate::pass::{Locality, Tile, Workload};
use crate::shapes::{Shapes, element_count};
use crate::walk::BLOCK;

/// Windows start at multiples of this many elements, so that even a window of bytes starts at a whole word.
pub(super) const WINDOW_ALIGNMENT: u32 = 4;
/// The bytes of a binding that a chunk leaves unused. They let its slices still fit one window after both ends have
/// been rounded to [`WINDOW_ALIGNMENT`] elements of up to 8 bytes.
pub(super) const MARGIN: u64 = 2 * WINDOW_ALIGNMENT as u64 * 8;

/// The two tensors between which an operation moves elements.
#[derive(Clone, Copy)]
pub(crate) struct Matrix {
    pub(crate) format: Format,
    /// The number of elements in a row of either tensor.
    pub(crate) width: u32,
    /// The tensor that the tuples point into.
    pub(crate) data: Range,
    /// A scatter's updates or a gather's output, which have a row for each tuple.
    pub(crate) slices: Range,
    /// For [`Method::AddExactly`], the window of the data whose updates are added. Its `range` is not the data's,
    /// but that of the window's exact sums.
    pub(super) sums: Option<Window>,
}

/// The part of a tensor that one binding covers: `len` elements from `first` on, which lie in `range`.
#[derive(Clone, Copy)]
pub(super) struct Window {
    pub(super) first: u32,
    pub(super) len: u32,
    pub(super) range: Range,
}

impl Matrix {
    pub(crate) fn new(format: Format, width: u32, data: Range, slices: Range) -> Self {
        Self { format, width, data, slices, sums: None }
    }

    /// Returns the same tensors without their element type, for a method that only copies. They become words if
    /// each row is a whole number of words, and otherwise unsigned integers, so that many types share a kernel.
    pub(crate) fn as_bits(&self, shapes: &Shapes) -> Result<Self, Error> {
        if !self.slice_bytes().is_multiple_of(4) {
            return Ok(Self { format: Format::unsigned(self.format.bits), ..*self });
        }
        let words = [self.width as usize, self.format.bits as usize / 32];
        if self.format.bits < 32 {
            return Ok(Self {
                format: Format::WORD,
                width: (self.slice_bytes() / 4) as u32,
                ..*self
            });
        }
        // A 64-bit element becomes two words, and the kernels must be able to count those too.
        let width = element_count("data", &words)?;
        element_count("data", &[shapes.rows as usize, width as usize])?;
        element_count("indices", &[shapes.tuples as usize, width as usize])?;
        Ok(Self { format: Format::WORD, width, ..*self })
    }

    pub(super) fn slice_bytes(&self) -> u64 {
        u64::from(self.width) * self.format.bytes()
    }

    /// Returns the window of `len` elements of `tensor`, from element `first` on.
    pub(super) fn window(&self, tensor: Range, first: u64, len: u64) -> Window {
        let bytes = self.format.bytes();
        let range = tensor.part(first * bytes, (len * bytes).next_multiple_of(4));
        Window { first: first as u32, len: len as u32, range }
    }

    /// Splits `count` rows of `tensor`, from `first_row` on, into windows. There is always at least one.
    fn windows(
        &self,
        planner: &Planner<'_>,
        tensor: Range,
        first_row: u32,
        count: u32,
    ) -> Result<Vec<Window>, Error> {
        let [start, end] = [first_row, first_row + count].map(|row| u64::from(row * self.width));
        let start = start - start % u64::from(WINDOW_ALIGNMENT);
        let whole = self.window(tensor, start, end - start);
        if planner.fits(whole.range) {
            return Ok(vec![whole]);
        }
        let parts = planner.windows(end - start, WINDOW_ALIGNMENT, self.format.bytes(), 0)?;
        Ok(parts.iter().map(|&(first, len)| self.window(tensor, start + first, len)).collect())
    }
}

/// Consecutive tuples whose indices and slices each fit a binding, with the rows that they resolve to.
#[derive(Clone, Copy)]
pub(super) struct Chunk {
    /// The number of the chunk's first tuple.
    pub(super) first: u32,
    /// The number of live tuples in the chunk.
    pub(super) count: Counted,
    /// The number of rows in the data, which is also the row that marks a skipped tuple.
    pub(super) row_count: u32,
    /// The row at each position.
    pub(super) rows: Range,
    /// If `rows` has been sorted, the tuple that each position came from.
    pub(super) order: Range,
    pub(super) locality: Locality,
    /// Set if the tuples have not been resolved, so that there are no `rows`.
    pub(super) unresolved: Option<Unresolved>,
}

/// What a kernel needs in order to read a chunk's indices itself.
#[derive(Clone, Copy)]
pub(super) struct Unresolved {
    /// The number of live tuples in the whole operation.
    pub(super) count: Counted,
    pub(super) indices: IndexParams,
    pub(super) elements: ElementParams,
}

/// The job that moves the slices of one chunk. It runs the method's passes for every pair of a window of the data
/// and a window of the slices.
#[derive(Clone, Copy)]
pub(super) struct Move {
    pub(super) matrix: Matrix,
    pub(super) chunk: Chunk,
    pub(super) method: Method,
}

impl Job for Move {
    fn lay_out(self, planner: &mut Planner<'_>) -> Result<(), Error> {
        let Self { matrix, chunk, method } = self;
        let (Matrix { format, width, .. }, tuples) = (matrix, chunk.count.limit);
        if width == 0 {
            return Ok(());
        }
        let (locality, reads_indices) = (chunk.locality, chunk.unresolved.is_some());
        let workload = Workload { format, width, tuples, locality, reads_indices };
        let passes = method.passes(planner.profile(), workload);
        let folded_words = 2 * u64::from(tuples / BLOCK) * u64::from(width);
        let folded = if method.folds() { planner.scratch(folded_words) } else { Range::NONE };
        let slices = matrix.windows(planner, matrix.slices, chunk.first, tuples)?;
        let data = match matrix.sums {
            Some(sums) => vec![sums],
            None => matrix.windows(planner, matrix.data, 0, chunk.row_count)?,
        };
        for (data, slices) in data.iter().flat_map(|data| slices.iter().map(move |it| (data, it))) {
            let (source, target) =
                if method == Method::Gather { (data, slices) } else { (slices, data) };
            for pass in &passes {
                let grid = Grid::new(pass.tile, width);
                let params = TileParams {
                    count: chunk.count,
                    first_tuple: chunk.first,
                    first_position: pass.first_position,
                    row_count: chunk.row_count,
                    width,
                    strip: grid.strip,
                    steps: pass.tile.steps,
                    tiles_across: grid.tiles_across,
                    span: pass.span.unwrap_or(0),
                    source_first: source.first,
                    source_len: source.len,
                    source: source.range,
                    target_first: target.first,
                    target_len: target.len,
                    target: target.range,
                    zero: 0,
                    rows: chunk.rows,
                    order: chunk.order,
                    folded,
                };
                // A workgroup takes this many positions or, in the long walk, this many blocks.
                let each = if pass.span.is_some() { pass.tile.steps } else { grid.positions };
                let groups = workgroups(pass.positions.into(), each)? * grid.tiles_across;
                let arguments = match chunk.unresolved {
                    None => Arguments::from(&params),
                    Some(Unresolved { count, indices, elements }) => {
                        Arguments::from(&TileParams { count, ..params })
                            .with(&indices)
                            .with(&elements)
                    }
                };
                planner.dispatch(pass.variant.clone(), groups, arguments)?;
            }
        }
        Ok(())
    }
}

/// How tiles cover rows of a given width. `tile.wgsl` has a picture.
struct Grid {
    /// The number of columns that neighbouring threads lie across.
    strip: u32,
    /// The number of tiles that cover the width.
    tiles_across: u32,
    /// The number of positions in one tile.
    positions: u32,
}

impl Grid {
    /// Uses as few tiles across as `tile` allows, and divides the width evenly among them so that few threads idle.
    fn new(tile: Tile, width: u32) -> Self {
        let tiles_across = width.div_ceil(tile.max_strip * tile.columns);
        let strip = width.div_ceil(tiles_across).div_ceil(tile.columns);
        Self { strip, tiles_across, positions: THREADS / strip * tile.steps }
    }
}
