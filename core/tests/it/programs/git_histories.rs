//! Random histories through real git: each change that only one side made is in the result, or a conflict names it.
//!
//! The oracle reads the files as plain JSON, and shares no code with the merge.

use std::collections::{BTreeMap, BTreeSet};

use jarvig_core::LevelDocument;
use jarvig_core::internal::merge::Side;
use jarvig_core::serde_json::{self, Value, json};
use proptest::prelude::*;

use super::git_markers::by_hand;
use super::{LEVEL, Ran, Sandbox};
use crate::generate;

const RENAMED: &str = "Content/Levels/Renamed.jarviglevel";
const PARENT: &str = "/parent_uuid";
const EXISTS: &str = "/uuid";
/// What can change about an entity, as JSON pointers.
const FACTS: [&str; 4] = [EXISTS, PARENT, "/name", "/components/0/scale/1"];

/// The entities other than the settings, by UUID.
#[derive(Clone, Debug, Default)]
struct Model(BTreeMap<String, Value>);

/// A kind of edit, and two numbers that pick its entities or value. The values are few, so that edits undo others.
type Step = (u8, u8, u8);

fn uuid(number: usize) -> String {
    format!("00000000-0000-4000-8000-{number:012}")
}

impl Model {
    fn parse(text: &str) -> Self {
        LevelDocument::parse(text.as_bytes()).unwrap();
        let level: Value = serde_json::from_str(text).unwrap();
        let entities = level["entities"].as_array().unwrap().iter().filter(|entity| entity["uuid"] != uuid(1));
        Self(entities.map(|entity| (entity["uuid"].as_str().unwrap().to_owned(), entity.clone())).collect())
    }

    fn to_bytes(&self) -> Vec<u8> {
        let settings = json!({
            "uuid": uuid(1), "name": "Settings", "parent_uuid": null,
            "components": [{"type": "WorldSettings", "version": 1}],
        });
        let mut level: Value = serde_json::from_slice(&LevelDocument::lit("Yard").to_bytes()).unwrap();
        level["level_uuid"] = uuid(2).into();
        level["world_settings"]["entity"] = uuid(1).into();
        level["world_settings"].as_object_mut().unwrap().remove("startup_camera");
        level["entities"] = [settings].into_iter().chain(self.0.values().cloned()).collect();
        LevelDocument::parse(level.to_string().as_bytes()).unwrap().to_bytes()
    }

    fn fact(&self, entity: &str, fact: &str) -> Option<&Value> {
        self.0.get(entity)?.pointer(fact)
    }

    /// The entity and its ancestors.
    fn lineage<'a>(&'a self, entity: &'a str) -> impl Iterator<Item = &'a str> {
        std::iter::successors(Some(entity), |entity| self.fact(entity, PARENT)?.as_str())
    }

    /// Without the entities that `old` lacks, and with the names and scales that they have there.
    fn taken_back_to(&self, old: &Self) -> Self {
        let mut model = self.clone();
        model.0.retain(|entity, _| self.lineage(entity).all(|it| old.0.contains_key(it)));
        for (uuid, entity) in &mut model.0 {
            for fact in &FACTS[2..] {
                *entity.pointer_mut(fact).unwrap() = old.fact(uuid, fact).unwrap().clone();
            }
        }
        model
    }

    /// New entities are numbered from `first_new`.
    fn edited(&self, steps: &[Step], first_new: usize) -> Self {
        let mut model = self.clone();
        for (&(kind, first, second), new) in steps.iter().zip(first_new..) {
            // One more than there are entities, for the top level.
            let pick = |number: u8| model.0.keys().nth(usize::from(number) % (model.0.len() + 1)).cloned();
            let (entity, parent) = (pick(first), pick(second));
            let (fact, value) = match (kind % 5, &entity) {
                (0, _) | (_, None) => {
                    let transform = json!({
                        "type": "Transform", "version": 1,
                        "translation": [0, 0, 0], "rotation": [0, 0, 0, 1], "scale": [1, 1, 1],
                    });
                    let entity =
                        json!({"uuid": uuid(new), "name": "n0", "parent_uuid": parent, "components": [transform]});
                    model.0.insert(uuid(new), entity);
                    continue;
                }
                (1, Some(entity)) => {
                    let before = model.clone();
                    model.0.retain(|other, _| before.lineage(other).all(|ancestor| ancestor != entity));
                    continue;
                }
                (2, Some(entity)) if parent.iter().flat_map(|it| model.lineage(it)).all(|it| it != entity) => {
                    (PARENT, json!(parent))
                }
                (3, _) => (FACTS[2], json!(format!("n{}", second % 3))),
                _ => (FACTS[3], json!(1 + second % 3)),
            };
            *model.0.get_mut(&entity.unwrap()).unwrap().pointer_mut(fact).unwrap() = value;
        }
        model
    }
}

