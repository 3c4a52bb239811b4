//! The renderer, and the texture that shows its picture in the panel.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use egui::layers::ShapeIdx;
use egui::{Align2, Color32, Context, Order, Painter, Pos2, Rect, Shape, TextStyle, TextureId, pos2};
use egui_winit_vulkano::Gui;
use jarvig_core::internal::asset::Watched;
use jarvig_render::internal::{CachePolicy, Gpu};
use jarvig_render::{Frame, FrameStats, Quality, RenderError, Renderer, ViewMode, Viewpoint};
use vulkano::image::sampler::{Filter, SamplerCreateInfo};
use vulkano::image::view::ImageView;

use super::Viewport;
use super::background::BackgroundPicture;
use super::pacing::{DrawPlan, FramePacer, FrameState};
use super::picking::SurfaceHit;
use super::scene_cache::SceneCache;
use super::view_transform::Lens;
use crate::state::EditorState;
use crate::theme::{color, size};
use crate::widgets::is_typing;

/// The renderer's statistics are up to this many frames old.
const STATS_LAG: u32 = 3;
/// The most pixels that a software device lights at high quality. An edit shows only once the frame before it is done.
const MOST_SOFTWARE_PIXELS: f32 = 640.0 * 400.0;
/// What a frame on a software device is taken to cost, until one has been measured.
const ASSUMED_SOFTWARE_MS: f64 = 300.0;

/// How long the panels wait for a changed picture that is drawn in the background, to keep it in step with the gizmos.
const PATIENCE: Duration = Duration::from_millis(150);

/// A slot reserved under this frame's overlays. The picture is rendered after them and then put here, so it never lags
/// a frame behind a gizmo or a resize.
pub struct PictureSlot {
    painter: Painter,
    shape: ShapeIdx,
}

impl PictureSlot {
    pub fn reserve(painter: &Painter) -> Self {
        Self { painter: painter.clone(), shape: painter.add(Shape::Noop) }
    }

    pub fn ctx(&self) -> &Context {
        self.painter.ctx()
    }
}

/// What was last asked of the renderer.
struct Drawn {
    /// At full size.
    frame: Frame,
    revision: u64,
    level_revision: u64,
    divisor: u32,
    is_settled: bool,
}

pub struct Picture {
    renderer: Renderer,
    texture: Option<(Arc<ImageView>, TextureId)>,
    /// Takes the place of `texture` if the window has another device.
    background: Option<BackgroundPicture>,
    /// Whether the last frame of the panels went ahead without the picture that was being drawn.
    pub is_late: bool,
    drawn: Option<Drawn>,
    project: Option<PathBuf>,
    /// The versions of the outlined and of the hidden entities that were last sent to the renderer.
    outlined_version: Option<u64>,
    hidden_version: Option<u64>,
    pacer: FramePacer,
    /// How many draws in a row have been at full size.
    full_draws_in_a_row: u32,
}

impl Viewport {
    /// `None` until a GPU is attached.
    pub fn renderer(&self) -> Option<&Renderer> {
        Some(&self.picture.as_ref()?.renderer)
    }

    /// Has the renderer read again what has changed on disk.
    pub fn reload_stale_assets(&mut self, state: &mut EditorState) {
        for stale in state.stale_assets.drain(..) {
            let Some(picture) = &mut self.picture else { continue };
            match stale {
                Watched::Model(file) => picture.renderer.reload_model_file(&file),
                Watched::TextureSet(name) => picture.renderer.reload_texture_set(&name),
                Watched::Sky(_) => picture.renderer.reload_models(),
                Watched::Catalog | Watched::Original(_) => {}
            }
            picture.drawn = None;
        }
    }

