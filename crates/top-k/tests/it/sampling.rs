//! Tests the sampler's draws against the exact distribution, computed in `f64` on the CPU.

use upsweep_testkit::{Gpu, Number, Ordered, Rng, both_paths, portable, run_on_garbage};
use upsweep_top_k::internal::TopKTuning;
use upsweep_top_k::{Bf16, F16, Logit, NO_TOKEN, Sampler, Sampling};

const PLAIN: Sampling = Sampling { temperature: 1.0, top_k: 0, top_p: 1.0, min_p: 0.0 };
pub(crate) const SETTINGS: [Sampling; 7] = [
    PLAIN,
    Sampling { temperature: 0.4, ..PLAIN },
    Sampling { top_k: 7, ..PLAIN },
    Sampling { top_p: 0.83, ..PLAIN },
    Sampling { temperature: 1.5, min_p: 0.21, ..PLAIN },
    Sampling { temperature: 2.5, top_k: 25, top_p: 0.71, min_p: 0.0 },
    Sampling { temperature: 0.9, top_k: 30, top_p: 0.97, min_p: 0.11 },
];

/// Returns the tokens that the filters keep, the likeliest first, with their probabilities.
fn exact<T: Number>(logits: &[T], sampling: Sampling) -> Vec<(usize, f64)> {
    let drawable = Vec::from_iter(
        (0..logits.len()).filter(|&token| logits[token].to_f64() > f64::NEG_INFINITY),
    );
    let order = Ordered { descending: true, numeric: true }.argsort(logits, &drawable);
    let ratio = |token: usize| {
        ((logits[token].to_f64() - logits[order[0]].to_f64()) / f64::from(sampling.temperature))
            .exp()
    };
    let most = if sampling.top_k == 0 { usize::MAX } else { sampling.top_k as usize };
    let mut kept: Vec<_> = order.iter().take(most).map(|&token| (token, ratio(token))).collect();
    let total = |kept: &[(usize, f64)]| kept.iter().map(|it| it.1).sum::<f64>();
    let (nucleus, mut before) = (f64::from(sampling.top_p) * total(&kept), 0.0);
    kept.retain(|&(_, ratio)| {
        before += ratio;
        before - ratio < nucleus && ratio >= sampling.min_p.into()
    });
    let total = total(&kept);
    kept.into_iter().map(|(token, ratio)| (token, ratio / total)).collect()
}

/// Draws a token from the same logits for each pair of settings and random number in `draws`.
pub(crate) fn draw<T: Logit>(gpu: &Gpu, logits: &[T], draws: &[(Sampling, u32)]) -> Vec<u32> {
    let (settings, randoms): (Vec<_>, Vec<_>) = draws.iter().copied().unzip();
    let (rows, settings, randoms) =
        (gpu.guarded(&logits.repeat(draws.len())), gpu.guarded(&settings), gpu.guarded(&randoms));
    let (tokens, sampler) =
        (gpu.guarded(&vec![77u32; draws.len()]), Sampler::<T>::new(&gpu.context).unwrap());
    run_on_garbage!(
        gpu,
        sampler
            .sample(rows.slice(), settings.slice(), randoms.slice(), tokens.slice())
            .rows(logits.len())
    )
    .unwrap();
    tokens.read()
}

/// Returns random logits, among which some tie, some are masked with -inf and some are NaN.
pub(crate) fn logits<T: Number>(rng: &mut Rng, len: usize) -> Vec<T> {
    let mut any = || match rng.u8(..12) {
        0 => f64::NEG_INFINITY,
        1 => f64::NAN.copysign(rng.f64() - 0.5),
        2..6 => f64::from(rng.i8(-3..=2)),
        _ => 7.0 * (rng.f64() - rng.f64()) - 2.0,
    };
    (0..len).map(|_| T::from_f64(any())).collect()
}

fn check_quantiles<T: Logit + Number>(gpu: &Gpu) {
    let rng = &mut Rng::with_seed(1);
    for len in [3, 61, 2049, 5000, 20_001] {
        let logits = logits::<T>(rng, len);
        let draws: Vec<_> = SETTINGS
            .iter()
            .flat_map(|&sampling| [0, !0, rng.u32(..), rng.u32(..)].map(|it| (sampling, it)))
            .collect();
        for (token, (sampling, random)) in draw(gpu, &logits, &draws).into_iter().zip(draws) {
            let (kept, wanted) = (exact(&logits, sampling), f64::from(random) / 2f64.powi(32));
            let rank = kept
                .iter()
                .position(|it| it.0 == token as usize)
                .unwrap_or_else(|| panic!("{gpu}, {sampling:?}: {token} of {len} is not kept"));
            let before: f64 = kept[..rank].iter().map(|it| it.1).sum();
            let own = before - 2e-6..before + kept[rank].1 + 2e-6;
            assert!(
                own.contains(&wanted),
                "{gpu}, {sampling:?}: {token} of {len} has {own:?}, not {wanted}"
            );
        }
    }
}

#[test]
fn the_token_lies_at_the_random_fraction_of_the_exact_distribution() {
    both_paths().into_iter().for_each(check_quantiles::<f32>);
    check_quantiles::<F16>(both_paths()[1]);
    check_quantiles::<Bf16>(both_paths()[0]);
}

