//! Calculates the whole-number constants that bound unrolled loops, as a C preprocessor calculates an `#if`.
//!
//! Such a constant may be made of literals, other such constants, operators and the built-in functions in `call`. A
//! truth counts as 0 or 1.

use super::declarations::Declarations;

type Operation = fn(i64, i64) -> Option<i64>;

/// Each binary operator's tokens, how tightly it binds, and what it does. An operator comes before any that it starts
/// with. WGSL demands brackets wherever C's finer levels of precedence would matter.
const OPERATORS: [(&[&str], u32, Operation); 17] = [
    (&["|", "|"], 1, |a, b| Some(a | b)),
    (&["&", "&"], 1, |a, b| Some(a & b)),
    (&["<", "<"], 3, |a, b| a.checked_shl(b.try_into().ok()?)),
    (&[">", ">"], 3, |a, b| a.checked_shr(b.try_into().ok()?)),
    (&["=", "="], 2, |a, b| Some((a == b).into())),
    (&["!", "="], 2, |a, b| Some((a != b).into())),
    (&["<", "="], 2, |a, b| Some((a <= b).into())),
    (&[">", "="], 2, |a, b| Some((a >= b).into())),
    (&["<"], 2, |a, b| Some((a < b).into())),
    (&[">"], 2, |a, b| Some((a > b).into())),
    (&["|"], 3, |a, b| Some(a | b)),
    (&["&"], 3, |a, b| Some(a & b)),
    (&["+"], 4, i64::checked_add),
    (&["-"], 4, i64::checked_sub),
    (&["*"], 5, i64::checked_mul),
    (&["/"], 5, i64::checked_div),
    (&["%"], 5, i64::checked_rem),
];

/// How long a chain of constants may be. The limit ends a constant that is defined by itself.
const MAX_DEPTH: u32 = 64;

impl Declarations<'_> {
    /// Returns the value of `word`, which is a literal or the name of a constant, if that is a `u32`.
    pub(crate) fn value(&self, word: &str) -> Option<u32> {
        Calculation { all: self, rest: &[word], depth: 0 }.operand()?.try_into().ok()
    }
}

/// An expression that is being read from left to right.
struct Calculation<'a> {
    all: &'a Declarations<'a>,
    rest: &'a [&'a str],
    depth: u32,
}

impl Calculation<'_> {
    /// Skips `token` if it comes next.
    fn skip(&mut self, token: &str) -> Option<()> {
        self.rest.strip_prefix(&[token]).map(|_| self.rest = &self.rest[1..])
    }

    /// Reads operands, for as long as the operators between them bind more tightly than `loosest`.
    fn expression(&mut self, loosest: u32) -> Option<i64> {
        let mut left = self.operand()?;
        while let Some(&(tokens, grip, operation)) =
            OPERATORS.iter().find(|it| self.rest.starts_with(it.0)).filter(|it| it.1 > loosest)
        {
            self.rest = &self.rest[tokens.len()..];
            left = operation(left, self.expression(grip)?)?;
        }
        Some(left)
    }

    /// Reads expressions and their commas, up to and including a closing bracket.
    fn list(&mut self) -> Option<Vec<i64>> {
        let mut values = Vec::new();
        while self.skip(")").is_none() {
            values.push(self.expression(0)?);
            self.skip(",");
        }
        Some(values)
    }

    fn operand(&mut self) -> Option<i64> {
        let (&word, rest) = self.rest.split_first()?;
        self.rest = rest;
        match word {
            "(" => self.list()?.pop(),
            "!" => Some(1 - self.operand()?),
            "true" | "false" => Some((word == "true").into()),
            _ if self.skip("(").is_some() => call(word, &self.list()?),
            _ if word.starts_with(|it: char| it.is_ascii_digit()) => {
                let digits = word.strip_suffix('u').unwrap_or(word);
                let (digits, radix) = digits.strip_prefix("0x").map_or((digits, 10), |it| (it, 16));
                u32::from_str_radix(digits, radix).ok().map(i64::from)
            }
            _ => {
                let constant = self.all.get(word).filter(|it| it.tokens[0] == "const")?;
                let depth = Some(self.depth + 1).filter(|&it| it < MAX_DEPTH)?;
                let mut definition =
                    Calculation { all: self.all, rest: constant.after("=")?, depth };
                definition.expression(0).filter(|_| definition.rest == [";"])
            }
        }
    }
}

/// Applies one of WGSL's built-in functions.
fn call(function: &str, arguments: &[i64]) -> Option<i64> {
    Some(match (function, arguments) {
        ("u32", &[a]) => a,
        ("bool", &[a]) => (a != 0).into(),
        ("min", &[a, b]) => a.min(b),
        ("max", &[a, b]) => a.max(b),
        ("clamp", &[a, low, high]) => a.max(low).min(high),
        ("select", &[a, _, 0] | &[_, a, 1]) => a,
        ("countLeadingZeros", &[a]) => u32::try_from(a).ok()?.leading_zeros().into(),
        ("countTrailingZeros", &[a]) => u32::try_from(a).ok()?.trailing_zeros().into(),
        _ => return None,
    })
}

#[test]
fn constants_have_the_values_that_naga_gives_them() {
    let source = "const A = 0x10u; const B: u32 = A - 2 * 3 - 1; const C = (A + B - 1u) / B % 7u;
        const IS_WIDE = A >= 16 && !(B == 2); const D = select(1u, max(C, 3u) << 2, IS_WIDE);
        const E = 32u - countLeadingZeros(D - 1u) + u32(A < B) + countTrailingZeros(A >> 1);";
    let module = naga::front::wgsl::parse_str(source).unwrap();
    let values = super::constants_of(&module);
    assert_eq!(Vec::from_iter(values.iter().map(|it| it.1)), [16, 9, 2, 12, 7]);
    let declarations = Declarations::of(source);
    assert!(values.iter().all(|(name, value)| declarations.value(name) == Some(*value)));
}

#[test]
fn anything_else_has_no_value() {
    let source = "const A = A + 1u; const B = 1.5; const C = vec2(1u).x; const D = 1u / 0u; override E = 1u;";
    assert_eq!(
        ["A", "B", "C", "D", "E", "F"].map(|it| Declarations::of(source).value(it)),
        [None; 6]
    );
}
