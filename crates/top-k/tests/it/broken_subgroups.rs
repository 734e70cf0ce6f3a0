//! Tests that subgroups that misbehave may spoil the result, but never cause a write outside the operands.

use upsweep_testkit::{random_words, run_on_garbage, tuned};
use upsweep_top_k::internal::TopKTuning;
use upsweep_top_k::{Sampler, Sampling, TopK};

#[test]
fn nothing_is_written_outside_the_operands() {
    let words = random_words(1, 30_001);
    let [gpu, _] = tuned().with_broken_subgroups();
    // This tuning cuts the line into chunks, and uses workgroups small enough for every test driver.
    let gpu = gpu.with_tuning(|tuning: &mut TopKTuning| {
        (tuning.pick_wide, tuning.pick_short.threads, tuning.pick_alone_up_to) =
            (tuning.pick, 256, 3000);
        // Teams use no subgroups.
        tuning.pick_sorted_up_to = 0;
        (tuning.sample_chunk, tuning.sample_bucket) = (tuning.pick, tuning.pick);
    });
    let (input, top_k) = (gpu.guarded(&words), TopK::<u32>::new(&gpu.context).unwrap());
    for k in [5, 100, 9000] {
        let [values, indices] = [(); 2].map(|()| gpu.guarded(&words[..k]));
        run_on_garbage!(
            gpu,
            top_k.smallest(input.slice(), k, values.slice(), indices.slice()).unsorted()
        )
        .unwrap();
        assert!(values.try_read().is_some());
        assert!(!indices.read().is_sorted_by(|a, b| a < b), "the subgroups were not broken");
    }
    let settings = gpu.guarded(&[Sampling { top_k: 9, top_p: 0.5, ..Default::default() }]);
    let (token, sampler) = (gpu.guarded(&[0u32]), Sampler::<f32>::new(&gpu.context).unwrap());
    run_on_garbage!(
        gpu,
        sampler.sample(input.slice(), settings.slice(), input.slice(), token.slice())
    )
    .unwrap();
    assert!(token.read()[0] <= 30_001);
}
