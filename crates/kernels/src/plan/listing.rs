//! Holds planning to the variants that validation sees.

use std::collections::{HashMap, HashSet};
use std::sync::OnceLock;

use super::Planner;
use crate::profile::Profile;
use crate::shader::{Variant, VariantKind};

/// The kinds of variant in one crate's list.
pub struct Listing {
    variants: fn(&Profile) -> Vec<Variant>,
    kinds: OnceLock<HashSet<VariantKind>>,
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
            all.flatten().flat_map(|variant| variant.kinds()).collect()
        });
        for kind in planner.variants().flat_map(Variant::kinds) {
            assert!(listed.contains(&kind), "add {kind:?} to the crate's `variants`");
        }
    }
}

/// A few of `variants` that have between them each entry point with each of its files and switches, with
/// each value of the `constants`, and `with_pairs` with each pair of files. They keep their order.
pub fn covering(
    variants: Vec<Variant>,
    constants: &[&'static str],
    with_pairs: bool,
) -> Vec<Variant> {
    let mut numbers = HashMap::new();
    let mut traits_of = |variant: &Variant| -> Vec<usize> {
        let is_wanted =
            |kind: &VariantKind| with_pairs || kind.1 == kind.2 || !kind.2.contains('/');
        let kinds = variant.kinds().into_iter().filter(is_wanted).map(|kind| (kind, None));
        let values =
            constants.iter().map(|&name| ((variant.entry(), name, ""), variant.value(name)));
        let number = |key| {
            let next = numbers.len();
            *numbers.entry(key).or_insert(next)
        };
        kinds.chain(values).map(number).collect()
    };
    let traits: Vec<_> = variants.iter().map(&mut traits_of).collect();
    let (mut is_seen, mut is_taken) = (vec![false; numbers.len()], vec![false; variants.len()]);
    // Greedily: the first of those that add the most.
    loop {
        let news = traits.iter().map(|own| own.iter().filter(|&&it| !is_seen[it]).count());
        let Some((best, 1..)) = news.enumerate().rev().max_by_key(|it| it.1) else { break };
        traits[best].iter().for_each(|&it| is_seen[it] = true);
        is_taken[best] = true;
    }
    variants
        .into_iter()
        .zip(is_taken)
        .filter_map(|(variant, is_taken)| is_taken.then_some(variant))
        .collect()
}
