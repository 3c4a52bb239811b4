//! The commands of the Build menu that change the selection: Hollow, doors and windows, and making a cutter.

use jarvig_core::component::ComponentKind;
use jarvig_core::internal::arrange::hollow;
use jarvig_core::internal::blockout::{CutLayers, DrawPlane, can_be_cut, toggle_cutters, wall_in_view};
use jarvig_core::internal::geometry::idle_cutter;
use jarvig_core::internal::numbered_names;
use jarvig_core::internal::text::quoted;
use jarvig_core::{Edit, EntityRef, EntityUuid};

use super::Viewport;
use super::drawing::create_numbered;
use super::picking::SurfaceHit;
use crate::action::Creatable;
use crate::state::EditorState;

/// Whether Hollow can act on the entity.
pub fn is_hollowable(entity: EntityRef, state: &EditorState) -> bool {
    entity.has(ComponentKind::ParametricBlock) && can_be_cut(entity) && !state.is_locked(entity)
}

/// "Block" or "Block 2", which nobody has chosen.
fn has_new_blocks_name(name: &str) -> bool {
    name.trim_end_matches(|it: char| it.is_ascii_digit()).trim_end() == Creatable::Block.name()
}

impl Viewport {
    /// Makes a room of each selected block. If one is too small for that, none is changed.
    pub(super) fn hollow_selection(&self, state: &mut EditorState) {
        let blocks: Vec<EntityUuid> =
            state.selected().filter(|&it| is_hollowable(it, state)).map(EntityRef::uuid).collect();
        let edits =
            match blocks.iter().map(|&it| hollow(state.scene(), it, self.draw.wall_m)).collect::<Result<Vec<_>, _>>() {
                Ok(rooms) => rooms.into_iter().flatten(),
                Err(error) => return state.warn(error.to_string()),
            };
        let scene = state.scene();
        let unnamed =
            blocks.into_iter().filter(|&it| scene.entity(it).is_some_and(|it| has_new_blocks_name(it.name())));
        let renames = unnamed.zip(numbered_names(scene, "Room")).map(|(block, name)| Edit::Rename(block, name));
        let edits: Vec<Edit> = edits.chain(renames).collect();
        state.apply("Hollow", edits);
    }

    pub(super) fn toggle_cutter(&self, state: &mut EditorState) {
        let unlocked = state.selected().filter(|&entity| !state.is_locked(entity)).map(EntityRef::uuid);
        let edits = self.query(state, |query| toggle_cutters(query, unlocked));
        state.apply("Toggle Cutter", edits);
        let idle = state.selected().find_map(|cutter| Some((quoted(cutter.name()).to_string(), idle_cutter(cutter)?)));
        if let Some((name, cause)) = idle {
            state.warn(format!(
                "{name} cuts nothing yet, because {cause}. In the outliner, drag it onto what it is to cut"
            ));
        }
    }

    /// Cuts a door or a window in the selected block, or in a block of the selected group. It goes where the context
    /// menu was opened, or in the middle of the view, or else in the middle of the wall that faces the viewer.
    pub fn cut_opening(&mut self, kind: Creatable, state: &mut EditorState) {
        let Some((opening, name)) = kind.opening() else { return };
        let at = self.menu.take().map_or(self.view(state).rect.center(), |menu| menu.at);
        let place = self.place_for_opening(at, state);
        let Some((place, (plane, layers))) = place.and_then(|it| Some((it, self.face_to_cut(it, state)?))) else {
            return state.warn("Select a block or a shape to cut, which is not locked");
        };
        let near = plane.project(place.position);
        let sketch = self.query(state, |query| opening.sketch(query, plane, near, self.snapping.metres));
        let cutters = layers.cutters(state.scene(), &sketch, name);
        state.begin_drag(&format!("Create {name}"));
        let created: Vec<EntityUuid> = cutters.into_iter().filter_map(|it| create_numbered(it, state)).collect();
        state.commit_drag();
        state.selection.set(created);
    }

    fn place_for_opening(&self, at: egui::Pos2, state: &EditorState) -> Option<SurfaceHit> {
        let selected = state.selected().next_back()?;
        // With a door selected, the next opening is for the same wall.
        let root = if selected.has(ComponentKind::Cutter) { selected.parent()? } else { selected };
        let is_in_root = |hit: &SurfaceHit| {
            let entity = hit.entity.and_then(|uuid| state.scene().entity(uuid)).filter(|&it| can_be_cut(it));
            entity.is_some_and(|entity| entity.ancestors().chain([entity]).any(|it| it.uuid() == root.uuid()))
        };
        let in_view = || {
            let (wall, position, normal) = wall_in_view(root.subtree(), self.view(state).eye.forward())?;
            Some(SurfaceHit { entity: Some(wall.uuid()), position, normal })
        };
        // A door in a room's floor or roof is made only where the user has pointed.
        let is_meant = |hit: &SurfaceHit| hit.entity == Some(root.uuid()) || hit.normal.y.abs() < 0.5;
        let aimed = || self.aim(at, state).filter(is_meant);
        self.section_at(at, state).or_else(aimed).filter(is_in_root).or_else(in_view)
    }

    /// The face through which to cut the entity that was hit, and the layers behind it. A wall that was hit on its top
    /// or on its end is still cut the thin way, from the side that has the other layers behind it.
    pub(super) fn face_to_cut(&self, hit: SurfaceHit, state: &EditorState) -> Option<(DrawPlane, CutLayers)> {
        let target = state.scene().entity(hit.entity?).filter(|&target| !state.is_locked(target))?;
        let face_seen_along = |direction| {
            let (_, middle, normal) = wall_in_view(std::iter::once(target), direction)?;
            let plane = DrawPlane::on(Some(target), middle, normal);
            let point = plane.to_world(plane.project(hit.position));
            Some((plane, self.query(state, |query| CutLayers::behind(query, target, point, normal))?))
        };
        let near = face_seen_along(-hit.normal)?;
        let far = face_seen_along(near.0.normal()).filter(|far| far.1.count() > near.1.count());
        Some(far.unwrap_or(near))
    }
}
