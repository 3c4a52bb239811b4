//! The shadow maps of a world: who gets how much of the atlas, and redrawing only what has changed.

mod atlas;
mod fitting;

use std::collections::BTreeMap;

use glam::{DVec3, UVec2, Vec2, Vec4};
use jarvig_core::component::Light;
use vulkano::format::Format;

use self::atlas::{Demand, LARGEST_TILE, SMALLEST_TILE, Tile, TileAllocator, share_budget};
pub(super) use self::fitting::{Ball, facing};
use self::fitting::{LAMP_NEAR_M, Placement};
use super::lights::{LightId, Lights, SceneLight};
use super::table::Table;
use super::uniforms::{Cascade, Sun};
use crate::error::Result;
use crate::gpu::{Gpu, Image, ImageSpec, Recorder, Sampler};
use crate::visibility::{Geometry, Rect, View};

/// Beyond this many, the lamps that are farthest from the camera cast no shadows.
const MAX_SHADOWED_LAMPS: usize = 256;
/// Lamps are ranked from the nearest point of a lattice this wide, so that small moves of the camera change nothing.
const RANKING_STEP_M: f64 = 8.0;
const PROBE_MAP_SIDE: u32 = 1024;

/// Whom a sun's maps serve. A probe has one map of its own, so that a capture does not depend on the camera.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Purpose {
    Camera,
    Probe,
}

/// The view that is about to be shaded.
#[derive(Clone, Copy)]
pub(super) enum Audience<'a> {
    Camera(&'a View),
    Probe(Ball),
}

struct Map {
    tile: Tile,
    /// What the tile holds.
    drawn: Option<Placement>,
    /// The part of it that is out of date; see [`Placement::covered_by`].
    spoiled: Option<Vec4>,
}

pub(super) struct Shadows {
    maps: BTreeMap<(LightId, Purpose), Vec<Map>>,
    allocator: TileAllocator,
    /// As it is drawn, and as it is sampled.
    atlas: [Image; 2],
    /// The first texel of each lamp's record in `records`.
    lamp_records: BTreeMap<LightId, usize>,
    records: Table,
    /// Where the camera was, and whether there were probes, when the atlas was shared out.
    planned_for: Option<(DVec3, bool)>,
}

fn new_atlas(gpu: &Gpu, size: UVec2) -> Result<[Image; 2]> {
    let image = gpu.image(ImageSpec::new(Format::R32_UINT, size.x, size.y).storage().aliased())?;
    Ok([image.clone(), image.as_format(Format::R32_SFLOAT)?])
}

fn demand(light: &SceneLight) -> Demand {
    let (maps, automatic) = match (light.is_sun(), fitting::is_cube(light)) {
        (true, _) => (fitting::cascade_count(&light.fields), 1024),
        (false, true) => (6, 512),
        (false, false) => (1, 1024),
    };
    let asked = light.fields.shadow_resolution;
    Demand {
        maps,
        side: if asked == 0 { automatic } else { asked.clamp(SMALLEST_TILE, LARGEST_TILE).next_power_of_two() },
    }
}

fn tuning(light: &Light) -> Vec4 {
    Vec4::new(light.depth_bias_m, light.slope_bias_m, light.normal_bias_m, fitting::filter_radius(light))
}

fn tile_center(tile: Tile) -> Vec2 {
    (UVec2::new(tile.x, tile.y) + tile.side / 2).as_vec2()
}

impl Map {
    /// The view that brings the map up to date, if it is not.
    fn refresh(&mut self, placement: Placement) -> Option<View> {
        let spoiled = self.spoiled.take();
        if self.drawn.replace(placement) != Some(placement) {
            return Some(placement.view());
        }
        let center = tile_center(self.tile);
        let [x, y, right, bottom] = (spoiled? + Vec4::from((center, center))).as_uvec4().to_array();
        Some(placement.view().cropped(Rect { x, y, width: right - x, height: bottom - y }))
    }
}

