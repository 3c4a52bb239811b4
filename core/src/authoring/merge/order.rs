//! Three-way merge of the order of a list of entities, components, keys or catalog entries.

use std::hash::Hash;

use foldhash::HashMap;

/// A bit set of the lists that contain an item.
type Lists = u8;
const BASE: Lists = 1;
const OURS: Lists = 2;
const THEIRS: Lists = 4;

#[derive(Clone, Copy, PartialEq)]
struct Item<K> {
    key: K,
    lists: Lists,
}

/// Every item of any of the three lists, once, in linear time. The caller drops those that were deleted.
///
/// If only one side reordered the items that both kept, its order wins. If both did, ours wins. An item that only the
/// losing side has goes after the item that it followed there, and after anything that the winning side added there.
pub(super) fn merged_order<K: Copy + Eq + Hash>(base: &[K], ours: &[K], theirs: &[K]) -> Vec<K> {
    // Most edits append, so the common prefix is usually nearly the whole list.
    let triples = base.iter().zip(ours).zip(theirs);
    let prefix_len = triples.take_while(|((base, ours), theirs)| base == ours && base == theirs).count();
    let prefix = &base[..prefix_len];
    let [base, ours, theirs] = [base, ours, theirs].map(|list| &list[prefix_len..]);

    let mut membership: HashMap<K, Lists> = HashMap::with_capacity_and_hasher(base.len(), Default::default());
    for (list, bit) in [(base, BASE), (ours, OURS), (theirs, THEIRS)] {
        for &key in list {
            *membership.entry(key).or_default() |= bit;
        }
    }
    let to_items = |list: &[K]| list.iter().map(|&key| Item { key, lists: membership[&key] }).collect::<Vec<_>>();
    let [base, ours, theirs] = [base, ours, theirs].map(to_items);

    let in_all = |item: &&Item<K>| item.lists == BASE | OURS | THEIRS;
    let reordered = |side: &[Item<K>]| !side.iter().filter(in_all).eq(base.iter().filter(in_all));
    let both_sides = if ours == base || (reordered(&theirs) && !reordered(&ours)) {
        insert_missing(&theirs, THEIRS, &ours, OURS)
    } else {
        insert_missing(&ours, OURS, &theirs, THEIRS)
    };
    let rest = insert_missing(&both_sides, OURS | THEIRS, &base, BASE);
    prefix.iter().copied().chain(rest.into_iter().map(|item| item.key)).collect()
}

/// Returns `primary`, with the items that only `secondary` has inserted into it.
///
/// `in_primary` and `in_secondary` are the bits that mark an item as a member of each list.
fn insert_missing<K: Copy + Eq + Hash>(
    primary: &[Item<K>],
    in_primary: Lists,
    secondary: &[Item<K>],
    in_secondary: Lists,
) -> Vec<Item<K>> {
    // For each shared item (`None` is the start of the list), the run of unshared ones that follows it.
    let mut runs: HashMap<Option<K>, Vec<Item<K>>> = HashMap::default();
    let mut anchor = None;
    for &item in secondary {
        if item.lists & in_primary != 0 {
            anchor = Some(item.key);
        } else {
            runs.entry(anchor).or_default().push(item);
        }
    }
    let mut merged = Vec::with_capacity(primary.len());
    let mut pending_run = runs.remove(&None).unwrap_or_default();
    for &item in primary {
        if item.lists & in_secondary != 0 {
            merged.append(&mut pending_run);
            pending_run = runs.remove(&Some(item.key)).unwrap_or_default();
        }
        merged.push(item);
    }
    merged.append(&mut pending_run);
    merged
}

#[cfg(test)]
mod tests {
    use super::*;

    fn merged(base: &str, ours: &str, theirs: &str) -> String {
        String::from_utf8(merged_order(base.as_bytes(), ours.as_bytes(), theirs.as_bytes())).unwrap()
    }

    #[test]
    fn additions_keep_their_places_with_ours_first() {
        assert_eq!(merged("abc", "abcx", "abcy"), "abcxy");
        assert_eq!(merged("abc", "xabc", "aybc"), "xaybc");
    }

    #[test]
    fn the_side_that_reordered_wins() {
        assert_eq!(merged("abc", "abcx", "cba"), "cxba");
        assert_eq!(merged("abc", "bac", "cba"), "bac");
    }

    #[test]
    fn deleted_items_keep_a_place_to_come_back_to() {
        assert_eq!(merged("abcd", "acd", "abd"), "acbd");
        assert_eq!(merged("abc", "ac", "ac"), "abc");
    }
}
