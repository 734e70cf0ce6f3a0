// Applies any reduction to an element of at most a word, by compare-exchange on that word. The loop
// waits for nobody: it goes round again only when another thread has got its own update in.

#import scatter_nd/reduce/*
#import core/target/atomic

fn ups_apply(cell: u32, update: u32) {
    let at = ups_params.target_at + ups_word_of(cell);
    var word = atomicLoad(&ups_target[at]);
    loop {
        let old = ups_extract(vec2u(word, 0u), cell);
        let flips = (old.x ^ ups_reduce(old, vec2u(update, 0u)).x) << ups_shift_of(cell);
        if flips == 0u {
            break;
        }
        let attempt = atomicCompareExchangeWeak(&ups_target[at], word, word ^ flips);
        if attempt.exchanged {
            break;
        }
        word = attempt.old_value;
    }
}
