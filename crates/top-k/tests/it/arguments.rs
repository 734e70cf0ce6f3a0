//! Tests the errors for wrong arguments, and the documented bounds on scratch.

use upsweep_testkit::{Gpu, both_paths, portable};
use upsweep_top_k::{F16, Key, QuantileMethod, Sampler, Sampling, Seed, Slice, TopK, blocking};

#[test]
fn wrong_arguments_are_named() {
    let gpu = portable();
    let arrays = [12, 4, 4].map(|len| gpu.guarded(&vec![0u32; len]));
    let [input, values, indices] = arrays.each_ref().map(|it| it.slice());
    let (top_k, sampler) =
        (TopK::<f32>::new(&gpu.context).unwrap(), Sampler::<f32>::new(&gpu.context).unwrap());
    let long = gpu.blank(4 << 22, Gpu::USAGE);
    let sample = || sampler.sample(input, Sampling::default(), Seed::fixed(1), values);
    let refused = [
        (sample().row_stride(4).plan(), "`row_stride`: the length of a row is unknown"),
        (sample().rows(4).row_stride(3).plan(), "`row_stride`: a row has 4 logits"),
        (sample().rows(0).row_stride(0).plan(), "`row_stride`: a row has 0 logits"),
        (sample().rows(4).row_stride(-1).plan(), "`row_stride`: a row has 4 logits"),
        (sample().rows(4).row_offset(1).plan(), "`row_offset`: it places a row"),
        (sample().rows(4).row_stride(6).row_offset(3).plan(), "`row_offset`: a row must end"),
        (sample().rows(4).row_stride(5).plan(), "`logits`: the last stride has 2"),
        (sample().rows(3).log_probabilities(values).plan(), "`log_probabilities`"),
        (
            sampler.sample(input, &[Sampling::default(); 2][..], indices, values).rows(3).plan(),
            "`settings` has a length of 2",
        ),
        (
            sampler
                .sample(input, Sampling::default(), Seed::gpu(Slice::new(&long, 2)), values)
                .rows(3)
                .plan(),
            "`seeds` has a length of 2",
        ),
        (
            top_k.kth_largest(input, 1, values).method(QuantileMethod::Linear).plan(),
            "`method`: a k-th key",
        ),
        (top_k.largest(input, 13, values, indices).plan(), "`k`: a line has 12 elements"),
        (top_k.largest(input, -1, values, indices).plan(), "`k`: a line has 12 elements"),
        (
            top_k.smallest(input, 2, values, indices).rows(4).plan(),
            "`values` has a length of 4: make it at least 6",
        ),
        (top_k.smallest(input, 2, values, indices).rows(5).plan(), "`rows`: the input has 12"),
        (top_k.median(input, values).axis(2, 2, 2).plan(), "`axis`: the input has 12"),
        (
            top_k.kth_largest(input, 0, values).plan(),
            "`k`: a line has 12 elements: choose a rank from 1",
        ),
        (top_k.quantiles(input, &[1.5], values).plan(), "`fractions`: one of them is 1.5"),
        (top_k.quantiles(input, &[f64::NAN], values).plan(), "`fractions`: one of them is NaN"),
        (top_k.quantiles(input, &[0.5; 1025], values).plan(), "`fractions` has a length of 1025"),
        (
            sampler.sample(input, input, indices, values).rows(2).plan(),
            "`randoms` has a length of 4",
        ),
        (
            sampler.sample(Slice::new(&long, 1 << 22), input, indices, values).plan(),
            "`rows`: a row has 4194304",
        ),
    ];
    for (result, cause) in refused {
        let error = result.unwrap_err().to_string();
        assert!(error.contains(cause), "{error}");
    }
    assert!(blocking::largest(&[1, 2], usize::MAX, 2).unwrap_err().to_string().starts_with("`k`"));
    assert!(
        blocking::sample(&[0f32; 2], &[Sampling::default()], &[0; 2], 1)
            .unwrap_err()
            .to_string()
            .starts_with("`settings`")
    );
    assert_eq!(blocking::largest::<u16>(&[], 0, 0).unwrap(), (vec![], vec![]));
}

