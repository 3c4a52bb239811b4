//! A world's table of materials. Equal materials share one entry, which lasts as long as an instance uses it.

use std::collections::BTreeMap;
use std::hash::BuildHasher;
use std::sync::Arc;

use foldhash::fast::FixedState;
use foldhash::{HashMap, HashSet};
use glam::Vec4;
use jarvig_core::Project;
use jarvig_core::component::Material;
use jarvig_core::internal::asset::{AlphaMode, ModelMaterial, ModelMaterials};
use vulkano::format::Format;

use super::cache::TextureCache;
use super::key::{MaterialKey, MaterialOrigin};
use super::layers::{LayeredMaterial, WeightMip};
use super::projection::Curvature;
use super::resolved::ResolvedMaterial;
use super::sets::TextureSetCache;
use super::source::{ModelRef, TextureSource};
use crate::error::Result;
use crate::gpu::{Gpu, Recorder, Sampler, TexelBuffer};

/// The rows that one material, or one map, takes in the table.
const ROWS: usize = 3;
const ROW_BYTES: usize = size_of::<Vec4>();

/// How the geometry passes treat a material.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Alpha {
    Opaque,
    Mask,
    Blend,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct MaterialHandle {
    pub index: u32,
    pub alpha: Alpha,
    /// Roughly the radiance that it gives off.
    pub emission: f32,
    pub is_glass: bool,
    pub is_by_the_metre: bool,
}

/// What [`Materials::update`] found changed.
#[derive(Clone, Copy, Default)]
pub(crate) struct MaterialChanges {
    /// A material was added or removed, a texture arrived, or a terrain's layers moved.
    pub any: bool,
    /// The emission of some instance changed.
    pub emission: bool,
    /// An alpha-tested texture may have arrived, which changes shadows.
    pub masks: bool,
}

struct Entry {
    key: MaterialKey,
    users: u32,
}

pub(crate) struct Materials {
    indices: HashMap<MaterialKey, u32>,
    entries: Vec<Option<Entry>>,
    vacant: Vec<u32>,
    /// Entries that were made or lost their last user since the last update.
    touched: Vec<u32>,
    /// The sum, over all instances, of a hash of the emission. It changes when any instance's emission does.
    emission_hash: u64,
    last_emission_hash: u64,
    /// The entries that may have texture maps.
    textured: BTreeMap<u32, ResolvedMaterial>,
    has_projections: bool,
    has_layers: bool,
    /// Whether a terrain's weights changed since the last update.
    is_repainted: bool,
    has_second_uvs: bool,
    /// How many users the entries have that may be smooth.
    smooth_users: u64,
    sets: TextureSetCache,
    /// The sources whose files have changed since the last update.
    stale: HashSet<TextureSource>,
    cache: TextureCache,
    /// Rows for `capacity` materials, then the rows of their maps.
    table: TexelBuffer,
    capacity: usize,
}

fn hash_emission(key: &MaterialKey) -> u64 {
    if key.emissive == [0; 3] { 0 } else { FixedState::default().hash_one(key.emissive) }
}

fn new_table(gpu: &Gpu, rows: usize) -> Result<TexelBuffer> {
    gpu.buffer((rows * ROW_BYTES) as u64)?.texels(Format::R32G32B32A32_SFLOAT)
}

impl Materials {
    pub fn new(gpu: &Gpu, pool_bytes: usize) -> Result<Self> {
        Ok(Self {
            indices: HashMap::default(),
            entries: Vec::new(),
            vacant: Vec::new(),
            touched: Vec::new(),
            emission_hash: 0,
            last_emission_hash: 0,
            textured: BTreeMap::new(),
            has_projections: false,
            has_layers: false,
            is_repainted: false,
            has_second_uvs: false,
            smooth_users: 0,
            sets: TextureSetCache::default(),
            stale: HashSet::default(),
            cache: TextureCache::new(gpu, pool_bytes)?,
            table: new_table(gpu, ROWS)?,
            capacity: 0,
        })
    }

    /// Says where texture sets are, before any material is acquired.
    pub fn set_project(&mut self, project: Option<&Project>) {
        self.sets.project = project.cloned();
    }

