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
}

fn ups_work_of(slot: u32) -> UpsWork {
    if ups_route() != UPS_BY_DIGITS {
        return UpsWork(ups_low_bits(ups_digits()), ups_digits(), true);
    }
    let findings = atomicLoad(&ups_state[ups_slot_at(slot) + UPS_SLOT_FINDINGS]);
    if (findings & UPS_EVEN_TOP_BITS) != 0u {
        return UpsWork(UPS_DIGITS_OF_TOP_BITS, countOneBits(UPS_DIGITS_OF_TOP_BITS), true);
    }
    let digits = select(0u, findings % (1u << UPS_UNEVEN_SHIFT), findings >= UPS_OUT_OF_ORDER);
    if UPS_MAY_FINISH_TOP_DIGIT && countOneBits(digits) >= UPS_FEWEST_DIGITS_TO_FINISH {
        let top_digit = 1u << firstLeadingBit(digits);
        if (findings & (top_digit << UPS_UNEVEN_SHIFT)) == 0u {
            return UpsWork(top_digit, 1u, true);
        }
    }
    // One or two more sweeps merely copy the elements, if that is what it takes for them to land in the output.
    let passes = max(countOneBits(digits), ups_params.always_moves);
    return UpsWork(digits, passes + (ups_params.dispatches - passes) % 2u, false);
}
