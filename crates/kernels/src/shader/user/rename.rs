//! Gives the module-scope names in a caller's WGSL a prefix, so that two independent snippets can share a shader.

use crate::wgsl::tokens;

/// Returns the name token of each function, struct, constant and alias that `tokens` declare at module scope.
pub(super) fn declared_names<'a>(tokens: &[(usize, &'a str)]) -> Vec<(usize, &'a str)> {
    let mut depth = 0;
    let declarations = tokens.windows(2).filter(|pair| {
        depth += i32::from(pair[0].1 == "{") - i32::from(pair[0].1 == "}");
        depth == 0 && matches!(pair[0].1, "fn" | "struct" | "const" | "alias")
    });
    declarations.map(|pair| pair[1]).collect()
}

/// Puts `prefix` before every mention of each module-scope name for which `is_chosen` holds. `source` must be valid
/// WGSL, and keeps its line numbers.
///
/// Struct members, swizzles and attributes keep their names. A local variable that shadows a renamed name is
/// renamed along with it, which does not change the meaning.
pub(super) fn with_prefix(source: &str, prefix: &str, is_chosen: impl Fn(&str) -> bool) -> String {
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

#[test]
fn members_swizzles_attributes_and_comments_keep_their_names() {
    // `@@` marks where the prefix must appear.
    let source = "const @@x = 1; // fn y {\nstruct @@size { @size(8) x: f32, size: array<f32, @@x> }
        /* struct /* y */ { */ fn @@é(@@x: @@size, y: vec2f) -> f32 { const z = 1.0; return @@x. x * y.x * z; }
        const_assert @@x == 1; alias @@Y=@@size;";
    assert_eq!(with_prefix(&source.replace("@@", ""), "p_", |_| true), source.replace("@@", "p_"));
}
