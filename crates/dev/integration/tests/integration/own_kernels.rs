//! A caller's own kernel runs alone or in a sequence, follows and produces counts, and refuses wrong bindings.

use anyhow::Result;
use upsweep_kernels::{Array, Error, Kernel, Overflow, Sequence, Slice};
use upsweep_radix_sort::Sorter;
use upsweep_testkit::{both_paths, portable};

use crate::arrays::{ROOM, counted, counted_in, dirty, live, small_words, sorted};

const WGSL: &str = "
@group(0) @binding(0) var<uniform> count: u32;
@group(0) @binding(1) var<uniform> limit: vec2u;
@group(0) @binding(2) var<storage> input: array<u32>;
@group(0) @binding(3) var<storage, read_write> output: array<u32>;
@group(0) @binding(7) var<storage, read_write> found: atomic<u32>;
var<workgroup> zero: u32;

@compute @workgroup_size(64)
fn add(@builtin(global_invocation_id) id: vec3u) {
    if id.x < count { output[id.x] = input[id.x] + limit.y + zero; }
}

@compute @workgroup_size(32)
fn find(@builtin(global_invocation_id) id: vec3u) {
    if id.x < count && input[id.x] < limit.x {
        let place = atomicAdd(&found, 1u);
        if place < arrayLength(&output) { output[place] = input[id.x]; }
    }
}

@compute @workgroup_size(1)
fn number(@builtin(workgroup_id) id: vec3u) {
    output[(id.z * 3u + id.y) * 2u + id.x] = id.z * 100u + id.y * 10u + id.x;
}";

#[test]
fn kernels_follow_and_produce_counts_in_a_sequence() -> Result<()> {
    for gpu in both_paths() {
        let context = &gpu.context;
        let (add, find) = (Kernel::new(context, WGSL, "add")?, Kernel::new(context, WGSL, "find")?);
        let (input, results) = (dirty::<u32>(gpu), counted_in::<u32>(gpu, &[], 500));
        let (limit, status) = (
            Array::upload(context, &[[30u32, 10]])?,
            Array::<Overflow>::with_capacity(context, 1)?,
        );
        let mut job = Sequence::new(context);
        let (raised, low) = (job.array::<u32>(ROOM), job.array::<u32>(500));
        let on = |kernel, array| {
            let dispatch = Kernel::threads(kernel, Array::<u32>::count(array));
            dispatch.bind_count("count", array.count()).bind("limit", &limit).bind("input", array)
        };
        job.add(on(&add, &input).output("output", &raised))?;
        let step = job.add(on(&find, &raised).append("output", &low, "found"))?;
        job.add(Sorter::<u32>::new(context)?.keys(&low).output(&results))?;
        let plan = job.status(&status).plan()?;

        for len in [1000, 0, 65, ROOM] {
            let words = small_words(len as u64, len);
            input.write(&gpu.queue, &words)?;
            gpu.run(&plan);
            let expected =
                sorted(&Vec::from_iter(words.iter().map(|it| it + 10).filter(|&it| it < 30)));
            if expected.len() <= 500 {
                assert_eq!(
                    (live(gpu, &results), live(gpu, &status)),
                    (expected, vec![Overflow::default()])
                );
            } else {
                assert_eq!(live(gpu, &status), [Overflow { step, needed: expected.len() as u32 }]);
                assert_eq!(live(gpu, &results).len(), 500);
            }
        }
    }
    Ok(())
}

