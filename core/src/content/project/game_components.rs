//! Checking a level's game components against their types, and the entities and files that they refer to.

use foldhash::HashSet;

use super::{Project, component_types_of};
use crate::format::problem::{Problem, ProblemCollector, Problems};
use crate::format::text::{closest_match, printable, quoted};
use crate::format::values::for_each_link;
use crate::level::component::GameData;
use crate::level::document::{Checker, Site};
use crate::level::game_data::{ComponentTypes, TypeSpec};
use crate::level::scene::{EntityRef, Scene};

/// Finding a place in the file takes a pass over the entity, so a long list's links are not all reported.
const MAX_LINKS_LISTED: usize = 20;
/// Each suggestion compares a name with every known type.
const MAX_SUGGESTIONS: usize = 20;

/// The errors that keep a game from starting: values that break their types, and mistakes in the game's own types.
pub fn game_component_errors(scene: &Scene, project: Option<&Project>) -> Problems {
    let mut findings = ProblemCollector::default();
    let mut checker = Checker { scene, offsets: None, findings: &mut findings };
    for spec in scene.game_types().filter_map(|name| component_types_of(project).get(name)) {
        for (entity, data) in scene.with_type(spec.name()) {
            for error in spec.value_type().errors(data.json()) {
                report_field(&mut checker, entity, &data, &error.path, Problem::error(error.message), error.help);
            }
        }
    }
    ComponentTypes::derive_errors().clone().into_iter().chain(findings.locate("")).collect()
}

pub(super) fn check(checker: &mut Checker, project: Option<&Project>) {
    let scene = checker.scene;
    let types = component_types_of(project);
    // A broken file has its own error, and may well describe these types.
    let knows_every_type = project.is_none_or(|project| !project.0.types.is_broken());
    let mut unknown_types = 0;
    for name in scene.game_types() {
        let spec = types.get(name);
        let mut warned = Warned::default();
        for (index, (entity, data)) in scene.with_type(name).enumerate() {
            let mut refused = Vec::new();
            match spec {
                Some(spec) => refused = check_fields(checker, entity, &data, spec, project, &mut warned),
                None if index == 0 && knows_every_type => {
                    let site = Site::Entity(entity.slot(), &["components", name, "type"]);
                    checker.report(site, unknown_type(name, types, unknown_types));
                    unknown_types += 1;
                }
                None => {}
            }
            check_links(checker, entity, &data, &refused);
        }
    }
}

/// The warning for a type that `types` lacks, after `earlier` such warnings.
pub fn unknown_type(name: &str, types: &ComponentTypes, earlier: usize) -> Problem {
    let meant = (earlier < MAX_SUGGESTIONS).then(|| closest_match(name, types.iter().map(TypeSpec::name))).flatten();
    let message =
        format!("the type {} is not in Config/Components.jarvigtypes; it is kept, and not checked", quoted(name));
    Problem::warning(message).with_help(match meant {
        Some(meant) => format!("did you mean {}?", quoted(meant)),
        None => "define it in the editor, or run the game's server with `--write-types`".to_owned(),
    })
}

/// What one type has had a warning for. Each gets one, however many entities have it.
#[derive(Default)]
struct Warned {
    keys: HashSet<String>,
    files: HashSet<String>,
}

/// Returns the paths of the values that break the type.
fn check_fields(
    checker: &mut Checker,
    entity: EntityRef,
    data: &GameData,
    spec: &TypeSpec,
    project: Option<&Project>,
    warned: &mut Warned,
) -> Vec<String> {
    let report = spec.value_type().check_once(data.json(), &mut warned.keys);
    let refused = report.errors.iter().map(|error| error.path.clone()).collect();
    for error in report.errors {
        report_field(checker, entity, data, &error.path, Problem::error(error.message), error.help);
    }
    for key in report.unused_keys {
        let help =
            key.help.or_else(|| Some("the type has no such field; the types file may be out of date".to_owned()));
        report_field(checker, entity, data, &key.path, Problem::warning(key.message), help);
    }
    let Some(project) = project else { return refused };
    let is_missing =
        |(_, file): &(String, String)| warned.files.insert(file.clone()) && !project.resolve(file).exists();
    for (path, file) in report.assets.into_iter().filter(is_missing).take(MAX_LINKS_LISTED) {
        let problem = Problem::warning(format!("names {}, which is not in the project", quoted(&file)));
        report_field(checker, entity, data, &path, problem, None);
    }
    refused
}

/// The values at the paths in `refused` have their error already.
fn check_links(checker: &mut Checker, entity: EntityRef, data: &GameData, refused: &[String]) {
    let mut listed = 0;
    for_each_link(data.json(), &mut |path, target| {
        if listed == MAX_LINKS_LISTED || target.is_some_and(|uuid| checker.scene.entity(uuid).is_some()) {
            return;
        }
        listed += 1;
        let path = path.join(".");
        if refused.contains(&path) {
            return;
        }
        let problem = Problem::warning(match target {
            Some(uuid) => format!("refers to an entity that is not in the level, {uuid}, and resolves to nothing"),
            None => "refers to an entity by something that is not a UUID".to_owned(),
        });
        let help = "choose another entity for it, or none".to_owned();
        report_field(checker, entity, data, &path, problem, Some(help));
    });
}

/// The problem's message is the rest of a sentence that starts with the field's path.
fn report_field(
    checker: &mut Checker,
    entity: EntityRef,
    data: &GameData,
    path: &str,
    problem: Problem,
    help: Option<String>,
) {
    let message = format!("`{}.{}` {}", data.type_name(), printable(path), problem.message);
    let site: Vec<&str> = ["components", data.type_name()].into_iter().chain(path.split('.')).collect();
    checker.report(Site::Entity(entity.slot(), &site), Problem { message, help, ..problem });
}