    /// Reads a texture set's folder and images again. Its textures stay until the new ones have been decoded.
    ///
    /// Returns whether its handles are now wrong, because it gained or lost holes or a glow.
    pub fn reload_set(&mut self, name: &str) -> bool {
        let has_other_traits = self.sets.reload(name);
        let is_of_set =
            |index: u32| self.entries[index as usize].as_ref().and_then(|it| it.key.set_name()) == Some(name);
        for (index, resolved) in self.textured.extract_if(.., |&index, _| is_of_set(index)) {
            self.touched.push(index);
            self.stale.extend(resolved.sources().cloned());
        }
        has_other_traits
    }

    /// `part` is a model's materials, and which of them this part has. Each call needs one [`Self::release`].
    pub fn acquire(
        &mut self,
        material: &Material,
        part: Option<(&Arc<ModelMaterials>, Option<usize>)>,
        curvature: Curvature,
    ) -> MaterialHandle {
        let part = part.and_then(|(model, index)| Some((ModelRef(model.clone()), index?)));
        let key = MaterialKey::new(material, part, curvature);
        let set = key.set_name().map(|name| self.sets.traits(name)).unwrap_or_default();
        let alpha = match key.model_material().map(|material| material.alpha) {
            Some(AlphaMode::Mask(_)) => Alpha::Mask,
            Some(AlphaMode::Blend) => Alpha::Blend,
            None if set.has_holes => Alpha::Mask,
            None if material.is_glass() => Alpha::Blend,
            Some(AlphaMode::Opaque) | None => Alpha::Opaque,
        };
        let emission = key.emission() + if set.glows { 1.0 } else { 0.0 };
        MaterialHandle { alpha, emission, is_glass: material.is_glass(), ..self.acquire_opaque(key) }
    }

    /// The material of one of a terrain's layers, for [`Self::acquire_layered`]. It needs one [`Self::release`].
    pub fn acquire_layer(&mut self, material: &Material) -> MaterialHandle {
        self.acquire_opaque(MaterialKey::of_layer(material))
    }

    /// The material that blends one or more layers by their weights. It needs one [`Self::release`].
    pub fn acquire_layered(
        &mut self,
        layers: &[MaterialHandle],
        mips: Vec<WeightMip>,
        spacing_m: f32,
    ) -> MaterialHandle {
        let materials: Vec<_> = layers.iter().map(|layer| layer.index).collect();
        let may_be_smooth =
            materials.iter().flat_map(|&index| &self.entries[index as usize]).any(|entry| entry.key.may_be_smooth());
        let layered = LayeredMaterial { materials, mips, spacing_m: spacing_m.to_bits() };
        self.acquire_opaque(MaterialKey::layered(layered, may_be_smooth))
    }

    /// Makes the next update report a change, since a terrain's weights have been written.
    pub fn note_repaint(&mut self) {
        self.is_repainted = true;
    }

    fn acquire_opaque(&mut self, key: MaterialKey) -> MaterialHandle {
        self.emission_hash = self.emission_hash.wrapping_add(hash_emission(&key));
        self.smooth_users += u64::from(key.may_be_smooth());
        let emission = key.emission();
        let is_by_the_metre = key.projection.is_some();
        let index = self.indices.get(&key).copied().unwrap_or_else(|| {
            let index = self.vacant.pop().unwrap_or(self.entries.len() as u32);
            self.entries.resize_with(self.entries.len().max(index as usize + 1), || None);
            self.indices.insert(key.clone(), index);
            self.touched.push(index);
            index
        });
        self.entries[index as usize].get_or_insert(Entry { key, users: 0 }).users += 1;
        MaterialHandle { index, alpha: Alpha::Opaque, emission, is_glass: false, is_by_the_metre }
    }

    /// An entry without users stays until the next update, so an instance that is replaced keeps its textures.
    pub fn release(&mut self, index: u32) {
        let entry = self.entries[index as usize].as_mut().expect("a material is released once for each acquire");
        self.emission_hash = self.emission_hash.wrapping_sub(hash_emission(&entry.key));
        self.smooth_users -= u64::from(entry.key.may_be_smooth());
        entry.users -= 1;
        if entry.users == 0 {
            self.touched.push(index);
        }
    }

