// Every live element gets a result.

fn ups_has_result(index: u32) -> bool {
    return true;
}