/// Returns the device with three tunings, which send rows of over 1,024 logits through teams if they fit one, through a
/// workgroup each, and through buckets.
pub(crate) fn with_each_kernel(gpu: &Gpu) -> [Gpu; 3] {
    [(16, u32::MAX), (4, u32::MAX), (4, 0)].map(|(items, alone_up_to)| {
        gpu.with_tuning(|tuning: &mut TopKTuning| {
            tuning.pick_sorted.items = tuning.pick_sorted.items.min(items);
            tuning.sample_alone_up_to = alone_up_to;
        })
    })
}

fn check_kernels_agree<T: Logit + Number>(gpu: &Gpu) {
    let (rng, gpus) = (&mut Rng::with_seed(4), with_each_kernel(gpu));
    let extremes = [
        Sampling { temperature: 0.0, ..PLAIN },
        Sampling { temperature: 0.01, top_k: 900, ..PLAIN },
        Sampling { temperature: f32::INFINITY, top_k: 1000, top_p: 0.5, ..PLAIN },
    ];
    let settings = [&SETTINGS[..], &extremes].concat();
    for (kind, len) in (0..5).flat_map(|kind| [(kind, 1999), (kind, 9001)]) {
        let mut logits = logits::<T>(rng, len * settings.len());
        for (at, logit) in logits.iter_mut().enumerate() {
            *logit = match kind {
                0 => *logit,
                1 => T::from_f64(0f64.copysign(rng.f64() - 0.5)),
                2 => T::from_f64((at % len) as f64 / 300.0),
                3 if at % 701 == 0 => T::from_f64(f64::INFINITY),
                _ => T::from_f64(if at % len < 1500 { f64::NEG_INFINITY } else { rng.f64() }),
            };
        }
        // The count cuts the last row but one, and leaves the last one empty.
        let live = logits.len() - len - rng.usize(..len);
        let settings =
            Vec::from_iter(settings.iter().cycle().skip(kind * 3).take(settings.len()).copied());
        let randoms = Vec::from_iter(settings.iter().map(|_| rng.u32(..)));
        let [first, others @ ..] = gpus.each_ref().map(|gpu| {
            let (logits, settings, randoms) =
                (gpu.guarded(&logits), gpu.guarded(&settings), gpu.guarded(&randoms));
            let (tokens, count) = (gpu.guarded(&[77u32; 10]), gpu.guarded(&[live as u32]));
            let sampler = Sampler::<T>::new(&gpu.context).unwrap();
            let sample =
                sampler.sample(logits.slice(), settings.slice(), randoms.slice(), tokens.slice());
            run_on_garbage!(gpu, sample.rows(len).count(count.count())).unwrap();
            tokens.read()
        });
        assert_eq!(first.last(), Some(&NO_TOKEN));
        assert_eq!(others, [first.clone(), first], "{gpu}: kind {kind} of {len}");
    }
}

#[test]
fn every_kernel_draws_the_same_token() {
    both_paths().into_iter().for_each(check_kernels_agree::<f32>);
    check_kernels_agree::<Bf16>(both_paths()[0]);
}

#[test]
fn frequencies_pass_a_chi_squared_test() {
    const DRAWS: usize = 1500;
    let rng = &mut Rng::with_seed(2);
    let logits = logits::<f32>(rng, 40);
    for (gpu, sampling) in both_paths().into_iter().zip([SETTINGS[5], SETTINGS[6]]) {
        let tokens =
            draw(gpu, &logits, &Vec::from_iter((0..DRAWS).map(|_| (sampling, rng.u32(..)))));
        let kept = exact(&logits, sampling);
        let times = |token: usize| tokens.iter().filter(|&&it| it as usize == token).count();
        assert_eq!(kept.iter().map(|it| times(it.0)).sum::<usize>(), DRAWS);
        let deviation = |&(token, p): &(usize, f64)| {
            (times(token) as f64 - p * DRAWS as f64).powi(2) / (p * DRAWS as f64)
        };
        let (chi_squared, freedom) =
            (kept.iter().map(deviation).sum::<f64>(), kept.len() as f64 - 1.0);
        assert!(
            freedom > 1.0 && chi_squared < freedom + 4.0 * (2.0 * freedom).sqrt(),
            "{gpu}: {chi_squared} with {freedom}"
        );
    }
}

