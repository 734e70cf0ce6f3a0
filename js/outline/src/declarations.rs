//! Cuts tokens into declarations, and those into their parts.

use crate::{Fault, Token, span_of};

/// What comes before a declaration, a member or an argument: each attribute's name and arguments.
#[derive(Default)]
pub(crate) struct Attributes<'a>(Vec<(&'a str, &'a [Token<'a>])>);

impl<'a> Attributes<'a> {
    /// Also returns the tokens after them.
    pub(crate) fn of(mut tokens: &'a [Token<'a>]) -> (Self, &'a [Token<'a>]) {
        let mut attributes = Self::default();
        while let [(_, "@"), (_, name), rest @ ..] = tokens {
            let (arguments, after) = enclosed(rest, "(", ")").unwrap_or((&[], rest));
            attributes.0.push((name, arguments));
            tokens = after;
        }
        (attributes, tokens)
    }

    pub(crate) fn get(&self, name: &str) -> Option<&'a [Token<'a>]> {
        self.0.iter().find(|it| it.0 == name).map(|it| it.1)
    }
}

/// One at module scope.
pub(crate) struct Declaration<'a> {
    pub(crate) attributes: Attributes<'a>,
    pub(crate) keyword: &'a str,
    /// The address space and the access of a `var`.
    pub(crate) template: &'a [Token<'a>],
    pub(crate) name: &'a str,
    /// What follows the name, without a closing `;`.
    pub(crate) rest: &'a [Token<'a>],
    /// From the keyword on.
    pub(crate) tokens: &'a [Token<'a>],
}

impl Declaration<'_> {
    pub(crate) fn is_entry_point(&self) -> bool {
        ["compute", "vertex", "fragment"].iter().any(|stage| self.attributes.get(stage).is_some())
    }
}

pub(crate) fn split<'a>(mut tokens: &'a [Token<'a>]) -> Result<Vec<Declaration<'a>>, Fault> {
    let mut declarations = Vec::new();
    while !tokens.is_empty() {
        let (attributes, rest) = Attributes::of(tokens);
        let keyword = rest.first().map_or("", |it| it.1);
        let closer = match keyword {
            "fn" | "struct" => "}",
            "const" | "alias" | "var" | "override" => ";",
            ";" | "const_assert" | "enable" | "requires" | "diagnostic" => ";",
            _ => {
                let found = rest.get(..1).unwrap_or(tokens);
                return Err((span_of(found), format!("expected a declaration, found `{keyword}`")));
            }
        };
        let (own, after) = rest.split_at(end_of(rest, closer)? + 1);
        tokens = after;
        let inner = &own[1.min(own.len() - 1)..own.len() - usize::from(closer == ";")];
        let (template, named) = enclosed(inner, "<", ">").unwrap_or((&[], inner));
        if let ("fn" | "struct" | "const" | "alias" | "var" | "override", [(_, name), rest @ ..]) =
            (keyword, named)
        {
            declarations.push(Declaration {
                attributes,
                keyword,
                template,
                name,
                rest,
                tokens: own,
            });
        }
    }
    Ok(declarations)
}

/// The index of the first `closer` outside all brackets. Since those must pair up, a caller's text cannot
/// swallow the library's.
fn end_of(tokens: &[Token<'_>], closer: &str) -> Result<usize, Fault> {
    let mut open = Vec::new();
    for (index, &(_, text)) in tokens.iter().enumerate() {
        match text {
            "(" => open.push(")"),
            "[" => open.push("]"),
            "{" => open.push("}"),
            ")" | "]" | "}" | "/*" if open.pop() != Some(text) => {
                return Err((span_of(&tokens[index..]), format!("this `{text}` has no partner")));
            }
            _ => {}
        }
        if text == closer && open.is_empty() {
            return Ok(index);
        }
    }
    Err((span_of(tokens), format!("expected `{}` before the end", open.pop().unwrap_or(closer))))
}

/// If `tokens` start with `opener`: those up to its `closer`, and those after that.
pub(crate) fn enclosed<'a>(
    tokens: &'a [Token<'a>],
    opener: &str,
    closer: &str,
) -> Option<(&'a [Token<'a>], &'a [Token<'a>])> {
    let inner = tokens.split_first().filter(|it| it.0.1 == opener)?.1;
    let end = outermost(inner, closer)?;
    Some((&inner[..end], &inner[end + 1..]))
}

/// The parts between the outermost commas. A comma may end the list.
pub(crate) fn listed<'a>(mut tokens: &'a [Token<'a>]) -> Vec<&'a [Token<'a>]> {
    let mut parts = Vec::new();
    while !tokens.is_empty() {
        let end = outermost(tokens, ",").unwrap_or(tokens.len());
        parts.push(&tokens[..end]);
        tokens = tokens.get(end + 1..).unwrap_or_default();
    }
    parts
}

/// The index of the first `wanted` that is in no brackets and in no type's template.
pub(crate) fn outermost(tokens: &[Token<'_>], wanted: &str) -> Option<usize> {
    let (mut brackets, mut templates, mut previous) = (0, 0, "");
    tokens.iter().position(|&(_, text)| {
        let is_found = text == wanted && brackets == 0 && templates == 0;
        let takes_template = ["array", "atomic", "ptr"].contains(&previous)
            || matches!(
                previous.as_bytes(),
                [b'v', b'e', b'c', b'2'..=b'4'] | [b'm', b'a', b't', _, b'x', _]
            )
            || previous.starts_with("texture_");
        match text {
            "(" | "[" | "{" => brackets += 1,
            ")" | "]" | "}" => brackets -= 1,
            "<" if brackets == 0 && takes_template => templates += 1,
            ">" if brackets == 0 && templates > 0 => templates -= 1,
            _ => {}
        }
        previous = text;
        is_found
    })
}
