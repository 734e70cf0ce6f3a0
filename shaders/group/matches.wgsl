// What match.wgsl tells pair.wgsl about a left row, in one word. It is UPS_NONE if the row has no match. If the row has
// several, it is the place of the first in the list of right rows.

// A word with this bit holds the row's only match itself, which saves a look at the list.
const UPS_IS_ONLY_MATCH = 0x80000000u;
