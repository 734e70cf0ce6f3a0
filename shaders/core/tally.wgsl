// Hands a thread's amounts to `$deposit(bin, amount)`, except those whose bin is UPS_NONE. If `$JOINS`,
// all that share the first one's bin go together, so that equal values do not queue for one atomic.

#needs $ITEMS, $JOINS, $join, $deposit
#import core/words

fn $tally(bins: array<u32, $ITEMS>, amounts: array<vec2u, $ITEMS>) {
    var joined = vec2u();
    for (var i = 0u; i < $ITEMS; i++) { // unroll
        let is_joined = $JOINS & (bins[i] == bins[0]);
        joined = $join(joined, select(vec2u(), amounts[i], is_joined));
        if !is_joined & (bins[i] != UPS_NONE) {
            $deposit(bins[i], amounts[i]);
        }
    }
    if $JOINS & (bins[0] != UPS_NONE) {
        $deposit(bins[0], joined);
    }
}
