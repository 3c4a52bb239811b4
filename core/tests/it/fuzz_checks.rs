//! What each fuzz target checks. `fuzz/` compiles this file too, so a finding replays here exactly.

use std::collections::HashSet;
use std::path::Path;
use std::time::Duration;

use arbitrary::{Arbitrary, Unstructured};
use jarvig_core::component::{GameData, Terrain};
use jarvig_core::glam::{DAffine3, Vec3};
use jarvig_core::internal::asset::cache::{self, CachedPart};
use jarvig_core::internal::asset::{Model, ModelFile, ModelLimits, ModelPart, check_draco, check_meshopt};
use jarvig_core::internal::game_types::{ComponentTypes, TypeSpec, json_at};
use jarvig_core::internal::geometry::MeshletMesh;
use jarvig_core::internal::input::{Control, DeviceEvent, InputMap, InputScript, Mapper, PadAxis};
use jarvig_core::internal::json::Json;
use jarvig_core::internal::merge::{Choices, Side, diff_catalogs, diff_levels, merge_catalogs, merge_levels};
use jarvig_core::internal::project::{ProjectFile, ProjectSettings, ViewportPose};
use jarvig_core::internal::replay::{Action, LevelId, Reader, Replay};
use jarvig_core::internal::texture::{ImageUse, TEXTURE_SIDE, check_image, decode_image};
use jarvig_core::terrain::{ByteOrder, HeightmapFormat, HeightmapOptions};
use jarvig_core::{
    Catalog, Edit, Entity, GameApplication, Input, Level, LevelDocument, NoGame, Phase, Problems, Scene, SceneWorld,
    limits, serde_json,
};

pub use crate::network::fuzz_protocol::{requests, updates};
pub use crate::network::fuzz_transport::{datagram, token};
use crate::wish::{Wish, edited};

/// Each is given the fuzzer's input, and says whether that was valid: a seed that is not teaches the fuzzer nothing.
pub type Check = fn(&[u8]) -> bool;

pub const TARGETS: [(&str, Check); 19] = [
    ("cache", cache),
    ("catalog", catalog),
    ("datagram", datagram),
    ("draco", draco),
    ("edits", edits),
    ("heightmap", heightmap),
    ("input", input),
    ("ktx2", ktx2),
    ("level", level),
    ("merge", merge),
    ("meshopt", meshopt),
    ("model", model),
    ("project", project),
    ("replay", replay),
    ("requests", requests),
    ("token", token),
    ("types", types),
    ("updates", updates),
    ("webp", webp),
];

/// A duplicate can double a level, so a run is cut short before that takes all the time.
const MOST_ENTITIES: usize = 200;

/// What parses writes, reads back equal, and writes the same bytes. What does not has an error that can be shown.
fn check_text<T: PartialEq + std::fmt::Debug>(
    bytes: &[u8],
    parse: impl Fn(&[u8]) -> Result<(T, Problems), Problems>,
    write: fn(&T) -> Vec<u8>,
) -> Option<T> {
    let parsed = parse(bytes);
    let (Ok((_, problems)) | Err(problems)) = &parsed;
    assert_eq!(problems.has_errors(), parsed.is_err());
    for problem in problems.iter().take(4) {
        assert!(!problem.to_string().contains(|character: char| character.is_control() && character != '\n'));
    }
    let (value, _) = parsed.ok()?;
    let written = write(&value);
    let (again, _) = parse(&written).expect("what was written parses");
    assert_eq!(again, value);
    assert!(write(&again) == written, "a second write gives other bytes");
    Some(value)
}

pub fn level(bytes: &[u8]) -> bool {
    let Some(level) = check_text(bytes, LevelDocument::parse_with_warnings, LevelDocument::to_bytes) else {
        return false;
    };
    assert_eq!(level.instantiate().entity_count(), level.entity_count());
    assert!(SceneWorld::from_document(&level).to_document().to_bytes() == level.to_bytes());
    true
}

