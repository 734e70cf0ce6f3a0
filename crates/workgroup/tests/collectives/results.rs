//! Tests the results of the collectives. Each kernel handles several tiles in a loop, which also tests that a
//! collective can be called again without a barrier in between.

use upsweep_kernels::internal::{Class, StandIn};
use upsweep_testkit::{Gpu, Maybe, Ordered, assert_same, portable, prefixes, random_words, tuned};
use upsweep_workgroup::{Collectives, Operator};

const TILES: usize = 3;
/// The word that fills the output beforehand, to show which words a kernel has written.
const UNWRITTEN: u32 = 0xdead_beef;

/// Returns combinations of a device, a number of threads and a number of items. They cover both paths, a workgroup
/// that is too small for subgroups, and emulated subgroups of 64 lanes.
fn shapes() -> [(Gpu, usize, usize); 5] {
    let wide = tuned().with_class(Class::Amd, Some(StandIn { lanes: 64, is_broken: false }));
    let [portable, tuned] = [portable(), tuned()].map(Gpu::clone);
    [
        (portable.clone(), 48, 1),
        (portable, 112, 3),
        (tuned.clone(), 16, 5),
        (tuned, 256, 2),
        (wide, 128, 2),
    ]
}

/// Runs one workgroup, and returns the buffer `output`, which is twice as long as [`TILES`] tiles.
///
/// `wgsl` holds the kernel's declarations, and the body of its loop over the tiles. In the body, `first` is the
/// tile's first index and `len` is how much of the input is left. The load `words` and the store `results` are added
/// to `collectives`.
fn run(
    gpu: &Gpu,
    collectives: Collectives,
    threads: usize,
    items: usize,
    wgsl: [&str; 2],
    input: &[u32],
) -> Vec<u32> {
    let [declarations, body] = wgsl;
    let kernel = format!(
        "@group(0) @binding(0) var<storage> input: array<u32>;
        @group(0) @binding(1) var<storage, read_write> output: array<u32>;
        const TILE = {threads}u * {items}u;
        {declarations}
        @compute @workgroup_size({threads})
        fn main(builtins: UpsBuiltins) {{
            ups_enter(builtins);
            for (var first = 0u; first < {TILES}u * TILE; first += TILE) {{
                let len = arrayLength(&input) - min(first, arrayLength(&input));
                {body}
            }}
        }}"
    );
    let collectives = collectives.load("words", "u32", items as u32, "input[index]").store(
        "results",
        "u32",
        items as u32,
        "output[index] = value // A trailing comment must do no harm.",
    );
    let (input, output) =
        (gpu.buffer(input), gpu.buffer(&vec![UNWRITTEN; 2 * TILES * threads * items]));
    let kernel =
        gpu.kernel(&collectives.shader(&kernel).unwrap(), "main", &[(0, &input), (1, &output)]);
    gpu.submit(|encoder| kernel.record_in(&mut encoder.begin_compute_pass(&Default::default()), 1));
    gpu.read(&output)
}

/// Asserts that `output` starts with `expected`, and that the rest of it is unwritten.
#[track_caller]
fn check(output: &[u32], mut expected: Vec<u32>, what: impl std::fmt::Display) {
    expected.resize(output.len(), UNWRITTEN);
    assert_same(output, &expected, what);
}

#[test]
fn a_blocked_load_and_a_striped_store_transpose_and_stop_at_the_end() {
    for (gpu, threads, items) in shapes() {
        let tile = threads * items;
        // The last tile is empty.
        let input = random_words(1, 2 * tile - 5);
        let body = "results_striped(first, TILE - 2, words_blocked(first, len, 7));
            results_blocked(3 * TILE + first, len, words_striped(first, len, 8));";
        let output = run(
            &gpu,
            Collectives::new(&gpu.context, threads as u32),
            threads,
            items,
            ["", body],
            &input,
        );
        let mut expected = vec![UNWRITTEN; output.len()];
        for (first, thread, i) in
            (0..TILES * tile).map(|n| (n / tile * tile, n % tile / items, n % items))
        {
            let (blocked, striped) = (first + thread * items + i, first + i * threads + thread);
            if striped - first < tile - 2 {
                expected[striped] = *input.get(blocked).unwrap_or(&7);
            }
            if blocked < input.len() {
                expected[3 * tile + blocked] = *input.get(striped).unwrap_or(&8);
            }
        }
        check(&output, expected, format!("{gpu}, {threads}x{items}"));
    }
}

