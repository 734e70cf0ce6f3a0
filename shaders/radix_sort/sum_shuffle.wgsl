// What sum.wgsl needs on the tuned path.

fn ups_shuffle_up(item: UpsItem, distance: u32) -> UpsItem {
    return subgroupShuffleUp(item, distance);
}
