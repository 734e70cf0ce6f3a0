/**
 * The statistics and the faults of a bounding volume hierarchy, as `Upsweep.bvhReport` decodes them.
 * `docs/bvh-stats.md` in Upsweep's repository defines each one exactly.
 */
export interface BvhReport {
  /** The number of inner nodes, including the root. */
  innerNodes: number;
  /** The number of the inner nodes' child slots that are not empty. */
  validChildren: number;
  /** The number of child slots that hold something other than an inner node. */
  leaves: number;
  /** The number of primitives in a binary tree's leaves, or of quads, procedural entries and instances in QBVH6's. */
  leafItems: number;
  /** The number of triangles in all the quads of a QBVH6 tree. */
  triangles: number;
  /** The number of levels on the longest path. The root is level 1, and a leaf counts as a level. */
  maxDepth: number;
  /** The number of leaves at each depth, from 0 (where there are none) to `maxDepth`. */
  leavesByDepth: number[];
  /** The number of leaves that are not inside their parent's box. They are counted even with `spatialSplits`. */
  leavesOutsideParent: number;
  /** The inner nodes' term of the surface area heuristic (SAH): the sum of their areas, divided by `rootArea`. */
  sahNodes: number;
  /** The leaves' term of the surface area heuristic (SAH): the sum of their areas, divided by `rootArea`. */
  sahLeaves: number;
  /** Like `sahLeaves`, but each area is multiplied by the leaf's number of triangles or, if it has none, of items. */
  sahLeavesWeighted: number;
  /** The area of the root's box. A box with the sides x, y and z has the area `xy + xz + yz`. */
  rootArea: number;
  /** The area of the scene's box, if the tree has a header that leads to the root. */
  headerArea: number | undefined;
  /** The share of the inner nodes' child slots that are not empty, from 0 to 1. */
  nodeUtilisation: number;
  /** The share of `leafBytes` that is neither a one-triangle quad's spare vertex nor an unused procedural entry. */
  leafUtilisation: number;
  /** The number of bytes in inner nodes. */
  nodeBytes: number;
  /** The number of bytes in leaves. */
  leafBytes: number;
  /** The number of bytes in all the blocks that were given, including the header. */
  bufferBytes: number;
  /** One entry for each kind of fault that occurs. The list is empty for a sound tree. */
  faults: {
    /** What is wrong, in words. */
    kind: string;
    /** How often the fault occurs. */
    count: number;
    /** The lowest offset at which the fault occurs, in bytes from the start of the tree. */
    firstOffset: number;
    /** For missing or repeated primitives, the lowest such primitive. `firstOffset` is then 0. */
    firstPrimitive: number | undefined;
  }[];
}
