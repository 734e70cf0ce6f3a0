//! Sample kernels that use every collective, so that `cargo xtask validate-shaders` compiles the templates.

use upsweep_kernels::internal::{Profile, Variant};

use crate::{Collectives, Operator};

const KERNEL: &str = "struct Point { at: vec2f, id: array<i32, 2> }
@group(0) @binding(0) var<storage> points: array<Point>;
@group(0) @binding(1) var<storage, read_write> sorted: array<Point>;
@group(0) @binding(2) var<storage, read_write> words: array<u32>;

@compute @workgroup_size(128)
fn sorts(builtins: UpsBuiltins) {
    ups_enter(builtins);
    let own = input_blocked(0u, arrayLength(&points), Point());
    let pairs = by_x_descending(array(own[0].at.x, own[1].at.x), own, 200u);
    output_blocked(0u, 200u, pairs.values);
    words[ups_thread] = u32(keys_ascending(own[0].id, 200u)[1]);
}

@compute @workgroup_size(128)
fn counts(@builtin(workgroup_id) group: vec3u, builtins: UpsBuiltins) {
    ups_enter(builtins);
    let own = array(words[ups_thread], group.x);
    bins_clear();
    bins_add(sums_exclusive(digits_ranks(own), 1u).items);
    words[ups_thread] = bins_count(ups_thread) + u32(far_total(array(points[ups_thread].at)).x);
}";

/// Returns the two entry points of one shader, which between them call every collective.
pub fn variants(profile: &Profile) -> Vec<Variant> {
    let collectives = Collectives::for_profile(profile, 128)
        .load("input", "Point", 2, "points[index]")
        .store("output", "Point", 2, "sorted[index] = value")
        .sort("keys", "i32", 2)
        .sort_pairs("by_x", "f32", "Point", 2)
        .reduce("far", Operator::new("vec2f", "vec2f()", "max(a, b)"), 1)
        .scan("sums", Operator::sum("u32"), 2)
        .rank("digits", 5, 2)
        .histogram("bins", 100, 2);
    ["sorts", "counts"]
        .map(|entry| collectives.variant(KERNEL, entry).expect("the sample kernel compiles"))
        .into()
}
