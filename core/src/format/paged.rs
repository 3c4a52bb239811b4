//! A paged copy-on-write array.

use std::sync::{Arc, Weak};

/// An array stored in pages of `PAGE` elements, which clones share.
///
/// A clone only increments a reference count. The first write after it copies the list of pages and the one page
/// written to.
pub struct Paged<T, const PAGE: usize = 256> {
    pages: Arc<Vec<Arc<Vec<T>>>>,
    len: usize,
}

impl<T, const PAGE: usize> Clone for Paged<T, PAGE> {
    fn clone(&self) -> Self {
        Self { pages: self.pages.clone(), len: self.len }
    }
}

impl<T, const PAGE: usize> Default for Paged<T, PAGE> {
    fn default() -> Self {
        Self { pages: Arc::default(), len: 0 }
    }
}

impl<T: Clone, const PAGE: usize> Paged<T, PAGE> {
    /// `len` copies of `value`. All the full pages share one allocation until they are written to.
    pub fn filled(len: usize, value: T) -> Self {
        let mut pages = Vec::with_capacity(len.div_ceil(PAGE));
        if len >= PAGE {
            pages.resize(len / PAGE, Arc::new(vec![value.clone(); PAGE]));
        }
        if !len.is_multiple_of(PAGE) {
            pages.push(Arc::new(vec![value; len % PAGE]));
        }
        Self { pages: Arc::new(pages), len }
    }

    /// Each page but the last must be full, and none empty.
    pub fn from_pages(pages: Vec<Arc<Vec<T>>>) -> Self {
        debug_assert!(pages.iter().rev().skip(1).all(|page| page.len() == PAGE));
        Self { len: pages.iter().map(|page| page.len()).sum(), pages: Arc::new(pages) }
    }

    pub fn pages(&self) -> impl Iterator<Item = &[T]> {
        self.pages.iter().map(|page| page.as_slice())
    }

    /// For writing pages on several threads. Their lengths must not change.
    pub fn pages_mut(&mut self) -> &mut [Arc<Vec<T>>] {
        Arc::make_mut(&mut self.pages).as_mut_slice()
    }

    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn get(&self, index: usize) -> Option<&T> {
        self.pages.get(index / PAGE)?.get(index % PAGE)
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.pages.iter().flat_map(|page| page.iter())
    }

    #[inline]
    pub fn push(&mut self, value: T) {
        let pages = Arc::make_mut(&mut self.pages);
        if self.len.is_multiple_of(PAGE) {
            // Most columns of most levels stay short, so the first page starts small.
            pages.push(Arc::new(Vec::with_capacity(if self.len == 0 { 1 } else { PAGE })));
        }
        Arc::make_mut(&mut pages[self.len / PAGE]).push(value);
        self.len += 1;
    }

    pub fn pop(&mut self) -> Option<T> {
        let pages = Arc::make_mut(&mut self.pages);
        let value = Arc::make_mut(pages.last_mut()?).pop();
        self.len -= 1;
        pages.truncate(self.len.div_ceil(PAGE));
        value
    }
}

impl<T: Clone + PartialEq, const PAGE: usize> Paged<T, PAGE> {
    /// The indices, in ascending order, at which the arrays differ or only one has a value. Shared pages are skipped.
    pub fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = usize> + 'a {
        let all_shared = Arc::ptr_eq(&self.pages, &other.pages);
        let page_count = if all_shared { 0 } else { self.pages.len().max(other.pages.len()) };
        let [our_pages, their_pages] = [self, other].map(|array| array.pages.as_slice());
        let address = |pages: &[Arc<Vec<T>>], page: usize| pages.get(page).map(Arc::as_ptr);
        let unshared = (0..page_count).filter(move |&page| address(our_pages, page) != address(their_pages, page));
        unshared.flat_map(move |page| {
            let ours = self.page_or_empty(page);
            let theirs = other.page_or_empty(page);
            let pairs = ours.iter().zip(theirs).enumerate();
            let unequal = pairs.filter(|(_, (ours, theirs))| ours != theirs).map(|(at, _)| at);
            let unmatched = ours.len().min(theirs.len())..ours.len().max(theirs.len());
            unequal.chain(unmatched).map(move |at| page * PAGE + at)
        })
    }

    #[inline]
    fn page_or_empty(&self, page: usize) -> &[T] {
        self.pages.get(page).map_or(&[], |values| values.as_slice())
    }
}

