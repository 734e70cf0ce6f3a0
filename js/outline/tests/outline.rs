//! The outline against naga.

use upsweep_kernels::internal::naga::valid::Capabilities;
use upsweep_kernels::internal::{
    Composed, Profile, Reader, UserFunction, UserOperator, Wanted, covering, workgroup_memory,
};
use upsweep_kernels::{Error, wgpu};
use upsweep_outline::READER;

#[test]
fn every_entry_point_with_each_of_its_files_reads_as_naga_reads_it() {
    let profiles = Profile::all_on(wgpu::Backend::BrowserWebGpu);
    let variants =
        covering(profiles.iter().flat_map(upsweep_registry::variants).collect(), &[], false);
    assert!(variants.len() > 100);
    for variant in variants {
        let [ours, nagas] = [READER, Reader::NAGA].map(|reader| {
            let survey = (reader.survey)(&variant.draft().unwrap(), Capabilities::all()).unwrap();
            let entries = survey.module.entry_points.iter().zip(&survey.uses);
            let mut entries: Vec<_> = entries
                .map(|(it, uses)| {
                    (it.name.clone(), it.workgroup_size, workgroup_memory(&survey.module, uses))
                })
                .collect();
            let mut bindings = variant.bindings_by(reader).unwrap();
            bindings.sort_by_key(|it| it.index);
            entries.sort();
            (entries, bindings, variant.compose_by(reader, true).unwrap().source)
        });
        assert_eq!((ours.0, ours.1), (nagas.0, nagas.1), "{}", variant.describe());
        assert!(ours.2 == nagas.2, "{} unrolls differently", variant.describe());
    }
}

/// Declarations, and the size of their `T`.
const TYPES: [(&str, usize); 10] = [
    ("alias T = u32;", 4),
    ("alias T = vec2<i32,>;", 8),
    ("alias T = mat3x3f;", 48),
    ("alias F = f32; alias T = mat2x2<F>;", 16),
    ("alias T = array<vec3u, N << 1>; const N = max(1, (7 >> 2)) * 1u;", 32),
    ("alias T = array<array<u32, 0x2>, select(1, 3, 2 > 1 && !false)>;", 24),
    ("struct T { a: u32, b: vec3f, c: i32 }", 32),
    ("struct T { @size(12) a: u32, @align(8,) b: Inner, } struct Inner { x: array<f32, 3>, };", 32),
    ("/* struct T { /* } */ */ struct T { é: u32 } // }", 4),
    ("const_assert 1 < 2; struct T { a: vec2u, b: u32 } fn helper(p: ptr<function, T>) { }", 16),
];

fn operator(declarations: &str) -> String {
    format!(
        "{declarations}\nfn identity() -> T {{ return T(); }}
        @must_use fn combine(a: T, b: T,) -> T {{ if true {{ return a; }} else {{ return b; }} }}"
    )
}

#[test]
fn a_callers_types_lie_as_naga_lays_them() {
    for (declarations, size) in TYPES {
        let map = format!(
            "{declarations}\nfn map(x: T, index: u32, parameters: T) -> u32 {{ return index; }}"
        );
        let [ours, nagas] = [READER, Reader::NAGA].map(|reader| {
            let operator = UserOperator::new(reader, &operator(declarations), size).unwrap();
            let map = UserFunction::new(
                reader,
                "map",
                &map,
                Wanted::Words(size as u32 / 4),
                Wanted::Words(1),
            )
            .unwrap();
            (
                operator.has_floats,
                (operator.code, operator.scalar_types, map.code, map.parameter_words),
            )
        });
        assert_eq!(ours.1, nagas.1, "{declarations}");
        assert!(ours.0 >= nagas.0, "{declarations}");
    }
}

#[test]
fn floats_are_found_however_they_are_written() {
    let has_floats = |expression| {
        let source = format!("fn f(a: u32) -> u32 {{ return u32({expression}); }}");
        (READER.survey)(&Composed::of_text("operator", &source), Capabilities::all())
            .unwrap()
            .has_floats
    };
    for float in ["f32(a)", "1.", ".5", "1e3", "2f", "0x1p2", "unpack2x16float(a).x", "vec2f().x"] {
        assert!(has_floats(float), "{float}");
    }
    for whole in ["a + 0xef", "vec2u(a).x", "array(a)[0]", "unpack4xU8(a).x"] {
        assert!(!has_floats(whole), "{whole}");
    }
}

#[test]
fn what_could_reach_the_librarys_text_or_has_no_layout_is_refused_at_its_line() {
    let deep = format!("alias T = {}u32{};", "array<".repeat(5000), ", 1>".repeat(5000));
    let long = format!("alias T = array<u32, {}1{}>;", "(".repeat(5000), ")".repeat(5000));
    for (declarations, words) in [
        ("alias T = u32; fn open() {", "expected `}`"),
        ("alias T = u32; fn closed() { ) }", "no partner"),
        ("alias T = u32; /* open", "/*"),
        ("alias T = u32; let x = 1;", "expected a declaration"),
        ("alias T = u32; fn lean() { ups_output[0] = 1; }", "`ups_output`"),
        ("alias T = u32; var<private> x: u32;", "declare only"),
        ("alias T = u32; const max = 4;", "`max` is a name"),
        ("alias T = u23;", "unknown type `u23`"),
        ("alias T = T;", "contains itself"),
        ("alias T = array<u32, N>; const N = N;", "whole numbers"),
        ("alias T = array<u32, u32(sqrt(1.0))>;", "whole numbers"),
        ("alias T = array<vec4u, 0x10000000>;", "too large"),
        (&deep, "nests"),
        (&long, "whole numbers"),
    ] {
        let error =
            UserOperator::new(READER, &operator(&format!("\n{declarations}")), 4).unwrap_err();
        let is_right =
            matches!(&error, Error::Shader { line: 2, message, .. } if message.contains(words));
        assert!(is_right, "{error}, instead of {words}");
    }
}

#[test]
fn no_jumble_of_words_panics() {
    let mut random = fastrand::Rng::with_seed(17);
    let (mut taken, trials) = (0, 20_000);
    for _ in 0..trials {
        let (declarations, size) = TYPES[random.usize(..TYPES.len())];
        let source = operator(declarations);
        let mut words: Vec<_> =
            upsweep_kernels::internal::tokens(&source).iter().map(|it| it.1).collect();
        for _ in 0..random.usize(1..4) {
            let [from, to] = [(); 2].map(|()| random.usize(..words.len()));
            words[to] = if random.bool() { words[from] } else { "" };
        }
        taken += usize::from(UserOperator::new(READER, &words.join(" "), size).is_ok());
    }
    assert!((1..trials).contains(&taken));
}
