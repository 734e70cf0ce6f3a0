//! Works out whole constants: the lengths of arrays, and the bounds of loops.

use std::collections::HashMap;

use crate::Token;
use crate::declarations::{Declaration, enclosed, listed, outermost};

/// How deep expressions, types and the names in them may nest, so that the stack holds them.
pub(crate) const DEEPEST: u32 = 100;

/// With how tightly each binds. A longer one comes before one that it starts with.
#[rustfmt::skip]
const OPERATORS: [(&str, u32); 18] = [
    ("||", 1), ("&&", 2), ("|", 3), ("^", 4), ("&", 5), ("<<", 7), (">>", 7), ("==", 6), ("!=", 6),
    ("<=", 6), (">=", 6), ("<", 6), (">", 6), ("+", 8), ("-", 8), ("*", 9), ("/", 9), ("%", 9),
];

/// The constants of a module. A truth is 0 or 1.
pub(crate) struct Numbers<'a> {
    written: HashMap<&'a str, &'a [Token<'a>]>,
    known: HashMap<&'a str, Option<i64>>,
    depth: u32,
}

impl<'a> Numbers<'a> {
    pub(crate) fn of(declarations: &[Declaration<'a>]) -> Self {
        let constants = declarations.iter().filter(|it| it.keyword == "const");
        let written =
            constants.filter_map(|it| Some((it.name, &it.rest[outermost(it.rest, "=")? + 1..])));
        Self { written: written.collect(), known: HashMap::new(), depth: 0 }
    }

    /// The value of an expression, if it is a `u32` that whole arithmetic gives.
    pub(crate) fn value(&mut self, tokens: &'a [Token<'a>]) -> Option<u32> {
        self.whole(tokens)?.try_into().ok()
    }

    pub(crate) fn constant(&mut self, name: &'a str) -> Option<i64> {
        if let Some(&known) = self.known.get(name) {
            return known;
        }
        let tokens = *self.written.get(name)?;
        // What it is to itself.
        self.known.insert(name, None);
        let value = self.whole(tokens);
        self.known.insert(name, value);
        value
    }

    fn whole(&mut self, mut tokens: &'a [Token<'a>]) -> Option<i64> {
        self.binary(&mut tokens, 0).filter(|_| matches!(tokens, [] | [(_, ",")]))
    }

    /// Takes operators that bind tighter than `loosest`.
    fn binary(&mut self, tokens: &mut &'a [Token<'a>], loosest: u32) -> Option<i64> {
        let mut left = self.operand(tokens)?;
        loop {
            let is_next = |operator: &str| {
                tokens
                    .iter()
                    .take(operator.len())
                    .map(|it| it.1.as_bytes())
                    .eq(operator.as_bytes().chunks(1))
            };
            let Some(&(operator, grip)) =
                OPERATORS.iter().find(|it| is_next(it.0)).filter(|it| it.1 > loosest)
            else {
                return Some(left);
            };
            *tokens = &tokens[operator.len()..];
            left = apply(operator, left, self.binary(tokens, grip)?)?;
        }
    }

    fn operand(&mut self, tokens: &mut &'a [Token<'a>]) -> Option<i64> {
        self.depth += 1;
        let value = if self.depth > DEEPEST { None } else { self.shallow_operand(tokens) };
        self.depth -= 1;
        value
    }

    fn shallow_operand(&mut self, tokens: &mut &'a [Token<'a>]) -> Option<i64> {
        if let Some((inner, rest)) = enclosed(tokens, "(", ")") {
            *tokens = rest;
            return self.whole(inner);
        }
        let (&(_, word), rest) = tokens.split_first()?;
        *tokens = rest;
        match (word, enclosed(rest, "(", ")")) {
            ("-", _) => self.operand(tokens)?.checked_neg(),
            ("!", _) => Some((self.operand(tokens)? == 0).into()),
            ("true" | "false", _) => Some((word == "true").into()),
            (_, Some((arguments, rest))) => {
                *tokens = rest;
                let arguments = listed(arguments).into_iter().map(|it| self.whole(it));
                call(word, &arguments.collect::<Option<Vec<_>>>()?)
            }
            _ => literal(word).or_else(|| self.constant(word)),
        }
    }
}

pub(crate) fn literal(word: &str) -> Option<i64> {
    let digits = word.strip_suffix(['u', 'i']).unwrap_or(word);
    match digits.strip_prefix("0x").or(digits.strip_prefix("0X")) {
        Some(digits) => i64::from_str_radix(digits, 16).ok(),
        None => digits.parse().ok(),
    }
}

fn apply(operator: &str, a: i64, b: i64) -> Option<i64> {
    Some(match operator {
        "||" | "|" => a | b,
        "&&" | "&" => a & b,
        "^" => a ^ b,
        "<<" => a.checked_shl(b.try_into().ok()?)?,
        ">>" => a.checked_shr(b.try_into().ok()?)?,
        "==" => (a == b).into(),
        "!=" => (a != b).into(),
        "<=" => (a <= b).into(),
        ">=" => (a >= b).into(),
        "<" => (a < b).into(),
        ">" => (a > b).into(),
        "+" => a.checked_add(b)?,
        "-" => a.checked_sub(b)?,
        "*" => a.checked_mul(b)?,
        "/" => a.checked_div(b)?,
        _ => a.checked_rem(b)?,
    })
}

fn call(function: &str, arguments: &[i64]) -> Option<i64> {
    Some(match (function, arguments) {
        ("u32" | "i32", &[a]) => a,
        ("bool", &[a]) => (a != 0).into(),
        ("min", &[a, b]) => a.min(b),
        ("max", &[a, b]) => a.max(b),
        ("clamp", &[a, low, high]) => a.max(low).min(high),
        ("select", &[a, b, is_b]) => {
            if is_b == 0 {
                a
            } else {
                b
            }
        }
        ("countLeadingZeros", &[a]) => u32::try_from(a).ok()?.leading_zeros().into(),
        _ => return None,
    })
}
