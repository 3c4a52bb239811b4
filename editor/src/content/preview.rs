//! Rendering the thumbnail of one level, prefab, model or texture set.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use image::RgbaImage;
use jarvig_core::component::{
    ComponentKind, DirectionalLight, Material, Mesh, MeshRenderer, TextureMapping, Transform,
};
use jarvig_core::glam::{DQuat, DVec3, EulerRot};
use jarvig_core::internal::prefab::{Library, Placement, place};
use jarvig_core::internal::project::ViewportPose;
use jarvig_core::{Edit, Entity, Level, LevelDocument, Pose, Project, SceneWorld};
use jarvig_render::internal::CachePolicy;
use jarvig_render::{Frame, Quality, Renderer, Viewpoint};

use super::ContentItem;
use super::listing::ContentEntry;
use crate::theme::size;

/// In pixels. It is twice the tile's size in points, so that it is sharp on a display at 200%.
pub const SIZE: [u32; 2] = [size::THUMBNAIL.x as u32 * 2, size::THUMBNAIL.y as u32 * 2];
/// The pause lets the viewport, which shares the GPU queue, submit its frames.
const PAUSE_BETWEEN_FRAMES: Duration = Duration::from_millis(5);
const FOV_DEG: f64 = 30.0;
/// A larger level would take more memory and time than a thumbnail is worth.
const MAX_LEVEL_BYTES: u64 = 8 << 20;

/// Renders until the picture has settled. Returns `None` if the item cannot be drawn, or once `cancelled` is set.
pub fn draw(
    renderer: &mut Renderer,
    project: &Project,
    entry: &ContentEntry,
    cancelled: &AtomicBool,
) -> Option<RgbaImage> {
    let (mut world, viewpoint) = match &entry.item {
        ContentItem::Level(_) | ContentItem::Prefab(_) if entry.path.metadata().ok()?.len() > MAX_LEVEL_BYTES => {
            return None;
        }
        ContentItem::Level(path) => {
            let level = Level::open_in(Some(project.clone()), path).ok()?;
            let game_camera =
                level.document.instantiate().active_camera().map(|it| Viewpoint::of_camera(it.pose, &it.camera));
            let saved_view = ViewportPose::of_level(path)
                .map(|it| Viewpoint::perspective(it.pose(), ViewportPose::VERTICAL_FOV_DEG, ViewportPose::NEAR_M));
            (SceneWorld::from_level(&level), game_camera.or(saved_view))
        }
        ContentItem::Prefab(path) => {
            let prefab = Library::new(project).load(path).ok()?;
            let placement = Placement { name: None, offset: DVec3::ZERO, parent: None };
            let (edits, _) = place(&LevelDocument::new(""), &prefab, placement).ok()?;
            (studio_scene(project, edits)?, None)
        }
        ContentItem::Model(id) => {
            (studio_scene(project, vec![Edit::Create(project.catalog().get(*id)?.to_entity())])?, None)
        }
        ContentItem::Material(swatch) => (material_sample(project, swatch.material())?, None),
    };
    let mut frame = Frame::new(viewpoint.or_else(|| framing(&world))?, SIZE);
    // Bounced light would keep the viewport's queue busy many times as long, for a picture that is too small to show it.
    frame.quality = Quality::Low;
    renderer.set_project(Some(project), CachePolicy::Fill);
    let snapshot = world.extract();
    while !renderer.render(&snapshot, &frame).ok()?.settled {
        renderer.wait_for_frames(0).ok()?;
        if cancelled.load(Ordering::Relaxed) {
            return None;
        }
        std::thread::sleep(PAUSE_BETWEEN_FRAMES);
    }
    let picture = renderer.read_picture().ok()?;
    RgbaImage::from_raw(picture.width, picture.height, picture.rgba)
}

/// A cube of a metre in this material. Glass gets a ball inside, to show that it is see-through.
fn material_sample(project: &Project, mut material: Material) -> Option<SceneWorld> {
    let is_glass = material.is_glass();
    material.mapping = TextureMapping::Object;
    let mut cube = MeshRenderer::new(Mesh::cube(1.0));
    cube.material = material;
    let mut world = studio_scene(project, vec![Edit::Create(Entity::new("Sample").with(cube))])?;
    if is_glass {
        world.apply("", [Edit::Create(Entity::new("Ball").with(MeshRenderer::new(Mesh::sphere(0.3))))]).ok()?;
    }
    Some(world)
}

/// What these edits create, alone, under a grey sky and a sun over the viewer's shoulder.
#[expect(clippy::field_reassign_with_default, reason = "a light's fields are reached through `DerefMut`")]
fn studio_scene(project: &Project, subject: Vec<Edit>) -> Option<SceneWorld> {
    let mut world = SceneWorld::from_level(&Level::new(LevelDocument::new(""), Some(project.clone())));
    let mut sun = DirectionalLight::default();
    sun.intensity = 3.0;
    sun.cast_shadows = false;
    let sun = Entity::new("Sun").with(Transform::default().rotated(yaw_pitch_rotation(10.0, -45.0))).with(sun);
    let settings = world.settings().entity;
    let sky = |field, grey: f32| Edit::set_field(settings, ComponentKind::WorldSettings, field, vec![grey; 3]);
    world.apply("", subject).ok()?;
    world.apply("", [Edit::Create(sun), sky("upper", 1.2), sky("lower", 0.1)]).ok()?;
    Some(world)
}

/// A viewpoint from which the world's bounding sphere fills the picture.
fn framing(world: &SceneWorld) -> Option<Viewpoint> {
    let bounds = world.bounds()?;
    let distance = (bounds.size().length() / 2.0).max(0.01) / (FOV_DEG / 2.0).to_radians().sin();
    let rotation = yaw_pitch_rotation(35.0, -22.0);
    let eye = Pose::new(bounds.center() + rotation * DVec3::Z * distance, rotation);
    Some(Viewpoint::perspective(eye, FOV_DEG, (distance / 100.0) as f32))
}

fn yaw_pitch_rotation(yaw_deg: f64, pitch_deg: f64) -> DQuat {
    DQuat::from_euler(EulerRot::YXZ, yaw_deg.to_radians(), pitch_deg.to_radians(), 0.0)
}
