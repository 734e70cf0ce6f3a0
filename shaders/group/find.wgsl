// A template that looks a key up in the finished hash table, which the importer binds as `ups_table`.

#needs $hash    // fn(row: u32) -> u32: the hash of a row's key.
#needs $equals  // fn(row: u32, own_row: u32) -> bool: whether a row has the key of one of the table's rows.
#needs ups_table
#import group/table

// Returns the first of the table's rows that has the key of `row`, or UPS_NONE.
//
// A token has only lower tokens between its home and its slot. So the first match is the lowest row with that key, and
// a higher tag ends the search just as an empty slot does. The table always has an empty slot.
fn $first_row(row: u32) -> u32 {
    let slots = ups_table[ups_params.table_at + UPS_HEADER_SLOTS];
    let hash = $hash(row);
    let lowest = ups_token(hash, 0u);
    var slot = ups_home_slot(hash, slots);
    var token = ups_table[ups_slot_at(slot)];
    loop {
        // Lower tags are passed in a loop of their own, so that all the lanes of a subgroup compare their keys at once.
        while token < lowest {
            slot = ups_next_slot(slot, slots);
            token = ups_table[ups_slot_at(slot)];
        }
        if token >= (lowest | ups_params.row_mask) {
            token = UPS_NONE;
            break;
        }
        token &= ups_params.row_mask;
        if $equals(row, token) {
            break;
        }
        slot = ups_next_slot(slot, slots);
        token = ups_table[ups_slot_at(slot)];
    }
    return token;
}
