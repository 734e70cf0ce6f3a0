// The first step of a histogram whose range comes from its data. The workgroups take the input's tiles in turns, and
// each writes the extent of its own values; see `extent.wgsl`. The kernel takes the parameters of `ExtentParams`.

#import core/count
#import core/float_order
#import histogram/extent
#import histogram/input
#import workgroup/tile
#import workgroup/load as ups_items: Item = UpsBits, ITEMS = UPS_ITEMS, place = ups_striped, read = ups_tile_item

@group(0) @binding(3) var<storage, read_write> ups_extents: array<vec4u>;

// All the bits of a widened value, and its top bit.
const UPS_WIDENED_BITS = vec2(~0u, UPS_MASK.y);
const UPS_WIDENED_SIGN = UPS_TOP_WORD * 0x80000000u;
// The exponent field of an f32, or of the high word of an f64.
const UPS_EXPONENT_BITS = select(0x7f800000u, 0x7ff00000u, UPS_WORDS == 2u);

fn ups_tile_item(item: u32, i: u32) -> UpsBits {
    return ups_input_item(item);
}

// Returns the extent of one value. For narrow values the high words are all zero, and so cost nothing.
fn ups_extent_of_value(value: vec2u, is_live: bool) -> vec4u {
    let top_word = value[UPS_WORDS - 1u];
    let flip = vec2(ups_float_flip(top_word, UPS_BINS_FLOATS)) | (UPS_WIDENED_SIGN * UPS_IS_SIGNED);
    let ordinal = value ^ flip;
    let is_finite = !UPS_BINS_FLOATS | ((top_word & UPS_EXPONENT_BITS) != UPS_EXPONENT_BITS);
    return select(ups_no_extent(), ordinal.xyxy, is_live & is_finite) & UPS_WIDENED_BITS.xyxy;
}

// Returns the extent of this thread's values in one tile. Past the tile's end a thread gets its last item again, which
// does no harm. Only the elements that share that item with the last live one have to be left out.
fn ups_extent_in_tile(items: UpsSpan, count: u32) -> vec4u {
    var loaded: array<UpsBits, UPS_ITEMS>;
    ups_items_load(&loaded, items);
    var extent = ups_no_extent() & UPS_WIDENED_BITS.xyxy;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let live = count - (items.first + min(ups_striped(i), items.len - 1u)) * UPS_PER_WORD;
        for (var element = 0u; element < UPS_PER_WORD; element++) { // unroll
            let value = ups_value_words(ups_unpacked_value(loaded[i], element));
            extent = ups_joined_extents(extent, ups_extent_of_value(value, (element == 0u) | (element < live)));
        }
    }
    return extent;
}

@compute @workgroup_size(UPS_THREADS)
fn ups_find_extents(builtins: UpsBuiltins, @builtin(workgroup_id) group: vec3u) {
    ups_enter(builtins);
    let workgroup = ups_params.first_workgroup + group.x;
    let count = ups_count();
    let items = UpsSpan(0u, ups_div_ceil(count, UPS_PER_WORD));
    var own = ups_no_extent();
    for (var tile = workgroup; tile < ups_div_ceil(items.len, UPS_TILE); tile += ups_params.workgroups) {
        own = ups_joined_extents(own, ups_extent_in_tile(ups_part(items, tile * UPS_TILE, UPS_TILE), count));
    }
    let extent = ups_workgroup_extent(own);
    if ups_is_leader {
        ups_extents[workgroup] = extent;
    }
}
