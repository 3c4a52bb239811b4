//! A world's shadow maps, which share one atlas and are cached between frames.
//!
//! [`Shadows::plan`] gives each light its tiles of the atlas, within a budget. A [`ShadowMap`] remembers the
//! [`MapProjection`] that its tile was drawn with, and the rectangle that changed casters have made dirty.
//! [`Shadows::draw`] redraws only what is out of date for the view that is about to be shaded.
//!
//! While some casters keep moving, a second atlas holds the others. A dirty rectangle is then copied from there, and
//! only the movers are drawn over it.
//!
//! This module chooses the views, and `visibility` rasterises them. Filtering is in `shaders/lighting/shadow.glsl`.

mod atlas;
mod cascades;
mod fitting;
mod map;
mod uniforms;

use std::collections::BTreeMap;

use glam::{DVec3, UVec2, Vec3, Vec4};
use jarvig_core::component::Light;
use vulkano::format::Format;

use self::atlas::{BUDGET, LARGEST_TILE, MapRequest, SMALLEST_TILE, TileAllocator, share_budget};
use self::cascades::MAX_CASCADES;
use self::fitting::{LAMP_NEAR_M, MapProjection};
pub(super) use self::fitting::{Sphere, rotation_from_axes};
use self::map::{Layer, Redraws, ShadowMap, tile_center};
use self::uniforms::Cascade;
pub(super) use self::uniforms::Sun;
use super::lights::{LightId, Lights, MAX_SUNS, SceneLight};
use super::table::TexelTable;
use crate::error::Result;
use crate::gpu::{Gpu, Image, ImageSpec, Recorder, Sampler};
use crate::scene::{Extent, SceneChanges};
use crate::visibility::{Casters, GeometryPasses, View};

/// Beyond this many, the lamps that are farthest from the camera cast no shadows.
const MAX_SHADOWED_LAMPS: usize = 256;
/// Lamps are ranked from the camera's position rounded to a multiple of this, so that small moves change nothing.
const RANKING_STEP_M: f64 = 8.0;
const PROBE_MAP_SIDE: u32 = 1024;
const FAR_PROBE_MAP_SIDE: u32 = 512;
/// In a far cascade the filter is wider than a wall is thick, and brings up to this share of the sun to the foot of the
/// wall's inner side. So much is taken off every penumbra there.
const FAR_LEAK: f32 = 0.35;
/// Keeps a biased position finite.
const LARGEST_BIAS_M: f32 = 1e6;

// `share_budget` needs every map to fit at the smallest size.
const _: () = {
    let maps = 6 * MAX_SHADOWED_LAMPS as u32 + 2 * MAX_CASCADES * MAX_SUNS as u32;
    assert!(maps * SMALLEST_TILE * SMALLEST_TILE <= BUDGET[0] * BUDGET[1]);
};

/// What a map is used for. Probes have their own maps of each sun, so that a capture does not depend on the camera.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum MapUse {
    Camera,
    FarFromCamera,
    Probe,
    FarFromProbe,
}

