//! Tests the sampler's options for a whole decoding step: strides, plain settings, seeds and log-probabilities.

use upsweep_testkit::{Gpu, Number, Rng, both_paths, portable, run_on_garbage, split_mix};
use upsweep_top_k::{Bf16, Count, F16, Logit, NO_TOKEN, Sampler, Sampling, Seed, Slice};

use crate::sampling::{SETTINGS, draw, logits, with_each_kernel};

/// Returns `log_softmax(row)[token]`, in which NaNs count as -inf, and infinities share all the probability.
fn log_probability<T: Number>(row: &[T], token: u32) -> f64 {
    let Some(drawn) = row.get(token as usize) else { return f64::NEG_INFINITY };
    let row = Vec::from_iter(row.iter().map(|it| it.to_f64()).filter(|it| !it.is_nan()));
    let best = row.iter().copied().fold(f64::NEG_INFINITY, f64::max);
    let gap = |logit: f64| if logit == best { 0.0 } else { logit - best };
    gap(drawn.to_f64()) - row.iter().map(|&it| gap(it).exp()).sum::<f64>().ln()
}

/// Draws from rows that lie among logits of +inf, which would win any draw that saw them.
fn check_strided<T: Logit + Number>(gpu: &Gpu, length: usize, [before, after]: [usize; 2]) {
    let rng = &mut Rng::with_seed(length as u64);
    let (inf, stride) = (T::from_f64(f64::INFINITY), before + length + after);
    let settings = [&[Sampling { temperature: 0.0, ..SETTINGS[0] }], &SETTINGS[..]].concat();
    let mut rows = Vec::from_iter(settings.iter().map(|_| logits::<T>(rng, length)));
    rows[1].iter_mut().step_by(length.div_ceil(3)).for_each(|it| *it = inf);
    rows[2].iter_mut().for_each(|it| *it = T::from_f64(it.to_f64() * 30.0 + 1000.0));
    rows[3].fill(T::from_f64(f64::NAN));
    let padded = |row: &Vec<T>| [&vec![inf; before][..], row, &vec![inf; after]].concat();
    let all = Vec::from_iter(rows.iter().flat_map(padded));
    // The count cuts the last row but one, and leaves the last one empty.
    let live = length.div_ceil(2);
    rows[6][live..].fill(T::from_f64(f64::NEG_INFINITY));
    rows[7].fill(T::from_f64(f64::NEG_INFINITY));
    let randoms = Vec::from_iter(rows.iter().map(|_| rng.u32(..)));

    let (input, words) = (gpu.guarded(&all[..all.len() - after]), gpu.guarded(&randoms));
    let (tokens, results) = (gpu.guarded(&[77u32; 8]), gpu.guarded(&[77f32; 8]));
    let count = gpu.guarded(&[(6 * stride + before + live) as u32]);
    let sampler = Sampler::<T>::new(&gpu.context).unwrap();
    let sample = sampler.sample(input.slice(), &settings[..], words.slice(), tokens.slice());
    let sample = sample.rows(length).row_stride(stride).row_offset(before).count(count.count());
    run_on_garbage!(gpu, sample.log_probabilities(results.slice())).unwrap();

    assert_eq!([3, 7].map(|row| tokens.read()[row]), [NO_TOKEN; 2]);
    for (at, (token, result)) in tokens.read().into_iter().zip(results.read()).enumerate() {
        let what = format!("{gpu}: row {at} of {length} gave {token} and {result}");
        assert_eq!([token], draw(gpu, &rows[at], &[(settings[at], randoms[at])])[..], "{what}");
        let (result, exact) = (f64::from(result), log_probability(&rows[at], token));
        let is_close = (result - exact).abs() <= 1e-6 * exact.abs() + 1e-15;
        assert!(result == exact || exact.is_finite() && is_close, "{what}, not {exact}");
    }
}

#[test]
fn strided_rows_draw_as_they_do_alone_and_give_their_log_probabilities() {
    for gpu in both_paths() {
        for gpu in &with_each_kernel(gpu) {
            check_strided::<f32>(gpu, 1999, [0, 49]);
        }
        for (length, padding) in [(1, [0, 0]), (61, [122, 0]), (4097, [1, 1]), (20_001, [3, 0])] {
            check_strided::<f32>(gpu, length, padding);
        }
    }
    for length in [61, 5001, 20_001] {
        check_strided::<Bf16>(both_paths()[0], length, [1, 1]);
    }
    check_strided::<F16>(both_paths()[1], 61, [122, 0]);
}

#[test]
fn the_longest_row_has_an_accurate_log_probability() {
    let (gpu, row) = (portable(), logits::<f32>(&mut Rng::with_seed(5), 1 << 20));
    let (input, token, result) = (gpu.guarded(&row), gpu.guarded(&[77u32]), gpu.guarded(&[77f32]));
    let sampler = Sampler::<f32>::new(&gpu.context).unwrap();
    let sample = sampler.sample(input.slice(), SETTINGS[0], Seed::fixed(1), token.slice());
    run_on_garbage!(gpu, sample.log_probabilities(result.slice())).unwrap();
    let error = f64::from(result.read()[0]) - log_probability(&row, token.read()[0]);
    assert!(error.abs() < 4e-6, "{error}");
}