    /// What the renderer is to draw, at full size.
    pub fn frame(&self, state: &EditorState) -> Frame {
        let viewpoint = match (self.viewed_camera(state), self.cut_view(state).lens) {
            (Some(viewed), _) => Viewpoint::of_camera(viewed.pose, &viewed.camera),
            (None, Lens::Perspective { fov_deg, near_m }) => {
                Viewpoint::perspective(self.camera.pose(), fov_deg, near_m as f32)
            }
            (None, Lens::Orthographic { height_m, near_m, far_m }) => {
                Viewpoint::orthographic(self.camera.pose(), height_m, near_m as f32, far_m as f32)
            }
        };
        // A roof that is cut away still casts its shadow, so a lit plan would be dark indoors.
        let is_unlit_plan = self.cut_m(state).is_some() && self.display.mode == ViewMode::Lit && self.display.overlays;
        let mode = if is_unlit_plan { ViewMode::BaseColor } else { self.display.mode };
        let is_software = self.renderer().is_some_and(|renderer| renderer.gpu().is_software());
        let mut pixels_per_point = self.pixels_per_point;
        if is_software && mode == ViewMode::Lit && self.display.quality != Quality::Low {
            pixels_per_point = pixels_per_point.min((MOST_SOFTWARE_PIXELS / self.panel.area()).sqrt());
        }
        let pixels = (self.panel.size() * pixels_per_point).round();
        let mut frame = Frame::new(viewpoint, [pixels.x as u32, pixels.y as u32]);
        frame.mode = mode;
        frame.quality = self.display.quality;
        frame.draft = is_software;
        frame.overlays.depth_cues = is_unlit_plan;
        frame.exposure_ev = self.display.exposure_ev as f32;
        frame.preview_sun = self.shows_preview_sun(state);
        frame.freeze_cut = self.display.freeze_culling;
        frame.overlays.ground_grid = self.display.grid
            && self.shows_editor_overlays(state)
            && !self.is_brush_active(state)
            && self.cut_m(state).is_none();
        frame.overlays.grid_step_m = self.snapping.metres;
        frame.overlays.terrain_grid =
            self.is_brush_active(state) && self.display.overlays && !state.brush_mode().paints();
        frame.overlays.brush = self.brush_ring;
        frame.overlays.selection_color = [color::SELECTION.r(), color::SELECTION.g(), color::SELECTION.b()];
        frame.overlays.line_width_px = (size::OUTLINE * pixels_per_point).round().max(1.0) as u32;
        frame
    }
}

impl Picture {
    pub fn new(gpu: &Gpu) -> Result<Self, RenderError> {
        let renderer = Renderer::on(gpu.clone())?;
        renderer.prepare_for_editing();
        Ok(Self {
            renderer,
            texture: None,
            background: None,
            is_late: false,
            drawn: None,
            project: None,
            outlined_version: None,
            hidden_version: None,
            pacer: new_pacer(gpu),
            full_draws_in_a_row: 0,
        })
    }

    pub fn in_background(self) -> Self {
        Self { background: Some(BackgroundPicture::default()), ..self }
    }

    /// Whether a frame is being drawn in the background.
    pub fn is_drawing(&self) -> bool {
        self.background.is_some() && self.renderer.is_busy()
    }

    pub fn has_just_finished(&mut self) -> bool {
        !self.is_drawing() && std::mem::take(&mut self.is_late)
    }

    /// Frees the GPU resources of the previous level.
    pub fn replace_world(&mut self) {
        self.background = self.background.take().map(|_| BackgroundPicture::default());
        self.renderer.replace_world();
        self.drawn = None;
        self.outlined_version = None;
        self.hidden_version = None;
        self.full_draws_in_a_row = 0;
    }

    pub fn reload_models(&mut self) {
        self.renderer.reload_models();
        self.drawn = None;
    }

    pub fn recapture_probes(&mut self) {
        self.renderer.recapture_probes();
        self.drawn = None;
    }

    /// The renderer's statistics, the size of the last picture, and the name of the device.
    pub fn stats(&self) -> Option<(FrameStats, [u32; 2], &str)> {
        let drawn = self.drawn.as_ref()?;
        Some((self.renderer.stats(), reduced(&drawn.frame, drawn.divisor).size, self.renderer.device_name()))
    }

