//! The order of a merged list: entities, components, keys or catalog entries.

use std::hash::Hash;

use foldhash::{HashMap, HashSet};

/// Every item of any of the three lists, once, in linear time. The caller drops those that were deleted.
///
/// If only one side changed the order of what both kept, its order wins; if both did, ours. An item of the other side
/// goes behind the one that it followed there, and after anything that the first side added in that place.
pub(super) fn merged_order<K: Copy + Eq + Hash>(base: &[K], ours: &[K], theirs: &[K]) -> Vec<K> {
    // Most work adds at the end, and then this is nearly everything.
    let agreed = base.iter().zip(ours).zip(theirs).take_while(|((base, ours), theirs)| base == ours && base == theirs);
    let (start, base) = base.split_at(agreed.count());
    let (ours, theirs) = (&ours[start.len()..], &theirs[start.len()..]);
    let [in_base, in_ours, in_theirs] = [base, ours, theirs].map(|list| list.iter().copied().collect::<HashSet<K>>());
    let shared = |item: &&K| in_base.contains(item) && in_ours.contains(item) && in_theirs.contains(item);
    let reordered = |side: &[K]| !side.iter().filter(shared).eq(base.iter().filter(shared));
    let (leading, following) =
        if ours == base || (reordered(theirs) && !reordered(ours)) { (theirs, ours) } else { (ours, theirs) };
    [start, &weave(&weave(leading, following), base)].concat()
}

/// `leading`, with the items that only `following` has.
fn weave<K: Copy + Eq + Hash>(leading: &[K], following: &[K]) -> Vec<K> {
    let in_leading: HashSet<K> = leading.iter().copied().collect();
    // For each shared item (`None` is the start of the list), the run of unshared ones that follows it.
    let mut runs: HashMap<Option<K>, Vec<K>> = HashMap::default();
    let mut anchor = None;
    for &item in following {
        if in_leading.contains(&item) {
            anchor = Some(item);
        } else {
            runs.entry(anchor).or_default().push(item);
        }
    }
    if runs.is_empty() {
        return leading.to_vec();
    }
    let in_following: HashSet<K> = following.iter().copied().collect();
    let mut woven = Vec::with_capacity(leading.len());
    let mut waiting = runs.remove(&None).unwrap_or_default();
    for &item in leading {
        if in_following.contains(&item) {
            woven.append(&mut waiting);
            waiting = runs.remove(&Some(item)).unwrap_or_default();
        }
        woven.push(item);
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
