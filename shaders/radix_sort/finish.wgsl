// Sorts a window of whole buckets into the target. No window needs the state, so the first workgroup
// clears that for the next run, which spares a dispatch.

#import radix_sort/bins
#import radix_sort/grid
#import radix_sort/move
#import radix_sort/settle_by_ranks
#import radix_sort/settle_by_swaps
#import radix_sort/state
#import radix_sort/ties
#import radix_sort/windows/*
#import workgroup/stage_atomic as ups_stage: WORDS = max(UPS_BINS_STAGE_WORDS,max(UPS_RANKING_WORDS,UPS_SWAPPING_WORDS))
#import workgroup/load as ups_keys: Item = UpsKey, ITEMS = UPS_ITEMS, place = ups_striped, read = ups_read_key
#import workgroup/broadcast/* as ups_shared_window: WORDS = 2u
#import workgroup/vote/* as ups_has_ties: word = ups_has_ties

// Whether the elements are whole keys alone. Equal ones then have no order to keep, unless they are
// floats that `ups_key_may_tie`.
override UPS_IS_BARE: bool = false;

var<workgroup> ups_has_ties: atomic<u32>;

var<private> ups_window: UpsSpan;

fn ups_origin(i: u32) -> u32 {
    return ups_window.first + min(ups_striped(i), ups_window.len - 1u);
}

fn ups_may_read(i: u32) -> bool {
    return true;
}

fn ups_tile_place(i: u32) -> u32 {
    return ups_striped(i);
}

fn ups_destination(i: u32) -> u32 {
    return ups_window.first + ups_striped(i);
}

// With `ups_striped(i)`, NVIDIA's compiler holds a register for each item.
fn ups_has_destination(i: u32) -> bool {
    return i32(i * UPS_THREADS) < i32(ups_window.len) - i32(ups_thread);
}

// Whether the window's equal keys have no order to keep. With floats in numeric order it is a barrier.
fn ups_may_swap(keys: array<UpsKey, UPS_ITEMS>) -> bool {
    if !UPS_IS_BARE || UPS_KEY_WORDS > 1u {
        return false;
    }
    if UPS_HAS_NUMERIC_KEYS {
        if ups_may_any_tie(keys) {
            atomicStore(&ups_has_ties, 1u);
        }
        return ups_has_ties_outcome() == 0u;
    }
    return true;
}

@compute @workgroup_size(UPS_THREADS)
fn ups_finish(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    let index = ups_place_in_grid(group);
    if index == 0u {
        for (var word = builtins.invocation; word < arrayLength(&ups_state); word += UPS_THREADS) {
            atomicStore(&ups_state[word], 0u);
        }
    }
    if index >= ups_windows() {
        return;
    }
    ups_enter(builtins);
    if ups_is_leader {
        let found = ups_window_at(index);
        ups_shared_window_put(0u, found.first);
        ups_shared_window_put(1u, found.len);
        atomicStore(&ups_has_ties, 0u);
    }
    ups_tile_keys_clear();
    let words = ups_shared_window_get();
    let window = UpsSpan(words[0], words[1]);
    // A window that outgrows the tile is left to `long_window.wgsl`.
    if window.len == 0u || window.len > UPS_TILE {
        return;
    }
    ups_window = window;
    var keys: array<UpsKey, UPS_ITEMS>;
    ups_keys_load(&keys, window);
    let longest_bin = ups_bin_keys(keys, window.len);
    if ups_may_swap(keys) {
        ups_settle_by_swaps(keys, longest_bin);
    } else {
        ups_settle_by_ranks(keys);
    }
}
