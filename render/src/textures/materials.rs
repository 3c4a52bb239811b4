//! A world's table of materials. Equal materials share one entry, which lasts as long as an instance uses it.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::HashMap;
use foldhash::fast::FixedState;
use glam::Vec4;
use jarvig_core::Project;
use jarvig_core::component::Material;
use jarvig_core::internal::asset::{AlphaMode, ModelMaterial, ModelMaterials};
use vulkano::format::Format;

use super::description::Description;
use super::library::Library;
use super::recipe::Recipe;
use super::sets::Sets;
use super::source::Look;
use crate::error::Result;
use crate::gpu::{Gpu, Recorder, Sampler, Texels};

const ROWS: usize = 3;
const ROW_BYTES: usize = size_of::<Vec4>();

/// How the geometry passes treat a material.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Alpha {
    Opaque,
    Mask,
    Blend,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct MaterialSlot {
    pub index: u32,
    pub alpha: Alpha,
}

/// What [`Materials::update`] found changed.
#[derive(Clone, Copy, Default)]
pub(crate) struct MaterialChanges {
    /// An instance took or gave up a material, or a texture arrived.
    pub any: bool,
    pub emission: bool,
    /// A texture that cuts holes in shadows may have arrived.
    pub masks: bool,
}

struct Entry {
    description: Description,
    users: u32,
}

pub(crate) struct Materials {
    indices: HashMap<Description, u32>,
    entries: Vec<Option<Entry>>,
    vacant: Vec<u32>,
    /// Entries that were made or lost their last user since the last update.
    touched: Vec<u32>,
    /// The sum of a hash of each user's emission.
    glow: u64,
    glow_at_last_update: u64,
    /// The entries that are more than factors.
    textured: BTreeMap<u32, Recipe>,
    sets: Sets,
    library: Library,
    /// Rows for `capacity` materials, then the rows of their maps.
    table: Texels,
    capacity: usize,
}

fn glow_of(description: &Description) -> u64 {
    if description.emissive == [0; 3] { 0 } else { FixedState::default().hash_one(description.emissive) }
}

fn new_table(gpu: &Gpu, rows: usize) -> Result<Texels> {
    gpu.buffer((rows * ROW_BYTES) as u64)?.texels(Format::R32G32B32A32_SFLOAT)
}

impl Materials {
    pub fn new(gpu: &Gpu, pool_bytes: usize) -> Result<Self> {
        Ok(Self {
            indices: HashMap::default(),
            entries: Vec::new(),
            vacant: Vec::new(),
            touched: Vec::new(),
            glow: 0,
            glow_at_last_update: 0,
            textured: BTreeMap::new(),
            sets: Sets::default(),
            library: Library::new(gpu, pool_bytes)?,
            table: new_table(gpu, ROWS)?,
            capacity: 0,
        })
    }

    /// `part` is a model's materials, and which of them this part has. Each call needs one [`Self::release`].
    pub fn acquire(
        &mut self,
        material: &Material,
        part: Option<(&Arc<ModelMaterials>, Option<usize>)>,
    ) -> MaterialSlot {
        let description = Description::new(material, part.and_then(|(look, index)| Some((Look(look.clone()), index?))));
        let alpha = match description.model_material().map(|material| material.alpha) {
            Some(AlphaMode::Mask(_)) => Alpha::Mask,
            Some(AlphaMode::Blend) => Alpha::Blend,
            Some(AlphaMode::Opaque) | None => Alpha::Opaque,
        };
        self.glow = self.glow.wrapping_add(glow_of(&description));
        let index = self.indices.get(&description).copied().unwrap_or_else(|| {
            let index = self.vacant.pop().unwrap_or(self.entries.len() as u32);
            self.entries.resize_with(self.entries.len().max(index as usize + 1), || None);
            self.indices.insert(description.clone(), index);
            self.touched.push(index);
            index
        });
        self.entries[index as usize].get_or_insert(Entry { description, users: 0 }).users += 1;
        MaterialSlot { index, alpha }
    }

    /// An entry without users stays until the next update, so an instance that is replaced keeps its textures.
    pub fn release(&mut self, index: u32) {
        let entry = self.entries[index as usize].as_mut().expect("a material is released once for each acquire");
        self.glow = self.glow.wrapping_sub(glow_of(&entry.description));
        entry.users -= 1;
        if entry.users == 0 {
            self.touched.push(index);
        }
    }

