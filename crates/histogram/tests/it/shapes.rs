//! Tests different numbers of bins, rows and channels, and the errors for wrong arguments.

use upsweep_histogram::internal::HistogramTuning;
use upsweep_histogram::{Binner, Bins, Error, Slice, Value, blocking};
use upsweep_testkit::{Number, Rng, around, assert_same, both_paths, portable};

use crate::reference::Case;

/// Returns values from a little below zero to a little past the last bin. About half of them are one value, so that
/// threads contend for its bin.
pub(crate) fn values<T: Number>(rng: &mut Rng, len: usize, bins: u32) -> Vec<T> {
    let mut any =
        || if rng.bool() { rng.i64(-2..i64::from(bins) + 2) } else { i64::from(bins / 3) };
    (0..len).map(|_| T::from_f64(any() as f64)).collect()
}

#[test]
fn from_one_bin_to_millions() {
    let rng = &mut Rng::with_seed(1);
    for gpu in both_paths() {
        for bins in [1, 256, 300, 4096, 4097, 8192, 8193, 16_384, 16_385, 3_000_000] {
            Case::new(&values::<u32>(rng, 50_001, bins), Bins::ByValue(bins)).check(gpu);
        }
        for len in around(&[4, 8192, 32_768]) {
            Case::new(&values::<u8>(rng, len, 200), Bins::ByValue(200)).check(gpu);
        }
    }
}

fn check_lines<T: Value + Number>(path: usize, channels: usize) {
    let (gpu, rng) = (both_paths()[path], &mut Rng::with_seed(2));
    // With so few workgroups, each one takes several tiles.
    let gpu = &gpu.with_tuning(|tuning: &mut HistogramTuning| tuning.bin_workgroups = 3);
    for (rows, pixels, bins) in
        [(1, 40_001, 100), (3, 15_001, 100), (90, 777, 50), (5000, 3, 7), (4, 9001, 5000)]
    {
        let input = values::<T>(rng, rows * pixels * channels, bins);
        for (live, count_on_gpu) in
            [(input.len(), false), (input.len() * 2 / 3, true), (5, false), (0, true)]
        {
            let case = Case::new(&input, Bins::ByValue(bins));
            Case { rows, channels, live, count_on_gpu, accumulates: rng.bool(), ..case }.check(gpu);
        }
    }
}

#[test]
fn rows_and_channels_may_start_within_a_word() {
    check_lines::<i8>(0, 3);
    check_lines::<u16>(1, 1);
    check_lines::<i32>(0, 2);
}

/// The shapes cross the switches between the three ways in which a workgroup holds its cells.
#[test]
fn many_channels_many_bins_and_short_rows() {
    let rng = &mut Rng::with_seed(3);
    let with_many_channels =
        [(1, 1500, 64, 256), (1, 700, 67, 130), (3, 333, 33, 256), (1, 9, 1001, 20)];
    let with_many_bins =
        [(2, 4001, 2, 8000), (1, 2249, 1, 9000), (1, 2250, 1, 9000), (5, 900, 3, 1500)];
    let with_short_rows =
        [(300, 63, 1, 256), (300, 65, 1, 256), (7, 1030, 1, 2048), (9000, 1, 1, 1)];
    for (rows, pixels, channels, bins) in
        [with_many_channels, with_many_bins, with_short_rows].concat()
    {
        let input = values::<u16>(rng, rows * pixels * channels, bins);
        for gpu in both_paths() {
            for (live, count_on_gpu) in
                [(input.len(), false), (rng.usize(..input.len()), true), (3, true)]
            {
                let case = Case::new(&input, Bins::ByValue(bins));
                Case { rows, channels, live, count_on_gpu, accumulates: rng.bool(), ..case }
                    .check(gpu);
            }
        }
    }
    let input = values::<i8>(rng, 999 * 45, 128);
    Case { channels: 45, ..Case::new(&input, Bins::Even(200, -1.0..120.0)) }.check(portable());
}

