//! The checks. Each runs one primitive on fixed inputs, and compares the result with a few lines of CPU code. To
//! check a new primitive, write such a function and list it in [`all`].

use std::collections::HashMap;
use std::fmt::Debug;

use bytemuck::cast_slice;
use upsweep_bvh::{Bvh, Node, Primitives};
use upsweep_bvh_stats::{BinaryNode, Format, Inspector};
use upsweep_group::{Column, Grouper};
use upsweep_histogram::{Binner, Bins};
use upsweep_kernels::internal::RoundTrip;
use upsweep_kernels::{Error, Plan, Sequence, Slice};
use upsweep_radix_sort::internal::SampledRoute;
use upsweep_radix_sort::{Key, Sorter};
use upsweep_scan::{Compactor, Op, Scanner};
use upsweep_scatter_nd::{Reduction, Scatterer};
use upsweep_search::{Merger, Searcher};
use upsweep_top_k::TopK;
use upsweep_transform::Transformer;

use crate::{Context, Failure, wgpu};

/// The length of the inputs. It gives every kernel many full tiles and a partial one.
const LEN: usize = 200_003;

/// Runs the checks one after another, and returns each one's name and result.
pub(crate) async fn all(
    context: &Context,
    queue: &wgpu::Queue,
) -> Vec<(&'static str, Result<(), Failure>)> {
    vec![
        ("scan", scan(context, queue).await),
        ("select and reduce by key", select_and_reduce_by_key(context, queue).await),
        ("sort", sort(context, queue).await),
        ("sort by sampled buckets", sampled_sorts(context, queue).await),
        ("top-k", top_k(context, queue).await),
        ("histogram", histogram(context, queue).await),
        ("search and merge", search(context, queue).await),
        ("group", group(context, queue).await),
        ("transform", transform(context, queue).await),
        ("scatter", scatter(context, queue).await),
        ("BVH", bvh(context, queue).await),
        ("BVH statistics", bvh_stats(context, queue).await),
    ]
}

/// Checks a scan that is not in place, because only that kind uses look-back between workgroups.
async fn scan(context: &Context, queue: &wgpu::Queue) -> Result<(), Failure> {
    let input = words();
    let scanner = Scanner::<u32>::new(context, Op::Sum)?;
    let sums = output_of(context, queue, &input, |_, input, output| {
        scanner.inclusive(input).output(output).plan()
    })
    .await?;
    let mut sum = 0u32;
    let expected = input.iter().map(|&word| {
        sum = sum.wrapping_add(word);
        sum
    });
    compare("sum", &sums, expected)
}

/// Checks select and reduce by key, which run the scan's kernel with other tile sizes.
async fn select_and_reduce_by_key(context: &Context, queue: &wgpu::Queue) -> Result<(), Failure> {
    let keys: Vec<u32> = words().iter().map(|word| u32::from(word % 9 == 0)).collect();
    let (scanner, compactor) =
        (Scanner::<u32>::new(context, Op::Sum)?, Compactor::<u32>::new(context)?);
    let indices = output_of(context, queue, &keys, |call, keys, output| {
        let count = call.zeros("count", 4)?;
        compactor.indices(keys, output, Slice::new(&count, 1)).plan()
    })
    .await?;
    compare("index", &indices, (0..LEN as u32).filter(|&at| keys[at as usize] != 0))?;
    let sums = output_of(context, queue, &keys, |call, input, output| {
        let (unique, count) = (call.upload("unique", cast_slice(&keys))?, call.zeros("count", 4)?);
        let (unique, count) = (Slice::new(&unique, LEN), Slice::new(&count, 1));
        scanner.reduce(input, output).by_key::<u32>(input, unique, count).plan()
    })
    .await?;
    compare("sum", &sums, keys.chunk_by(u32::eq).map(|run| run.iter().sum()))
}