/// The last step of a history. `starts` holds what each side had before its own edits.
struct Meeting {
    starts: [Model; 2],
    ends: [Model; 2],
}

impl Meeting {
    /// Checks `result`, in which every one of `conflicts` was settled for the side at index `winner`.
    fn check(&self, result: &Model, conflicts: &[Value], winner: usize) {
        let models = || self.starts.iter().chain(&self.ends);
        let entities: BTreeSet<&String> = models().chain([result]).flat_map(|model| model.0.keys()).collect();
        for (entity, fact) in entities.into_iter().flat_map(|entity| FACTS.map(|fact| (entity, fact))) {
            let [starts, ends] = [&self.starts, &self.ends].map(|pair| pair.each_ref().map(|it| it.fact(entity, fact)));
            let found = result.fact(entity, fact);
            let changed = |side: &usize| starts[0] != starts[1] || ends[*side] != starts[*side];
            let context = format!("{entity}{fact}: {starts:?} to {ends:?} gave {found:?}, with {conflicts:#?}");

            let is_whole = fact == EXISTS || fact == PARENT || ends.contains(&None) || found.is_none();
            let is_named = conflicts.iter().any(|conflict| {
                let named = conflict["entity"].as_str().unwrap();
                // Keeping an entity, or its place, also keeps its parents and what is below it.
                let is_structural = conflict["field"] == "" || conflict["field"] == "parent";
                let is_kin = models().any(|model| {
                    model.lineage(entity).any(|it| it == named) || model.lineage(named).any(|it| it == entity)
                });
                let is_same_field = fact.contains(&format!("/{}", conflict["field"].as_str().unwrap()));
                (named == entity && (is_whole || is_same_field)) || (is_whole && is_structural && is_kin)
            });
            for side in (0..2).filter(changed) {
                assert!(found == ends[side] || is_named, "lost in silence: {context}");
            }
            if changed(&winner) {
                assert!(found == ends[winner], "the preferred side lost: {context}");
            }
            if ends[0] == ends[1] && !is_named {
                assert!(found == ends[0], "changed by nobody: {context}");
            }
        }
    }
}

impl Sandbox {
    /// Git orders common ancestors by their dates.
    fn commit_model(&self, model: &Model, file: &str, second: u32) {
        self.write(file, model.to_bytes());
        self.git(&["add", "--all"]).exits(0);
        let mut commit = self.command("git", &["commit", "--allow-empty", "--message", &format!("At {second}")]);
        commit.env("GIT_COMMITTER_DATE", format!("2020-01-01T00:00:{second:02}Z"));
        Ran::of(super::piped(&mut commit)).exits(0);
    }

