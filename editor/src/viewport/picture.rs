//! The renderer, and the texture that shows its picture in the panel.

use std::path::PathBuf;
use std::sync::Arc;

use egui::layers::ShapeIdx;
use egui::{Color32, Context, Painter, Pos2, Rect, Shape, TextureId, pos2};
use egui_winit_vulkano::Gui;
use jarvig_render::internal::{CachePolicy, Gpu};
use jarvig_render::{Frame, FrameStats, RenderError, Renderer, Viewpoint};
use vulkano::image::sampler::{Filter, SamplerCreateInfo};
use vulkano::image::view::ImageView;

use super::Viewport;
use super::derived::Derived;
use super::pace::{Moment, Pace, Plan};
use super::picking::Surface;
use super::sight::Lens;
use crate::state::EditorState;
use crate::theme::{color, size};

/// The renderer's figures are those of a frame up to this many draws ago.
const STATS_LAG: u32 = 3;

/// A place under this frame's overlays. The picture is drawn after them, so it never lags behind a gizmo or a resize.
pub struct Canvas {
    painter: Painter,
    shape: ShapeIdx,
}

impl Canvas {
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
    divisor: u32,
    is_settled: bool,
}

pub struct Picture {
    renderer: Renderer,
    texture: Option<(Arc<ImageView>, TextureId)>,
    drawn: Option<Drawn>,
    project: Option<PathBuf>,
    /// The versions of the outlined and of the hidden entities that the renderer has.
    told: [Option<u64>; 2],
    pace: Pace,
    full_draws_running: u32,
}

impl Viewport {
    /// What the renderer is to draw, at full size.
    pub fn frame(&self, state: &EditorState) -> Frame {
        let viewpoint = match (self.viewer(state), self.camera.lens()) {
            (Some((entity, camera)), _) => Viewpoint::of_camera(entity.pose(), camera),
            (None, Lens::Perspective { fov_deg, near_m }) => {
                Viewpoint::perspective(self.camera.pose(), fov_deg, near_m as f32)
            }
            (None, Lens::Orthographic { height_m, near_m, far_m }) => {
                Viewpoint::orthographic(self.camera.pose(), height_m, near_m as f32, far_m as f32)
            }
        };
        let pixels = (self.panel.size() * self.pixels_per_point).round();
        let mut frame = Frame::new(viewpoint, [pixels.x as u32, pixels.y as u32]);
        frame.mode = self.display.mode;
        frame.exposure_ev = self.display.exposure_ev as f32;
        frame.preview_sun = self.shows_preview_sun(state);
        frame.freeze_cut = self.display.frozen_cut;
        frame.overlays.ground_grid = self.display.grid && self.shows_aids(state) && !self.holds_brush(state);
        frame.overlays.terrain_grid = self.holds_brush(state) && self.display.overlays;
        frame.overlays.brush = self.brush_ring;
        frame.overlays.selection_color = [color::SELECTION.r(), color::SELECTION.g(), color::SELECTION.b()];
        frame.overlays.line_width_px = (size::OUTLINE * self.pixels_per_point).round() as u32;
        frame
    }
}

impl Picture {
    pub fn new(gpu: &Gpu) -> Result<Self, RenderError> {
        let (texture, drawn, project, told, pace, full_draws_running) = Default::default();
        let renderer = Renderer::on(gpu.clone())?;
        renderer.prepare_for_editing();
        Ok(Self { renderer, texture, drawn, project, told, pace, full_draws_running })
    }

    /// Releases all that the last level had on the device.
    pub fn replace_world(&mut self) {
        self.renderer.replace_world();
        (self.drawn, self.told, self.full_draws_running) = Default::default();
    }

    pub fn reload_models(&mut self) {
        self.renderer.reload_models();
        self.drawn = None;
    }

    pub fn recapture_probes(&mut self) {
        self.renderer.recapture_probes();
        self.drawn = None;
    }

    /// With the size of the last picture, and the name of the device.
    pub fn stats(&self) -> Option<(FrameStats, [u32; 2], &str)> {
        let drawn = self.drawn.as_ref()?;
        Some((self.renderer.stats(), reduced(&drawn.frame, drawn.divisor).size, self.renderer.device_name()))
    }

