//! The map from variants to kernels inside a device's cache, and when its entries are evicted.
//!
//! A kernel made of Upsweep's files alone stays as long as the cache does. A kernel with a caller's WGSL becomes an
//! *orphan* when the primitive that holds that WGSL is dropped, and old orphans are evicted.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock, Weak};

use super::pipeline::Cached;
use super::user::UserCode;
use super::variant::Variant;
use crate::Error;

/// How many of the most recently used orphans are kept. A program that makes its primitive anew for each plan then
/// compiles nothing, while one that hot-reloads its WGSL does not pile up kernels.
const MAX_ORPHANS: usize = 16;

/// The place for one kernel, or for the error that validating it gave. A slot is filled after the map's lock has
/// been released, so that different kernels can be validated in parallel.
pub(super) type Slot = Arc<OnceLock<Result<Cached, Error>>>;

#[derive(Default)]
struct Entry {
    slot: Slot,
    /// The caller's WGSL, as the latest user of the kernel holds it. The entry is an orphan once any of it is
    /// dropped.
    held: Vec<Weak<UserCode>>,
    /// The value of `Slots::uses` when the kernel was last looked up.
    last_use: u64,
}

/// A device's kernels, by their variants.
#[derive(Default)]
pub(crate) struct Slots {
    entries: HashMap<Variant, Entry>,
    /// The number of look-ups so far, which serves as a clock.
    uses: u64,
}

impl Slots {
    /// Returns the slot of `variant`, and adds an empty one if there is none.
    pub(super) fn of(&mut self, variant: &Variant) -> Slot {
        if !self.has(variant) {
            self.evict_orphans();
            self.entries.insert(variant.detached(), Entry::default());
        }
        self.uses += 1;
        let entry = self.entries.get_mut(variant).expect("it was just added");
        entry.held = variant.user_code.iter().map(Arc::downgrade).collect();
        entry.last_use = self.uses;
        entry.slot.clone()
    }

    pub(super) fn has(&self, variant: &Variant) -> bool {
        self.entries.contains_key(variant)
    }

    /// Lists the variants whose pipelines have been built.
    pub(crate) fn compiled(&self) -> impl Iterator<Item = &Variant> {
        let is_built = |it: &Entry| matches!(it.slot.get(), Some(Ok(it)) if it.built().is_some());
        self.entries.iter().filter(move |it| is_built(it.1)).map(|it| it.0)
    }

    /// Removes all orphans but the [`MAX_ORPHANS`] that were used last.
    fn evict_orphans(&mut self) {
        let is_orphan = |entry: &Entry| entry.held.iter().any(|code| code.strong_count() == 0);
        let orphans = self.entries.values().filter(|entry| is_orphan(entry));
        let mut last_uses: Vec<_> = orphans.map(|entry| entry.last_use).collect();
        last_uses.sort_unstable();
        if let Some(&latest) = last_uses.iter().rev().nth(MAX_ORPHANS) {
            self.entries.retain(|_, entry| entry.last_use > latest || !is_orphan(entry));
        }
    }
}
