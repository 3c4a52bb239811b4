//! The methods of the renderer that only the editor, `jarvig-render` and tests use.

use std::path::Path;
use std::sync::Arc;

use jarvig_core::internal::residency::{ResourceClass, WorldResources};
use jarvig_core::{EntityUuid, Project, RenderSceneSnapshot};
use vulkano::image::view::ImageView;

use super::draw::Purpose;
use super::{CachePolicy, FrameStatus, Renderer};
use crate::error::Result;
use crate::frame::Frame;
use crate::gpu::Gpu;
use crate::tuning::Tuning;
use crate::visibility::Rasteriser;

#[doc(hidden)]
impl Renderer {
    /// Sets whether the renderer may write this project's mesh cache. It never writes another project's.
    pub fn set_project(&mut self, project: Option<&Project>, cache: CachePolicy) {
        self.assets.set_cache_policy(project, cache);
    }

    /// Reads the project's models and textures again. The selection and the hidden list are kept.
    pub fn reload_models(&mut self) {
        self.assets.forget_models();
        self.restart_world();
    }

    /// Reads the models in this file again, with their images. Each is drawn as it was until the new one is ready.
    pub fn reload_model_file(&mut self, file: &Path) {
        self.assets.forget_file(file);
    }

    /// Reads a texture set's folder and images again.
    pub fn reload_texture_set(&mut self, name: &str) {
        // If it has gained or lost holes or a glow, every instance that uses it is drawn another way.
        if self.residency.resources_mut().is_some_and(|world| world.lighting.materials.reload_set(name)) {
            self.restart_world();
        }
    }

    /// Starts to compile what selecting and picking need, so that the first click does not wait for it.
    pub fn prepare_for_editing(&self) {
        crate::overlay::prepare(&self.gpu);
    }

    /// Outlines exactly these entities, from the next frame until the world ends.
    pub fn set_selection(&mut self, entities: &[EntityUuid]) {
        self.requests.selection = Some(entities.to_vec());
    }

    /// Leaves out exactly these entities, and their shadows, from the next frame until the world ends.
    pub fn set_hidden(&mut self, entities: &[EntityUuid]) {
        self.requests.hidden = Some(entities.to_vec());
    }

    /// The last frame, as an sRGB view for a window to sample. A new size gives a new view.
    pub fn output_view(&self) -> Option<Arc<ImageView>> {
        self.output.as_ref().map(|output| output.decoded.view().clone())
    }

    /// As [`Self::render`], but it waits for meshes rather than show placeholders.
    pub fn render_complete(&mut self, snapshot: &RenderSceneSnapshot, frame: &Frame) -> Result<FrameStatus> {
        self.draw(snapshot, frame, Purpose::Complete)
    }

    /// Waits until at most `unfinished` frames are in flight.
    pub fn wait_for_frames(&mut self, unfinished: usize) -> Result<()> {
        self.in_flight.wait(unfinished)
    }

    /// Whether the device is still at the last frame.
    pub fn is_busy(&self) -> bool {
        self.in_flight.is_busy()
    }

    /// The rasteriser that the current world is drawn with now.
    pub fn rasteriser(&self) -> Option<Rasteriser> {
        self.residency.resources().map(|world| world.visibility.rasteriser())
    }

    pub fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    /// Every message of the validation layer, if it is on. Each message is a bug in the renderer.
    pub fn validation_messages(&self) -> Vec<String> {
        self.gpu.validation_messages()
    }

    /// A change to `mesh_timeout` or `submission_ms` applies from the next frame, and any other from the next world.
    pub fn tuning_mut(&mut self) -> &mut Tuning {
        &mut self.tuning
    }

    /// Whether a task is building terrain relief for the current world.
    pub fn request_in_flight(&self) -> bool {
        self.residency.request_in_flight()
    }

    /// How many results of relief tasks were dropped because their world had ended.
    pub fn late_results(&self) -> u64 {
        self.late_results
    }

    /// How many resources of a class the current world has.
    pub fn resource_count(&self, class: ResourceClass) -> usize {
        self.residency.resources().map_or(0, |world| world.count(class))
    }
}
