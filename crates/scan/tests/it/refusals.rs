//! Tests the errors for wrong maps and predicates and for options that do not go together, and the size of scratch.

use upsweep_scan::{Compactor, Error, Expander, Extremes, F16, Op, Scanner, Slice};
use upsweep_testkit::portable;

#[track_caller]
fn assert_refused<T>(result: Result<T, Error>, parts: &[&str]) {
    let message = result.err().expect("an error").to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message}");
}

#[test]
fn a_wrong_map_is_refused_with_its_own_line() {
    let scanner = Scanner::<f32>::new(&portable().context, Op::Sum).unwrap();
    let wrong = [
        ("", "map:1: no `map`"),
        ("\nfn map(x: u32) -> f32 {\nreturn nothing; }", "map:3: no definition in scope"),
        ("fn map(x: u32) -> f32 {\nreturn combine(1.0, 2.0); }", "map:2:"),
        ("\nfn map(x: u32) -> u32 { return x; }", "map:2: its result must be made of `f32`"),
        ("\nfn map(x: f32) -> f32 { return x; }", "map:2: its element must be made of `u32`"),
        ("fn map(x: u32, index: i32) -> f32 { return 0.0; }", "map:1: define `fn map("),
        ("fn map() -> f32 { return 0.0; }", "map:1: define `fn map("),
        ("fn map(x: u32) {}", "map:1: define `fn map("),
        ("fn map(x: u32, i: u32, p: bool) -> f32 { return 0.0; }", "map:1: its parameters"),
        ("fn map(x: u32, i: u32, p: array<u32, 65>) -> f32 { return 0.0; }", "260 bytes"),
        ("\nvar<private> seen: u32;\nfn map(x: u32) -> f32 { return 0.0; }", "map:2: declare only"),
        ("fn map(x: u32) -> f32 { return 0.0; }\n/* open", "map:2:"),
        ("fn map(x: u32) -> f32 { return 0.0; }\n#import core/words", "map:2:"),
        (
            "\ndiagnostic(off, derivative_uniformity);\nfn map(x: u32) -> f32 { return 0.0; }",
            "map:2:",
        ),
    ];
    for (wgsl, message) in wrong {
        let result = scanner.map::<u32>(wgsl);
        assert!(matches!(result, Err(Error::Shader { .. })), "{wgsl}");
        assert_refused(result, &[message]);
    }
    let wgsl = "fn map(x: vec2f) -> f32 { return x.x; }";
    assert_refused(
        scanner.map::<[f32; 3]>(wgsl),
        &["map:1: its element", "8 bytes in WGSL but 12"],
    );
    assert_refused(scanner.map::<[u8; 3]>(wgsl), &["`E`", "multiple of 4"]);
    assert_refused(scanner.map::<[f32; 512]>(wgsl), &["`E`", "keep to 1024"]);
    assert_refused(
        scanner.map::<u32>("fn map(x: array<u32, 99999999>) -> f32 { return 0.0; }"),
        &["map:1: its element"],
    );

    let context = &portable().context;
    let floats = "fn map(x: u32) -> vec2f { return vec2f(); }";
    assert_refused(
        Scanner::<f64>::new(context, Op::Sum).unwrap().map::<u32>(floats),
        &["map:1:", "`u32, u32`"],
    );
    let operator = "struct Pair { a: f32, b: i32 }
        fn identity() -> Pair { return Pair(); }
        fn combine(a: Pair, b: Pair) -> Pair { return b; }";
    assert_refused(
        Scanner::<[u32; 2]>::with_operator(context, operator).unwrap().map::<u32>(floats),
        &["map:1:", "`f32, i32`"],
    );
}

#[test]
fn a_wrong_predicate_is_refused_with_its_own_line() {
    let filter = |wgsl| Compactor::<u32>::with_predicate(&portable().context, wgsl);
    assert_refused(
        filter("\nfn predicate(x: u32) -> u32 { return x; }"),
        &["predicate:2:", "-> bool"],
    );
    assert_refused(filter("fn predicate(x: u32) -> bool {\n\nreturn x >; }"), &["predicate:3:"]);
    assert!(
        filter("\u{feff}// Größe\r\nfn predicate(x: u32) -> bool {\r\n return true; } // end")
            .is_ok()
    );
}

