//! Putting materials on entities and on the faces of blocks.

use jarvig_core::EntityUuid;
use jarvig_core::component::{FaceId, Material};
use jarvig_core::internal::arrange;

use super::EditorState;
use crate::text::face_title;

impl EditorState {
    /// Puts the material on the whole of each entity. For a group, that is everything in it.
    pub fn apply_material(&mut self, entities: Vec<EntityUuid>, material: &Material) {
        let edits = arrange::apply_material(self.scene(), &entities, material);
        if edits.is_empty() {
            self.warn("A material goes on a mesh or a block");
        } else {
            self.apply("Set Textures", edits);
            self.last_material = Some(material.clone());
        }
    }

    pub fn paint_face(&mut self, entity: EntityUuid, face: FaceId, material: &Material) {
        let Some(entity) = self.scene().entity(entity) else { return };
        let Some(block) = entity.get() else { return };
        let label = format!("Paint {}", face_title(block, face));
        match arrange::paint_face(entity, face, material) {
            Ok(edit) => drop(self.apply(&label, [edit])),
            Err(error) => self.warn(error.to_string()),
        }
    }
}
