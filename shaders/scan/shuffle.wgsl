// Moves an item between lanes word by word, because Tint shuffles no arrays.

fn ups_shuffle_up(item: UpsItem, distance: u32) -> UpsItem {
    var moved: UpsItem;
    for (var word = 0u; word < UPS_ITEM_WORDS; word++) { // unroll
        moved[word] = subgroupShuffleUp(item[word], distance);
    }
    return moved;
}
