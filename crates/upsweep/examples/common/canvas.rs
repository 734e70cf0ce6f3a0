//! Off-screen rendering in plain wgpu, for the examples that draw. A [`Painter`] is a render pipeline, and a
//! [`Canvas`] is the texture that it draws on. Every draw is indirect, so its size can be computed on the GPU.

use anyhow::Result;
use upsweep::{Gpu, wgpu};

use super::gpu::{bind_group, shader_module, submit_and_wait};
use super::picture::Picture;

const COLOUR: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// A render pipeline together with its bind group. The pipeline draws triangles, and blends them with premultiplied
/// alpha. Of two triangles at the same depth, the later one goes on top.
pub(crate) struct Painter {
    pipeline: wgpu::RenderPipeline,
    bind_group: wgpu::BindGroup,
}

impl Painter {
    /// Compiles the entry points `vertex` and `fragment` of `wgsl`. `buffers` must hold a buffer for exactly those
    /// bindings of group 0 that the two entry points use.
    pub(crate) fn new(gpu: &Gpu, wgsl: &str, buffers: &[(u32, &wgpu::Buffer)]) -> Result<Self> {
        let module = &shader_module(gpu, wgsl);
        let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let pipeline = gpu.device().create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: Some("vertex"),
                compilation_options: Default::default(),
                buffers: &[],
            },
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: Some("fragment"),
                compilation_options: Default::default(),
                targets: &[Some(wgpu::ColorTargetState { blend, ..COLOUR.into() })],
            }),
            depth_stencil: Some(wgpu::DepthStencilState {
                format: DEPTH,
                depth_write_enabled: Some(true),
                depth_compare: Some(wgpu::CompareFunction::LessEqual),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            primitive: Default::default(),
            multisample: Default::default(),
            multiview_mask: None,
            cache: None,
        });
        let bind_group = bind_group(gpu, &pipeline.get_bind_group_layout(0), buffers)?;
        Ok(Self { pipeline, bind_group })
    }
}

/// A square colour texture with a depth buffer.
pub(crate) struct Canvas {
    colour: wgpu::Texture,
    depth: wgpu::Texture,
}

impl Canvas {
    /// Makes a canvas of `side` by `side` pixels. `side` must be a multiple of 64, because wgpu copies a texture to
    /// a buffer in rows that are multiples of 256 bytes.
    pub(crate) fn new(gpu: &Gpu, side: u32) -> Self {
        let [colour, depth] = [COLOUR, DEPTH].map(|format| {
            gpu.device().create_texture(&wgpu::TextureDescriptor {
                label: None,
                size: wgpu::Extent3d { width: side, height: side, depth_or_array_layers: 1 },
                mip_level_count: 1,
                sample_count: 1,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage: wgpu::TextureUsages::RENDER_ATTACHMENT | wgpu::TextureUsages::COPY_SRC,
                view_formats: &[],
                texture_binding_view_dimension: None,
            })
        });
        Self { colour, depth }
    }

    /// Records a render pass that clears the canvas to white and makes one indirect draw. `arguments` holds the
    /// vertex count, the instance count, the first vertex and the first instance.
    pub(crate) fn draw_indirect(
        &self,
        encoder: &mut wgpu::CommandEncoder,
        painter: &Painter,
        arguments: &wgpu::Buffer,
    ) {
        fn cleared<V>(value: V) -> wgpu::Operations<V> {
            wgpu::Operations { load: wgpu::LoadOp::Clear(value), store: wgpu::StoreOp::Store }
        }
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: &self.colour.create_view(&Default::default()),
                depth_slice: None,
                resolve_target: None,
                ops: cleared(wgpu::Color::WHITE),
            })],
            depth_stencil_attachment: Some(wgpu::RenderPassDepthStencilAttachment {
                view: &self.depth.create_view(&Default::default()),
                depth_ops: Some(cleared(1.0)),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_pipeline(&painter.pipeline);
        pass.set_bind_group(0, &painter.bind_group, &[]);
        pass.draw_indirect(arguments, 0);
    }

    /// Waits for the GPU, and reads the canvas back.
    pub(crate) fn read(&self, gpu: &Gpu) -> Result<Picture> {
        let side = self.colour.width();
        let (width, height) = (side as usize, side as usize);
        let pixels = gpu.zeros::<[u8; 4]>(width * height)?;
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * side), ..Default::default() };
        submit_and_wait(gpu, |encoder| {
            let rows = wgpu::TexelCopyBufferInfo { buffer: pixels.buffer(), layout };
            encoder.copy_texture_to_buffer(self.colour.as_image_copy(), rows, self.colour.size());
        })?;
        Ok(Picture { width, height, pixels: gpu.read_blocking(&pixels)? })
    }
}
