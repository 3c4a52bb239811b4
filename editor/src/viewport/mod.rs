//! The 3D viewport: its camera, its tools and its rendered picture.
//!
//! [`Viewport`] is one struct whose methods are spread over this folder by topic. Each frame, [`Viewport::ui`] handles
//! input and paints the overlays with egui. [`Viewport::draw`] renders the picture later, after the frame's actions
//! have been performed, and [`Viewport::show`] puts it under the overlays.
//!
//! [`EditorCamera`] is the camera that the user flies. A [`ViewTransform`] maps between the world and the screen, for
//! that camera or for a Camera entity. A [`Press`] is a mouse button that is down, with the gesture that it began.
//! [`SceneCache`] caches what depends on the level and the selection.
//!
//! Only [`picture`] uses the GPU. Without one, everything else still works, and picking uses raycasts.

mod actions;
mod aiming;
mod background;
mod block_handles;
mod building;
mod camera;
mod captions;
mod collider_drag;
mod collider_index;
mod colliders;
mod context_menu;
mod cutters;
mod drag_and_drop;
mod drag_snapping;
mod draw_overlay;
mod drawing;
mod drop_to_floor;
mod game_index;
mod gizmo;
mod groups;
mod isolation_frame;
mod link_lines;
mod markers;
mod material_drop;
mod navigation;
mod overlays;
mod pacing;
mod picking;
mod picture;
mod placement;
mod plan;
mod playing;
mod pointer;
mod prefabs;
mod ruler;
mod saved_view;
mod scene_cache;
mod sculpting;
mod side_grid;
mod snapping;
mod statistics;
mod tool_options;
mod toolbar;
mod triad;
mod view_transform;
mod wireframe;

use std::time::Duration;

use egui::{Pos2, Rect, Sense, Ui, UiBuilder, WidgetInfo, WidgetType, vec2};
use glam::DVec3;
use jarvig_core::component::{Camera, DirectionalLight, PointLight, SpotLight};
use jarvig_core::{EntityRef, EntityUuid, Scene};
use jarvig_render::internal::{BrushRing, Gpu};
use jarvig_render::{Quality, RenderError, ViewMode};

use self::camera::EditorCamera;
use self::colliders::OutlinesInView;
use self::context_menu::ContextMenu;
use self::cutters::CuttersInView;
use self::drawing::{DrawSettings, Drawing};
use self::drop_to_floor::WaitingDrop;
use self::markers::HiddenMarkers;
use self::picture::{Picture, PictureSlot};
use self::plan::Plan;
use self::pointer::Press;
pub use self::prefabs::ViewSetAside;
use self::ruler::Ruler;
use self::saved_view::SavedView;
use self::scene_cache::SceneCache;
use self::snapping::Snapping;
use self::view_transform::ViewTransform;
use crate::state::EditorState;
use crate::theme::color;

/// How the level is shown.
struct Display {
    mode: ViewMode,
    quality: Quality,
    exposure_ev: f64,
    freeze_culling: bool,
    /// When this is off, the viewport shows only what a player would see.
    overlays: bool,
    grid: bool,
    icons: bool,
    /// Whether the colliders of things that are drawn are outlined too.
    all_colliders: bool,
    preview_sun: bool,
    statistics: bool,
}

pub struct Viewport {
    camera: EditorCamera,
    /// The Camera that is looked through while editing.
    looking_through: Option<EntityUuid>,
    /// Kept from the first eject until Stop.
    camera_before_play: Option<EditorCamera>,
    display: Display,
    snapping: Snapping,
    local_axes: bool,
    /// Where the picture was last shown, in points.
    panel: Rect,
    pixels_per_point: f32,
    /// How much of the top of the picture the tools' options cover, in points.
    options_height: f32,
    menu: Option<ContextMenu>,
    press: Option<Press>,
    draw: DrawSettings,
    /// It outlasts the press that began it, while its height is pulled.
    drawing: Option<Drawing>,
    ruler: Option<Ruler>,
    plan: Plan,
    waiting_drop: Option<WaitingDrop>,
    brush_ring: Option<BrushRing>,
    /// Whether a key that flew the camera is still down. Its repeats must not be taken for shortcuts.
    flight_key_down: bool,
    cache: SceneCache,
    outlines: OutlinesInView,
    cutters: CuttersInView,
    hidden_markers: HiddenMarkers,
    saved_view: SavedView,
    picture: Option<Picture>,
    slot: Option<PictureSlot>,
}

