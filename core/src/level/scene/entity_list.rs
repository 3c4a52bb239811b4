//! A list in a level's header that names each entity at most once, and may name all of them.

use std::sync::{Arc, OnceLock};

use foldhash::HashMap;

use crate::format::entity_uuid::EntityUuid;
use crate::format::fields::{FieldMut, FieldRef, FieldType, List};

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

/// The items are in file order. Clones share them, and the index that the first lookup builds.
#[derive(Clone, Debug)]
pub struct EntityList<T> {
    items: Arc<Vec<T>>,
    index: Arc<OnceLock<HashMap<EntityUuid, usize>>>,
}

impl<T: Listed> EntityList<T> {
    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = T> {
        self.items.iter().cloned()
    }

    pub fn get(&self, entity: EntityUuid) -> Option<&T> {
        let index = self.index.get_or_init(|| self.items.iter().map(T::entity).zip(0..).collect());
        index.get(&entity).map(|&index| &self.items[index])
    }

    pub fn contains(&self, entity: EntityUuid) -> bool {
        self.get(entity).is_some()
    }

    fn items_mut(&mut self) -> &mut Vec<T> {
        if self.index.get().is_some() || Arc::strong_count(&self.index) > 1 {
            self.index = Arc::default();
        }
        Arc::make_mut(&mut self.items)
    }
}

impl<T> Default for EntityList<T> {
    fn default() -> Self {
        Self { items: Arc::default(), index: Arc::default() }
    }
}

impl<T: PartialEq> PartialEq for EntityList<T> {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.items, &other.items) || self.items == other.items
    }
}

impl<T> FromIterator<T> for EntityList<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Self { items: Arc::new(items.into_iter().collect()), index: Arc::default() }
    }
}

impl<T: Listed> List for EntityList<T> {
    fn count(&self) -> usize {
        self.items.len()
    }

    fn item(&self, index: usize) -> FieldRef<'_> {
        self.items[index].view()
    }

    fn default_item(&self) -> Box<dyn FieldType> {
        Box::new(T::unset())
    }

    fn push_default(&mut self) -> FieldMut<'_> {
        self.items_mut().push_mut(T::unset()).view_mut()
    }

    fn truncate(&mut self, count: usize) {
        self.items_mut().truncate(count);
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
