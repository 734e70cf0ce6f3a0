//! The fallback for late tiles, the repair of ranks that come from atomics, and repeatability.

use upsweep_radix_sort::Sorter;
use upsweep_radix_sort::internal::{BucketTuning, SortTuning};
use upsweep_testkit::{assert_same, both_paths, tuned};

use crate::reference::{Options, check, keys, with_small_tiles};

#[test]
fn late_tiles_are_counted_by_their_successors() {
    for gpu in both_paths() {
        for (gpu, every) in [(gpu.clone(), 3), (with_small_tiles(gpu), 1)] {
            let (gpu, fallbacks) = gpu.with_stalls(every);
            let tuning = gpu.profile().tuning::<SortTuning>();
            let len = tuning.sort_narrow_up_to as usize * usize::from(every > 1)
                + 12 * gpu.profile().tuning::<BucketTuning>().top_digit_sort.tile() as usize
                + 7;
            check::<f32, 1>(&gpu, &keys(1, len, !0), &Options::default());
            assert!(gpu.read::<u32>(&fallbacks)[0] >= 4 * 12 / every, "{gpu}");
        }
        let (gpu, fallbacks) = with_small_tiles(gpu).with_stalls(2);
        let options = Options { offsets: Some(vec![5, 1500, 1510, 4000]), ..Default::default() };
        check::<u64, 1>(&gpu, &keys(2, 4000, !0), &options);
        assert!(gpu.read::<u32>(&fallbacks)[0] > 0);
    }
}

#[test]
fn ranks_from_plain_atomics_are_checked_and_repaired() {
    let gpu = with_small_tiles(tuned())
        .with_tuning(|tuning: &mut SortTuning| tuning.orderly_atomics = true);
    // Only persistent workgroups test for equal digits.
    let persistent = gpu.with_tuning(|it: &mut SortTuning| it.persistent_workgroups = 3);
    // No tile is late, so the counter holds only the repairs.
    let (stressed, repairs) = gpu.with_stalls(u32::MAX);
    // In long runs of equal keys, some subgroups have a single digit value, and the others in their tile do not.
    let in_runs = keys::<u32>(5, 200, !0).into_iter().flat_map(|key| [key; 101]).collect();
    for keys in [keys(4, 20_001, !0), keys(4, 20_001, 0x0f0f_0101), in_runs] {
        check::<u32, 1>(&persistent, &keys, &Options::default());
        check::<u32, 1>(&stressed, &keys, &Options::default());
    }
    assert!(gpu.read::<u32>(&repairs)[0] > 20);
}

#[test]
fn persistent_workgroups_take_the_fallback_tile_after_tile() {
    let gpu =
        with_small_tiles(tuned()).with_tuning(|it: &mut SortTuning| it.persistent_workgroups = 3);
    let (gpu, fallbacks) = gpu.with_stalls(3);
    check::<u32, 1>(&gpu, &keys(6, 5000, !0), &Options::default());
    assert!(gpu.read::<u32>(&fallbacks)[0] > 3 * 4);
}

#[test]
fn a_hundred_runs_give_the_same_bytes() {
    let input = keys::<u32>(3, 30_000, 0x0303_0303);
    let mut expected: Vec<u32> = (0..30_000).collect();
    expected.sort_by_key(|&index| input[index as usize]);
    for gpu in both_paths() {
        let (source, indices) = (gpu.guarded(&input), gpu.guarded(&input));
        let plan = Sorter::<u32>::new(&gpu.context)
            .unwrap()
            .argsort(source.slice(), indices.slice())
            .plan()
            .unwrap();
        for _ in 0..100 {
            indices.write(&input);
            gpu.run(&plan);
            assert_same(&indices.read(), &expected, gpu);
        }
    }
}
