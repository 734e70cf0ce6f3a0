//! Holds planning to the variants that validation sees.

use std::collections::HashSet;
use std::sync::OnceLock;

use super::Planner;
use crate::profile::Profile;
use crate::shader::Variant;

/// The kinds of variant in one crate's list.
pub struct Listing {
    variants: fn(&Profile) -> Vec<Variant>,
    kinds: OnceLock<HashSet<String>>,
}

impl Listing {
    /// `variants` is the list that `cargo xtask validate-shaders` checks.
    pub const fn new(variants: fn(&Profile) -> Vec<Variant>) -> Self {
        Self { variants, kinds: OnceLock::new() }
    }

    /// Panics if a test's plan has a kind of variant that is not listed.
    pub(super) fn check(&self, planner: &Planner<'_>) {
        if !cfg!(debug_assertions) || !planner.context.is_tested {
            return;
        }
        let listed = self.kinds.get_or_init(|| {
            let lists = [self.variants, crate::internal::shared_variants];
            let all = Profile::all().into_iter().flat_map(|it| lists.map(|list| list(&it)));
            all.flatten().flat_map(|variant| variant.kinds().collect::<Vec<_>>()).collect()
        });
        for kind in planner.variants().flat_map(Variant::kinds) {
            assert!(listed.contains(&kind), "add {kind} to the crate's `variants`");
        }
    }
}
