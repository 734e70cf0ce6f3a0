// The elements as they are.

#import scan/element/*

fn ups_load(index: u32) -> UpsItem {
    return ups_load_element(index);
}