impl Default for Viewport {
    fn default() -> Self {
        Self {
            camera: EditorCamera::default(),
            looking_through: None,
            camera_before_play: None,
            display: Display {
                mode: ViewMode::Lit,
                quality: Quality::default(),
                exposure_ev: 0.0,
                freeze_culling: false,
                overlays: true,
                grid: true,
                icons: true,
                all_colliders: false,
                preview_sun: true,
                statistics: false,
            },
            snapping: Snapping::default(),
            local_axes: false,
            panel: Rect::from_min_size(Pos2::ZERO, vec2(960.0, 540.0)),
            pixels_per_point: 1.0,
            options_height: 0.0,
            menu: None,
            press: None,
            draw: DrawSettings::default(),
            drawing: None,
            ruler: None,
            plan: Plan::default(),
            waiting_drop: None,
            brush_ring: None,
            flight_key_down: false,
            cache: SceneCache::default(),
            outlines: OutlinesInView::default(),
            cutters: CuttersInView::default(),
            hidden_markers: HiddenMarkers::default(),
            saved_view: SavedView::default(),
            picture: None,
            slot: None,
        }
    }
}

impl Viewport {
    /// Draws the Viewport tab, with its toolbar, and handles its input.
    pub fn ui(&mut self, ui: &mut Ui, state: &mut EditorState) {
        self.sync(state);
        ui.spacing_mut().item_spacing.y = 0.0;
        let tab = ui.available_rect_before_wrap();
        self.toolbar(ui, state);
        // A toolbar that does not fit widens the `Ui`, but the picture must not reach under the next panel.
        let below_toolbar = ui.available_rect_before_wrap().intersect(tab);

        // Align to whole pixels, so that the picture is never resampled and a click maps to one of its pixels.
        let panel = egui::emath::GuiRounding::round_to_pixels(below_toolbar, ui.pixels_per_point());
        if panel.size().min_elem() < 2.0 {
            return;
        }
        self.panel = panel;
        self.pixels_per_point = ui.pixels_per_point();
        let response = ui.allocate_rect(panel, Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(WidgetType::Other, true, "Level view"));
        let ui = &mut ui.new_child(UiBuilder::new().max_rect(panel));
        ui.set_clip_rect(panel);
        ui.painter().rect_filled(panel, 0, color::FIELD);
        self.slot = Some(PictureSlot::reserve(ui.painter()));

        if state.game_has_pointer() {
            self.press = None;
            self.flight_key_down = false;
        } else {
            self.follow_pointer(ui, state);
            self.navigate(ui, &response, state);
        }
        self.sync(state);
        self.find_outlines(state);
        self.find_cutters(state);
        self.find_sections(state);
        self.find_hidden_markers(state);
        self.follow_ruler(ui, response.hover_pos(), state);
        self.follow_brush(ui, &response, state);
        self.paint_overlays(ui, &response, state);
        isolation_frame::paint(ui, panel, self.options_height, state);
        self.tool_options(ui, state);
        self.handle_drops(ui, &response, state);
        self.context_menu(&response, state);
    }

    /// Creates the renderer on a device. Call it at the start, and again after a device is lost.
    pub fn attach_gpu(&mut self, gpu: &Gpu) -> Result<(), RenderError> {
        self.picture = None;
        self.picture = Some(Picture::new(gpu)?);
        Ok(())
    }

    /// As [`Self::attach_gpu`], for a device that the window does not use. The panels never wait long for it.
    pub(crate) fn attach_background_gpu(&mut self, gpu: &Gpu) -> Result<(), RenderError> {
        self.picture = None;
        self.picture = Some(Picture::new(gpu)?.in_background());
        Ok(())
    }

    /// When to ask [`Self::has_new_picture`] next, while a picture is drawn in the background.
    pub(crate) fn next_poll(&self) -> Option<Duration> {
        self.picture.as_ref()?.is_late.then_some(background::POLL_INTERVAL)
    }

