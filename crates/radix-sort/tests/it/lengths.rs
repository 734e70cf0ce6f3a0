//! Lengths around every tile and around every switch from one kernel to another, and awkward keys.

use upsweep_kernels::internal::dispatch_count;
use upsweep_radix_sort::internal::{BucketTuning, SortTuning};
use upsweep_radix_sort::{Slice, Sorter};
use upsweep_testkit::{around, both_paths, portable, tuned};

use crate::buckets::{Route, on_route};
use crate::reference::{Mode, Options, check, keys, with_small_tiles};

#[test]
fn around_every_tile_and_switch() {
    for gpu in both_paths() {
        let tuning = gpu.profile().tuning::<SortTuning>();
        let buckets = gpu.profile().tuning::<BucketTuning>();
        let [local, narrow, tile] = [tuning.sort_local, tuning.sort_narrow, buckets.top_digit_sort]
            .map(|shape| shape.tile() as usize);
        let wide = (tuning.sort_narrow_up_to as usize).max(2 * tile);
        for len in around(&[
            local / 4,
            local / 2,
            local,
            2 * narrow,
            wide,
            wide.next_multiple_of(tile) + tile,
        ]) {
            check::<u32, 1>(gpu, &keys(len as u64, len, !0), &Options::default());
        }
    }
}

#[test]
fn around_the_tiles_of_the_longest_inputs() {
    let SortTuning { sort, sort_wide, .. } = tuned().profile().tuning();
    for (shape, wide_from) in [(sort, u32::MAX), (sort_wide, 0)] {
        let gpu = tuned().with_tuning(|tuning: &mut SortTuning| {
            (tuning.sort_narrow_up_to, tuning.sort_wide_from) = (0, wide_from)
        });
        for len in around(&[3 * shape.tile() as usize]) {
            check::<u32, 1>(&gpu, &keys(len as u64, len, !0), &Options::default());
        }
    }
}

#[test]
fn full_tiles_of_keys_alone_and_of_wide_keys() {
    for gpu in both_paths() {
        let len = gpu.profile().tuning::<SortTuning>().sort_narrow_up_to as usize + 50_001;
        check::<i32, 1>(
            gpu,
            &keys(1, len, !0),
            &Options { mode: Mode::Keys, ..Default::default() },
        );
        check::<f64, 1>(
            gpu,
            &keys(2, len, !0),
            &Options { mode: Mode::Argsort, ..Default::default() },
        );
    }
}

#[test]
fn equal_keys_keep_their_order() {
    for gpu in both_paths() {
        for mask in [0, 1, 0x0100_0100, 0x8000_0003] {
            for descending in [false, true] {
                check::<u32, 1>(
                    gpu,
                    &keys(3, 10_000, mask),
                    &Options { descending, ..Default::default() },
                );
            }
        }
    }
}

#[test]
fn the_highest_key_and_nan_are_ordinary_on_both_sides_of_the_switch() {
    let special = [
        u32::MAX,
        0,
        1,
        0x7fc0_0000,
        0xffc0_0000,
        0x7fff_ffff,
        0x7f80_0000,
        0xff80_0000,
        0x8000_0000,
    ];
    for gpu in both_paths().map(with_small_tiles) {
        for (len, descending) in
            [(128, false), (128, true), (129, false), (129, true), (999, false)]
        {
            let bits: Vec<_> = keys::<u32>(4, len, !0)
                .iter()
                .map(|&word| special[word as usize % special.len()])
                .collect();
            let options = Options { descending, ..Default::default() };
            check::<u32, 1>(&gpu, &bits, &options);
            check::<f32, 1>(&gpu, bytemuck::cast_slice(&bits), &options);
        }
    }
}

/// The local sort pads its tile with the highest key, and compares keys word by word.
#[test]
fn short_inputs_of_wide_keys_whose_words_are_full_keep_their_ties() {
    let special = [u64::MAX, u64::MAX - 1, u32::MAX.into(), 1 << 32, (2 << 32) - 1, 0];
    let keys: Vec<_> =
        keys::<u32>(4, 500, !0).iter().map(|&word| special[word as usize % 6]).collect();
    for gpu in both_paths() {
        check::<u64, 1>(gpu, &keys, &Options::default());
    }
}