    /// Renders if the picture has changed or can still improve, as the pacer decides.
    pub fn draw_if_needed(
        &mut self,
        ctx: &Context,
        frame: Frame,
        is_dragging: bool,
        cache: &SceneCache,
        state: &mut EditorState,
    ) -> Result<(), RenderError> {
        let time_s = ctx.input(|input| input.time);
        let has_input = ctx.input(|input| !input.events.is_empty());
        if !self.collect(ctx, Duration::ZERO)? {
            if has_input {
                self.pacer.note_input(time_s);
            }
            return Ok(());
        }
        let expects_input = is_typing(ctx) || is_menu_open(ctx) || ctx.input(|input| input.pointer.any_down());
        if self.drawn.as_ref().is_some_and(|drawn| drawn.frame.quality != frame.quality) {
            self.pacer = new_pacer(self.renderer.gpu());
            self.full_draws_in_a_row = 0;
        }
        let has_changed = !self.shows_level(&frame, cache);
        let has_new_overlays = !self.shows(&frame, cache);
        let has_view_moved = self.drawn.as_ref().is_some_and(|drawn| drawn.frame.viewpoint != frame.viewpoint);
        let is_settling = self.drawn.as_ref().is_some_and(|drawn| !drawn.is_settled);
        let now = FrameState {
            time_s,
            has_changed,
            has_new_overlays,
            has_view_moved,
            is_dragging,
            has_input,
            expects_input,
            is_settling,
        };
        match self.pacer.plan(now) {
            DrawPlan::Draw { divisor } => {
                self.draw(frame, divisor, false, cache, state)?;
                self.repaint_when_drawn(ctx, if has_changed { PATIENCE } else { Duration::ZERO })?;
            }
            DrawPlan::Overlays => {
                self.draw(frame, self.pacer.divisor(), true, cache, state)?;
                self.repaint_when_drawn(ctx, PATIENCE)?;
            }
            DrawPlan::Wait(time) => ctx.request_repaint_after(time),
            DrawPlan::Idle => {}
        }
        Ok(())
    }

    /// Takes the picture from the background. Returns false if it is still being drawn after `patience`.
    fn collect(&mut self, ctx: &Context, patience: Duration) -> Result<bool, RenderError> {
        let Some(background) = &mut self.background else { return Ok(true) };
        background.collect(ctx, &mut self.renderer, patience)?;
        self.is_late = background.is_awaited;
        Ok(!self.is_late)
    }

    fn repaint_when_drawn(&mut self, ctx: &Context, patience: Duration) -> Result<(), RenderError> {
        if self.collect(ctx, patience)? {
            ctx.request_repaint();
        }
        Ok(())
    }

    /// Puts the newest picture on the canvas.
    pub fn show(&mut self, PictureSlot { painter, shape }: PictureSlot, gui: &mut Gui) {
        let texture = match &self.background {
            Some(background) => background.texture(),
            None => self.register(gui),
        };
        if let Some(texture) = texture {
            let whole = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
            painter.set(shape, Shape::image(texture, painter.clip_rect(), whole, Color32::WHITE));
        } else if self.is_late {
            let (middle, font) = (painter.clip_rect().center(), TextStyle::Body.resolve(&painter.ctx().style()));
            painter.text(middle, Align2::CENTER_CENTER, "Drawing the first picture…", font, color::TEXT_WEAK);
        }
    }

    /// The surface at `uv`, which runs from 0 to 1 across the picture's width and height.
    pub fn pick(
        &mut self,
        uv: egui::Vec2,
        frame: Frame,
        cache: &SceneCache,
        state: &mut EditorState,
    ) -> Result<Option<SurfaceHit>, RenderError> {
        let divisor = self.pacer.divisor();
        let [width, height] = reduced(&frame, divisor).size;
        if !self.shows_level(&frame, cache) {
            self.draw(frame, divisor, false, cache, state)?;
        }
        let pixel = [(uv.x * width as f32) as u32, (uv.y * height as f32) as u32];
        let picked = self.renderer.pick(&state.extract(), pixel)?;
        Ok(picked.map(|it| SurfaceHit {
            entity: state.entity_drawn_as(it.entity),
            position: it.position,
            normal: it.normal.as_dvec3(),
        }))
    }

