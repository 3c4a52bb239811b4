//! Three-way merge of a list whose items have ids, such as a terrain's layers.

use super::conflict::{ConflictKind, Side};
use super::fields::{FieldMerger, Values};
use super::order::merged_order;
use super::tree::{Granularity, Members};
use super::versions::ThreeWay;
use crate::format::json::Json;
use crate::format::text::quoted;

/// What a path calls the item with this id: its name. If it has none, or shares it, the id's first digits tell.
pub(super) fn item_name(id: &str, lists: &ThreeWay<Members>) -> String {
    let name_of = |id: &str| {
        let mut names = lists.map(|list| match list.get(id)?.get("name")? {
            Json::String(name) => Some(name.as_str()),
            _ => None,
        });
        names.narrow_bases();
        names.merged().flatten().or(names.ours).or(names.theirs).or(names.bases[0])
    };
    let digits = id.get(..8).unwrap_or(id);
    let Some(name) = name_of(id) else { return digits.to_owned() };
    let is_shared = lists.ours.keys_with(&lists.theirs).any(|other| other != id && name_of(other) == Some(name));
    if is_shared { format!("{name} ({digits})") } else { name.to_owned() }
}

impl FieldMerger<'_, '_> {
    /// Merges each item with the one of the same id. More than `max_items` in all is a conflict.
    pub(super) fn items(&mut self, path: &str, granularity: Granularity, max_items: usize, lists: &Values) -> Json {
        let lists = lists.map(|&list| Members::of_items(list));
        let mut merged: Vec<(&str, Json)> = Vec::new();
        for id in self.item_order(path, &lists) {
            let path = format!("{path}.{}", item_name(id, &lists));
            merged.extend(self.value(&path, granularity.member(id), lists.map(|it| it.get(id))).map(|item| (id, item)));
        }
        if merged.len() > max_items {
            let is_only_on = |side: Side, id: &str| lists.side(side.other()).get(id).is_none();
            let winner = self.resolver.resolve(ConflictKind::Field, self.subject, path, |side| {
                let own = merged.iter().filter(|(id, _)| is_only_on(side, id));
                let names: Vec<String> = own.map(|(id, _)| quoted(&item_name(id, &lists))).collect();
                format!("keep {}, as only {max_items} of the {} fit", names.join(", "), merged.len())
            });
            // The other side keeps as many of its own as there is room for.
            while merged.len() > max_items
                && let Some(last) = merged.iter().rposition(|(id, _)| is_only_on(winner.other(), id))
            {
                merged.remove(last);
            }
        }
        Json::Array(merged.into_iter().map(|(_, item)| item).collect())
    }

    /// The id of every item that any version has. The order has a meaning, so two new orders are a conflict.
    fn item_order<'t>(&mut self, path: &str, lists: &ThreeWay<Members<'t>>) -> Vec<&'t str> {
        let is_in_all = |id: &&str| lists.iter().all(|list| list.get(id).is_some());
        let orders = lists.map(|list| list.keys.iter().copied().filter(is_in_all).collect::<Vec<_>>());
        if orders.map(Vec::as_slice).merged().is_some() {
            return merged_order(&lists.bases[0].keys, &lists.ours.keys, &lists.theirs.keys);
        }
        let winner = self.resolver.resolve(ConflictKind::Field, self.subject, &format!("{path}.order"), |side| {
            orders.side(side).iter().map(|id| quoted(&item_name(id, lists))).collect::<Vec<_>>().join(", ")
        });
        let loser = &lists.side(winner.other()).keys;
        merged_order(loser, &lists.side(winner).keys, loser)
    }
}