#[test]
fn a_workgroup_limit_of_two_slices_every_dispatch() {
    for gpu in both_paths() {
        let gpu = with_small_tiles(
            &gpu.with_limits(|limits| limits.max_compute_workgroups_per_dimension = 2),
        );
        let (input, options) = (keys::<u32>(5, 3000, !0), Options::default());
        check::<_, 1>(&gpu, &input, &options);
        check::<_, 1>(&gpu, &input, &Options { rows: Some(30), ..options.clone() });
        check::<_, 1>(
            &gpu,
            &input,
            &Options { offsets: Some(vec![0, 9, 1500, 1540, 3000]), ..options },
        );
    }
}

#[test]
fn indirect_grids_of_several_rows() {
    for gpu in both_paths() {
        let gpu = with_small_tiles(
            &gpu.with_limits(|limits| limits.max_compute_workgroups_per_dimension = 16),
        );
        let input = keys::<u32>(7, 12_000, !0);
        let options = Options {
            count: Some(11_111),
            count_on_gpu: true,
            indirect: true,
            ..Default::default()
        };
        for rows in [30, 600, 12_000] {
            check::<_, 1>(&gpu, &input, &Options { rows: Some(rows), ..options.clone() });
        }
        let offsets = (0..100).map(|index| 50 * index).chain([6000, 12_000]).collect();
        check::<_, 1>(&gpu, &input, &Options { offsets: Some(offsets), ..options });
    }
}

#[test]
fn a_small_count_in_a_large_capacity_dispatches_indirectly() {
    for gpu in both_paths() {
        let gpu = with_small_tiles(
            &gpu.with_limits(|limits| limits.max_compute_workgroups_per_dimension = 100),
        );
        for count in [0, 5000, 52_000] {
            let options = Options { count: Some(count), count_on_gpu: true, ..Default::default() };
            check::<u32, 1>(&gpu, &keys(6, 1 << 20, !0), &options);
        }
    }
}

#[test]
fn dispatches_follow_the_length_and_the_bits() {
    let gpu = &with_small_tiles(portable());
    let (sorter, buffer) = (Sorter::<u32>::new(&gpu.context).unwrap(), gpu.buffer(&[0u32; 500]));
    let dispatches = |len, bits| {
        dispatch_count(&sorter.keys(Slice::new(&buffer, len)).bits(bits).plan().unwrap())
    };
    assert_eq!([dispatches(128, 0..32), dispatches(500, 0..32), dispatches(500, 5..18)], [1, 6, 4]);
}

#[test]
fn scratch_is_one_copy_and_under_a_tenth_more() {
    for gpu in both_paths() {
        let [a, b] = [(); 2].map(|()| gpu.buffer(&vec![0u64; 1 << 20]));
        let [a, b] = [&a, &b].map(|buffer| Slice::new(buffer, 1 << 20));
        let (narrow, wide) =
            (Sorter::<u32>::new(&gpu.context).unwrap(), Sorter::<u64>::new(&gpu.context).unwrap());
        for (sort, data) in
            [(narrow.keys(a), 4 << 20), (narrow.pairs(a, b), 8 << 20), (wide.keys(a), 8 << 20)]
        {
            assert!((data..data + data / 10).contains(&sort.scratch_size().unwrap()), "{gpu}");
        }
    }
}

/// One plan hands each count to the local sort or to the passes, whose few workgroups take many tiles each.
#[test]
fn few_live_keys_and_persistent_workgroups() {
    for gpu in both_paths() {
        let gpu = with_small_tiles(gpu).with_tuning(|it: &mut SortTuning| {
            (it.few_live_from, it.persistent_workgroups) = (0, 3);
        });
        for (count, mask) in
            around(&[128, 3000]).into_iter().zip([!0, 0xff_ffff].into_iter().cycle())
        {
            for (mode, key_output) in [(Mode::Pairs, false), (Mode::Argsort, true)] {
                let (count, count_on_gpu) = (Some(count as u32), true);
                let options =
                    Options { mode, key_output, count, count_on_gpu, ..Default::default() };
                check::<u32, 1>(&gpu, &keys(8, 3000, mask), &options);
                check::<u32, 1>(
                    &on_route(&gpu, Route::TopBits)
                        .with_tuning(|it: &mut SortTuning| it.few_live_from = u32::MAX),
                    &keys(8, 3000, mask),
                    &options,
                );
            }
        }
    }
}
