// The page's animation: a knot of translucent points. Each frame has three passes:
//
// 1. A compute pass writes each point's depth.
// 2. Upsweep's argsort orders the points from far to near.
// 3. A render pass draws them in that order, with the argsort's indices as its instance buffer.

const CAPACITY = 2 ** 20;

const WGSL = /* wgsl */ `
struct View { angle: f32, aspect: f32, radius: f32, is_sorted: u32 }
@group(0) @binding(0) var<uniform> view: View;
@group(0) @binding(1) var<storage, read_write> depths: array<f32>;

const TURN = 6.2831853;

fn random(index: u32, salt: u32) -> f32 {
  var bits = (index * 4 + salt) * 0x9e3779b1;
  bits = (bits ^ (bits >> 15)) * 0x85ebca6b;
  bits = (bits ^ (bits >> 13)) * 0xc2b2ae35;
  return f32(bits >> 8) / 0x1000000;
}

// The position of a point in view space. The points lie on a tube around a trefoil knot.
fn point(index: u32) -> vec3f {
  let along = TURN * random(index, 0);
  let knot = vec3(sin(along) + 2 * sin(2 * along), cos(along) - 2 * cos(2 * along), -sin(3 * along));
  let height = 2 * random(index, 1) - 1;
  let around = TURN * random(index, 2);
  let p = knot + 0.5 * vec3(sqrt(1 - height * height) * vec2(cos(around), sin(around)), height);
  let turned = vec3(p.x * cos(view.angle) + p.z * sin(view.angle), p.y, p.z * cos(view.angle) - p.x * sin(view.angle));
  return turned + vec3(0, 0.4, 11);
}

@compute @workgroup_size(256)
fn measure(@builtin(global_invocation_id) id: vec3u) {
  // To show the points unsorted, give them all the same depth: the sort is stable, so it keeps their order.
  depths[id.x] = select(0, point(id.x).z, view.is_sorted != 0);
}

struct Corner { @builtin(position) position: vec4f, @location(0) offset: vec2f, @location(1) colour: vec3f }

@vertex
fn corner(@builtin(vertex_index) vertex: u32, @location(0) index: u32) -> Corner {
  let offset = 2 * vec2f(vec2(vertex % 2, vertex / 2)) - 1;
  let p = point(index);
  let hue = 0.55 + 0.45 * cos(TURN * (random(index, 0) + vec3(0, 0.33, 0.67)));
  let light = 0.35 + 0.65 * random(index, 1);
  return Corner(vec4(2.9 * (p.xy + view.radius * offset) / vec2(view.aspect, 1), 0, p.z), offset, hue * light);
}

@fragment
fn disc(corner: Corner) -> @location(0) vec4f {
  return vec4(corner.colour, 1) * 0.7 * saturate(1 - dot(corner.offset, corner.offset));
}`;

/**
 * Returns a function that draws one frame. That function resolves to `{ time, isSortAlone }`: the milliseconds of the
 * sort alone, or on a device without timestamps of the whole frame.
 */
