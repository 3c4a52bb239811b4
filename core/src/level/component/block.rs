//! A box for blocking out levels.

use std::sync::Arc;

use glam::DVec3;

use super::body::Body;
use super::shaping::Shaping;
use super::{BlockStep, Face, FaceId, FaceMaterial, Material};
use crate::format::fields::declare::record;
use crate::format::fields::{CarriedKey, Field, FieldErrors, Hint, Rules, Unit};
use crate::limits::BLOCK_MATERIALS;

/// How far a size may be outside its limits, or a cut below zero, to allow for rounding errors.
const TOLERANCE_M: f64 = 1e-9;
/// How far a bevel or an inset may exceed the largest that the size allows.
const CUT_TOLERANCE_M: f64 = 1e-6;

record! {
    /// A box with optional bevelled edges and inset faces, or a shape that the original engine made of one.
    pub struct ParametricBlock {
        /// The full extents, each from 0.05 to 1000.
        size_m: DVec3 = DVec3::ONE, unit(Unit::Metres), usually(ParametricBlock::MIN_SIZE_M, ParametricBlock::MAX_SIZE_M);
        /// The surface of every face that has none of its own.
        material: Material = Material::default();
        /// How far each face is shrunk and sunk: +X, -X, +Y, -Y, +Z, -Z.
        inset_m: [f64; 6] = [0.0; 6], unit(Unit::Metres), hint(Hint::Faces), optional();
        /// How far the edges are cut back.
        bevel_m: f64 = 0.0, unit(Unit::Metres), optional();
        /// A log of past shaping. It is never replayed.
        history: Vec<BlockStep> = Vec::new(), optional();
        /// The materials that single faces can have, in slots from 1. Slot 0 is `material`.
        materials: Vec<Material> = Vec::new(), lenient(), added_later();
        /// The faces that have a material of their own.
        face_materials: Vec<FaceMaterial> = Vec::new(), lenient(), added_later();
    }
    private {
        shaping: Option<Arc<Shaping>>,
    }
}

impl ParametricBlock {
    /// The shortest side allowed.
    pub const MIN_SIZE_M: f64 = 0.05;
    /// The longest side allowed.
    pub const MAX_SIZE_M: f64 = 1000.0;

    /// A plane: a block of 2 by 2 m that is as thin as a block can be.
    pub fn plane() -> Self {
        Self { size_m: DVec3::new(2.0, Self::MIN_SIZE_M, 2.0), ..Self::default() }
    }

    /// The largest bevel or inset that this size allows.
    pub fn largest_cut_m(&self) -> f64 {
        0.45 * self.size_m.min_element()
    }

    /// The material that this face is drawn with.
    pub fn material_on(&self, face: Face) -> &Material {
        self.own_material_on(face).unwrap_or(&self.material)
    }

    /// The face's own material, or `None` if it has the block's.
    pub fn own_material_on(&self, face: Face) -> Option<&Material> {
        self.own_material_of(face.into())
    }

    /// As [`material_on`](Self::material_on), for a face of the box or of a body.
    #[doc(hidden)]
    pub fn material_of(&self, face: FaceId) -> &Material {
        self.own_material_of(face).unwrap_or(&self.material)
    }

    #[doc(hidden)]
    pub fn own_material_of(&self, face: FaceId) -> Option<&Material> {
        let entry = self.face_materials.iter().find(|entry| entry.face == face.0)?;
        self.materials.get(entry.index()?)
    }

    /// Whether its shape was edited in the original engine. An edit to its size, insets or bevel is then refused: scale
    /// its entity instead.
    pub fn has_fixed_shape(&self) -> bool {
        self.shaping.as_ref().is_some_and(|shaping| shaping.is_fixed())
    }

    /// Whether its insets and its bevel can be changed.
    #[doc(hidden)]
    pub fn takes_cuts(&self) -> bool {
        self.shaping.as_ref().is_none_or(|shaping| shaping.takes_cuts())
    }

    /// Why a box is drawn in place of its real shape.
    #[doc(hidden)]
    pub fn stand_in_cause(&self) -> Option<String> {
        Some(self.shaping.as_ref()?.stand_in()?.1)
    }

    /// The ids of its body's faces. `None` if it is drawn as a box.
    #[doc(hidden)]
    pub fn body_faces(&self) -> Option<impl ExactSizeIterator<Item = FaceId>> {
        Some(self.body()?.faces.iter().map(|face| face.id))
    }

