//! Headless Vulkan rendering, with Bevy's pipelined renderer left on.
//!
//! A frame's time is the gap between two frames being seen finished on the GPU.

use std::{
    collections::{HashMap, VecDeque},
    f32::consts::PI,
    sync::{Arc, Mutex},
    time::{Duration, Instant},
};

use bevy::{
    app::PluginsState,
    camera::{Exposure, RenderTarget, ShadowLodOrigin, visibility::NoCpuCulling},
    core_pipeline::{prepass::DepthPrepass, tonemapping::Tonemapping},
    light::{CascadeShadowConfigBuilder, DirectionalLightShadowMap, NotShadowCaster, NotShadowReceiver},
    log::LogPlugin,
    prelude::*,
    render::{
        Render, RenderApp, RenderPlugin, RenderSystems,
        batching::gpu_preprocessing::GpuPreprocessingSupport,
        occlusion_culling::OcclusionCulling,
        render_resource::{CachedPipelineState, PipelineCache, PollType, TextureFormat},
        renderer::{RenderAdapterInfo, RenderDevice, RenderQueue},
        settings::{Backends, WgpuSettings},
        view::screenshot::{Screenshot, ScreenshotCaptured},
    },
    window::ExitCondition,
};
use serde_json::{Value, json};

use crate::{
    Movers, Outcome, USAGE,
    level::{Lamp, Lens, Level, Part, Shape, Surface},
    percentile, rounded,
};

const TURN_DEGREES: f32 = 0.1;
/// Frames without a new or unready pipeline after which compiling counts as over.
const QUIET_FRAMES: usize = 10;
const PATIENCE: Duration = Duration::from_secs(240);

#[derive(Default)]
pub struct Options {
    size: UVec2,
    frames: usize,
    warmup: usize,
    in_flight: usize,
    png: Option<String>,
    moving: f64,
    gpu_culling: bool,
    prepass: bool,
    occlusion: bool,
    shadow_occlusion: bool,
}

impl Options {
    pub fn parse(args: &[&str]) -> Outcome<Self> {
        let mut o = Self { size: UVec2::new(1920, 1080), frames: 300, warmup: 60, in_flight: 2, ..default() };
        let mut args = args.iter().copied();
        while let Some(flag) = args.next() {
            let mut value = || args.next().ok_or(USAGE);
            match flag {
                "--size" => {
                    let (width, height) = value()?.split_once('x').ok_or(USAGE)?;
                    o.size = UVec2::new(width.parse()?, height.parse()?);
                }
                "--frames" => o.frames = value()?.parse()?,
                "--warmup" => o.warmup = value()?.parse()?,
                "--in-flight" => o.in_flight = value()?.parse()?,
                "--png" => o.png = Some(value()?.to_owned()),
                "--moving" => o.moving = value()?.parse()?,
                "--gpu-culling" => o.gpu_culling = true,
                "--prepass" => o.prepass = true,
                "--occlusion" => o.occlusion = true,
                "--shadow-occlusion" => o.shadow_occlusion = true,
                _ => return Err(USAGE.into()),
            }
        }
        o.occlusion |= o.shadow_occlusion;
        o.prepass |= o.occlusion;
        let positive = o.size.min_element() > 0 && o.frames > 0 && o.in_flight > 0;
        if !positive || !(0.0..=1.0).contains(&o.moving) {
            return Err(USAGE.into());
        }
        Ok(o)
    }
}

/// What the render thread tells the main thread, one entry per finished frame.
#[derive(Default)]
struct Progress {
    frames: Vec<Finished>,
    gpu_preprocessing: bool,
}

struct Finished {
    at: Instant,
    /// Every pipeline was ready, and had been the frame before.
    complete: bool,
}

type Shared = Arc<Mutex<Progress>>;

