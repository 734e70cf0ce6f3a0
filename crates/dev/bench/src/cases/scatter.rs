//! ScatterND of `f32` in place, with `i64` indices of random rows.

use rayon::prelude::*;
use upsweep_kernels::internal::without_features;
use upsweep_scatter_nd::{Reduction, Scatterer, Slice, Tensor, wgpu};

use super::{Case, add_floats, random, small_float, words};
use crate::figure::Implementation::Torch;
use crate::job::Operand::{Input, Output};
use crate::job::{Job, planned};

#[derive(Clone, Copy)]
struct Shape {
    name: &'static str,
    log2_tuples: u32,
    /// The rows of the data, given the number of tuples.
    rows: fn(usize) -> usize,
    width: usize,
}

const HOT: Shape = Shape { name: "hot", log2_tuples: 20, rows: |_| 1024, width: 1 };
const SHAPES: [Shape; 4] = [
    Shape { name: "rows", log2_tuples: 18, rows: |tuples| 4 * tuples, width: 256 },
    Shape { name: "points", log2_tuples: 24, rows: |tuples| 4 * tuples, width: 1 },
    HOT,
    Shape { name: "hot_rows", log2_tuples: 16, rows: |_| 1024, width: 256 },
];

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    None,
    Add,
    AddOrdered,
    /// As on DX12 and in browsers.
    AddWithoutFloatAtomics,
}

impl Mode {
    fn operation(self) -> &'static str {
        match self {
            Self::None => "scatter_none",
            Self::Add | Self::AddWithoutFloatAtomics => "scatter_add",
            Self::AddOrdered => "scatter_add_ordered",
        }
    }
}

pub(super) fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for mode in [Mode::None, Mode::Add, Mode::AddOrdered] {
        cases.extend(SHAPES.map(|shape| case(mode, shape, "")));
    }
    cases.push(case(Mode::AddWithoutFloatAtomics, HOT, "_no_float_atomics"));
    cases.extend(Case::on_host("scatter", 20, |tuples| scatter(Mode::Add, HOT, tuples)));
    cases
}

fn case(mode: Mode, shape: Shape, suffix: &str) -> Case {
    let name = format!("{}_{}{suffix}", mode.operation(), shape.name);
    let largest_operand = move |tuples: u64| {
        let rows = tuples.max((shape.rows)(tuples as usize) as u64);
        (8 * tuples).max(4 * rows * shape.width as u64)
    };
    Case {
        largest_operand: Box::new(largest_operand),
        ..Case::new(name, &[shape.log2_tuples], &[Torch], move |n| scatter(mode, shape, n))
    }
}

fn scatter(mode: Mode, Shape { rows, width, .. }: Shape, tuples: usize) -> Job {
    let rows = rows(tuples);
    let row_of = |tuple| random(1, tuple) as usize % rows;
    let indices = words(2 * tuples, |at| if at % 2 == 0 { row_of(at / 2) as u32 } else { 0 });
    // Under `none` any duplicate may win, so there an update depends only on where it goes.
    let updates = words(tuples * width, |at| match mode {
        Mode::None => (random(0, row_of(at / width) * width + at % width) as f32).to_bits(),
        _ => small_float(random(0, at)),
    });
    let mut data = vec![0; rows * width];
    // The serial loop, with each thread keeping to its own rows.
    let share = rows.div_ceil(rayon::current_num_threads());
    data.par_chunks_mut(share * width).enumerate().for_each(|(part, cells)| {
        for (index, row) in indices.chunks_exact(2).zip(updates.chunks_exact(width)) {
            let own_row = (index[0] as usize).wrapping_sub(part * share);
            if own_row < share {
                for (cell, &update) in cells[own_row * width..].iter_mut().zip(row) {
                    *cell = if mode == Mode::None { update } else { add_floats(*cell, update) };
                }
            }
        }
    });
    let operands = vec![Output(data), Input(indices), Input(updates)];
    let job = Job::new(mode.operation(), operands, move |on| {
        let scatterer = Scatterer::<f32>::new(match mode {
            Mode::AddWithoutFloatAtomics => {
                without_features(on.context, wgpu::Features::SHADER_FLOAT32_ATOMIC)
            }
            _ => on.context.clone(),
        })?;
        let rank = if width == 1 { 1 } else { 2 };
        let scatter = scatterer.scatter(
            Tensor::new(on.words(0), &[rows, width][..rank]),
            Tensor::<i64>::new(Slice::new(&on.buffers[1], tuples), &[tuples, 1]),
            Tensor::new(on.words(2), &[tuples, width][..rank]),
        );
        planned!(
            on,
            match mode {
                Mode::None => scatter,
                Mode::AddOrdered => scatter.reduction(Reduction::Add).ordered(),
                _ => scatter.reduction(Reduction::Add),
            }
        )
    });
    Job { width, ..job }
}
