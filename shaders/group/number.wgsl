// Numbers the groups by their first rows, once insert.wgsl has marked and linked the repeats:
//
//   1. `ups_count_firsts` settles the doubtful rows, and counts the first rows among every 32.
//   2. A scan of those counts gives the number of the first group that starts in each word of marks.
//   3. `ups_note_groups` puts that number beside its marks, so that one load finds the group of any first row.
//   4. `ups_number_rows` follows each row's links to its first row, and writes that row's group.

#import group/stream
#import group/tabled
#import group/find as ups_doubts: hash = ups_tabled_hash, equals = ups_tabled_equals

@group(0) @binding(3) var<storage, read_write> ups_table: array<u32>;
// For every 32 rows, x has a bit for each repeat. y has a bit for each doubtful row, until step 3 replaces it.
@group(0) @binding(4) var<storage, read_write> ups_marks: array<vec2u>;
@group(0) @binding(5) var<storage, read_write> ups_links: array<u32>;
// A number for every 32 rows: step 1 writes their counts, and step 3 reads the scan of those.
@group(0) @binding(6) var<storage, read_write> ups_firsts: array<u32>;
@group(0) @binding(7) var<storage, read_write> ups_ids: array<u32>;
// If this is bound, it receives the first row of the first `capacity` groups.
@group(0) @binding(8) var<storage, read_write> ups_first_rows: array<u32>;

// The marks lie in scratch, which is aligned, so they start at a whole pair.
fn ups_marks_index(word: u32) -> u32 {
    return ups_params.marks_at / 2u + word;
}

@compute @workgroup_size(UPS_THREADS)
fn ups_count_firsts(ids: UpsStreamIds) {
    let count = ups_count();
    for (var word = ups_stream_start(ids); word < ups_div_ceil(count, 32u); word += ups_stream_step()) {
        let marks = ups_marks[ups_marks_index(word)];
        var repeats = marks.x;
        for (var doubts = marks.y & ~marks.x; doubts != 0u; doubts &= doubts - 1u) {
            let row = 32u * word + firstTrailingBit(doubts);
            let first = ups_doubts_first_row(row);
            if first < row {
                ups_links[ups_params.links_at + row] = first;
                repeats |= 1u << (row % 32u);
            }
        }
        ups_marks[ups_marks_index(word)].x = repeats;
        ups_firsts[ups_params.firsts_at + word] = countOneBits(~repeats & ups_low_bits(count - 32u * word));
        if repeats != 0u && ups_table[ups_params.table_at + UPS_HEADER_HAS_REPEATS] == 0u {
            ups_table[ups_params.table_at + UPS_HEADER_HAS_REPEATS] = 1u;
        }
    }
}

@compute @workgroup_size(UPS_THREADS)
fn ups_note_groups(ids: UpsStreamIds) {
    for (var word = ups_stream_start(ids); word < ups_div_ceil(ups_count(), 32u); word += ups_stream_step()) {
        ups_marks[ups_marks_index(word)].y = ups_firsts[ups_params.firsts_at + word];
    }
}

fn ups_is_repeat(marks: vec2u, row: u32) -> bool {
    return ((marks.x >> (row % 32u)) & 1u) != 0u;
}

@compute @workgroup_size(UPS_THREADS)
fn ups_number_rows(ids: UpsStreamIds) {
    let count = ups_count();
    // The row that each item has reached, and the marks around that row.
    var rows: array<u32, UPS_ITEMS>;
    var marks: array<vec2u, UPS_ITEMS>;
    for (var first = ups_stream_start(ids); first < count; first += ups_stream_step()) {
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            rows[i] = min(first + i * UPS_THREADS, count - 1u);
            marks[i] = ups_marks[ups_marks_index(rows[i] / 32u)];
        }
        // Every link leads to an earlier row, so this ends. Most rows take one or two steps.
        loop {
            var moved = 0u;
            for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
                if ups_is_repeat(marks[i], rows[i]) {
                    rows[i] = ups_links[ups_params.links_at + rows[i]];
                    moved |= 1u << i;
                }
            }
            if moved == 0u {
                break;
            }
            for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
                if (moved & (1u << i)) != 0u {
                    marks[i] = ups_marks[ups_marks_index(rows[i] / 32u)];
                }
            }
        }
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            let row = first + i * UPS_THREADS;
            let id = marks[i].y + countOneBits(~marks[i].x & ups_low_bits(rows[i] % 32u));
            if row < count {
                ups_ids[ups_params.ids_at + row] = id;
            }
            if (rows[i] == row) & (id < ups_params.capacity) {
                ups_first_rows[ups_params.first_rows_at + id] = row;
            }
        }
    }
}
