//! Records Upsweep's plans in the render graph of a headless Bevy app. They cull splats, and sort the visible ones by
//! depth.
//!
//! 1. The system [`plan`] runs once, in `RenderStartup`. It probes Bevy's device and makes the plans.
//! 2. The system [`cull_and_sort`] runs in every frame, and records the plans in Bevy's command encoder.
//!
//! The sort reads the number of visible splats on the GPU, so a real app never has to read it back. This program does
//! so only to check each frame against the CPU.

use bevy::app::PluginsState;
use bevy::prelude::*;
use bevy::render::render_resource::{Buffer, BufferDescriptor, BufferUsages};
use bevy::render::renderer::{
    FlushCommands, RenderContext, RenderDevice, RenderGraph, RenderGraphSystems, RenderQueue,
};
use bevy::render::{RenderApp, RenderStartup};
use bevy::tasks::{block_on, tick_global_task_pools_on_main_thread};
use bevy::window::ExitCondition;
use upsweep_radix_sort::{Sorter, wgpu};
use upsweep_scan::{Compactor, Context, Count, Plan, Slice};

const SPLATS: u32 = 100_000;

/// The buffers that the plans work on.
#[derive(Resource)]
struct Splats {
    /// Input: each splat's depth, as an `f32`.
    depths: Buffer,
    /// Input: a `u32` for each splat, which is 1 if the splat is visible and 0 if not.
    is_visible: Buffer,
    /// The depths of the visible splats, which are the sort's keys.
    visible_depths: Buffer,
    /// Output: the indices of the visible splats, from back to front.
    order: Buffer,
    /// Output: the number of visible splats, as one `u32`.
    visible_count: Buffer,
}

/// The plans that compact the depths, compact the indices, and sort the indices by depth, in that order.
#[derive(Resource)]
struct CullAndSort([Plan; 3]);

/// Makes the plans. They stay valid while the buffers' contents change, so an app needs new plans only when it
/// replaces a buffer.
fn plan(
    mut commands: Commands,
    device: Res<RenderDevice>,
    queue: Res<RenderQueue>,
    splats: Res<Splats>,
) -> Result {
    let context = block_on(Context::probed(device.wgpu_device(), &queue));
    println!("path {}", context.path());
    let [depths, is_visible, visible_depths, order] =
        [&splats.depths, &splats.is_visible, &splats.visible_depths, &splats.order]
            .map(|buffer| Slice::new(buffer, SPLATS));
    let kept = Slice::new(&splats.visible_count, 1);
    let compactor = Compactor::<f32>::new(&context)?;
    commands.insert_resource(CullAndSort([
        compactor.select(depths, is_visible, visible_depths, kept).plan()?,
        compactor.indices(is_visible, order, kept).plan()?,
        Sorter::<f32, u32>::new(&context)?
            .pairs(visible_depths, order)
            .descending()
            .count(Count::gpu(&splats.visible_count, 0))
            .plan()?,
    ]));
    Ok(())
}

/// Records the plans for one frame.
fn cull_and_sort(mut context: RenderContext, plans: Res<CullAndSort>) {
    for plan in &plans.0 {
        plan.record(context.command_encoder());
    }
}

/// Submits the frame's commands. An app that draws does not need this system, because `CorePipelinePlugin` submits.
fn submit(mut commands: FlushCommands) {
    commands.flush();
}

fn main() -> Result {
    let mut app = App::new();
    app.add_plugins(DefaultPlugins.set(WindowPlugin {
        primary_window: None,
        exit_condition: ExitCondition::DontExit,
        ..default()
    }));
    app.sub_app_mut(RenderApp)
        .add_systems(RenderStartup, plan)
        .add_systems(RenderGraph, cull_and_sort.in_set(RenderGraphSystems::Render))
        .add_systems(RenderGraph, submit.in_set(RenderGraphSystems::Submit));
    // The program steps the frames itself, so it also has to finish the set-up that `App::run` would do.
    while app.plugins_state() == PluginsState::Adding {
        tick_global_task_pools_on_main_thread();
    }
    app.finish();
    app.cleanup();

    let world = app.sub_app_mut(RenderApp).world_mut();
    world.insert_resource(Splats::new(world.resource()));
    (0..3).try_for_each(|frame| run_and_check(&mut app, frame))
}

impl Splats {
    fn new(device: &RenderDevice) -> Self {
        let words = |len: u32| {
            device.create_buffer(&BufferDescriptor {
                label: None,
                size: 4 * u64::from(len),
                usage: BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST,
                mapped_at_creation: false,
            })
        };
        Self {
            depths: words(SPLATS),
            is_visible: words(SPLATS),
            visible_depths: words(SPLATS),
            order: words(SPLATS),
            visible_count: words(1),
        }
    }
}

/// Writes one frame's inputs, runs the frame, and compares the GPU's order with the CPU's.
fn run_and_check(app: &mut App, frame: u32) -> Result {
    // The camera moves into the cloud, which leaves more and more splats behind it.
    let depth = |splat: u32| (splat as f32).sin() * 10.0 + 5.0 - 4.0 * frame as f32;
    let depths: Vec<f32> = (0..SPLATS).map(depth).collect();
    let is_visible: Vec<u32> = depths.iter().map(|&depth| (depth > 0.0).into()).collect();
    let world = app.sub_app(RenderApp).world();
    let (queue, splats) = (world.resource::<RenderQueue>(), world.resource::<Splats>());
    queue.write_buffer(&splats.depths, 0, bytemuck::cast_slice(&depths));
    queue.write_buffer(&splats.is_visible, 0, bytemuck::cast_slice(&is_visible));
    // Overwrite the last frame's result, so that it cannot pass for this frame's.
    queue.write_buffer(&splats.order, 0, &vec![0xff; 4 * SPLATS as usize]);

    app.update();

    let world = app.sub_app(RenderApp).world();
    let splats = world.resource::<Splats>();
    let visible = download(world, &splats.visible_count)?[0] as usize;
    let mut expected: Vec<u32> = (0..SPLATS).filter(|&splat| depth(splat) > 0.0).collect();
    expected.sort_by(|&a, &b| depth(b).total_cmp(&depth(a)));
    if download(world, &splats.order)?.get(..visible) != Some(&expected) {
        return Err(format!("frame {frame} differs from the CPU").into());
    }
    println!("frame {frame}: {visible} of {SPLATS} splats are visible and sorted; the CPU agrees");
    Ok(())
}

/// Waits for the GPU, and reads a whole buffer back.
fn download(world: &World, buffer: &Buffer) -> Result<Vec<u32>> {
    let (device, queue) = (world.resource::<RenderDevice>(), world.resource::<RenderQueue>());
    let (sender, receiver) = std::sync::mpsc::channel();
    let whole = wgpu::Buffer::slice(buffer, ..);
    wgpu::util::DownloadBuffer::read_buffer(device.wgpu_device(), queue, &whole, move |bytes| {
        let _ = sender.send(bytes.map(|bytes| bytemuck::pod_collect_to_vec(&bytes)));
    });
    device.poll(wgpu::PollType::wait_indefinitely())?;
    Ok(receiver.recv()??)
}
