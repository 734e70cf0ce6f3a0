//! Binary trees with a `NodeLayout` of their own.

use upsweep_bvh_stats::{
    BinaryNode, Error, FaultKind, Format, Leaves, NodeLayout, Report, blocking,
};
use upsweep_testkit::{portable, tuned};

use crate::support::{faults, inspect};

const LEAVES: u32 = 700;

/// Returns a tree of `2n - 1` nodes in heap order over a row of `n` boxes, so that the leaves are the last `n`
/// nodes.
fn plain() -> Vec<BinaryNode> {
    let mut nodes = vec![BinaryNode::default(); 2 * LEAVES as usize - 1];
    for index in (0..2 * LEAVES - 1).rev() {
        nodes[index as usize] = match index.checked_sub(LEAVES - 1) {
            Some(first) => {
                let x = first as f32;
                BinaryNode { lower: [x, 0.0, 0.0], upper: [x + 1.0, 1.0, 2.0], first, count: 1 }
            }
            None => {
                let [a, b] = [1, 2].map(|side| nodes[2 * index as usize + side]);
                let (lower, upper) = (a.lower[0].min(b.lower[0]), a.upper[0].max(b.upper[0]));
                BinaryNode {
                    lower: [lower, 0.0, 0.0],
                    upper: [upper, 1.0, 2.0],
                    first: 2 * index + 1,
                    count: 0,
                }
            }
        };
    }
    nodes
}

/// Returns the [`plain`] tree in `layout`. Unused words hold garbage, and if the layout stores both children's
/// indices they are swapped.
fn laid_out(layout: NodeLayout) -> Vec<u32> {
    let lay = |node: &BinaryNode| {
        let mut words = vec![0xa5a5_a5a5; layout.size as usize / 4];
        let mut put = |offset: u32, word| words[offset as usize / 4] = word;
        for axis in 0..3 {
            put(layout.lower + 4 * axis, node.lower[axis as usize].to_bits());
            put(layout.upper + 4 * axis, node.upper[axis as usize].to_bits());
        }
        if node.count == 0 {
            put(layout.left, node.first + u32::from(layout.right.is_some()));
            layout.right.into_iter().for_each(|right| put(right, node.first));
        }
        let fields = match layout.leaves {
            Leaves::Counted { first, count } => vec![(count, node.count), (first, node.first)],
            Leaves::Marked { at, marker, primitive } if node.count > 0 => {
                vec![(at, marker), (primitive, node.first)]
            }
            Leaves::Last { primitive: Some(primitive) } if node.count > 0 => {
                vec![(primitive, node.first)]
            }
            _ => Vec::new(),
        };
        fields.into_iter().for_each(|(offset, word)| put(offset, word));
        words
    };
    plain().iter().flat_map(lay).collect()
}

const KARRAS: NodeLayout = NodeLayout {
    size: 44,
    left: 8,
    right: Some(4),
    lower: 28,
    upper: 16,
    leaves: Leaves::Last { primitive: None },
};

#[test]
fn every_layout_gives_the_figures_of_the_plain_one() {
    let plain = inspect(tuned(), Format::binary().primitives(LEAVES), &plain());
    assert!(plain.is_sound() && plain.leaves == LEAVES.into() && plain.root_area == 2102.0);
    for (layout, gpu) in [
        (NodeLayout::TINYBVH, tuned()),
        (KARRAS, portable()),
        (NodeLayout { leaves: Leaves::Last { primitive: Some(0) }, ..KARRAS }, tuned()),
        (
            NodeLayout {
                leaves: Leaves::Marked { at: 8, marker: u32::MAX, primitive: 40 },
                ..KARRAS
            },
            tuned(),
        ),
    ] {
        let report = inspect(gpu, Format::binary_as(layout).primitives(LEAVES), &laid_out(layout));
        let figures = |it: &Report| {
            (it.leaves_by_depth.clone(), it.sah_total(), it.root_area, it.faults.clone())
        };
        assert_eq!(figures(&report), figures(&plain), "{layout:?}");
        assert_eq!(report.node_bytes, u64::from((LEAVES - 1) * layout.size));
    }
}

#[test]
fn a_second_child_is_checked_by_itself() {
    let mut words = laid_out(KARRAS);
    words[11 + 1] = 2 * LEAVES - 1;
    let report = inspect(tuned(), Format::binary_as(KARRAS), &words);
    assert_eq!(faults(&report), [(FaultKind::ChildOutsideBuffer, 1, 44)]);
}

#[test]
fn a_layout_that_leaves_its_node_is_refused() {
    for (layout, words) in [
        (NodeLayout { size: 0, ..KARRAS }, "0 bytes"),
        (NodeLayout { size: 46, ..KARRAS }, "46 bytes"),
        (NodeLayout { lower: 36, ..KARRAS }, "`lower`"),
        (NodeLayout { right: Some(6), ..KARRAS }, "`right`"),
        (NodeLayout { leaves: Leaves::Counted { first: 0, count: 44 }, ..KARRAS }, "`count`"),
    ] {
        let error = blocking::inspect(Format::binary_as(layout), &[0u32; 11]).unwrap_err();
        assert!(
            matches!(&error, Error::InvalidArgument { argument: "layout", reason } if reason.contains(words)),
            "{error}"
        );
    }
}
