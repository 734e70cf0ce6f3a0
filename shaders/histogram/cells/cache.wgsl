// For more cells than a workgroup holds. The first cell to ask for a slot keeps it, which a frequent one
// soon does. The others go straight to the totals.

#import core/counters as ups_cache: atomics = ups_kept_cells, WORDS = UPS_AMOUNT_WORDS, KEEPS_MOST = UPS_FINDS_PEAKS
#import histogram/totals
#import workgroup/thread

const UPS_CACHE_BITS = 9u;
const UPS_CACHE_SLOTS = 1u << UPS_CACHE_BITS;

var<workgroup> ups_kept_cells: array<atomic<u32>, UPS_CACHE_SLOTS * UPS_AMOUNT_WORDS>;
var<workgroup> ups_cached: array<atomic<u32>, UPS_CACHE_SLOTS>;

fn ups_open_cells(first_cell: u32) {
    for (var slot = ups_thread; slot < UPS_CACHE_SLOTS; slot += UPS_THREADS) {
        atomicStore(&ups_cached[slot], UPS_NONE);
        ups_cache_clear(slot * UPS_AMOUNT_WORDS);
    }
}

fn ups_add_to_cell(cell: u32, amount: vec2u) {
    // Fibonacci hashing.
    let slot = (cell * 0x9e3779b9u) >> (32u - UPS_CACHE_BITS);
    let claim = atomicCompareExchangeWeak(&ups_cached[slot], UPS_NONE, cell);
    if claim.exchanged || claim.old_value == cell {
        ups_cache_add(slot * UPS_AMOUNT_WORDS, amount);
    } else {
        ups_add_to_total(cell, amount);
    }
}

fn ups_close_cells() {
    for (var slot = ups_thread; slot < UPS_CACHE_SLOTS; slot += UPS_THREADS) {
        ups_add_to_total(atomicLoad(&ups_cached[slot]), ups_cache_get(slot * UPS_AMOUNT_WORDS));
    }
}
