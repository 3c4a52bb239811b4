//! The order of a merged list: entities, components, keys or catalog entries.

use std::hash::Hash;

use foldhash::HashMap;

/// Which of the three lists have an item, as bits.
type Lists = u8;
const BASE: Lists = 1;
const OURS: Lists = 2;
const THEIRS: Lists = 4;

/// Every item of any of the three lists, once, in linear time. The caller drops those that were deleted.
///
/// If only one side changed the order of what both kept, its order wins; if both did, ours. An item of the other side
/// goes behind the one that it followed there, and after anything that the first side added in that place.
pub(super) fn merged_order<K: Copy + Eq + Hash>(base: &[K], ours: &[K], theirs: &[K]) -> Vec<K> {
    // Most work adds at the end, and then this is nearly everything.
    let agreed = base.iter().zip(ours).zip(theirs).take_while(|((base, ours), theirs)| base == ours && base == theirs);
    let (start, base) = base.split_at(agreed.count());
    let (ours, theirs) = (&ours[start.len()..], &theirs[start.len()..]);
    let mut holders: HashMap<K, Lists> = HashMap::with_capacity_and_hasher(base.len(), Default::default());
    for (list, bit) in [(base, BASE), (ours, OURS), (theirs, THEIRS)] {
        list.iter().for_each(|&item| *holders.entry(item).or_default() |= bit);
    }
    let [base, ours, theirs] =
        [base, ours, theirs].map(|list| list.iter().map(|item| (*item, holders[item])).collect::<Vec<_>>());

    let shared = |item: &&(K, Lists)| item.1 == BASE | OURS | THEIRS;
    let reordered = |side: &[(K, Lists)]| !side.iter().filter(shared).eq(base.iter().filter(shared));
    let sides = if ours == base || (reordered(&theirs) && !reordered(&ours)) {
        weave((&theirs, THEIRS), (&ours, OURS))
    } else {
        weave((&ours, OURS), (&theirs, THEIRS))
    };
    let rest = weave((&sides, OURS | THEIRS), (&base, BASE));
    start.iter().copied().chain(rest.into_iter().map(|(item, _)| item)).collect()
}

/// `leading`, with the items that only `following` has. Each comes with the bits that mark an item as one of its own.
fn weave<K: Copy + Eq + Hash>(
    (leading, in_leading): (&[(K, Lists)], Lists),
    (following, in_following): (&[(K, Lists)], Lists),
) -> Vec<(K, Lists)> {
    // For each shared item (`None` is the start of the list), the run of unshared ones that follows it.
    let mut runs: HashMap<Option<K>, Vec<(K, Lists)>> = HashMap::default();
    let mut anchor = None;
    for &(item, lists) in following {
        if lists & in_leading != 0 {
            anchor = Some(item);
        } else {
            runs.entry(anchor).or_default().push((item, lists));
        }
    }
    let mut woven = Vec::with_capacity(leading.len());
    let mut waiting = runs.remove(&None).unwrap_or_default();
    for &(item, lists) in leading {
        if lists & in_following != 0 {
            woven.append(&mut waiting);
            waiting = runs.remove(&Some(item)).unwrap_or_default();
        }
        woven.push((item, lists));
    }
    woven.append(&mut waiting);
    woven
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