/// Stands in for a swapchain: blocks the render thread until the GPU owes
/// fewer than `in_flight` frames, and notes when each one was seen finished.
fn pace_frames(app: &mut App, in_flight: usize) -> Outcome<Shared> {
    let progress = Shared::default();
    let shared = progress.clone();
    let mut owed = VecDeque::new();
    let mut ready_before = None;
    let pace = move |device: Res<RenderDevice>,
                     queue: Res<RenderQueue>,
                     cache: Res<PipelineCache>,
                     support: Res<GpuPreprocessingSupport>| {
        let all_ready = (cache.pipelines()).all(|p| matches!(p.state, CachedPipelineState::Ok(_)));
        let ready = all_ready.then(|| cache.pipelines().count());
        owed.push_back((queue.submit([]), all_ready && ready == ready_before));
        ready_before = ready;
        if owed.len() < in_flight {
            return;
        }
        let (submission, complete) = owed.pop_front().expect("one was just pushed");
        let wait = PollType::Wait { submission_index: Some(submission), timeout: None };
        device.poll(wait).expect("the GPU finishes the frame");
        let at = Instant::now();
        let mut progress = shared.lock().unwrap();
        progress.frames.push(Finished { at, complete });
        progress.gpu_preprocessing = support.is_culling_supported();
    };
    app.get_sub_app_mut(RenderApp).ok_or("no renderer")?.add_systems(Render, pace.in_set(RenderSystems::Cleanup));
    Ok(progress)
}

fn linear([red, green, blue]: [f32; 3]) -> Color {
    Color::linear_rgb(red, green, blue)
}

fn mesh_of(shape: Shape) -> Option<Mesh> {
    Some(match shape {
        Shape::Cube { size_m } => Cuboid::from_length(size_m).into(),
        // Bevy's UV sphere has its poles on Z; ours has them on Y.
        Shape::Sphere { radius_m, segments, rings } => {
            (Sphere::new(radius_m).mesh().uv(segments, rings)).rotated_by(Quat::from_rotation_x(-PI / 2.0))
        }
        Shape::Floor { width_m, depth_m } => Plane3d::default().mesh().size(width_m, depth_m).into(),
        Shape::Unknown => return None,
    })
}

fn material_of(surface: &Surface) -> StandardMaterial {
    let [red, green, blue, _] = surface.emissive;
    StandardMaterial {
        base_color: LinearRgba::from_f32_array(surface.base_color).into(),
        metallic: surface.metallic,
        perceptual_roughness: surface.roughness,
        emissive: LinearRgba::rgb(red, green, blue),
        ..default()
    }
}

/// Bevy takes lumens, and divides by the whole sphere for spots as well.
fn lumens(lamp: &Lamp) -> f32 {
    lamp.intensity * 4.0 * PI
}

/// A range of zero means no limit in a level; Bevy needs some number.
fn range(lamp: &Lamp) -> f32 {
    if lamp.range_m > 0.0 { lamp.range_m } else { 100.0 }
}

#[derive(Default)]
struct Stage {
    meshes: Vec<Entity>,
    skipped_meshes: usize,
    lights: usize,
    camera: Option<(Entity, Lens)>,
}

