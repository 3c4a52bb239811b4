//! The resident part of one terrain's quadtree.
//!
//! A chunk stays resident under its children, and they are drawn in its place only when all of them are resident. So
//! the terrain has no holes however far behind the uploads are, and returning to a coarser LOD costs nothing.

use jarvig_core::component::Terrain;
use jarvig_core::internal::geometry::MeshletMesh;
use jarvig_core::internal::terrain::{Grid, SampleRect};

use super::capped_lod::CappedLodSelector;
use super::chunks::{ChunkKey, ChunkLayout, ChunkMetrics, ChunkSpec, MetricsCache, chunk_mesh};
use super::uploader::{ChunkUploader, GpuChunk};
use crate::error::Result;

const QUARTERS: usize = 4;

pub(super) struct Chunk {
    key: ChunkKey,
    metrics: ChunkMetrics,
    /// How much relief its mesh carries.
    relief: f32,
    resident: GpuChunk,
    /// Whether the ground was edited since its mesh was built.
    dirty: bool,
    /// The children that are resident so far.
    children: Vec<Chunk>,
}

/// One pass over a terrain's chunks.
pub(super) struct TreeWalk<'a, 'b> {
    terrain: &'a Terrain,
    layout: ChunkLayout,
    metrics_cache: &'a mut MetricsCache,
    pub uploader: ChunkUploader<'b>,
}

/// The work that a walk could not finish.
#[derive(Default)]
pub(super) struct Backlog {
    /// How many more vertices of chunks without relief may be built in this frame.
    pub vertices_left: usize,
    /// Whether the budget ran out.
    pub over_budget: bool,
    /// Chunks to build in the background. The priority of each is the size in pixels of the quads that it replaces.
    pub relief: Vec<(f64, ChunkSpec)>,
}

impl Chunk {
    /// Counts the chunks of this subtree that have relief, or those that have none.
    pub fn count(&self, with_relief: bool) -> usize {
        let below: usize = self.children.iter().map(|child| child.count(with_relief)).sum();
        below + usize::from((self.relief > 0.0) == with_relief)
    }

    fn remove_children(&mut self, uploader: &mut ChunkUploader) {
        for child in self.children.drain(..) {
            child.remove(uploader);
        }
    }

    pub fn remove(mut self, uploader: &mut ChunkUploader) {
        self.remove_children(uploader);
        uploader.remove(self.resident);
    }

    pub fn update_placement(&self, uploader: &mut ChunkUploader) {
        uploader.update_placement(&self.resident);
        for child in &self.children {
            child.update_placement(uploader);
        }
    }

    fn child(&mut self, key: ChunkKey) -> Option<&mut Self> {
        self.children.iter_mut().find(|child| child.key == key)
    }

    /// The chunk with this key, if it is this one or resident below it.
    fn find(&mut self, key: ChunkKey) -> Option<&mut Self> {
        if self.key.level <= key.level {
            return (self.key == key).then_some(self);
        }
        self.child(key.ancestor(self.key.level - 1))?.find(key)
    }
}

impl<'a, 'b> TreeWalk<'a, 'b> {
    pub fn new(terrain: &'a Terrain, metrics_cache: &'a mut MetricsCache, uploader: ChunkUploader<'b>) -> Self {
        Self { terrain, layout: ChunkLayout::of(terrain), metrics_cache, uploader }
    }

    /// A new tree of one chunk.
    pub fn root(&mut self) -> Result<Chunk> {
        self.plain_chunk(self.layout.root())
    }

