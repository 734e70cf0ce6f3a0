// Declares one of the arrays that hold the columns of a caller's function. Rust makes a copy of this file for each,
// since their number is up to the caller.

#needs $NAME, $BINDING
#needs $ACCESS  // `read`, or `read_write` for an output.

@group(0) @binding($BINDING) var<storage, $ACCESS> $NAME: array<u32>;