#[test]
fn scans_and_reductions_keep_the_order_of_operands_and_carry_between_tiles() {
    // The operator composes affine maps, which is associative but not commutative.
    let declarations = "struct Map { scale: u32, shift: array<i32, 1> }
        fn then(f: Map, g: Map) -> Map { return Map(f.scale * g.scale, array(f.shift[0] * i32(g.scale) + g.shift[0])); }
        fn map(word: u32) -> Map { return Map(word | 1, array(i32(word >> 3))); }
        var<private> before: Map = Map(3, array(5));";
    let then = |f: [u32; 2], g: [u32; 2]| {
        [f[0].wrapping_mul(g[0]), f[1].wrapping_mul(g[0]).wrapping_add(g[1])]
    };
    for (gpu, threads, items) in shapes() {
        let (tile, operator) =
            (threads * items, Operator::new("Map", "Map(1, array(0))", "then(a, b)"));
        let collectives = Collectives::new(&gpu.context, threads as u32)
            .load("maps", "Map", items as u32, "map(input[index])")
            .scan("chain", operator.clone(), items as u32)
            .reduce("whole", operator, items as u32)
            .scan("sums", Operator::sum("u32"), items as u32);
        let body = format!(
            "let maps = maps_blocked(first, len, Map());
            let chain = chain_inclusive(maps, before);
            before = chain.total;
            var own = sums_exclusive(words_blocked(first, len, 0), 9).items;
            results_blocked(first, len, own);
            let whole = whole_total(maps);
            for (var i = 0; i < {items}; i++) {{ own[i] = u32(chain.items[i].shift[0] ^ whole.shift[0]); }}
            results_blocked(3 * TILE + first, len, own);"
        );
        let input = random_words(2, TILES * tile);
        let output = run(&gpu, collectives, threads, items, [declarations, &body], &input);
        let sums = input
            .chunks(tile)
            .flat_map(|words| prefixes(words, 9, u32::wrapping_add).into_iter().take(tile));
        let maps: Vec<_> = input.iter().map(|word| [word | 1, word >> 3]).collect();
        let wholes: Vec<_> =
            maps.chunks(tile).map(|maps| prefixes(maps, [1, 0], then)[tile]).collect();
        let chain = prefixes(&maps, [3, 5], then);
        let mixed = (0..input.len()).map(|index| chain[index + 1][1] ^ wholes[index / tile][1]);
        check(&output, sums.chain(mixed).collect(), format!("{gpu}, {threads}x{items}"));
    }
}

#[test]
fn a_scan_of_vec3_keeps_every_component() {
    for (gpu, threads, items) in shapes().into_iter().skip(1) {
        let tile = threads * items;
        let collectives = Collectives::new(&gpu.context, threads as u32)
            .load("points", "vec3u", items as u32, "input[index] * vec3(1, 2, 3)")
            .scan("sums", Operator::new("vec3u", "vec3u()", "a + b"), items as u32)
            .store("dots", "vec3u", items as u32, "output[index] = dot(value, vec3(1, 10, 100))");
        let body = "let points = points_blocked(first, len, vec3u());
            dots_blocked(first, len, sums_inclusive(points, vec3u()).items);";
        let input = random_words(5, TILES * tile);
        let output = run(&gpu, collectives, threads, items, ["", body], &input);
        let sums =
            input.chunks(tile).flat_map(|words| prefixes(words, 0, u32::wrapping_add).split_off(1));
        check(&output, sums.map(|sum| sum.wrapping_mul(321)).collect(), format!("{gpu}, {tile}"));
    }
}