    /// Splits or merges this chunk and its descendants towards the LOD that the viewer needs.
    pub fn refine(&mut self, chunk: &mut Chunk, selector: &CappedLodSelector, backlog: &mut Backlog) -> Result<()> {
        let choice = selector.select(chunk.key, chunk.metrics);
        if !choice.split {
            chunk.remove_children(&mut self.uploader);
        }
        let shows_children = choice.split && self.add_children(chunk, choice.quad_px, selector, backlog)?;
        // A dirty chunk is rebuilt whatever the budget, since a brush must not lag. Its relief comes back later.
        if chunk.dirty && !shows_children {
            let mesh = self.plain_mesh(chunk.key);
            self.set_mesh(chunk, 0.0, &mesh)?;
        }
        self.uploader.set_shown(&mut chunk.resident, !shows_children);
        // A chunk under its children gets relief too, or the ground would pop when the viewer backs away.
        if choice.relief != chunk.relief || (chunk.dirty && choice.relief > 0.0) {
            let spec = ChunkSpec { key: chunk.key, error: chunk.metrics.error, relief: choice.relief };
            backlog.relief.push((if shows_children { 0.0 } else { choice.quad_px }, spec));
        }
        if shows_children {
            for child in &mut chunk.children {
                self.refine(child, selector, backlog)?;
            }
        }
        Ok(())
    }

    /// Marks the chunks that read the changed samples as dirty. Each is rebuilt when it is next drawn.
    pub fn mark_dirty(&mut self, chunk: &mut Chunk, changed: SampleRect) {
        let reads = self.layout.reads(chunk.key, changed);
        if reads && chunk.key.level <= 0 {
            chunk.remove_children(&mut self.uploader);
        }
        chunk.metrics = self.metrics(chunk.key);
        chunk.dirty |= reads;
        for child in &mut chunk.children {
            self.mark_dirty(child, changed);
        }
    }

    /// Uploads a mesh that was built in the background, unless neither its chunk nor its parent is still resident.
    pub fn deliver(&mut self, root: &mut Chunk, spec: ChunkSpec, mesh: &MeshletMesh) -> Result<()> {
        if let Some(chunk) = root.find(spec.key) {
            self.set_mesh(chunk, spec.relief, mesh)?;
        } else if let Some(parent) = root.find(spec.key.ancestor(spec.key.level + 1)) {
            parent.children.push(self.new_chunk(spec.key, spec.relief, mesh)?);
        }
        Ok(())
    }

    /// Builds or queues the missing children. Returns whether all children are resident.
    fn add_children(
        &mut self,
        chunk: &mut Chunk,
        priority: f64,
        selector: &CappedLodSelector,
        backlog: &mut Backlog,
    ) -> Result<bool> {
        if chunk.children.len() == QUARTERS {
            return Ok(true);
        }
        let mut complete = true;
        for key in self.layout.children(chunk.key) {
            if chunk.child(key).is_some() {
                continue;
            }
            let metrics = self.metrics(key);
            let choice = selector.select(key, metrics);
            // The heightfield's own levels never wait for the background: they are built here, and get relief later.
            if key.level < 0 && choice.relief > 0.0 {
                backlog.relief.push((priority, ChunkSpec { key, error: metrics.error, relief: choice.relief }));
                complete = false;
            } else if backlog.vertices_left == 0 {
                backlog.over_budget = true;
                complete = false;
            } else {
                chunk.children.push(self.plain_chunk(key)?);
                backlog.vertices_left = backlog.vertices_left.saturating_sub(self.layout.chunk_vertices());
            }
        }
        Ok(complete)
    }

    fn set_mesh(&mut self, chunk: &mut Chunk, relief: f32, mesh: &MeshletMesh) -> Result<()> {
        chunk.relief = relief;
        chunk.dirty = false;
        self.uploader.replace(&mut chunk.resident, mesh)
    }

    fn new_chunk(&mut self, key: ChunkKey, relief: f32, mesh: &MeshletMesh) -> Result<Chunk> {
        Ok(Chunk {
            key,
            metrics: self.metrics(key),
            relief,
            resident: self.uploader.add(mesh)?,
            dirty: false,
            children: Vec::new(),
        })
    }

    fn plain_chunk(&mut self, key: ChunkKey) -> Result<Chunk> {
        let mesh = self.plain_mesh(key);
        self.new_chunk(key, 0.0, &mesh)
    }

    fn plain_mesh(&mut self, key: ChunkKey) -> MeshletMesh {
        chunk_mesh(self.terrain, ChunkSpec { key, error: self.metrics(key).error, relief: 0.0 })
    }

    fn metrics(&mut self, key: ChunkKey) -> ChunkMetrics {
        self.metrics_cache.get(&Grid::of(self.terrain), self.layout, key)
    }
}
