//! Parsing a body's vertices, edges and faces, and checking their ids.

use std::hash::Hash;

use foldhash::{HashMap, HashSet};
use glam::DVec3;
use xxhash_rust::xxh3::Xxh3Default;

use super::{Body, BodyFace, Result};
use crate::format::json::Json;
use crate::level::component::FaceId;
use crate::limits::{BODY_CORNERS, BODY_FACE_CORNERS};

/// What the file holds beside the shape. Only the checks need it.
pub(super) struct Stored {
    /// The id of each point.
    pub vertex_ids: Vec<u32>,
    /// Each edge's id, with the indices of its points.
    pub edges: Vec<(u32, [u32; 2])>,
}

/// The body has no triangles yet.
pub(super) fn read(json: &Json) -> Result<(Body, Stored)> {
    let next_id = json.get("next_id").and_then(Json::number).ok_or("needs a whole number as its `next_id`")?;
    let vertices = elements(json, "vertices", next_id)?;
    let edges = elements(json, "edges", next_id)?;
    let faces = elements(json, "faces", next_id)?;
    if faces.iter().map(|(_, corners)| corners.len()).sum::<usize>() > BODY_CORNERS {
        return Err(too_large());
    }

    let indices: HashMap<u32, u32> = vertices.iter().map(|&(id, _)| id).zip(0..).collect();
    let indices_of = |noun: &str, id: u32, names: &[Json]| -> Result<Vec<u32>> {
        let index = |name: &Json| indices.get(&name.number()?).copied();
        let found: Option<_> = names.iter().map(index).collect();
        found.ok_or_else(|| format!("has the {noun} {id}, which names a vertex that does not exist"))
    };
    let point = |&(id, numbers): &(u32, &[Json])| {
        vector(numbers).ok_or_else(|| format!("has the vertex {id}, which needs three finite numbers after its id"))
    };
    let edge = |&(id, ends): &(u32, &[Json])| match indices_of("edge", id, ends)?[..] {
        [from, to] if from != to => Ok((id, [from, to])),
        _ => Err(format!("has the edge {id}, which needs two different vertices")),
    };
    let face = |&(id, corners): &(u32, &[Json])| {
        if corners.len() > BODY_FACE_CORNERS {
            return Err(format!("has the face {id}, which has more than the limit of {BODY_FACE_CORNERS} corners"));
        }
        let corners = indices_of("face", id, corners)?;
        if corners.len() < 3 || corners.iter().collect::<HashSet<_>>().len() < corners.len() {
            return Err(format!("has the face {id}, which needs three or more vertices, each of them once"));
        }
        Ok(BodyFace { id: FaceId(id), corners, triangles: 0..0 })
    };

    let mut hasher = Xxh3Default::new();
    (&vertices, &faces).hash(&mut hasher);
    let points: Vec<DVec3> = vertices.iter().map(point).collect::<Result<_>>()?;
    let half_size = points.iter().fold(DVec3::ZERO, |half, point| half.max(point.abs()));
    let edges = edges.iter().map(edge).collect::<Result<_>>()?;
    let faces = faces.iter().map(face).collect::<Result<_>>()?;
    let body = Body { points, faces, triangles: Vec::new(), half_size, fingerprint: hasher.digest128() };
    Ok((body, Stored { vertex_ids: vertices.iter().map(|&(id, _)| id).collect(), edges }))
}

/// Three finite numbers.
pub(crate) fn vector(numbers: &[Json]) -> Option<DVec3> {
    let [x, y, z] = numbers else { return None };
    Some(DVec3::new(x.number()?, y.number()?, z.number()?)).filter(|vector| vector.is_finite())
}

/// The items of one of the three lists: each one's id, and what follows that.
fn elements<'j>(body: &'j Json, key: &str, next_id: u32) -> Result<Vec<(u32, &'j [Json])>> {
    let items = body.get(key).map(Json::items).unwrap_or_default();
    if items.is_empty() {
        return Err(format!("has no `{key}`"));
    } else if items.len() > BODY_CORNERS {
        return Err(too_large());
    }
    let mut seen = HashSet::default();
    let element = |(index, item): (usize, &'j Json)| {
        let split = item.items().split_first().and_then(|(id, rest)| Some((id.number::<u32>()?, rest)));
        let (id, rest) = split.ok_or_else(|| format!("has no list that starts with an id at `{key}.{index}`"))?;
        if id == 0 || id >= next_id {
            Err(format!("has the id {id} in `{key}`, but ids must be above 0 and below `next_id`, which is {next_id}"))
        } else if !seen.insert(id) {
            Err(format!("has the id {id} twice in `{key}`"))
        } else {
            Ok((id, rest))
        }
    };
    items.iter().enumerate().map(element).collect()
}

fn too_large() -> String {
    format!("has more than the limit of {BODY_CORNERS} corners")
}