/// Uploads `input`, runs the plan that `plan` makes, and returns the output. `plan` receives the input and an
/// output that starts as a copy of it.
async fn output_of(
    context: &Context,
    queue: &wgpu::Queue,
    input: &[u32],
    plan: impl Fn(&mut RoundTrip<'_>, Slice<'_>, Slice<'_>) -> Result<Plan, Error>,
) -> Result<Vec<u32>, Error> {
    let read = RoundTrip::run(context, queue, |call| {
        let bytes = cast_slice(input);
        let (input, output) =
            (call.upload("input", bytes)?, call.upload_and_read_back("output", bytes)?);
        plan(call, Slice::new(&input, LEN), Slice::new(&output, LEN))
    });
    Ok(read.await?.vector(0))
}

/// Checks a stable sort of pairs, on the routes that the device takes at this length.
async fn sort(context: &Context, queue: &wgpu::Queue) -> Result<(), Failure> {
    let sorter = Sorter::<u32, u32>::new(context)?;
    // Both masks let every byte vary and make keys repeat, which tests stability. The first keys take a radix pass
    // for every digit. The second have a uniformly distributed top digit, so they can take a bucket route.
    for mask in [0x830f_f0c3, 0xff01_80c3] {
        sort_pairs(&sorter, queue, words().iter().map(|word| word & mask).collect()).await?;
    }
    Ok(())
}

/// Forces the routes that this device would take for millions of keys. One key in sixteen falls into a single
/// bucket, which makes that bucket larger than a workgroup's tile.
async fn sampled_sorts(context: &Context, queue: &wgpu::Queue) -> Result<(), Failure> {
    let lumped = |&word: &u32| if word % 16 == 0 { 0x5555_0000 | word >> 20 } else { word };
    let keys: Vec<u32> = words().iter().map(lumped).collect();
    if SampledRoute::are_offered(context) {
        let wide_keys = keys.iter().map(|&key| u64::from(key) << 16).collect();
        sort_on_route(SampledRoute::TopBits, context, queue, keys).await?;
        sort_on_route::<u64>(SampledRoute::Cdf, context, queue, wide_keys).await?;
    }
    Ok(())
}

/// Sorts `keys` on `route` both with values and without, since those take different kernels.
async fn sort_on_route<K: Key + Ord + Debug>(
    route: SampledRoute,
    context: &Context,
    queue: &wgpu::Queue,
    mut keys: Vec<K>,
) -> Result<(), Failure> {
    let (sorter, mut expected) = (Sorter::new(route.forced_in(context))?, keys.clone());
    sort_pairs(&sorter, queue, keys.clone()).await?;
    sorter.sort_slice(queue, &mut keys).await?;
    expected.sort_unstable();
    compare("key", &keys, expected)
}

/// Sorts `keys` with their indices as values, and compares the pairs with a stable sort on the CPU.
async fn sort_pairs<K: Key + Ord + Debug>(
    sorter: &Sorter<K, u32>,
    queue: &wgpu::Queue,
    mut keys: Vec<K>,
) -> Result<(), Failure> {
    let mut values: Vec<u32> = (0..LEN as u32).collect();
    let mut expected: Vec<_> = keys.iter().copied().zip(0..).collect();
    expected.sort_by_key(|&(key, _)| key);
    sorter.sort_pairs_slice(queue, &mut keys, &mut values).await?;
    compare("pair", &keys.into_iter().zip(values).collect::<Vec<_>>(), expected)
}

/// Checks top-k on keys that repeat, which tests how ties are ordered.
async fn top_k(context: &Context, queue: &wgpu::Queue) -> Result<(), Failure> {
    const K: usize = 100;
    let (keys, top_k) =
        (Vec::from_iter(words().iter().map(|word| word & 0xff00_0107)), TopK::<u32>::new(context)?);
    let indices = output_of(context, queue, &keys, |call, keys, output| {
        let values = call.zeros("values", 4 * K as u64)?;
        top_k.smallest(keys, K, Slice::new(&values, K), output).plan()
    })
    .await?;
    let mut order: Vec<u32> = (0..LEN as u32).collect();
    order.sort_by_key(|&index| keys[index as usize]);
    compare("index", &indices[..K], order)
}

async fn histogram(context: &Context, queue: &wgpu::Queue) -> Result<(), Failure> {
    const BINS: u32 = 100;
    let (values, binner) =
        (Vec::from_iter(words().iter().map(|word| word % BINS)), Binner::<u32>::new(context)?);
    let counts = output_of(context, queue, &values, |_, values, counts| {
        binner.histogram(values, Bins::ByValue(BINS), counts).plan()
    })
    .await?;
    let mut expected = [0; BINS as usize];
    values.iter().for_each(|&value| expected[value as usize] += 1);
    compare("count", &counts[..BINS as usize], expected)
}

async fn search(context: &Context, queue: &wgpu::Queue) -> Result<(), Failure> {
    let (mut keys, half) = (words(), LEN as u32 / 2);
    keys.sort_unstable();
    let (searcher, merger) = (Searcher::<u32>::new(context)?, Merger::<u32>::new(context)?);
    let places = output_of(context, queue, &keys, |_, keys, places| {
        searcher.lower_bounds(keys, keys, places).plan()
    })
    .await?;
    // No two keys are equal, so each key's lower bound is its own index.
    compare("place", &places, 0..)?;
    let merged = output_of(context, queue, &keys, |_, keys, output| {
        merger.keys(keys, keys, output).count(half).b_count(half).plan()
    })
    .await?;
    compare("key", &merged, keys[..half as usize].iter().flat_map(|&key| [key; 2]))
}

/// Checks the hash table and the counters, which joins and totals use too. Most keys occur a few times, far apart.
async fn group(context: &Context, queue: &wgpu::Queue) -> Result<(), Failure> {
    let keys = Vec::from_iter(words().iter().map(|word| word % 50_000));
    let (mut numbers, mut expected) = (HashMap::new(), Vec::new());
    for key in &keys {
        let id = *numbers.entry(key).or_insert(expected.len());
        expected.resize(numbers.len(), 0);
        expected[id] += 1;
    }
    let grouper = Grouper::new(context)?;
    let sizes = output_of(context, queue, &keys, |call, keys, sizes| {
        let (ids, groups) = (call.zeros("ids", 4 * LEN as u64)?, call.zeros("groups", 4)?);
        let (ids, groups) = (Slice::new(&ids, LEN), Slice::new(&groups, 1));
        grouper.group(Column::new::<u32>(keys), ids, groups).sizes(sizes).plan()
    })
    .await?;
    compare("size", &sizes, expected)
}

/// Checks a transform of records, whose words pass through workgroup memory on their way in and out.
async fn transform(context: &Context, queue: &wgpu::Queue) -> Result<(), Failure> {
    let input = words();
    let wgsl = "fn transform(x: vec3u, index: u32) -> vec3u { return x.zxy ^ vec3u(index); }";
    let rotate = Transformer::<[u32; 3], [u32; 3]>::new(context, wgsl)?;
    let rotated = output_of(context, queue, &input, |_, input, output| {
        let [input, output] = [input, output].map(|it| Slice::new(it.buffer(), LEN / 3));
        rotate.transform(input, output).plan()
    })
    .await?;
    let records = input.chunks_exact(3).zip(0..);
    compare(
        "word",
        &rotated,
        records.flat_map(|(x, index)| [x[2] ^ index, x[0] ^ index, x[1] ^ index]),
    )
}

/// Checks a float sum. The updates are small whole numbers, whose sums are exact in any order.
async fn scatter(context: &Context, queue: &wgpu::Queue) -> Result<(), Failure> {
    const CELLS: usize = 5000;
    let indices: Vec<i32> = words().iter().map(|&word| (word as usize % CELLS) as i32).collect();
    let updates: Vec<f32> = words().iter().map(|word| (word >> 28) as f32).collect();
    let (mut data, mut expected) = (vec![1.0; CELLS], vec![1.0; CELLS]);
    for (&index, update) in indices.iter().zip(&updates) {
        expected[index as usize] += update;
    }
    let (indices, updates) = ((&indices[..], &[LEN, 1][..]), (&updates[..], &[LEN][..]));
    let scatterer = Scatterer::<f32>::new(context)?;
    scatterer.scatter_slice(queue, (&mut data, &[CELLS]), indices, updates, Reduction::Add).await?;
    compare("cell", &data, expected)
}

/// Checks a build, a refit and a walk: in a tree over distinct points, each point must be its own nearest neighbour.
async fn bvh(context: &Context, queue: &wgpu::Queue) -> Result<(), Failure> {
    const POINTS: usize = 10_007;
    let coordinates: Vec<u32> = words().iter().map(|&word| (word as f32).to_bits()).collect();
    let bvh = Bvh::new(context)?;
    let nearest = output_of(context, queue, &coordinates, |_, coordinates, output| {
        let points = Slice::new(coordinates.buffer(), POINTS);
        let mut steps = Sequence::new(context);
        let nodes = steps.array::<Node>(2 * POINTS);
        steps.add(bvh.build(Primitives::points(points), &nodes))?;
        steps.add(bvh.refit(Primitives::points(points), &nodes))?;
        steps.add(bvh.nearest(&nodes, points, 1, output))?;
        steps.plan()
    })
    .await?;
    compare("neighbour", &nearest[..POINTS], 0..)
}

/// Checks the figures of a full binary tree of unit cubes, stored in heap order.
async fn bvh_stats(context: &Context, queue: &wgpu::Queue) -> Result<(), Failure> {
    const LEAVES: u32 = 4096;
    const INNER: u32 = LEAVES - 1;
    let node = |first, count| BinaryNode { lower: [0.0; 3], upper: [1.0; 3], first, count };
    let inner = (0..INNER).map(|index| node(2 * index + 1, 0));
    let tree: Vec<_> = inner.chain((0..LEAVES).map(|index| node(3 * index, 3))).collect();
    let report = Inspector::new(context)?.inspect_slice(queue, Format::binary(), &tree).await?;
    let figures = [
        ("faults", report.faults.len() as f64, 0),
        ("inner nodes", report.inner_nodes as f64, INNER),
        ("leaves", report.leaves as f64, LEAVES),
        ("primitives", report.leaf_items as f64, 3 * LEAVES),
        ("SAH cost", report.sah_total().round(), INNER + LEAVES),
    ];
    let actual = figures.map(|(name, actual, _)| (name, actual));
    compare("figure", &actual, figures.map(|(name, _, expected)| (name, expected.into())))
}

/// Returns [`LEN`] distinct pseudo-random words, from Marsaglia's xorshift generator.
fn words() -> Vec<u32> {
    let next = |&state: &u32| {
        let state = state ^ (state << 13);
        let state = state ^ (state >> 17);
        Some(state ^ (state << 5))
    };
    std::iter::successors(Some(0x9e37_79b9), next).take(LEN).collect()
}

/// Fails at the first element of `actual` that differs from `expected`, as far as both go. `what` names an element
/// in the message.
fn compare<T: PartialEq + Debug>(
    what: &str,
    actual: &[T],
    expected: impl IntoIterator<Item = T>,
) -> Result<(), Failure> {
    let mut pairs = actual.iter().zip(expected).enumerate();
    pairs.find(|(_, (actual, expected))| *actual != expected).map_or(
        Ok(()),
        |(at, (got, wanted))| {
            Err(Failure::WrongResult(format!(
                "{what} {at} of {} is {got:?}, not {wanted:?}",
                actual.len()
            )))
        },
    )
}

#[test]
fn a_wrong_result_names_its_first_difference() {
    let failure = compare("sum", &[1, 2, 4, 9], [1, 2, 3, 4]).unwrap_err();
    assert_eq!(failure.to_string(), "wrong result: sum 2 of 4 is 4, not 3");
}
