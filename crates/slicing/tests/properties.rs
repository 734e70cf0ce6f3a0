//! Property tests: for any sizes and limits, slices cover their input exactly and keep every limit.

use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};
use upsweep_slicing::{Arena, Error, Job, fold, window};

proptest! {
    #![proptest_config(Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() })]

    #[test]
    fn slices_tile_the_input_within_every_limit(
        elements in 0..200_000u64, per_workgroup in 1..600u32, max_workgroups in 1..70u32,
        params in 1..700u32, alignment in 1..300u32,
        element_size in 1..20u64, max_binding in 13_000..200_000u64, start in 0..5000u64,
    ) {
        let job = Job::new(elements, per_workgroup, max_workgroups).params(params, alignment);
        let slicing = job.binding(element_size, max_binding, alignment).slice().unwrap();
        let stride = slicing.uniform_stride;
        prop_assert!(stride % alignment == 0 && (params..params + alignment).contains(&stride));
        let mut next = 0;
        for (index, slice) in slicing.slices.iter().enumerate() {
            prop_assert_eq!(slice.first, next);
            prop_assert_eq!(slice.first % u64::from(per_workgroup), 0);
            prop_assert!((1..=max_workgroups).contains(&slice.workgroups));
            prop_assert_eq!(u64::from(slice.workgroups), slice.len.div_ceil(per_workgroup.into()));
            prop_assert_eq!(slice.uniform_offset, index as u32 * stride);
            let bound = window(start + slice.first * element_size, slice.len * element_size, alignment);
            prop_assert!(bound.unwrap().size <= max_binding);
            next += slice.len;
        }
        prop_assert_eq!(next, elements);
        let count = slicing.slices.len() as u32;
        prop_assert_eq!(slicing.uniform_size, u64::from(if count < 2 { params } else { count * stride }));
    }

    #[test]
    fn any_numbers_give_a_cover_or_an_error(elements: u64, a: u32, b: u32, c: u32, d: u32, e: u64, f: u64) {
        if let Ok(slicing) = Job::new(elements, a, b).params(c, d).binding(e >> 40, f, d).slice() {
            prop_assert_eq!(slicing.slices.iter().map(|slice| slice.len).sum::<u64>(), elements);
        }
    }

    #[test]
    fn a_grid_covers_its_count(count in 0..100_000u32, limit in 1..2000u32) {
        match fold(count, limit) {
            Ok(grid) => {
                prop_assert!(grid.x <= limit && grid.y <= limit);
                prop_assert!((count..count + grid.y).contains(&(grid.x * grid.y)));
            }
            Err(_) => prop_assert!(count > limit * limit),
        }
    }

    #[test]
    fn arena_ranges_bind_without_overlap(sizes in prop::collection::vec(1..999u64, 1..9), alignment in 1..300u32) {
        let mut arena = Arena::new(alignment);
        let windows: Vec<_> =
            sizes.iter().map(|&size| window(arena.push(size).unwrap(), size, alignment).unwrap()).collect();
        prop_assert!(windows.iter().all(|window| window.lead == 0 && window.overlaps(window)));
        prop_assert!(windows.windows(2).all(|pair| !pair[0].overlaps(&pair[1])));
    }
}

#[test]
fn zero_parameters_and_overflows_are_errors() {
    let job = Job::new(9, 1, 1);
    for (job, name) in [
        (Job::new(0, 0, 1), "elements_per_workgroup"),
        (Job::new(9, 1, 0), "max_workgroups"),
        (job.params(0, 1), "size"),
        (job.params(1, 0), "uniform_alignment"),
        (job.binding(0, 1, 1), "element_size"),
        (job.binding(1, 0, 1), "max_size"),
        (job.binding(1, 1, 0), "offset_alignment"),
    ] {
        assert_eq!(job.slice(), Err(Error::Zero(name)));
    }
    for job in [Job::new(u64::MAX, 1, 1), job.params(u32::MAX, 256), job.params(1 << 31, 1)] {
        assert!(matches!(job.slice(), Err(Error::Overflow(_))));
    }
    assert!(matches!(
        job.binding(4, 256, 256).slice(),
        Err(Error::BindingTooSmall { needed: 259, .. })
    ));
    assert!(window(u64::MAX, 1, 4).is_err());
}
