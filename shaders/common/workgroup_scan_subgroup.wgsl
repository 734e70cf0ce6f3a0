// Scans an item from each of the first UPS_SCANNING_THREADS threads, in thread order and always with
// the same association. All threads call it, but the others get nothing of use.
// Needs UpsItem, an array of UPS_ITEM_WORDS words, with ups_identity and ups_combine.

struct UpsScanned {
    before: UpsItem,
    total: UpsItem,
}

var<workgroup> ups_subgroup_totals: array<UpsItem, UPS_SCANNING_THREADS / UPS_MIN_LANES>;

// Word by word, because Tint shuffles no arrays.
fn ups_shuffle_up(item: UpsItem, distance: u32) -> UpsItem {
    var moved: UpsItem;
    for (var word = 0u; word < UPS_ITEM_WORDS; word++) { // unroll
        moved[word] = ups_word_of_earlier_lane(item[word], distance);
    }
    return moved;
}

// Holds a barrier, and needs another between two calls.
fn ups_workgroup_scan(item: UpsItem) -> UpsScanned {
    var through = item;
    for (var step = 0u; step < UPS_MAX_LANE_BITS; step++) { // unroll
        let distance = 1u << step;
        if distance < ups_lanes {
            let earlier = ups_shuffle_up(through, distance);
            if ups_lane >= distance {
                through = ups_combine(earlier, through);
            }
        }
    }
    if ups_lane == ups_lanes - 1u && ups_thread < UPS_SCANNING_THREADS {
        ups_subgroup_totals[ups_subgroup] = through;
    }
    let in_subgroup = ups_shuffle_up(through, 1u);
    workgroupBarrier();

    var scanned = UpsScanned(ups_identity(), ups_identity());
    if ups_thread < UPS_SCANNING_THREADS {
        // Browsers slow down a loop whose bound is no constant.
        for (var subgroup = 0u; subgroup < UPS_SCANNING_THREADS / UPS_MIN_LANES; subgroup++) {
            if subgroup * ups_lanes >= UPS_SCANNING_THREADS {
                break;
            }
            if subgroup == ups_subgroup {
                scanned.before = scanned.total;
            }
            scanned.total = ups_combine(scanned.total, ups_subgroup_totals[subgroup]);
        }
        if ups_lane > 0u {
            scanned.before = ups_combine(scanned.before, in_subgroup);
        }
    }
    return scanned;
}
