//! The scatters.

use anyhow::Result;
use upsweep_scatter_nd::{GatherOptions, Reduction, ScatterOptions, Scatterer};

use super::{LEN, RUNS, same};
use crate::{Gpu, random_words};

/// Scatters rows of `width` into `rows` of them, a power of two, and compares with `apply`.
async fn scatter(
    gpu: &Gpu,
    [rows, width]: [usize; 2],
    options: ScatterOptions,
    apply: fn(f32, f32) -> f32,
) -> Result<()> {
    let tuples = LEN / width;
    let picks = random_words(tuples, rows as u32 - 1);
    let indices: Vec<_> = picks.iter().map(|&row| i64::from(row) - rows as i64).collect();
    // Small whole numbers, whose sums are exact in any order.
    let updates: Vec<_> = random_words(tuples * width, 63).iter().map(|&it| it as f32).collect();
    let (mut data, mut expected) = (vec![1.0; rows * width], vec![1.0; rows * width]);
    for (index, &update) in updates.iter().enumerate() {
        let cell = &mut expected[picks[index / width] as usize * width + index % width];
        *cell = apply(*cell, update);
    }
    let (indices, updates) =
        ((&indices[..], &[tuples, 1][..]), (&updates[..], &[tuples, width][..]));
    let scatterer = Scatterer::<f32>::new(&gpu.context)?;
    scatterer
        .scatter_slice(&gpu.queue, (&mut data, &[rows, width]), indices, updates, options)
        .await?;
    same(&format!("{rows} rows of {width}"), &data, &expected)
}

/// Sums into a few contended cells, into many cells, and into rows.
pub async fn tiles_scatter(gpu: &Gpu) -> Result<()> {
    for shape in [[4, 1], [1 << 17, 1], [64, 37]].repeat(RUNS) {
        scatter(gpu, shape, Reduction::Add.into(), |cell, update| cell + update).await?;
    }
    Ok(())
}

/// The last update of a cell wins.
pub async fn ordered_scatter(gpu: &Gpu) -> Result<()> {
    scatter(gpu, [512, 3], ScatterOptions::new(Reduction::None).ordered(), |_, update| update).await
}

/// GatherND.
pub async fn gather(gpu: &Gpu) -> Result<()> {
    let data = random_words(1024, !0);
    let indices: Vec<i32> = bytemuck::cast_vec(random_words(LEN, 1023));
    let expected: Vec<_> = indices.iter().map(|&index| data[index as usize]).collect();
    let (gathered, _) = Scatterer::<u32>::new(&gpu.context)?
        .gather_slice(&gpu.queue, (&data, &[1024]), (&indices, &[LEN, 1]), GatherOptions::new())
        .await?;
    same("elements", &gathered, &expected)
}
