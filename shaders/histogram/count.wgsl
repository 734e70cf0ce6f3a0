// Each workgroup adds up a span of the input in workgroup memory, and then adds that to the totals. A
// cell is a bin of one channel of one row. The choices are:
//
//   bin/      ups_value_bin(value)          a number from `bins` up leaves the value out
//   amount/   ups_amount(index, cell)    what an element adds to its cell
//   cells/    ups_add_to_cell(cell, amount)  how the workgroup keeps the cells, between ups_open_cells and ups_close_cells

#needs UPS_IS_SIGNED, UPS_HALF_FRACTION
#import core/count
#import core/half
#import core/element
#import histogram/amount/*
#import histogram/bin/*
#import histogram/cells/*
#import workgroup/tile
#import workgroup/load as ups_packed: Item = u32, ITEMS = UPS_ITEMS, place = ups_striped, read = ups_packed_word
#import core/tally as ups_own: ITEMS = UPS_THREAD_ELEMENTS, JOINS = UPS_JOINS_EQUAL, join = ups_totals_join, deposit = ups_add_to_cell

const UPS_THREAD_ELEMENTS = UPS_ITEMS * UPS_PER_WORD;

override UPS_CHANNELS: u32 = 1u;
override UPS_HAS_ROWS: bool = false;
override UPS_JOINS_EQUAL: bool = false;

@group(0) @binding(2) var<storage, read> ups_input: array<u32>;

fn ups_packed_word(word: u32, i: u32) -> u32 {
    return ups_input[ups_params.input_at + word];
}

// As a u32, an i32 or an f32.
fn ups_whole_value(word: u32, element: u32) -> u32 {
    if UPS_HALF_FRACTION > 0u {
        return ups_widened(ups_extract(vec2(word), element).x, UPS_HALF_FRACTION);
    }
    if UPS_IS_SIGNED != 0u {
        return bitcast<u32>(extractBits(bitcast<i32>(word), ups_shift_of(element), UPS_BITS));
    }
    return ups_extract(vec2(word), element).x;
}

fn ups_row_of_element(index: u32) -> u32 {
    return select(0u, index / ups_params.row_length, UPS_HAS_ROWS);
}

// A full tile spares each element the comparison with the count.
fn ups_count_tile(words: UpsSpan, count: u32, is_full: bool) {
    var packed: array<u32, UPS_ITEMS>;
    ups_packed_load(&packed, UpsSpan(words.first, select(words.len, UPS_TILE, is_full)));
    var entries: array<ups_own_Entry, UPS_THREAD_ELEMENTS>;
    for (var i = 0u; i < UPS_THREAD_ELEMENTS; i++) { // unroll
        let index = (words.first + ups_striped(i / UPS_PER_WORD)) * UPS_PER_WORD + i % UPS_PER_WORD;
        let bin = ups_value_bin(ups_whole_value(packed[i / UPS_PER_WORD], i));
        let cell = (ups_row_of_element(index) * UPS_CHANNELS + index % UPS_CHANNELS) * ups_params.bins + bin;
        let counts = (is_full | (index < count)) & (bin < ups_params.bins);
        entries[i] = ups_own_Entry(counts, cell, ups_amount(min(index, count - 1u), select(0u, cell, counts)));
    }
    ups_own_tally(entries);
}

@compute @workgroup_size(UPS_THREADS)
fn ups_count_values(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    let count = ups_count();
    let words = ups_div_ceil(count, UPS_PER_WORD);
    let share = ups_div_ceil(ups_div_ceil(words, UPS_TILE), ups_params.sharers) * UPS_TILE;
    let span = ups_part(UpsSpan(0u, words), (ups_params.first_workgroup + group.x) * share, share);
    if span.len > 0u {
        ups_open_cells(ups_row_of_element(span.first * UPS_PER_WORD) * UPS_CHANNELS * ups_params.bins);
    }
    workgroupBarrier();
    for (var done = 0u; done < span.len; done += UPS_TILE) {
        let tile = ups_part(span, done, UPS_TILE);
        if UPS_PER_WORD > 1u && (tile.first + UPS_TILE) <= count / UPS_PER_WORD {
            ups_count_tile(tile, count, true);
        } else {
            ups_count_tile(tile, count, false);
        }
    }
    workgroupBarrier();
    if span.len > 0u {
        ups_close_cells();
    }
}
