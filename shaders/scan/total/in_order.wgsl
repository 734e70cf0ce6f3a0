// The total of a tile, for any operator.

#import scan/tile

fn ups_total_of_tile(held: ptr<function, array<UpsValue, UPS_ITEMS>>) -> UpsItem {
    return ups_scan_tile(held);
}