impl<T: Clone + PartialEq, const PAGE: usize> PartialEq for Paged<T, PAGE> {
    fn eq(&self, other: &Self) -> bool {
        self.len == other.len && self.differences(other).next().is_none()
    }
}

impl<T, const PAGE: usize> std::ops::Index<usize> for Paged<T, PAGE> {
    type Output = T;

    #[inline]
    fn index(&self, index: usize) -> &T {
        &self.pages[index / PAGE][index % PAGE]
    }
}

impl<T: Clone, const PAGE: usize> std::ops::IndexMut<usize> for Paged<T, PAGE> {
    #[inline]
    fn index_mut(&mut self, index: usize) -> &mut T {
        let pages = Arc::make_mut(&mut self.pages);
        let page = Arc::make_mut(&mut pages[index / PAGE]);
        &mut page[index % PAGE]
    }
}

impl<T, const PAGE: usize> FromIterator<T> for Paged<T, PAGE> {
    fn from_iter<I: IntoIterator<Item = T>>(values: I) -> Self {
        let mut values = values.into_iter().fuse();
        let mut pages = Vec::new();
        let mut len = 0;
        loop {
            let page: Vec<T> = values.by_ref().take(PAGE).collect();
            if page.is_empty() {
                return Self { pages: Arc::new(pages), len };
            }
            len += page.len();
            pages.push(Arc::new(page));
        }
    }
}

/// What an array held when it was last looked at.
///
/// It shares the array's pages but not their list. With a plain clone, each first write after a look would copy the
/// whole list, which is dear for one who looks after every write.
#[derive(Clone)]
pub struct Follower<T> {
    seen: Paged<T>,
    /// The array's list at the last look. Since this points at it, a write moves the list to another address.
    list: Weak<Vec<Arc<Vec<T>>>>,
}

impl<T> Default for Follower<T> {
    fn default() -> Self {
        Self { seen: Paged::default(), list: Weak::new() }
    }
}

impl<T: Clone + PartialEq> Follower<T> {
    pub fn at(array: &Paged<T>) -> Self {
        Self { seen: array.clone(), list: Arc::downgrade(&array.pages) }
    }

    pub fn seen(&self) -> &Paged<T> {
        &self.seen
    }

    /// Looks at an array, which may be any. It visits the [`differences`](Paged::differences) from what it last saw.
    #[inline]
    pub fn catch_up(&mut self, array: &Paged<T>, visit: impl FnMut(usize)) {
        if std::ptr::eq(self.list.as_ptr(), Arc::as_ptr(&array.pages)) {
            return;
        }
        // `for_each` compiles to plain loops over the pages, and `collect` does not.
        array.differences(&self.seen).for_each(visit);
        let pages = Arc::make_mut(&mut self.seen.pages);
        pages.truncate(array.pages.len());
        for (ours, theirs) in pages.iter_mut().zip(array.pages.iter()) {
            if !Arc::ptr_eq(ours, theirs) {
                *ours = theirs.clone();
            }
        }
        pages.extend_from_slice(&array.pages[pages.len()..]);
        self.seen.len = array.len;
        self.list = Arc::downgrade(&array.pages);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn caught_up(follower: &mut Follower<usize>, array: &Paged<usize>) -> Vec<usize> {
        let mut indices = Vec::new();
        follower.catch_up(array, |index| indices.push(index));
        indices
    }

    #[test]
    fn a_follower_sees_each_write_once_and_costs_it_no_copy_of_the_list() {
        let mut array: Paged<usize> = (0..600).collect();
        let original = array.clone();
        let mut follower = Follower::at(&array);
        array[0] = 1;
        assert_eq!(caught_up(&mut follower, &array), [0]);
        let list = array.pages.as_slice().as_ptr();
        for index in [300, 300, 599] {
            array[index] += 1;
            assert_eq!(caught_up(&mut follower, &array), [index]);
            assert!(caught_up(&mut follower, &array).is_empty());
            assert_eq!(array.pages.as_slice().as_ptr(), list);
        }
        assert_eq!(caught_up(&mut follower, &original), [0, 300, 599]);
        assert_eq!(caught_up(&mut follower, &(0..200).collect()), Vec::from_iter(200..600));
        assert_eq!(caught_up(&mut follower, &original), Vec::from_iter(200..600));
    }
}
