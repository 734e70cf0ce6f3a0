//! Wrong functions, types, views and operands, each of which must be an error that names the culprit.

use std::fmt::Debug;

use upsweep_testkit::portable;
use upsweep_transform::{Array, Error, Slice, Transformer};

const COPY: &str = "fn transform(x: u32) -> u32 { return x; }";

#[track_caller]
fn assert_refused<T: Debug>(result: Result<T, Error>, start: &str) {
    let error = result.unwrap_err().to_string();
    assert!(error.starts_with(start), "{error}");
}

#[test]
fn a_wrong_function_is_refused_at_its_line() {
    let context = &portable().context;
    let new = |wgsl| Transformer::<(f32, bool), (u8, f32)>::new(context, wgsl);
    assert_refused(
        new("\nfn other() {}"),
        "transform:1: no `transform`: define `fn transform(x0: T0, x1: T1, index",
    );
    assert_refused(
        new("\nfn transform(a: f32) -> f32 { return a; }"),
        "transform:2: define `fn transform(",
    );
    assert_refused(
        new("fn transform(a: f32, b: bool, i: i32) -> f32 { return a; }"),
        "transform:1: define",
    );
    assert_refused(
        new("fn transform(a: u32, b: bool) -> u32 { return a; }"),
        "transform:1: its argument 1 must be made of `f32`",
    );
    assert_refused(
        new("fn transform(a: f32, b: u32) -> u32 { return b; }"),
        "transform:1: its argument 2 must be a `bool`",
    );
    assert_refused(
        new("fn transform(a: f32, b: bool) -> vec2f { return vec2f(a); }"),
        "transform:1: its result must be a struct of 2 members",
    );
    assert_refused(
        new("struct R { x: u32, y: u32 }\nfn transform(a: f32, b: bool) -> R { return R(); }"),
        "transform:2: its result's `y` must be made of `f32`",
    );
    assert_refused(
        new("\n\nfn f() { let x = i64_div(vec2u(), vec2u()); }"),
        "transform:3: no definition in scope",
    );
    assert_refused(Transformer::<[u8; 3], u32>::new(context, COPY), "`I`: an element has 3 bytes");
    assert_refused(Transformer::<u32, [u32; 512]>::new(context, COPY), "`O`: it has 2048 bytes");
    assert_refused(Transformer::<u32, ()>::new(context, COPY), "`O`: it has no column");
}

#[test]
fn a_wrong_view_is_refused() {
    let context = &portable().context;
    let copy = Transformer::<u32, u32>::new(context, COPY).unwrap();
    let [input, indices, output] = [8; 3].map(Slice::placeholder);
    let plan = |view| copy.transform(view, output).scratch_size();
    assert_refused(
        plan(input.field(8, 6)),
        "`input`: a field of 4 bytes at byte 6 does not fit a record of 8",
    );
    assert_refused(
        plan(input.field(0, 0)),
        "`input`: a field of 4 bytes at byte 0 does not fit a record of 0",
    );
    assert_refused(
        plan(input.field(8, 2)),
        "`input`: the field lies at byte 2 of 8: make both multiples of 4",
    );
    assert_refused(plan(input.field(usize::MAX - 3, 0)), "`input`: the field lies at byte 0 of");
    assert_refused(
        plan(input.through(indices).through(indices)),
        "`input`: a view can have only one array",
    );
    assert_refused(
        plan(Slice::placeholder(1 << 26).through(indices)),
        "`input` needs a `max_storage_buffer_binding",
    );
    assert_refused(plan(output.through(indices)), "`output` and `input` overlap");
    assert_refused(plan(output.field(8, 0)), "`output` and `input` overlap");

    let wgsl = "fn transform(a: u32, b: bool) -> u32 { return a + u32(b); }";
    let add = Transformer::<(u32, bool), u32>::new(context, wgsl).unwrap();
    let bitmap = Array::<u8>::zeros(context, 2).unwrap();
    let plan = |bits| add.transform((input, bits), output).scratch_size();
    plan(bitmap.bits(8, 8)).unwrap();
    assert_refused(
        plan(bitmap.bits(9, 8)),
        "`input.1`: 8 bits after the first 9 do not fit an array of 16 bits",
    );
    assert_refused(plan(bitmap.bits(-1, 8)), "`input.1`: 8 bits after the first");
    assert_refused(plan(bitmap.bits(0, 7)), "`input.1` has a length of 7: make it at least 8");
    assert_refused(plan(Slice::new(bitmap.buffer(), 8).bits(25)), "`input.1` ends at byte 8");
    assert_refused(plan(Slice::new(bitmap.buffer(), 8).bits(-1)), "`input.1` ends at byte");
}

#[test]
fn wrong_operands_are_refused() {
    let context = &portable().context;
    let wgsl = "struct R { a: u32, b: u32 } fn transform(a: u32, b: u32) -> R { return R(b, a); }";
    let swap = Transformer::<(u32, u32), (u32, u32)>::new(context, wgsl).unwrap();
    let [a, b, c, d] = [8; 4].map(Slice::placeholder);
    let short = Slice::placeholder(7);
    assert_refused(
        swap.transform(a, (c, d)).scratch_size(),
        "`input`: the function has 2 such columns, not 1",
    );
    assert_refused(
        swap.transform((a, b), c).scratch_size(),
        "`output`: the function has 2 such columns, not 1",
    );
    assert_refused(
        swap.transform((a, short), (c, d)).scratch_size(),
        "`input.1` has a length of 7",
    );
    assert_refused(
        swap.transform((a, b), (c, short)).scratch_size(),
        "`output.1` has a length of 7",
    );
    assert_refused(
        swap.transform((a, b), (c, c)).scratch_size(),
        "`output.0` and `output.1` overlap",
    );
    assert_refused(
        swap.transform((a, b), (c, d)).parameters(short).scratch_size(),
        "`parameters`: ",
    );

    let through = |values: Slice<'static>| values.through::<u32>(Slice::placeholder(8));
    let wgsl = "fn transform(a: u32, b: u32, c: u32, d: u32) -> u32 { return a; }";
    let first = Transformer::<(u32, u32, u32, u32), u32>::new(context, wgsl).unwrap();
    assert_refused(
        first
            .transform((through(a), through(b), through(c), through(d)), Slice::placeholder(8))
            .plan(),
        "`input` needs a `max_storage_buffers_per_shader_stage` of 9, but the device has 8",
    );
}
