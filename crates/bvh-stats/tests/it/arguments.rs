//! The contracts of a plan: counts, shared buffers and wrong arguments.

use upsweep_bvh_stats::{Error, Format, Inspector, Report, Slice, wgpu};
use upsweep_testkit::{portable, tuned};

use crate::support::*;

#[test]
fn a_count_on_the_gpu_ends_the_tree() {
    let (gpu, bytes) = (tuned(), random_tree(9, 1500));
    let blocks = bytes.len() / 64;
    let (tree, count) = (gpu.buffer(&bytes), gpu.guarded(&[0u32]));
    let report = gpu.garbage(Report::SIZE);
    let inspector = Inspector::new(&gpu.context).unwrap();
    let inspection = inspector.inspect(Format::qbvh6(), Slice::new(&tree, blocks), report.slice());
    let plan = inspection.count(count.count()).plan().unwrap();
    for live in [blocks + 9, 0, 1024, 33, blocks] {
        count.write(&[live as u32]);
        gpu.run(&plan);
        let expected = checked(&bytes[..64 * live.min(blocks)]);
        assert_eq!(Report::from_bytes(&report.read()), Ok(expected));
    }
}

#[test]
fn two_plans_share_a_pass_their_scratch_and_one_buffer() {
    let gpu = portable();
    let trees = [random_tree(10, 300), random_tree(11, 20)];
    let reports_at = trees[0].len() + trees[1].len();
    let arena = gpu.buffer(&[&trees[0][..], &trees[1], &[7; 2 * Report::SIZE as usize]].concat());
    let scratch = gpu.garbage(reports_at as u64 / 6 + 1024);
    let inspector = Inspector::new(&gpu.context).unwrap();
    let plans = [0, 1].map(|index| {
        let tree = Slice::at(&arena, (index * trees[0].len()) as u64, trees[index].len() / 64);
        let report =
            Slice::at(&arena, reports_at as u64 + index as u64 * Report::SIZE, Report::SIZE);
        inspector.inspect(Format::qbvh6(), tree, report).scratch(scratch.slice()).plan().unwrap()
    });
    gpu.submit(|encoder| {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        plans.iter().for_each(|plan| plan.record_in(&mut pass));
    });
    let after: Vec<u8> = gpu.read(&arena);
    assert!(after[..reports_at] == trees.concat());
    for (tree, report) in trees.iter().zip(after[reports_at..].chunks(Report::SIZE as usize)) {
        assert_eq!(Report::from_bytes(report), Ok(checked_on(gpu, tree)));
    }
}

#[test]
fn a_wrong_argument_is_an_error_that_names_it() {
    let gpu = portable().with_limits(|limits| limits.max_storage_buffer_binding_size = 1 << 16);
    let (buffer, other) = (gpu.buffer(&[0u8; 1 << 17]), gpu.buffer(&[0u8; 1 << 14]));
    let uniform = gpu.device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 640,
        usage: wgpu::BufferUsages::UNIFORM,
        mapped_at_creation: false,
    });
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
