//! The map from a name to the slots of the entities that have it.

use std::hash::BuildHasher;
use std::sync::{Arc, OnceLock};

use foldhash::quality::RandomState;

use super::Scene;
use crate::level::slot::Slot;

/// A page is made with this many keys, and is split when it has twice as many.
const PAGE: usize = 256;

/// Half of a name's hash, and then a slot. So the keys of one name lie together, in slot order.
type Key = u64;

/// It is built by the first lookup, so a scene that has none pays nothing. From then on each change updates it.
/// Clones share it, whichever of them builds it, until one of them changes.
#[derive(Clone, Default)]
pub struct NameIndex(Arc<OnceLock<SortedKeys>>);

#[derive(Clone)]
struct SortedKeys {
    /// Copy-on-write. No page is empty.
    pages: Vec<Arc<Vec<Key>>>,
    hasher: RandomState,
}

impl NameIndex {
    /// In ascending order. Rarely, they include the slots of another name that has the same hash.
    pub fn candidates<'a>(&'a self, scene: &Scene, name: &str) -> impl Iterator<Item = Slot> + use<'a> {
        let keys = self.0.get_or_init(|| SortedKeys::of(scene));
        let first = key_of(&keys.hasher, name, Slot::new(0));
        let (page, position) = keys.place_of(first);
        let pages = keys.pages[page..].iter().enumerate();
        let from_first = pages.flat_map(move |(number, keys)| &keys[if number == 0 { position } else { 0 }..]);
        from_first.take_while(move |&key| key >> u32::BITS == first >> u32::BITS).map(|&key| Slot::new(key as u32))
    }

    pub fn insert(&mut self, name: &str, slot: Slot) {
        if let Some(keys) = Arc::make_mut(&mut self.0).get_mut() {
            keys.insert(key_of(&keys.hasher, name, slot));
        }
    }

    pub fn remove(&mut self, name: &str, slot: Slot) {
        if let Some(keys) = Arc::make_mut(&mut self.0).get_mut() {
            keys.remove(key_of(&keys.hasher, name, slot));
        }
    }
}

impl SortedKeys {
    fn of(scene: &Scene) -> Self {
        let hasher = RandomState::default();
        let mut keys: Vec<Key> = scene.entities().map(|entity| key_of(&hasher, entity.name(), entity.slot())).collect();
        keys.sort_unstable();
        Self { pages: keys.chunks(PAGE).map(|page| Arc::new(page.to_vec())).collect(), hasher }
    }

    /// The page that the key is in or would go in, and its position there.
    fn place_of(&self, key: Key) -> (usize, usize) {
        let page = self.pages.partition_point(|keys| keys[0] <= key).saturating_sub(1);
        (page, self.pages.get(page).map_or(0, |keys| keys.partition_point(|&other| other < key)))
    }

    fn insert(&mut self, key: Key) {
        let (page, position) = self.place_of(key);
        if self.pages.is_empty() {
            self.pages.push(Arc::default());
        }
        let keys = Arc::make_mut(&mut self.pages[page]);
        keys.insert(position, key);
        if keys.len() == 2 * PAGE {
            let upper_half = keys.split_off(PAGE);
            self.pages.insert(page + 1, Arc::new(upper_half));
        }
    }

    fn remove(&mut self, key: Key) {
        let (page, position) = self.place_of(key);
        let keys = Arc::make_mut(&mut self.pages[page]);
        let removed = keys.remove(position);
        debug_assert_eq!(removed, key, "the index does not list this entity");
        if keys.is_empty() {
            self.pages.remove(page);
        }
    }
}

fn key_of(hasher: &RandomState, name: &str, slot: Slot) -> Key {
    (hasher.hash_one(name) << u32::BITS) | Key::from(slot.number())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::level::document::LevelDocument;
    use crate::level::edit::{Edit, edited};
    use crate::level::entity::Entity;

    fn pages(scene: &Scene) -> &[Arc<Vec<Key>>] {
        &scene.names.0.get().unwrap().pages
    }

    #[test]
    fn a_lookup_reads_only_what_it_finds_and_an_edit_copies_one_page() {
        let create = |name| Edit::Create(Entity::new(name));
        let props = std::iter::repeat_n("Prop", 10 * PAGE).chain(["Lamp"]).map(create);
        let level = edited(&LevelDocument::new("Yard"), props).unwrap();
        assert!(level.names.0.get().is_none());
        let read = |scene: &Scene| ["Prop", "Lamp", "Nobody"].map(|name| scene.names.candidates(scene, name).count());
        assert_eq!(read(&level), [10 * PAGE, 1, 0]);

        let changed = edited(&level, [create("Prop")]).unwrap();
        let copied = pages(&changed).iter().zip(pages(&level)).filter(|(ours, theirs)| !Arc::ptr_eq(ours, theirs));
        assert_eq!(copied.count(), 1);
        assert_eq!((read(&level), read(&changed)), ([10 * PAGE, 1, 0], [10 * PAGE + 1, 1, 0]));
    }
}