    /// Brings the table and the textures up to date.
    pub fn update(&mut self, rec: &mut Recorder, project: Option<&Project>) -> Result<MaterialChanges> {
        let mut touched = std::mem::take(&mut self.touched);
        touched.sort_unstable();
        touched.dedup();
        let came_or_went = !touched.is_empty();
        let mut maps_changed = false;
        for &index in &touched {
            let slot = &mut self.entries[index as usize];
            if let Some(unused) = slot.take_if(|entry| entry.users == 0) {
                self.indices.remove(&unused.description);
                self.vacant.push(index);
                maps_changed |= self.textured.remove(&index).is_some();
            } else if let Some(entry) = slot.as_ref().filter(|entry| !entry.description.is_plain())
                && !self.textured.contains_key(&index)
            {
                self.textured.insert(index, Recipe::new(&entry.description, &mut self.sets, project));
                maps_changed = true;
            }
        }
        if maps_changed {
            let entries = self.textured.keys().filter_map(|&index| self.entries[index as usize].as_ref());
            self.sets.keep_only(&entries.filter_map(|entry| entry.description.set_name()).collect());
            self.library.keep_only(self.textured.values().flat_map(Recipe::sources));
        }
        let arrived = self.library.receive(rec)?;
        self.upload(rec, touched, maps_changed || arrived)?;

        let emission = self.glow != std::mem::replace(&mut self.glow_at_last_update, self.glow);
        let masks = arrived && self.model_materials().any(|material| !matches!(material.alpha, AlphaMode::Opaque));
        Ok(MaterialChanges { any: came_or_went || arrived, emission, masks })
    }

    fn upload(&mut self, rec: &mut Recorder, mut changed: Vec<u32>, mut maps_changed: bool) -> Result<()> {
        if changed.is_empty() && !maps_changed {
            return Ok(());
        }
        let map_rows: usize = self.textured.values().map(|recipe| ROWS * recipe.sources().count()).sum();
        let table_rows = self.table.buffer().bytes() as usize / ROW_BYTES;
        if self.entries.len() > self.capacity || ROWS * self.capacity + map_rows > table_rows {
            self.capacity = self.entries.len().next_power_of_two().max(256);
            self.table = new_table(rec.gpu(), ROWS * self.capacity + map_rows.next_power_of_two().max(256))?;
            changed = (0..self.entries.len() as u32).collect();
            maps_changed = true;
        }
        let table = self.table.buffer();
        let first_map_row = ROWS * self.capacity;
        let mut map_rows = Vec::new();
        let mut write = |index: u32, recipe: &Recipe| {
            let rows = recipe.rows(&self.library, first_map_row, &mut map_rows);
            rec.write(table, (index as usize * ROWS * ROW_BYTES) as u64, &rows);
        };
        for index in changed {
            if let Some(entry) = self.entries[index as usize].as_ref().filter(|entry| entry.description.is_plain()) {
                write(index, &Recipe::new(&entry.description, &mut self.sets, None));
            }
        }
        if maps_changed {
            self.textured.iter().for_each(|(&index, recipe)| write(index, recipe));
            rec.write(table, (first_map_row * ROW_BYTES) as u64, &map_rows);
        }
        Ok(())
    }

    fn model_materials(&self) -> impl Iterator<Item = &ModelMaterial> {
        self.textured.keys().filter_map(|&index| self.entries[index as usize].as_ref()?.description.model_material())
    }

    pub fn has_models(&self) -> bool {
        self.model_materials().next().is_some()
    }

    pub fn is_loading(&self) -> bool {
        self.library.is_loading()
    }

    /// A bit for each texture pool in use, as maps.glsl numbers them.
    pub fn pools(&self) -> u32 {
        self.library.pools.in_use()
    }

    pub fn bytes(&self) -> u64 {
        self.table.buffer().bytes() + self.library.pools.bytes()
    }

    /// Binds all that maps.glsl declares. The sampler must repeat, and filter between texels and mips.
    pub fn bind(&self, rec: &mut Recorder, sampler: &Sampler) {
        rec.bind("material_table", &self.table);
        self.library.pools.bind(rec, sampler);
    }
}
