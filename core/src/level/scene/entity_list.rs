//! A list in a level's header that names each entity at most once, and may name all of them.

use std::sync::{Arc, OnceLock};

use super::uuid_index::UuidIndex;
use crate::format::entity_uuid::EntityUuid;
use crate::format::fields::{FieldMut, FieldRef, FieldType, List};
use crate::format::paged::Paged;
use crate::level::slot::Slot;

/// An item of an [`EntityList`].
pub trait Listed: FieldType + Clone + PartialEq + 'static {
    fn unset() -> Self;
    fn entity(&self) -> EntityUuid;
}

impl Listed for EntityUuid {
    fn unset() -> Self {
        Self::UNSET
    }

    fn entity(&self) -> EntityUuid {
        *self
    }
}

/// However short the list, it may have this many gaps.
const MIN_GAPS: usize = 256;

/// Clones share their storage, so changing one item costs little in a long list, and so does its undo step.
#[derive(Clone)]
pub struct EntityList<T> {
    /// In file order. A removed item leaves a gap.
    places: Paged<Option<T>>,
    count: usize,
    /// Each entity's index in `places`. The first lookup builds it.
    index: Arc<OnceLock<UuidIndex>>,
    /// The places that are not gaps. It is built only to read a list that has gaps by number, as a save does.
    filled: Arc<OnceLock<Vec<usize>>>,
}

impl<T: Listed> EntityList<T> {
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    pub fn iter(&self) -> impl Iterator<Item = T> {
        self.places.iter().flatten().cloned()
    }

    pub fn get(&self, entity: EntityUuid) -> Option<&T> {
        self.places[self.place_of(entity)?].as_ref()
    }

    pub fn contains(&self, entity: EntityUuid) -> bool {
        self.get(entity).is_some()
    }

    /// Replaces the item of the same entity in its place, or else adds this one at the end.
    pub(crate) fn set(&mut self, item: T) {
        match self.place_of(item.entity()) {
            Some(place) => self.places[place] = Some(item),
            None => {
                if let Some(index) = Arc::make_mut(&mut self.index).get_mut() {
                    index.insert(item.entity(), Slot::from_index(self.places.len()));
                }
                self.places.push(Some(item));
                self.count += 1;
                forget(&mut self.filled);
            }
        }
    }

    pub(crate) fn remove(&mut self, entity: EntityUuid) {
        let Some(place) = self.place_of(entity) else { return };
        if let Some(index) = Arc::make_mut(&mut self.index).get_mut() {
            index.remove(entity);
        }
        self.places[place] = None;
        self.count -= 1;
        forget(&mut self.filled);
        if self.places.len() > 2 * self.count + MIN_GAPS {
            *self = self.iter().collect();
        }
    }

    fn place_of(&self, entity: EntityUuid) -> Option<Slot> {
        if self.is_empty() {
            return None;
        }
        // Only `remove` makes a gap, and it builds the index first.
        let entities = || self.iter().map(|item| item.entity()).collect::<Vec<_>>();
        self.index.get_or_init(|| UuidIndex::build(entities().into_iter()).0).get(entity)
    }
}

/// Empties a cache for this owner alone.
fn forget<V>(cache: &mut Arc<OnceLock<V>>) {
    if cache.get().is_some() || Arc::strong_count(cache) > 1 {
        *cache = Arc::default();
    }
}

impl<T> Default for EntityList<T> {
    fn default() -> Self {
        Self::from_iter([])
    }
}

impl<T: Listed + std::fmt::Debug> std::fmt::Debug for EntityList<T> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.debug_list().entries(self.iter()).finish()
    }
}

impl<T: Listed> PartialEq for EntityList<T> {
    fn eq(&self, other: &Self) -> bool {
        self.count == other.count && (self.places == other.places || self.iter().eq(other.iter()))
    }
}

impl<T> FromIterator<T> for EntityList<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut count = 0;
        let places = items.into_iter().inspect(|_| count += 1).map(Some).collect();
        Self { places, count, index: Arc::default(), filled: Arc::default() }
    }
}

impl<T: Listed> List for EntityList<T> {
    fn count(&self) -> usize {
        self.count
    }

    fn item(&self, index: usize) -> FieldRef<'_> {
        let filled = || (0..self.places.len()).filter(|&place| self.places[place].is_some()).collect();
        let place = if self.count == self.places.len() { index } else { self.filled.get_or_init(filled)[index] };
        self.places[place].as_ref().expect("it is not a gap").view()
    }

    fn default_item(&self) -> Box<dyn FieldType> {
        Box::new(T::unset())
    }

    fn push_default(&mut self) -> FieldMut<'_> {
        if self.count < self.places.len() {
            self.truncate(self.count);
        }
        forget(&mut self.index);
        self.places.push(None);
        self.count += 1;
        self.places[self.count - 1].insert(T::unset()).view_mut()
    }

    fn truncate(&mut self, count: usize) {
        *self = self.iter().take(count).collect();
    }
}

impl<T: Listed> FieldType for EntityList<T> {
    fn view(&self) -> FieldRef<'_> {
        FieldRef::List(self)
    }

    fn view_mut(&mut self) -> FieldMut<'_> {
        FieldMut::List(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_keeps_its_order_through_removals_and_leaves_its_clones_alone() {
        let all: Vec<EntityUuid> = std::iter::repeat_with(EntityUuid::random).take(3 * MIN_GAPS).collect();
        let original: EntityList<EntityUuid> = all.iter().copied().collect();
        let mut list = original.clone();
        let mut expected = all.clone();
        for (step, &entity) in all.iter().cycle().step_by(7).take(3 * all.len()).enumerate() {
            if list.contains(entity) {
                list.remove(entity);
                expected.retain(|&other| other != entity);
            } else {
                list.set(entity);
                expected.push(entity);
            }
            assert!(list.places.len() <= 2 * expected.len() + MIN_GAPS);
            if step % 50 == 0 {
                assert_eq!(list, expected.iter().copied().collect());
                assert!(all.iter().all(|entity| list.contains(*entity) == expected.contains(entity)));
            }
        }
        assert!(original.iter().eq(all.iter().copied()) && all.iter().all(|&entity| original.contains(entity)));
    }

    #[test]
    fn a_removal_copies_one_page() {
        let before: EntityList<EntityUuid> = std::iter::repeat_with(EntityUuid::random).take(5000).collect();
        let mut after = before.clone();
        after.remove(before.iter().next().unwrap());
        let pages = after.places.pages().zip(before.places.pages());
        assert_eq!(pages.filter(|&(ours, theirs)| !std::ptr::eq(ours, theirs)).count(), 1);
    }
}
