// The total of a tile, for an operator that commutes: the items stay striped.

#import scan/tiles/items
#import workgroup/reduce as ups_whole: Item = UpsItem, WORDS = UPS_ITEM_WORDS, ITEMS = UPS_ITEMS,
    identity = ups_identity, combine = ups_combine

fn ups_total_of_tile(held: ptr<function, array<UpsHeld, UPS_ITEMS>>) -> UpsItem {
    return ups_whole_reduce(held);
}
