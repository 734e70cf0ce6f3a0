// The depth-first walk on which every query is built, ours and the user's. One thread walks for one query.
//
// A query gives each box a *distance*, which is at most that of anything in the box, and has a *limit*. The walk visits
// every leaf within the limit, and takes the nearer of two siblings first. A query that wants the closest primitive
// lowers the limit as it finds some, which prunes the rest of the tree.
//
// The stack has room for the tallest tree that the build makes. In an array that holds no tree the walk still stays in
// bounds and ends, because it follows only children that lie after their parents, and counts its steps.

#needs $node      // fn(index: u32) -> UpsBvhNode
#needs $capacity  // fn() -> u32: the number of nodes in the array, which is at least 2.
#needs $distance  // fn(node: UpsBvhNode) -> u32: the bits of a float that is not negative, or UPS_BVH_MISSED.
#needs $visit     // fn(leaf: UpsBvhCandidate) -> bool: handles a leaf within the limit, and returns whether to go on.
#import bvh/walks/candidate

// Only what is closer than this counts. A query sets it before the walk, and may lower it in `$visit`.
var<private> $limit: UpsBvhCandidate;
// The siblings that the walk has put off. A private array is zeroed once for a thread, and not once for each walk.
var<private> $stack: array<UpsBvhStep, UPS_BVH_MAX_HEIGHT + 1u>;

// Returns the step to a node of the pair at `first`. Its distance is UPS_BVH_MISSED if the walk must not take it.
fn $step_to(node: UpsBvhNode, first: u32) -> UpsBvhStep {
    let distance = $distance(node);
    let is_wanted = ups_bvh_is_closer(UpsBvhCandidate(distance, node.primitive), $limit)
        & (node.primitive < UPS_BVH_ABSENT)
        & (node.children > first);
    let goal = select(node.children, node.primitive | UPS_BVH_TO_LEAF, node.children >= UPS_BVH_TO_LEAF);
    return UpsBvhStep(select(UPS_BVH_MISSED, distance, is_wanted), goal);
}

// Returns the latest step that was put off and is still within the limit, or one whose goal is UPS_BVH_FINISHED.
fn $pop(depth: ptr<function, u32>) -> UpsBvhStep {
    while *depth > 0u {
        *depth -= 1u;
        let step = $stack[*depth % (UPS_BVH_MAX_HEIGHT + 1u)];
        if step.distance <= $limit.distance {
            return step;
        }
    }
    return UpsBvhStep(0u, UPS_BVH_FINISHED);
}

fn $walk() {
    // The walk starts at the pair of the root and the header, which counts as absent.
    var step = UpsBvhStep(0u, 0u);
    var depth = 0u;
    var pairs_left = $capacity() / 2u;
    loop {
        // The threads of a subgroup descend until each has a leaf, so that they run the costly visits together.
        while (step.goal < UPS_BVH_TO_LEAF) & (pairs_left > 0u) {
            pairs_left--;
            let first = min(step.goal, $capacity() - 2u);
            let left = $node(first);
            let right = $node(first + 1u);
            let to_left = $step_to(left, first);
            let to_right = $step_to(right, first);
            var later = to_right;
            step = to_left;
            if ups_bvh_is_closer(
                UpsBvhCandidate(to_right.distance, right.primitive),
                UpsBvhCandidate(to_left.distance, left.primitive),
            ) {
                later = to_left;
                step = to_right;
            }
            if later.distance != UPS_BVH_MISSED {
                $stack[depth % (UPS_BVH_MAX_HEIGHT + 1u)] = later;
                depth++;
            }
            if step.distance == UPS_BVH_MISSED {
                step = $pop(&depth);
            }
        }
        if (step.goal < UPS_BVH_TO_LEAF) | (step.goal == UPS_BVH_FINISHED) {
            break;
        }
        if !$visit(UpsBvhCandidate(step.distance, step.goal & ~UPS_BVH_TO_LEAF)) {
            break;
        }
        step = $pop(&depth);
    }
}

// Makes `candidate` the limit if it is closer, and returns whether it was.
fn $offer(candidate: UpsBvhCandidate) -> bool {
    let is_closer = ups_bvh_is_closer(candidate, $limit);
    if is_closer {
        $limit = candidate;
    }
    return is_closer;
}
