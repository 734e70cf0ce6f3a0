//! Reuse: one plan that runs repeatedly on operands in a single buffer, and one set of kernels for every shape.

use upsweep_kernels::internal::compiler_waits;
use upsweep_scatter_nd::{Count, Reduction, Scatterer, Slice, Tensor};
use upsweep_testkit::{both_paths, tuned};

use crate::gather::check_gather;
use crate::harness::{Case, whole};

#[test]
fn every_operand_in_one_buffer_and_a_count_that_changes() {
    for gpu in both_paths() {
        let mut words = vec![0u32; 192];
        words[64..68].copy_from_slice(&[1, 2, 9, 1]);
        words[128..132].copy_from_slice(&[10, 20, 30, 40]);
        let arena = gpu.buffer(&words);
        let scatterer = Scatterer::<u32>::new(&gpu.context).unwrap();
        let scatter = scatterer.scatter(
            Tensor::new(Slice::at(&arena, 4, 3), &[3]),
            Tensor::<i32>::new(Slice::at(&arena, 256, 4), &[4, 1]),
            Tensor::new(Slice::at(&arena, 512, 4), &[4]),
        );
        let scatter = scatter.count(Count::gpu(&arena, 0)).status(Slice::at(&arena, 16, 2));
        let plan = scatter.reduction(Reduction::Add).plan().unwrap();
        for expected in [[99, 0, 50, 20, 1, 2], [1, 0, 60, 20, 0, !0], [0, 0, 60, 20, 0, !0]] {
            gpu.queue.write_buffer(&arena, 0, bytemuck::bytes_of(&expected[0]));
            gpu.run(&plan);
            assert_eq!(gpu.read::<u32>(&arena)[..6], expected);
        }
    }
}

#[test]
fn a_new_shape_compiles_nothing() {
    let gpu = tuned().reopened();
    let run = |shape: &[usize], depth, tuples| {
        Case::of_values(shape, depth, tuples, whole).by(Reduction::Add).check_on(&gpu);
        Case::<u8>::random(shape, 1, 1).with(|options| options.copies = true).check_on(&gpu);
        check_gather::<u8>(&gpu, shape, &[tuples, depth], 0);
        compiler_waits(&gpu.context)
    };
    let compiled = run(&[4, 4], 1, 3);
    for (shape, depth, tuples) in [(&[9, 3, 101][..], 1, 5), (&[2, 3, 5], 3, 9000), (&[7], 0, 2)] {
        assert_eq!(run(shape, depth, tuples), compiled);
    }
}
