//! Putting a material on a terrain, as a layer.

use glam::{DVec3, Vec3Swizzles};
use jarvig_core::component::{Material, Terrain};
use jarvig_core::internal::terrain::{new_layer, set_layer_material};
use jarvig_core::internal::text::{printable, quoted};
use jarvig_core::limits::TERRAIN_LAYERS;
use jarvig_core::terrain::{PaintBrush, PaintKind};
use jarvig_core::{Edit, EntityRef, EntityUuid};

use super::{horizontal_scale, with_terrain, world_to_local};
use crate::action::{BrushMode, Tool};
use crate::state::EditorState;

/// Long enough for the first dab of a dropped material to cover the ground.
const DROP_SECONDS: f64 = 1.0;

/// What putting a material on a terrain comes to.
#[derive(Clone, Copy)]
enum Outcome {
    /// It becomes the first layer.
    Cover,
    Add,
    /// This layer has the material already.
    Choose(usize),
    Replace(usize),
    Full,
    Glass,
}

/// A material that is held over a terrain, or applied to it.
pub struct LayerDrop<'a> {
    pub terrain: EntityUuid,
    pub material: &'a Material,
    /// Where it is dropped, in the world.
    pub at: Option<DVec3>,
    /// Whether it is for the layer that shows there, and not for a new one.
    pub replaces: bool,
}

impl LayerDrop<'_> {
    fn outcome(&self, entity: EntityRef, terrain: &Terrain) -> Outcome {
        let layers = &terrain.material_layers;
        let is_same = |other: &Material| other.scheme == self.material.scheme && other.name == self.material.name;
        match (self.at.filter(|_| self.replaces), layers.iter().rposition(|layer| is_same(&layer.material))) {
            _ if self.material.is_glass() => Outcome::Glass,
            _ if layers.is_empty() => Outcome::Cover,
            (Some(at), _) => {
                let weights = terrain.layer_weights(world_to_local(entity, at).xz());
                Outcome::Replace((0..layers.len()).max_by(|&a, &b| weights[a].total_cmp(&weights[b])).unwrap_or(0))
            }
            (None, Some(index)) => Outcome::Choose(index),
            (None, None) if layers.len() >= TERRAIN_LAYERS => Outcome::Full,
            (None, None) => Outcome::Add,
        }
    }

    /// What [`perform`](Self::perform) would do, in words.
    pub fn hint(&self, state: &EditorState) -> String {
        const OR_REPLACE: &str = "Shift: replace the textures of the layer here";
        let Some((entity, terrain)) = state.scene().entity(self.terrain).and_then(with_terrain) else {
            return String::new();
        };
        let name_of = |index: usize| quoted(&terrain.material_layers[index].name);
        match self.outcome(entity, terrain) {
            Outcome::Cover => format!("Cover all of {}, as its first layer", printable(entity.name())),
            Outcome::Add => format!("Add a layer, and paint with it\n{OR_REPLACE}"),
            Outcome::Choose(index) => format!("Paint with the layer {}\n{OR_REPLACE}", name_of(index)),
            Outcome::Replace(index) => format!("Replace the textures of the layer {}", name_of(index)),
            Outcome::Full => format!("A terrain has at most {TERRAIN_LAYERS} layers\n{OR_REPLACE}"),
            Outcome::Glass => "The ground cannot be glass".to_owned(),
        }
    }

    pub fn perform(&self, state: &mut EditorState) {
        let Some((entity, terrain)) = state.scene().entity(self.terrain).and_then(with_terrain) else { return };
        let outcome = self.outcome(entity, terrain);
        let mut terrain = terrain.clone();
        let (label, index) = match outcome {
            Outcome::Full | Outcome::Glass => {
                return state.warn(self.hint(state).lines().next().unwrap_or_default().to_owned());
            }
            Outcome::Cover | Outcome::Add => {
                terrain.material_layers.push(new_layer(&terrain, self.material));
                ("Add Layer", terrain.material_layers.len() - 1)
            }
            Outcome::Choose(index) => ("Paint Ground", index),
            Outcome::Replace(index) => {
                set_layer_material(&mut terrain, index, self.material);
                ("Set Layer Textures", index)
            }
        };
        let goes_on_to_paint = matches!(outcome, Outcome::Add | Outcome::Choose(_));
        if let Some(at) = self.at.filter(|_| goes_on_to_paint) {
            let radius_m = state.brush.radius_on(entity, &terrain) / horizontal_scale(entity);
            let center = world_to_local(entity, at).xz();
            PaintBrush::new(PaintKind::Paint, radius_m).apply_to_layer(&mut terrain, index, center, DROP_SECONDS);
        }
        let id = terrain.material_layers[index].id;
        if state.apply(label, [Edit::SetComponent(self.terrain, terrain.into())]).is_none() {
            return;
        }
        state.selection.set([self.terrain]);
        state.brush.layer = Some(id);
        if goes_on_to_paint {
            state.tool = Tool::Terrain;
            state.brush.mode = BrushMode::Paint;
        }
    }
}
