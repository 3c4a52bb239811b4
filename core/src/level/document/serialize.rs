//! serde for [`Entity`] and [`Pose`], spelled as in a level file.

use glam::{DQuat, DVec3};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de, ser};
use serde_json::Value;

use super::{entity_to_json, read_entity};
use crate::level::entity::Entity;
use crate::level::pose::Pose;

/// A format for people gets the object that a level holds. A binary format gets that object's JSON text, since it may
/// have no way to hold keys that it is not told of. An entity that is not valid is an error.
impl Serialize for Entity {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        if let Some(error) = self.errors().first() {
            return Err(ser::Error::custom(error));
        }
        let text = entity_to_json(self).to_text();
        if out.is_human_readable() {
            serde_json::from_str::<Value>(&text).map_err(ser::Error::custom)?.serialize(out)
        } else {
            text.serialize(out)
        }
    }
}

impl<'de> Deserialize<'de> for Entity {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let text = if input.is_human_readable() {
            Value::deserialize(input)?.to_string()
        } else {
            String::deserialize(input)?
        };
        read_entity(&text, true).map_err(|problems| {
            de::Error::custom(problems.iter().find(|problem| problem.is_error()).map_or("", |it| &it.message))
        })
    }
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Pose")]
struct PoseFields {
    position: [f64; 3],
    rotation: [f64; 4],
}

/// `{"position": [x, y, z], "rotation": [x, y, z, w]}`.
impl Serialize for Pose {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        PoseFields { position: self.position.to_array(), rotation: self.rotation.to_array() }.serialize(out)
    }
}

/// It normalises the rotation, and refuses what [`Pose::try_new`] does.
impl<'de> Deserialize<'de> for Pose {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let PoseFields { position, rotation } = PoseFields::deserialize(input)?;
        Self::try_new(DVec3::from_array(position), DQuat::from_array(rotation))
            .ok_or_else(|| de::Error::custom("a pose needs finite numbers, and a rotation that is not zero"))
    }
}
