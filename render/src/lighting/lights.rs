//! The CPU's copy of a world's lights, and its lamps on the GPU.

use std::collections::BTreeMap;
use std::f32::consts::FRAC_PI_2;
use std::ops::RangeInclusive;

use glam::{DQuat, DVec3, EulerRot, Vec3, Vec4};
use jarvig_core::component::{DirectionalLight, Light};
use jarvig_core::internal::scene::Slot;
use jarvig_core::internal::snapshot::{LightKind, SnapshotChanges};
use jarvig_core::{Pose, RenderSceneSnapshot};
use vulkano::format::Format;

use super::clusters::{LampBounds, LightClusters, LightGrid};
use super::table::TexelTable;
use crate::error::Result;
use crate::gpu::{Gpu, Recorder};
use crate::scene::drawable_position;
use crate::sky::Sunlight;

/// Also in frame.glsl. The brightest are kept.
pub(super) const MAX_SUNS: usize = 16;
/// Lamp positions are stored relative to an anchor: the camera's position, rounded to a multiple of this.
const ANCHOR_SPACING_M: f64 = 256.0;
/// Keeps every product of a light's numbers finite.
const LARGEST_VALUE: f32 = 1e12;
/// A lamp that is farther from the anchor along an axis counts as this far. That is beyond any range, and the square
/// of the distance is still finite.
const FARTHEST_LAMP_M: f64 = 1e15;

/// An entity's slot, and which of its lights.
pub(super) type LightId = (Slot, LightKind);

fn ids_in(slot: Slot) -> RangeInclusive<LightId> {
    (slot, LightKind::Directional)..=(slot, LightKind::Spot)
}

/// The two suns that belong to no entity.
const PREVIEW_SUN: LightId = (Slot::new(u32::MAX), LightKind::Directional);
const SKY_SUN: LightId = (Slot::new(u32::MAX - 1), LightKind::Directional);

#[derive(Clone, Debug, PartialEq)]
pub(super) struct SceneLight {
    pub kind: LightKind,
    pub pose: Pose,
    pub fields: Light,
}

impl SceneLight {
    fn new(kind: LightKind, pose: Pose, fields: Light) -> Self {
        Self { kind, pose: Pose { position: drawable_position(pose.position), ..pose }, fields }
    }

    pub fn is_sun(&self) -> bool {
        self.kind == LightKind::Directional
    }

    pub fn power(&self) -> Vec3 {
        (Vec3::from(self.fields.color) * self.fields.intensity)
            .map(|channel| channel.clamp(-LARGEST_VALUE, LARGEST_VALUE))
    }

    /// The direction in which it shines.
    pub fn direction(&self) -> DVec3 {
        self.pose.rotation * DVec3::NEG_Z
    }

    pub fn range(&self) -> f64 {
        let range = self.fields.range_m;
        if range > 0.0 && range < LARGEST_VALUE { f64::from(range.max(1e-3)) } else { f64::INFINITY }
    }

    /// A spot's outer half-angle.
    pub fn cone(&self) -> Option<f32> {
        (self.kind == LightKind::Spot).then(|| self.fields.outer_radians.clamp(0.0, FRAC_PI_2))
    }

    fn offset_from(&self, anchor: DVec3) -> DVec3 {
        (self.pose.position - anchor).clamp(DVec3::splat(-FARTHEST_LAMP_M), DVec3::splat(FARTHEST_LAMP_M))
    }

    fn bounds(&self, anchor: DVec3) -> LampBounds {
        let center = self.offset_from(anchor);
        let range = self.range();
        match self.cone().map(|angle| f64::from(angle).cos()) {
            // A narrow cone fits a smaller sphere, which passes through its tip and its rim.
            Some(cosine) if cosine > 0.5 && range.is_finite() => {
                let radius = range / (2.0 * cosine);
                LampBounds { center: center + self.direction() * radius, radius }
            }
            _ => LampBounds { center, radius: range },
        }
    }

    /// The three texels that direct.glsl reads.
    fn rows(&self, anchor: DVec3, shadow_record: Option<usize>) -> [Vec4; 3] {
        let cone = self.cone().map_or(Vec4::W, |outer| {
            let scale = 1.0 / (self.fields.inner_radians.clamp(0.0, outer).cos() - outer.cos()).max(1e-5);
            self.direction().as_vec3().extend(-outer.cos()) * scale
        });
        let position = self.offset_from(anchor).as_vec3();
        let record = shadow_record.map_or(-1.0, |record| record as f32);
        [position.extend(self.range().powi(-2) as f32), self.power().extend(record), cone]
    }
}

/// The lights that are enabled and not black.
#[derive(Default)]
pub(super) struct Lights {
    suns: BTreeMap<LightId, SceneLight>,
    pub lamps: BTreeMap<LightId, SceneLight>,
}

impl Lights {
    /// The slots whose lights may have changed. Of those that have only moved, these are the ones that hold a light.
    pub fn affected_by(&self, slots: &SnapshotChanges) -> Vec<Slot> {
        let mut affected = slots.changed.clone();
        for known in [&self.suns, &self.lamps] {
            if known.len() < slots.moved.len() {
                affected.extend(known.keys().map(|&(slot, _)| slot).filter(|it| slots.moved.binary_search(it).is_ok()));
            } else {
                affected.extend(slots.moved.iter().filter(|&&slot| known.range(ids_in(slot)).next().is_some()));
            }
        }
        affected.sort();
        affected.dedup();
        affected
    }