    /// Draws if there is reason to.
    pub fn keep_up(
        &mut self,
        ctx: &Context,
        frame: Frame,
        is_dragging: bool,
        derived: &Derived,
        state: &mut EditorState,
    ) -> Result<(), RenderError> {
        let (time_s, has_input) = ctx.input(|input| (input.time, !input.events.is_empty()));
        let has_changed = !self.shows(&frame, derived);
        let is_settling = self.drawn.as_ref().is_some_and(|drawn| !drawn.is_settled);
        match self.pace.plan(Moment { time_s, has_changed, is_dragging, has_input, is_settling }) {
            Plan::Draw { divisor } => {
                self.draw(frame, divisor, derived, state)?;
                ctx.request_repaint();
            }
            Plan::Wait(time) => ctx.request_repaint_after(time),
            Plan::Rest => {}
        }
        Ok(())
    }

    /// Puts the newest picture on the canvas.
    pub fn show(&mut self, Canvas { painter, shape }: Canvas, gui: &mut Gui) {
        if let Some(texture) = self.register(gui) {
            let whole = Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0));
            painter.set(shape, Shape::image(texture, painter.clip_rect(), whole, Color32::WHITE));
        }
    }

    /// What shows at this part of the picture's width and height.
    pub fn pick(
        &mut self,
        part: egui::Vec2,
        frame: Frame,
        derived: &Derived,
        state: &mut EditorState,
    ) -> Result<Option<Surface>, RenderError> {
        let divisor = self.pace.divisor();
        let [width, height] = reduced(&frame, divisor).size;
        if !self.shows(&frame, derived) {
            self.draw(frame, divisor, derived, state)?;
        }
        let pixel = [(part.x * width as f32) as u32, (part.y * height as f32) as u32];
        let picked = self.renderer.pick(&state.extract(), pixel)?;
        Ok(picked.map(|it| Surface { entity: Some(it.entity), position: it.position, normal: it.normal.as_dvec3() }))
    }

    fn shows(&self, frame: &Frame, derived: &Derived) -> bool {
        self.drawn.as_ref().is_some_and(|drawn| drawn.revision == derived.revision && drawn.frame == *frame)
    }

    fn draw(
        &mut self,
        frame: Frame,
        divisor: u32,
        derived: &Derived,
        state: &mut EditorState,
    ) -> Result<(), RenderError> {
        let project = state.project().map(|project| project.path().to_owned());
        if self.project != project {
            self.renderer.set_project(state.project(), CachePolicy::Fill);
            self.project = project;
        }
        let Derived { outlined, hidden, revision, .. } = derived;
        if self.told[0].replace(outlined.version) != Some(outlined.version) {
            self.renderer.set_selection(&outlined.value);
        }
        if self.told[1].replace(hidden.version) != Some(hidden.version) {
            self.renderer.set_hidden(&Vec::from_iter(hidden.value.iter().copied()));
        }

        let status = self.renderer.render(&state.extract(), &reduced(&frame, divisor));
        // A frame that failed is tried again only once something has changed.
        let is_settled = !status.as_ref().is_ok_and(|status| !status.settled);
        self.drawn = Some(Drawn { frame, revision: *revision, divisor, is_settled });
        self.full_draws_running = if divisor == 1 { self.full_draws_running + 1 } else { 0 };
        if self.full_draws_running >= STATS_LAG {
            self.pace.measure(self.renderer.stats().gpu_ms);
        }
        status.map(drop)
    }

    fn register(&mut self, gui: &mut Gui) -> Option<TextureId> {
        let view = self.renderer.output_view()?;
        if let Some((_, stale)) = self.texture.take_if(|(known, _)| !Arc::ptr_eq(known, &view)) {
            gui.unregister_user_image(stale);
        }
        let smooth = SamplerCreateInfo { mag_filter: Filter::Linear, min_filter: Filter::Linear, ..Default::default() };
        Some(self.texture.get_or_insert_with(|| (view.clone(), gui.register_user_image_view(view, smooth))).1)
    }
}

fn reduced(frame: &Frame, divisor: u32) -> Frame {
    let mut reduced = frame.clone();
    reduced.size = frame.size.map(|pixels| pixels.div_ceil(divisor));
    reduced.overlays.line_width_px = frame.overlays.line_width_px.div_ceil(divisor);
    reduced
}
