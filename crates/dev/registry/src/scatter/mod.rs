//! The cases of the scatters and gathers. Most scatter `f32` in place, with `i64` indices of random rows, and their
//! size is the number of index tuples.

use rayon::prelude::*;
use upsweep_kernels::internal::without_features;
use upsweep_scatter_nd::internal::ScatterTuning;
use upsweep_scatter_nd::{Bf16, Count, Reduction, Scatterer, Tensor, wgpu};

use crate::Depth::{Contracts, Smoke, Tiles};
use crate::Operand::{Input, Output};
use crate::inputs::{add_floats, random, random_words, small_float, words};
use crate::workload::{Setup, Size, Workload, planned};
use crate::{Case, Knobs, Primitive};

pub(crate) const PRIMITIVE: Primitive = Primitive {
    variants: upsweep_scatter_nd::variants,
    knobs: Some(Knobs::of::<ScatterTuning>()),
    cases,
};

/// The length of a row in the cases of GatherElements and ScatterElements.
const ELEMENTS_ROW: usize = 1024;

/// The shape of a scatter's data, and how its indices are spread.
#[derive(Clone, Copy)]
struct Shape {
    /// The end of the case's name.
    name: &'static str,
    /// The base-2 logarithm of the number of tuples that the benchmark takes.
    log2_tuples: u32,
    /// Gives the number of rows in the data for a number of tuples.
    rows: fn(usize) -> usize,
    /// The number of elements in a row.
    width: usize,
    /// If set, one tuple in this many goes to the first row, as the indices of padding tokens do.
    padded_every: Option<u32>,
}

/// Many updates for each of a few cells, so that atomics collide.
const HOT: Shape =
    Shape { name: "hot", log2_tuples: 20, rows: |_| 1024, width: 1, padded_every: None };
/// Single elements that are spread over a large array, so that few collide.
const POINTS: Shape = Shape { name: "points", log2_tuples: 24, rows: |tuples| 4 * tuples, ..HOT };
const SHAPES: [Shape; 4] = [
    Shape { name: "rows", log2_tuples: 18, rows: |tuples| 4 * tuples, width: 256, ..HOT },
    POINTS,
    HOT,
    Shape { name: "hot_rows", log2_tuples: 16, width: 256, ..HOT },
];

/// How a scatter combines the updates that go to one cell.
#[derive(Clone, Copy, PartialEq)]
enum Mode {
    None,
    LastWins,
    Add,
    AddOrdered,
    AddRepeatable,
    /// Adds with compare-and-swap loops, as on DX12 and in browsers, which have no float atomics.
    AddWithoutFloatAtomics,
}

impl Mode {
    fn operation(self) -> &'static str {
        match self {
            Self::None => "scatter_none",
            Self::LastWins => "scatter_none_ordered",
            Self::Add | Self::AddWithoutFloatAtomics => "scatter_add",
            Self::AddOrdered => "scatter_add_ordered",
            Self::AddRepeatable => "scatter_add_repeatable",
        }
    }
}