pub fn ktx2(bytes: &[u8]) -> bool {
    let side = |at: usize| bytes.get(at..).and_then(<[u8]>::first_chunk).map_or(0, |word| u32::from_le_bytes(*word));
    bytes.starts_with(b"\xabKTX") && image(bytes, u64::from(side(20)) * u64::from(side(24)))
}

pub fn webp(bytes: &[u8]) -> bool {
    let Some(header) = bytes.first_chunk::<32>().filter(|header| header.starts_with(b"RIFF")) else {
        return bytes.starts_with(b"RIFF") && image(bytes, 0);
    };
    let bits = |at: usize, shift: u32, count: u32| {
        u64::from(u32::from_le_bytes([0, 1, 2, 3].map(|byte| header[at + byte])) >> shift & ((1 << count) - 1)) + 1
    };
    let texels = match header[15] {
        b'L' => bits(21, 0, 14) * bits(21, 14, 14),
        b'X' => bits(24, 0, 24) * bits(27, 0, 24),
        _ => bits(26, 0, 14) * bits(28, 0, 14),
    };
    image(bytes, texels)
}

/// An image is decoded only if its header passes. A large one would take all the time, so only its header is read.
fn image(bytes: &[u8], texels: u64) -> bool {
    const MOST_TEXELS: u64 = 1 << 16;
    let checked = check_image(bytes);
    if checked.is_ok() && texels > MOST_TEXELS {
        return true;
    }
    let usage = [ImageUse::Color, ImageUse::Cutout(128), ImageUse::Normals][bytes.len() % 3];
    match decode_image(bytes, usage) {
        Ok(pixels) => {
            assert_eq!(checked, Ok(()));
            assert!(!pixels.texels.is_empty() && pixels.texels.len() == pixels.width * pixels.height);
            assert!(pixels.width.max(pixels.height) <= TEXTURE_SIDE as usize);
            true
        }
        Err(cause) => {
            assert!(!cause.contains(char::is_control) && !cause.contains("decoder failed"), "{cause}");
            false
        }
    }
}

/// A project's three small files.
pub fn project(bytes: &[u8]) -> bool {
    let view = ViewportPose::parse(bytes).inspect(|view| assert!(ViewportPose::parse(&view.to_bytes()).is_some()));
    let settings = check_text(bytes, ProjectSettings::parse, ProjectSettings::to_bytes);
    check_text(bytes, ProjectFile::parse, ProjectFile::to_bytes).is_some() || settings.is_some() || view.is_some()
}

/// What is read is written back the same. It is then replayed, past any divergence, to reach the explanations.
pub fn replay(bytes: &[u8]) -> bool {
    let read = |bytes: &[u8]| {
        let (mut reader, header) = Reader::new(bytes)?;
        let lines: Result<Vec<_>, Problems> = std::iter::from_fn(|| reader.next_line().transpose()).collect();
        Ok(((header, lines?), Problems::default()))
    };
    let Some((mut header, lines)) = check_text(bytes, read, |(header, lines)| {
        let lines = lines.iter().map(|line| serde_json::to_vec(line).unwrap());
        [serde_json::to_vec(header).unwrap()].into_iter().chain(lines).collect::<Vec<_>>().join(&b'\n')
    }) else {
        return false;
    };

    let level = Level::from(
        LevelDocument::parse(include_bytes!(
            "../../../samples/startup-camera/Content/Levels/StartupCamera.jarviglevel"
        ))
        .unwrap(),
    );
    header.level = LevelId::of(&level.document);
    let mut replay = Replay::new(Reader::new(bytes).unwrap().0, &header, &level).unwrap();
    let mut app = GameApplication::new(NoGame).with_seed(header.seed);
    app.load(level).unwrap();
    // A load would open whatever path the fuzzer has made up.
    for _ in lines.iter().take_while(|line| !matches!(line.action, Action::Load { .. })) {
        let Ok(Some(replayed)) = replay.advance(&mut app) else { break };
        assert!(replayed.difference.is_none_or(|problem| !problem.message.contains(char::is_control)));
    }
    true
}