    /// Brings the table and the textures up to date.
    pub fn update(&mut self, rec: &mut Recorder) -> Result<MaterialChanges> {
        let mut touched = std::mem::take(&mut self.touched);
        touched.sort_unstable();
        touched.dedup();
        let entries_changed = !touched.is_empty();
        let mut maps_changed = !self.stale.is_empty();
        self.stale.drain().for_each(|source| self.cache.load(source));
        for &index in &touched {
            let entry = &mut self.entries[index as usize];
            if let Some(unused) = entry.take_if(|entry| entry.users == 0) {
                self.indices.remove(&unused.key);
                self.vacant.push(index);
                maps_changed |= self.textured.remove(&index).is_some();
            } else if let Some(entry) = entry
                && !entry.key.is_plain()
                && !self.textured.contains_key(&index)
            {
                self.textured.insert(index, ResolvedMaterial::new(&entry.key, &mut self.sets));
                maps_changed = true;
            }
        }
        if maps_changed {
            self.has_projections = self.textured.values().flat_map(|it| it.projection).any(|it| !it.is_for_layer());
            let has_second_uvs = self.model_materials().any(ModelMaterial::has_second_uvs);
            self.has_second_uvs = has_second_uvs;
            let entries = self.textured.keys().filter_map(|&index| self.entries[index as usize].as_ref());
            self.has_layers = entries.clone().any(|entry| matches!(entry.key.origin, MaterialOrigin::Layered(_)));
            self.sets.keep_only(&entries.filter_map(|entry| entry.key.set_name()).collect());
            self.cache.keep_only(self.textured.values().flat_map(ResolvedMaterial::sources));
        }
        let arrived = self.cache.receive(rec)?;
        self.upload(rec, touched, maps_changed || arrived)?;

        let emission = self.emission_hash != self.last_emission_hash;
        self.last_emission_hash = self.emission_hash;
        let masks = arrived && self.textured.values().any(ResolvedMaterial::is_alpha_tested);
        let is_repainted = std::mem::take(&mut self.is_repainted);
        Ok(MaterialChanges { any: entries_changed || arrived || is_repainted, emission, masks })
    }

    fn upload(&mut self, rec: &mut Recorder, mut changed: Vec<u32>, mut maps_changed: bool) -> Result<()> {
        if changed.is_empty() && !maps_changed {
            return Ok(());
        }
        let map_rows: usize = self.textured.values().map(ResolvedMaterial::map_row_count).sum();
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
        let mut write = |index: u32, resolved: &ResolvedMaterial| {
            let rows = resolved.rows(&self.cache, first_map_row, &mut map_rows);
            rec.write(table, (index as usize * ROWS * ROW_BYTES) as u64, &rows);
        };
        for index in changed {
            if let Some(entry) = self.entries[index as usize].as_ref().filter(|entry| entry.key.is_plain()) {
                write(index, &ResolvedMaterial::new(&entry.key, &mut self.sets));
            }
        }
        if maps_changed {
            for (&index, resolved) in &self.textured {
                write(index, resolved);
            }
            rec.write(table, (first_map_row * ROW_BYTES) as u64, &map_rows);
        }
        Ok(())
    }

    fn model_materials(&self) -> impl Iterator<Item = &ModelMaterial> {
        self.textured.keys().filter_map(|&index| self.entries[index as usize].as_ref()?.key.model_material())
    }

    pub fn has_models(&self) -> bool {
        self.model_materials().next().is_some()
    }

    /// Whether any textures are laid by the metre.
    pub fn has_projections(&self) -> bool {
        self.has_projections
    }

    /// Whether any terrain is drawn with material layers.
    pub fn has_layers(&self) -> bool {
        self.has_layers
    }

    /// Whether any textures are laid by a model's second UVs.
    pub fn has_second_uvs(&self) -> bool {
        self.has_second_uvs
    }

    /// Whether any surface may be smooth enough for a mirror ray.
    pub fn has_smooth(&self) -> bool {
        self.smooth_users > 0
    }

    pub fn is_loading(&self) -> bool {
        self.cache.is_loading()
    }

    /// A bit for each texture pool in use, as maps.glsl numbers them.
    pub fn pools(&self) -> u32 {
        self.cache.pools.in_use()
    }

    pub fn bytes(&self) -> u64 {
        self.table.buffer().bytes() + self.cache.pools.bytes()
    }

    /// Binds every resource of maps.glsl. The sampler must be trilinear and repeating.
    pub fn bind(&self, rec: &mut Recorder, sampler: &Sampler) {
        rec.bind("material_table", &self.table);
        self.cache.pools.bind(rec, sampler);
    }
}