#[test]
fn ranks_are_stable_and_histograms_add_up() {
    for ((gpu, threads, items), bits) in shapes().into_iter().zip([8, 1, 3, 8, 5]) {
        let tile = threads * items;
        let collectives = Collectives::new(&gpu.context, threads as u32)
            .rank("digits", bits, items as u32)
            .histogram("seen", 300, items as u32);
        let body = format!(
            "let own = words_blocked(first, len, 0);
            results_blocked(first, len, digits_ranks(own));
            if first < 2 * TILE {{ seen_clear(); }}
            seen_add(own);
            for (var bin = ups_thread; bin < TILE; bin += {threads}) {{ output[3 * TILE + bin] = seen_count(bin); }}"
        );
        let input: Vec<_> =
            random_words(3, TILES * tile).iter().map(|word| word % (1 << (word % 10))).collect();
        let output = run(&gpu, collectives, threads, items, ["", &body], &input);
        let ranks = input.chunks(tile).flat_map(|words| {
            let order = move |index: usize| (words[index] % (1 << bits), index);
            (0..tile)
                .map(move |own| (0..tile).filter(|&other| order(other) < order(own)).count() as u32)
        });
        let count =
            |bin| input[tile..].iter().filter(|&&word| word == bin && bin < 300).count() as u32;
        check(
            &output,
            ranks.chain((0..tile as u32).map(count)).collect(),
            format!("{gpu}, {bits} bits"),
        );
    }
}

#[test]
fn sorts_are_stable_in_both_directions_and_leave_the_rest_of_a_tile() {
    type Compare = fn(&u32, &u32) -> std::cmp::Ordering;
    const NUMERIC: Ordered = Ordered { descending: false, numeric: true };
    let keys: [(_, _, Compare); 4] = [
        ("f32", false, |a, b| NUMERIC.compare(f32::from_bits(*a), f32::from_bits(*b))),
        ("f32", true, |a, b| f32::from_bits(*a).total_cmp(&f32::from_bits(*b))),
        ("i32", false, |a, b| (*a as i32).cmp(&(*b as i32))),
        ("u32", false, u32::cmp),
    ];
    assert!(shapes().len() >= keys.len());
    for ((gpu, threads, items), (key, has_total_order, compare)) in
        shapes().into_iter().zip(keys.into_iter().cycle())
    {
        let tile = threads * items;
        let collectives = Collectives::new(&gpu.context, threads as u32)
            .load("keys", key, items as u32, &format!("bitcast<{key}>(input[index])"))
            .load("tags", "vec3u", items as u32, "vec3(1, 2, index)")
            .store("bits", key, items as u32, "output[index] = bitcast<u32>(value)")
            .store(
                "origins",
                "vec3u",
                items as u32,
                "output[index] = value.z * (value.y - value.x)",
            )
            .when(has_total_order, Collectives::total_order)
            .sort("plain", key, items as u32)
            .sort_pairs("tagged", key, "vec3u", items as u32);
        // `live` is 0 in the first tile, 13 in the second, and more than the whole of the third.
        let body = "let keys = keys_blocked(first, len, 0);
            let live = select(len, first / TILE * 13, first < 2 * TILE) + first / TILE / 2;
            bits_blocked(first, len, plain_ascending(keys, live));
            let pairs = tagged_descending(keys, tags_blocked(first, len, vec3u()), live);
            origins_blocked(3 * TILE + first, len, pairs.values);";
        // The keys have many duplicates. Read as floats, they include both zeros, infinities and NaNs.
        let input: Vec<_> = random_words(4, TILES * tile)
            .iter()
            .map(|word| (word & 0x8040_0001) | ((word & 4) / 4 * 0x7f80_0000))
            .collect();
        let output = run(&gpu, collectives, threads, items, ["", body], &input);
        let (mut sorted, mut origins) = (input.clone(), Vec::from_iter(0..input.len() as u32));
        for live in [tile..tile + 13, 2 * tile..3 * tile] {
            sorted[live.clone()].sort_by(compare);
            origins[live].sort_by(|&a, &b| compare(&input[b as usize], &input[a as usize]));
        }
        check(&output, [sorted, origins].concat(), format!("{gpu}, {threads}x{items} of {key}"));
    }
}

#[test]
fn a_histogram_of_no_tiles_is_all_zeros() {
    for (gpu, threads, _) in shapes() {
        let collectives = Collectives::new(&gpu.context, threads as u32).histogram("seen", 300, 1);
        let body = "seen_add(array(299 - ups_thread));
            seen_clear();
            output[first + ups_thread] = seen_count(299 - ups_thread) + 0 * len;";
        let output = run(&gpu, collectives, threads, 1, ["", body], &[0]);
        check(&output, vec![0; TILES * threads], format!("{gpu}, {threads} threads"));
    }
}
