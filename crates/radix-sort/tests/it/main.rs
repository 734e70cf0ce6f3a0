//! Every operation against the standard library's stable sort, on both paths.

mod after;
mod broken_subgroups;
mod buckets;
mod clustered;
mod contracts;
mod fallback;
mod floats;
mod in_order;
mod lengths;
mod options;
mod ordinals;
mod reference;
mod segments;
