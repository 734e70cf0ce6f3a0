//! Wrong arguments give errors that name them.

use upsweep_bvh_stats::{Error, Format, Inspector, Report, Slice, wgpu};
use upsweep_testkit::portable;

#[test]
fn a_wrong_argument_is_an_error_that_names_it() {
    let gpu = portable().with_limits(|limits| limits.max_storage_buffer_binding_size = 1 << 16);
    let (buffer, other) = (gpu.buffer(&[0u8; 1 << 17]), gpu.buffer(&[0u8; 1 << 14]));
    let uniform = gpu.blank(640, wgpu::BufferUsages::UNIFORM);
    let inspector = Inspector::new(&gpu.device).unwrap();
    let (format, tree, report) =
        (Format::qbvh6(), Slice::new(&buffer, 10), Slice::new(&other, Report::SIZE));
    let cases = [
        (format.root(32), tree, report, "`root`: it is at byte 32"),
        (format.root(1 << 32), tree, report, "`root`: it is at byte 4294967296"),
        (format.depth_limit(0), tree, report, "`depth_limit`: it is 0"),
        (format.depth_limit(1025), tree, report, "`depth_limit`: it is 1025"),
        (format, Slice::new(&uniform, 10), report, "`tree`: create its buffer with"),
        (format, Slice::at(&buffer, 2, 10), report, "`tree` starts at byte 2"),
        (format, Slice::new(&buffer, buffer.size()), report, "`tree` ends at byte"),
        (format, Slice::new(&buffer, 1025), report, "`tree` needs a `max_storage_buffer_binding"),
        (format, tree, Slice::new(&other, 100), "`report` has a length of 100"),
        (format, tree, Slice::at(&buffer, 512, Report::SIZE), "`tree` and `report` overlap"),
    ];
    for (format, tree, report, start) in cases {
        let message = inspector.inspect(format, tree, report).plan().unwrap_err().to_string();
        assert!(message.starts_with(start), "{message}");
    }
}

#[test]
fn other_bytes_are_no_report() {
    assert!(matches!(Report::from_bytes(&[0; 64]), Err(Error::TooShort { len: 64, .. })));
    let unwritten = Report::from_bytes(&[0; Report::SIZE as usize]);
    assert!(matches!(unwritten, Err(Error::InvalidArgument { argument: "bytes", .. })));
}