#[test]
fn a_kernel_runs_alone_on_a_grid_or_on_threads() -> Result<()> {
    let (gpu, context) = (portable(), &portable().context);
    let output = counted_in::<u32>(gpu, &[1], 12);
    gpu.run(
        &Kernel::new(context, WGSL, "number")?
            .workgroups([2, 3, 2])
            .output("output", &output)
            .plan()?,
    );
    assert_eq!(live(gpu, &output), [0, 1, 10, 11, 20, 21, 100, 101, 110, 111, 120, 121]);

    let (find, limit) = (Kernel::new(context, WGSL, "find")?, Array::upload(context, &[5u32, 0])?);
    for (words, expected) in [(vec![9u32, 3, 1], vec![3]), (vec![], vec![])] {
        let (input, len) = (Array::upload(context, &words)?, words.len().min(2));
        let dispatch =
            find.threads(len).bind_count("count", len).bind("limit", &limit).bind("input", &input);
        gpu.run(&dispatch.clone().append("output", &output, "found").plan()?);
        assert_eq!(live(gpu, &output), expected);
        // An array without room still learns how much it needs.
        let empty = Array::<u32>::with_capacity(context, 0)?;
        gpu.run(&dispatch.append("output", &empty, "found").plan()?);
        assert_eq!(empty.read_count_blocking(context, &gpu.queue)?, expected.len());
    }
    Ok(())
}

#[test]
fn a_wrong_binding_is_an_error_that_names_it() -> Result<()> {
    let (gpu, context) = (portable(), &portable().context);
    let (add, limit) = (Kernel::new(context, WGSL, "add")?, Array::upload(context, &[[0u32; 2]])?);
    let (input, output, wide) = (counted(gpu, &[1u32]), dirty::<u32>(gpu), dirty::<i64>(gpu));
    let (plain, short) = (gpu.buffer(&[0u32; 1024]), Array::<u32>::zeros(context, 1)?);
    let floats = dirty::<f32>(gpu);
    let start = || add.threads(8).bind_count("count", 8);
    let most = || start().bind("limit", &limit).output("output", &output);
    let mistakes = [
        (most(), "`input` is used by the kernel"),
        (
            most().bind("inputs", &input),
            "no buffer called `inputs`: choose among `count`, `limit`, `input`, `output`",
        ),
        (most().bind("input", &input).bind("input", &input), "`input` is given twice"),
        (most().bind("input", &wide), "`input` has elements of 4 bytes, but its array's have 8"),
        (most().bind("input", &floats), "it is an array of `f32`: give an array of `u32`"),
        (most().bind("input", Slice::at(&plain, 4, 8)), "`input` starts at byte 4"),
        (most().bind("input", Slice::new(&plain, 2000)), "`input` cannot be bound"),
        (most().bind("input", &output), "`input` cannot be bound"),
        (most().output("input", &input), "`input` is given as an output"),
        (most().bind_count("input", 3), "`input` is given a count"),
        (start().bind("limit", Slice::new(&plain, 1)), "`limit` is a uniform"),
        (start().bind("limit", &short), "`limit` has 4 bytes: give it at least 8"),
        (start().output("output", &short), "`output` has a length of 1"),
        (add.threads(1 << 30), "`threads` needs a `max_compute_workgroups_per_dimension`"),
        (
            start()
                .bind("limit", &limit)
                .bind("input", Slice::new(&plain, 8))
                .bind("output", Slice::at(&plain, 256, 8)),
            "`input` is only read, but the kernel writes its buffer",
        ),
    ];
    for (dispatch, expected) in mistakes {
        let message = dispatch.plan().unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
    Ok(())
}

#[test]
fn a_wrong_shader_is_an_error_at_its_line() {
    let main = "@compute @workgroup_size(1) fn main() { _ = it; }";
    let mistakes = [
        (format!("\n\nconst it = nothing;\n{main}"), 3),
        (format!("\n@group(1) @binding(0) var<uniform> it: u32;\n{main}"), 2),
        (format!("\n@group(0) @binding(0) var it: sampler;\n{main}"), 2),
        ("override size: u32;\n@compute @workgroup_size(size) fn main() {}".into(), 2),
    ];
    for (wgsl, at) in mistakes {
        let result = Kernel::new(&portable().context, &wgsl, "main");
        assert!(
            matches!(result, Err(Error::Shader { file: "kernel", line, .. }) if line == at),
            "{result:?}"
        );
    }
    assert!(
        Kernel::new(&portable().context, WGSL, "main").unwrap_err().to_string().contains("fn main")
    );
}
