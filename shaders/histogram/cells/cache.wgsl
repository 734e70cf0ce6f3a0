// For more cells than a workgroup holds. The first cell to ask for a slot keeps it, which a frequent one
// soon does. The others go straight to the totals.

#import core/counters as ups_cache: atomics = ups_kept_cells, WORDS = UPS_AMOUNT_WORDS, KEEPS_MOST = UPS_FINDS_PEAKS
#import histogram/totals
#import workgroup/thread

const UPS_CACHE_BITS = 9u;
const UPS_CACHE_SLOTS = 1u << UPS_CACHE_BITS;

var<workgroup> ups_kept_cells: array<atomic<u32>, UPS_CACHE_SLOTS * UPS_AMOUNT_WORDS>;
// For each slot, whether a thread has claimed it, and then one more than its cell. A claim takes these two
// steps because some browsers cannot build a compare-exchange. No buffer has 2^31 cells.
var<workgroup> ups_cached: array<atomic<u32>, UPS_CACHE_SLOTS>;
const UPS_IS_CLAIMED = 1u << 31u;

fn ups_open_cells(first_cell: u32) {
    for (var slot = ups_thread; slot < UPS_CACHE_SLOTS; slot += UPS_THREADS) {
        atomicStore(&ups_cached[slot], 0u);
        ups_cache_clear(slot * UPS_AMOUNT_WORDS);
    }
}

fn ups_add_to_cell(cell: u32, amount: vec2u) {
    // Fibonacci hashing.
    let slot = (cell * 0x9e3779b9u) >> (32u - UPS_CACHE_BITS);
    let own = UPS_IS_CLAIMED | (cell + 1u);
    var holder = atomicOr(&ups_cached[slot], UPS_IS_CLAIMED);
    if holder == 0u {
        holder = own;
        atomicStore(&ups_cached[slot], own);
    }
    if holder == own {
        ups_cache_add(slot * UPS_AMOUNT_WORDS, amount);
    } else {
        ups_add_to_total(cell, amount);
    }
}

fn ups_close_cells() {
    for (var slot = ups_thread; slot < UPS_CACHE_SLOTS; slot += UPS_THREADS) {
        // A slot that nobody claimed gives UPS_NONE.
        let cell = atomicLoad(&ups_cached[slot]) % UPS_IS_CLAIMED - 1u;
        ups_add_to_total(cell, ups_cache_get(slot * UPS_AMOUNT_WORDS));
    }
}