/// A bindings file, whose every control is then worked and let go, or an input script.
pub fn input(bytes: &[u8]) -> bool {
    let script = InputScript::parse(bytes, &InputMap::default());
    for problem in script.as_ref().err().into_iter().flatten().take(4) {
        assert!(!problem.to_string().contains(|character: char| character.is_control() && character != '\n'));
    }
    let Some(map) = check_text(bytes, InputMap::parse, |map| map.to_bytes().unwrap()) else {
        return script.map(|mut script| (0..100).for_each(|_| drop(script.latch()))).is_ok();
    };
    let mut mapper = Mapper::new(map);
    for control in Control::all() {
        mapper.event(match control {
            Control::MouseMove => DeviceEvent::MouseMoved([3.0, -4.0].into()),
            Control::Wheel => DeviceEvent::Wheel(1.5),
            Control::Pad(button) => DeviceEvent::PadButton { pad: 0, button, value: 1.0 },
            Control::Stick(_) => DeviceEvent::PadAxis { pad: 0, axis: PadAxis::LeftY, value: 1.0 },
            control => DeviceEvent::Button { control, down: true },
        });
    }
    mapper.event(DeviceEvent::FocusLost);
    let settled = (0..=2 * limits::WAITING_PRESSES).map(|_| mapper.latch()).last();
    assert_eq!(settled, Some(Input::default()), "an action is stuck");
    true
}

pub fn catalog(bytes: &[u8]) -> bool {
    let Some(catalog) = check_text(bytes, Catalog::parse, Catalog::to_bytes) else { return false };
    let empty = Catalog::default();
    let merged = merge_catalogs(Some(&empty), &empty, &catalog, &Choices::default()).unwrap();
    assert!(merged.conflicts.is_empty() && diff_catalogs(Some(&catalog), Some(&merged.result)).is_empty());
    true
}

pub fn types(bytes: &[u8]) -> bool {
    let Some(types) = check_text(bytes, ComponentTypes::parse, |types| types.to_bytes().unwrap()) else { return false };
    types.iter().for_each(check_type);
    true
}

/// A new component is valid and complete, and stays valid whatever is set in it.
fn check_type(spec: &TypeSpec) {
    /// Each attempt copies the component, which may hold a million values.
    const MOST_FIELDS: usize = 4;
    let value_type = spec.value_type();
    let component = spec.default_component();
    assert_eq!(spec.errors(), []);
    assert_eq!(value_type.first_error(component.json()), None);
    assert!(value_type.completed(component.json()) == *component.json());
    assert!(value_type.completed(&Json::Object(Vec::new())) == *component.json());
    let empty = GameData::new(spec.name()).unwrap();
    for field in spec.root.fields.iter().take(MOST_FIELDS) {
        let default = json_at(component.json(), &field.key).unwrap();
        let inner = field.fields.first().map_or("x", |inner| &inner.key);
        for rest in [String::new(), ".0".to_owned(), format!(".{inner}"), format!(".0.{inner}")] {
            for value in [default.clone(), Json::Null, Json::float(1.0)] {
                let Ok(changed) = spec.with_field(&empty, &format!("{}{rest}", field.key), value) else { continue };
                assert_eq!(value_type.first_error(changed.json()), None);
            }
        }
    }
}

/// The body of a model's cache. The header is a checksum that a fuzzer cannot guess.
pub fn cache(bytes: &[u8]) -> bool {
    let _refused_without_panic = cache::decode(bytes, 0);
    let Ok(parts) = cache::decode_parts(bytes) else { return false };
    assert!(cache::encode_parts(&parts) == bytes);
    for mesh in parts.iter().map(|part| &part.mesh) {
        assert!(mesh.meshlets.iter().all(|meshlet| meshlet.triangles().end <= mesh.triangles.len()));
    }
    true
}

/// Below the real limits, a few bytes may rightly stand for more than a fuzzer has the time or the memory for.
const SMALL_MODEL: ModelLimits = ModelLimits { triangles: 20_000, decoded_bytes: 16 << 20 };

pub fn draco(bytes: &[u8]) -> bool {
    let triangles = check_draco(bytes, SMALL_MODEL.triangles, SMALL_MODEL.decoded_bytes);
    triangles.inspect(|&triangles| assert!(triangles <= SMALL_MODEL.triangles)).is_ok()
}