    /// The same box without the original engine's shape and history, and without the paint of faces that a box lacks.
    #[doc(hidden)]
    pub fn to_plain(&self) -> Self {
        let mut plain = Self { shaping: None, history: Vec::new(), ..self.clone() };
        if self.shaping.is_some() {
            plain.face_materials.retain(FaceMaterial::is_on_box);
        }
        plain
    }

    pub(crate) fn body(&self) -> Option<&Arc<Body>> {
        self.shaping.as_ref()?.body()
    }

    /// Whether any face is sunk.
    #[doc(hidden)]
    pub fn has_insets(&self) -> bool {
        self.inset_m != [0.0; 6]
    }

    /// Sets the size, clamped to its limits, and shrinks the bevel and the insets if they are too large for it.
    pub fn resize(&mut self, size_m: DVec3) {
        self.size_m = size_m.clamp(DVec3::splat(Self::MIN_SIZE_M), DVec3::splat(Self::MAX_SIZE_M));
        let largest = self.largest_cut_m();
        for cut in self.inset_m.iter_mut().chain([&mut self.bevel_m]) {
            *cut = cut.min(largest);
        }
    }
}

impl Rules for ParametricBlock {
    fn check(&self, errors: &mut FieldErrors) {
        let slots = self.materials.len();
        if slots > BLOCK_MATERIALS {
            errors.add("materials", format!("may hold at most {BLOCK_MATERIALS} materials, not {slots}"));
        }
        for (index, entry) in self.face_materials.iter().enumerate().filter(|(_, entry)| entry.slot as usize > slots) {
            let message = format!("must be from 0 to {slots}, which is how many `materials` holds, not {}", entry.slot);
            errors.add(&format!("face_materials.{index}.slot"), message);
        }
        if let Some(shaping) = &self.shaping {
            shaping.check_edit(self, errors);
        }
        let min = Self::MIN_SIZE_M;
        let max = Self::MAX_SIZE_M;
        if self.size_m.min_element() < min - TOLERANCE_M || self.size_m.max_element() > max + TOLERANCE_M {
            errors.add("size_m", format!("must be from {min} to {max} on each side"));
            return;
        }
        let largest = self.largest_cut_m();
        for (key, cuts) in [("inset_m", &self.inset_m[..]), ("bevel_m", &[self.bevel_m])] {
            if cuts.iter().any(|cut| !(-TOLERANCE_M..=largest + CUT_TOLERANCE_M).contains(cut)) {
                errors.add(key, format!("must be from 0 to {largest:.4}, which is 0.45 of the shortest side"));
            }
        }
    }

    fn omits(&self, key: &str) -> bool {
        match key {
            "materials" => self.materials.is_empty(),
            "face_materials" => self.face_materials.is_empty(),
            // The three keys of its shaping are all written or all omitted.
            _ => self.history.is_empty() && self.bevel_m == 0.0 && self.inset_m == [0.0; 6],
        }
    }

    fn is_needed_by(&self, key: &str, unknown_key: &str) -> bool {
        matches!(key, "inset_m" | "bevel_m" | "history") && matches!(unknown_key, "steps" | "intent" | "body")
    }

    fn belongs_last(&self, unknown_key: &str) -> bool {
        matches!(unknown_key, "surface_groups" | "next_surface_group")
    }

    fn carries(&self, key: &str) -> bool {
        Shaping::is_key(key)
    }

    fn carry(&mut self, version: u32, keys: Vec<CarriedKey>) {
        self.shaping = Shaping::new(self, version, keys);
    }

    fn carried(&self) -> (u32, &[CarriedKey]) {
        self.shaping.as_ref().map_or((1, &[]), |shaping| (shaping.version, &shaping.keys))
    }

    #[inline]
    fn settle(&mut self) {
        if let Some(shaping) = self.shaping.take() {
            self.shaping = shaping.after_edit(self);
        }
    }

    fn for_inspector(&self, field: &Field) -> Option<Field> {
        match field.key {
            "materials" | "face_materials" => None,
            "history" if self.history.is_empty() => None,
            "size_m" if self.has_fixed_shape() => None,
            "inset_m" | "bevel_m" if !self.takes_cuts() => None,
            "inset_m" | "bevel_m" => Some(field.usually(0.0, self.largest_cut_m())),
            _ => Some(*field),
        }
    }
}
