//! Gives a caller's WGSL the functions on `u64`, `i64` and `f64` that `shaders/common/numbers64.wgsl` defines.
//!
//! If the source calls one of them without declaring it, the library is appended to the source. From then on it is
//! treated as the caller's own code, so it is checked and renamed along with that. Any other source stays as it is.

use std::sync::OnceLock;

use upsweep_shaders::common;

use super::checks::is_reserved_name;
use super::rename::{declared_names, with_prefix};
use crate::shader::import::Composer;
use crate::wgsl::{PRELUDE, tokens};

/// The prefix of those of the library's names that a caller does not get: its helpers, and the functions for which the
/// caller has a declaration of their own.
const HIDDEN: &str = "numbers64_";

/// What `core/arithmetic/float.wgsl` needs for `f64`. Only its path for `f32` reads the parameter `zero`.
const NEEDS: &str = "const UPS_BITS = 64u; const UPS_FRACTION = 52u;
struct UpsParams { zero: u32 } const ups_params = UpsParams(0u);";

/// Returns the library with all that it imports.
fn library() -> &'static str {
    static LIBRARY: OnceLock<String> = OnceLock::new();
    LIBRARY.get_or_init(|| {
        let mut composer = Composer::default();
        composer.text(PRELUDE, NEEDS);
        composer.import(common::NUMBERS64).expect("the library leaves no choice open");
        composer.draft().source
    })
}

/// Returns `source`, followed by the library if it calls any of that. The source's line numbers do not change.
pub(super) fn with_numbers64(source: &str) -> String {
    let words = tokens(source);
    let declared = Vec::from_iter(declared_names(&words).into_iter().map(|it| it.1));
    let is_offered = |name: &str| ["u64_", "i64_", "f64_"].iter().any(|it| name.starts_with(it));
    let mut called = words.windows(2).filter(|pair| pair[1].1 == "(").map(|pair| pair[0].1);
    if !called.any(|name| is_offered(name) && !declared.contains(&name)) {
        return source.to_owned();
    }
    let library =
        with_prefix(library(), HIDDEN, |name| is_reserved_name(name) || declared.contains(&name));
    format!("{source}\n{library}")
}