/// A byte for the mode, one for the filter, two for the count and two for the stride, and then the stream.
pub fn meshopt(bytes: &[u8]) -> bool {
    let Some((&[mode, filter, a, b, c, d], stream)) = bytes.split_first_chunk() else { return false };
    let mode = ["ATTRIBUTES", "TRIANGLES", "INDICES"][usize::from(mode) % 3];
    let filter = ["NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", "COLOR"][usize::from(filter) % 5];
    let [count, stride] = [[a, b], [c, d]].map(u16::from_le_bytes).map(u32::from);
    let expanded = check_meshopt(stream, mode, filter, count, stride);
    expanded.inspect(|expanded| assert_eq!(expanded.len(), (count * stride) as usize)).is_ok()
}

/// A whole `.glb` or `.gltf`. What is read can be drawn, and has the same triangles for rays as for the renderer.
pub fn model(bytes: &[u8]) -> bool {
    // The fuzzer is not to go looking for files.
    let text = String::from_utf8_lossy(bytes);
    if !text.split("\"uri\"").skip(1).all(|value| value.trim_start_matches([':', ' ']).starts_with("\"data:")) {
        return false;
    }
    let Ok(file) = ModelFile::from_bytes(Path::new("absent/model.glb"), bytes.to_vec()) else { return false };
    let file = file.with_limits(SMALL_MODEL);
    for node in file.nodes().iter().flatten().filter(|node| node.mesh.is_some()).take(2) {
        file.parts_of(Some(node.index), DAffine3::IDENTITY).iter().flatten().for_each(assert_drawable);
    }
    let Ok(model) = Model::of(&file) else { return false };
    assert!(model.triangle_count() <= SMALL_MODEL.triangles);
    let shapes = file.shapes_of(None, DAffine3::IDENTITY).expect("it needs less of the file");
    assert_eq!(shapes.len(), model.parts.len());
    for (part, shape) in model.parts.iter().zip(shapes) {
        assert_drawable(part);
        assert!(part.mesh.triangles().eq(shape.mesh.triangles()));
        let material = &model.materials.materials[part.material];
        assert!(material.normal_texture.is_none() || !part.mesh.tangents.is_empty());
        assert!(!material.has_second_uvs() || !part.mesh.second_uvs.is_empty());
    }
    true
}

fn assert_drawable(ModelPart { mesh, .. }: &ModelPart) {
    let vertices = mesh.positions.len();
    assert!(mesh.normals.len() == vertices && mesh.uvs.len() == vertices);
    assert!(
        [mesh.second_uvs.len(), mesh.tangents.len(), mesh.colors.len()].iter().all(|&it| it == 0 || it == vertices)
    );
    let directions = mesh.normals.iter().map(|it| &it[..]).chain(mesh.tangents.iter().map(|it| &it[..3]));
    assert!(directions.map(Vec3::from_slice).all(Vec3::is_normalized));
    // The cache checks every vertex, but takes only so many triangles without meshlets.
    assert!(mesh.indices.iter().all(|&vertex| (vertex as usize) < vertices));
    let mut packed = MeshletMesh::whole(mesh);
    packed.triangles.truncate(1);
    assert!(cache::decode_parts(&cache::encode_parts(&[CachedPart { material: 0, mesh: packed }])).is_ok());
}

/// It is valid, survives a round trip, and has the poses that a fresh read computes.
fn assert_sound(level: &LevelDocument) -> Vec<u8> {
    let bytes = level.to_bytes();
    let again = LevelDocument::parse(&bytes).expect("the level is valid");
    assert!(again.to_bytes() == bytes);
    let poses =
        |scene: &Scene| format!("{:?}", scene.entities().map(|it| it.pose().position + 0.0).collect::<Vec<_>>());
    assert_eq!(poses(&again), poses(level));
    bytes
}

