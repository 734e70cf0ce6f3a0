//! Unrolls marked loops, because drivers keep a per-thread array in registers only when every
//! index is a constant, and do not unroll the loops that wgpu has added its checks to.
//!
//! A marked loop is valid WGSL as it stands:
//!
//! ```wgsl
//! for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
//!     keys[i] = load(i);
//! }
//! ```
//!
//! Its bound is a literal or a prelude constant, its closing brace has the same indentation, and
//! its body has no `break` or `continue` of its own.

use std::borrow::Cow;

const MARK: &str = "// unroll";

/// A line of WGSL, and its number in the file that it came from.
pub(super) type Line<'a> = (u32, Cow<'a, str>);

/// The lines of `source` with its marked loops unrolled, or the number of a malformed loop's line.
pub(super) fn unroll<'a>(source: &'a str, constants: &[(&str, u32)]) -> Result<Vec<Line<'a>>, u32> {
    let numbered: Vec<_> = (1..).zip(source.lines()).collect();
    unroll_lines(&numbered, constants)
}

fn unroll_lines<'a>(
    mut lines: &[(u32, &'a str)],
    constants: &[(&str, u32)],
) -> Result<Vec<Line<'a>>, u32> {
    let mut unrolled = Vec::new();
    while let [(number, line), rest @ ..] = lines {
        lines = rest;
        if !line.ends_with(MARK) {
            unrolled.push((*number, Cow::Borrowed(*line)));
            continue;
        }
        let (indent, counter, count) = parse_header(line, constants).ok_or(*number)?;
        let end = rest.iter().position(|(_, line)| line.strip_prefix(indent) == Some("}"));
        let (body, after) = rest.split_at(end.ok_or(*number)?);
        let body = unroll_lines(body, constants)?;
        for index in 0..count {
            unrolled.push((*number, format!("{{ let {counter} = {index}u;").into()));
            unrolled.extend(body.iter().cloned());
            unrolled.push((after[0].0, "}".into()));
        }
        lines = &after[1..];
    }
    Ok(unrolled)
}

fn parse_header<'a>(line: &'a str, constants: &[(&str, u32)]) -> Option<(&'a str, &'a str, u32)> {
    let (indent, rest) = line.split_once("for (var ")?;
    let (counter, rest) = rest.split_once(" = 0u; ")?;
    let bound = rest.strip_prefix(&format!("{counter} < "))?;
    let bound = bound.strip_suffix(&format!("; {counter}++) {{ {MARK}"))?;
    let named = constants.iter().find(|(name, _)| *name == bound).map(|&(_, value)| value);
    Some((indent, counter, named.or_else(|| bound.strip_suffix('u')?.parse().ok())?))
}

#[cfg(test)]
mod tests {
    use super::unroll;

    #[test]
    fn nested_loops_unroll_and_keep_their_line_numbers() {
        let source = "a\nfor (var i = 0u; i < N; i++) { // unroll\n  for (var j = 0u; j < 1u; j++) { // unroll\n    b\n  }\n}\nc";
        let lines = unroll(source, &[("N", 2)]).unwrap();
        let text: String = lines.iter().map(|(_, line)| line.trim()).collect();
        assert_eq!(text, "a{ let i = 0u;{ let j = 0u;b}}{ let i = 1u;{ let j = 0u;b}}c");
        let numbers: Vec<_> = lines.iter().map(|&(number, _)| number).collect();
        assert_eq!(numbers, [1, 2, 3, 4, 5, 6, 2, 3, 4, 5, 6, 7]);
    }

    #[test]
    fn a_loop_of_another_form_is_an_error_at_its_line() {
        for header in
            ["var i = 1u; i < 2u; i++", "var i = 0u; i < M; i++", "var i = 0u; j < 2u; i++"]
        {
            assert_eq!(unroll(&format!("\nfor ({header}) {{ // unroll\n}}"), &[]), Err(2));
        }
        assert_eq!(unroll("for (var i = 0u; i < 2u; i++) { // unroll\n }", &[]), Err(1));
    }
}
