// The collectives of a *team*: the consecutive threads that hold one short line, with UPS_ITEMS consecutive ordinals
// in each. A team may have any number of threads, and a workgroup has as many whole teams as fit.
// `sorted_lines.wgsl` and `sample/short_rows.wgsl` use this file.
//
// The main collective is a bitonic sort. It moves bare ordinals, so it need not be stable, and most of its steps are a
// `min` and a `max` between two registers of one thread. It is the form of the network in which every comparator puts
// the lesser ordinal first: a merge starts by comparing each place with its mirror image. Padding at the end of a line
// then never moves, so comparators that reach past the line are left out, and no line is padded to a power of two.
//
// All threads of the workgroup call these functions together, and they contain barriers unless they say otherwise.

#import core/ordinal
#import workgroup/tile
#import workgroup/broadcast as ups_first_team: WORDS = 1u
#import workgroup/stage_plain as ups_team_stage: WORDS = UPS_TILE*UPS_WORDS

// UPS_ITEMS is 2 to this power.
const UPS_ITEM_BITS = 31u - countLeadingZeros(UPS_ITEMS);
const_assert UPS_ITEMS == 1u << UPS_ITEM_BITS;

// One thread's part of a line.
alias UpsItems = array<vec2u, UPS_ITEMS>;

struct UpsTeam {
    // The line that the team holds, or UPS_NONE for the threads that are left over.
    line: u32,
    // The team's first thread.
    first: u32,
    // This thread's number within the team.
    member: u32,
}

// The result of `ups_team_scan`.
struct UpsTeamSums {
    before: vec2u,
    total: vec2u,
}

var<private> ups_team: UpsTeam;
var<workgroup> ups_team_sums: array<vec2u, UPS_THREADS>;

// Returns the number of threads in a team, for lines of `length` places. It has no barrier.
fn ups_team_size(length: u32) -> u32 {
    return ups_div_ceil(length, UPS_ITEMS);
}

// Sets `ups_team` for a dispatch in which teams of `size` threads hold `lines` lines. It has no barrier.
fn ups_join_team(workgroup: u32, size: u32, lines: u32) {
    let team = ups_thread / size;
    let line = workgroup * (UPS_THREADS / size) + team;
    let has_line = team < UPS_THREADS / size && line < lines;
    ups_team = UpsTeam(select(UPS_NONE, line, has_line), team * size, ups_thread - team * size);
}

// Whether any team has a live element, given the number that this thread's team has. The result is uniform. A count
// never leaves a line longer than an earlier one, so the first team's answer is enough.
fn ups_any_team_is_live(live: u32) -> bool {
    if ups_thread == 0u {
        ups_first_team_put(0u, live);
    }
    return ups_first_team_get()[0] > 0u;
}

// Returns the place in the line of this thread's i-th item. It has no barrier.
fn ups_team_place(i: u32) -> u32 {
    return ups_team.member * UPS_ITEMS + i;
}

// ---- The line in workgroup memory. None of these functions has a barrier. ----

// The items of neighbouring threads lie side by side, so that they fall in different memory banks.
fn ups_staged_at(member: u32, i: u32) -> u32 {
    return i * UPS_THREADS + ups_team.first + member;
}

fn ups_stage_item(member: u32, i: u32, item: vec2u) {
    for (var word = 0u; word < UPS_WORDS; word++) { // unroll
        ups_team_stage_put(word * UPS_TILE + ups_staged_at(member, i), item[word]);
    }
}

fn ups_staged_item(member: u32, i: u32) -> vec2u {
    var item = vec2u();
    for (var word = 0u; word < UPS_WORDS; word++) { // unroll
        item[word] = ups_team_stage_get(word * UPS_TILE + ups_staged_at(member, i));
    }
    return item;
}

fn ups_stage_items(items: UpsItems) {
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        ups_stage_item(ups_team.member, i, items[i]);
    }
}

// Returns the item that the team has staged at `place`.
fn ups_staged(place: u32) -> vec2u {
    return ups_staged_item(place / UPS_ITEMS, place % UPS_ITEMS);
}

// ---- Sorting ----