fn cases() -> Vec<Case> {
    let mut cases = Vec::new();
    for mode in [Mode::None, Mode::Add, Mode::AddOrdered] {
        cases.extend(SHAPES.map(|shape| case(mode, shape, "")));
    }
    cases.push(case(Mode::AddWithoutFloatAtomics, HOT, "_no_float_atomics"));
    for (name, every) in [("tenth", 10), ("equal", 1)] {
        let shape = Shape { name, padded_every: Some(every), ..POINTS };
        // PyTorch would take seconds on these cases.
        let without_rivals = |mode| Case { rivals: &[], ..case(mode, shape, "") };
        cases.extend([Mode::AddOrdered, Mode::AddRepeatable].map(without_rivals));
    }
    let test = |name, mode, rows, width| {
        let workload = move |size| scatter(mode, Shape { rows, width, ..HOT }, size);
        Case::new(name, workload).at(100_003 / width)
    };
    cases.extend([
        test("scatter_to_few", Mode::Add, |_| 4, 1).tested(Tiles),
        test("scatter_to_many", Mode::Add, |_| 1 << 17, 1).tested(Tiles),
        test("scatter_to_rows", Mode::Add, |_| 64, 37).tested(Tiles),
        test("scatter_of_any", Mode::None, |_| 512, 3).tested(Contracts),
        Case::new("scatter_with_status", with_status).tested(Contracts).at(9000),
        test("ordered_scatter", Mode::LastWins, |_| 512, 3).tested(Smoke),
        test("ordered_sum", Mode::AddOrdered, |_| 64, 1).tested(Smoke),
        test("repeatable_sum", Mode::AddRepeatable, |_| 8, 3).tested(Smoke),
        Case {
            shortest: ELEMENTS_ROW,
            ..Case::new("gather_elements", |size| elements(size, false))
                .timed(&[24], &["torch"])
                .tested(Contracts)
                .at(20 * ELEMENTS_ROW)
        },
        Case {
            shortest: ELEMENTS_ROW,
            ..Case::new("scatter_elements_add", |size| elements(size, true))
                .timed(&[24], &["torch"])
                .tested(Smoke)
                .at(20 * ELEMENTS_ROW)
        },
        Case::new("scatter_mean_hot", |size| mean(size, 1024))
            .timed(&[20], &[])
            .tested(Smoke)
            .at(9000),
        Case::new("scatter_mean_points", |size| mean(size, size.len)).timed(&[24], &[]),
        Case::new("scatter_none_hot_u8", |size| hot_bytes(size, Reduction::None)).timed(&[24], &[]),
        Case::new("scatter_add_hot_u8", |size| hot_bytes(size, Reduction::Add)).timed(&[24], &[]),
        Case::new("scatter_add_bf16", |size| bfloats(size, Reduction::Add)).timed(&[24], &[]),
        Case::new("scatter_mean_bf16", |size| bfloats(size, Reduction::Mean))
            .timed(&[24], &[])
            .tested(Smoke)
            .at(9000),
        Case::new("scatter_add_1000_live", few_live).timed(&[24], &[]),
        Case::new("gather_nd", gather).tested(Smoke),
    ]);
    cases.extend(Case::on_host("scatter", 20, |size| scatter(Mode::Add, HOT, size)));
    cases
}

/// Makes a benchmark case, whose name is made of the mode, the shape and `suffix`.
fn case(mode: Mode, shape: Shape, suffix: &str) -> Case {
    let name = format!("{}_{}{suffix}", mode.operation(), shape.name);
    let largest_operand = move |tuples: u64| {
        let rows = tuples.max((shape.rows)(tuples as usize) as u64);
        (8 * tuples).max(4 * rows * shape.width as u64)
    };
    Case {
        largest_operand: Box::new(largest_operand),
        ..Case::new(name, move |size| scatter(mode, shape, size))
            .timed(&[shape.log2_tuples], &["torch"])
    }
}

fn scatter(mode: Mode, Shape { rows, width, padded_every, .. }: Shape, size: Size) -> Workload {
    let (tuples, rows) = (size.len, rows(size.len));
    let is_padding = |tuple| padded_every.is_some_and(|it| random(2, tuple).is_multiple_of(it));
    let row_of = |tuple| if is_padding(tuple) { 0 } else { random(1, tuple) as usize % rows };
    let indices = words(2 * tuples, |at| if at % 2 == 0 { row_of(at / 2) as u32 } else { 0 });
    // Without a reduction any of the updates to a cell may win, so they are all given the same value.
    let updates = words(tuples * width, |at| match mode {
        Mode::None => (random(0, row_of(at / width) * width + at % width) as f32).to_bits(),
        _ => small_float(random(0, at)),
    });
    let mut data = vec![size.blank; rows * width];
    // The reference is ONNX's serial loop. Every thread runs all of it, but writes only its own rows.
    let share = rows.div_ceil(rayon::current_num_threads());
    data.par_chunks_mut(share * width).enumerate().for_each(|(part, cells)| {
        for (index, row) in indices.chunks_exact(2).zip(updates.chunks_exact(width)).take(size.live)
        {
            let own_row = (index[0] as usize).wrapping_sub(part * share);
            if own_row < share {
                for (cell, &update) in cells[own_row * width..].iter_mut().zip(row) {
                    *cell = if matches!(mode, Mode::None | Mode::LastWins) {
                        update
                    } else {
                        add_floats(*cell, update)
                    };
                }
            }
        }
    });
    let operands = vec![Output(data), Input(indices), Input(updates)];
    let workload = Workload::new(mode.operation(), operands, move |on| {
        let scatterer = Scatterer::<f32>::new(match mode {
            Mode::AddWithoutFloatAtomics => {
                without_features(on.context, wgpu::Features::SHADER_FLOAT32_ATOMIC)
            }
            _ => on.context.clone(),
        })?;
        let rank = if width == 1 { 1 } else { 2 };
        let scatter = scatterer.scatter(
            Tensor::new(on.words[0], &[rows, width][..rank]),
            Tensor::<i64>::new(on.elements(1, 2), &[tuples, 1]),
            Tensor::new(on.words[2], &[tuples, width][..rank]),
        );
        planned!(
            on,
            match mode {
                Mode::None => scatter,
                Mode::LastWins => scatter.ordered(),
                Mode::AddOrdered => scatter.reduction(Reduction::Add).ordered(),
                Mode::AddRepeatable => scatter.reduction(Reduction::Add).repeatable(),
                _ => scatter.reduction(Reduction::Add),
            }
        )
    });
    Workload { width, ..workload }
}

