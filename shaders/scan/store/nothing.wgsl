// For a kernel that only reduces.

#import scan/operator

fn ups_result(before: UpsItem, item: UpsItem, through: UpsItem) -> UpsItem {
    return before;
}

fn ups_store(index: u32, result: UpsItem) {}
