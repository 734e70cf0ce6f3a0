// The total of a tile, for any operator.

#import scan/tiles/items

fn ups_total_of_tile(held: ptr<function, array<UpsHeld, UPS_ITEMS>>) -> UpsItem {
    return ups_scan_tile(held);
}
