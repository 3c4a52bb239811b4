//! A small world in the dark, seen from straight above, and the arithmetic for reading its pictures.

use std::f64::consts::FRAC_PI_2;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use jarvig_core::component::{Component, ComponentKind, Light, Material, Mesh, MeshRenderer, Transform};
use jarvig_core::glam::{DQuat, DVec3, Vec3, dvec3};
use jarvig_core::serde_json::Value;
use jarvig_core::{Edit, Entity, EntityUuid, Pose, RenderSceneSnapshot, SceneWorld};
use jarvig_render::internal::Gpu;
use jarvig_render::{DeviceOptions, Frame, Picture, Quality, Renderer, ViewMode, Viewpoint};
use tempfile::TempDir;

/// The picture is this many pixels across, ten to a metre, and its middle pixel shows the origin.
pub const SIDE: u32 = 65;
pub const PIXEL_M: f64 = 0.1;

/// Shared, so that each pipeline is compiled once.
static GPU: LazyLock<Gpu> = LazyLock::new(|| {
    let mut options = DeviceOptions::default();
    options.validate = true;
    Gpu::new(&options).expect("the tests need a Vulkan driver")
});

pub struct Stage {
    pub world: SceneWorld,
    pub renderer: Renderer,
    pub frame: Frame,
}

pub fn pixels() -> impl Iterator<Item = (u32, u32)> {
    (0..SIDE * SIDE).map(|index| (index % SIDE, index / SIDE))
}

pub fn downwards() -> DQuat {
    DQuat::from_rotation_x(-FRAC_PI_2)
}

pub fn from_above(center: DVec3) -> Viewpoint {
    Viewpoint::orthographic(Pose::new(center + 10.0 * DVec3::Y, downwards()), f64::from(SIDE) * PIXEL_M, 0.1, 100.0)
}

pub fn material(color: [f32; 3], metallic: f32, roughness: f32) -> Material {
    let mut material = Material::default();
    (material.base_color, material.metallic, material.roughness) =
        (Vec3::from(color).extend(1.0).into(), metallic, roughness);
    material
}

pub fn matte() -> Material {
    material([0.5; 3], 0.0, 1.0)
}

pub fn glowing(radiance: [f32; 3]) -> Material {
    let mut material = material([0.0; 3], 1.0, 1.0);
    material.emissive = Vec3::from(radiance).extend(1.0).into();
    material
}

/// White, of unlimited range, and without shadows.
pub fn light(intensity: f32) -> Light {
    let mut light = Light::default();
    (light.intensity, light.cast_shadows) = (intensity, false);
    light
}

impl Stage {
    pub fn new(mode: ViewMode) -> Self {
        let mut stage = Self::of(SceneWorld::new_session(), Frame::new(from_above(DVec3::ZERO), [SIDE; 2]));
        stage.frame.mode = mode;
        stage.set_world("intensity", 0);
        stage
    }

    pub fn lit_at(quality: Quality) -> Self {
        let mut stage = Self::new(ViewMode::Lit);
        stage.frame.quality = quality;
        stage
    }

    pub fn of(world: SceneWorld, frame: Frame) -> Self {
        Self { world, renderer: Renderer::on(GPU.clone()).unwrap(), frame }
    }

    pub fn add(&mut self, transform: Transform, component: impl Into<Component>) -> EntityUuid {
        let entity = Entity::new("Thing").with(transform).with(component);
        let uuid = entity.uuid;
        self.edit(Edit::Create(entity));
        uuid
    }

    pub fn add_mesh(&mut self, transform: Transform, mesh: Mesh, material: Material) -> EntityUuid {
        let mut renderer = MeshRenderer::new(mesh);
        renderer.material = material;
        self.add(transform, renderer)
    }

    /// A floor that fills the picture.
    pub fn add_floor(&mut self, material: Material) -> EntityUuid {
        self.add_mesh(Transform::default(), Mesh::floor(8.0, 8.0), material)
    }

    pub fn edit(&mut self, edit: Edit) {
        self.world.apply("Edit", [edit]).unwrap();
    }

    pub fn set(&mut self, entity: EntityUuid, component: ComponentKind, field: &str, value: impl Into<Value>) {
        self.edit(Edit::set_field(entity, component, field, value));
    }

    pub fn set_world(&mut self, field: &str, value: impl Into<Value>) {
        self.set(self.world.settings().entity, ComponentKind::WorldSettings, field, value);
    }

