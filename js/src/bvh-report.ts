/** The figures and faults of a tree. `docs/bvh-stats.md` defines each. */
export interface BvhReport {
  innerNodes: number;
  validChildren: number;
  leaves: number;
  leafItems: number;
  triangles: number;
  maxDepth: number;
  leavesByDepth: number[];
  leavesOutsideParent: number;
  sahNodes: number;
  sahLeaves: number;
  sahLeavesWeighted: number;
  rootArea: number;
  headerArea: number | undefined;
  nodeUtilisation: number;
  leafUtilisation: number;
  nodeBytes: number;
  leafBytes: number;
  bufferBytes: number;
  /** One for each kind of fault that occurs, so a sound tree has none. `firstOffset` is in bytes. */
  faults: { kind: string; count: number; firstOffset: number; firstPrimitive: number | undefined }[];
}