impl Shadows {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            maps: BTreeMap::new(),
            allocator: TileAllocator::default(),
            atlas: new_atlas(gpu, UVec2::ONE)?,
            lamp_records: BTreeMap::new(),
            records: Table::new(gpu, "lamp_shadows", Format::R32G32B32A32_SFLOAT)?,
            planned_for: None,
        })
    }

    /// Notes that casters within these spheres have changed.
    pub fn spoil(&mut self, casters: &[(DVec3, f32)]) {
        if casters.is_empty() {
            return;
        }
        for map in self.maps.values_mut().flatten() {
            let covered = map.drawn.and_then(|placement| placement.covered_by(casters));
            map.spoiled = map.spoiled.into_iter().chain(covered).reduce(fitting::union);
        }
    }

    pub fn spoil_all(&mut self) {
        self.maps.values_mut().flatten().for_each(|map| map.drawn = None);
    }

    /// Shares the atlas out, if anything that decides that has changed. Returns whether the lamps' records moved.
    pub fn plan(
        &mut self,
        rec: &mut Recorder,
        lights: &Lights,
        changed: bool,
        eye: DVec3,
        probes: bool,
    ) -> Result<bool> {
        let eye = (eye / RANKING_STEP_M).round() * RANKING_STEP_M;
        if self.planned_for.replace((eye, probes)) == Some((eye, probes)) && !changed {
            return Ok(false);
        }
        let mut lamps: Vec<_> = lights.lamps.iter().filter(|(_, lamp)| lamp.fields.cast_shadows).collect();
        let remoteness = |lamp: &SceneLight| lamp.pose.position.distance(eye) / fitting::lamp_shadow_distance(lamp);
        lamps.sort_by(|(_, a), (_, b)| remoteness(a).total_cmp(&remoteness(b)));
        lamps.truncate(MAX_SHADOWED_LAMPS);

        let suns = lights.suns().into_iter().filter(|(_, sun)| sun.fields.cast_shadows);
        let for_probes = suns.clone().filter(|_| probes);
        let (keys, mut demands): (Vec<_>, Vec<_>) = suns
            .map(|(id, sun)| ((id, Purpose::Camera), demand(sun)))
            .chain(for_probes.map(|(id, _)| ((id, Purpose::Probe), Demand { maps: 1, side: PROBE_MAP_SIDE })))
            .chain(lamps.iter().map(|&(&id, lamp)| ((id, Purpose::Camera), demand(lamp))))
            .unzip();
        share_budget(&mut demands);
        self.allocate(&keys.into_iter().zip(demands).collect());

        let corners = self.maps.values().flatten().map(|map| UVec2::new(map.tile.x, map.tile.y) + map.tile.side);
        let size = corners.fold(UVec2::ONE, UVec2::max).map(u32::next_power_of_two);
        if size != self.atlas[0].size() {
            self.atlas = new_atlas(rec.gpu(), size)?;
            self.spoil_all();
        }
        self.write_records(rec, lights)
    }

    /// Maps that keep their size keep their place, unless the gaps between them are too small for the rest.
    fn allocate(&mut self, demands: &BTreeMap<(LightId, Purpose), Demand>) {
        let met = |key: &_, maps: &[Map]| {
            demands
                .get(key)
                .is_some_and(|demand| (demand.maps as usize, demand.side) == (maps.len(), maps[0].tile.side))
        };
        for (_, maps) in self.maps.extract_if(.., |key, maps| !met(key, maps)) {
            maps.into_iter().for_each(|map| self.allocator.free(map.tile));
        }
        let mut unmet: Vec<_> = demands.iter().filter(|(key, _)| !self.maps.contains_key(key)).collect();
        unmet.sort_by_key(|(_, demand)| std::cmp::Reverse(demand.side));
        for (key, demand) in unmet {
            let new_map = |_| Some(Map { tile: self.allocator.allocate(demand.side)?, drawn: None, spoiled: None });
            let Some(maps) = (0..demand.maps).map(new_map).collect() else {
                // In an empty atlas, squares placed largest first leave no gaps, and the budget has been kept.
                (self.maps, self.allocator) = Default::default();
                return self.allocate(demands);
            };
            self.maps.insert(*key, maps);
        }
    }

    /// The texels that `lamp_shadow` in shadow.glsl reads.
    fn write_records(&mut self, rec: &mut Recorder, lights: &Lights) -> Result<bool> {
        let mut rows = Vec::new();
        let before = std::mem::take(&mut self.lamp_records);
        for ((id, _), maps) in &self.maps {
            let Some(lamp) = lights.lamps.get(id) else { continue };
            self.lamp_records.insert(*id, rows.len());
            let Placement { scale, far, .. } = Placement::of_lamp(lamp, 0, maps[0].tile);
            // Where the range ends first, the light fades by itself.
            let fades_at = if far < lamp.range() { far as f32 } else { f32::MAX };
            rows.push(fitting::lamp_rotation(lamp).inverse().as_quat().into());
            rows.push(tuning(&lamp.fields));
            rows.push(Vec4::new(scale as f32, LAMP_NEAR_M, fades_at, f32::from(fitting::is_cube(lamp))));
            let reach = maps[0].tile.side as f32 / 2.0 - fitting::margin(&lamp.fields);
            rows.extend(maps.iter().map(|map| Vec4::from((tile_center(map.tile), reach, 0.0))));
        }
        self.records.replace(rec, &rows)?;
        Ok(before != self.lamp_records)
    }

    /// Draws whatever is out of date in the maps that `audience` needs. Returns the suns, as it is to see them.
    pub fn draw(
        &mut self,
        rec: &mut Recorder,
        geometry: &mut Geometry,
        lights: &Lights,
        audience: Audience,
    ) -> Result<Vec<Sun>> {
        let mut views = Vec::new();
        let suns = lights.suns().into_iter().map(|(id, sun)| self.place_sun(id, sun, audience, &mut views)).collect();
        for ((id, _), maps) in &mut self.maps {
            let Some(lamp) = lights.lamps.get(id) else { continue };
            let reach = fitting::lamp_shadow_distance(lamp);
            let matters = match audience {
                Audience::Camera(view) => view.sees(lamp.pose.position, reach as f32),
                Audience::Probe(_) => true,
            };
            if matters {
                let refresh = |(face, map): (usize, &mut Map)| map.refresh(Placement::of_lamp(lamp, face, map.tile));
                views.extend(maps.iter_mut().enumerate().filter_map(refresh));
            }
        }
        if !views.is_empty() {
            rec.pass("shadows");
            geometry.draw_depth(rec, &views, &self.atlas[0])?;
        }
        Ok(suns)
    }

    fn place_sun(&mut self, id: LightId, sun: &SceneLight, audience: Audience, views: &mut Vec<View>) -> Sun {
        let (eye, purpose, balls) = match audience {
            Audience::Camera(view) => (view.origin, Purpose::Camera, fitting::cascades(&sun.fields, view)),
            Audience::Probe(Ball { center, radius }) => {
                let radius = (2.0 * radius).max(20.0).min(fitting::shadow_distance(&sun.fields));
                (center, Purpose::Probe, vec![Ball { center, radius }])
            }
        };
        let maps = self.maps.get_mut(&(id, purpose)).map(Vec::as_mut_slice).unwrap_or_default();
        let mut uniform = Sun {
            to_light: -sun.direction().as_vec3(),
            cascade_count: maps.len() as u32,
            color: sun.power().extend(0.0),
            right: (sun.pose.rotation * DVec3::X).as_vec3().extend(0.0),
            up: (sun.pose.rotation * DVec3::Y).as_vec3().extend(0.0),
            shadow_tuning: tuning(&sun.fields),
            cascades: Default::default(),
        };
        for ((map, ball), cascade) in maps.iter_mut().zip(balls).zip(&mut uniform.cascades) {
            let placement = Placement::of_sun(sun, ball, map.tile);
            views.extend(map.refresh(placement));
            let origin = sun.pose.rotation.inverse() * (placement.origin - eye);
            *cascade = Cascade {
                sphere: (ball.center - eye).extend(ball.radius).as_vec4(),
                map: DVec3::new(origin.x, -origin.y, placement.far - origin.z).extend(placement.scale).as_vec4(),
                tile: Vec4::from((tile_center(map.tile), placement.depth_per_metre() as f32, 0.0)),
            };
        }
        uniform
    }

    pub fn lamp_record(&self, id: LightId) -> Option<usize> {
        self.lamp_records.get(&id).copied()
    }

    pub fn has_lamp_maps(&self) -> bool {
        !self.lamp_records.is_empty()
    }

    pub fn has_sun_maps(&self) -> bool {
        self.maps.len() > self.lamp_records.len()
    }

    pub fn atlas_size(&self) -> UVec2 {
        self.atlas[0].size()
    }

    pub fn bytes(&self) -> u64 {
        self.atlas[0].bytes() + self.records.bytes()
    }

    pub fn bind(&self, rec: &mut Recorder, nearest: &Sampler) {
        rec.bind("shadow_atlas", self.atlas[1].with(nearest));
        self.records.bind(rec);
    }
}
