//! The emissive instances at which paths aim. Any others give their light too, but only to paths that happen on them.

use glam::{DVec3, Vec3Swizzles, Vec4};
use vulkano::format::Format;

use crate::error::Result;
use crate::gpu::{Gpu, Recorder};
use crate::lighting::table::TexelTable;
use crate::scene::{Emitter, RayScene};

/// Every bounce weighs each of them.
const MAX_EMITTERS: usize = 32;
/// They are ranked from the eye's position rounded to a multiple of this, so that small moves change nothing.
const RANKING_STEP_M: f64 = 4.0;

pub(super) struct Emitters {
    /// With their instances.
    chosen: Vec<(u32, Emitter)>,
    /// The eye, and the count of changes to emitters, when they were chosen.
    ranked_from: Option<(DVec3, u64)>,
    rows: TexelTable,
}

fn power(emitter: &Emitter) -> f32 {
    let half_size = emitter.bounds.half_size;
    (emitter.emission * half_size.dot(half_size.yzx())).min(1e20)
}

impl Emitters {
    pub fn new(gpu: &Gpu) -> Result<Self> {
        let rows = TexelTable::new(gpu, "emitter_rows", Format::R32G32B32A32_SFLOAT)?;
        Ok(Self { chosen: Vec::new(), ranked_from: None, rows })
    }

    /// Binds the rows that emitters.glsl reads, and returns how many emitters they hold.
    pub fn bind(&mut self, rec: &mut Recorder, rays: &RayScene, eye: DVec3) -> Result<u32> {
        let rounded = (eye / RANKING_STEP_M).round() * RANKING_STEP_M;
        let ranking = (rounded, rays.emitter_changes);
        if self.ranked_from.replace(ranking) != Some(ranking) {
            self.choose(rays, rounded);
        }
        let rows_of = |&(instance, emitter): &(u32, Emitter)| {
            let center = (emitter.bounds.center - eye).as_vec3();
            // A flat emitter needs some thickness for a ray to be aimed at its face.
            let half_size = emitter.bounds.half_size + 1e-4;
            [center.extend(power(&emitter)), half_size.extend(instance as f32), Vec4::from(emitter.bounds.rotation)]
        };
        let mut rows: Vec<_> = self.chosen.iter().map(rows_of).collect();
        if !rays.emitters.is_empty() {
            // The shader reads the first, even if none was chosen.
            rows.resize(rows.len().max(1), [Vec4::ZERO, Vec4::ONE, Vec4::W]);
            self.rows.replace(rec, &rows)?;
        }
        self.rows.bind(rec);
        Ok(self.chosen.len() as u32)
    }

    pub fn bytes(&self) -> u64 {
        self.rows.bytes()
    }

    /// Ties go by position, since the instances' numbers depend on the order of past edits.
    fn choose(&mut self, rays: &RayScene, eye: DVec3) {
        let importance = |emitter: &Emitter| {
            let reach = f64::from(emitter.bounds.half_size.length()).max(2.0 * RANKING_STEP_M);
            f64::from(power(emitter)) / emitter.bounds.center.distance(eye).max(reach).powi(2)
        };
        let key = |emitter: &Emitter| {
            [-importance(emitter), emitter.bounds.center.x, emitter.bounds.center.y, emitter.bounds.center.z]
        };
        let near = rays.emitters.iter().filter(|(_, emitter)| emitter.bounds.center.distance(eye) < 1e9);
        let mut ranked: Vec<_> = near.map(|(&instance, emitter)| (key(emitter), instance, *emitter)).collect();
        ranked.retain(|(key, _, emitter)| key[0] < 0.0 && emitter.bounds.half_size.max_element() < 1e9);
        let order = |a: &([f64; 4], u32, Emitter), b: &([f64; 4], u32, Emitter)| {
            a.0.partial_cmp(&b.0).expect("the keys are numbers")
        };
        if ranked.len() > MAX_EMITTERS {
            ranked.select_nth_unstable_by(MAX_EMITTERS, order);
            ranked.truncate(MAX_EMITTERS);
        }
        ranked.sort_by(order);
        self.chosen = ranked.into_iter().map(|(_, instance, emitter)| (instance, emitter)).collect();
    }
}