// Returns the lesser of two ordinals if `wants_lesser`, and otherwise the greater.
fn ups_either_ordinal(a: vec2u, b: vec2u, wants_lesser: bool) -> vec2u {
    if UPS_WORDS == 1u {
        return vec2(select(max(a.x, b.x), min(a.x, b.x), wants_lesser), 0u);
    }
    return select(b, a, ups_less64(a, b) == wants_lesser);
}

// One step of the network within a thread, which orders each item `i` with item `i ^ mask`.
fn ups_order_items(items: ptr<function, UpsItems>, mask: u32) {
    let before = *items;
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        (*items)[i] = ups_either_ordinal(before[i], before[i ^ mask], i < (i ^ mask));
    }
}

// One step of the network between threads, which orders each item `i` with item `i ^ item_mask` of the member
// `member ^ member_mask`. Only the first `members` threads of the team hold more than padding.
fn ups_order_members(items: ptr<function, UpsItems>, member_mask: u32, item_mask: u32, members: u32) {
    let partner = ups_team.member ^ member_mask;
    let takes_part = max(partner, ups_team.member) < members;
    if takes_part {
        ups_stage_items(*items);
    }
    workgroupBarrier();
    if takes_part {
        for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
            let other = ups_staged_item(partner, i ^ item_mask);
            (*items)[i] = ups_either_ordinal((*items)[i], other, ups_team.member < partner);
        }
    }
    workgroupBarrier();
}

// Returns this thread's items of the sorted line. The places from `live` on must hold the last ordinal. `size` is the
// uniform size of a team, which must have room for `live` places. The stage is free afterwards.
fn ups_team_sort(ordinals: UpsItems, live: u32, size: u32) -> UpsItems {
    var items = ordinals;
    let members = ups_team_size(live);
    // Each thread sorts its own items, by merging runs of 1, 2, 4 and so on.
    if ups_team.member < members {
        for (var merge = 0u; merge < UPS_ITEM_BITS; merge++) { // unroll
            ups_order_items(&items, (2u << merge) - 1u);
            for (var step = 0u; step < UPS_ITEM_BITS; step++) { // unroll
                if step < merge {
                    ups_order_items(&items, (1u << merge) >> (step + 1u));
                }
            }
        }
    }
    // The team then merges runs of `width` threads.
    for (var width = 1u; width < size; width *= 2u) {
        ups_order_members(&items, 2u * width - 1u, UPS_ITEMS - 1u, members);
        for (var distance = width / 2u; distance > 0u; distance /= 2u) {
            ups_order_members(&items, distance, 0u, members);
        }
        if ups_team.member < members {
            for (var step = 0u; step < UPS_ITEM_BITS; step++) { // unroll
                ups_order_items(&items, UPS_ITEMS >> (step + 1u));
            }
        }
    }
    return items;
}

// ---- Summing ----

// Returns the 64-bit sums of `own` over the team's earlier members, and over all of them. It is a Hillis-Steele scan.
fn ups_team_scan(own: vec2u, size: u32) -> UpsTeamSums {
    var inclusive = own;
    for (var distance = 1u; distance < size; distance *= 2u) {
        ups_team_sums[ups_thread] = inclusive;
        workgroupBarrier();
        if ups_team.member >= distance {
            inclusive = ups_add64(inclusive, ups_team_sums[ups_thread - distance]);
        }
        workgroupBarrier();
    }
    ups_team_sums[ups_thread] = inclusive;
    workgroupBarrier();
    let total = ups_team_sums[min(ups_team.first + size, UPS_THREADS) - 1u];
    workgroupBarrier();
    return UpsTeamSums(ups_sub64(inclusive, own), total);
}

// Returns (1, 0) for an ordinal below `cut`, (0, 1) for one that ties with it, and otherwise zeros. It has no barrier.
fn ups_side_of(ordinal: vec2u, cut: vec2u) -> vec2u {
    return vec2(u32(ups_less64(ordinal, cut)), u32(all(ordinal == cut)));
}

// Counts the line's ordinals below `cut` in x, and those that tie with it in y.
fn ups_team_sides(ordinals: UpsItems, cut: vec2u, size: u32) -> UpsTeamSums {
    var own = vec2u();
    for (var i = 0u; i < UPS_ITEMS; i++) { // unroll
        own += ups_side_of(ordinals[i], cut);
    }
    return ups_team_scan(own, size);
}
