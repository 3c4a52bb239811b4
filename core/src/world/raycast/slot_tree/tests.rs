use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use glam::DVec3;

use super::*;
use crate::world::raycast::{Ray, Slabs};

type Boxes = BTreeMap<Slot, WorldBounds>;

fn tree_of(boxes: &Boxes) -> SlotTree {
    let mut tree = SlotTree::default();
    tree.update(boxes.iter().map(|(&slot, &bounds)| (slot, Some(bounds))));
    tree
}

/// The bounds of every node and leaf in the order of a search, and the leaves.
fn shape_of(tree: &SlotTree) -> (Vec<WorldBounds>, Vec<(Slot, WorldBounds)>) {
    let nodes = RefCell::new(Vec::new());
    let leaves = tree.boxes_where(|bounds| {
        nodes.borrow_mut().push(bounds);
        true
    });
    let leaves = leaves.collect();
    (nodes.into_inner(), leaves)
}

fn point(rng: &mut fastrand::Rng, reach: f64) -> DVec3 {
    DVec3::from([(); 3].map(|()| (2.0 * rng.f64() - 1.0) * reach))
}

/// Many are equal, and some are huge or very far away.
fn any_box(rng: &mut fastrand::Rng) -> WorldBounds {
    match rng.u32(..20) {
        0..4 => WorldBounds::point(point(rng, 1.0).round()).grown(0.5),
        4 => WorldBounds::point(point(rng, 1e300)),
        5 => WorldBounds::point(point(rng, 1e9)).grown(rng.f64() * 1e9),
        _ => WorldBounds::point(point(rng, 20.0)).grown(rng.f64() * 2.0),
    }
}

#[test]
fn after_any_changes_it_is_the_tree_of_a_fresh_build_and_agrees_with_brute_force() {
    let mut rng = fastrand::Rng::with_seed(1);
    let (mut tree, mut boxes) = (SlotTree::default(), Boxes::new());
    let mut found = 0;
    for round in 0..900 {
        // With few slots, the tree is often empty or one leaf.
        let slots = if round < 200 { 3 } else { 200 };
        let count = if rng.u32(..6) == 0 { rng.u32(..2 * slots) } else { rng.u32(..4) };
        let far_in_hundred = [2, 15, 100][round % 3];
        let changed: Vec<Slot> = (0..count).map(|_| Slot::new(rng.u32(..slots))).collect();
        for &slot in &changed {
            match boxes.get(&slot) {
                Some(old) if rng.u32(..100) >= far_in_hundred => boxes.insert(slot, old.moved(point(&mut rng, 0.1))),
                _ if rng.u32(..3) == 0 => boxes.remove(&slot),
                _ => boxes.insert(slot, any_box(&mut rng)),
            };
        }
        tree.update(changed.iter().map(|slot| (*slot, boxes.get(slot).copied())));
        assert!(shape_of(&tree) == shape_of(&tree_of(&boxes)), "round {round}");
        assert_eq!(tree.bounds(), boxes.values().copied().fold(WorldBounds::EMPTY, WorldBounds::union));
        assert!(Slot::first(slots).all(|slot| tree.contains(slot) == boxes.contains_key(&slot)));
        assert_eq!(tree.nodes.len() - tree.free_nodes.len(), boxes.len().max(1));

        let region = any_box(&mut rng);
        let expected: Boxes = boxes.clone().into_iter().filter(|(_, bounds)| bounds.intersects(region)).collect();
        assert_eq!(tree.boxes_where(|bounds| bounds.intersects(region)).collect::<Boxes>(), expected);

        // Rounding makes rays that run along the axes, and along the faces of boxes.
        let ray = Ray::new((point(&mut rng, 3.0) * 2.0).round() / 2.0, point(&mut rng, 1.5).round()).within(15.0);
        let mut entered = Vec::new();
        tree.cast(&Slabs::of(&ray), ray.max_distance, |slot| {
            entered.push(slot);
            ray.max_distance
        });
        entered.sort();
        assert!(entered.iter().eq(boxes.keys().filter(|slot| ray.intersect_aabb(&boxes[slot]).is_some())));
        found += entered.len();
    }
    assert!(found > 2_000, "{found}");
}

#[test]
fn a_search_is_as_short_far_from_the_origin_and_among_large_boxes() {
    let boxes_tested = |origin: DVec3, large_count: u32| {
        let mut rng = fastrand::Rng::with_seed(2);
        let mut place = || WorldBounds::point(origin + point(&mut rng, 100.0).with_y(0.0));
        let boxes = (0..4_000).map(|n| (Slot::new(n), place().grown(if n < large_count { 200.0 } else { 0.5 })));
        let tree = tree_of(&boxes.collect());
        let tested = Cell::new(0);
        for _ in 0..100 {
            let region = place().grown(1.0);
            let is_wanted = |bounds: WorldBounds| {
                tested.set(tested.get() + 1);
                bounds.intersects(region)
            };
            tree.boxes_where(is_wanted).for_each(drop);
        }
        tested.get() / 100
    };
    for (origin, large_count) in [(DVec3::ZERO, 0), (DVec3::splat(-1e12), 0), (DVec3::ZERO, 10)] {
        // Two for each level of the tree, and two for each large box.
        let tested = boxes_tested(origin, large_count);
        assert!(tested <= 36 + 2 * large_count, "{tested} at {origin}");
    }
}
