//! Where a device's kernels are kept, and for how long.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use super::{Kernel, Pipeline, UserCode, Variant};
use crate::Error;

/// Of the kernels whose caller's WGSL has been dropped, so many of the latest stay. A program that makes
/// its scanner anew for each plan then compiles nothing, and hot reloading piles nothing up.
const SPARE: usize = 16;

/// Locked while its kernel compiles, so that other kernels need not wait.
pub(super) type Slot = Arc<Mutex<Option<Result<Arc<Kernel<Pipeline>>, Error>>>>;

#[derive(Default)]
struct Entry {
    slot: Slot,
    /// The caller's WGSL, as its latest user holds it.
    held: Vec<Weak<UserCode>>,
    last_use: u64,
}

#[derive(Default)]
pub(super) struct Slots {
    entries: HashMap<Variant, Entry>,
    uses: u64,
}

impl Slots {
    pub(super) fn of(&mut self, variant: &Variant) -> Slot {
        if !self.has(variant) {
            self.forget_dropped();
            // The key has a copy of the WGSL, so that it does not keep the caller's alive.
            let mut key = variant.clone();
            key.user_code.iter_mut().for_each(|code| *code = Arc::new(UserCode::clone(code)));
            self.entries.insert(key, Entry::default());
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

    pub(super) fn len(&self) -> usize {
        self.entries.len()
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
