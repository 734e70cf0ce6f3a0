//! A minimal WGSL tokenizer, for the checks and rewrites that work on text without parsing it.

/// Splits `source` into tokens, each with its byte offset, and leaves out blanks and comments. A token is a word (a
/// name, a keyword or digits) or a single punctuation character, so `<<` is two tokens. A block comment that never
/// ends yields a final token `/*`.
pub fn tokens(source: &str) -> Vec<(usize, &str)> {
    const LINE_BREAKS: [char; 7] = ['\n', '\x0b', '\x0c', '\r', '\u{85}', '\u{2028}', '\u{2029}'];
    let is_blank = |c: char| c.is_whitespace() || matches!(c, '\u{200e}' | '\u{200f}');
    let ends_word = |c: char| is_blank(c) || (c.is_ascii_punctuation() && c != '_');
    // WGSL's block comments nest, so the open ones form a stack.
    let (mut tokens, mut at, mut open_comments) = (Vec::new(), 0, Vec::new());
    while let Some(first) = source[at..].chars().next() {
        let rest = &source[at..];
        at += if rest.starts_with("/*") {
            open_comments.push((at, "/*"));
            2
        } else if rest.starts_with("*/") && open_comments.pop().is_some() {
            2
        } else if !open_comments.is_empty() || is_blank(first) {
            first.len_utf8()
        } else if rest.starts_with("//") {
            rest.find(LINE_BREAKS).unwrap_or(rest.len())
        } else {
            let len = rest.find(ends_word).unwrap_or(rest.len()).max(1);
            tokens.push((at, &rest[..len]));
            len
        };
    }
    tokens.extend(open_comments.first());
    tokens
}
