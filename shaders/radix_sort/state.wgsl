// What the Onesweep kernels share. Each long segment has a slot; a whole input is one segment.
//
//   ups_state     a ticket counter for each dispatch, and two counters that hand out slots and tiles
//                 for each slot: its span, its first tile, what the histogram found, and for each digit
//                     where each of its 256 values starts
//                 with bounds, for each tile: one more than its slot, or zero
//                 or else, for `partition.wgsl`: how many keys of each digit value are placed
//                 and if buckets may be a digit's values, for each digit: how many keys have each value

#needs UPS_HEADER_WORDS, UPS_SWEEP_TILE
#import radix_sort/digit
#import core/bounds

// Any other value stands for segments with bounds.
override UPS_LAYOUT: u32 = 0u;
const UPS_WHOLE = 0u;
const UPS_ROWS = 1u;

const UPS_SLOTS_TAKEN = 8u;
const UPS_TILES_TAKEN = 9u;

const UPS_SLOT_FIRST = 0u;
const UPS_SLOT_LEN = 1u;
const UPS_SLOT_FIRST_TILE = 2u;
// A bit for each digit that varies, eight places up a bit for each that is uneven, and the last three of these.
const UPS_SLOT_FINDINGS = 3u;
const UPS_UNEVEN_SHIFT = 8u;
const UPS_MAY_HAVE_TIES = 1u << 29u;
const UPS_EVEN_TOP_BITS = 1u << 30u;
const UPS_OUT_OF_ORDER = 1u << 31u;

@group(0) @binding(7) var<storage, read_write> ups_state: array<atomic<u32>>;

// A segment, its slot, and the first of its tiles.
struct UpsHome {
    slot: u32,
    segment: UpsSpan,
    first_tile: u32,
}

fn ups_slot_at(slot: u32) -> u32 {
    return UPS_HEADER_WORDS + slot * (UPS_HEADER_WORDS + ups_digits() * UPS_RADIX);
}

fn ups_start_at(slot: u32, digit: u32, value: u32) -> u32 {
    return ups_slot_at(slot) + UPS_HEADER_WORDS + digit * UPS_RADIX + value;
}

fn ups_tile_slot_at(tile: u32) -> u32 {
    return ups_slot_at(ups_params.slots) + tile;
}

fn ups_placed_at(value: u32) -> u32 {
    return ups_slot_at(1u) + value;
}

fn ups_total_at(digit: u32, value: u32) -> u32 {
    return ups_placed_at((ups_params.partitions + digit) * UPS_RADIX + value);
}

fn ups_tiles_per_row() -> u32 {
    return ups_div_ceil(ups_params.row_length, UPS_SWEEP_TILE);
}

fn ups_home_of(tile: u32) -> UpsHome {
    if UPS_LAYOUT == UPS_WHOLE {
        return UpsHome(0u, UpsSpan(0u, ups_live_count()), 0u);
    }
    if tile >= ups_params.tiles {
        return UpsHome();
    }
    if UPS_LAYOUT == UPS_ROWS {
        let row = tile / ups_tiles_per_row();
        let span = ups_part(UpsSpan(0u, ups_live_count()), row * ups_params.row_length, ups_params.row_length);
        return UpsHome(row, span, row * ups_tiles_per_row());
    }
    let entry = atomicLoad(&ups_state[ups_tile_slot_at(tile)]);
    if entry == 0u {
        return UpsHome();
    }
    let at = ups_slot_at(entry - 1u);
    let segment = UpsSpan(atomicLoad(&ups_state[at + UPS_SLOT_FIRST]), atomicLoad(&ups_state[at + UPS_SLOT_LEN]));
    return UpsHome(entry - 1u, segment, atomicLoad(&ups_state[at + UPS_SLOT_FIRST_TILE]));
}