#[test]
fn options_that_do_not_go_together_are_named() {
    let gpu = portable();
    let buffers = [(); 5].map(|()| gpu.guarded(&[0u32; 64]));
    let [a, b, c, d, e] = buffers.each_ref().map(|it| it.slice());
    let scanner = Scanner::<u32>::new(&gpu.context, Op::Sum).unwrap();
    let reduce = || scanner.reduce(a, b);
    assert_refused(reduce().rows(8).segments(c).plan(), &["`rows`", "`segments`"]);
    assert_refused(reduce().clamped().plan(), &["`clamped`"]);
    assert_refused(
        Extremes::<u32>::new(&gpu.context)
            .unwrap()
            .min_max(a, buffers[1].slice_of(1))
            .last()
            .plan(),
        &["`last`"],
    );
    assert_refused(reduce().rows(7).plan(), &["`rows`", "64 elements"]);
    assert_refused(reduce().by_key::<u16>(c, d, e).plan(), &["`keys`", "multiple of 4"]);
    assert_refused(reduce().parameters(c).plan(), &["`parameters`", "leave them out"]);
    assert_refused(
        scanner.reduce(a, buffers[1].slice_of(7)).rows(8).plan(),
        &["`total`", "at least 8"],
    );
    assert_refused(
        scanner.reduce(buffers[0].slice_of(0), b).axis(u64::MAX, 0, 2).plan(),
        &["`total`"],
    );
    assert_refused(scanner.inclusive(a).heads(b).by_key::<u32>(c).plan(), &["`heads`", "`by_key`"]);
    assert_refused(scanner.inclusive(a).segments(b).total(c).plan(), &["`total`"]);

    let mapped = scanner.map::<F16>("fn map(x: f32, i: u32, p: u32) -> u32 { return p; }").unwrap();
    assert_refused(mapped.reduce(a, b).plan(), &["`parameters`", "give it"]);
    assert_refused(mapped.inclusive(a).parameters(c).plan(), &["`output`"]);
    assert_refused(mapped.inclusive(a).output(a).parameters(c).plan(), &["overlap"]);

    let compactor = Compactor::<u32>::new(&gpu.context).unwrap();
    let short = buffers[2].slice_of(63);
    assert_refused(compactor.unique(a, b, d).bit_flags().plan(), &["`bit_flags`"]);
    assert_refused(compactor.indices(a, b, d).with_indices(c).plan(), &["`with_indices`"]);
    assert_refused(
        compactor.select(a, short, b, d).bit_flags().plan(),
        &["`flags`", "at least 64"],
    );
    assert_refused(compactor.partition(a, b, short, d).plan(), &["`output`", "at least 64"]);
    assert_refused(
        Expander::new(&gpu.context).unwrap().expand(a, b, d).ranks(short).plan(),
        &["`ranks`"],
    );
    assert_refused(Extremes::<[f64; 9]>::new(&gpu.context), &["`T`", "1 to 8"]);
    assert_refused(Extremes::<[f32; 0]>::new(&gpu.context), &["`T`", "1 to 16"]);
}

#[test]
fn scratch_stays_within_a_twentieth_of_the_input() {
    const LEN: usize = 1 << 20;
    let gpu = portable();
    let buffers = [(); 3].map(|()| gpu.guarded(&vec![0u32; LEN]));
    let [input, output, offsets] = buffers.each_ref().map(|it| it.slice());
    let offsets = Slice::at(offsets.buffer(), offsets.offset(), 9);
    let (singles, halves) =
        (Extremes::<f32>::new(&gpu.context).unwrap(), Extremes::<F16>::new(&gpu.context).unwrap());
    for (search, size) in [(singles.argmax(input, output), 4), (halves.argmax(input, output), 2)] {
        let shapes = [[1, LEN, 1], [1, LEN / 4, 4], [1, 512, LEN / 512], [LEN / 2048, 2048, 1]];
        let searches =
            shapes.map(|[outer, length, inner]| search.clone().axis(outer, length, inner));
        for search in searches.into_iter().chain([search.segments(offsets)]) {
            assert!(20 * search.scratch_size().unwrap() <= size * LEN as u64, "{search:?}");
        }
    }
}

#[test]
fn a_tensor_that_fills_a_binding_is_not_cut_for_it() {
    let gpu = portable().with_limits(|limits| limits.max_storage_buffer_binding_size = 1 << 17);
    let (input, output) = (gpu.buffer(&[0u32; 1 << 15]), gpu.buffer(&[0u32; 1 << 10]));
    let scanner = Scanner::<u32>::new(&gpu.context, Op::Sum).unwrap();
    let reduce = scanner.reduce(Slice::new(&input, 1 << 15), Slice::new(&output, 1 << 10));
    assert_eq!(reduce.axis(1, 32, 1 << 10).scratch_size(), Ok(0));
}
