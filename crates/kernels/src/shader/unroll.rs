//! Unrolls marked loops, because drivers keep a per-thread array in registers only when every
//! index is a constant, and do not unroll the loops that wgpu has added its checks to.
//!
//! It is also needed for a right result: NVIDIA's Vulkan driver 580 loses components where a `vec3` is
//! stored as three words at a variable index of a per-thread `array<array<u32, 3>, N>`.
//!
//! A marked loop is valid WGSL as it stands:
//!
//! ```wgsl
//! for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
//!     keys[i] = load(i);
//! }
//! ```
//!
//! Its bound is a literal or the name of a constant, its closing brace has the same indentation, and
//! its body has no `break` or `continue` of its own.

use std::collections::HashMap;

use super::source::Line;
use crate::Error;

const MARK: &str = "// unroll";

pub(super) fn unroll<'a>(
    mut lines: &[Line<'a>],
    constants: &HashMap<String, u32>,
) -> Result<Vec<Line<'a>>, Error> {
    let mut unrolled = Vec::new();
    while let [line, rest @ ..] = lines {
        lines = rest;
        if !line.is_library() || !line.text.ends_with(MARK) {
            unrolled.push(line.clone());
            continue;
        }
        let malformed = || line.error("this loop cannot be unrolled");
        let (indent, counter, count) = parse_header(&line.text, constants).ok_or_else(malformed)?;
        let end = rest.iter().position(|line| line.text.strip_prefix(indent) == Some("}"));
        let (body, after) = rest.split_at(end.ok_or_else(malformed)?);
        let body = unroll(body, constants)?;
        for index in 0..count {
            unrolled.push(line.with_text(format!("{indent}{{ let {counter} = {index}u;")));
            unrolled.extend(body.iter().chain(&after[..1]).cloned());
        }
        lines = &after[1..];
    }
    Ok(unrolled)
}

fn parse_header<'a>(
    line: &'a str,
    constants: &HashMap<String, u32>,
) -> Option<(&'a str, &'a str, u32)> {
    let (indent, rest) = line.split_once("for (var ")?;
    let (counter, rest) = rest.split_once(" = 0u; ")?;
    let bound = rest.strip_prefix(&format!("{counter} < "))?;
    let bound = bound.strip_suffix(&format!("; {counter}++) {{ {MARK}"))?;
    let named = constants.get(bound).copied();
    Some((indent, counter, named.or_else(|| bound.strip_suffix('u')?.parse().ok())?))
}

#[cfg(test)]
mod tests {
    use super::super::source::lines_of;
    use super::*;

    fn unrolled(file: &'static str, source: &str) -> Result<(String, Vec<u32>), String> {
        let lines: Vec<_> = lines_of(file, source).collect();
        let lines = unroll(&lines, &[("N".into(), 2)].into()).map_err(|it| it.to_string())?;
        Ok(lines.iter().map(|line| (line.text.trim(), line.number)).unzip())
    }

    #[test]
    fn nested_loops_unroll_and_keep_their_line_numbers() {
        let source = "a\nfor (var i = 0u; i < N; i++) { // unroll\n  for (var j = 0u; j < 1u; j++) { // unroll\n    b\n  }\n}\nc";
        let (text, numbers) = unrolled("a.wgsl", source).unwrap();
        assert_eq!(text, "a{ let i = 0u;{ let j = 0u;b}}{ let i = 1u;{ let j = 0u;b}}c");
        assert_eq!(numbers, [1, 2, 3, 4, 5, 6, 2, 3, 4, 5, 6, 7]);
        assert_eq!(unrolled("operator", source).unwrap().1, [1, 2, 3, 4, 5, 6, 7]);
    }

    #[test]
    fn a_loop_of_another_form_is_an_error_at_its_line() {
        let loops =
            [("1u; i < 2u", "}"), ("0u; i < M", "}"), ("0u; j < 2u", "}"), ("0u; i < N", " }")];
        for (header, end) in loops {
            let source = format!("\nfor (var i = {header}; i++) {{ // unroll\n{end}");
            assert!(unrolled("a.wgsl", &source).unwrap_err().starts_with("a.wgsl:2: "));
        }
    }
}
