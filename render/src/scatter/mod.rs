//! A world's scattered plants on the GPU.
//!
//! Each plant is an ordinary instance of the GPU scene for each of its meshes, so it is culled, simplified, shadowed,
//! lit and picked as any other. Only those within their scatter's view distance exist. They come and go in `tiles`,
//! nearest first and within a budget for each frame.
//!
//! [`WorldScatter`] has one [`ResidentStand`] for each Scatter component. This module draws nothing, and does not decide
//! where plants stand.

mod resident;
mod tiles;

use std::collections::BTreeMap;

use glam::DVec3;
use jarvig_core::RenderSceneSnapshot;
use jarvig_core::internal::scene::Slot;
use jarvig_core::limits::SCATTERED_MESHES;

use self::resident::ResidentStand;
use crate::scene::{GpuScene, InstanceDesc};
use crate::textures::Materials;

/// The sites that may be planted for each millisecond of frame time.
const SITES_PER_MS: f64 = 200.0;
/// The least and the most for one frame.
const SITES_PER_FRAME: [f64; 2] = [2_048.0, 100_000.0];

/// Where a frame is seen from, and how much it may plant.
#[derive(Clone, Copy)]
pub(crate) struct PlantingFrame {
    pub eye: DVec3,
    /// How long frames now take. `None` plants everything.
    pub frame_ms: Option<f64>,
    /// Whether any mesh has arrived or gone since the last frame.
    pub meshes_changed: bool,
}

#[derive(Default)]
pub(crate) struct WorldScatter {
    stands: BTreeMap<Slot, ResidentStand>,
    /// Whether view distances are shortened to keep within [`SCATTERED_MESHES`].
    is_shortened: bool,
}

impl WorldScatter {
    /// Brings the plants up to date with the snapshot and the eye.
    ///
    /// `parts_of` gives the instances of one plant at the origin, and acquires their materials.
    pub fn update(
        &mut self,
        snapshot: &RenderSceneSnapshot,
        frame: PlantingFrame,
        scene: &mut GpuScene,
        materials: &mut Materials,
        parts_of: impl Fn(&RenderSceneSnapshot, &mut Materials) -> Vec<InstanceDesc>,
    ) {
        let is_gone = |&slot: &Slot, _: &mut ResidentStand| snapshot.stand(slot).is_none();
        let gone: Vec<_> = self.stands.extract_if(.., is_gone).collect();
        for (slot, stand) in snapshot.stands() {
            let resident = self.stands.entry(slot).or_insert_with(|| ResidentStand::new(slot, stand));
            if resident.follow(stand, scene) || frame.meshes_changed {
                let parts = snapshot.specimen(slot).map(|specimen| parts_of(&specimen, materials));
                resident.set_parts(parts.unwrap_or_default(), scene, materials);
            }
        }
        // Last, so that a material that passes to another scatter stays resident.
        for (_, mut resident) in gone {
            resident.set_parts(Vec::new(), scene, materials);
        }

        let share = self.share_of_view_distance();
        for resident in self.stands.values_mut() {
            resident.plan(frame.eye, share, scene);
        }
        let [least, most] = SITES_PER_FRAME;
        let mut sites_left = frame.frame_ms.map_or(f64::INFINITY, |ms| (ms * SITES_PER_MS).clamp(least, most));
        while sites_left > 0.0 {
            let waiting = self.stands.values_mut().filter_map(|it| Some((it.next_distance()?, it)));
            let Some((_, nearest)) = waiting.min_by(|a, b| a.0.total_cmp(&b.0)) else { break };
            sites_left -= nearest.plant_next(scene) as f64;
        }
    }

    pub fn is_settled(&self) -> bool {
        self.stands.values().all(|stand| stand.next_distance().is_none())
    }

    /// How much of its view distance each scatter gets. It does not depend on the eye, so nothing comes and goes with it.
    fn share_of_view_distance(&mut self) -> f64 {
        let fits =
            |share: f64| self.stands.values().map(|it| it.most_meshes(share)).sum::<f64>() <= SCATTERED_MESHES as f64;
        let mut share = 1.0;
        while !fits(share) {
            share *= 0.9;
        }
        if !std::mem::replace(&mut self.is_shortened, share < 1.0) && share < 1.0 {
            tracing::warn!(
                "scatters are drawn to only {:.0}% of their view distances, since they could show more than \
                 {SCATTERED_MESHES} meshes at once; raise a spacing, or shorten a view distance",
                100.0 * share
            );
        }
        share
    }
}
