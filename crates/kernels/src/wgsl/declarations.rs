//! Finds the module-scope declarations of Upsweep's own shaders by name, without parsing them.
//!
//! Planning needs two facts about a kernel: which bindings its entry point reaches, and the constants that bound its
//! unrolled loops (`constants.rs`). Both follow from the names that each declaration mentions, because in Upsweep's
//! files every module-scope name has a prefix that no local name has. So the npm package plans them without naga.
//! `cargo xtask validate-shaders` compares both facts with naga's for every listed variant.

use super::tokens::tokens;

/// The module-scope declarations of a shader, in order.
pub(crate) struct Declarations<'a>(Vec<Declaration<'a>>);

/// One declaration, from its first attribute to its closing `;` or `}`.
pub(crate) struct Declaration<'a> {
    pub(crate) name: &'a str,
    pub(crate) tokens: Vec<&'a str>,
}

impl<'a> Declarations<'a> {
    /// Cuts `source` after each `;` or `}` that no brace encloses.
    pub(crate) fn of(source: &'a str) -> Self {
        let (mut all, mut current, mut depth) = (Vec::new(), Vec::new(), 0);
        for (_, token) in tokens(source) {
            current.push(token);
            depth += i32::from(token == "{") - i32::from(token == "}");
            if depth == 0 && matches!(token, ";" | "}") {
                let tokens = std::mem::take(&mut current);
                all.extend(name_in(&tokens).map(|name| Declaration { name, tokens }));
            }
        }
        Self(all)
    }

    pub(super) fn get(&self, name: &str) -> Option<&Declaration<'a>> {
        self.0.iter().find(|it| it.name == name)
    }

    /// Lists the declaration `entry`, and the functions and variables that it mentions directly or through others, in
    /// the order of the source. The list is empty if nothing has that name.
    pub(crate) fn reached_from(&self, entry: &str) -> impl Iterator<Item = &Declaration<'a>> {
        let (mut is_reached, mut mentioned) = (vec![false; self.0.len()], vec![entry]);
        while let Some(name) = mentioned.pop() {
            let Some(at) = self.0.iter().position(|it| it.name == name) else { continue };
            if !std::mem::replace(&mut is_reached[at], true) {
                mentioned.extend(self.0[at].tokens.iter().filter(|it| it.starts_with("ups_")));
            }
        }
        self.0.iter().zip(is_reached).filter(|it| it.1).map(|it| it.0)
    }
}

impl Declaration<'_> {
    /// Returns the tokens that follow the first occurrence of `token`.
    pub(crate) fn after(&self, token: &str) -> Option<&[&str]> {
        Some(&self.tokens[self.tokens.iter().position(|&it| it == token)? + 1..])
    }
}

/// Returns the name of the function, constant or variable that `tokens` declare.
fn name_in<'a>(tokens: &[&'a str]) -> Option<&'a str> {
    let keyword = tokens.iter().position(|it| matches!(*it, "fn" | "const" | "var"))?;
    let end = keyword + tokens[keyword..].iter().position(|it| matches!(*it, "(" | ":" | "="))?;
    Some(tokens[end - 1])
}

#[test]
fn an_entry_point_reaches_what_its_callees_mention_outside_comments() {
    let source = "@group(0) @binding(1) var<storage, read> ups_a: array<u32>;
        @group(0) @binding(2) var<storage, read> ups_b: array<u32>;
        struct UpsPair { a: u32, b: u32 }
        var<private> ups_c = 0u;
        @compute @workgroup_size(1) fn main() { if true { ups_first(); } /* ups_unused(); */ }
        fn ups_unused() { _ = ups_b[0]; }
        fn ups_first() { ups_c = ups_a[0]; }";
    let declarations = Declarations::of(source);
    let reached = |entry| Vec::from_iter(declarations.reached_from(entry).map(|it| it.name));
    assert_eq!(reached("main"), ["ups_a", "ups_c", "main", "ups_first"]);
    assert_eq!(reached("other"), [""; 0]);
}