export async function createPicture(device, gpu, canvas) {
  const { STORAGE, UNIFORM, VERTEX, INDIRECT, COPY_DST } = GPUBufferUsage;
  const buffer = (size, usage) => device.createBuffer({ size, usage });
  const [depths, order] = [buffer(4 * CAPACITY, STORAGE), buffer(4 * CAPACITY, STORAGE | VERTEX)];
  const [view, drawArgs] = [buffer(16, UNIFORM | COPY_DST), buffer(16, STORAGE | INDIRECT | COPY_DST)];

  // One plan serves any number of points, because it reads its count from the draw's instance count on the GPU.
  const sort = await gpu.argsort({
    type: "f32",
    keys: depths,
    indices: order,
    descending: true,
    count: { buffer: drawArgs, offset: 4 },
  });

  const [context, format] = [canvas.getContext("webgpu"), navigator.gpu.getPreferredCanvasFormat()];
  context.configure({ device, format });
  const [module, over] = [
    device.createShaderModule({ code: WGSL }),
    { operation: "add", srcFactor: "one", dstFactor: "one-minus-src-alpha" },
  ];
  const measure = await device.createComputePipelineAsync({ layout: "auto", compute: { module } });
  const draw = await device.createRenderPipelineAsync({
    layout: "auto",
    vertex: {
      module,
      buffers: [
        { arrayStride: 4, stepMode: "instance", attributes: [{ shaderLocation: 0, offset: 0, format: "uint32" }] },
      ],
    },
    fragment: { module, targets: [{ format, blend: { color: over, alpha: over } }] },
    primitive: { topology: "triangle-strip" },
  });
  const [measureGroup, drawGroup] = [
    [measure, view, depths],
    [draw, view],
  ].map(([pipeline, ...bound]) => {
    const entries = bound.map((it, binding) => ({ binding, resource: { buffer: it } }));
    return device.createBindGroup({ layout: pipeline.getBindGroupLayout(0), entries });
  });
  const stopwatch = createStopwatch(device);

  return ({ count, isSorted, angle }) => {
    device.queue.writeBuffer(view, 0, Float32Array.of(angle, canvas.width / canvas.height, 9 / Math.sqrt(count)));
    device.queue.writeBuffer(view, 12, Uint32Array.of(isSorted));
    device.queue.writeBuffer(drawArgs, 0, Uint32Array.of(4, count));
    const encoder = device.createCommandEncoder();

    const measuring = encoder.beginComputePass();
    measuring.setPipeline(measure);
    measuring.setBindGroup(0, measureGroup);
    measuring.dispatchWorkgroups(count / 256);
    measuring.end();

    const sorting = encoder.beginComputePass(stopwatch.pass);
    sort.record(sorting);
    sorting.end();

    const target = {
      view: context.getCurrentTexture().createView(),
      clearValue: [0.04, 0.05, 0.08, 1],
      loadOp: "clear",
      storeOp: "store",
    };
    const drawing = encoder.beginRenderPass({ colorAttachments: [target] });
    drawing.setPipeline(draw);
    drawing.setBindGroup(0, drawGroup);
    drawing.setVertexBuffer(0, order);
    drawing.drawIndirect(drawArgs, 0);
    drawing.end();
    return stopwatch.submit(encoder);
  };
}

/**
 * Times one compute pass with GPU timestamps or, on a device without them, the whole submit by the wall clock. Begin
 * the pass with the descriptor `pass`, and finish the encoder with `submit`.
 */
function createStopwatch(device) {
  if (!device.features.has("timestamp-query")) {
    const submit = async (encoder) => {
      const started = performance.now();
      device.queue.submit([encoder.finish()]);
      await device.queue.onSubmittedWorkDone();
      return { time: performance.now() - started, isSortAlone: false };
    };
    return { pass: {}, submit };
  }
  const { QUERY_RESOLVE, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
  const querySet = device.createQuerySet({ type: "timestamp", count: 2 });
  const [resolved, staging] = [QUERY_RESOLVE | COPY_SRC, MAP_READ | COPY_DST].map((usage) =>
    device.createBuffer({ size: 16, usage }),
  );
  const submit = async (encoder) => {
    encoder.resolveQuerySet(querySet, 0, 2, resolved, 0);
    encoder.copyBufferToBuffer(resolved, 0, staging, 0, 16);
    device.queue.submit([encoder.finish()]);
    await staging.mapAsync(GPUMapMode.READ);
    const [start, end] = new BigInt64Array(staging.getMappedRange());
    staging.unmap();
    return { time: Math.max(Number(end - start), 0) / 1e6, isSortAlone: true };
  };
  return { pass: { timestampWrites: { querySet, beginningOfPassWriteIndex: 0, endOfPassWriteIndex: 1 } }, submit };
}
