//! One scatter's plants on the GPU.

use std::collections::BTreeMap;
use std::f64::consts::PI;
use std::sync::Arc;

use glam::DVec3;
use jarvig_core::Pose;
use jarvig_core::internal::scatter::{Plant, Sites, Stand};
use jarvig_core::internal::scene::Slot;

use super::tiles::{Fullness, Outlook, TileKey};
use crate::scene::{GpuScene, InstanceDesc, InstanceHandle};
use crate::textures::Materials;

/// The automatic view distance, in multiples of a plant's size. It is then about six pixels high at 1080p.
const SIZES_IN_VIEW: f64 = 160.0;

#[derive(Default)]
struct Tile {
    /// The parts of each plant, with the plants in order of rank. So thinning changes only the end.
    instances: Vec<InstanceHandle>,
    /// `None` once an edit has touched it.
    fullness: Option<Fullness>,
}

pub(super) struct ResidentStand {
    slot: Slot,
    stand: Arc<Stand>,
    /// One plant at the origin. It holds the materials for all. `None` until they are first set.
    parts: Option<Vec<InstanceDesc>>,
    tiles: BTreeMap<TileKey, Tile>,
    /// What `waiting` was made for.
    outlook: Option<Outlook>,
    /// The tiles that differ from what they should be, each with its distance, and the nearest last.
    waiting: Vec<(TileKey, f64, Fullness)>,
}

impl ResidentStand {
    pub fn new(slot: Slot, stand: &Arc<Stand>) -> Self {
        Self { slot, stand: stand.clone(), parts: None, tiles: BTreeMap::new(), outlook: None, waiting: Vec::new() }
    }

    /// Takes the stand as it is now. Returns whether its parts need to be set.
    pub fn follow(&mut self, stand: &Arc<Stand>, scene: &mut GpuScene) -> bool {
        if Arc::ptr_eq(stand, &self.stand) {
            return self.parts.is_none();
        }
        let old = std::mem::replace(&mut self.stand, stand.clone());
        if stand.planting.has_sites_of(&old.planting) {
            let changed = stand.planting.differences(&old.planting);
            let touched = self.tiles.iter_mut().filter(|(key, _)| key.sites().intersection(changed) != Sites::NONE);
            touched.for_each(|(_, tile)| tile.fullness = None);
        } else {
            self.clear(scene);
        }
        self.outlook = None;
        true
    }

    /// If they differ, every plant goes at once: its meshes may already be gone.
    pub fn set_parts(&mut self, mut parts: Vec<InstanceDesc>, scene: &mut GpuScene, materials: &mut Materials) {
        for part in &mut parts {
            part.slot = self.slot;
            part.cast_shadows &= self.stand.planting.scatter.cast_shadows;
        }
        let old = self.parts.replace(parts).unwrap_or_default();
        if old != self.parts() {
            self.clear(scene);
        }
        old.iter().for_each(|part| materials.release(part.material.index));
    }

    /// The most instances that it could have at this share of its view distance. A site costs time even if it is empty.
    pub fn most_meshes(&self, share: f64) -> f64 {
        let planting = &self.stand.planting;
        let in_view = PI * (share * self.view_distance() / planting.scatter.spacing_m).powi(2);
        let for_each_site = (self.parts().len() as f64 * f64::from(planting.scatter.density)).max(1.0);
        in_view.min(planting.sites().count() as f64) * for_each_site
    }

    /// Removes the tiles that are out of view, and lists those that need planting.
    pub fn plan(&mut self, eye: DVec3, share: f64, scene: &mut GpuScene) {
        let planting = &self.stand.planting;
        let outlook = Outlook::new(eye, share * self.view_distance(), planting);
        if self.outlook.replace(outlook) == Some(outlook) {
            return;
        }
        let mut out_of_view = std::mem::take(&mut self.tiles);
        self.waiting.clear();
        let has_parts = !self.parts().is_empty();
        for (key, distance, fullness) in outlook.tiles(planting).take_while(|_| has_parts) {
            let tile = out_of_view.remove(&key).unwrap_or_default();
            if tile.fullness != Some(fullness) {
                self.waiting.push((key, distance, fullness));
            }
            self.tiles.insert(key, tile);
        }
        self.waiting.sort_by(|a, b| b.1.total_cmp(&a.1));
        remove(out_of_view, scene);
    }

    /// How far away the nearest tile that needs planting is.
    pub fn next_distance(&self) -> Option<f64> {
        self.waiting.last().map(|&(_, distance, _)| distance)
    }

    /// Plants that tile. Returns a measure of the work: its sites, and the instances that it has.
    pub fn plant_next(&mut self, scene: &mut GpuScene) -> usize {
        let Some((key, _, fullness)) = self.waiting.pop() else { return 0 };
        let planting = &self.stand.planting;
        let plants = key.sites().iter().filter_map(|site| planting.plant(site));
        let mut plants: Vec<Plant> = plants.filter(|plant| fullness.shows(plant.rank)).collect();
        plants.sort_by(|a, b| a.rank.total_cmp(&b.rank));

        let parts = self.parts.as_deref().unwrap_or_default();
        let tile = self.tiles.entry(key).or_default();
        let count = plants.len() * parts.len();
        tile.instances.drain(count.min(tile.instances.len())..).for_each(|handle| scene.remove_instance(handle));
        let descs = plants.iter().flat_map(|plant| {
            let scale = planting.scale_of(plant.size);
            parts.iter().map(move |part| InstanceDesc {
                pose: plant.pose * Pose { position: part.pose.position * scale, ..part.pose },
                scale: part.scale * scale,
                ..*part
            })
        });
        let unchanged = if tile.fullness.replace(fullness).is_some() { tile.instances.len() } else { 0 };
        for (index, desc) in descs.enumerate().skip(unchanged) {
            match tile.instances.get(index) {
                Some(&handle) => scene.set_instance(handle, &desc),
                None => tile.instances.push(scene.add_instance(&desc)),
            }
        }
        (key.sites().count().div_ceil(4) as usize).max(count - unchanged)
    }

    fn parts(&self) -> &[InstanceDesc] {
        self.parts.as_deref().unwrap_or_default()
    }

    fn view_distance(&self) -> f64 {
        let Stand { planting, specimen, .. } = &*self.stand;
        let size = specimen.bounds.map_or(0.0, |bounds| bounds.size().max_element()) * planting.greatest_scale();
        let chosen = f64::from(planting.scatter.view_distance_m);
        if chosen > 0.0 { chosen } else { (SIZES_IN_VIEW * size).min(f32::MAX.into()) }
    }

    fn clear(&mut self, scene: &mut GpuScene) {
        remove(std::mem::take(&mut self.tiles), scene);
        self.waiting.clear();
        self.outlook = None;
    }
}

fn remove(tiles: BTreeMap<TileKey, Tile>, scene: &mut GpuScene) {
    tiles.into_values().flat_map(|tile| tile.instances).for_each(|handle| scene.remove_instance(handle));
}
