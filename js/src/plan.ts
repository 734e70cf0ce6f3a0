/** An operation that has been validated, compiled and bound to its buffers. It can be recorded any number of times. */
export interface Plan {
  /**
   * Records the plan's dispatches. Given an encoder, the plan opens a compute pass of its own. Given a compute pass,
   * the plan replaces that pass's pipeline and bind group 0, so set yours again afterwards.
   *
   * Recording creates no GPU resource and never touches the queue.
   */
  record(target: GPUCommandEncoder | GPUComputePassEncoder): void;
  /** Frees the buffers that the plan allocated, but none of yours. First submit any commands that recorded the plan. */
  destroy(): void;
}
