// How the threads of a workgroup agree on what has not arrived. A thread waits UPS_POLLS times at
// most, and then the workgroup does the late work itself. Clear it before a barrier and the first wait.

#needs UPS_POLLS
#import device/stall/*
#import workgroup/vote/* as ups_late: word = ups_late

var<workgroup> ups_late: atomic<u32>;

fn ups_clear_late() {
    atomicStore(&ups_late, 0u);
}

// `number` is not zero.
fn ups_report_late(number: u32) {
    atomicMax(&ups_late, number);
}

// The highest number that a thread reported, or zero. It is a barrier.
fn ups_agree_on_late() -> u32 {
    return ups_late_outcome();
}
