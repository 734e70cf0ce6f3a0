//! Gives the module-scope names of a caller's WGSL a prefix, so that two snippets can share a shader.

/// Where each name is declared at module scope, among `tokens`.
pub(super) fn declared_names<'a>(tokens: &[(usize, &'a str)]) -> Vec<(usize, &'a str)> {
    let mut depth = 0;
    let declarations = tokens.windows(2).filter(|pair| {
        depth += i32::from(pair[0].1 == "{") - i32::from(pair[0].1 == "}");
        depth == 0 && matches!(pair[0].1, "fn" | "struct" | "const" | "alias")
    });
    declarations.map(|pair| pair[1]).collect()
}

/// `source` with `prefix` before each name that it declares at module scope and that `is_chosen`. It is
/// valid WGSL, and keeps its lines. A local that shadows such a name is renamed along with it.
pub(super) fn with_prefix(source: &str, prefix: &str, is_chosen: fn(&str) -> bool) -> String {
    let tokens = tokens(source);
    let text = |index: usize| tokens.get(index).map_or("", |token| token.1);
    let declared = declared_names(&tokens).into_iter().map(|it| it.1);
    let mut declared: Vec<_> = declared.filter(|name| is_chosen(name)).collect();
    let (mut mentions, mut is_in_struct) = (Vec::new(), false);
    for (index, &(at, token)) in tokens.iter().enumerate() {
        is_in_struct = token == "struct" || is_in_struct && token != "}";
        let is_member = is_in_struct && text(index + 1) == ":";
        if !is_member && !matches!(text(index.wrapping_sub(1)), "." | "@") {
            mentions.push((at, token));
        }
    }
    declared.sort_unstable();
    let (mut renamed, mut done) = (String::new(), 0);
    for (at, _) in mentions.into_iter().filter(|it| declared.binary_search(&it.1).is_ok()) {
        renamed.extend([&source[done..at], prefix]);
        done = at;
    }
    renamed + &source[done..]
}

/// Each word or other character outside the comments, and where it starts. A comment that never ends is `/*`.
pub fn tokens(source: &str) -> Vec<(usize, &str)> {
    const LINE_BREAKS: [char; 7] = ['\n', '\x0b', '\x0c', '\r', '\u{85}', '\u{2028}', '\u{2029}'];
    let is_blank = |c: char| c.is_whitespace() || matches!(c, '\u{200e}' | '\u{200f}');
    let ends_word = |c: char| is_blank(c) || (c.is_ascii_punctuation() && c != '_');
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

#[test]
fn members_swizzles_attributes_and_comments_keep_their_names() {
    let source = "const @@x = 1; // fn y {\nstruct @@size { @size(8) x: f32, size: array<f32, @@x> }
        /* struct /* y */ { */ fn @@é(@@x: @@size, y: vec2f) -> f32 { const z = 1.0; return @@x. x * y.x * z; }
        const_assert @@x == 1; alias @@Y=@@size;";
    assert_eq!(with_prefix(&source.replace("@@", ""), "p_", |_| true), source.replace("@@", "p_"));
}
