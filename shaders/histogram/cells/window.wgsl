// The workgroup holds every cell of its rows. Where there is room it holds each several times, side by
// side, and neighbouring threads take different copies: then no two meet in a memory bank.

#needs UPS_KEPT_WORDS
#import core/counters as ups_window: atomics = ups_kept_cells, WORDS = UPS_AMOUNT_WORDS, KEEPS_MOST = UPS_FINDS_PEAKS
#import histogram/totals
#import workgroup/thread

var<workgroup> ups_kept_cells: array<atomic<u32>, UPS_KEPT_WORDS>;
var<private> ups_first_cell: u32;

fn ups_copy_of_cell(local: u32, copy: u32) -> u32 {
    return (local * ups_params.copies + (copy & (ups_params.copies - 1u))) * UPS_AMOUNT_WORDS;
}

fn ups_open_cells(first_cell: u32) {
    ups_first_cell = first_cell;
    for (var copy = ups_thread; copy < ups_params.window * ups_params.copies; copy += UPS_THREADS) {
        ups_window_clear(copy * UPS_AMOUNT_WORDS);
    }
}

fn ups_add_to_cell(cell: u32, amount: vec2u) {
    ups_window_add(cell * (ups_params.copies * UPS_AMOUNT_WORDS) + ups_copy_of_cell(0u - ups_first_cell, ups_thread), amount);
}

fn ups_close_cells() {
    for (var local = ups_thread; local < ups_params.window; local += UPS_THREADS) {
        var amount = vec2u();
        for (var copy = 0u; copy < ups_params.copies; copy++) {
            amount = ups_window_join(amount, ups_window_get(ups_copy_of_cell(local, copy + ups_thread)));
        }
        ups_add_to_total(ups_first_cell + local, amount);
    }
}
