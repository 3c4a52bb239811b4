//! Levels as a few numbers: each key is an entity, and its value is that entity's name.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::Instant;

use jarvig_core::internal::disk::Disk;
use jarvig_core::internal::merge::{Choices, Side};
use jarvig_core::internal::save::{Expected, Fingerprint};
use jarvig_core::internal::session::{Recovery, Rules, Session, System};
use jarvig_core::{Edit, Entity, EntityUuid, LevelDocument, LevelFile, Problems, SceneWorld};

use super::computer::Process;
use crate::save::volume::{USUAL_MODE, Volume};

pub const KEYS: usize = 4;

/// `None` where the level lacks the entity.
pub type Value = Option<u32>;
pub type Values = [Value; KEYS];

/// Sessions take their time as instants. Only the differences between those matter.
pub static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);

static EMPTY: LazyLock<LevelDocument> = LazyLock::new(|| LevelDocument::new("Yard"));
pub static UUIDS: LazyLock<[EntityUuid; KEYS]> =
    LazyLock::new(|| std::array::from_fn(|key| format!("00000000-0000-4000-8000-00000000000{key}").parse().unwrap()));

pub fn values_of(world: &SceneWorld) -> Values {
    UUIDS.map(|uuid| world.entity(uuid).map(|entity| entity.name().parse().unwrap()))
}

pub fn set(world: &mut SceneWorld, key: usize, value: Value) {
    let uuid = UUIDS[key];
    let edit = match (world.entity(uuid), value) {
        (None, None) => return,
        (Some(_), None) => Edit::Delete(uuid),
        (Some(_), Some(value)) => Edit::Rename(uuid, value.to_string()),
        (None, Some(value)) => {
            let mut entity = Entity::new(value.to_string());
            entity.uuid = uuid;
            Edit::Create(entity)
        }
    };
    world.apply("Edit", [edit]).unwrap();
}

pub fn document_of(values: Values) -> LevelDocument {
    let mut world = SceneWorld::from_document(&EMPTY);
    for (key, value) in values.into_iter().enumerate() {
        set(&mut world, key, value);
    }
    world.to_document()
}

/// `None` if the file is missing or damaged.
pub fn read(volume: &Volume, path: &Path) -> Option<Values> {
    let document = LevelDocument::parse(&volume.file(path)?.bytes).ok()?;
    Some(values_of(&SceneWorld::from_document(&document)))
}

/// Replaces a file as a careful program would.
pub fn write(volume: &mut Volume, path: &Path, bytes: Vec<u8>) {
    volume.sync_folder(path.parent().unwrap());
    volume.install_file(path, bytes, USUAL_MODE);
}

/// `None` if the level does not open.
pub fn open(mut process: Process, rules: Rules, path: &Path) -> Option<Session<Process>> {
    let bytes = process.read(path).ok()?;
    let level = LevelDocument::parse(&bytes).ok()?.into();
    let file = LevelFile::from_parts(path, process.saved_paths(path), Expected::Content(Fingerprint::of(&bytes)));
    Some(Session::on(process, rules, Some(file), level))
}

/// What a user gets who restores a journal, and keeps its side of any conflict with the file.
pub fn restored(recovery: &Recovery<Process>) -> Result<Values, Problems> {
    let mut session = recovery.restore()?;
    session.poll(*EPOCH);
    session.wait();
    session.resolve_conflicts(&Choices::prefer(Side::Ours)).ok();
    Ok(values_of(session.world()))
}

/// Oldest first.
pub fn paths_with_extension(volume: &Volume, extension: &str) -> Vec<PathBuf> {
    let paths = volume.paths().filter(|path| path.extension().is_some_and(|found| found == extension));
    let mut paths: Vec<_> = paths.map(Path::to_owned).collect();
    paths.sort_by_key(|path| volume.find(path));
    paths
}
