//! The 3D view: its camera, its tools and its picture.
//!
//! All but [`picture`] works with no GPU.

mod actions;
mod block_handles;
mod camera;
mod captions;
mod context_menu;
mod derived;
mod drops;
mod floor;
mod gizmo;
mod markers;
mod memory;
mod navigation;
mod overlays;
mod pace;
mod picking;
mod picture;
mod placement;
mod pointer;
mod sculpting;
mod side_grid;
mod sight;
mod snapping;
mod statistics;
mod toolbar;
mod triad;
mod wires;

use egui::{Pos2, Rect, Sense, Ui, UiBuilder, WidgetInfo, WidgetType, vec2};
use glam::DVec3;
use jarvig_core::component::{Camera, DirectionalLight, PointLight, SpotLight};
use jarvig_core::{EntityRef, EntityUuid, Scene};
use jarvig_render::internal::{Brush, Gpu};
use jarvig_render::{RenderError, ViewMode};

use self::camera::EditorCamera;
use self::context_menu::ContextMenu;
use self::derived::Derived;
use self::floor::WaitingDrop;
use self::memory::ViewMemory;
use self::picture::{Canvas, Picture};
use self::pointer::Held;
use self::sight::Sight;
use self::snapping::Snapping;
use crate::state::EditorState;
use crate::theme::color;

/// How the level is shown.
struct Display {
    mode: ViewMode,
    exposure_ev: f64,
    frozen_cut: bool,
    /// Off, it leaves only what a player would see.
    overlays: bool,
    grid: bool,
    icons: bool,
    preview_sun: bool,
    statistics: bool,
}

pub struct Viewport {
    camera: EditorCamera,
    /// The Camera that is looked through while editing.
    through: Option<EntityUuid>,
    /// During play, whether the editor's view is shown although the game has a camera.
    ejected: bool,
    display: Display,
    snapping: Snapping,
    local_axes: bool,
    /// Where the picture was last shown, in points.
    panel: Rect,
    pixels_per_point: f32,
    menu: Option<ContextMenu>,
    held: Option<Held>,
    waiting_drop: Option<WaitingDrop>,
    brush_ring: Option<Brush>,
    /// A key that flew the camera is still down, and its repeats must not be taken for shortcuts.
    flight_key_down: bool,
    derived: Derived,
    memory: ViewMemory,
    picture: Option<Picture>,
    canvas: Option<Canvas>,
}

impl Default for Viewport {
    fn default() -> Self {
        Self {
            camera: EditorCamera::default(),
            through: None,
            ejected: false,
            display: Display {
                mode: ViewMode::Lit,
                exposure_ev: 0.0,
                frozen_cut: false,
                overlays: true,
                grid: true,
                icons: true,
                preview_sun: true,
                statistics: false,
            },
            snapping: Snapping::default(),
            local_axes: false,
            panel: Rect::from_min_size(Pos2::ZERO, vec2(960.0, 540.0)),
            pixels_per_point: 1.0,
            menu: None,
            held: None,
            waiting_drop: None,
            brush_ring: None,
            flight_key_down: false,
            derived: Derived::default(),
            memory: ViewMemory::default(),
            picture: None,
            canvas: None,
        }
    }
}

impl Viewport {
    /// Fills the Viewport tab, its own strip of tools included.
    pub fn ui(&mut self, ui: &mut Ui, state: &mut EditorState) {
        self.catch_up(state);
        ui.spacing_mut().item_spacing.y = 0.0;
        self.toolbar(ui, state);

        // On whole pixels, so that the picture is never resampled and a click names one pixel of it.
        let panel = egui::emath::GuiRounding::round_to_pixels(ui.available_rect_before_wrap(), ui.pixels_per_point());
        if panel.size().min_elem() < 2.0 {
            return;
        }
        (self.panel, self.pixels_per_point) = (panel, ui.pixels_per_point());
        let response = ui.allocate_rect(panel, Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(WidgetType::Other, true, "Level view"));
        let ui = &mut ui.new_child(UiBuilder::new().max_rect(panel));
        ui.set_clip_rect(panel);
        ui.painter().rect_filled(panel, 0, color::FIELD);
        self.canvas = Some(Canvas::reserve(ui.painter()));

        self.follow_pointer(ui, state);
        self.navigate(ui, &response, state);
        self.catch_up(state);
        self.follow_brush(ui, &response, state);
        self.paint_overlays(ui, &response, state);
        self.take_drops(ui, &response, state);
        self.context_menu(&response, state);
    }

