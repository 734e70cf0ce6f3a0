//! The filter of `cargo xtask validate-shaders`.

use std::process::Command;

#[test]
fn a_file_that_no_browser_takes_can_be_checked_and_an_unknown_one_cannot() {
    for (filter, passes, words) in
        [("float_add", true, " 0 failed"), ("nowhere", false, "no variant")]
    {
        let output =
            Command::new(env!("CARGO_BIN_EXE_validate-shaders")).arg(filter).output().unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(output.status.success() == passes && printed.contains(words), "{printed}");
    }
}
