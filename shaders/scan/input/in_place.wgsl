// An input that is the output too.

#import scan/output/*

fn ups_stored_word(at: u32) -> u32 {
    return ups_output_word(at);
}
