//! Refuses WGSL that nests too deeply, before a compiler sees it.
//!
//! Compilers recurse over expressions, blocks and chains of declarations. A caller's code could make them overflow
//! the stack, which ends the process instead of giving an error. This check estimates the depth from the tokens
//! alone, without recursion.

use super::source::Composed;
use super::tokens::tokens;
use crate::Error;

/// The most operators, brackets and `else` branches that may enclose one place.
const MAX_DEPTH: usize = 256;
/// The most declarations at module scope. Each may refer to the next, so their number bounds the length of a chain.
const MAX_DECLARATIONS: usize = 4096;

/// How much nesting has built up directly inside one pair of brackets.
#[derive(Default)]
struct Level {
    /// The operators so far in the current expression, each of which may add a level to its tree.
    operators: usize,
    /// The `else`s so far in the current `if`, each of which nests the rest of the chain.
    branches: usize,
}

/// Fails at the first token that lies deeper than [`MAX_DEPTH`], or that starts one declaration too many.
pub(super) fn check_depth(composed: &Composed) -> Result<(), Error> {
    let (mut outer, mut level) = (Vec::new(), Level::default());
    // `depth` is the sum over the `outer` levels. `previous` is the last token, and `before` the one before that.
    let (mut depth, mut declarations, mut before, mut previous) = (0, 0, "", "");
    for (at, token) in tokens(&composed.source) {
        match token {
            "(" | "[" | "{" => {
                // A block is not part of the expression before it, so that expression's operators end here.
                level.operators *= usize::from(token != "{");
                depth += level.operators + level.branches + 1;
                outer.push(std::mem::take(&mut level));
            }
            ")" | "]" | "}" => {
                level = outer.pop().unwrap_or_default();
                depth = depth.saturating_sub(level.operators + level.branches + 1);
            }
            // Swizzles can be chained without end, as in `v.xy.yx.xy`, so each further one counts as an operator.
            "." if before == "." => level.operators += 1,
            ";" | "," => level.operators = 0,
            "else" => level.branches += 1,
            _ if previous == "}" => level.branches = 0,
            _ => {}
        }
        let is_operator =
            token.starts_with(['+', '-', '*', '/', '%', '&', '|', '^', '<', '>', '!', '~']);
        // `&&`, `||`, `<<` and `>>` are two tokens each, but one operator.
        let is_second_half = token == previous && matches!(token, "&" | "|" | "<" | ">");
        level.operators += usize::from(is_operator && !is_second_half);
        declarations +=
            usize::from(outer.is_empty() && matches!(token, "fn" | "const" | "struct" | "alias"));
        let refuse = |message: String| Err(composed.error_at_byte(at, message));
        if depth + level.operators + level.branches > MAX_DEPTH {
            let remedy = "split it up, with `let` or a loop";
            return refuse(format!(
                "this is over {MAX_DEPTH} operators, brackets and branches deep: {remedy}"
            ));
        }
        if declarations > MAX_DECLARATIONS {
            return refuse(format!("keep a shader to {MAX_DECLARATIONS} declarations"));
        }
        (before, previous) = (previous, token);
    }
    Ok(())
}
