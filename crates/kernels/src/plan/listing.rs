//! Holds planning to the variants that validation sees.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Mutex;

use super::Planner;
use crate::profile::Profile;
use crate::shader::{Variant, VariantKind, lock};

/// The kinds of variant in one crate's list.
pub struct Listing {
    variants: fn(&Profile) -> Vec<Variant>,
    /// Those seen so far, and how many profiles that took. Most plans need only the first few.
    kinds: Mutex<(BTreeSet<VariantKind>, usize)>,
}

impl Listing {
    /// `variants` is the list that `cargo xtask validate-shaders` checks.
    pub const fn new(variants: fn(&Profile) -> Vec<Variant>) -> Self {
        Self { variants, kinds: Mutex::new((BTreeSet::new(), 0)) }
    }

    /// Panics if a test's plan has a kind of variant that is not listed.
    pub(super) fn check(&self, planner: &Planner<'_>) {
        if !cfg!(debug_assertions) || !planner.context.is_tested {
            return;
        }
        let (listed, profiles) = &mut *lock(&self.kinds);
        for kind in planner.variants().flat_map(|variant| variant.kinds(true)) {
            while !listed.contains(&kind) {
                let profile = Profile::all().into_iter().nth(*profiles);
                let profile =
                    profile.unwrap_or_else(|| panic!("add {kind:?} to the crate's `variants`"));
                let lists = [self.variants, crate::internal::shared_variants];
                listed.extend(
                    lists.iter().flat_map(|list| list(&profile)).flat_map(|it| it.kinds(true)),
                );
                *profiles += 1;
            }
        }
    }
}

/// A few of `variants` that have between them each entry point with each of its files and switches, with
/// each value of the `constants`, and `with_pairs` with each pair of files. They keep their order.
pub fn covering(
    mut variants: Vec<Variant>,
    constants: &[&'static str],
    with_pairs: bool,
) -> Vec<Variant> {
    let mut distinct = HashSet::new();
    variants.retain(|variant| distinct.insert(variant.clone()));
    let mut numbers = HashMap::new();
    let mut traits_of = |variant: &Variant| -> Vec<usize> {
        let kinds = variant.kinds(with_pairs).into_iter().map(|kind| (kind, None));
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