/// The number of equally likely tokens in the tests of seeds. A token is then the top byte of its random number.
const TOKENS: usize = 256;

/// Returns the tokens of the rows that share `seed` in one run, as the documentation of `Seed` defines them.
fn documented(seed: &mut u64, rows: usize) -> Vec<u32> {
    let mut of_run = split_mix(seed);
    (0..rows).map(|_| (split_mix(&mut of_run) >> 56) as u32).collect()
}

/// Makes one plan, and returns the tokens of its first, its second and its fourth run. The last two runs share a
/// submission.
fn runs(gpu: &Gpu, seed: Seed<'_>, rows: usize) -> [Vec<u32>; 3] {
    let (logits, tokens) =
        (gpu.guarded(&vec![0f32; rows * TOKENS]), gpu.guarded(&vec![777u32; rows]));
    let sampler = Sampler::<f32>::new(&gpu.context).unwrap();
    let sample = sampler.sample(logits.slice(), Sampling::default(), seed, tokens.slice());
    let plan = sample.rows(TOKENS).plan().unwrap();
    [1, 1, 2].map(|times| {
        gpu.run_all(&vec![&plan; times]);
        tokens.read()
    })
}

#[test]
fn a_shared_seed_advances_with_every_run_as_documented() {
    // This is the first output of the generator's reference implementation.
    assert_eq!(split_mix(&mut 1_234_567), 6_457_827_717_110_365_317);
    for (gpu, (rows, first)) in
        both_paths().into_iter().cycle().zip([(1, 0), (256, u64::MAX), (257, 1), (600, 2)])
    {
        let mut seed = first;
        let [one, two, _, four] = [(); 4].map(|()| documented(&mut seed, rows));
        let (expected, on_gpu) = ([one, two, four], gpu.guarded(&[first]));
        assert_eq!(runs(gpu, Seed::fixed(first), rows), expected, "{gpu}: {rows}");
        assert_eq!(runs(gpu, Seed::gpu(on_gpu.slice()), rows), expected, "{gpu}: {rows}");
        assert_eq!(on_gpu.read(), [seed]);
    }
}

#[test]
fn a_row_with_its_own_seed_draws_as_it_does_alone() {
    let (gpu, mut seeds) = (portable(), Vec::from_iter(0..301u64));
    let on_gpu = gpu.guarded(&seeds);
    let [one, two, _, four] =
        [(); 4].map(|()| Vec::from_iter(seeds[..300].iter_mut().flat_map(|it| documented(it, 1))));
    let drawn = runs(gpu, Seed::gpu(on_gpu.slice()), 300);
    assert_eq!((drawn.clone(), on_gpu.read()), ([one, two, four], seeds));
    // Consecutive seeds and runs agree on a token no more often than chance has it, which is 1 in 256.
    let all = drawn.concat();
    for lag in [1, 299, 300, 301] {
        assert!(all.iter().zip(&all[lag..]).filter(|(a, b)| a == b).count() < 12, "{lag}");
    }
}

#[test]
fn a_count_in_rows_counts_strides_and_reaches_both_outputs() {
    let gpu = upsweep_top_k::Gpu::open_blocking().unwrap();
    let (logits, batch) =
        (gpu.upload(&[9f32, 0.0, 0.0].repeat(4)).unwrap(), gpu.upload(&[3u32]).unwrap());
    let (tokens, results) = (gpu.with_capacity(4).unwrap(), gpu.with_capacity(4).unwrap());
    let (sampler, greedy) =
        (Sampler::<f32>::new(&gpu).unwrap(), Sampling { top_k: 1, ..SETTINGS[0] });
    let sample =
        sampler.sample(&logits, greedy, Seed::fixed(0), &tokens).log_probabilities(&results);
    gpu.run(&sample.rows(2).row_stride(3).row_offset(1).count(Count::rows(&batch)).plan().unwrap());
    assert_eq!(gpu.read_blocking(&tokens).unwrap(), [0; 3]);
    let probabilities =
        gpu.read_blocking(&results).unwrap().into_iter().map(|it| (1e5 * it.exp()).round());
    assert_eq!(Vec::from_iter(probabilities), [5e4; 3]);
}

#[test]
fn an_empty_batch_takes_every_option() {
    let gpu = portable();
    let buffers = [0; 3].map(|_| gpu.blank(4, Gpu::USAGE));
    let [logits, tokens, results] = buffers.each_ref().map(|it| Slice::new(it, 0));
    let sampler = Sampler::<f32>::new(&gpu.context).unwrap();
    let sample = sampler.sample(logits, &SETTINGS[..0], Seed::fixed(0), tokens);
    run_on_garbage!(gpu, sample.rows(5).row_stride(7).log_probabilities(results)).unwrap();
}
