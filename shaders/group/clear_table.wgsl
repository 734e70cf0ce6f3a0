// Empties the hash table and the rows' marks before an attempt of insert.wgsl. Only as many slots are used as the live
// rows need, so a small count in a large capacity costs little.
//
// Parameters:
// - `attempt`: 0 or 1. The second attempt does nothing unless the first gave up.
// - `most_slots`: the most slots that this attempt may use.

#import group/stream
#import group/table

@group(0) @binding(3) var<storage, read_write> ups_table: array<u32>;
@group(0) @binding(4) var<storage, read_write> ups_marks: array<u32>;

@compute @workgroup_size(UPS_THREADS)
fn ups_clear_table(ids: UpsStreamIds) {
    let header = ups_params.table_at;
    if ups_params.attempt != 0u && ups_table[header + UPS_HEADER_TICKETS] < UPS_GAVE_UP {
        return;
    }
    let count = ups_count();
    let slots = min(4u * count + 2u, ups_params.most_slots);
    let mark_words = ups_div_ceil(count, 32u);
    if ups_stream_start(ids) == 0u {
        ups_table[header + UPS_HEADER_SLOTS] = slots;
        ups_table[header + UPS_HEADER_MARK_WORDS] = mark_words;
        ups_table[header + UPS_HEADER_HAS_REPEATS] = 0u;
        ups_table[header + UPS_HEADER_TICKETS + ups_params.attempt] = 0u;
    }
    for (var first = ups_stream_start(ids); first < max(slots, 2u * mark_words); first += ups_stream_step()) {
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            let at = first + i * UPS_THREADS;
            if at < slots {
                ups_table[ups_slot_at(at)] = UPS_NONE;
            }
            if at < 2u * mark_words {
                ups_marks[ups_params.marks_at + at] = 0u;
            }
        }
    }
}
