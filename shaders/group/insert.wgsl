// Finds the rows whose key an earlier row has too. It marks each such *repeat*, and links it to an earlier row with
// that key. Following the links from any row leads to the first row of its key.
//
// The hash table is an ordered one with linear probing, as in Amble and Knuth's "Ordered hash tables". Its only
// operation is `atomicMin`, so it needs no compare-exchange, and no thread ever waits for another. Of two tokens that
// meet at a slot the lower one stays. If their keys are equal, the higher one is a repeat. Otherwise the thread carries
// it on to the next slot, whether it is the thread's own token or the one that it has displaced.
//
// A workgroup takes tiles in the order of their rows, so that most keys are already in the table when a row looks:
//
//   1. The tile's rows elect the first among those with the same hash, in workgroup memory. Only the winners go to the
//      table, so a frequent key costs the table one access for each tile.
//   2. Each row compares its key with that of the winner, or else of the token in its home slot. That settles most
//      repeats without an atomic, and all of a thread's loads are in flight together.
//   3. The tile's marks are collected into words.
//   4. The remaining rows are inserted.
//
// Tokens with the same tag are ordered by their rows, so a token of another key can come between two of the same key
// and keep them from meeting. A token that gives way to such a one is marked as *doubtful*, and number.wgsl looks it
// up.
//
// The table is much faster while it fits the device's cache. So the first attempt uses only that many slots, and gives
// up when a search grows too long. The second attempt then has room for every row.
//
// Parameters:
// - `attempt`: 0 or 1.
// - `most_probes`: the length of a search at which the attempt gives up.
// - `pass_slots`: a larger table is filled in parts of this size, by a pass over all the keys for each part.
// - `turns`: the most tiles that one workgroup takes.

#import core/count
#import group/tabled
#import workgroup/tile
#import workgroup/broadcast as ups_turn: WORDS = 3u

@group(0) @binding(3) var<storage, read_write> ups_table: array<atomic<u32>>;
// Two words for every 32 rows: a bit for each repeat, and a bit for each doubtful row.
@group(0) @binding(4) var<storage, read_write> ups_marks: array<atomic<u32>>;
// For each repeat, an earlier row with its key. The other rows' links are not written.
@group(0) @binding(5) var<storage, read_write> ups_links: array<u32>;

const_assert UPS_TILE < 0x10000u && UPS_ITEMS <= 32u && UPS_THREADS % 32u == 0u;
const UPS_ELECTION_BITS = 10u;
const UPS_ELECTIONS = 1u << UPS_ELECTION_BITS;

// Each word elects the lowest of its candidates: a row's place in the tile, above 16 bits of its hash.
var<workgroup> ups_elections: array<atomic<u32>, UPS_ELECTIONS>;
// For each thread, a bit for each of its rows that step 2 found to be a repeat.
var<workgroup> ups_repeats_of_threads: array<u32, UPS_THREADS>;

fn ups_ticket_at() -> u32 {
    return ups_params.table_at + UPS_HEADER_TICKETS + ups_params.attempt;
}

// Sets a row's bit among the repeats if `word` is 0, or among the doubtful rows if it is 1.
fn ups_mark_row(row: u32, word: u32) {
    atomicOr(&ups_marks[ups_params.marks_at + row / 32u * 2u + word], 1u << (row % 32u));
}

// Returns the election in which a key takes part. It varies by tile, so that two frequent keys seldom share one.
fn ups_election_of(hash: u32, tile: u32) -> u32 {
    return (hash * (0x9e3779b9u * (2u * tile + 1u))) >> (32u - UPS_ELECTION_BITS);
}

fn ups_candidacy(hash: u32, i: u32) -> u32 {
    return (ups_striped(i) << 16u) | (hash & 0xffffu);
}

// Step 3: turns the threads' bits, which are striped, into words of 32 consecutive rows.
fn ups_mark_repeats(repeats: u32, tile: u32) {
    ups_repeats_of_threads[ups_thread] = repeats;
    workgroupBarrier();
    if ups_thread < UPS_TILE / 32u {
        let item = 32u * ups_thread / UPS_THREADS;
        var word = 0u;
        for (var step = 0u; step < 32u; step++) {
            // Each thread starts at another bit, which keeps them in different memory banks.
            let bit = (step + ups_thread) % 32u;
            word |= ((ups_repeats_of_threads[32u * ups_thread % UPS_THREADS + bit] >> item) & 1u) << bit;
        }
        if word != 0u {
            atomicOr(&ups_marks[ups_params.marks_at + 2u * (tile * (UPS_TILE / 32u) + ups_thread)], word);
        }
    }
}

