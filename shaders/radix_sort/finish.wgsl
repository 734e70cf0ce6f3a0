// Sorts a window of whole buckets into the target. No window needs the state, so the first workgroup
// clears that for the next run, which spares a dispatch.

#import radix_sort/bins
#import radix_sort/cut_table
#import radix_sort/grid
#import radix_sort/move
#import radix_sort/settle/*
#import radix_sort/state
#import radix_sort/ties
#import radix_sort/windows/*
#import workgroup/stage_atomic as ups_stage: WORDS = max(UPS_BINS_STAGE_WORDS,UPS_SETTLING_WORDS)
#import workgroup/load as ups_keys: Item = UpsKey, ITEMS = UPS_ITEMS, place = ups_striped, read = ups_read_key
#import workgroup/broadcast/* as ups_shared_window: WORDS = 2u
#import workgroup/vote/* as ups_has_ties: word = ups_has_ties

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

// Whether any key of the window is a NaN or -0. With floats in numeric order it is a barrier.
fn ups_window_has_ties(keys: array<UpsKey, UPS_ITEMS>) -> bool {
    if !UPS_HAS_NUMERIC_KEYS {
        return false;
    }
    if ups_may_any_tie(keys) {
        atomicStore(&ups_has_ties, 1u);
    }
    return ups_has_ties_outcome() != 0u;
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
    if window.len == 0u {
        return;
    }
    ups_window = window;
    var keys: array<UpsKey, UPS_ITEMS>;
    ups_keys_load(&keys, window);
    // The zeros share one bucket and so do the NaNs, so at most two windows have ties. Leaving those to the slow
    // kernel keeps this one as quick as for integers.
    if window.len > UPS_TILE || ups_window_has_ties(keys) {
        if ups_is_leader {
            ups_leave_window(index);
        }
        return;
    }
    ups_settle(keys, ups_bin_keys(keys, window.len));
}
