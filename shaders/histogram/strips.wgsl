// The histogram's kernel for rows with many channels or many bins. `cells.wgsl` explains cells, amounts and totals.
//
// A row is a matrix with a line for each pixel and a column for each channel. A workgroup holds the cells of only a
// *strip* of neighbouring channels, and reads only those columns. If even one channel has too many bins, a strip is one
// channel with a range of its bins, and the workgroup skips the values of the other bins. The strips of the same pixels
// have neighbouring workgroups, so that they share what the cache has fetched.
//
// 1. The workgroup clears its cells.
// 2. Each thread keeps to one channel, and goes down the workgroup's share of the pixels, UPS_ITEMS at a time.
// 3. The workgroup adds its cells to the totals.
//
// The kernel takes the parameters of `CountParams` and `StripParams`.

#import core/count
#import histogram/cells
#import histogram/values
#import workgroup/tile
#import core/tally as ups_in_strip: ITEMS = UPS_ITEMS, JOINS = UPS_JOINS_EQUAL, join = ups_totals_join,
    deposit = ups_local_counters_add

// A workgroup's part of the histogram.
struct UpsStrip {
    row: u32,
    channels: UpsSpan,
    bins: UpsSpan,
    // Which of the `shares` parts of the row's pixels the workgroup takes.
    share: u32,
}

fn ups_strip_of(workgroup_index: u32) -> UpsStrip {
    let most = vec2(ups_params.strip_channels, ups_params.strip_bins);
    let across = vec2(ups_div_ceil(ups_params.channels, most.x), ups_div_ceil(ups_params.bins, most.y));
    let down = workgroup_index / (across.x * across.y);
    return UpsStrip(
        down / ups_params.shares,
        ups_part(UpsSpan(0u, ups_params.channels), workgroup_index % across.x * most.x, most.x),
        ups_part(UpsSpan(0u, ups_params.bins), workgroup_index / across.x % across.y * most.y, most.y),
        down % ups_params.shares,
    );
}

// Returns the index in `ups_local_cells` of a cell, whose column and bin count from the start of the strip. The columns
// of a bin lie side by side, so that neighbouring threads with equal values use different memory banks.
fn ups_in_local_cells(column: u32, bin: u32) -> u32 {
    return (bin * ups_params.strip_channels + column) * UPS_AMOUNT_WORDS;
}

// Returns the number of the same cell among the totals.
fn ups_in_totals(strip: UpsStrip, column: u32, bin: u32) -> u32 {
    return (strip.row * ups_params.channels + strip.channels.first + column) * ups_params.bins + strip.bins.first + bin;
}

// Step 2, for UPS_ITEMS pixels of one column: every `step`-th from `first` on, as far as they lie below `end`.
fn ups_count_column(strip: UpsStrip, column: u32, first: u32, step: u32, end: u32) {
    let top = strip.row * ups_params.row_length + strip.channels.first + column;
    var indices: array<u32, UPS_ITEMS>;
    var values: UpsThreadValues;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        indices[i] = top + min(first + i * step, end - 1u) * ups_params.channels;
        values[i] = ups_unpacked_value(ups_input_item(indices[i] / UPS_PER_WORD), indices[i]);
    }
    var bins = ups_find_bins(values);
    var entries: array<ups_in_strip_Entry, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let bin = bins[i] - strip.bins.first;
        let counts = (first + i * step < end) & (bin < strip.bins.len);
        // An element that does not count still computes an amount, to avoid a branch, so its cell must be valid.
        let amount = ups_amount(indices[i], ups_in_totals(strip, column, select(0u, bin, counts)));
        entries[i] = ups_in_strip_Entry(counts, ups_in_local_cells(column, bin), amount);
    }
    ups_in_strip_tally(entries);
}

@compute @workgroup_size(UPS_THREADS)
fn ups_count_strips(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    let strip = ups_strip_of(ups_params.first_workgroup + group.x);
    // The kernel divides the row's live pixels itself, because the count may be known only on the GPU.
    let live = ups_part(UpsSpan(0u, ups_count()), strip.row * ups_params.row_length, ups_params.row_length).len;
    let live_pixels = ups_div_ceil(live, ups_params.channels);
    let step = UPS_THREADS / ups_params.strip_channels;
    let share = ups_div_ceil(ups_div_ceil(live_pixels, step * UPS_ITEMS), ups_params.shares) * step * UPS_ITEMS;
    let pixels = ups_part(UpsSpan(0u, live_pixels), strip.share * share, share);
    // A workgroup without pixels has nothing to clear or to flush.
    let bins = select(0u, strip.bins.len, pixels.len > 0u);

    for (var cell = ups_thread; cell < bins * ups_params.strip_channels; cell += UPS_THREADS) {
        ups_local_counters_clear(cell * UPS_AMOUNT_WORDS);
    }
    workgroupBarrier();

    let line = ups_thread / ups_params.strip_channels;
    let column = ups_thread % ups_params.strip_channels;
    if line < step && column < strip.channels.len {
        // The count may end in the middle of a pixel.
        let own_pixels = ups_div_ceil(live - min(strip.channels.first + column, live), ups_params.channels);
        let end = min(pixels.first + pixels.len, own_pixels);
        for (var first = pixels.first + line; first < end; first += step * UPS_ITEMS) {
            ups_count_column(strip, column, first, step, end);
        }
    }
    workgroupBarrier();

    // Neighbouring threads take neighbouring bins, so that the global atomics are coalesced.
    for (var cell = ups_thread; cell < bins * strip.channels.len; cell += UPS_THREADS) {
        let amount = ups_local_counters_get(ups_in_local_cells(cell / bins, cell % bins));
        ups_add_to_total(ups_in_totals(strip, cell / bins, cell % bins), amount);
    }
}
