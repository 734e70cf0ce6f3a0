// The cells that all workgroups add to.

#import core/counters as ups_totals: atomics = ups_counts, WORDS = UPS_AMOUNT_WORDS, KEEPS_MOST = UPS_FINDS_PEAKS
#import histogram/amount/*

@group(0) @binding(3) var<storage, read_write> ups_counts: array<atomic<u32>>;

fn ups_add_to_total(cell: u32, amount: vec2u) {
    if !ups_is_zero(amount) {
        ups_totals_add(ups_params.counts_at + cell * UPS_AMOUNT_WORDS, amount);
    }
}
