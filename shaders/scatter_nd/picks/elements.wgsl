// An index picks an element along one axis, which lies on the others where the index itself does.

// The axes are listed from the last, and the picked one has a stride of zero among them.
fn ups_picked_row(position: u32, tuple: u32) -> u32 {
    var element = position * ups_params.axis_stride;
    var rest = tuple;
    for (var axis = 0u; axis < ups_params.axes; axis++) {
        let size = ups_params.sizes[axis / 4u][axis % 4u];
        element += rest % size * ups_params.strides[axis / 4u][axis % 4u];
        rest /= size;
    }
    return element;
}
