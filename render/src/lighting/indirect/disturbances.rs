//! Where, and by how much, a frame's changes have altered the light. Cells near a change drop their old paths at once,
//! so a moving thing drags no shadow behind it. This is only an estimate: the schedule drops all old paths in any case.

use std::collections::BTreeMap;

use glam::{DVec3, Vec3, Vec4};
use jarvig_core::internal::scene::Slot;
use jarvig_core::internal::snapshot::LightKind;

use super::uniforms::{MAX_DISTURBANCES, PackedDisturbance};
use crate::lighting::LitFrame;
use crate::lighting::lights::{LightId, Lights, SceneLight};
use crate::scene::{Move, OrientedBox};

/// Old paths are dropped this many times faster than the light changes, which keeps their lag below what shows.
const HASTE: f32 = 3.0;
/// The light that a lamp bounces is taken to change within this distance, and less beyond.
const LAMP_REACH_M: f64 = 6.0;
const EVERYWHERE_M: f32 = 1e18;

/// What changed in a frame, other than instances.
#[derive(Clone, Copy)]
pub(in crate::lighting) struct LightChanges<'a> {
    pub any: bool,
    /// Those whose lights may have changed.
    pub slots: &'a [Slot],
    /// The share by which the sky's light did.
    pub sky: f32,
}

/// It spoils `amount` of the old light inside its sphere, and less by the square of the distance outside.
#[derive(Clone, Copy)]
struct Disturbance {
    center: DVec3,
    radius: f32,
    amount: f32,
}

#[derive(Clone, Copy, PartialEq)]
struct Shining {
    position: DVec3,
    direction: Vec3,
    power: Vec3,
    reach: f32,
}

#[derive(Default)]
pub(super) struct Disturbances {
    lamps: BTreeMap<LightId, Shining>,
    suns: BTreeMap<LightId, Shining>,
    of_this_frame: Vec<Disturbance>,
}

impl Disturbances {
    pub fn update(&mut self, frame: &LitFrame, lights: &Lights, changes: LightChanges) {
        let found = &mut self.of_this_frame;
        found.clear();
        found.extend(frame.moves.iter().filter_map(of_move));
        let eye = frame.camera.origin;
        if changes.sky > 0.0 {
            found.push(Disturbance { center: eye, radius: EVERYWHERE_M, amount: changes.sky });
        }
        if !changes.any {
            return;
        }
        for id in changes.slots.iter().flat_map(|&slot| [(slot, LightKind::Point), (slot, LightKind::Spot)]) {
            let now = lights.lamps.get(&id).map(|lamp| Shining::of(lamp, eye));
            let before = self.lamps.remove(&id);
            self.lamps.extend(now.map(|now| (id, now)));
            found.extend(of_light(before, now));
        }
        let suns: BTreeMap<_, _> = lights.suns().into_iter().map(|(id, sun)| (id, Shining::of(sun, eye))).collect();
        found.extend(suns.iter().filter_map(|(id, &now)| of_light(self.suns.remove(id), Some(now))));
        found.extend(self.suns.values().filter_map(|&gone| of_light(Some(gone), None)));
        self.suns = suns;
    }

    /// Takes those that matter most to what is around the eye.
    pub fn nearest(&mut self, eye: DVec3) -> Vec<PackedDisturbance> {
        let mut found = std::mem::take(&mut self.of_this_frame);
        let effect = |it: &Disturbance| it.amount * (it.radius / it.center.distance(eye) as f32).min(1.0).powi(2);
        found.retain(|it| it.radius <= EVERYWHERE_M && it.center.distance(eye) < 1e12 && effect(it) > 0.0);
        // The bits of a positive number are in its order.
        found.sort_by_cached_key(|it| std::cmp::Reverse(effect(it).to_bits()));
        let packed = |it: &Disturbance| PackedDisturbance {
            sphere: (it.center - eye).as_vec3().extend(it.radius),
            amount: Vec4::splat((HASTE * it.amount).min(1.0)),
        };
        found.iter().take(MAX_DISTURBANCES).map(packed).collect()
    }
}

impl Shining {
    fn of(light: &SceneLight, eye: DVec3) -> Self {
        let is_aimed = light.kind != LightKind::Point;
        Self {
            position: if light.is_sun() { eye } else { light.pose.position },
            direction: if is_aimed { light.direction().as_vec3() } else { Vec3::ZERO },
            power: light.power(),
            reach: if light.is_sun() { EVERYWHERE_M } else { light.range().min(LAMP_REACH_M) as f32 },
        }
    }
}

fn of_move(&[before, after]: &Move) -> Option<Disturbance> {
    let OrientedBox { center, half_size, .. } = after.or(before)?;
    let radius = half_size.length();
    let Some((before, after)) = before.zip(after).filter(|(before, after)| before != after) else {
        return Some(Disturbance { center, radius, amount: 1.0 });
    };
    let shift = before.center.distance(after.center) as f32;
    let amount =
        (shift + before.half_size.distance(after.half_size)) / radius + before.rotation.angle_between(after.rotation);
    // The sphere holds the place that it has left too.
    Some(Disturbance { center: before.center.midpoint(center), radius: radius + shift.min(8.0 * radius) / 2.0, amount })
}

fn of_light(before: Option<Shining>, now: Option<Shining>) -> Option<Disturbance> {
    let Shining { position, reach, .. } = now.or(before)?;
    let amount = before.zip(now).map_or(1.0, |(before, now)| {
        let dimming = before.power.distance(now.power) / before.power.length().max(now.power.length());
        dimming + before.position.distance(now.position) as f32 / reach + before.direction.distance(now.direction)
    });
    Some(Disturbance { center: position, radius: reach, amount })
}
