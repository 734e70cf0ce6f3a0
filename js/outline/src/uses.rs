//! What functions do, as far as the words in them tell.

use std::collections::{HashMap, HashSet};

use upsweep_kernels::internal::is_reserved_name;
use upsweep_kernels::internal::naga::valid::GlobalUse;

use crate::declarations::Declaration;
use crate::numbers::literal;
use crate::{Fault, Token, span_of};

/// Whether the token at `index` declares a name, rather than mentioning one.
fn declares(tokens: &[Token<'_>], index: usize) -> bool {
    let text = |index: usize| tokens.get(index).map_or("", |token| token.1);
    text(index + 1) == ":"
        || text(index.wrapping_sub(2)) == "private"
        || matches!(
            text(index.wrapping_sub(1)),
            "fn" | "struct" | "alias" | "const" | "let" | "var" | "override"
        )
}

/// The indices of the tokens that are neither declared there, nor a member or an attribute.
fn mentions<'a>(tokens: &'a [Token<'a>]) -> impl Iterator<Item = usize> {
    (1..tokens.len())
        .filter(|&index| !matches!(tokens[index - 1].1, "." | "@") && !declares(tokens, index))
}

/// Refuses a mention of one of Upsweep's names that the text does not declare. A caller's text is read alone,
/// but compiled beside the library's, where it could else reach the plan's bindings.
pub(crate) fn refuse_leaning(tokens: &[Token<'_>]) -> Result<(), Fault> {
    let declared: HashSet<_> = (0..tokens.len())
        .filter(|&index| declares(tokens, index))
        .map(|index| tokens[index].1)
        .collect();
    let mut names = mentions(tokens).map(|index| tokens[index]);
    let unknown = names.find(|it| is_reserved_name(it.1) && !declared.contains(it.1));
    unknown.map_or(Ok(()), |it| {
        Err((span_of(&[it]), format!("no definition in scope for `{}`", it.1)))
    })
}

/// What each entry point does with each variable. A variable counts as written only where it is assigned whole.
pub(crate) fn of_entry_points(declarations: &[Declaration<'_>]) -> Vec<Vec<GlobalUse>> {
    let functions = declarations.iter().filter(|it| it.keyword == "fn");
    let bodies: HashMap<_, _> = functions.clone().map(|it| (it.name, it.rest)).collect();
    let of_entry_point = |entry: &Declaration<'_>| {
        let (mut uses, mut unread) = (HashMap::new(), vec![entry.rest]);
        while let Some(tokens) = unread.pop() {
            for index in mentions(tokens) {
                let name = tokens[index].1;
                let is_assigned =
                    matches!(tokens[index + 1..], [(_, "="), (_, next), ..] if next != "=");
                let used = uses.entry(name).or_insert_with(|| {
                    unread.extend(bodies.get(name));
                    GlobalUse::empty()
                });
                *used |= if is_assigned { GlobalUse::WRITE } else { GlobalUse::READ };
            }
        }
        let variables = declarations.iter().filter(|it| it.keyword == "var");
        variables.map(|it| uses.get(it.name).copied().unwrap_or(GlobalUse::empty())).collect()
    };
    functions.filter(|it| it.is_entry_point()).map(of_entry_point).collect()
}

/// Whether any word may stand for a float, or for a function that makes one of an integer.
pub(crate) fn has_floats(tokens: &[Token<'_>]) -> bool {
    let is_number = |word: &str| word.starts_with(|it: char| it.is_ascii_digit());
    tokens.windows(2).any(|pair| match (pair[0].1, pair[1].1) {
        (".", word) | (word, ".") if is_number(word) => true,
        (word, _) if is_number(word) => literal(word).is_none(),
        (word, _) => {
            matches!(word, "f32" | "f16" | "vec2f" | "vec3f" | "vec4f")
                || matches!(word.as_bytes(), [b'm', b'a', b't', _, b'x', ..])
                || word.starts_with("unpack") && !word.ends_with('8')
        }
    })
}
