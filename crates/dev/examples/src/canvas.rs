//! An off-screen picture that indirect draws go into.

use anyhow::Result;
use upsweep_scan::wgpu;

use crate::gpu::{Checked, Gpu};
use crate::picture::Picture;

const COLOUR: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
const DEPTH: wgpu::TextureFormat = wgpu::TextureFormat::Depth32Float;

/// A square picture on white.
pub struct Canvas {
    colour: wgpu::Texture,
    depth: wgpu::Texture,
}

/// The shaders `vertex` and `fragment` of some WGSL, with their buffers. They draw triangles with
/// premultiplied alpha; at equal depth, the later one goes on top.
pub struct Painter {
    pipeline: wgpu::RenderPipeline,
    buffers: wgpu::BindGroup,
}

impl Painter {
    /// `buffers` has one for each binding of group 0 that the two shaders use.
    pub fn new(gpu: &Gpu, wgsl: &str, buffers: &[(u32, &wgpu::Buffer)]) -> Self {
        let module = &gpu.module(wgsl);
        let blend = Some(wgpu::BlendState::PREMULTIPLIED_ALPHA_BLENDING);
        let pipeline = gpu.device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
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
        Self { buffers: gpu.bind_group(&pipeline.get_bind_group_layout(0), buffers), pipeline }
    }
}

impl Canvas {
    /// `side` is in pixels, and a multiple of 64 so that rows can be copied without padding.
    pub fn new(gpu: &Gpu, side: u32) -> Self {
        let [colour, depth] = [COLOUR, DEPTH].map(|format| {
            gpu.device.create_texture(&wgpu::TextureDescriptor {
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

    /// Pixels along a side.
    pub fn side(&self) -> u32 {
        self.colour.width()
    }

    /// Clears the picture, and draws as much as the four words of `arguments` say.
    pub fn draw_indirect(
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
        pass.set_bind_group(0, &painter.buffers, &[]);
        pass.draw_indirect(arguments, 0);
    }

    /// Waits for the GPU, and returns the picture.
    pub fn read(&self, gpu: &Gpu) -> Result<Picture> {
        let side = self.side();
        let (width, height) = (side as usize, side as usize);
        let buffer = gpu.zeros::<[u8; 4]>(width * height)?;
        let layout =
            wgpu::TexelCopyBufferLayout { bytes_per_row: Some(4 * side), ..Default::default() };
        gpu.finish(|encoder| {
            let rows = wgpu::TexelCopyBufferInfo { buffer: &buffer, layout };
            encoder.copy_texture_to_buffer(self.colour.as_image_copy(), rows, self.colour.size());
        })?;
        Ok(Picture { width, height, pixels: gpu.first(&buffer, width * height)? })
    }
}
