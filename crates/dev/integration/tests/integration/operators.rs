//! Operators, maps and predicates whose WGSL is unusual, huge or short-lived.

use anyhow::Result;
use upsweep_kernels::internal::compiled;
use upsweep_scan::{Compactor, Error, Op, Path, Scanner, Slice};
use upsweep_testkit::{Gpu, portable};
use upsweep_workgroup::Collectives;

/// The WGSL of an operator on `u32`. `declarations` are on line 1, and `body`, the body of `combine`, is on line 3.
fn u32_operator(declarations: &str, body: &str) -> String {
    format!(
        "{declarations}\nfn identity() -> u32 {{ return 0; }}\nfn combine(a: u32, b: u32) -> u32 {{ {body} }}"
    )
}

/// Returns the inclusive scan of `values`.
fn scanned<T: bytemuck::Pod>(scanner: &Scanner<T>, values: &[T]) -> Result<Vec<T>> {
    let (gpu, buffer) = (portable(), portable().buffer(values));
    gpu.run(&scanner.inclusive(Slice::new(&buffer, values.len())).plan()?);
    Ok(gpu.read(&buffer))
}

#[test]
fn an_array_of_an_alias_is_a_type_like_any_other() -> Result<()> {
    let wgsl = "alias V = vec2u;
        fn identity() -> array<V, 2> { return array<V, 2>(); }
        fn combine(a: array<V, 2>, b: array<V, 2>) -> array<V, 2> { return array(a[0] + b[0], max(a[1], b[1])); }";
    let scanner = Scanner::with_operator(&portable().context, wgsl)?;
    assert_eq!(scanned(&scanner, &[[1u32, 2, 3, 4], [1, 1, 9, 1]])?, [[1, 2, 3, 4], [2, 3, 9, 4]]);
    Ok(())
}

#[test]
fn a_plain_constant_may_have_any_name() -> Result<()> {
    let (context, wgsl) = (
        &portable().context,
        u32_operator(
            "const max = 4; const ups_params = 1;",
            "return a + b + max - 4 * ups_params;",
        ),
    );
    assert_eq!(scanned(&Scanner::<u32>::with_operator(context, &wgsl)?, &[1, 2, 3])?, [1, 3, 6]);
    let in_kernel = Collectives::new(context, 64).shader("\nconst max = 4;");
    assert!(matches!(in_kernel, Err(Error::Shader { file: "kernel", line: 2, .. })));
    Ok(())
}

#[test]
fn a_vec3_lies_as_in_a_wgsl_array_or_packed() -> Result<()> {
    let (gpu, wgsl) = (
        portable(),
        "fn identity() -> vec3f { return vec3f(); } fn combine(a: vec3f, b: vec3f) -> vec3f { return a + b; }",
    );
    let padded = Scanner::<[f32; 4]>::with_operator(&gpu.context, wgsl)?;
    let points = [[1.0, 2.0, 3.0, f32::NAN], [4.0, 5.0, 6.0, 77.0]];
    assert_eq!(scanned(&padded, &points)?, [[1.0, 2.0, 3.0, 0.0], [5.0, 7.0, 9.0, 0.0]]);
    let packed = Scanner::<[f32; 3]>::with_operator(&gpu.context, wgsl)?;
    assert_eq!(scanned(&packed, &[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]])?[1], [5.0, 7.0, 9.0]);

    let mapped = padded.map::<[f32; 4]>("fn map(x: vec3f) -> vec3f { return x.zyx; }")?;
    let (input, total) = (gpu.buffer(&points), gpu.buffer(&[9f32; 4]));
    gpu.run(&mapped.reduce(Slice::new(&input, 2), Slice::new(&total, 1)).plan()?);
    assert_eq!(gpu.read::<f32>(&total), [9.0, 7.0, 5.0, 0.0]);
    Compactor::<[f32; 4]>::with_predicate(
        &gpu.context,
        "fn predicate(x: vec3f) -> bool { return x.z > 0; }",
    )?;
    Ok(())
}

#[test]
fn what_cannot_work_is_refused_at_once_with_its_line() -> Result<()> {
    let context = &portable().context;
    let chain: String = (0..30_000).map(|it| format!("const c{it} = c{};", it + 1)).collect();
    for (declarations, body, line, words) in [
        ("const max = 4u;", "return a;".into(), 1, "`max` is a name"),
        ("enable f16;", "return a;".into(), 1, "leave out `enable`"),
        ("", format!("return {}b;", "a + ".repeat(30_000)), 3, "over 256"),
        ("", format!("return {}b;", "~".repeat(30_000)), 3, "over 256"),
        ("", format!("return {}b{};", "(".repeat(30_000), ")".repeat(30_000)), 3, "over 256"),
        ("", format!("return vec2(a){}.x;", ".xy".repeat(30_000)), 3, "over 256"),
        (
            "",
            format!("{} {{ }} return a;", "if a == b { return b; } else ".repeat(30_000)),
            3,
            "over 256",
        ),
        (&chain, "return a;".into(), 1, "4096 declarations"),
    ] {
        let wgsl = u32_operator(declarations, &body);
        let errors = [
            Scanner::<u32>::with_operator(context, &wgsl).unwrap_err(),
            Scanner::<u32>::new(context, Op::Sum)?.map::<u32>(&wgsl).unwrap_err(),
            Compactor::<u32>::with_predicate(context, &wgsl).unwrap_err(),
        ];
        let of_kernel =
            words.contains("256").then(|| Collectives::new(context, 64).shader(&wgsl).unwrap_err());
        for error in errors.into_iter().chain(of_kernel) {
            assert!(
                matches!(&error, Error::Shader { line: at, message, .. } if *at == line && message.contains(words)),
                "{error}"
            );
        }
    }
    Ok(())
}

#[test]
fn an_operator_at_the_limit_works_on_a_threads_stack() -> Result<()> {
    let wgsl = u32_operator("", &format!("return a + b{};", " + 0".repeat(254)));
    assert_eq!(
        scanned(&Scanner::<u32>::with_operator(&portable().context, &wgsl)?, &[1, 2, 3])?,
        [1, 3, 6]
    );
    Ok(())
}

#[test]
fn the_kernels_of_dropped_operators_go_and_those_of_live_ones_stay() -> Result<()> {
    let gpu = pollster::block_on(Gpu::request(Path::Portable, |_| {}))?;
    let (input, total) = (gpu.buffer(&[1u32, 2]), gpu.buffer(&[0u32]));
    let scanner = |number: u32| {
        Scanner::<u32>::with_operator(
            &gpu.context,
            &u32_operator(&format!("// {number}"), "return a + b;"),
        )
    };
    let plan = |scanner: &Scanner<u32>| {
        scanner.reduce(Slice::new(&input, 2), Slice::new(&total, 1)).plan()
    };
    let (kept, orphan) = (scanner(0)?, plan(&scanner(1)?)?);
    drop(plan(&kept)?);
    let counts: Vec<_> = (2..30)
        .map(|it| Ok(plan(&scanner(it)?).map(|_| compiled(&gpu.context).len())?))
        .collect::<Result<_>>()?;
    // The cache keeps the kernels of a few dropped operators, and then stops growing.
    assert!(counts[0] < counts[10] && counts[20] == counts[27], "{counts:?}");
    for scanner in [kept, scanner(29)?] {
        let reduce = scanner.reduce(Slice::new(&input, 2), Slice::new(&total, 1));
        assert!(
            reduce.internal_planner()?.variants().all(|it| compiled(&gpu.context).contains(it))
        );
    }
    gpu.run(&orphan);
    assert_eq!(gpu.read::<u32>(&total), [3]);
    Ok(())
}
