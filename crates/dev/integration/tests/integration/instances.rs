//! Several wgpu instances in one process must not share Upsweep's cache of kernels.

use upsweep_scan::{Context, Path};
use upsweep_testkit::Gpu;

use crate::calls::{CALLS, countdown};

/// In wgpu 30, the devices of two instances can compare equal, although neither can use the other's pipelines.
#[test]
fn devices_of_two_instances_keep_their_own_kernels() {
    let gpus = [(); 2].map(|()| Gpu::open(Path::Portable, |_| {}));
    let scan = |index: usize| {
        let mut gpu = gpus[index].clone();
        gpu.context = Context::new(&gpu.device);
        let mut data = countdown(3);
        CALLS[0].1(&gpu, &mut data).map(|()| data)
    };
    for index in [0, 1, 0, 1] {
        assert_eq!(scan(index), Ok(vec![0, 3, 5]));
    }
    gpus[0].device.destroy();
    assert!(scan(0).is_err());
    assert_eq!(scan(1), Ok(vec![0, 3, 5]));
}