    /// Whether a picture has been finished in the background. It says so once.
    pub(crate) fn has_new_picture(&mut self) -> bool {
        self.picture.as_mut().is_some_and(Picture::has_just_finished)
    }

    pub(crate) fn quality(&self) -> Quality {
        self.display.quality
    }

    pub(crate) fn set_quality(&mut self, quality: Quality) {
        self.display.quality = quality;
    }

    /// Draws the picture that the last `ui` asked for.
    pub fn draw(&mut self, state: &mut EditorState) -> Result<(), RenderError> {
        // Actions run after the panels, and may have changed or replaced the level.
        self.sync(state);
        let frame = self.frame(state);
        let is_dragging = self.press.is_some() || state.in_drag();
        let (Some(picture), Some(slot)) = (&mut self.picture, &self.slot) else { return Ok(()) };
        picture.draw_if_needed(slot.ctx(), frame, is_dragging, &self.cache, state)
    }

    /// Hands the picture to egui. Call it before egui's output is drawn.
    pub(crate) fn show(&mut self, gui: &mut egui_winit_vulkano::Gui) {
        if let (Some(slot), Some(picture)) = (self.slot.take(), &mut self.picture) {
            picture.show(slot, gui);
        }
    }

    /// Writes the view to `Saved/Editor`, before the level is left.
    pub fn save_view(&mut self, state: &EditorState) {
        self.sync(state);
        self.saved_view.save(self.camera_before_play.as_ref().unwrap_or(&self.camera), state);
    }

    /// Takes over a level that has just replaced another, and leaves the camera where it is.
    pub(crate) fn keep_view(&mut self, state: &EditorState) {
        let camera = self.camera_before_play.take().unwrap_or_else(|| self.camera.clone());
        self.sync(state);
        self.camera = camera;
    }

    /// Whether a mouse button or a flight key is down. No shortcut fires meanwhile.
    pub fn is_busy(&self) -> bool {
        self.press.is_some() || self.flight_key_down
    }

    /// How many entities are hidden, descendants included.
    pub(crate) fn hidden_count(&self) -> usize {
        self.cache.hidden.value.len()
    }

    /// The top left corner of the picture.
    pub(crate) fn corner(&self) -> Pos2 {
        self.panel.min
    }

    /// Where a point of the world shows on the screen.
    pub fn screen_position(&self, point: DVec3, state: &EditorState) -> Option<Pos2> {
        self.view(state).project(point)
    }

    /// Brings the viewport up to date with the changes to the level and the selection since the last call.
    pub(crate) fn sync(&mut self, state: &EditorState) {
        self.restore_camera_after_play(state);
        if self.cache.sync(state).world_was_replaced {
            self.camera = self.saved_view.load(self.panel.aspect_ratio().into(), state);
            self.press = None;
            self.drawing = None;
            self.ruler = None;
            self.plan = Plan::default();
            self.display.freeze_culling = false;
            if let Some(picture) = &mut self.picture {
                picture.replace_world();
            }
        }
        self.looking_through =
            self.looking_through.filter(|&uuid| state.shown_level().entity(uuid).and_then(with_camera).is_some());
    }

    /// Whether the grid, icons and triad are drawn.
    fn shows_editor_overlays(&self, state: &EditorState) -> bool {
        self.display.overlays && !self.shows_game(state)
    }

    /// A level with no lights is too dark to edit, so it gets a preview sun. A running game never does.
    /// A prefab's lamps are not there to light the prefab itself, so only a sun of its own counts.
    fn shows_preview_sun(&self, state: &EditorState) -> bool {
        let scene = state.scene();
        let is_lit =
            if scene.is_prefab() { scene.with::<DirectionalLight>().next().is_some() } else { has_lights(scene) };
        self.display.preview_sun && self.display.overlays && !state.is_playing() && !is_lit
    }

    fn view(&self, state: &EditorState) -> ViewTransform {
        match self.viewed_camera(state) {
            Some(viewed) => ViewTransform::through(viewed.pose, &viewed.camera, self.panel),
            None => ViewTransform { eye: self.camera.pose(), lens: self.camera.lens(), rect: self.panel },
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
