//! Keeps each crate's list of variants complete, so that shader validation misses no kernel.
//!
//! `cargo xtask validate-shaders` compiles the variants that each crate's function `variants` returns. Options
//! combine in too many ways to list them all, so a list only has to contain every *kind* of variant: each entry
//! point with each choice, each pair of choices, and each switch on and off (see `Variant::kinds`). `VariantList`
//! makes a test fail if it plans a kind that is missing, and `covering` thins a long list down to one that still
//! has them all.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Mutex;

use super::planner::Planner;
use super::{copy, counts, fill};
use crate::profile::Profile;
use crate::shader::{Variant, VariantKind};
use crate::threads::lock;

/// One crate's list of variants, against which the tests check their plans.
pub struct VariantList {
    variants: fn(&Profile) -> Vec<Variant>,
    /// The kinds that are known to be listed, and how many of `Profile::all` were read to find them. Profiles are
    /// read only as needed, because most plans are satisfied by the first few.
    kinds: Mutex<(BTreeSet<VariantKind>, usize)>,
}

impl VariantList {
    /// Wraps `variants`, the crate's function that lists what `cargo xtask validate-shaders` checks.
    pub const fn new(variants: fn(&Profile) -> Vec<Variant>) -> Self {
        Self { variants, kinds: Mutex::new((BTreeSet::new(), 0)) }
    }

    /// Panics if `planner` has a kind of variant that is not listed. This checks only in a debug build, and only on
    /// a context from the hook `tested`.
    pub(super) fn check(&self, planner: &Planner<'_>) {
        if !cfg!(debug_assertions) || !planner.context.checks_variant_lists {
            return;
        }
        let (listed, profiles) = &mut *lock(&self.kinds);
        for kind in planner.variants().flat_map(|variant| variant.kinds(true)) {
            while !listed.contains(&kind) {
                let profile = Profile::all().into_iter().nth(*profiles);
                let profile =
                    profile.unwrap_or_else(|| panic!("add {kind:?} to the crate's `variants`"));
                let shared = [copy::variant(), fill::variant(), counts::variant()];
                let variants = (self.variants)(&profile).into_iter().chain(shared);
                listed.extend(variants.flat_map(|it| it.kinds(true)));
                *profiles += 1;
            }
        }
    }
}

/// Picks a small subset of `variants`, in their order, that still shows each entry point with:
///
/// - each of its choices, and each of its switches on and off;
/// - each value of the named `constants`;
/// - each pair of choices, if `with_pairs` is set.
pub fn covering(
    mut variants: Vec<Variant>,
    constants: &[&'static str],
    with_pairs: bool,
) -> Vec<Variant> {
    let mut distinct = HashSet::new();
    variants.retain(|variant| distinct.insert(variant.clone()));
    // Number every property that has to be covered, and list the numbers of each variant.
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
    // Greedy set cover: take the first of the variants that add the most properties, until none adds any.
    loop {
        let gains = traits.iter().map(|own| own.iter().filter(|&&it| !is_seen[it]).count());
        let Some((best, 1..)) = gains.enumerate().rev().max_by_key(|it| it.1) else { break };
        traits[best].iter().for_each(|&it| is_seen[it] = true);
        is_taken[best] = true;
    }
    variants
        .into_iter()
        .zip(is_taken)
        .filter_map(|(variant, is_taken)| is_taken.then_some(variant))
        .collect()
}