// Step 4: inserts the row `first + ups_striped(i)` for each bit `i` of `items`. One loop serves all of them, so that a
// lane with a short search goes on to its next row without waiting for the other lanes.
fn ups_insert_items(items: u32, first: u32, slots: u32) {
    var waiting = items;
    var token = UPS_NONE;
    var slot = 0u;
    var probes = 0u;
    while (waiting != 0u) | (token != UPS_NONE) {
        if token == UPS_NONE {
            let row = first + ups_striped(firstTrailingBit(waiting));
            let hash = ups_tabled_hash(row);
            waiting &= waiting - 1u;
            token = ups_token(hash, row);
            slot = ups_home_slot(hash, slots);
            probes = 0u;
        }
        let met = atomicMin(&ups_table[ups_slot_at(slot)], token);
        let lower = min(met, token);
        token = max(met, token);
        if (token != UPS_NONE) & ups_have_same_tag(lower, token) {
            let rows = vec2(lower, token) & vec2(ups_params.row_mask);
            let is_repeat = ups_tabled_equals(rows.y, rows.x);
            ups_mark_row(rows.y, u32(!is_repeat));
            if is_repeat {
                ups_links[ups_params.links_at + rows.y] = rows.x;
                token = UPS_NONE;
            }
        }
        slot = ups_next_slot(slot, slots);
        probes++;
        if (token != UPS_NONE) & (probes % 8u == 0u) {
            if probes >= ups_params.most_probes {
                atomicMax(&ups_table[ups_ticket_at()], UPS_GAVE_UP);
            }
            // An overfull table makes every search long, so the other threads stop as soon as they can.
            if ups_params.most_probes != UPS_NONE && atomicLoad(&ups_table[ups_ticket_at()]) >= UPS_GAVE_UP {
                break;
            }
        }
    }
}

// Inserts those rows of a tile whose home lies in part number `part` of the table.
fn ups_insert_tile(tile: u32, count: u32, slots: u32, part: u32, parts: u32) {
    let first = tile * UPS_TILE;
    var hashes: array<u32, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        hashes[i] = ups_tabled_hash(min(first + ups_striped(i), count - 1u));
    }

    // Step 1. The load spares most rows of a frequent key an atomic, for which they would have to queue.
    var items = 0u;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        if (first + ups_striped(i) < count) & ((((hashes[i] >> 16u) * parts) >> 16u) == part) {
            items |= 1u << i;
            let election = ups_election_of(hashes[i], tile);
            if ups_candidacy(hashes[i], i) < atomicLoad(&ups_elections[election]) {
                atomicMin(&ups_elections[election], ups_candidacy(hashes[i], i));
            }
        }
    }
    workgroupBarrier();

    // Step 2.
    var tokens: array<u32, UPS_ITEMS>;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        tokens[i] = UPS_NONE;
        if (items & (1u << i)) != 0u {
            let winner = atomicLoad(&ups_elections[ups_election_of(hashes[i], tile)]);
            if (((winner ^ hashes[i]) & 0xffffu) == 0u) & ((winner >> 16u) < ups_striped(i)) {
                tokens[i] = ups_token(hashes[i], first + (winner >> 16u));
            } else {
                tokens[i] = atomicLoad(&ups_table[ups_slot_at(ups_home_slot(hashes[i], slots))]);
            }
        }
    }
    var repeats = 0u;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        let row = min(first + ups_striped(i), count - 1u);
        let own = ups_token(hashes[i], row);
        // A row without an earlier token of its tag compares its key with itself, so that no load is behind a branch.
        let has_earlier = (tokens[i] < own) & ups_have_same_tag(tokens[i], own);
        tokens[i] = select(row, tokens[i] & ups_params.row_mask, has_earlier);
        repeats |= select(0u, 1u << i, has_earlier & ups_tabled_equals(row, tokens[i]));
    }
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        if (repeats & (1u << i)) != 0u {
            ups_links[ups_params.links_at + first + ups_striped(i)] = tokens[i];
        }
    }
    ups_mark_repeats(repeats, tile);
    ups_insert_items(items & ~repeats, first, slots);
}

@compute @workgroup_size(UPS_THREADS)
fn ups_insert_rows(builtins: UpsBuiltins) {
    ups_enter(builtins);
    var is_needed = true;
    if ups_is_leader {
        let header = ups_params.table_at;
        is_needed = ups_params.attempt == 0u || atomicLoad(&ups_table[header + UPS_HEADER_TICKETS]) >= UPS_GAVE_UP;
        ups_turn_put(1u, ups_count());
        ups_turn_put(2u, atomicLoad(&ups_table[header + UPS_HEADER_SLOTS]));
    }
    for (var turn = 0u; turn < ups_params.turns; turn++) {
        if ups_is_leader {
            var ticket = UPS_NONE;
            if is_needed {
                ticket = atomicAdd(&ups_table[ups_ticket_at()], 1u);
            }
            ups_turn_put(0u, ticket);
        }
        for (var election = ups_thread; election < UPS_ELECTIONS; election += UPS_THREADS) {
            atomicStore(&ups_elections[election], UPS_NONE);
        }
        let words = ups_turn_get();
        let tiles = ups_div_ceil(words[1], UPS_TILE);
        let parts = ups_div_ceil(words[2], ups_params.pass_slots);
        if words[0] >= tiles * parts {
            break;
        }
        ups_insert_tile(words[0] % tiles, words[1], words[2], words[0] / tiles, parts);
    }
}
