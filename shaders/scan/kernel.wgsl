// What every scan is made of. Rust chooses one file from each folder:
//
//   input/    where the elements lie
//   element/  `ups_load_element(index)` gives the words that an element stands for
//   load/     `ups_load(index)` makes an item of them
//   item/     `ups_identity` and `ups_combine` on items: a value from value/, and perhaps a segment flag
//   store/    `ups_result(before, item, through)` is an element's result within its tile, and
//             `ups_store(index, result)` gets it after what precedes the tile
//
// An index counts from the parameter `first`, the element at which this dispatch's bindings start.

#needs ups_load, ups_result, ups_store
#import core/count
#import scan/operator
#import scan/load/*
#import scan/store/*
