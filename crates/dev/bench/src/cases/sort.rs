//! Sorts.

use std::fs;
use std::path::Path;

use anyhow::{Context as _, Result, ensure};
use rayon::prelude::*;
use upsweep_radix_sort::{Count, Slice, Sorter};

use super::{Case, EVERY_SIZE, random, random_words, words};
use crate::figure::Implementation::{Copy, Cub, Lampshade, WgpuSort};
use crate::job::Operand::{self, InPlace, Input};
use crate::job::{Job, planned};

/// One element in this many is live in the counted sort.
const CAPACITY_PER_LIVE: usize = 256;
const SPLAT_BYTES: usize = 32;

pub(super) fn cases(splat: Option<&Path>) -> Result<Vec<Case>> {
    let everyone = &[Copy, Cub, Lampshade, WgpuSort];
    let random_pairs = |n| pairs(random_words(n));
    let mut cases = vec![
        Case::new("sort_keys_u32", EVERY_SIZE, everyone, keys),
        Case::new("sort_pairs_u32", EVERY_SIZE, everyone, random_pairs),
        Case {
            largest_operand: Box::new(|n| 8 * n),
            ..Case::new("sort_keys_u64", &[24], &[Cub], wide_keys)
        },
        Case::new("sort_pairs_u32_bits16", &[24], &[Cub], low_bits),
        Case::new("sort_pairs_u32_counted", &[24], &[], counted),
        Case {
            largest_operand: Box::new(|n| 4 * (n - 1)),
            on_request: true,
            ..Case::new("sort_keys_u32_largest", &[29], &[], |n| keys(n - 1))
        },
    ];
    let mut distribution = |name: &str, key: Box<dyn Fn(usize) -> u32 + Sync>| {
        let job = move |n| pairs(words(n, &*key));
        cases.push(Case::new(format!("sort_pairs_u32_{name}"), &[24], &[Cub], job));
    };
    distribution("low16", Box::new(|index| random(0, index) & 0xffff));
    distribution("sorted", Box::new(spread));
    distribution("reversed", Box::new(|index| !spread(index)));
    distribution("equal", Box::new(|_| random(0, 0)));
    distribution("few", Box::new(|index| random(1, random(0, index) as usize % 16)));
    if let Some(path) = splat {
        let positions = splat_positions(path)?;
        distribution("splat", Box::new(move |index| depth(&positions, index)));
    }
    cases.extend([32, 1024, 1 << 16].map(|width| Case {
        shortest: width,
        ..Case::new(format!("sort_rows_{width}"), &[24], &[Cub], move |n| rows(n, width))
    }));
    cases.extend(Case::on_host("sort", 20, random_pairs));
    Ok(cases)
}

/// Ascends over the first 2^24 indices, with every byte varying so that no pass can be skipped.
fn spread(index: usize) -> u32 {
    (index as u32).saturating_mul(255)
}

fn splat_positions(path: &Path) -> Result<Vec<[f32; 3]>> {
    let name = path.display();
    let bytes = fs::read(path).with_context(|| format!("cannot read {name}"))?;
    let (splats, rest) = bytes.as_chunks::<SPLAT_BYTES>();
    ensure!(
        !splats.is_empty() && rest.is_empty(),
        "{name} has {} bytes, but a .splat file has {SPLAT_BYTES} for each splat",
        bytes.len()
    );
    Ok(splats.iter().map(|splat| bytemuck::pod_read_unaligned(&splat[..12])).collect())
}

/// The scene is repeated, each time seen from another point of an orbit. A distance is positive,
/// so its bits sort as it does.
fn depth(positions: &[[f32; 3]], index: usize) -> u32 {
    const ORBIT_RADIUS: f32 = 5.0;
    let [x, y, z] = positions[index % positions.len()];
    let (sin, cos) = ((index / positions.len()) as f32).sin_cos();
    (x - ORBIT_RADIUS * sin).hypot(y).hypot(z - ORBIT_RADIUS * cos).to_bits()
}

fn keys(n: usize) -> Job {
    let (before, mut after) = (random_words(n), random_words(n));
    after.par_sort_unstable();
    Job::new("sort_keys", vec![InPlace { before, after }], |on| {
        let sorter = Sorter::<u32>::new(on.context)?;
        planned!(on, sorter.keys(on.words(0)))
    })
}

fn wide_keys(n: usize) -> Job {
    let before = random_words(2 * n);
    let mut sorted: Vec<u64> = bytemuck::pod_collect_to_vec(&before);
    sorted.par_sort_unstable();
    let after = bytemuck::pod_collect_to_vec(&sorted);
    Job::new("sort_keys_u64", vec![InPlace { before, after }], move |on| {
        let sorter = Sorter::<u64>::new(on.context)?;
        planned!(on, sorter.keys(Slice::new(&on.buffers[0], n)))
    })
}

fn rows(n: usize, width: usize) -> Job {
    let (before, mut after) = (random_words(n), random_words(n));
    after.par_chunks_mut(width).for_each(<[u32]>::sort_unstable);
    let job = Job::new("sort_rows", vec![InPlace { before, after }], move |on| {
        let sorter = Sorter::<u32>::new(on.context)?;
        planned!(on, sorter.keys(on.words(0)).rows(width))
    });
    Job { width, ..job }
}

/// `keys` with their indices as values, of which the first `live` get sorted by the bits in `mask`.
fn pair_operands(keys: Vec<u32>, live: usize, mask: u32) -> Vec<Operand> {
    let n = keys.len();
    let ranked = |(index, key): (usize, &u32)| (u64::from(key & mask) << 32) | index as u64;
    let mut order: Vec<u64> = keys.par_iter().enumerate().map(ranked).collect();
    order[..live].par_sort_unstable();
    let values = words(n, |at| order[at] as u32);
    let sorted = words(n, |at| keys[values[at] as usize]);
    vec![
        InPlace { before: keys, after: sorted },
        InPlace { before: words(n, |index| index as u32), after: values },
    ]
}

fn pairs(keys: Vec<u32>) -> Job {
    let n = keys.len();
    Job::new("sort_pairs", pair_operands(keys, n, u32::MAX), |on| {
        let sorter = Sorter::<u32>::new(on.context)?;
        planned!(on, sorter.pairs(on.words(0), on.words(1)))
    })
}

fn low_bits(n: usize) -> Job {
    Job::new("sort_pairs_bits16", pair_operands(random_words(n), n, 0xffff), |on| {
        let sorter = Sorter::<u32>::new(on.context)?;
        planned!(on, sorter.pairs(on.words(0), on.words(1)).bits(0..16))
    })
}

fn counted(n: usize) -> Job {
    let live = n / CAPACITY_PER_LIVE;
    let mut operands = pair_operands(random_words(n), live, u32::MAX);
    operands.push(Input(vec![live as u32]));
    Job::new("sort_pairs_counted", operands, |on| {
        let sorter = Sorter::<u32>::new(on.context)?;
        planned!(on, sorter.pairs(on.words(0), on.words(1)).count(Count::gpu(&on.buffers[2], 0)))
    })
}
