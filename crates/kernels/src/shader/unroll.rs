//! Unrolls the loops that are marked `// unroll`.
//!
//! Drivers keep a per-thread array in registers only when every index is a constant, and they do not unroll the
//! loops that wgpu has added its checks to. Unrolling is also needed for a correct result: NVIDIA's Vulkan driver
//! 580 loses components where a `vec3` is stored as three words at a variable index of a per-thread
//! `array<array<u32, 3>, N>`.
//!
//! A marked loop is valid WGSL as it stands:
//!
//! ```wgsl
//! for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
//!     items[i] = load(i);
//! }
//! ```
//!
//! Each iteration becomes a block `{ let i = 0u; … }`. The loop must count up from `0u` to a literal or a named
//! constant that `wgsl/constants.rs` can calculate. Its header must be one line, its closing brace must end a later
//! line, and its body must have no `break` or `continue` of its own.

use super::directive::code_of;
use crate::Error;
use crate::wgsl::{Declarations, Line, tokens};

/// Which of the marked loops the composer unrolls.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Unrolling {
    #[default]
    All,
    /// Only the loops that are marked `// unroll always`. The driver is trusted with the others.
    Fewest,
    None,
}

/// Replaces marked loops in Upsweep's own files by copies of their bodies. `constants` declares the names that may
/// bound a loop.
pub(super) fn unroll<'a>(
    mut lines: &[Line<'a>],
    constants: &Declarations<'_>,
    unrolling: Unrolling,
) -> Result<Vec<Line<'a>>, Error> {
    let mut unrolled = Vec::new();
    while let [line, rest @ ..] = lines {
        lines = rest;
        let comment = line.text.split_once("//").map(|(_, comment)| comment.trim());
        let is_wanted = match comment {
            Some("unroll") => unrolling == Unrolling::All,
            Some("unroll always") => unrolling != Unrolling::None,
            _ => false,
        };
        if !line.is_library() || !is_wanted {
            unrolled.push(line.clone());
            continue;
        }
        let malformed = || line.error("this loop cannot be unrolled");
        let (indent, counter, count) = parse_header(&line.text, constants).ok_or_else(malformed)?;
        // The body includes the loop's closing brace, which closes the block of each copy.
        let (body, after) = rest.split_at(closing_line(rest).ok_or_else(malformed)? + 1);
        let body = unroll(body, constants, unrolling)?;
        for index in 0..count {
            unrolled.push(line.with_text(format!("{indent}{{ let {counter} = {index}u;")));
            unrolled.extend(body.iter().cloned());
        }
        lines = after;
    }
    Ok(unrolled)
}

/// Returns the indentation, the counter's name and the number of iterations of a loop.
fn parse_header<'a>(
    line: &'a str,
    constants: &Declarations<'_>,
) -> Option<(&'a str, &'a str, u32)> {
    let (starts, words): (Vec<_>, Vec<_>) = tokens(line).into_iter().unzip();
    let (counter, bound) = (*words.get(3)?, *words.get(9)?);
    let expected = format!("for(var{counter}=0u;{counter}<{bound};{counter}++){{");
    let count = constants.value(bound)?;
    (words.concat() == expected).then(|| (&line[..starts[0]], counter, count))
}

/// Returns the index of the line that ends the block in which `lines` start, if nothing follows the brace there.
fn closing_line(lines: &[Line<'_>]) -> Option<usize> {
    let mut depth = 1;
    for (index, line) in lines.iter().enumerate() {
        let code = code_of(&line.text);
        for (at, byte) in code.bytes().enumerate() {
            depth += i32::from(byte == b'{') - i32::from(byte == b'}');
            if depth == 0 {
                return (at + 1 == code.len()).then_some(index);
            }
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wgsl::lines_of;

    fn unrolled(file: &'static str, source: &str) -> Result<(String, Vec<u32>), String> {
        let lines: Vec<_> = lines_of(file, source).collect();
        let lines = unroll(&lines, &Declarations::of("const N = 2u;"), Unrolling::All)
            .map_err(|it| it.to_string())?;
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
    fn only_the_loops_that_must_be_are_unrolled_if_the_driver_is_trusted() {
        let source = "for (var i = 0u; i < 2u; i++) { // unroll always\nfor (var j = 0u; j < 3u; j++) { // unroll\n}\n}";
        let lines: Vec<_> = lines_of("a.wgsl", source).collect();
        let loops_left = |unrolling| {
            let lines = unroll(&lines, &Declarations::of(""), unrolling).unwrap();
            ["var i", "var j"].map(|it| lines.iter().filter(|line| line.text.contains(it)).count())
        };
        let found = [Unrolling::All, Unrolling::Fewest, Unrolling::None].map(loops_left);
        assert_eq!(found, [[0, 0], [0, 2], [1, 1]]);
    }

    #[test]
    fn spacing_does_not_matter() {
        let source = "for(var i=0u;i<N;i ++){//unroll \nif a {\n}\n     } // done\nb";
        let expected = "{ let i = 0u;if a {}} // done{ let i = 1u;if a {}} // doneb";
        assert_eq!(unrolled("a.wgsl", source).unwrap().0, expected);
    }

    #[test]
    fn a_loop_of_another_form_is_an_error_at_its_line() {
        let loops =
            [("1u; i < 2u", "}"), ("0u; i < M", "}"), ("0u; j < 2u", "}"), ("0u; i < N", "} a")];
        for (header, end) in loops {
            let source = format!("\nfor (var i = {header}; i++) {{ // unroll\n{end}");
            assert!(unrolled("a.wgsl", &source).unwrap_err().starts_with("a.wgsl:2: "));
        }
    }
}
