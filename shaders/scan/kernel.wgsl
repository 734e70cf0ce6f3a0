// What every scan kernel is made of. Rust chooses one file from each folder:
//
//   input/   where the elements lie
//   load/    `ups_load(index)` makes an item of an element
//   item/    `ups_identity` and `ups_combine` on items: a value from value/, and perhaps a segment flag
//   store/   `ups_result(before, item, through)` is an element's result within its tile, and
//            `ups_store(index, result, ups_prefetch(index))` gets it after what precedes the tile
//
// An index counts from the parameter `first`, the element at which this dispatch's bindings start.

#needs ups_load, ups_result, ups_prefetch, ups_store
#import core/count
#import scan/operator
#import scan/load/*
#import scan/store/*

override UPS_REVERSE: bool;
