// The elements before the first offset, and from the last on, are in no segment.

#import core/bounds

fn ups_has_result(index: u32) -> bool {
    let element = ups_params.first + index;
    let offsets = ups_params.starts_at;
    return (element >= ups_starts[offsets]) & (element < ups_starts[offsets + ups_params.segments]);
}
