//! The lighting state of one world, and how it follows that world's changes.

use bytemuck::Zeroable;
use glam::Vec2;

use super::indirect::{IndirectLight, LightChanges, TracedFeatures};
use super::lights::{Lamps, Lights, MAX_SUNS};
use super::pixel_rays::PixelRays;
use super::probes::{ProbeInputs, Probes, SceneEdits};
use super::shadows::{Shadows, Sun};
use super::uniforms::{Features, FrameLights, Probe, padded};
use super::{LitFrame, Samplers};
use crate::error::Result;
use crate::frame::ViewMode;
use crate::gpu::{Gpu, Recorder};
use crate::post::{Accumulation, Showing, WorldPost};
use crate::sky::WorldSky;
use crate::textures::Materials;
use crate::tuning::Tuning;
use crate::visibility::View;

pub(crate) struct WorldLighting {
    pub materials: Materials,
    pub(super) lights: Lights,
    lamps: Lamps,
    pub(super) shadows: Shadows,
    pub(super) probes: Probes,
    /// At high quality. It takes the place of the probes' captures.
    pub(super) indirect: Option<IndirectLight>,
    pub(super) sky: WorldSky,
    pub post: WorldPost,
    /// Whether a cutout has got its holes in this frame, and so hides less than it did.
    pub masks_changed: bool,
    pub(super) accumulation: Accumulation,
    /// The camera, mode and exposure of the picture that is being accumulated.
    shown: Option<(View, ViewMode, f32)>,
}

impl WorldLighting {
    pub fn new(gpu: &Gpu, tuning: Tuning, is_traced: bool) -> Result<Self> {
        Ok(Self {
            materials: Materials::new(gpu, tuning.texture_pool_bytes)?,
            lights: Lights::default(),
            lamps: Lamps::new(gpu)?,
            shadows: Shadows::new(gpu)?,
            probes: Probes::new(gpu)?,
            indirect: is_traced.then(|| IndirectLight::new(gpu)).transpose()?,
            sky: WorldSky::new(gpu)?,
            post: WorldPost::default(),
            masks_changed: false,
            accumulation: Accumulation::default(),
            shown: None,
        })
    }

    pub fn bytes(&self) -> u64 {
        let lights = self.lamps.bytes() + self.shadows.bytes() + self.probes.bytes() + self.sky.bytes();
        self.materials.bytes() + lights + self.indirect.as_ref().map_or(0, IndirectLight::bytes) + self.post.bytes()
    }

    pub(super) fn update(&mut self, rec: &mut Recorder, frame: &LitFrame) -> Result<()> {
        let LitFrame { snapshot, slots, changes, camera, .. } = *frame;
        let showing = Some((camera, frame.mode, frame.exposure));
        let moved = self.shown != showing || changes.any;
        self.shown = showing;
        let materials = self.materials.update(rec)?;
        self.masks_changed = materials.masks;
        let preview_changed = self.lights.set_preview_sun(frame.preview_sun);
        let light_slots = self.lights.affected_by(slots);
        let lights_changed = self.lights.update(snapshot, &light_slots) || preview_changed;
        let sky = self.sky.update(rec, snapshot, self.lights.level_sun())?;
        let lights_changed = self.lights.set_sky_sun(self.sky.own_sun()) || lights_changed;
        let post_changed = self.post.update(
            snapshot,
            Showing {
                tone_mapped: matches!(frame.mode, ViewMode::Lit | ViewMode::Direct),
                with_effects: frame.mode == ViewMode::Lit,
                exposure: frame.exposure,
                is_live: frame.is_live,
            },
        );
        let all_slots = || slots.changed.iter().chain(&slots.moved);
        let probes_changed = all_slots().next().is_some() && self.probes.read(snapshot);
        if moved || materials.any || lights_changed || sky.any || post_changed || probes_changed {
            self.accumulation = Accumulation::default();
        }

        if let Some(indirect) = &mut self.indirect {
            let any = materials.any || lights_changed || sky.light > 0.0 || probes_changed;
            indirect.update(frame, &self.lights, LightChanges { any, slots: &light_slots, sky: sky.light });
        } else {
            let drawn_changed = || all_slots().any(|&slot| snapshot.instances(slot).iter().any(Option::is_some));
            let edits = SceneEdits {
                world: probes_changed
                    || materials.any
                    || changes.everything
                    || !changes.casters.is_empty()
                    || !changes.movers.is_empty()
                    || drawn_changed(),
                lighting: lights_changed || sky.light > 0.0 || materials.emission,
                // The preview sun is not part of the level, so no probe may keep its light, whatever the policy.
                command: frame.recapture_probes || preview_changed,
            };
            let policy = snapshot.settings().probe_update_policy;
            let loading = frame.loading || self.is_loading();
            self.probes.plan(rec, &ProbeInputs { edits, policy, eye: camera.origin, loading })?;
        }

        if changes.everything || materials.masks {
            self.shadows.mark_all_dirty();
        }
        if frame.scene.movers().count() == 0 {
            self.shadows.drop_still_layers();
        }
        self.shadows.mark_dirty(changes);
        let records_moved = self.shadows.plan(
            rec,
            &self.lights,
            lights_changed,
            &camera,
            frame.scene.extent(),
            self.probes.has_any(),
        )?;
        self.lamps.update(rec, &self.lights, camera.origin, lights_changed || records_moved, |id| {
            self.shadows.lamp_record(id)
        })
    }

