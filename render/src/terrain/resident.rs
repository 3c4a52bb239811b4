//! One terrain on the GPU, kept up to date with its component and the viewer.

use jarvig_core::component::Terrain;
use jarvig_core::internal::snapshot::Placed;
use jarvig_core::internal::terrain::Grid;

use super::capped_lod::CappedLodSelector;
use super::chunks::{ChunkLayout, ChunkSpec, MetricsCache, Relief, Viewer};
use super::relief_task::{BuiltChunk, ReliefRequest, Revision};
use super::surface::TerrainSurface;
use super::tree::{Backlog, Chunk, TreeWalk};
use super::uploader::TerrainPlacement;
use super::{UploadBudget, UploadContext};
use crate::error::Result;

/// Relief is not requested until a terrain has gone unedited for this many frames. During a brush stroke it would be
/// out of date before it arrived.
const RELIEF_DELAY_FRAMES: u32 = 4;

pub(super) struct ResidentTerrain {
    terrain: Terrain,
    pub revision: Revision,
    placement: TerrainPlacement,
    surface: TerrainSurface,
    metrics_cache: MetricsCache,
    root: Chunk,
    is_new: bool,
    /// The viewer of the last walk. It is `None` if the terrain or its chunks have changed since.
    walked_for: Option<Viewer>,
    /// What that walk left to do.
    backlog: Backlog,
    relief_delay: u32,
    /// The revision whose relief could not be built. Asking for it again would fail again, in every frame.
    relief_failed_at: Option<Revision>,
}

impl ResidentTerrain {
    pub fn new(context: &mut UploadContext, placed: &Placed<Terrain>) -> Result<Self> {
        let surface = TerrainSurface::new(context, placed.value)?;
        let material = surface.material;
        let placement = TerrainPlacement { slot: placed.slot, pose: placed.pose, scale: placed.scale, material };
        let terrain = placed.value.clone();
        let mut metrics_cache = MetricsCache::default();
        let root = TreeWalk::new(&terrain, &mut metrics_cache, context.uploader(placement)).root()?;
        Ok(Self {
            terrain,
            revision: Revision::fresh(placed.slot),
            placement,
            surface,
            metrics_cache,
            root,
            is_new: true,
            walked_for: None,
            backlog: Backlog::default(),
            relief_delay: 0,
            relief_failed_at: None,
        })
    }

    pub fn remove(self, context: &mut UploadContext) {
        self.root.remove(&mut context.uploader(self.placement));
        self.surface.remove(context);
    }

    /// Applies any edits to the component or to its entity's transform.
    pub fn sync(&mut self, context: &mut UploadContext, placed: &Placed<Terrain>) -> Result<()> {
        let new = placed.value;
        let mut placement = TerrainPlacement { pose: placed.pose, scale: placed.scale, ..self.placement };
        if *new == self.terrain && placement == self.placement {
            return Ok(());
        }
        let old = std::mem::replace(&mut self.terrain, new.clone());
        self.walked_for = None;
        self.surface.sync(context, &old, new)?;
        placement.material = self.surface.material;
        if self.placement != placement {
            self.placement = placement;
            self.root.update_placement(&mut context.uploader(placement));
        }

        let same_layout = ChunkLayout::of(new) == ChunkLayout::of(&old);
        let changed = if same_layout { Grid::of(new).differences(&Grid::of(&old)) } else { None };
        if !same_layout {
            self.metrics_cache = MetricsCache::default();
        } else if let Some(changed) = changed {
            self.metrics_cache.invalidate(ChunkLayout::of(new), changed);
        }
        let style = |it: &Terrain| (it.spacing_m, it.debug, it.einstein_debug_colors, Relief::of(it));
        let starts_over = !same_layout || style(new) != style(&old);
        let mut walk = TreeWalk::new(new, &mut self.metrics_cache, context.uploader(placement));
        if starts_over {
            let old_root = std::mem::replace(&mut self.root, walk.root()?);
            old_root.remove(&mut walk.uploader);
        } else if let Some(changed) = changed {
            walk.mark_dirty(&mut self.root, changed);
        } else {
            return Ok(());
        }
        self.revision = Revision::fresh(placement.slot);
        self.relief_delay = RELIEF_DELAY_FRAMES;
        self.is_new |= starts_over;
        Ok(())
    }

    pub fn deliver(&mut self, context: &mut UploadContext, built: &BuiltChunk) -> Result<()> {
        self.walked_for = None;
        let mut walk = TreeWalk::new(&self.terrain, &mut self.metrics_cache, context.uploader(self.placement));
        walk.deliver(&mut self.root, built.spec, &built.mesh)
    }

    /// Splits and merges chunks for the viewer, as far as the budget allows. The first walk over a new tree has no
    /// budget, so that a terrain never appears half built.
    pub fn refine(&mut self, context: &mut UploadContext, viewer: Viewer, budget: UploadBudget) -> Result<()> {
        self.surface.catch_up(context, &self.terrain, budget);
        self.relief_delay = if budget == UploadBudget::Unlimited { 0 } else { self.relief_delay.saturating_sub(1) };
        if self.walked_for == Some(viewer) && !self.backlog.over_budget {
            return Ok(());
        }
        let budget = if self.is_new { UploadBudget::Unlimited } else { budget };
        self.is_new = false;
        self.backlog = Backlog { vertices_left: budget.vertices(), ..Backlog::default() };
        self.walked_for = Some(viewer);
        let selector = CappedLodSelector::new(&self.terrain, self.placement.pose, self.placement.scale, viewer);
        let mut walk = TreeWalk::new(&self.terrain, &mut self.metrics_cache, context.uploader(self.placement));
        walk.refine(&mut self.root, &selector, &mut self.backlog)
    }

    pub fn abandon_relief(&mut self, revision: Revision) {
        self.relief_failed_at = Some(revision);
    }

    fn wants_relief(&self) -> bool {
        !self.backlog.relief.is_empty() && self.relief_failed_at != Some(self.revision)
    }

    pub fn is_settled(&self) -> bool {
        !self.backlog.over_budget && !self.wants_relief() && self.surface.is_settled()
    }

    /// The chunks of relief with the highest priority that are not `built` yet, up to about this many vertices.
    pub fn request(&self, vertices: usize, built: impl Fn(&ChunkSpec) -> bool) -> Option<ReliefRequest> {
        if self.relief_delay > 0 || !self.wants_relief() {
            return None;
        }
        let mut wanted: Vec<_> = self.backlog.relief.iter().filter(|(_, spec)| !built(spec)).collect();
        // The sort is stable, so the quarters of a chunk, which can only be shown together, stay together.
        wanted.sort_by(|(a, _), (b, _)| b.total_cmp(a));
        let count = vertices.div_ceil(ChunkLayout::of(&self.terrain).chunk_vertices());
        let specs: Vec<_> = wanted.into_iter().take(count).map(|&(_, spec)| spec).collect();
        (!specs.is_empty()).then(|| ReliefRequest { revision: self.revision, terrain: self.terrain.clone(), specs })
    }

    /// Counts the resident chunks that have relief, or those that have none.
    pub fn chunks(&self, with_relief: bool) -> usize {
        self.root.count(with_relief)
    }
}
