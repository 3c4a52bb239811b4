//! The resident part of one terrain's quadtree.
//!
//! A chunk stays resident under its children, and gives way to them only when all are there. So the ground is whole
//! in every frame, however far behind the uploads are, and stepping back to less detail costs nothing.

use jarvig_core::component::Terrain;
use jarvig_core::internal::geometry::MeshletMesh;
use jarvig_core::internal::terrain::{Grid, SampleRect};

use super::chunks::{ChunkKey, ChunkLayout, ChunkOrder, Measure, Measures, chunk_mesh};
use super::rules::Rules;
use super::stage::{Resident, Stage};
use crate::error::Result;

const QUARTERS: usize = 4;

pub(super) struct Chunk {
    key: ChunkKey,
    measure: Measure,
    /// How much relief its mesh carries.
    relief: f32,
    resident: Resident,
    /// Whether the ground was edited since its mesh was built.
    stale: bool,
    /// Those that are there so far.
    children: Vec<Chunk>,
}

/// One pass over a terrain's chunks.
pub(super) struct Walk<'a, 'b> {
    terrain: &'a Terrain,
    layout: ChunkLayout,
    measures: &'a mut Measures,
    pub stage: Stage<'b>,
}

/// What a viewer is still owed.
#[derive(Default)]
pub(super) struct Backlog {
    /// How many more vertices of plain ground may be built in this frame.
    pub budget: usize,
    /// Whether the budget ran out.
    pub starved: bool,
    /// Chunks for the worker, each with its urgency: how large the quads look that it replaces.
    pub relief: Vec<(f64, ChunkOrder)>,
}

impl Chunk {
    /// How many chunks from this one down have relief, or have none.
    pub fn count(&self, with_relief: bool) -> usize {
        let below: usize = self.children.iter().map(|child| child.count(with_relief)).sum();
        below + usize::from((self.relief > 0.0) == with_relief)
    }

    pub fn remove(self, stage: &mut Stage) {
        self.children.into_iter().for_each(|child| child.remove(stage));
        stage.remove(self.resident);
    }

    pub fn place_again(&self, stage: &mut Stage) {
        stage.place_again(&self.resident);
        self.children.iter().for_each(|child| child.place_again(stage));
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

impl<'a, 'b> Walk<'a, 'b> {
    pub fn new(terrain: &'a Terrain, measures: &'a mut Measures, stage: Stage<'b>) -> Self {
        Self { terrain, layout: ChunkLayout::of(terrain), measures, stage }
    }

    /// A new tree of one chunk.
    pub fn root(&mut self) -> Result<Chunk> {
        self.plain_chunk(self.layout.root())
    }

    /// Brings what is drawn of this chunk closer to what the viewer needs.
    pub fn refine(&mut self, chunk: &mut Chunk, detail: &Rules, backlog: &mut Backlog) -> Result<()> {
        let need = detail.need(chunk.key, chunk.measure);
        if !need.split {
            chunk.children.drain(..).for_each(|child| child.remove(&mut self.stage));
        }
        let gives_way = need.split && self.add_children(chunk, need.quad_px, detail, backlog)?;
        // This knows no budget, since a brush must not lag. The relief is gone until the worker has made it again.
        if chunk.stale && !gives_way {
            let mesh = self.plain_mesh(chunk.key);
            self.set_mesh(chunk, 0.0, &mesh)?;
        }
        self.stage.set_shown(&mut chunk.resident, !gives_way);
        // A covered chunk's relief is kept up too, or the ground would jump when the viewer backs away.
        if need.relief != chunk.relief || (chunk.stale && need.relief > 0.0) {
            let order = ChunkOrder { key: chunk.key, error: chunk.measure.error, relief: need.relief };
            backlog.relief.push((if gives_way { 0.0 } else { need.quad_px }, order));
        }
        if gives_way {
            chunk.children.iter_mut().try_for_each(|child| self.refine(child, detail, backlog))?;
        }
        Ok(())
    }

    /// Marks the chunks that read the changed samples. Each is rebuilt when it is next to be drawn.
    pub fn spoil(&mut self, chunk: &mut Chunk, changed: SampleRect) {
        let reads = self.layout.reads(chunk.key, changed);
        if reads && chunk.key.level <= 0 {
            chunk.children.drain(..).for_each(|child| child.remove(&mut self.stage));
        }
        (chunk.measure, chunk.stale) = (self.measure(chunk.key), chunk.stale || reads);
        chunk.children.iter_mut().for_each(|child| self.spoil(child, changed));
    }

    /// Takes a mesh from the worker, unless the viewer has since left that part of the tree.
    pub fn deliver(&mut self, root: &mut Chunk, order: ChunkOrder, mesh: &MeshletMesh) -> Result<()> {
        if let Some(chunk) = root.find(order.key) {
            self.set_mesh(chunk, order.relief, mesh)?;
        } else if let Some(parent) = root.find(order.key.ancestor(order.key.level + 1)) {
            parent.children.push(self.new_chunk(order.key, order.relief, mesh)?);
        }
        Ok(())
    }

    /// Returns whether all are there.
    fn add_children(&mut self, chunk: &mut Chunk, urgency: f64, detail: &Rules, backlog: &mut Backlog) -> Result<bool> {
        if chunk.children.len() == QUARTERS {
            return Ok(true);
        }
        let mut complete = true;
        for key in self.layout.children(chunk.key) {
            if chunk.child(key).is_some() {
                continue;
            }
            let measure = self.measure(key);
            let need = detail.need(key, measure);
            // The ground itself never waits for the worker: it comes plain, and gets its relief later.
            if key.level < 0 && need.relief > 0.0 {
                backlog.relief.push((urgency, ChunkOrder { key, error: measure.error, relief: need.relief }));
                complete = false;
            } else if backlog.budget == 0 {
                (backlog.starved, complete) = (true, false);
            } else {
                chunk.children.push(self.plain_chunk(key)?);
                backlog.budget = backlog.budget.saturating_sub(self.layout.chunk_vertices());
            }
        }
        Ok(complete)
    }

    fn set_mesh(&mut self, chunk: &mut Chunk, relief: f32, mesh: &MeshletMesh) -> Result<()> {
        (chunk.relief, chunk.stale) = (relief, false);
        self.stage.replace(&mut chunk.resident, mesh)
    }

    fn new_chunk(&mut self, key: ChunkKey, relief: f32, mesh: &MeshletMesh) -> Result<Chunk> {
        Ok(Chunk {
            key,
            measure: self.measure(key),
            relief,
            resident: self.stage.add(mesh)?,
            stale: false,
            children: Vec::new(),
        })
    }

    fn plain_chunk(&mut self, key: ChunkKey) -> Result<Chunk> {
        let mesh = self.plain_mesh(key);
        self.new_chunk(key, 0.0, &mesh)
    }

    fn plain_mesh(&mut self, key: ChunkKey) -> MeshletMesh {
        chunk_mesh(self.terrain, ChunkOrder { key, error: self.measure(key).error, relief: 0.0 })
    }

    fn measure(&mut self, key: ChunkKey) -> Measure {
        self.measures.get(&Grid::of(self.terrain), self.layout, key)
    }
}