    fn shows(&self, frame: &Frame, cache: &SceneCache) -> bool {
        self.drawn.as_ref().is_some_and(|drawn| drawn.revision == cache.revision && drawn.frame == *frame)
    }

    /// As [`Self::shows`], whatever the overlays.
    fn shows_level(&self, frame: &Frame, cache: &SceneCache) -> bool {
        self.drawn.as_ref().is_some_and(|drawn| {
            let mut frame = frame.clone();
            frame.overlays.clone_from(&drawn.frame.overlays);
            drawn.level_revision == cache.level_revision && drawn.frame == frame
        })
    }

    fn draw(
        &mut self,
        frame: Frame,
        divisor: u32,
        is_for_overlays: bool,
        cache: &SceneCache,
        state: &mut EditorState,
    ) -> Result<(), RenderError> {
        let project = state.project().map(|project| project.path().to_owned());
        if self.project != project {
            self.renderer.set_project(state.project(), CachePolicy::Fill);
            self.project = project;
        }
        let SceneCache { outlined, hidden, revision, level_revision, .. } = cache;
        if self.outlined_version != Some(outlined.version) {
            self.outlined_version = Some(outlined.version);
            self.renderer.set_selection(&outlined.value);
        }
        if self.hidden_version != Some(hidden.version) {
            self.hidden_version = Some(hidden.version);
            self.renderer.set_hidden(&Vec::from_iter(hidden.value.iter().copied()));
        }

        let mut asked = reduced(&frame, divisor);
        asked.hold = is_for_overlays;
        let status = self.renderer.render(&state.extract(), &asked);
        if let Some(background) = &mut self.background {
            background.is_awaited = status.is_ok();
        }
        // A frame that failed is tried again only once something has changed.
        let is_settled = match &status {
            Ok(status) => status.settled,
            Err(_) => true,
        };
        self.drawn = Some(Drawn { frame, revision: *revision, level_revision: *level_revision, divisor, is_settled });
        if !is_for_overlays {
            self.measure(divisor);
        }
        status.map(drop)
    }

    fn measure(&mut self, divisor: u32) {
        self.full_draws_in_a_row = if divisor == 1 { self.full_draws_in_a_row + 1 } else { 0 };
        if self.full_draws_in_a_row >= STATS_LAG {
            self.pacer.measure(self.renderer.stats().gpu_ms);
        }
    }

    /// Registers the renderer's output image with egui, unless that image is registered already.
    fn register(&mut self, gui: &mut Gui) -> Option<TextureId> {
        let view = self.renderer.output_view()?;
        if let Some((_, stale)) = self.texture.take_if(|(known, _)| !Arc::ptr_eq(known, &view)) {
            gui.unregister_user_image(stale);
        }
        let smooth = SamplerCreateInfo { mag_filter: Filter::Linear, min_filter: Filter::Linear, ..Default::default() };
        let (_, id) = self.texture.get_or_insert_with(|| (view.clone(), gui.register_user_image_view(view, smooth)));
        Some(*id)
    }
}

fn new_pacer(gpu: &Gpu) -> FramePacer {
    FramePacer::new(if gpu.is_software() { ASSUMED_SOFTWARE_MS } else { 0.0 })
}

/// Menus, pickers and the command palette all lie in front of the panels.
fn is_menu_open(ctx: &Context) -> bool {
    ctx.memory(|memory| memory.areas().visible_layer_ids().iter().any(|layer| layer.order == Order::Foreground))
}

/// The frame at a lower resolution.
fn reduced(frame: &Frame, divisor: u32) -> Frame {
    debug_assert!(divisor >= 1);
    let mut reduced = frame.clone();
    reduced.size = frame.size.map(|pixels| pixels.div_ceil(divisor));
    reduced.overlays.line_width_px = frame.overlays.line_width_px.div_ceil(divisor);
    reduced
}
