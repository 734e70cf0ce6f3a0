//! Bounds how deep WGSL nests, since compilers recurse over it and a full stack ends the process.

use super::{Composed, tokens};
use crate::Error;

/// The most operators, brackets and `else` branches that may lead to one place.
const DEEPEST: usize = 256;
/// The most declarations, each of which may lean on the next.
const MOST_DECLARATIONS: usize = 4096;

/// What is open within a pair of brackets.
#[derive(Default)]
struct Level {
    operators: usize,
    branches: usize,
}

impl Composed {
    pub(super) fn check_depth(&self) -> Result<(), Error> {
        let (mut outer, mut level) = (Vec::new(), Level::default());
        let (mut depth, mut declarations, mut before, mut previous) = (0, 0, "", "");
        for (at, token) in tokens(&self.source) {
            match token {
                "(" | "[" | "{" => {
                    // A block is no part of the expression before it.
                    level.operators *= usize::from(token != "{");
                    depth += level.operators + level.branches + 1;
                    outer.push(std::mem::take(&mut level));
                }
                ")" | "]" | "}" => {
                    level = outer.pop().unwrap_or_default();
                    depth = depth.saturating_sub(level.operators + level.branches + 1);
                }
                // A swizzle can be followed by another without end.
                "." if before == "." => level.operators += 1,
                ";" | "," => level.operators = 0,
                "else" => level.branches += 1,
                _ if previous == "}" => level.branches = 0,
                _ => {}
            }
            let is_operator =
                token.starts_with(['+', '-', '*', '/', '%', '&', '|', '^', '<', '>', '!', '~']);
            // Such as `&&` and `<<`.
            let is_second_half = token == previous && matches!(token, "&" | "|" | "<" | ">");
            level.operators += usize::from(is_operator && !is_second_half);
            declarations += usize::from(
                outer.is_empty() && matches!(token, "fn" | "const" | "struct" | "alias"),
            );
            let refuse = |message: String| Err(self.error_at_byte(at, message));
            if depth + level.operators + level.branches > DEEPEST {
                let remedy = "split it up, with `let` or a loop";
                return refuse(format!(
                    "this is over {DEEPEST} operators, brackets and branches deep: {remedy}"
                ));
            }
            if declarations > MOST_DECLARATIONS {
                return refuse(format!("keep a shader to {MOST_DECLARATIONS} declarations"));
            }
            (before, previous) = (previous, token);
        }
        Ok(())
    }
}
