// The histogram's kernel for rows with many channels or many bins. `cells.wgsl` explains cells, amounts and totals.
//
// A row is a matrix with a line for each pixel and a column for each channel. A workgroup holds the cells of only a
// *strip* of neighbouring channels, and reads only those columns. If even one channel has too many bins, a strip is one
// channel with a range of its bins, and the workgroup skips the values of the other bins. The strips of the same pixels
// have neighbouring workgroups, so that they share what the cache has fetched.
//
// 1. If the bins are cut into ranges, the workgroup samples its share of the pixels; see `ups_focused`.
// 2. It clears its cells.
// 3. Each thread keeps to one channel, and goes down the share, UPS_ITEMS pixels at a time.
// 4. The workgroup adds its cells to the totals.
//
// The kernel takes the parameters of `CountParams` and `StripParams`.

#import core/count
#import histogram/cells
#import histogram/values
#import workgroup/tile
#import core/tally as ups_in_strip: ITEMS = UPS_ITEMS, JOINS = UPS_JOINS_EQUAL, join = ups_totals_join,
    deposit = ups_local_counters_add

// Whether a strip has only a range of the bins. It then has one channel.
override UPS_HAS_BIN_RANGES: bool = false;

// A workgroup's part of the histogram.
struct UpsStrip {
    row: u32,
    channels: UpsSpan,
    bins: UpsSpan,
    pixels: UpsSpan,
    // Whether no other workgroup reads these values, so that this one must also count those outside its bins.
    is_focused: bool,
}

// Returns how many of a row's elements lie below the count.
fn ups_live_in_row(row: u32) -> u32 {
    return ups_part(UpsSpan(0u, ups_count()), row * ups_params.row_length, ups_params.row_length).len;
}

// Cuts `pixels` into `parts` runs of whole tiles, and returns the `nth`.
fn ups_run_of_tiles(pixels: UpsSpan, parts: u32, nth: u32) -> UpsSpan {
    let tile = UPS_THREADS / ups_params.strip_channels * UPS_ITEMS;
    let run = ups_div_ceil(ups_div_ceil(pixels.len, tile), parts) * tile;
    return ups_part(pixels, nth * run, run);
}

fn ups_strip_of(workgroup_index: u32) -> UpsStrip {
    let most = vec2(ups_params.strip_channels, ups_params.strip_bins);
    let across = vec2(ups_div_ceil(ups_params.channels, most.x), ups_div_ceil(ups_params.bins, most.y));
    let down = workgroup_index / (across.x * across.y);
    let row = down / ups_params.shares;
    // The kernel divides the row's live pixels itself, because the count may be known only on the GPU.
    let live_pixels = UpsSpan(0u, ups_div_ceil(ups_live_in_row(row), ups_params.channels));
    return UpsStrip(
        row,
        ups_part(UpsSpan(0u, ups_params.channels), workgroup_index % across.x * most.x, most.x),
        ups_part(UpsSpan(0u, ups_params.bins), workgroup_index / across.x % across.y * most.y, most.y),
        ups_run_of_tiles(live_pixels, ups_params.shares, down % ups_params.shares),
        false,
    );
}

// Returns the bin of one value of the strip's pixels, which is another in each thread, or UPS_NONE if there are none.
fn ups_sampled_bin(strip: UpsStrip) -> u32 {
    if strip.pixels.len == 0u {
        return UPS_NONE;
    }
    // The positions are scrambled, because even steps could all land in one column of an image.
    let pixel = strip.pixels.first + ups_thread * 0x9e3779b9u % strip.pixels.len;
    let top = strip.row * ups_params.row_length + strip.channels.first;
    let index = min(top + pixel * ups_params.channels, ups_count() - 1u);
    var copies: UpsThreadValues;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        copies[i] = ups_unpacked_value(ups_input_item(index / UPS_PER_WORD), index);
    }
    return ups_find_bins(copies)[0];
}

// The words of `ups_local_cells` that the sample borrows: the number of its bins, their sum, and the number of strays.
const UPS_SAMPLED = 0u;
const UPS_SAMPLED_SUM = 1u;
const UPS_STRAYS = 2u;
// With more strays, their global atomics could take longer than the further reads of the input.
const UPS_MOST_STRAYS = UPS_THREADS / 256u;

// Step 1. Each range of bins costs a read of the input, which is wasted if the values lie close together. The
// workgroups of all the ranges take the same sample, and so agree on whether one range around its mean holds all of it
// but for a few *strays*. If so, each takes that range and only a part of the pixels, and adds strays straight to the
// totals. This function contains barriers.
fn ups_focused(strip: UpsStrip) -> UpsStrip {
    if ups_thread <= UPS_STRAYS {
        atomicStore(&ups_local_cells[ups_thread], 0u);
    }
    let bin = ups_sampled_bin(strip);
    workgroupBarrier();
    if bin < ups_params.bins {
        atomicAdd(&ups_local_cells[UPS_SAMPLED], 1u);
        atomicAdd(&ups_local_cells[UPS_SAMPLED_SUM], bin);
    }
    workgroupBarrier();
    let mean = atomicLoad(&ups_local_cells[UPS_SAMPLED_SUM]) / max(atomicLoad(&ups_local_cells[UPS_SAMPLED]), 1u);
    let most = ups_params.strip_bins;
    let bins = UpsSpan(min(mean - min(most / 2u, mean), ups_params.bins - most), most);
    if bin < ups_params.bins && bin - bins.first >= most {
        atomicAdd(&ups_local_cells[UPS_STRAYS], 1u);
    }
    workgroupBarrier();
    let strays = atomicLoad(&ups_local_cells[UPS_STRAYS]);
    workgroupBarrier();
    if strays > UPS_MOST_STRAYS {
        return strip;
    }
    let pixels = ups_run_of_tiles(strip.pixels, ups_div_ceil(ups_params.bins, most), strip.bins.first / most);
    return UpsStrip(strip.row, strip.channels, bins, pixels, true);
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

// Step 3, for UPS_ITEMS pixels of one column: every `step`-th from `first` on, as far as they lie below `end`.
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
    if UPS_HAS_BIN_RANGES && strip.is_focused {
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            if !entries[i].counts & (first + i * step < end) & (bins[i] < ups_params.bins) {
                let cell = ups_in_totals(strip, column, bins[i] - strip.bins.first);
                ups_add_to_total(cell, ups_amount(indices[i], cell));
            }
        }
    }
}

@compute @workgroup_size(UPS_THREADS)
fn ups_count_strips(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    var strip = ups_strip_of(ups_params.first_workgroup + group.x);
    if UPS_HAS_BIN_RANGES {
        strip = ups_focused(strip);
    }
    let pixels = strip.pixels;
    // A workgroup without pixels has nothing to clear or to flush.
    let bins = select(0u, strip.bins.len, pixels.len > 0u);

    for (var cell = ups_thread; cell < bins * ups_params.strip_channels; cell += UPS_THREADS) {
        ups_local_counters_clear(cell * UPS_AMOUNT_WORDS);
    }
    workgroupBarrier();

    let step = UPS_THREADS / ups_params.strip_channels;
    let line = ups_thread / ups_params.strip_channels;
    let column = ups_thread % ups_params.strip_channels;
    if line < step && column < strip.channels.len {
        // The count may end in the middle of a pixel.
        let live = ups_live_in_row(strip.row);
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
