//! The difference between two objects, as an object of only the members that differ, at every depth.

use foldhash::HashMap;

use crate::format::json::Json;
use crate::format::values::FieldSpec;

/// `None` if two objects have other keys, which a patch cannot say.
pub fn difference(old: &Json, new: &Json) -> Option<Json> {
    let (Json::Object(old), Json::Object(new)) = (old, new) else { return Some(new.clone()) };
    if !old.iter().map(|(key, _)| key).eq(new.iter().map(|(key, _)| key)) {
        return None;
    }
    let differing = old.iter().zip(new).filter(|(old, new)| old != new);
    let members = differing.map(|((_, old), (key, new))| Some((key.clone(), difference(old, new)?)));
    members.collect::<Option<_>>().map(Json::Object)
}

/// `old` with a patch applied. With the `fields` of a Rust type, a key in the patch may be an earlier name, and one
/// that the type has lost is left out.
pub fn patched(old: &Json, patch: &Json, fields: Option<&[FieldSpec]>) -> Json {
    let (Json::Object(old), Json::Object(patch)) = (old, patch) else { return patch.clone() };
    let by_key: HashMap<&String, &FieldSpec> =
        fields.into_iter().flatten().flat_map(|field| field.keys().map(move |key| (key, field))).collect();
    let mut members = old.clone();
    let mut positions: HashMap<&String, usize> = old.iter().map(|(key, _)| key).zip(0..).collect();
    for (key, value) in patch {
        let field = by_key.get(key);
        if fields.is_some() && field.is_none() {
            continue;
        }
        let key = field.map_or(key, |field| &field.key);
        let position = *positions.entry(key).or_insert_with(|| {
            members.push((key.clone(), Json::Null));
            members.len() - 1
        });
        let inner_fields = field.map(|field| &field.fields[..]).filter(|inner| !inner.is_empty());
        members[position].1 = patched(&members[position].1, value, inner_fields);
    }
    Json::Object(members)
}
