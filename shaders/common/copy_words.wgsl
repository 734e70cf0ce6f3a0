// Copies a range of words from one buffer to another. A plan holds only dispatches, so that it can run inside a compute
// pass, and therefore cannot use a copy command. Each workgroup copies one tile.
//
// Parameters: `words` is the length, `source_at` and `copy_at` are the first word of each range, and `first_workgroup`
// is the number of the dispatch's first workgroup, which is not 0 if a long copy is cut into several dispatches.

#import workgroup/tile
#import workgroup/load as ups_in: Item = u32, ITEMS = UPS_ITEMS, place = ups_striped, read = ups_read_original
#import workgroup/store as ups_out: Item = u32, ITEMS = UPS_ITEMS, place = ups_striped, write = ups_put_copy

@group(0) @binding(2) var<storage, read> ups_source: array<u32>;
@group(0) @binding(3) var<storage, read_write> ups_copy: array<u32>;

fn ups_read_original(index: u32, i: u32) -> u32 {
    return ups_source[ups_params.source_at + index];
}

fn ups_put_copy(index: u32, word: u32, i: u32) {
    ups_copy[ups_params.copy_at + index] = word;
}

@compute @workgroup_size(UPS_THREADS)
fn ups_copy_words(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    let span = ups_part(UpsSpan(0u, ups_params.words), (ups_params.first_workgroup + group.x) * UPS_TILE, UPS_TILE);
    var words: array<u32, UPS_ITEMS>;
    ups_in_load(&words, span);
    ups_out_store(&words, span);
}