#[derive(Debug, Arbitrary)]
enum Step {
    Edit(Wish),
    EditTwice(Wish, Wish),
    Begin,
    Commit,
    Cancel,
    Undo,
    Redo,
    Extract,
    EditAtRunTime(Wish),
    Call(Call),
}

#[derive(Debug, Arbitrary)]
enum Call {
    Load,
    Start,
    Play,
    Pause,
    Resume,
    Step,
    Stop,
    Tick(u8),
}

/// An editor's day: edits, undo and play, in any order.
pub fn edits(bytes: &[u8]) -> bool {
    let original = LevelDocument::lit("Fuzz");
    let mut world = SceneWorld::from_document(&original);
    let mut application = GameApplication::new(NoGame);
    let mut loaded = None;
    let (mut input, mut steps) = (Unstructured::new(bytes), 0);
    while !input.is_empty()
        && world.entity_count().max(application.world().map_or(0, |it| it.entity_count())) < MOST_ENTITIES
    {
        let Ok(step) = Step::arbitrary(&mut input) else { break };
        let before = world.to_document();
        let may_have_changed = match step {
            Step::Edit(wish) => world.apply("Edit", [wish.edit(&world)]).is_ok(),
            Step::EditTwice(first, second) => world.apply("Edit", [first.edit(&world), second.edit(&world)]).is_ok(),
            Step::Undo => world.undo(),
            Step::Redo => world.redo(),
            Step::Cancel => {
                world.cancel();
                true
            }
            other => {
                change_nothing_authored(other, &mut world, &mut application, &mut loaded);
                false
            }
        };
        assert!(may_have_changed || world.to_document() == before);
        steps += 1;
    }
    assert_eq!(application.level().map(|level| level.document.to_bytes()), loaded, "play reached the document");
    world.commit();
    let (last, mut undone) = (assert_sound(&world.to_document()), 0);
    while world.undo() {
        undone += 1;
    }
    assert!(assert_sound(&world.to_document()) == original.to_bytes(), "undoing everything gives other bytes");
    assert!((0..undone).all(|_| world.redo()) && assert_sound(&world.to_document()) == last);
    steps > 0
}

fn change_nothing_authored(
    step: Step,
    world: &mut SceneWorld,
    application: &mut GameApplication<NoGame>,
    loaded: &mut Option<Vec<u8>>,
) {
    let (phase, clock) = (application.phase(), application.clock());
    let call = match step {
        Step::Begin => return world.begin("Drag"),
        Step::Commit => return world.commit(),
        Step::Extract => return drop((world.extract(), application.extract())),
        Step::EditAtRunTime(wish) => return drop(application.world_mut().map(|it| it.apply([wish.edit(it)]))),
        Step::Call(call) => call,
        _ => unreachable!("the other steps change the authored world"),
    };
    let accepted = match call {
        Call::Load => {
            application.load(world.to_document()).map(|()| *loaded = Some(world.to_document().to_bytes())).is_ok()
        }
        Call::Start => application.start().is_ok(),
        Call::Play => application.start_play(world).is_ok(),
        Call::Pause => application.pause().is_ok(),
        Call::Resume => application.resume().is_ok(),
        Call::Step => application.step().is_ok(),
        Call::Stop => application.stop().is_ok(),
        Call::Tick(milliseconds) => application.tick(Duration::from_millis(milliseconds.into())) > 0,
    };
    assert!(accepted || (application.phase(), application.clock()) == (phase, clock));
    assert!(application.clock().steps() >= clock.steps());
    assert!(!matches!(application.phase(), Phase::Loading | Phase::Starting | Phase::Stopping));
    assert_eq!(application.world().is_some(), matches!(application.phase(), Phase::Running | Phase::Paused));
}

