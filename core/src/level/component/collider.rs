//! How an entity collides, where that differs from how it is drawn.

use glam::DVec3;

use crate::format::fields::declare::{choice, record};
use crate::format::fields::{Field, Rules, Unit};

record! {
    /// Changes how an entity collides, or makes an invisible wall or a trigger. What is drawn is solid without one.
    pub struct Collider {
        /// The shape that collides.
        shape: ColliderShape = ColliderShape::Auto, optional();
        /// The size of a box, sphere or capsule. A side of 0 fits the entity's mesh or block, or is 1 m if it has none.
        size_m: DVec3 = DVec3::ZERO, unit(Unit::Metres), zero_means("Fit"), not_negative(), optional();
        /// How far the shape is moved from where it would be.
        center_m: DVec3 = DVec3::ZERO, unit(Unit::Metres), optional();
        /// A trigger stops nothing. It tells the game when a pawn or a body enters and leaves.
        trigger: bool = false, optional();
        /// The layers that it is in, as bits.
        layer: u32 = 1, optional();
        /// The layers that it meets, as bits. Two things meet only if each one's mask has a layer of the other.
        mask: u32 = u32::MAX, optional();
        /// How much bodies grip it: 0 is ice. A contact uses the geometric mean of its two sides.
        friction: f64 = 0.5, within(0.0, 1000.0), usually(0.0, 2.0), optional();
        /// How much bodies bounce off it, from 0 to 1. A contact uses the greater of its two sides.
        restitution: f64 = 0.0, within(0.0, 1.0), optional();
    }
}

impl Collider {
    /// A collider of this shape, which fits the entity.
    pub fn new(shape: ColliderShape) -> Self {
        Self { shape, ..Self::default() }
    }

    /// A trigger in the shape of a box of this size.
    pub fn trigger(size_m: DVec3) -> Self {
        Self { size_m, trigger: true, ..Self::new(ColliderShape::Box) }
    }
}

impl Rules for Collider {
    fn omits(&self, key: &str) -> bool {
        match key {
            "size_m" => self.size_m == DVec3::ZERO,
            "center_m" => self.center_m == DVec3::ZERO,
            _ => false,
        }
    }

    fn for_inspector(&self, field: &Field) -> Option<Field> {
        let has_effect = match field.key {
            "shape" => true,
            _ if self.shape == ColliderShape::None => false,
            "size_m" => !matches!(self.shape, ColliderShape::Hull | ColliderShape::Mesh),
            "friction" | "restitution" => !self.trigger,
            _ => true,
        };
        has_effect.then_some(*field)
    }
}

choice! {
    /// The shape of a collider.
    pub enum ColliderShape {
        /// The entity's mesh, block or terrain, visible or not, or else a box. A dynamic body takes a model's hull.
        Auto = "auto" | "Auto",
        /// Nothing: things pass through the entity.
        None = "none" | "None",
        /// A box.
        Box = "box" | "Box",
        /// A sphere, as wide as the longest side of the size.
        Sphere = "sphere" | "Sphere",
        /// A capsule along the entity's Y axis.
        Capsule = "capsule" | "Capsule",
        /// The smallest convex shape around the mesh or block.
        Hull = "hull" | "Hull",
        /// The triangles of the mesh or block, with nothing inside.
        Mesh = "mesh" | "Mesh",
    }
}
