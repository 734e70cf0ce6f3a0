//! What is wrong is named, and the caller's text stays text.

use upsweep_testkit::{both_paths, portable};
use upsweep_workgroup::{Collectives, Error, Operator};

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

fn none() -> Collectives {
    Collectives::new(&portable().context, 128)
}

fn sum() -> Collectives {
    none().reduce("sum", Operator::sum("u32"), 1)
}

#[test]
fn a_wrong_argument_is_named() {
    let context = &portable().context;
    for (collectives, start) in [
        (Collectives::new(context, 40), "`threads`: it is 40: make it a multiple of 16"),
        (Collectives::new(context, 0), "`threads`: it is 0: keep it in 16..=256"),
        (Collectives::new(context, 512), "`threads`: it is 512"),
        (Collectives::new(context, 64), "`kernel`: give `main` a `@workgroup_size(64)`"),
        (none().sort("a", "u32", 0), "`items`: it is 0"),
        (none().sort("a", "u32", u32::MAX), "`items`: it is 4294967295"),
        (none().sort("a", "vec2u", 1), "`key`: it is `vec2u`"),
        (none().rank("a", 9, 1), "`bits`: it is 9"),
        (none().histogram("a", 0, 1), "`bins`: it is 0"),
        (none().histogram("a", 4097, 1), "`bins`: it is 4097"),
        (none().sort("a b", "u32", 1), "`prefix`: it is \"a b\""),
        (none().sort("", "u32", 1), "`prefix`: it is \"\""),
        (none().sort("ups", "u32", 1), "`prefix`: `ups` is taken"),
        (sum().sort("sum", "u32", 1), "`prefix`: `sum` is taken"),
        (none().load("a", "bool", 1, "true"), "`ty`: `bool`: the type must be made of"),
        (none().store("a", "array<u32, 900>", 1, ""), "`ty`: `array<u32,900>`: keep"),
        (none().load("a", "u32 // $a", 1, "1"), "`ty`: it is \"u32//$a\""),
        (none().load("a", "Missing", 1, "1"), "expression:1: no definition in scope"),
        (none().load("a", "u32", 1, "\nnothing"), "expression:2: no definition in scope"),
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
    let needed = |collectives: Collectives, call: &str| {
        let body = format!("ups_enter(own); full[0] = 1; {call};");
        match collectives.shader(&(kernel(&body) + "var<workgroup> full: array<u32, 4096>;")) {
            Err(Error::Limit { needed, available: 16384, .. }) => needed - 16384,
            other => other.map(|_| 0).unwrap(),
        }
    };
    let load = || none().load("p", "vec2u", 3, "vec2(index)");
    assert_eq!(needed(load(), "p_striped(0, 1, vec2u())"), 0);
    assert_eq!(needed(load(), "p_blocked(0, 1, vec2u())"), 128 * 3 * 8);
    assert_eq!(needed(sum(), "sum_total(array(1))"), 128 / 16 * 17 * 4);
    assert_eq!(
        needed(
            none().sort_pairs("p", "u32", "vec4f", 1),
            "p_ascending(array(1), array(vec4f()), 1)"
        ),
        128 * 4
    );
    assert_eq!(needed(none().histogram("p", 100, 1), "p_clear()"), 400);
    assert_eq!(needed(none().rank("p", 8, 1), "p_ranks(array(1))"), 128 / 16 * 256 * 4 + 544);
}

#[test]
fn the_kernel_is_taken_as_people_save_it_and_its_comments_are_no_directives() {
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
