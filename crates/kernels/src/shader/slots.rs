//! Where a device's kernels are kept, and for how long.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock, Weak};

use super::{Cached, UserCode, Variant};
use crate::Error;

/// Of the kernels whose caller's WGSL has been dropped, so many of the latest stay. A program that makes
/// its scanner anew for each plan then compiles nothing, and hot reloading piles nothing up.
const SPARE: usize = 16;

/// Filled without a lock on the others.
pub(super) type Slot = Arc<OnceLock<Result<Cached, Error>>>;

#[derive(Default)]
struct Entry {
    slot: Slot,
    /// The caller's WGSL, as its latest user holds it.
    held: Vec<Weak<UserCode>>,
    last_use: u64,
}

#[derive(Default)]
pub(crate) struct Slots {
    entries: HashMap<Variant, Entry>,
    uses: u64,
}

impl Slots {
    pub(super) fn of(&mut self, variant: &Variant) -> Slot {
        if !self.has(variant) {
            self.forget_dropped();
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

    pub(crate) fn compiled(&self) -> impl Iterator<Item = &Variant> {
        let is_built = |it: &Entry| matches!(it.slot.get(), Some(Ok(it)) if it.built().is_some());
        self.entries.iter().filter(move |it| is_built(it.1)).map(|it| it.0)
    }

    fn forget_dropped(&mut self) {
        let is_dropped = |entry: &Entry| entry.held.iter().any(|code| code.strong_count() == 0);
        let dropped = self.entries.values().filter(|entry| is_dropped(entry));
        let mut last_uses: Vec<_> = dropped.map(|entry| entry.last_use).collect();
        last_uses.sort_unstable();
        if let Some(&latest) = last_uses.iter().rev().nth(SPARE) {
            self.entries.retain(|_, entry| entry.last_use > latest || !is_dropped(entry));
        }
    }
}