/// The view that is about to be shaded.
#[derive(Clone, Copy)]
pub(super) enum ShadedView<'a> {
    Camera(&'a View),
    /// A camera that also sees what is out of its view, in reflections.
    Mirrors(&'a View),
    Probe(Sphere),
}

/// In order of importance.
type Requests = Vec<((LightId, MapUse), MapRequest)>;

pub(super) struct Shadows {
    maps: BTreeMap<(LightId, MapUse), Vec<ShadowMap>>,
    allocator: TileAllocator,
    atlas: Atlas,
    /// The still layers, at the same places.
    still_atlas: Option<Image>,
    /// The first texel of each lamp's record in `records`.
    lamp_records: BTreeMap<LightId, usize>,
    records: TexelTable,
    /// The camera's rounded position, and what the suns asked for, when the tiles were last assigned.
    planned_for: Option<(DVec3, Requests)>,
    level: Option<Extent>,
}

/// Two views of one image. Depth is written with integer atomics, and sampled as floats.
struct Atlas {
    as_uint: Image,
    as_float: Image,
}

impl Atlas {
    fn spec(size: UVec2) -> ImageSpec {
        ImageSpec::new(Format::R32_UINT, size.x, size.y).storage()
    }

    fn new(gpu: &Gpu, size: UVec2) -> Result<Self> {
        let as_uint = gpu.image(Self::spec(size).aliased())?;
        let as_float = as_uint.as_format(Format::R32_SFLOAT)?;
        Ok(Self { as_uint, as_float })
    }
}

fn request(light: &SceneLight) -> MapRequest {
    let (maps, automatic) = match (light.is_sun(), fitting::is_cube(light)) {
        (true, _) => (cascades::near_count(&light.fields), 1024),
        (false, true) => (6, 512),
        (false, false) => (1, 1024),
    };
    let asked = light.fields.shadow_resolution;
    MapRequest {
        maps,
        side: if asked == 0 { automatic } else { asked.clamp(SMALLEST_TILE, LARGEST_TILE).next_power_of_two() },
    }
}

fn sun_requests(lights: &Lights, camera: &View, level: Option<Extent>, probes: bool) -> Requests {
    let mut suns = lights.suns();
    suns.retain(|(_, sun)| sun.fields.cast_shadows);
    let uses = [MapUse::Camera, MapUse::Probe, MapUse::FarFromCamera, MapUse::FarFromProbe];
    let of_sun = |map_use, sun: &SceneLight| match map_use {
        MapUse::Camera => request(sun),
        MapUse::FarFromCamera => {
            MapRequest { maps: cascades::far(&sun.fields, camera, level).len() as u32, ..request(sun) }
        }
        MapUse::Probe => MapRequest { maps: probes.into(), side: PROBE_MAP_SIDE },
        MapUse::FarFromProbe => {
            let maps = cascades::most_far_from_probe(&sun.fields, level.filter(|_| probes));
            MapRequest { maps, side: FAR_PROBE_MAP_SIDE }
        }
    };
    let of_use = |map_use| suns.iter().map(move |&(id, sun)| ((id, map_use), of_sun(map_use, sun)));
    uses.into_iter().flat_map(of_use).filter(|(_, request)| request.maps > 0).collect()
}

fn shadow_params(light: &Light) -> Vec4 {
    let biases = Vec3::new(light.depth_bias_m, light.slope_bias_m, light.normal_bias_m);
    biases.min(Vec3::splat(LARGEST_BIAS_M)).extend(fitting::filter_radius(light))
}

impl Shadows {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        Ok(Self {
            maps: BTreeMap::new(),
            allocator: TileAllocator::default(),
            atlas: Atlas::new(gpu, UVec2::ONE)?,
            still_atlas: None,
            lamp_records: BTreeMap::new(),
            records: TexelTable::new(gpu, "lamp_shadows", Format::R32G32B32A32_SFLOAT)?,
            planned_for: None,
            level: None,
        })
    }

    /// Marks what the scene's changed casters may cover as dirty.
    pub fn mark_dirty(&mut self, changes: &SceneChanges) {
        map::mark_dirty(self.maps.values_mut().flatten().map(|map| &mut map.still), &changes.casters);
        for spheres in [&changes.casters, &changes.movers] {
            map::mark_dirty(self.maps.values_mut().flatten().map(|map| &mut map.whole), spheres);
        }
    }

    pub fn mark_all_dirty(&mut self) {
        for map in self.maps.values_mut().flatten() {
            *map = ShadowMap::new(map.tile);
        }
    }

    pub fn drop_still_layers(&mut self) {
        if self.still_atlas.take().is_some() {
            self.maps.values_mut().flatten().for_each(|map| map.still = Layer::default());
        }
    }

    /// Assigns the tiles again, if the lights, the camera, the level's extent or the probes call for it. Returns whether
    /// the lamps' records moved.
    pub fn plan(
        &mut self,
        rec: &mut Recorder,
        lights: &Lights,
        changed: bool,
        camera: &View,
        level: Option<Extent>,
        probes: bool,
    ) -> Result<bool> {
        self.level = level;
        let eye = (camera.origin / RANKING_STEP_M).round() * RANKING_STEP_M;
        let of_suns = sun_requests(lights, camera, level, probes);
        if !changed && self.planned_for.as_ref().is_some_and(|planned| (planned.0, &planned.1) == (eye, &of_suns)) {
            return Ok(false);
        }
        self.planned_for = Some((eye, of_suns.clone()));
        let mut lamps: Vec<_> = lights.lamps.iter().filter(|(_, lamp)| lamp.fields.cast_shadows).collect();
        let relative_distance =
            |lamp: &SceneLight| lamp.pose.position.distance(eye) / fitting::lamp_caster_distance(lamp);
        lamps.sort_by(|(_, a), (_, b)| relative_distance(a).total_cmp(&relative_distance(b)));
        lamps.truncate(MAX_SHADOWED_LAMPS);

        let of_lamps = lamps.iter().map(|&(&id, lamp)| ((id, MapUse::Camera), request(lamp)));
        let (keys, mut requests): (Vec<_>, Vec<_>) = of_suns.into_iter().chain(of_lamps).unzip();
        share_budget(&mut requests);
        self.allocate(&keys.into_iter().zip(requests).collect());

        let corners = self.maps.values().flatten().map(|map| UVec2::new(map.tile.x, map.tile.y) + map.tile.side);
        let size = corners.fold(UVec2::ONE, UVec2::max).map(u32::next_power_of_two);
        if size != self.atlas.as_uint.size() {
            self.atlas = Atlas::new(rec.gpu(), size)?;
            self.still_atlas = None;
            self.mark_all_dirty();
        }
        self.write_records(rec, lights)
    }

    /// Maps that keep their size keep their place, unless the gaps between them are too small for the rest.
    fn allocate(&mut self, requests: &BTreeMap<(LightId, MapUse), MapRequest>) {
        let met = |key: &_, maps: &[ShadowMap]| {
            requests
                .get(key)
                .is_some_and(|request| (request.maps as usize, request.side) == (maps.len(), maps[0].tile.side))
        };
        for (_, maps) in self.maps.extract_if(.., |key, maps| !met(key, maps)) {
            for map in maps {
                self.allocator.free(map.tile);
            }
        }
        let mut unmet: Vec<_> = requests.iter().filter(|(key, _)| !self.maps.contains_key(key)).collect();
        unmet.sort_by_key(|(_, request)| std::cmp::Reverse(request.side));
        for (key, request) in unmet {
            let new_map = |_| self.allocator.allocate(request.side).map(ShadowMap::new);
            let Some(maps) = (0..request.maps).map(new_map).collect() else {
                // Start again with an empty atlas. Squares that are placed largest first leave no gaps, and the
                // requests are within the budget, so this succeeds.
                self.maps.clear();
                self.allocator = TileAllocator::default();
                return self.allocate(requests);
            };
            self.maps.insert(*key, maps);
        }
    }

    /// Uploads the records that `lamp_shadow` in shadow.glsl reads. Returns whether any record moved.
    fn write_records(&mut self, rec: &mut Recorder, lights: &Lights) -> Result<bool> {
        let mut rows = Vec::new();
        let before = std::mem::take(&mut self.lamp_records);
        for ((id, _), maps) in &self.maps {
            let Some(lamp) = lights.lamps.get(id) else { continue };
            self.lamp_records.insert(*id, rows.len());
            let MapProjection { scale, reach, .. } = MapProjection::of_lamp(lamp, 0, maps[0].tile);
            // Where the range ends first, the light fades by itself.
            let fades_at = if reach < lamp.range() { reach as f32 } else { f32::MAX };
            rows.push(fitting::lamp_rotation(lamp).inverse().as_quat().into());
            rows.push(shadow_params(&lamp.fields));
            rows.push(Vec4::new(scale as f32, LAMP_NEAR_M, fades_at, f32::from(fitting::is_cube(lamp))));
            let half_side = maps[0].tile.side as f32 / 2.0 - fitting::margin(&lamp.fields);
            rows.extend(maps.iter().map(|map| Vec4::from((tile_center(map.tile), half_side, 0.0))));
        }
        self.records.replace(rec, &rows)?;
        Ok(before != self.lamp_records)
    }

    /// Redraws what is out of date in the maps that `shaded_view` needs. Returns the suns' uniforms for that view.
    pub fn draw(
        &mut self,
        rec: &mut Recorder,
        geometry: &mut GeometryPasses,
        lights: &Lights,
        shaded_view: ShadedView,
    ) -> Result<Vec<Sun>> {
        let mut redraws = Redraws { whole: Vec::new(), still: geometry.has_movers().then(Vec::new) };
        let suns =
            lights.suns().into_iter().map(|(id, sun)| self.place_sun(id, sun, shaded_view, &mut redraws)).collect();
        for ((id, _), maps) in &mut self.maps {
            let Some(lamp) = lights.lamps.get(id) else { continue };
            let reach = fitting::lamp_shadow_distance(lamp);
            let matters = match shaded_view {
                ShadedView::Camera(view) => view.sees(lamp.pose.position, reach as f32),
                ShadedView::Mirrors(_) | ShadedView::Probe(_) => true,
            };
            if matters {
                for (face, map) in maps.iter_mut().enumerate() {
                    map.refresh(MapProjection::of_lamp(lamp, face, map.tile), &mut redraws);
                }
            }
        }
        if !redraws.whole.is_empty() {
            rec.pass("shadows");
            self.redraw(rec, geometry, &redraws)?;
        }
        Ok(suns)
    }

    fn redraw(&mut self, rec: &mut Recorder, geometry: &mut GeometryPasses, redraws: &Redraws) -> Result<()> {
        let atlas = &self.atlas.as_uint;
        let Some(still_views) = &redraws.still else {
            return geometry.draw_depth(rec, &redraws.whole, atlas, Casters::All);
        };
        let still = match &mut self.still_atlas {
            Some(still) => still,
            none => none.insert(rec.gpu().image(Atlas::spec(atlas.size()))?),
        };
        geometry.draw_depth(rec, still_views, still, Casters::Still)?;
        rec.bind("still_depth", &*still);
        geometry.draw_depth(rec, &redraws.whole, atlas, Casters::Movers)
    }

    fn place_sun(&mut self, id: LightId, sun: &SceneLight, shaded_view: ShadedView, redraws: &mut Redraws) -> Sun {
        let (fields, level) = (&sun.fields, self.level);
        let (eye, groups) = match shaded_view {
            ShadedView::Camera(view) | ShadedView::Mirrors(view) => {
                let far = cascades::far(fields, view, level);
                (view.origin, [(MapUse::Camera, cascades::near(fields, view)), (MapUse::FarFromCamera, far)])
            }
            ShadedView::Probe(influence) => {
                let near = vec![cascades::near_probe(fields, influence)];
                let far = cascades::far_from_probe(fields, influence, level);
                (influence.center, [(MapUse::Probe, near), (MapUse::FarFromProbe, far)])
            }
        };
        let mut uniform = Sun {
            to_light: -sun.direction().as_vec3(),
            cascade_count: 0,
            color: sun.power().extend(0.0),
            right: (sun.pose.rotation * DVec3::X).as_vec3().extend(0.0),
            up: (sun.pose.rotation * DVec3::Y).as_vec3().extend(0.0),
            shadow_params: shadow_params(fields),
            cascades: Default::default(),
        };
        for ((map_use, spheres), leak) in groups.into_iter().zip([0.0, FAR_LEAK]) {
            for (map, sphere) in self.maps.get_mut(&(id, map_use)).into_iter().flatten().zip(spheres) {
                let projection = MapProjection::of_sun(sun, sphere, map.tile);
                map.refresh(projection, redraws);
                let origin = sun.pose.rotation.inverse() * (projection.origin - eye);
                uniform.cascades[uniform.cascade_count as usize] = Cascade {
                    sphere: (sphere.center - eye).extend(sphere.radius).as_vec4(),
                    map: DVec3::new(origin.x, -origin.y, projection.far - origin.z).extend(projection.scale).as_vec4(),
                    tile: Vec4::from((tile_center(map.tile), projection.depth_per_metre() as f32, leak)),
                };
                uniform.cascade_count += 1;
            }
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
        self.atlas.as_uint.size()
    }

    pub fn bytes(&self) -> u64 {
        self.atlas.as_uint.bytes() + self.still_atlas.as_ref().map_or(0, Image::bytes) + self.records.bytes()
    }

    pub fn bind(&self, rec: &mut Recorder, nearest: &Sampler) {
        rec.bind("shadow_atlas", self.atlas.as_float.with(nearest));
        self.records.bind(rec);
    }
}
