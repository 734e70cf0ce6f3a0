// What the sweeps of a segment have to do, by the route and by what the histogram found.

#import radix_sort/state

// With fewer digits that vary, sweeping them all is quicker than `finish.wgsl`.
const UPS_FEWEST_DIGITS_TO_FINISH = 3u;
// Of the four that `count_and_choose.wgsl` counts.
const UPS_DIGITS_OF_TOP_BITS = 0xcu;

struct UpsWork {
    // A bit for each digit to sort by.
    digits: u32,
    sweeps: u32,
    // Whether the sweeps sort only into buckets, and `finish.wgsl` does the rest.
    leaves_buckets: bool,
    // Whether the histogram has found a NaN or -0. See `ties.wgsl`.
    has_ties: bool,
}

fn ups_work_of(slot: u32) -> UpsWork {
    // A whole workgroup waits for this load, so it is made at most once.
    var findings = 0u;
    if ups_route() == UPS_BY_DIGITS || UPS_HAS_NUMERIC_KEYS {
        findings = atomicLoad(&ups_state[ups_slot_at(slot) + UPS_SLOT_FINDINGS]);
    }
    let has_ties = UPS_HAS_NUMERIC_KEYS && (findings & UPS_MAY_HAVE_TIES) != 0u;
    if ups_route() != UPS_BY_DIGITS {
        return UpsWork(ups_low_bits(ups_digits()), ups_digits(), true, has_ties);
    }
    if (findings & UPS_EVEN_TOP_BITS) != 0u {
        return UpsWork(UPS_DIGITS_OF_TOP_BITS, countOneBits(UPS_DIGITS_OF_TOP_BITS), true, has_ties);
    }
    let digits = select(0u, findings % (1u << UPS_UNEVEN_SHIFT), findings >= UPS_OUT_OF_ORDER);
    // This route has no kernel for the windows that `finish.wgsl` leaves.
    if UPS_MAY_FINISH_TOP_DIGIT && !has_ties && countOneBits(digits) >= UPS_FEWEST_DIGITS_TO_FINISH {
        let top_digit = 1u << firstLeadingBit(digits);
        if (findings & (top_digit << UPS_UNEVEN_SHIFT)) == 0u {
            return UpsWork(top_digit, 1u, true, false);
        }
    }
    // One or two more sweeps merely copy the elements, if that is what it takes for them to land in the output.
    let passes = max(countOneBits(digits), ups_params.always_moves);
    return UpsWork(digits, passes + (ups_params.dispatches - passes) % 2u, false, has_ties);
}