    pub(super) fn bind(&self, rec: &mut Recorder, samplers: &Samplers) {
        self.materials.bind(rec, &samplers.repeating);
        self.lamps.bind(rec);
        self.shadows.bind(rec, &samplers.nearest);
        self.probes.bind(rec, samplers);
    }

    pub(super) fn features(&self, frame: &LitFrame) -> Features {
        Features {
            mode: frame.mode,
            pools: self.materials.pools(),
            vertex_colors: self.materials.has_models() || frame.snapshot.terrains().next().is_some(),
            suns: self.lights.suns().len(),
            sun_shadows: self.shadows.has_sun_maps(),
            lamps: !self.lights.lamps.is_empty(),
            lamp_depth: self.lamps.depth,
            spots: self.lamps.has_spots,
            lamp_shadows: self.shadows.has_lamp_maps(),
            probes: self.probes.has_any(),
            by_the_metre: self.materials.has_projections(),
            terrain_layers: self.materials.has_layers(),
            second_uvs: self.materials.has_second_uvs(),
            sky: self.sky.features(),
            traced: frame.scene.rays().map_or_else(TracedFeatures::default, |rays| {
                let totals = frame.scene.totals();
                TracedFeatures {
                    mirrors: self.materials.has_smooth() || totals.blended > 0,
                    emitters: !rays.emitters.is_empty(),
                    alpha_tested: rays.has_alpha_tested(),
                    cuts_by_the_metre: totals.cut_by_the_metre > 0,
                    painted_faces: totals.partial > 0,
                    probe_gains: self.probes.has_gains(),
                    blended: totals.blended > 0,
                }
            }),
        }
    }

    /// Whether a texture or the sky's image is on its way.
    pub(super) fn is_loading(&self) -> bool {
        self.materials.is_loading() || self.sky.is_loading()
    }

    /// Whether traced light needs more frames before the picture is worth accumulating.
    pub(super) fn is_converging(&self, mode: ViewMode) -> bool {
        mode == ViewMode::Lit && self.indirect.as_ref().is_some_and(|indirect| !indirect.has_converged())
    }

    /// The lighting uniforms of a view, at an exposure of 1.
    pub(super) fn uniforms(&self, view: &View, suns: &[Sun], probes: &[Probe]) -> FrameLights {
        let pixel_size = PixelRays::of(view).down.length();
        let mut tinted_suns: [Sun; MAX_SUNS] = padded(suns);
        tinted_suns[0].color *= self.sky.sun_tint().extend(1.0);
        FrameLights {
            exposure: 1.0,
            sun_count: suns.len() as u32,
            from_anchor: (view.origin - self.lamps.anchor).as_vec3(),
            grid_count: self.lamps.grids.len() as u32,
            atlas_texel: self.shadows.atlas_size().as_vec2().recip(),
            probe_count: probes.len() as u32,
            capturing: 0,
            pixel_size: pixel_size * if view.is_orthographic() { Vec2::X } else { Vec2::Y },
            rays: Zeroable::zeroed(),
            tracing: Zeroable::zeroed(),
            grids: padded(&self.lamps.grids),
            suns: tinted_suns,
            probes: padded(probes),
        }
    }
}
