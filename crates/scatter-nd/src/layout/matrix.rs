//! The two tensors as matrices, and the dispatches that move slices between them.

use upsweep_kernels::internal::slicing::workgroups;
use upsweep_kernels::internal::{Job, Planner, Range};

use super::chunk::Chunk;
use crate::Error;
use crate::element::Format;
use crate::kernels::{THREADS, TileParams};
use crate::method::Method;
use crate::pass::{Load, Tile};
use crate::shapes::{Shapes, element_count};
use crate::walk::BLOCK;

/// Windows start at multiples of this many elements, and so at whole words.
pub(super) const GRAIN: u32 = 4;
/// Bytes that a chunk leaves free, so that its slices fit one window when widened to whole grains.
pub(super) const MARGIN: u64 = 2 * GRAIN as u64 * 8;

/// The data, with a row for each value of a tuple, and the updates or the gathered output, with a
/// row for each tuple.
#[derive(Clone, Copy)]
pub(crate) struct Matrix {
    pub(crate) format: Format,
    pub(crate) width: u32,
    pub(crate) data: Range,
    pub(crate) slices: Range,
    /// For [`Method::AddExactly`], the elements that take updates, with the range of their sums.
    pub(super) sums: Option<Window>,
}

/// Elements of a tensor that fit a binding.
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

    /// For moves without arithmetic: whole words where the rows allow it, and no type.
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
        let width = element_count("data", &words)?;
        element_count("data", &[shapes.rows as usize, width as usize])?;
        element_count("indices", &[shapes.tuples as usize, width as usize])?;
        Ok(Self { format: Format::WORD, width, ..*self })
    }

    pub(super) fn slice_bytes(&self) -> u64 {
        u64::from(self.width) * self.format.bytes()
    }

    pub(super) fn window(&self, tensor: Range, first: u64, len: u64) -> Window {
        let bytes = self.format.bytes();
        let range = tensor.part(first * bytes, (len * bytes).next_multiple_of(4));
        Window { first: first as u32, len: len as u32, range }
    }

    /// At least one window, which together cover `count` rows from `first_row` on.
    fn windows(
        &self,
        planner: &Planner<'_>,
        tensor: Range,
        first_row: u32,
        count: u32,
    ) -> Result<Vec<Window>, Error> {
        let [start, end] = [first_row, first_row + count].map(|row| u64::from(row * self.width));
        let start = start - start % u64::from(GRAIN);
        let whole = self.window(tensor, start, end - start);
        if planner.fits(whole.range) {
            return Ok(vec![whole]);
        }
        let parts = planner.windows(end - start, GRAIN, self.format.bytes(), 0)?;
        Ok(parts.iter().map(|&(first, len)| self.window(tensor, start + first, len)).collect())
    }
}

/// Moves the slices of one chunk.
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
        let load = Load { format, width, tuples, is_binned: chunk.is_binned };
        let passes = method.passes(planner.profile(), load);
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
                let each = if pass.span.is_some() { pass.tile.steps } else { grid.positions };
                let groups = workgroups(pass.positions.into(), each)? * grid.tiles_across;
                planner.dispatch(pass.variant.clone(), groups, &params)?;
            }
        }
        Ok(())
    }
}

/// How tiles cover slices of some width; see `tile.wgsl`.
struct Grid {
    strip: u32,
    tiles_across: u32,
    /// In one tile.
    positions: u32,
}

impl Grid {
    fn new(tile: Tile, width: u32) -> Self {
        let tiles_across = width.div_ceil(tile.max_strip * tile.columns);
        let strip = width.div_ceil(tiles_across).div_ceil(tile.columns);
        Self { strip, tiles_across, positions: THREADS / strip * tile.steps }
    }
}