/// The values crowd into a band of the bins, except for so few that a workgroup's sample seldom has one.
#[test]
fn values_outside_the_sampled_bins_are_counted() {
    let (rng, bins) = (&mut Rng::with_seed(4), 12_000);
    for gpu in both_paths() {
        for (band, rows, channels) in [(0..1, 1, 1), (5000..7900, 2, 2), (11_000..12_100, 1, 1)] {
            let mut input = Vec::from_iter((0..200_004).map(|_| rng.u16(band.clone())));
            for _ in 0..100 {
                input[rng.usize(..200_004)] = rng.u16(..12_100);
            }
            let (live, count_on_gpu) = (rng.usize(150_000..input.len()), true);
            let case = Case {
                rows,
                channels,
                live,
                count_on_gpu,
                ..Case::new(&input, Bins::ByValue(bins))
            };
            case.check(&gpu.with_tuning(|tuning: &mut HistogramTuning| {
                (tuning.bin_workgroups, tuning.bin_reads) = (30, 16);
            }));
        }
    }
}

#[test]
fn bytes_are_counted_by_value_before_they_are_binned() {
    let rng = &mut Rng::with_seed(5);
    let gpu = &portable().with_tuning(|it: &mut HistogramTuning| it.bytes_by_value_from = 0);
    let input = Vec::from_iter((0..6 * 9001).map(|_| rng.i8(..)));
    let even = Case::new(&input, Bins::Even(90, -100.0..125.0));
    Case { rows: 2, channels: 3, live: 40_000, count_on_gpu: true, accumulates: true, ..even }
        .check(gpu);

    let weights = Vec::from_iter(input.iter().map(|_| rng.i32(-9..9)));
    let case = Case { rows: 3, live: 20_000, ..Case::new(&input, Bins::Even(7, -128.0..128.0)) };
    let expected = case.expected(|index| weights[index].into()).into_iter().map(|sum| sum as i32);
    assert_same(&case.run(gpu, Some(&weights)), &Vec::from_iter(expected), gpu);
}

#[test]
fn wrong_arguments_are_named() {
    let gpu = portable();
    let (input, counts) = (gpu.guarded(&[0u8; 12]), gpu.guarded(&[0u32; 8]));
    let binner = Binner::<u8>::new(&gpu.context).unwrap();
    let with = |bins| binner.histogram(input.slice(), bins, counts.slice());
    let refused = [
        (with(Bins::ByValue(0)), "`bins`: there are no bins"),
        (with(Bins::Edges(&[1.0])), "`bins`: there are no bins"),
        (with(Bins::GpuEdges(Slice::new(input.slice().buffer(), 0))), "`bins`: there are no bins"),
        (with(Bins::Edges(&[1.0, 0.0])), "`bins`: the edges decrease"),
        (with(Bins::Edges(&[0.0, f64::NAN])), "`bins`: the edges decrease"),
        (with(Bins::Even(2, 1.0..1.0)), "`bins`: 1.0..1.0 is empty or has no finite width"),
        (with(Bins::Even(2, 0.0..f64::INFINITY)), "has no finite width"),
        (with(Bins::Even(u32::MAX, 0.0..1.0)), "`counts` has a length of 8"),
        (with(Bins::ByValue(2)).rows(5), "`rows`: the input has 12 elements"),
        (with(Bins::ByValue(2)).rows(4).channels(3), "`channels`: a row has 4 elements"),
        (with(Bins::ByValue(2)).channels(0), "`channels`"),
        (with(Bins::ByValue(2)).rows(2), "`counts` has a length of 8: make it at least 12"),
    ];
    for (histogram, cause) in refused {
        let error = histogram.plan().unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert_eq!(blocking::histogram::<u8>(&[], Bins::ByValue(2)).unwrap(), [0, 0]);
    let error = blocking::weighted_histogram(&[0u8, 1], Bins::ByValue(2), &[1u32]).unwrap_err();
    assert_eq!(error, Error::TooShort { argument: "weights", len: 1, needed: 2 });
}