fn populate(world: &mut World, level: &Level, options: &Options) -> Outcome<Stage> {
    let mut stage = Stage::default();
    let (mut meshes, mut materials) = (HashMap::new(), HashMap::new());
    let startup_camera = level.world_settings.startup_camera;
    for (record, entity) in level.entities.iter().zip(level.spawn_hierarchy(world)?) {
        world.entity_mut(entity).insert(Visibility::default());
        for part in &record.components {
            match part {
                Part::MeshRenderer(r) if r.visible => {
                    let mesh = meshes
                        .entry(format!("{:?}", r.mesh))
                        .or_insert_with(|| mesh_of(r.mesh).map(|mesh| world.resource_mut::<Assets<Mesh>>().add(mesh)));
                    let Some(mesh) = mesh.clone() else {
                        stage.skipped_meshes += 1;
                        continue;
                    };
                    let s = &r.material;
                    let key = [s.base_color, s.emissive, [s.metallic, s.roughness, 0., 0.]]
                        .map(|values| values.map(f32::to_bits));
                    let material = materials
                        .entry(key)
                        .or_insert_with(|| (world.resource_mut::<Assets<StandardMaterial>>()).add(material_of(s)));
                    let mut prop = world.entity_mut(entity);
                    prop.insert((Mesh3d(mesh), MeshMaterial3d(material.clone())));
                    if !r.cast_shadows {
                        prop.insert(NotShadowCaster);
                    }
                    if !r.receive_shadows {
                        prop.insert(NotShadowReceiver);
                    }
                    if options.gpu_culling {
                        prop.insert(NoCpuCulling);
                    }
                    stage.meshes.push(entity);
                }
                Part::DirectionalLight(lamp) if lamp.enabled => {
                    let cascades = CascadeShadowConfigBuilder { num_cascades: 4, maximum_distance: 150.0, ..default() };
                    let light = DirectionalLight {
                        color: linear(lamp.color),
                        illuminance: lamp.intensity,
                        shadow_maps_enabled: lamp.cast_shadows,
                        ..default()
                    };
                    let mut sun = world.entity_mut(entity);
                    sun.insert((light, cascades.build()));
                    if options.shadow_occlusion {
                        sun.insert(OcclusionCulling);
                    }
                    stage.lights += 1;
                }
                Part::PointLight(lamp) if lamp.enabled => {
                    world.entity_mut(entity).insert(PointLight {
                        color: linear(lamp.color),
                        intensity: lumens(lamp),
                        range: range(lamp),
                        shadow_maps_enabled: lamp.cast_shadows,
                        ..default()
                    });
                    stage.lights += 1;
                }
                Part::SpotLight(lamp) if lamp.enabled => {
                    world.entity_mut(entity).insert(SpotLight {
                        color: linear(lamp.color),
                        intensity: lumens(lamp),
                        range: range(lamp),
                        inner_angle: lamp.inner_radians,
                        outer_angle: lamp.outer_radians,
                        shadow_maps_enabled: lamp.cast_shadows,
                        ..default()
                    });
                    stage.lights += 1;
                }
                Part::Camera(lens) if startup_camera.is_none_or(|uuid| uuid == record.uuid) => {
                    stage.camera.get_or_insert((entity, *lens));
                }
                _ => {}
            }
        }
    }

    // A flat ambient term is the cheapest stand-in for the level's two-colour sky.
    let sky = &level.world_settings;
    world.insert_resource(GlobalAmbientLight {
        color: linear(Vec3::from(sky.upper).midpoint(sky.lower.into()).into()),
        brightness: if sky.enabled { sky.intensity } else { 0.0 },
        ..default()
    });
    let backdrop = Vec3::from(sky.upper) * sky.intensity;
    world.insert_resource(ClearColor(linear(backdrop.into())));
    world.insert_resource(DirectionalLightShadowMap { size: 2048 });
    Ok(stage)
}

fn add_camera(world: &mut World, entity: Entity, lens: Lens, options: &Options) -> Handle<Image> {
    let UVec2 { x, y } = options.size;
    let image = Image::new_target_texture(x, y, TextureFormat::Rgba8UnormSrgb, None);
    let target = world.resource_mut::<Assets<Image>>().add(image);
    let mut camera = world.entity_mut(entity);
    camera.insert((
        Camera3d::default(),
        RenderTarget::Image(target.clone().into()),
        Projection::Perspective(PerspectiveProjection {
            fov: lens.vertical_fov_deg.to_radians(),
            near: lens.near_m,
            far: lens.far_m,
            ..default()
        }),
        Msaa::Off,
        ShadowLodOrigin,
        Tonemapping::AcesFitted,
        // An exposure of exactly one.
        Exposure { ev100: -1.2f32.log2() },
    ));
    if options.prepass {
        camera.insert(DepthPrepass);
    }
    if options.occlusion {
        camera.insert(OcclusionCulling);
    }
    if options.gpu_culling {
        camera.insert(NoCpuCulling);
    }
    target
}

struct Driver {
    app: App,
    camera: Entity,
    pose: Quat,
    deadline: Instant,
    frames: usize,
}

impl Driver {
    /// One frame, with the camera `steps` turns to the left of its authored pose.
    fn frame(&mut self, steps: isize) -> Outcome<()> {
        let yaw = Quat::from_rotation_y((steps as f32 * TURN_DEGREES).to_radians());
        let transform = self.app.world_mut().get_mut::<Transform>(self.camera);
        transform.ok_or("the camera is gone")?.rotation = yaw * self.pose;
        self.app.update();
        self.frames += 1;
        match self.app.should_exit() {
            Some(exit) => Err(format!("Bevy stopped: {exit:?}").into()),
            None if Instant::now() > self.deadline => Err("gave up waiting for Bevy".into()),
            None => Ok(()),
        }
    }

    /// Writes the view from the authored pose.
    fn save_png(&mut self, target: Handle<Image>, path: &str) -> Outcome<()> {
        for _ in 0..QUIET_FRAMES {
            self.frame(0)?;
        }
        let (sender, captured) = std::sync::mpsc::channel();
        (self.app.world_mut().spawn(Screenshot::image(target)))
            .observe(move |shot: On<ScreenshotCaptured>| drop(sender.send(shot.image.clone())));
        let image = loop {
            self.frame(0)?;
            if let Ok(image) = captured.try_recv() {
                break image;
            }
        };
        let file = std::io::BufWriter::new(std::fs::File::create(path)?);
        let mut encoder = png::Encoder::new(file, image.width(), image.height());
        encoder.set_color(png::ColorType::Rgba);
        let mut writer = encoder.write_header()?;
        writer.write_image_data(&image.data.ok_or("an empty screenshot")?)?;
        Ok(writer.finish()?)
    }
}