    /// Returns whether any light changed.
    pub fn update(&mut self, snapshot: &RenderSceneSnapshot, changed_slots: &[Slot]) -> bool {
        let mut changed = false;
        let suns_before = self.suns.len();
        for &slot in changed_slots {
            let now: BTreeMap<_, _> = snapshot
                .lights_of(slot)
                .filter(|(_, light)| light.value.enabled)
                .map(|(kind, light)| ((slot, kind), SceneLight::new(kind, light.pose, light.value.clone())))
                .filter(|(_, light)| light.power() != Vec3::ZERO)
                .collect();
            for (known, suns) in [(&mut self.suns, true), (&mut self.lamps, false)] {
                let now = || now.iter().filter(move |(_, light)| light.is_sun() == suns);
                let same = |(id, light): (&LightId, &SceneLight)| known.get(id) == Some(light);
                if known.range(ids_in(slot)).count() != now().count() || !now().all(same) {
                    for kind in [LightKind::Directional, LightKind::Point, LightKind::Spot] {
                        known.remove(&(slot, kind));
                    }
                    known.extend(now().map(|(id, light)| (*id, light.clone())));
                    changed = true;
                }
            }
        }
        if self.suns.len() > MAX_SUNS && suns_before <= MAX_SUNS {
            let count = self.suns.len();
            tracing::warn!("the level has {count} directional lights, and only the {MAX_SUNS} brightest shine");
        }
        changed
    }

    /// Adds or removes the editor's preview sun. Returns whether that changed anything.
    pub fn set_preview_sun(&mut self, shines: bool) -> bool {
        if !shines {
            return self.suns.remove(&PREVIEW_SUN).is_some();
        }
        // It meets each of the three axes at another angle, so that a block's faces can be told apart.
        let rotation = DQuat::from_euler(EulerRot::YXZ, 60_f64.to_radians(), -50_f64.to_radians(), 0.0);
        let pose = Pose::new(DVec3::ZERO, rotation);
        let fields = DirectionalLight::default().0;
        self.suns.insert(PREVIEW_SUN, SceneLight { kind: LightKind::Directional, pose, fields }).is_none()
    }

    /// Adds, changes or removes the sun that is part of the sky. Returns whether that changed anything.
    pub fn set_sky_sun(&mut self, sun: Option<Sunlight>) -> bool {
        let Some(Sunlight { to_light, lux }) = sun else { return self.suns.remove(&SKY_SUN).is_some() };
        let pose = Pose::new(DVec3::ZERO, DQuat::from_rotation_arc(DVec3::Z, to_light.as_dvec3().normalize()));
        let mut fields = DirectionalLight::default().0;
        (fields.color, fields.intensity) = (lux.into(), 1.0);
        let light = SceneLight { kind: LightKind::Directional, pose, fields };
        self.suns.insert(SKY_SUN, light.clone()) != Some(light)
    }

    /// The brightest sun that is not part of the sky.
    pub fn level_sun(&self) -> Option<Sunlight> {
        let (_, sun) = self.suns().into_iter().find(|&(id, _)| id != SKY_SUN)?;
        Some(Sunlight { to_light: -sun.direction().as_vec3(), lux: sun.power() })
    }

    /// Brightest first.
    pub fn suns(&self) -> Vec<(LightId, &SceneLight)> {
        let mut suns: Vec<_> = self.suns.iter().map(|(id, sun)| (*id, sun)).collect();
        suns.sort_by(|(_, a), (_, b)| b.power().element_sum().total_cmp(&a.power().element_sum()));
        suns.truncate(MAX_SUNS);
        suns
    }
}

/// The point and spot lights on the GPU, with their light clusters.
pub(super) struct Lamps {
    pub anchor: DVec3,
    pub grids: Vec<LightGrid>,
    /// See [`LightClusters::depth`].
    pub depth: u32,
    pub has_spots: bool,
    bounds: Vec<LampBounds>,
    rows: TexelTable,
    clusters: TexelTable,
}

impl Lamps {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            anchor: DVec3::ZERO,
            grids: Vec::new(),
            depth: 0,
            has_spots: false,
            bounds: Vec::new(),
            rows: TexelTable::new(gpu, "lamps", Format::R32G32B32A32_SFLOAT)?,
            clusters: TexelTable::new(gpu, "lamp_clusters", Format::R32_UINT)?,
        })
    }

    /// Uploads the lamps if they have `changed`, or if the camera has moved to another anchor.
    pub fn update(
        &mut self,
        rec: &mut Recorder,
        lights: &Lights,
        eye: DVec3,
        changed: bool,
        shadow_record: impl Fn(LightId) -> Option<usize>,
    ) -> Result<()> {
        let anchor = (eye / ANCHOR_SPACING_M).round() * ANCHOR_SPACING_M;
        if changed || anchor != self.anchor {
            self.anchor = anchor;
            self.has_spots = lights.lamps.values().any(|lamp| lamp.cone().is_some());
            let rows: Vec<_> = lights.lamps.iter().map(|(&id, lamp)| lamp.rows(anchor, shadow_record(id))).collect();
            self.rows.replace(rec, &rows)?;

            let bounds: Vec<_> = lights.lamps.values().map(|lamp| lamp.bounds(anchor)).collect();
            if bounds != self.bounds {
                let clusters = LightClusters::new(&bounds);
                self.clusters.replace(rec, &clusters.words)?;
                self.grids = clusters.grids;
                self.depth = clusters.depth;
                self.bounds = bounds;
            }
        }
        Ok(())
    }

    pub fn bind(&self, rec: &mut Recorder) {
        self.rows.bind(rec);
        self.clusters.bind(rec);
    }

    pub fn bytes(&self) -> u64 {
        self.rows.bytes() + self.clusters.bytes()
    }
}