    /// Takes a device: at the start, and again after one is lost.
    pub fn attach(&mut self, gpu: &Gpu) -> Result<(), RenderError> {
        self.picture = None;
        self.picture = Some(Picture::new(gpu)?);
        Ok(())
    }

    /// Draws the picture that the last `ui` asked for.
    pub fn draw(&mut self, state: &mut EditorState) -> Result<(), RenderError> {
        // Actions run after the panels, and may have changed or replaced the level.
        self.catch_up(state);
        let (frame, is_dragging) = (self.frame(state), self.held.is_some() || state.in_drag());
        let (Some(picture), Some(canvas)) = (&mut self.picture, &self.canvas) else { return Ok(()) };
        picture.keep_up(canvas.ctx(), frame, is_dragging, &self.derived, state)
    }

    /// Hands the picture to egui, before that is drawn.
    pub(crate) fn show(&mut self, gui: &mut egui_winit_vulkano::Gui) {
        if let (Some(canvas), Some(picture)) = (self.canvas.take(), &mut self.picture) {
            picture.show(canvas, gui);
        }
    }

    /// Writes the view to `Saved/Editor`, before the level is left.
    pub fn remember(&mut self, state: &EditorState) {
        self.catch_up(state);
        self.memory.write(&self.camera, state);
    }

    /// While this is true, as it is in flight, no shortcut fires.
    pub fn is_busy(&self) -> bool {
        self.held.is_some() || self.flight_key_down
    }

    /// How many entities are hidden, with those below them.
    pub(crate) fn hidden_count(&self) -> usize {
        self.derived.hidden.value.len()
    }

    /// Where a point of the world shows on the screen.
    pub fn screen_position(&self, point: DVec3, state: &EditorState) -> Option<Pos2> {
        self.sight(state).project(point)
    }

    /// Follows whatever others have done to the level since the last call.
    pub(crate) fn catch_up(&mut self, state: &EditorState) {
        if self.derived.catch_up(state).world_was_replaced {
            self.camera = self.memory.recall(self.panel.aspect_ratio().into(), state);
            (self.held, self.display.frozen_cut) = (None, false);
            if let Some(picture) = &mut self.picture {
                picture.replace_world();
            }
        }
        self.ejected &= state.is_playing();
        self.through = self.through.filter(|&uuid| state.authored().entity(uuid).and_then(with_camera).is_some());
    }

    /// The entity that is looked through, if the view is not the editor's own.
    fn viewer<'a>(&self, state: &'a EditorState) -> Option<(EntityRef<'a>, &'a Camera)> {
        let uuid =
            if state.is_playing() { state.active_camera().filter(|_| !self.ejected)?.uuid } else { self.through? };
        with_camera(state.scene().entity(uuid)?)
    }

    fn shows_game(&self, state: &EditorState) -> bool {
        state.is_playing() && self.viewer(state).is_some()
    }

    /// Whether the grid, icons and triad are drawn.
    fn shows_aids(&self, state: &EditorState) -> bool {
        self.display.overlays && !self.shows_game(state)
    }

    /// A level with no lights is too dark to build in. A game is shown as it is.
    fn shows_preview_sun(&self, state: &EditorState) -> bool {
        self.display.preview_sun && self.display.overlays && !state.is_playing() && !has_lights(state.scene())
    }

    fn sight(&self, state: &EditorState) -> Sight {
        match self.viewer(state) {
            Some((entity, camera)) => Sight::through(entity.pose(), camera, self.panel),
            None => Sight { eye: self.camera.pose(), lens: self.camera.lens(), rect: self.panel },
        }
    }
}

fn with_camera(entity: EntityRef<'_>) -> Option<(EntityRef<'_>, &Camera)> {
    Some((entity, entity.get()?))
}

fn has_lights(scene: &Scene) -> bool {
    let has_lamps = scene.with::<PointLight>().next().is_some() || scene.with::<SpotLight>().next().is_some();
    has_lamps || scene.with::<DirectionalLight>().next().is_some()
}