    pub fn set_sky(&mut self, upper: [f32; 3], lower: [f32; 3]) {
        self.set_world("intensity", 1);
        self.set_world("upper", upper.to_vec());
        self.set_world("lower", lower.to_vec());
    }

    pub fn move_to(&mut self, entity: EntityUuid, position: DVec3) {
        self.set(entity, ComponentKind::Transform, "translation", position.to_array().to_vec());
    }

    /// One frame, as the editor draws while something changes.
    pub fn next_frame(&mut self) -> Shot {
        let snapshot = self.world.extract();
        self.next_frame_of(&snapshot)
    }

    pub fn next_frame_of(&mut self, snapshot: &RenderSceneSnapshot) -> Shot {
        self.renderer.render_complete(snapshot, &self.frame).unwrap();
        Shot::checked(self.renderer.read_picture().unwrap())
    }

    /// Whether the picture comes to rest, for cases in which [`Self::settled`] might never return.
    pub fn settles(&mut self) -> bool {
        (0..120).any(|_| {
            self.renderer.wait_for_frames(0).unwrap();
            self.renderer.render_complete(&self.world.extract(), &self.frame).unwrap().settled
        })
    }

    pub fn settled(&mut self) -> Shot {
        Shot::checked(self.renderer.render_settled(&self.world.extract(), &self.frame).unwrap())
    }
}

pub struct Shot(pub Picture);

/// The codes that show a linear colour, without the tone curve.
pub fn encoded(color: Vec3) -> Vec3 {
    color.map(|x| if x <= 0.003_130_8 { 12.92 * x } else { 1.055 * x.powf(1.0 / 2.4) - 0.055 }) * 255.0
}

/// The codes that show a radiance.
pub fn displayed(radiance: Vec3) -> Vec3 {
    encoded(radiance.map(|x| (x * (2.51 * x + 0.03) / (x * (2.43 * x + 0.59) + 0.14)).min(1.0)))
}

#[track_caller]
pub fn assert_codes(found: Vec3, expected: Vec3, tolerance: f32) {
    assert!(found.abs_diff_eq(expected, tolerance), "found {found}, expected {expected}");
}

impl Shot {
    fn checked(picture: Picture) -> Self {
        assert_eq!(GPU.validation_messages(), Vec::<String>::new());
        Self(picture)
    }

    pub fn pixel(&self, x: u32, y: u32) -> Vec3 {
        let texel = &self.0.rgba[4 * (y * self.0.width + x) as usize..];
        Vec3::new(texel[0].into(), texel[1].into(), texel[2].into())
    }

    /// The codes that show this point of the floor.
    pub fn at(&self, x: f64, z: f64) -> Vec3 {
        let pixel = (dvec3(x, 0.0, z) / PIXEL_M).round() + f64::from(SIDE / 2);
        self.pixel(pixel.x as u32, pixel.z as u32)
    }

    /// Allows for dithering and rounding.
    #[track_caller]
    pub fn assert_radiance(&self, x: f64, z: f64, radiance: Vec3) {
        assert_codes(self.at(x, z), displayed(radiance), 2.0);
    }

    /// The differences from another picture's bytes, in codes: the mean, and the largest.
    pub fn difference(&self, rgba: &[u8]) -> (f32, u8) {
        assert_eq!(self.0.rgba.len(), rgba.len());
        let gaps = || self.0.rgba.iter().zip(rgba).map(|(a, b)| a.abs_diff(*b));
        (gaps().map(f32::from).sum::<f32>() / (rgba.len() / 4 * 3) as f32, gaps().max().unwrap())
    }

    #[track_caller]
    pub fn assert_matches(&self, other: &Self, tolerance: u8) {
        let (_, largest) = self.difference(&other.0.rgba);
        assert!(largest <= tolerance, "the pictures differ by {largest} codes");
    }
}

pub fn sample(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../samples").join(name)
}

/// An empty project in a temporary folder. Its level is `Level.jarviglevel`.
pub fn scratch_project() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    let project = fs::read_to_string(sample("startup-camera/StartupCamera.jarvigproject")).unwrap();
    let project = project.replace("Content/Levels/StartupCamera.", "Level.");
    fs::write(folder.path().join("Scratch.jarvigproject"), project).unwrap();
    folder
}
