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
// Whether the stack keeps each step's distance. Without that, a step that was put off has the distance zero. It is then
// taken even if the limit has passed it, but the stacks fill half as much of the cache, which gains more than that
// costs.
#needs $KEEPS_DISTANCES
// The number of pairs that a thread may test between two visits. More let more of a subgroup run a costly visit
// together.
#needs $DESCENTS
#import bvh/walks/candidate

const $DISTANCES = select(1u, UPS_BVH_STACK, $KEEPS_DISTANCES);

// Only what is closer than this counts. A query sets it before the walk, and may lower it in `$visit`.
var<private> $limit: UpsBvhCandidate;
// The siblings that the walk has put off. A private array is zeroed once for a thread, and not once for each walk.
var<private> $goals: array<u32, UPS_BVH_STACK>;
var<private> $distances: array<u32, $DISTANCES>;

// Returns the step to a node of the pair at `first`. Its distance is UPS_BVH_MISSED if the walk must not take it.
fn $step_to(node: UpsBvhNode, first: u32) -> UpsBvhStep {
    let distance = $distance(node);
    let is_wanted = ups_bvh_is_closer(UpsBvhCandidate(distance, node.primitive), $limit)
        & (node.primitive < UPS_BVH_ABSENT)
        & (node.children > first);
    let goal = select(node.children, node.primitive | UPS_BVH_TO_LEAF, node.children >= UPS_BVH_TO_LEAF);
    return UpsBvhStep(select(UPS_BVH_MISSED, distance, is_wanted), goal);
}

// Tests the pair of nodes at `first`. Returns the step to the nearer one, and puts the other on the stack.
fn $descend(first: u32, depth: ptr<function, u32>) -> UpsBvhStep {
    let left = $node(first);
    let right = $node(first + 1u);
    var nearer = $step_to(left, first);
    var later = $step_to(right, first);
    if ups_bvh_is_closer(
        UpsBvhCandidate(later.distance, right.primitive),
        UpsBvhCandidate(nearer.distance, left.primitive),
    ) {
        let to_left = nearer;
        nearer = later;
        later = to_left;
    }
    if later.distance != UPS_BVH_MISSED {
        $goals[*depth % UPS_BVH_STACK] = later.goal;
        if $KEEPS_DISTANCES {
            $distances[*depth % $DISTANCES] = later.distance;
        }
        *depth += 1u;
    }
    return nearer;
}

// Each turn of the loop does a fixed amount of work, so the threads of a subgroup never wait for one of them to find
// its next leaf or to empty its stack. Each turn also finishes at least one node, so a tree needs no more turns than
// nodes.
fn $walk() {
    // The walk starts at the pair of the root and the header, which counts as absent.
    var step = UpsBvhStep(0u, 0u);
    var depth = 0u;
    for (var turns = $capacity(); turns > 0u; turns--) {
        if (step.distance > $limit.distance) & (depth == 0u) {
            break;
        }
        for (var descent = 0u; descent < $DESCENTS; descent++) { // unroll
            if (step.distance > $limit.distance) & (depth > 0u) {
                depth--;
                step = UpsBvhStep(0u, $goals[depth % UPS_BVH_STACK]);
                if $KEEPS_DISTANCES {
                    step.distance = $distances[depth % $DISTANCES];
                }
            }
            if (step.distance <= $limit.distance) & (step.goal < UPS_BVH_TO_LEAF) {
                step = $descend(min(step.goal, $capacity() - 2u), &depth);
            }
        }
        if (step.distance <= $limit.distance) & (step.goal >= UPS_BVH_TO_LEAF) {
            if !$visit(UpsBvhCandidate(step.distance, step.goal & ~UPS_BVH_TO_LEAF)) {
                break;
            }
            step.distance = UPS_BVH_MISSED;
        }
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
