//! Runs the program as `cargo xtask validate-shaders` and `cargo xtask show-kernel` do.

use std::fs;
use std::path::Path;
use std::process::Command;

/// Runs the program with `arguments`. Returns all that it printed, as an `Err` if it failed.
fn run(arguments: &[&str]) -> Result<String, String> {
    let program = env!("CARGO_BIN_EXE_validate-shaders");
    let output = Command::new(program).args(arguments).output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    if output.status.success() { Ok(printed) } else { Err(printed) }
}

#[test]
fn a_file_that_no_browser_takes_can_be_checked_and_an_unknown_one_cannot() {
    let printed = run(&["float_add"]).unwrap();
    assert!(printed.contains(" 0 failed"), "{printed}");
    let error = run(&["nowhere"]).unwrap_err();
    assert!(error.contains("no variant"), "{error}");
}

#[test]
fn show_kernel_prints_valid_wgsl_whose_headings_name_the_right_files() {
    let names = run(&["show-kernel"]).unwrap();
    assert!(names.lines().any(|name| name == "onesweep"), "{names}");
    for options in [&[][..], &["--tuned"], &["--unrolled"]] {
        let kernel = run(&[&["show-kernel", "onesweep"], options].concat()).unwrap();
        let module = naga::front::wgsl::parse_str(&kernel).unwrap();
        assert!(module.entry_points.iter().any(|entry| entry.name == "ups_onesweep"));
        assert_eq!(kernel.contains("subgroup_invocation_id"), options == ["--tuned"]);

        let before_entry = kernel.split("fn ups_onesweep(").next().unwrap();
        let heading = before_entry.rsplit("// ==== ").next().unwrap();
        let file = heading.split(':').next().unwrap();
        assert!(kernel.contains(&format!("//   shaders/{file}\n")), "{file} is not listed");
        let shaders = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shaders");
        assert!(fs::read_to_string(shaders.join(file)).unwrap().contains("fn ups_onesweep("));
    }
}

#[test]
fn show_kernel_takes_only_the_variants_that_have_the_given_words() {
    let list = |words: &[&str]| run(&[&["show-kernel", "onesweep", "--list"], words].concat());
    let (all, pairs) = (list(&[]).unwrap(), list(&["UPS_PAYLOAD_WORDS=1"]).unwrap());
    assert!(pairs.len() < all.len() && pairs.lines().all(|it| it.contains("UPS_PAYLOAD_WORDS=1")));
    assert!(list(&["nowhere"]).unwrap_err().contains("--list"));
    // The error for a wrong name lists the right ones.
    assert!(run(&["show-kernel", "nowhere"]).unwrap_err().contains("onesweep"));
}
