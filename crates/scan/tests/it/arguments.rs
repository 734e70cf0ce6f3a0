//! Tests the indirect arguments that `Dispatcher` writes, and a caller's kernel that is dispatched through them.

use proptest::prelude::*;
use upsweep_kernels::internal::slicing::fold;
use upsweep_scan::{Count, Dispatcher, Error, Slice, wgpu};
use upsweep_testkit::{Gpu, assert_same, portable, proptest_config};

proptest! {
    #![proptest_config(proptest_config!(40))]

    #[test]
    fn arguments_match_the_fold_on_the_host(
        count: u32,
        shift in 0..32u32,
        per_workgroup in 1..600u32,
        limit in 0..4_000_000_000u32,
        on_dx12: bool,
    ) {
        let gpu = portable().with_backend(if on_dx12 { wgpu::Backend::Dx12 } else { wgpu::Backend::Vulkan });
        let (live, arguments) = (gpu.guarded(&[count >> shift]), gpu.guarded(&[9u32; 3]));
        let dispatcher = Dispatcher::new(&gpu.context).unwrap();
        gpu.run(&dispatcher.arguments(live.count(), per_workgroup, arguments.slice()).limit(limit).plan().unwrap());
        let grid = fold((count >> shift).min(limit).div_ceil(per_workgroup), 65_535).unwrap();
        prop_assert_eq!(arguments.read(), [if on_dx12 && grid.y > 1 { 65_535 } else { grid.x }, grid.y, 1]);
    }
}

/// Dispatches a kernel of `threads` threads indirectly over `len` elements, and returns how often it visited each.
/// `grid` is the WGSL expression that the kernel passes as its `num_workgroups`.
fn visits(gpu: &Gpu, threads: u32, len: u32, limit: u32, grid: &str) -> Vec<u32> {
    let kernel = format!(
        "@group(0) @binding(0) var<storage, read_write> visits: array<atomic<u32>>;
        @compute @workgroup_size({threads})
        fn main(
            @builtin(workgroup_id) id: vec3u,
            @builtin(num_workgroups) grid: vec3u,
            @builtin(local_invocation_index) thread: u32,
        ) {{
            let index = {threads}u * upsweep_workgroup_index(id, {grid}) + thread;
            if index < {len}u {{ atomicAdd(&visits[index], 1u); }}
        }}"
    );
    let (state, visits) = (gpu.buffer(&[len, 0, 0, 0]), gpu.buffer(&vec![0u32; len as usize]));
    let kernel = gpu.kernel(&[Dispatcher::WGSL, &kernel].concat(), "main", &[(0, &visits)]);
    let dispatcher = Dispatcher::new(&gpu.context).unwrap();
    let arguments = dispatcher.arguments(Count::gpu(&state, 0), threads, Slice::at(&state, 4, 3));
    let plan = arguments.limit(limit).plan().unwrap();
    gpu.submit(|encoder| {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        plan.record_in(&mut pass);
        kernel.bind(&mut pass);
        pass.dispatch_workgroups_indirect(&state, 4);
    });
    gpu.read(&visits)
}

#[test]
fn a_folded_dispatch_visits_every_element_once() {
    let gpu = portable().with_limits(|limits| limits.max_compute_workgroups_per_dimension = 10);
    assert_eq!(visits(&gpu, 4, 333, 400, "grid"), [1; 333]);

    let (dispatcher, state) = (Dispatcher::new(&gpu.device).unwrap(), gpu.buffer(&[0u32; 4]));
    let arguments = |per_workgroup| {
        dispatcher.arguments(Count::gpu(&state, 0), per_workgroup, Slice::at(&state, 4, 3))
    };
    assert!(matches!(
        arguments(4).limit(401).plan(),
        Err(Error::Limit { needed: 11, available: 10, .. })
    ));
    assert!(matches!(arguments(0).plan(), Err(Error::InvalidArgument { .. })));
}

#[test]
fn on_dx12_the_index_needs_no_num_workgroups() {
    let gpu = portable().with_backend(wgpu::Backend::Dx12);
    for len in [333, 70_001] {
        assert_same(&visits(&gpu, 1, len, len, "vec3u()"), &vec![1; len as usize], len);
    }
}
