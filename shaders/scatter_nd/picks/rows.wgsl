// A tuple picks a row of the data.

fn ups_picked_row(position: u32, tuple: u32) -> u32 {
    return position;
}