    /// Merges `other` into `branch`, with the first conflict settled for `sides[0]` and the rest for `sides[1]`.
    fn merge_and_settle(&self, branch: &str, other: &str, sides: [Side; 2]) -> Model {
        self.git(&["checkout", branch]).exits(0);
        if self.git(&["merge", "--no-commit", other]).status != Some(0) {
            let first = self.jarvig(&["resolve", "--json"]).json()["conflicts"][0]["id"].clone();
            let [single, rest] = sides.map(|side| side.to_string());
            self.jarvig(&["resolve", &format!("--{single}"), first.as_str().unwrap(), "--prefer", &rest]).exits(0);
        }
        let merged = Model::parse(&self.text(LEVEL));
        self.commit_model(&merged, LEVEL, 10);
        merged
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum History {
    Merge,
    Rebase,
    CherryPick,
    Stash,
    Rename,
    /// Each branch merges the other first, and settles its conflicts for these sides.
    CrissCross {
        sides: [[Side; 2]; 2],
        ours_is_older: bool,
        /// Whether each branch then undoes what both had done.
        takes_back: [bool; 2],
    },
}

fn history() -> impl Strategy<Value = History> {
    let side = || prop_oneof![Just(Side::Ours), Just(Side::Theirs)];
    let sides = prop_oneof![
        side().prop_map(|side| [[side; 2], [side.other(); 2]]),
        side().prop_map(|side| [[side; 2]; 2]),
        [[side(), side()], [side(), side()]],
    ];
    let simple = [History::Merge, History::Rebase, History::CherryPick, History::Stash, History::Rename];
    prop_oneof![
        prop::sample::select(simple.to_vec()),
        (sides, any::<bool>(), any::<[bool; 2]>()).prop_map(|(sides, ours_is_older, takes_back)| History::CrissCross {
            sides,
            ours_is_older,
            takes_back
        }),
    ]
}

fn play(history: History, first_parents: &[u8], edits: &[Vec<Step>; 4]) {
    let sandbox = Sandbox::new();
    sandbox.git(&["init", "--initial-branch", "ours"]).exits(0);
    sandbox.write(".git/config", sandbox.text(".git/config") + "[user]\nname = Test\nemail = test@example.invalid\n");
    sandbox.jarvig(&["git-setup"]).exits(0);
    let base = Model::default().edited(&first_parents.iter().map(|&parent| (0, 0, parent)).collect::<Vec<_>>(), 10);
    sandbox.commit_model(&base, LEVEL, 0);

    let ends = [base.edited(&edits[0], 100), base.edited(&edits[1], 200)];
    let mut meeting = Meeting { starts: [base.clone(), base.clone()], ends };
    sandbox.git(&["checkout", "-b", "theirs"]).exits(0);
    if history == History::Stash {
        // The extra line gives git something to stash, whatever the edits were.
        sandbox.write(LEVEL, [meeting.ends[1].to_bytes(), b"\n".to_vec()].concat());
        sandbox.git(&["stash"]).exits(0);
    } else {
        sandbox.commit_model(&meeting.ends[1], LEVEL, 2);
    }
    sandbox.git(&["checkout", "ours"]).exits(0);
    let is_older = matches!(history, History::CrissCross { ours_is_older: true, .. });
    sandbox.commit_model(&meeting.ends[0], LEVEL, if is_older { 1 } else { 3 });

    let mut file = LEVEL;
    let last: &[&str] = match history {
        History::Merge => &["merge", "theirs"],
        History::Rebase => &["rebase", "ours", "theirs"],
        History::CherryPick => &["cherry-pick", "--no-commit", "theirs"],
        History::Stash => &["stash", "pop"],
        History::Rename => {
            file = RENAMED;
            sandbox.git(&["mv", LEVEL, RENAMED]).exits(0);
            sandbox.commit_model(&meeting.ends[0], RENAMED, 4);
            &["merge", "-Xfind-renames=10%", "theirs"]
        }
        History::CrissCross { sides, takes_back, .. } => {
            sandbox.git(&["tag", "theirs-before", "theirs"]).exits(0);
            for (side, branch, other) in [(1, "theirs", "ours"), (0, "ours", "theirs-before")] {
                meeting.starts[side] = sandbox.merge_and_settle(branch, other, sides[side]);
                let start = &meeting.starts[side];
                let undone = if takes_back[side] { start.taken_back_to(&base) } else { start.clone() };
                meeting.ends[side] = undone.edited(&edits[2 + side], 300 + 100 * side);
                sandbox.commit_model(&meeting.ends[side], LEVEL, 20);
            }
            &["merge", "theirs"]
        }
    };
    let is_clean = sandbox.git(last).status == Some(0);
    let stopped = sandbox.text(file);
    if is_clean {
        return meeting.check(&Model::parse(&stopped), &[], 0);
    }
    for (winner, side) in [Side::Ours, Side::Theirs].into_iter().enumerate() {
        let report = sandbox.jarvig(&["resolve", "--prefer", &side.to_string(), "--json"]).exits(0).json();
        let result = Model::parse(&sandbox.text(file));
        meeting.check(&result, report["resolved"].as_array().unwrap(), winner);
        assert_eq!(Model::parse(&by_hand(&stopped, |_| Some(side))).0, result.0);
    }
}

proptest! {
    #![proptest_config(ProptestConfig { max_shrink_iters: 60, ..generate::config(80) })]

    #[test]
    fn each_one_sided_change_is_in_the_result_or_a_conflict_names_it(
        history in history(),
        first_parents in prop::collection::vec(any::<u8>(), 2..5),
        edits in [2..8, 2..8, 0..3, 0..3].map(|count| prop::collection::vec(any::<Step>(), count)),
    ) {
        play(history, &first_parents, &edits);
    }
}
