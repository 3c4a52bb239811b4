//! What an editor adds to a picture: grids, the brush ring, the selection's outline and the meshlet views. Also
//! picking.
//!
//! [`WorldOverlays`] holds one world's selection. It composes the final picture from the lit one, as a [`Composition`]
//! describes. Both composing and [`pick()`] read the camera's visibility buffer, so neither draws the scene again.
//!
//! Gizmos and icons are not drawn here. The editor paints them over the finished picture.

mod pick;

use bytemuck::{Pod, Zeroable};
use glam::{DVec2, U8Vec3, UVec2, Vec2, Vec3, Vec3Swizzles, Vec4};
use jarvig_core::internal::scene::Slot;
use jarvig_core::{EntityUuid, RenderSceneSnapshot};
use vulkano::format::Format;

pub use self::pick::Pick;
pub(crate) use self::pick::{Picked, pick};
use crate::error::Result;
use crate::frame::{Overlays, ViewMode};
use crate::gpu::{Gpu, Image, ImageSpec, Kernel, Recorder, pixel_groups, shaders};
use crate::scene::EntitySet;
use crate::visibility::{Rect, View};

/// A multiple of the terrain grid's spacings.
const GRID_PERIOD_M: f64 = 100.0;

/// `Push` in `shaders/overlay/compose.comp`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Push {
    eye: Vec3,
    terrain_grid_opacity: f32,
    eye_in_grid: Vec2,
    corner: UVec2,
    brush: Vec4,
    selection_color: Vec3,
    outline_width: u32,
    eye_in_ground_grid: Vec2,
    grid_step: f32,
    grid_unit: f32,
}

/// The inputs of [`WorldOverlays::compose`].
pub(crate) struct Composition<'a> {
    pub overlays: &'a Overlays,
    pub mode: ViewMode,
    /// The camera without jitter.
    pub camera: View,
    /// The scene or the camera differs from the last frame's by more than jitter.
    pub moved: bool,
    pub lit: &'a Image,
    pub output: &'a Image,
    /// The camera's part of the output.
    pub rect: Rect,
}

/// Starts to compile the pipelines of picking, and of the outline with and without the ground's grid.
pub(crate) fn prepare(gpu: &Gpu) {
    gpu.prepare(&Kernel::new(&shaders::OVERLAY_PICK_COMP));
    gpu.prepare(&Kernel::new(&shaders::OVERLAY_SELECTION_COMP));
    for ground_grid in [0, 1] {
        gpu.prepare(&Kernel::new(&shaders::OVERLAY_COMPOSE_COMP).constants(&[0, ground_grid, 0, 1, 0]));
    }
}

/// The overlays' state that belongs to a world.
pub(crate) struct WorldOverlays {
    selection: EntitySet,
    /// Which selected entity each pixel shows. It is kept while frames accumulate, so the outline does not jitter.
    marks: Option<Image>,
    marks_are_stale: bool,
    dummy_marks: Image,
}

impl WorldOverlays {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let dummy_marks = gpu.image(ImageSpec::new(Format::R32_UINT, 1, 1))?;
        Ok(Self { selection: EntitySet::new(gpu)?, marks: None, marks_are_stale: false, dummy_marks })
    }

    pub fn update(
        &mut self,
        rec: &mut Recorder,
        snapshot: &RenderSceneSnapshot,
        selection: Option<Vec<EntityUuid>>,
        changed_slots: &[Slot],
    ) -> Result<()> {
        self.marks_are_stale |= self.selection.update(rec, snapshot, selection, changed_slots)?;
        Ok(())
    }

    pub fn selection(&self) -> &[EntityUuid] {
        self.selection.listed()
    }

    /// Whether the selection has changed since the last composition.
    pub fn is_stale(&self) -> bool {
        self.marks_are_stale
    }

    pub fn images(&self) -> usize {
        usize::from(self.marks.is_some())
    }

    pub fn bytes(&self) -> u64 {
        let marks = self.marks.as_ref().map_or(0, Image::bytes);
        self.selection.texels.buffer().bytes() + marks + self.dummy_marks.bytes()
    }

    /// Fills the output. The camera's visibility buffer must be bound, with the unjittered camera as view 1.
    pub fn compose(&mut self, rec: &mut Recorder, composition: &Composition) -> Result<()> {
        let Composition { overlays, lit, output, rect, .. } = *composition;
        self.mark_selection(rec, composition)?;
        let geometry_colors = match composition.mode {
            ViewMode::Clusters => 1,
            ViewMode::Detail => 2,
            _ => 0,
        };
        let terrain_marks = overlays.terrain_grid || overlays.brush.is_some();
        let depth_cues = overlays.depth_cues && composition.camera.is_orthographic();
        let constants = [
            geometry_colors,
            overlays.ground_grid.into(),
            terrain_marks.into(),
            self.marks.is_some().into(),
            depth_cues.into(),
        ];
        if rect.size() != output.size() {
            rec.clear_image(output, [0.0, 0.0, 0.0, 1.0]);
        } else if constants == [0; 5] {
            rec.copy_image(lit, 0, output, 0, 1);
            return Ok(());
        }

        let eye = composition.camera.origin;
        let [step_m, unit_m] = overlays.grid_spacings_m();
        let push = Push {
            eye: eye.as_vec3(),
            terrain_grid_opacity: overlays.terrain_grid.into(),
            eye_in_grid: eye.xz().rem_euclid(DVec2::splat(GRID_PERIOD_M)).as_vec2(),
            corner: rect.corner(),
            brush: overlays.brush.map_or(Vec4::ZERO, |brush| (brush.center - eye).as_vec3().extend(brush.radius_m)),
            selection_color: U8Vec3::from(overlays.selection_color).as_vec3() / 255.0,
            outline_width: overlays.line_width_px.clamp(1, 8),
            eye_in_ground_grid: eye.xz().rem_euclid(DVec2::splat(100.0 * unit_m)).as_vec2(),
            grid_step: step_m as f32,
            grid_unit: unit_m as f32,
        };
        rec.bind("lit_picture", lit);
        rec.bind("selection_marks", self.marks.as_ref().unwrap_or(&self.dummy_marks));
        rec.bind("final_picture", output);
        rec.dispatch(
            Kernel::new(&shaders::OVERLAY_COMPOSE_COMP).constants(&constants).push(&push),
            pixel_groups(rect.size()),
        );
        Ok(())
    }

    fn mark_selection(&mut self, rec: &mut Recorder, composition: &Composition) -> Result<()> {
        let is_stale = self.marks_are_stale || composition.moved;
        self.marks_are_stale = false;
        if self.selection.is_empty() {
            self.marks = None;
            return Ok(());
        }
        let size = composition.rect.size();
        let marks = match self.marks.take().filter(|marks| marks.size() == size) {
            Some(marks) if !is_stale => {
                self.marks = Some(marks);
                return Ok(());
            }
            Some(marks) => marks,
            None => rec.gpu().image(ImageSpec::new(Format::R32_UINT, size.x, size.y).storage())?,
        };
        rec.bind("selected_entities", &self.selection.texels);
        rec.bind("selection_mask", &marks);
        self.marks = Some(marks);
        rec.dispatch(Kernel::new(&shaders::OVERLAY_SELECTION_COMP), pixel_groups(size));
        Ok(())
    }
}
