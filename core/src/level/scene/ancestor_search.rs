//! Searching up the hierarchy from many entities, without passing any ancestor twice.

use foldhash::HashMap;
use smallvec::SmallVec;

use super::EntityRef;
use crate::level::slot::Slot;

/// What earlier searches found. All of them must use the same test, on the same hierarchy.
///
/// A plain walk for each entity of a chain would cost the square of its length.
#[derive(Default)]
pub struct AncestorSearch(HashMap<Slot, Option<Slot>>);

impl AncestorSearch {
    /// The entity itself if it passes the test, or else its nearest ancestor that does.
    pub fn find<'a>(&mut self, entity: EntityRef<'a>, test: impl Fn(EntityRef) -> bool) -> Option<EntityRef<'a>> {
        if test(entity) {
            return Some(entity);
        }
        let mut passed: SmallVec<[Slot; 8]> = SmallVec::new();
        let mut found = None;
        for above in entity.ancestors() {
            if let Some(&known) = self.0.get(&above.slot) {
                found = known;
                break;
            }
            passed.push(above.slot);
            if test(above) {
                found = Some(above.slot);
                break;
            }
        }
        self.0.extend(passed.into_iter().map(|slot| (slot, found)));
        found.map(|slot| entity.scene.occupied_slot(slot))
    }
}