pub fn run(path: &str, options: &Options) -> Outcome<Value> {
    let level = Level::read(path)?;
    let started = Instant::now();

    let mut app = App::new();
    let vulkan = WgpuSettings { backends: Some(Backends::VULKAN), ..default() };
    app.add_plugins(
        DefaultPlugins
            .set(LogPlugin { level: bevy::log::Level::WARN, ..default() })
            .set(WindowPlugin { primary_window: None, exit_condition: ExitCondition::DontExit, ..default() })
            .set(RenderPlugin { render_creation: vulkan.into(), ..default() }),
    );
    let progress = pace_frames(&mut app, options.in_flight)?;
    while app.plugins_state() == PluginsState::Adding {
        bevy::tasks::tick_global_task_pools_on_main_thread();
    }
    app.finish();
    app.cleanup();
    let device_ready = Instant::now();

    let world = app.world_mut();
    let stage = populate(world, &level, options)?;
    let (camera, lens) = stage.camera.ok_or("the level has no startup camera")?;
    let target = add_camera(world, camera, lens, options);
    let pose = world.get::<Transform>(camera).ok_or("no pose")?.rotation;
    let adapter = world.resource::<RenderAdapterInfo>();
    let (gpu, driver_info) = (adapter.name.clone(), adapter.driver_info.clone());
    let movers = Movers::pick(&stage.meshes, options.moving);
    let moved = movers.entities.len();
    if moved > 0 {
        app.insert_resource(movers).add_systems(
            Update,
            |mut movers: ResMut<Movers>, mut transforms: Query<&mut Transform>| {
                movers.advance(&mut transforms);
            },
        );
    }
    let mut driver = Driver { app, camera, pose, deadline: started + PATIENCE, frames: 0 };

    let first_complete = loop {
        driver.frame(0)?;
        let frames = &progress.lock().unwrap().frames;
        let quiet = frames.iter().rev().take_while(|f| f.complete).count();
        if quiet >= QUIET_FRAMES {
            break frames[frames.len() - quiet].at;
        }
    };

    // The warm-up turns into the authored pose, and the measured frames turn on from it.
    let first = driver.frames + options.warmup;
    let end = first + options.frames;
    let mut steps = -(options.warmup as isize);
    while progress.lock().unwrap().frames.len() < end {
        driver.frame(steps)?;
        steps += 1;
    }
    let (gaps, incomplete, gpu_preprocessing) = {
        let progress = progress.lock().unwrap();
        let measured = &progress.frames[first - 1..end];
        let gaps: Vec<f64> = (measured.windows(2)).map(|pair| (pair[1].at - pair[0].at).as_secs_f64() * 1e3).collect();
        let incomplete = measured.iter().filter(|f| !f.complete).count();
        (gaps, incomplete, progress.gpu_preprocessing)
    };
    if let Some(path) = &options.png {
        driver.save_png(target, path)?;
    }

    let since_start = |at: Instant| rounded((at - started).as_secs_f64() * 1e3);
    Ok(json!({
        "command": "render",
        "level": level.name,
        "gpu": gpu,
        "driver": driver_info,
        "gpu_preprocessing": gpu_preprocessing,
        "size": format!("{}x{}", options.size.x, options.size.y),
        "meshes": stage.meshes.len(),
        "skipped_meshes": stage.skipped_meshes,
        "lights": stage.lights,
        "moved": moved,
        "in_flight": options.in_flight,
        "gpu_culling": options.gpu_culling,
        "prepass": options.prepass,
        "occlusion": options.occlusion,
        "shadow_occlusion": options.shadow_occlusion,
        "device_ready_ms": since_start(device_ready),
        "first_frame_ms": since_start(first_complete),
        "frames": gaps.len(),
        "frames_while_compiling": incomplete,
        "median_ms": percentile(&gaps, 0.5),
        "mean_ms": rounded(gaps.iter().sum::<f64>() / gaps.len() as f64),
        "p99_ms": percentile(&gaps, 0.99),
    }))
}
