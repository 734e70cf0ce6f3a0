// The ways to apply one update of at most 32 bits to its cell in global memory, while other threads may be updating
// the same cell. Each alternative defines `ups_apply(cell, update)` and declares or imports the binding
// `ups_target`. direct.wgsl and combine.wgsl call it.

#choice scatter_apply: store, integer_add, float_add, compare_exchange

#if scatter_apply == store

#import core/target

// Overwrites the cell, for a gather or for the reduction `none`.
fn ups_apply(cell: u32, update: u32) {
    ups_store_cell(cell, vec2u(update, 0u));
}

#elif scatter_apply == integer_add

#import core/target

// Adds a 32-bit integer with the native atomic.
fn ups_apply(cell: u32, update: u32) {
    atomicAdd(&ups_target[ups_params.target_at + cell], update);
}

#elif scatter_apply == float_add

#import core/arithmetic/float

@group(0) @binding(5) var<storage, read_write> ups_target: array<atomic<f32>>;

// Stores `value` in the word `at` of the target, and returns what was there.
fn ups_swap(at: u32, value: vec2u) -> vec2u {
    return vec2u(bitcast<u32>(atomicExchange(&ups_target[at], bitcast<f32>(value.x))), 0u);
}

// Updates of zero are common, and change no cell except one that holds -0. `ups_params.zero` hides the constant: with a
// literal 0, LLVM 23 would make this a float comparison, which takes subnormals for zero too.
fn ups_is_zero_update(update: u32) -> bool {
    return (update << 1u) == ups_params.zero;
}

// Returns the bits that a cell holds.
fn ups_peek(cell: u32) -> u32 {
    return bitcast<u32>(atomicLoad(&ups_target[ups_params.target_at + cell]));
}

// Adds an f32 with the native float atomic.
//
// That atomic flushes subnormals, and float atomics have no compare-exchange to fall back on. So an update that is
// small enough for subnormals to matter takes another way:
//
// 1. The thread takes the cell's value out, and leaves the identity -0 in its place.
// 2. It adds the update to that value in software, and swaps the sum back in.
// 3. The swap returns whatever other threads have added in the meantime. That becomes the thread's next update, so
//    no term is ever lost.
fn ups_apply(cell: u32, update: u32) {
    let at = ups_params.target_at + cell;
    var term = vec2u(update, 0u);
    if ups_field(term) < UPS_HIDES_SUBNORMALS {
        if ups_is_zero_update(update) && ups_peek(cell) != UPS_ZERO.x {
            return;
        }
        while term.x != UPS_ZERO.x && ups_field(term) < UPS_HIDES_SUBNORMALS {
            term = ups_swap(at, ups_add(ups_swap(at, UPS_ZERO), term));
        }
        if term.x == UPS_ZERO.x {
            return;
        }
    }
    atomicAdd(&ups_target[at], bitcast<f32>(term.x));
}

#elif scatter_apply == compare_exchange

#import scatter_nd/reduce
#import core/target

// Applies any reduction with a compare-exchange on the word that holds the element, changing only the element's own
// bits. The loop never waits for another thread: it repeats when another thread's update got in first, or when the
// weak exchange fails spuriously.
fn ups_apply(cell: u32, update: u32) {
    let at = ups_params.target_at + ups_word_of(cell);
    var word = atomicLoad(&ups_target[at]);
    loop {
        let old = ups_extract(vec2u(word, 0u), cell);
        let flips = (old.x ^ ups_reduce(old, vec2u(update, 0u)).x) << ups_shift_of(cell);
        if flips == 0u {
            break;
        }
        let attempt = atomicCompareExchangeWeak(&ups_target[at], word, word ^ flips);
        if attempt.exchanged {
            break;
        }
        word = attempt.old_value;
        #if scatter_reduce == none
            // Any of a cell's updates may win, so a thread need not replace one that has just got in first.
            if ups_extract(vec2u(word, 0u), cell).x != old.x {
                break;
            }
        #endif
    }
}

#endif
