/** An operation that is checked, compiled and bound, ready to be recorded any number of times. */
export interface Plan {
  /**
   * Records it in a compute pass of its own, or in the caller's, whose pipeline and bind group 0 it replaces.
   * It creates no GPU resource and never touches the queue.
   */
  record(target: GPUCommandEncoder | GPUComputePassEncoder): void;
  /** Frees its own buffers. Submit what has been recorded first. The operands stay as they are. */
  destroy(): void;
}
