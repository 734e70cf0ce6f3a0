//! Tests that errors name the wrong argument or line, and that the composer leaves the user's WGSL alone.

use upsweep_testkit::{both_paths, portable};
use upsweep_workgroup::{Collectives, Error, Operator};

/// Returns a kernel of 128 threads around `body`, which starts at line 6.
fn kernel(body: &str) -> String {
    format!(
        "@group(0) @binding(0) var<storage, read_write> data: array<u32>;
        @compute @workgroup_size(128)
        fn main(
            own : UpsBuiltins,
        ) {{
            {body}
        }}"
    )
}

fn empty() -> Collectives {
    Collectives::new(&portable().context, 128)
}

fn sum() -> Collectives {
    empty().reduce("sum", Operator::sum("u32"), 1)
}

#[test]
fn a_wrong_argument_is_named() {
    let context = &portable().context;
    for (collectives, start) in [
        (
            Collectives::new(context, 40),
            "`threads`: 40 is not a multiple of 16: round it up or down",
        ),
        (Collectives::new(context, 0), "`threads`: 0 is out of range: keep it in 16..=256"),
        (Collectives::new(context, 512), "`threads`: 512 is out of range"),
        (Collectives::new(context, 64), "`kernel`: give `main` a `@workgroup_size(64)`"),
        (empty().sort("a", "u32", 0), "`items`: 0 is out of range"),
        (empty().sort("a", "u32", u32::MAX), "`items`: 4294967295 is out of range"),
        (empty().sort("a", "vec2u", 1), "`key`: `vec2u` is not a key type"),
        (empty().rank("a", 9, 1), "`bits`: 9 is out of range"),
        (empty().histogram("a", 0, 1), "`bins`: 0 is out of range"),
        (empty().histogram("a", 4097, 1), "`bins`: 4097 is out of range"),
        (empty().sort("a b", "u32", 1), "`prefix`: \"a b\" is not a name"),
        (empty().sort("", "u32", 1), "`prefix`: \"\" is not a name"),
        (empty().sort("ups", "u32", 1), "`prefix`: `ups` is taken"),
        (sum().sort("sum", "u32", 1), "`prefix`: `sum` is taken"),
        (empty().load("a", "bool", 1, "true"), "`ty`: `bool`: the type must be made of"),
        (
            empty().store("a", "array<u32, 900>", 1, ""),
            "`ty`: `array<u32,900>`: the type is too large",
        ),
        (empty().load("a", "u32 // $a", 1, "1"), "`ty`: \"u32//$a\" is not a type"),
        (empty().load("a", "Missing", 1, "1"), "expression:1: no definition in scope"),
        (empty().load("a", "u32", 1, "\nnothing"), "expression:2: no definition in scope"),
    ] {
        let error = collectives.shader(&kernel("ups_enter(own);")).unwrap_err().to_string();
        assert!(error.starts_with(start), "{error}");
    }
}

#[test]
fn a_wrong_kernel_is_refused_at_its_line() {
    for (source, start) in [
        (kernel("ups_enter(own);\nlet a = sum_totals(array(1));"), "kernel:7: "),
        (kernel("ups_enter(own);\ndata[0] = sum_total(array(1u, 2u));"), "kernel:7: "),
        (kernel("data[0] = sum_total(array(1));"), "`kernel`: `main` must first call `ups_enter"),
        (kernel("") + "\nfn min(a: u32, b: u32) -> u32 { return a; }", "kernel:8: `min` is a name"),
        (kernel("if true {"), "kernel:8: "),
        (
            kernel("").replace("own :", "@builtin(subgroup_size) n: u32, own:"),
            "`kernel`: leave out `n`",
        ),
        (kernel("") + "\nconst sum_total = 1;", "kernel:8: "),
    ] {
        let error = sum().shader(&source).unwrap_err().to_string();
        assert!(error.starts_with(start), "{error}");
    }
}

#[test]
fn workgroup_memory_is_as_documented_and_counts_only_where_it_is_used() {
    // The kernel's own array fills the default limit, so the excess in the error is what the collective takes.
    let needed = |collectives: Collectives, call: &str| {
        let body = format!("ups_enter(own); full[0] = 1; {call};");
        match collectives.shader(&(kernel(&body) + "var<workgroup> full: array<u32, 4096>;")) {
            Err(Error::Limit { needed, available: 16384, .. }) => needed - 16384,
            other => other.map(|_| 0).unwrap(),
        }
    };
    let load = || empty().load("p", "vec2u", 3, "vec2(index)");
    assert_eq!(needed(load(), "p_striped(0, 1, vec2u())"), 0);
    assert_eq!(needed(load(), "p_blocked(0, 1, vec2u())"), 128 * 3 * 8);
    assert_eq!(needed(sum(), "sum_total(array(1))"), 128 / 16 * 17 * 4);
    assert_eq!(
        needed(
            empty().sort_pairs("p", "u32", "vec4f", 1),
            "p_ascending(array(1), array(vec4f()), 1)"
        ),
        128 * 4
    );
    assert_eq!(needed(empty().histogram("p", 100, 1), "p_clear()"), 400);
    assert_eq!(needed(empty().rank("p", 8, 1), "p_ranks(array(1))"), 128 / 16 * 256 * 4 + 544);
}

#[test]
fn a_kernel_may_have_a_byte_order_mark_carriage_returns_and_directives_in_comments() {
    let body = "ups_enter(own); // $sum #import core/count é
        var words = array(ups_thread);
        for (var i = 1; i < 3; i++) { // unroll
            words[0] += 1;
        }
        data[ups_thread] = sum_total(words);";
    let saved = format!("\u{feff}// é\n{}", kernel(body)).replace('\n', "\r\r\n");
    for gpu in both_paths() {
        let collectives =
            Collectives::new(&gpu.context, 128).reduce("sum", Operator::sum("u32"), 1);
        let shader = collectives.shader(&saved).unwrap();
        assert!(shader.contains("// $sum #import core/count é"));
        assert_eq!(gpu.run_workgroup(&shader, &[0u32; 128]), [(2..130).sum::<u32>(); 128]);
    }
}
