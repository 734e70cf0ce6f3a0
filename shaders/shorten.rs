//! Shortens WGSL files for a build that is optimized for size, such as the npm package's. Every line keeps its number,
//! so an error still names the right one.

/// The new names of a function's locals, in the order of their declarations.
const LETTERS: &str = "abcdefghjklmnopqrstuvwxyz";

/// Returns `source` without its comments and needless spaces, and with short names for its locals.
pub(crate) fn shortened(source: &str) -> String {
    // A template's parameters may be replaced by a caller's own names, which a new name could hide.
    let is_template = source.contains('$');
    let mut locals = None;
    let shorten = |line: &str| {
        let short = stripped(line);
        if short.starts_with('#') || is_template {
            return short;
        }
        // Only a function's further lines are indented, or start with a closing bracket or a directive.
        if line.starts_with(|it: char| it.is_alphabetic() || it == '@') {
            locals = line.starts_with("fn ").then(Vec::new);
        }
        match &mut locals {
            Some(locals) => renamed(&short, locals),
            None => short,
        }
    };
    source.lines().map(shorten).collect()
}

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || "_$#".contains(character)
}

/// Drops a line's comment and the spaces that mean nothing. The mark on an unrolled loop stays, because the composer
/// reads it.
fn stripped(line: &str) -> String {
    let (code, mark) = match line.split_once("//") {
        Some((code, comment)) if comment.trim().starts_with("unroll") => {
            (code, &line[code.len()..])
        }
        Some((code, _)) => (code, ""),
        None => (line, ""),
    };
    if code.trim_start().starts_with('#') {
        return format!("{}\n", code.trim());
    }
    let is_operator = |it: char| "+-*/%&|^<>=!".contains(it);
    let mut short = String::new();
    for part in code.split_whitespace() {
        // Two words, or two operators, could become one without the space between them.
        let would_join =
            |kind: &dyn Fn(char) -> bool| short.ends_with(kind) && part.starts_with(kind);
        // A template's parameter may be replaced by either.
        let has_parameter =
            part.starts_with('$') || short.rsplit(' ').next().is_some_and(|it| it.contains('$'));
        if !short.is_empty() && (would_join(&is_word) || would_join(&is_operator) || has_parameter)
        {
            short.push(' ');
        }
        short += part;
    }
    format!("{short}{mark}\n")
}

/// Renames the `locals` in a stripped line of a function, and adds those that the line declares.
fn renamed(line: &str, locals: &mut Vec<String>) -> String {
    let (code, mark) = line.split_at(line.find("//").unwrap_or(line.len()));
    let (mut result, mut rest) = (String::new(), code);
    while let Some(start) = rest.find(is_word) {
        result += &rest[..start];
        let (word, after) = rest[start..]
            .split_at(rest[start..].find(|it| !is_word(it)).unwrap_or(rest.len() - start));
        let is_parameter =
            after.starts_with(':') && (result.is_empty() || result.ends_with(['(', ')', ',']));
        let is_declared = is_parameter || ["let ", "var "].iter().any(|it| result.ends_with(it));
        // The counter `i` is short already.
        if is_declared && word != "i" && !locals.iter().any(|it| it == word) {
            locals.push(word.into());
        }
        // A field, a function or a built-in value may have the same name as a local.
        let is_local = !result.ends_with(['.', '@'])
            && !result.ends_with("builtin(")
            && !after.starts_with('(');
        result += match locals.iter().position(|it| it == word && is_local) {
            Some(nth) if nth < LETTERS.len() => &LETTERS[nth..=nth],
            Some(_) => {
                assert!(
                    word.len() > 1,
                    "`{word}` would clash with a new name: declare it earlier, or lengthen it"
                );
                word
            }
            None => word,
        };
        rest = after;
    }
    result + rest + mark
}