/// Adds into a separate output, and reports the indices that are out of range, which are a ninth of them.
fn with_status(size: Size) -> Workload {
    const CELLS: usize = 800;
    let (data, updates) = (random_words(CELLS), random_words(size.len));
    let indices = words(size.len, |index| random(1, index) % 900);
    let (mut sums, mut bad, mut first_bad) = (data.clone(), 0, u32::MAX);
    for (tuple, &index) in indices[..size.live].iter().enumerate() {
        match sums.get_mut(index as usize) {
            Some(sum) => *sum = sum.wrapping_add(updates[tuple]),
            None => (bad, first_bad) = (bad + 1, first_bad.min(tuple as u32)),
        }
    }
    let inputs = [data, indices, updates].map(Input);
    let operands = inputs.into_iter().chain([sums, vec![bad, first_bad]].map(Output)).collect();
    Workload::new("scatter_with_status", operands, move |on| {
        let scatterer = Scatterer::<u32>::new(on.context)?;
        let scatter = scatterer.scatter(
            Tensor::new(on.words[0], &[CELLS]),
            Tensor::<i32>::new(on.words[1], &[size.len, 1]),
            Tensor::new(on.words[2], &[size.len]),
        );
        planned!(on, scatter.reduction(Reduction::Add).output(on.words[3]).status(on.words[4]))
    })
}

/// Takes the means of random `i32`, whose sums do not fit in 32 bits. A cell without updates stays blank.
fn mean(size: Size, cells: usize) -> Workload {
    let (indices, updates) =
        (words(size.len, |index| random(1, index) % cells as u32), random_words(size.len));
    let mut sums = vec![(0i64, 0i64); cells];
    for (&index, &update) in indices.iter().zip(&updates).take(size.live) {
        let (sum, terms) = &mut sums[index as usize];
        (*sum, *terms) = (*sum + i64::from(update as i32), *terms + 1);
    }
    let mean = |&(sum, terms): &(i64, i64)| {
        sum.checked_div_euclid(terms).map_or(size.blank, |it| it as u32)
    };
    let operands = vec![Output(sums.iter().map(mean).collect()), Input(indices), Input(updates)];
    Workload::new("scatter_mean", operands, move |on| {
        let scatterer = Scatterer::<i32>::new(on.context)?;
        let scatter = scatterer.scatter(
            Tensor::new(on.words[0], &[cells]),
            Tensor::<u32>::new(on.words[1], &[size.len, 1]),
            Tensor::new(on.words[2], &[size.len]),
        );
        planned!(on, scatter.reduction(Reduction::Mean).from_identity())
    })
}

/// Adds only the first 1,000 updates, by a count on the GPU, into as many cells as there are tuples.
fn few_live(size: Size) -> Workload {
    let live = size.len.min(1000);
    let shape = Shape { rows: |tuples| tuples, ..POINTS };
    let Workload { mut operands, plan, .. } = scatter(Mode::Add, shape, Size { live, ..size });
    operands.push(Input(vec![live as u32]));
    Workload::new("scatter_add", operands, move |on| {
        let count = Some(Count::gpu(on.words[3].buffer(), on.words[3].offset()));
        plan(&Setup { count, words: on.words.clone(), ..*on })
    })
}

/// Scatters bytes into 1,024 cells, of which four share a word. The reduction is `None` or `Add`.
fn hot_bytes(size: Size, reduction: Reduction) -> Workload {
    const CELLS: usize = 1024;
    let indices = words(size.len, |tuple| random(1, tuple) % CELLS as u32);
    // Without a reduction any of the updates to a cell may win, so they are all given the same value.
    let adds = reduction == Reduction::Add;
    let update = |tuple: usize| random(0, if adds { tuple } else { indices[tuple] as usize }) as u8;
    let mut data = vec![size.blank; CELLS / 4];
    let cells: &mut [u8] = bytemuck::cast_slice_mut(&mut data);
    for (tuple, &index) in indices[..size.live].iter().enumerate() {
        let cell = &mut cells[index as usize];
        *cell = update(tuple).wrapping_add(if adds { *cell } else { 0 });
    }
    let word = |at| u32::from_le_bytes([0, 1, 2, 3].map(|byte| update((4 * at + byte) % size.len)));
    let updates = words(size.len.div_ceil(4), word);
    Workload::new("scatter_bytes", vec![Output(data), Input(indices), Input(updates)], move |on| {
        let scatterer = Scatterer::<u8>::new(on.context)?;
        let scatter = scatterer.scatter(
            Tensor::new(on.packed(0, 4), &[CELLS]),
            Tensor::<u32>::new(on.words[1], &[size.len, 1]),
            Tensor::new(on.packed(2, 4), &[size.len]),
        );
        planned!(on, scatter.reduction(reduction))
    })
}