#[test]
fn the_array_for_quantiles_of_integers_must_suit_the_method() {
    let gpu = upsweep_top_k::Gpu::open_blocking().unwrap();
    let (keys, narrow, wide) = (
        gpu.upload(&[1i64, 2]).unwrap(),
        gpu.zeros::<i64>(1).unwrap(),
        gpu.zeros::<f64>(1).unwrap(),
    );
    let top_k = TopK::<i64>::new(&gpu).unwrap();
    for ranks in
        [top_k.median(&keys, &narrow).method(QuantileMethod::Linear), top_k.median(&keys, &wide)]
    {
        assert!(ranks.plan().unwrap_err().to_string().starts_with("`values`: the method gives"));
    }
}

fn check_scratch<K: Key>(gpu: &Gpu) {
    let buffers = [0; 3].map(|_| gpu.blank(1 << 26, Gpu::USAGE));
    let top_k = TopK::<K>::new(&gpu.context).unwrap();
    for length in [101, 1000, 1025, 5000, 20_000, 1 << 17, 410_000, 1 << 20, 1 << 23] {
        for (rows, k) in [1, (1 << 23) / length]
            .into_iter()
            .flat_map(|rows| [1, length / 300, (length - 1) / 100].map(|k| (rows, k)))
        {
            let [input, values, indices] =
                buffers.each_ref().map(|buffer| Slice::new(buffer, rows * length));
            let scratch =
                top_k.largest(input, k, values, indices).rows(length).scratch_size().unwrap();
            // The margin allows for aligning each of a few ranges of scratch.
            let most = (rows * length * size_of::<K>().max(2) / 4) as u64 + 1536;
            assert!(scratch <= most, "{gpu}: {k} of {rows} x {length} take {scratch}, not {most}");
        }
    }
}

#[test]
fn scratch_is_a_quarter_of_the_input_while_k_is_under_a_hundredth() {
    for gpu in both_paths() {
        check_scratch::<u8>(gpu);
        check_scratch::<F16>(gpu);
        check_scratch::<f32>(gpu);
        check_scratch::<u64>(gpu);
    }
}

fn check_scratch_of_ranks<K: Key>(gpu: &Gpu) {
    let top_k = TopK::<K>::new(&gpu.context).unwrap();
    // The plan changes its kernels just past powers of two.
    let lengths = (0..23).flat_map(|power| [1 << power, (1 << power) + 1, 3 << power >> 1]);
    for length in lengths {
        for rows in [1, 130, 390, (1 << 23) / length].map(|it: usize| it.min((1 << 23) / length)) {
            let [input, values] = [rows * length, rows].map(Slice::placeholder);
            let ks = (0..12).flat_map(|power| [length >> power, (length >> power) * 2 / 3]);
            let kths = ks.filter(|&k| k > 0).map(|k| (k, top_k.kth_smallest(input, k, values)));
            let most = (rows * length * size_of::<K>().max(2) / 4).max(8 * rows) as u64 + 2048;
            for (k, ranks) in kths.chain([(0, top_k.median(input, values))]) {
                let scratch = ranks.rows(length).scratch_size().unwrap();
                assert!(
                    scratch <= most,
                    "{gpu}: {k} of {rows} x {length} take {scratch}, not {most}"
                );
            }
        }
    }
}

#[test]
fn the_scratch_of_ranks_is_a_quarter_of_the_input_at_any_rank() {
    for gpu in both_paths() {
        check_scratch_of_ranks::<u8>(gpu);
        check_scratch_of_ranks::<F16>(gpu);
        check_scratch_of_ranks::<f32>(gpu);
        check_scratch_of_ranks::<u64>(gpu);
    }
}