#[test]
fn extreme_settings_and_logits_give_their_stated_tokens() {
    let (inf, nan, max) = (f32::INFINITY, f32::NAN, f32::MAX);
    let only_best = [0.0, -0.0, -1.0, nan, 1e-40, 1e-20]
        .map(|temperature| Sampling { temperature, ..PLAIN })
        .into_iter()
        .chain([
            Sampling { top_k: 1, ..PLAIN },
            Sampling { top_p: 0.0, ..PLAIN },
            Sampling { top_p: -1.0, ..PLAIN },
            Sampling { min_p: 1.0, ..PLAIN },
            Sampling { min_p: inf, ..PLAIN },
        ]);
    let all = [
        Sampling { temperature: inf, ..PLAIN },
        Sampling { top_k: u32::MAX, top_p: nan, min_p: nan, ..PLAIN },
        Sampling { top_k: 4, top_p: 2.0, min_p: -1.0, ..PLAIN },
    ];
    let draws = Vec::from_iter(only_best.chain(all).map(|sampling| (sampling, !0)));
    let quarters = [0, 1 << 30, 2 << 30, !0].map(|random| (PLAIN, random));
    for gpu in both_paths() {
        assert_eq!(
            draw(gpu, &[nan, 1.0, 2.0, -inf, 0.5], &draws),
            [&[2; 11][..], &[4; 3]].concat()
        );
        assert_eq!(draw(gpu, &[-inf, nan, -nan], &draws), [NO_TOKEN; 14]);
        assert_eq!(draw(gpu, &[inf, max, nan, inf], &quarters), [0, 0, 3, 3]);
        assert_eq!(draw(gpu, &[-max, max, -max], &quarters), [1; 4]);
        assert_eq!(draw(gpu, &[0.0, -0.0, 0.0, -0.0], &quarters), [0, 1, 2, 3]);
        let halves = [Sampling { top_p: 0.5, ..PLAIN }, Sampling { top_k: 2, ..PLAIN }];
        assert_eq!(draw(gpu, &[3.0f32; 4], &halves.map(|sampling| (sampling, !0))), [1, 1]);
    }
}

#[test]
fn the_longest_row_takes_every_filter() {
    let sampling = Sampling { top_k: (1 << 20) - 2, top_p: 0.5, min_p: 0.1, ..PLAIN };
    assert_eq!(draw(portable(), &vec![1f32; 1 << 20], &[(sampling, !0)]), [(1 << 19) - 2]);
}

fn logs(probabilities: &[f32]) -> Vec<f32> {
    probabilities.iter().map(|it| it.ln()).collect()
}

/// Returns, for each of the settings, the least likely token that is kept. The highest random number draws it.
fn last_kept(gpu: &Gpu, logits: &[f32], settings: impl IntoIterator<Item = Sampling>) -> Vec<u32> {
    draw(gpu, logits, &Vec::from_iter(settings.into_iter().map(|sampling| (sampling, !0))))
}

#[test]
fn top_p_stops_at_the_token_that_reaches_it() {
    let top_p = |top_p| [Sampling { top_p, ..PLAIN }];
    // The masses of a long tail of equal tokens are all rounded the same way.
    let tailed = |len: usize| [vec![0.5, 0.25], vec![0.25 / len as f32; len]].concat();
    for gpu in both_paths() {
        assert_eq!(last_kept(gpu, &logs(&[0.1, 0.6, 0.3]), top_p(0.6)), [1]);
        assert_eq!(last_kept(gpu, &logs(&[0.1; 10]), top_p(0.3)), [2]);
        for len in [90_000, 100_000, 110_000] {
            assert_eq!(last_kept(gpu, &logs(&tailed(len)), top_p(0.5)), [0], "{len}");
        }
    }
}

/// The probabilities are whole thousandths, so that the boundaries are decimals that a float cannot hold exactly.
#[test]
fn every_boundary_of_top_p_and_min_p_keeps_its_own_token_and_no_more() {
    let rng = &mut Rng::with_seed(3);
    for (round, gpu) in both_paths().into_iter().cycle().take(24).enumerate() {
        let mut cuts =
            Vec::from_iter((0..rng.usize(2..12)).map(|_| rng.u32(1..1000)).chain([0, 1000]));
        cuts.sort_unstable();
        let mut shares =
            Vec::from_iter(cuts.windows(2).map(|it| it[1] - it[0]).filter(|&it| it > 0));
        shares.sort_unstable_by(|a, b| b.cmp(a));
        let (temperature, shift) = [(1.0, 0.0), (0.7, 0.0), (1.0, 12.0)][round % 3];
        let logit = |&share: &u32| (share as f32 / 1000.0).ln() * temperature + shift;
        let logits = Vec::from_iter(shares.iter().map(logit));

        let plain = Sampling { temperature, ..PLAIN };
        let last_with = |share: u32| shares.iter().rposition(|&it| it >= share).unwrap_or(0);
        let mut cases = Vec::new();
        for (token, &share) in shares[..shares.len() - 1].iter().enumerate() {
            let top_p = shares[..=token].iter().sum::<u32>() as f32 / 1000.0;
            let min_p = share as f32 / shares[0] as f32;
            cases.extend([
                (Sampling { top_p, ..plain }, token),
                (Sampling { top_p: top_p + 2e-5, ..plain }, token + 1),
                (Sampling { min_p, ..plain }, last_with(share)),
            ]);
            if share < shares[0] {
                cases.push((Sampling { min_p: min_p * 1.00005, ..plain }, last_with(share + 1)));
            }
        }
        let expected = Vec::from_iter(cases.iter().map(|it| it.1 as u32));
        assert_eq!(
            last_kept(gpu, &logits, cases.iter().map(|it| it.0)),
            expected,
            "{gpu}: {shares:?}"
        );
    }
}
