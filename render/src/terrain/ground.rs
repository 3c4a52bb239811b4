//! One terrain on the GPU, following its component and the viewer.

use jarvig_core::component::{Material, Terrain};
use jarvig_core::internal::snapshot::Placed;
use jarvig_core::internal::terrain::Grid;

use super::chunks::{ChunkLayout, ChunkOrder, Measures, Relief, Viewer};
use super::relief_task::{BuiltChunk, Edition, Request};
use super::rules::Rules;
use super::stage::Setting;
use super::tree::{Backlog, Chunk, Walk};
use super::{Pace, Uploader};
use crate::error::Result;

/// Relief is not asked for until a terrain has been left alone for this many frames. Under a brush it would be out of
/// date before it came.
const CALM_FRAMES: u32 = 4;

pub(super) struct Ground {
    terrain: Terrain,
    pub edition: Edition,
    setting: Setting,
    measures: Measures,
    root: Chunk,
    is_new: bool,
    /// The viewer that the last walk was for, unless something has happened since.
    walked_for: Option<Viewer>,
    /// What that walk left to do.
    backlog: Backlog,
    frames_until_calm: u32,
    /// The revision whose relief could not be built. Asking for it again would fail again, in every frame.
    relief_failed_at: Option<Edition>,
}

impl Ground {
    pub fn new(uploader: &mut Uploader, placed: &Placed<Terrain>) -> Result<Self> {
        let material = uploader.materials.acquire(&material_of(placed.value), None);
        let setting = Setting { slot: placed.slot, pose: placed.pose, scale: placed.scale, material };
        let (terrain, mut measures) = (placed.value.clone(), Measures::default());
        let root = Walk::new(&terrain, &mut measures, uploader.stage(setting)).root()?;
        let (edition, backlog) = (Edition::fresh(placed.slot), Backlog::default());
        Ok(Self {
            terrain,
            edition,
            setting,
            measures,
            root,
            is_new: true,
            walked_for: None,
            backlog,
            frames_until_calm: 0,
            relief_failed_at: None,
        })
    }

    pub fn remove(self, uploader: &mut Uploader) {
        self.root.remove(&mut uploader.stage(self.setting));
        uploader.materials.release(self.setting.material.index);
    }

    /// Takes over what was edited.
    pub fn follow(&mut self, uploader: &mut Uploader, placed: &Placed<Terrain>) -> Result<()> {
        let (new, mut setting) = (placed.value, Setting { pose: placed.pose, scale: placed.scale, ..self.setting });
        if *new == self.terrain && setting == self.setting {
            return Ok(());
        }
        let old = std::mem::replace(&mut self.terrain, new.clone());
        self.walked_for = None;
        if material_of(new) != material_of(&old) {
            setting.material = uploader.materials.acquire(&material_of(new), None);
            uploader.materials.release(self.setting.material.index);
        }
        if std::mem::replace(&mut self.setting, setting) != setting {
            self.root.place_again(&mut uploader.stage(setting));
        }

        let same_layout = ChunkLayout::of(new) == ChunkLayout::of(&old);
        let changed = same_layout.then(|| Grid::of(new).differences(&Grid::of(&old))).flatten();
        match changed {
            Some(changed) => self.measures.forget(ChunkLayout::of(new), changed),
            None if !same_layout => self.measures = Measures::default(),
            None => {}
        }
        let style = |it: &Terrain| (it.spacing_m, it.debug, it.einstein_debug_colors, Relief::of(it));
        let starts_over = !same_layout || style(new) != style(&old);
        let mut walk = Walk::new(new, &mut self.measures, uploader.stage(setting));
        match changed {
            _ if starts_over => std::mem::replace(&mut self.root, walk.root()?).remove(&mut walk.stage),
            Some(changed) => walk.spoil(&mut self.root, changed),
            None => return Ok(()),
        }
        (self.edition, self.frames_until_calm) = (Edition::fresh(setting.slot), CALM_FRAMES);
        self.is_new |= starts_over;
        Ok(())
    }

    pub fn deliver(&mut self, uploader: &mut Uploader, built: &BuiltChunk) -> Result<()> {
        self.walked_for = None;
        Walk::new(&self.terrain, &mut self.measures, uploader.stage(self.setting)).deliver(
            &mut self.root,
            built.order,
            &built.mesh,
        )
    }

    /// Shows the detail that the viewer needs, as far as the pace allows. A terrain is never shown half built, so the
    /// first pass over a new tree has no budget.
    pub fn refine(&mut self, uploader: &mut Uploader, viewer: Viewer, pace: Pace) -> Result<()> {
        self.frames_until_calm = if pace == Pace::Complete { 0 } else { self.frames_until_calm.saturating_sub(1) };
        if self.walked_for == Some(viewer) && !self.backlog.starved {
            return Ok(());
        }
        let pace = if std::mem::take(&mut self.is_new) { Pace::Complete } else { pace };
        self.backlog = Backlog { budget: pace.vertices(), ..Backlog::default() };
        self.walked_for = Some(viewer);
        let detail = Rules::new(&self.terrain, self.setting.pose, self.setting.scale, viewer);
        Walk::new(&self.terrain, &mut self.measures, uploader.stage(self.setting)).refine(
            &mut self.root,
            &detail,
            &mut self.backlog,
        )
    }

    pub fn abandon_relief(&mut self, edition: Edition) {
        self.relief_failed_at = Some(edition);
    }

    fn wants_relief(&self) -> bool {
        !self.backlog.relief.is_empty() && self.relief_failed_at != Some(self.edition)
    }

    pub fn is_settled(&self) -> bool {
        !self.backlog.starved && !self.wants_relief()
    }

    /// The most urgent chunks of relief that are not `built` yet, up to about this many vertices.
    pub fn request(&self, vertices: usize, built: impl Fn(&ChunkOrder) -> bool) -> Option<Request> {
        if self.frames_until_calm > 0 || !self.wants_relief() {
            return None;
        }
        let mut wanted: Vec<_> = self.backlog.relief.iter().filter(|(_, order)| !built(order)).collect();
        // The sort is stable, so the quarters of a chunk, which can only be shown together, stay together.
        wanted.sort_by(|a, b| b.0.total_cmp(&a.0));
        let count = vertices.div_ceil(ChunkLayout::of(&self.terrain).chunk_vertices());
        let orders: Vec<_> = wanted.into_iter().take(count).map(|&(_, order)| order).collect();
        (!orders.is_empty()).then(|| Request { edition: self.edition, terrain: self.terrain.clone(), orders })
    }

    /// How many chunks are resident that have relief, or that have none.
    pub fn chunks(&self, with_relief: bool) -> usize {
        self.root.count(with_relief)
    }
}

fn material_of(terrain: &Terrain) -> Material {
    let mut material = Material::default();
    // The format accepts any name, and only some are materials.
    if Material::BUILTIN_NAMES.contains(&terrain.material.as_str()) {
        material.name.clone_from(&terrain.material);
    }
    if !terrain.debug {
        material.base_color = terrain.base_color;
    }
    (material.metallic, material.roughness) = (terrain.metallic, terrain.roughness);
    material
}
