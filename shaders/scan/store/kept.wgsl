// The elements that count, as far as there is room.

#import scan/keep

fn ups_store(index: u32, result: UpsItem, prefetched: u32) {
    if result[0] < ups_params.room {
        ups_keep(index, result[0], prefetched);
    }
}
