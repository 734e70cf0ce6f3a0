// Compiles every shader variant with the browser's own compiler.

/**
 * Compiles the shaders that `cargo xtask test-web` exported. Throws an error with the `.wgsl` file and line of each
 * failure.
 */
export async function compileEveryShader() {
  const adapter = await navigator.gpu.requestAdapter();
  const requiredFeatures = adapter.features.has("subgroups") ? ["subgroups"] : [];
  const device = await adapter.requestDevice({ requiredFeatures });
  const isOffered = ({ code }) => device.features.has("subgroups") || !code.includes("enable subgroups");
  const shaders = (await (await fetch("shaders.json")).json()).filter(isOffered);
  const faults = new Map();
  for (const { code, origins, description } of shaders) {
    device.pushErrorScope("validation");
    const module = device.createShaderModule({ code });
    if (await device.popErrorScope()) {
      const { messages } = await module.getCompilationInfo();
      const lines = messages.map((it) => `${origins[it.lineNum - 1]}: ${it.type}: ${it.message}`);
      faults.set(lines.join("\n"), description);
    }
  }
  device.destroy();
  if (faults.size > 0 || shaders.length === 0) {
    throw new Error([...faults].map(([fault, where]) => `\n${fault}\n  ${where}`).join(""));
  }
  return `${shaders.length} compiled`;
}
