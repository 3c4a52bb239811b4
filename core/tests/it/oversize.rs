//! A level that is too large for a file is refused before its text is made.

use jarvig_core::component::Terrain;
use jarvig_core::internal::compose;
use jarvig_core::{Edit, Entity, EntityUuid, LevelDocument, LevelFile, SaveError, SceneWorld};

use crate::files::contents;

/// The terrains share their samples, and would be a quarter of a terabyte of text.
fn oversize_world() -> (SceneWorld, Vec<EntityUuid>) {
    let terrain = Terrain::flat([2048, 2048], 1.0);
    let mut world = SceneWorld::new_session();
    let hills = (0..10_000).map(|_| Edit::Create(Entity::new("Hill").with(terrain.clone())));
    let hills = world.apply("Create", hills).unwrap();
    (world, hills)
}

#[test]
fn saves_and_autosaves_are_refused_and_touch_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let mut file = LevelFile::new(folder.path().join("Yard.jarviglevel"));
    file.save(&LevelDocument::lit("Yard")).unwrap();
    let before = contents(folder.path());

    let level = oversize_world().0.to_document();
    for outcome in [file.save(&level), file.overwrite(&level), file.autosave(&level)] {
        let error = outcome.unwrap_err();
        assert!(matches!(error, SaveError::Invalid { .. }) && error.to_string().contains("2 GiB"), "{error}");
    }
    assert_eq!(contents(folder.path()), before);
    file.save(&LevelDocument::lit("Smaller")).unwrap();
}

#[test]
fn a_selection_that_could_not_be_pasted_is_not_copied() {
    let (world, hills) = oversize_world();
    assert!(compose::copy(&world, hills).unwrap_err().to_string().contains("2 GiB"));
}