/// Adds or averages `Bf16` at random places among as many cells, whose first values are left out. All the updates of
/// one cell are the same small whole number, so that every order gives the same result.
fn bfloats(size: Size, reduction: Reduction) -> Workload {
    let indices = words(size.len, |tuple| random(1, tuple) % size.len as u32);
    let update = |cell: u32| f32::from(1 + cell as u8 % 3);
    let bits = |number: f32| number.to_bits() >> 16;
    let mut terms = vec![0u8; size.len];
    indices[..size.live].iter().for_each(|&cell| terms[cell as usize] += 1);
    let result = |cell: usize| match (terms[cell], reduction) {
        (0, _) => size.blank >> (cell % 2 * 16) & 0xffff,
        (terms, Reduction::Add) => bits(update(cell as u32) * f32::from(terms)),
        _ => bits(update(cell as u32)),
    };
    let data = words(size.len / 2, |word| result(2 * word) | result(2 * word + 1) << 16);
    let updates = words(size.len / 2, |word| {
        bits(update(indices[2 * word])) | bits(update(indices[2 * word + 1])) << 16
    });
    Workload::new("scatter_bf16", vec![Output(data), Input(indices), Input(updates)], move |on| {
        let scatterer = Scatterer::<Bf16>::new(on.context)?;
        let scatter = scatterer.scatter(
            Tensor::new(on.packed(0, 2), &[size.len]),
            Tensor::<u32>::new(on.words[1], &[size.len, 1]),
            Tensor::new(on.packed(2, 2), &[size.len]),
        );
        planned!(on, scatter.reduction(reduction).from_identity())
    })
}

/// Gathers by negative indices, which count from the end.
fn gather(size: Size) -> Workload {
    let (data, indices) = (random_words(1024), words(size.len, |index| random(1, index) | !1023));
    let picked = indices[..size.live].iter().map(|&index| data[index as usize % 1024]).collect();
    Workload::new(
        "gather_nd",
        vec![Input(data), Input(indices), size.output(picked, 1)],
        move |on| {
            let scatterer = Scatterer::<u32>::new(on.context)?;
            let indices = Tensor::<i32>::new(on.words[1], &[size.len, 1]);
            planned!(on, scatterer.gather(Tensor::new(on.words[0], &[1024]), indices, on.words[2]))
        },
    )
}

/// Runs ScatterElements if `scatters` is true, and otherwise GatherElements. Both work along the rows of a matrix
/// with one index for each element, and take their operands in the scatter's order.
fn elements(size: Size, scatters: bool) -> Workload {
    let column = |at: usize| random(1, at) as usize % ELEMENTS_ROW;
    let picked = |at: usize| at - at % ELEMENTS_ROW + column(at);
    let indices = words(2 * size.len, |at| if at % 2 == 0 { column(at / 2) as u32 } else { 0 });
    let (source, mut target) =
        (words(size.len, |at| small_float(random(0, at))), vec![size.blank; size.len]);
    for at in 0..size.live {
        match scatters {
            true => target[picked(at)] = add_floats(target[picked(at)], source[at]),
            false => target[at] = source[picked(at)],
        }
    }
    let operation = if scatters { "elements_add" } else { "elements_gather" };
    let workload =
        Workload::new(operation, vec![Output(target), Input(indices), Input(source)], move |on| {
            let (scatterer, shape) =
                (Scatterer::<f32>::new(on.context)?, [size.len / ELEMENTS_ROW, ELEMENTS_ROW]);
            let (indices, source) =
                (Tensor::<i64>::new(on.elements(1, 2), &shape), Tensor::new(on.words[2], &shape));
            if scatters {
                let scatter = scatterer.scatter(Tensor::new(on.words[0], &shape), indices, source);
                return planned!(on, scatter.elements(1).reduction(Reduction::Add));
            }
            planned!(on, scatterer.gather(source, indices, on.words[0]).elements(1))
        });
    Workload { width: ELEMENTS_ROW, ..workload }
}