/// Edits go to the base until the first one that goes to a side. If the first line is a level, the base starts as that.
pub fn merge(bytes: &[u8]) -> bool {
    let (first_line, rest) = bytes.split_at(bytes.iter().position(|&byte| byte == b'\n').unwrap_or(0));
    let given = LevelDocument::parse(first_line).ok().filter(|level| !level.is_prefab());
    let mut input = Unstructured::new(if given.is_some() { rest } else { bytes });
    let choices = input.arbitrary().unwrap_or_default();
    let (mut base, mut sides) = (given.unwrap_or_else(|| LevelDocument::lit("Fuzz")), None);
    while !input.is_empty() {
        let Ok((place, wish)) = input.arbitrary::<(u8, Wish)>() else { break };
        let level = match usize::from(place) % 3 {
            2 if sides.is_none() => &mut base,
            side => &mut sides.get_or_insert_with(|| [base.clone(), base.clone()])[side % 2],
        };
        if level.entity_count() < MOST_ENTITIES {
            *level = edited(level, &[wish]);
        }
    }
    sides.inspect(|[ours, theirs]| check_merge(&base, ours, theirs, choices)).is_some()
}

/// The first three bytes are the options, and the rest is the file. What is read leaves a valid terrain, and what is
/// refused changes nothing.
pub fn heightmap(bytes: &[u8]) -> bool {
    use HeightmapFormat::{Png, R8, R16, R32, Raw};
    let Some((&[flags, width, height], file)) = bytes.split_first_chunk() else { return false };
    let mut options = HeightmapOptions::new([Png, Raw, R8, R16, R32, Raw, R16, R32][usize::from(flags % 8)]);
    options.byte_order = [None, None, Some(ByteOrder::Little), Some(ByteOrder::Big)][usize::from(flags / 8 % 4)];
    options.size = (flags & 32 != 0).then_some([width.into(), height.into()]);
    // A small PNG file can hold a large image, and the largest terrain would take all the time.
    options.match_cells = flags & 64 != 0 && !file.starts_with(b"\x89PNG");
    let before = Terrain::flat([8, 24], 0.5);
    let mut terrain = before.clone();
    let result = terrain.set_heightmap(file, &options);
    match &result {
        Ok(_) => drop(SceneWorld::new_session().apply("", [Edit::Create(Entity::new("Hill").with(terrain))]).unwrap()),
        Err(error) => assert!(terrain == before && !error.to_string().is_empty()),
    }
    result.is_ok()
}

/// The bits of `choices` pick the sides of a mixed resolution.
pub fn check_merge(base: &LevelDocument, ours: &LevelDocument, theirs: &LevelDocument, choices: u64) {
    let merge = |base: Option<&Scene>, ours: &Scene, theirs: &Scene, choices: &Choices| {
        merge_levels(base, ours, theirs, choices).expect("a merge is always valid")
    };
    let (open, bytes) = (Choices::default(), theirs.to_bytes());
    for (one, other) in [(base, theirs), (theirs, base), (theirs, theirs)] {
        let merged = merge(Some(base), one, other, &open);
        assert!(merged.conflicts.is_empty() && merged.result.to_bytes() == bytes, "one side's work was not kept");
    }
    assert_eq!(diff_levels(Some(ours), Some(theirs)).is_empty(), ours.to_bytes() == bytes);

    let (merged, mirrored) = (merge(Some(base), ours, theirs, &open), merge(Some(base), theirs, ours, &open));
    assert_sound(&merged.result);
    assert_eq!(merged.conflicts.is_empty(), mirrored.conflicts.is_empty());
    assert_eq!(merged.conflicts.iter().map(|it| it.id).collect::<HashSet<_>>().len(), merged.conflicts.len());
    if merged.conflicts.is_empty() {
        let changes = diff_levels(Some(&merged.result), Some(&mirrored.result));
        assert!(changes.iter().all(|change| change.kind.name() == "reordered"), "{changes:#?}");
    }

    let side = |bit: usize| if choices >> (bit % 64) & 1 == 0 { Side::Ours } else { Side::Theirs };
    let each = merged.conflicts.iter().enumerate().map(|(index, conflict)| (conflict.id, side(index + 1))).collect();
    let mixed = Choices { all: Some(side(0)), each };
    for (base, choices) in [(Some(&**base), &Choices::prefer(Side::Theirs)), (Some(base), &mixed), (None, &mixed)] {
        assert!(merge(base, ours, theirs, choices).conflicts.iter().all(|conflict| conflict.chosen));
    }
}
