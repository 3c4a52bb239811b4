//! The oracle: a ledger of the edits that must not be lost, kept from what users did and were told. It knows nothing of
//! how a session works.

use std::time::Duration;

use crate::harness::Verdict;
use crate::session::levels::{KEYS, Value, Values};

/// What a power cut may take.
const LAST_SECOND: Duration = Duration::from_secs(1);
/// How long an editor has to write a journal again that another program deleted, and then to flush it.
const REPAIR_TIME: Duration = Duration::from_secs(2);

/// Who changes a level: an editor from its start to its end, or the outside.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Author {
    pub number: usize,
    /// It knows of the changes to files before this many.
    pub knows: usize,
}

pub const OUTSIDE: Author = Author { number: 0, knows: usize::MAX };

/// A finished edit that has been neither replaced, by someone who saw it, nor discarded.
#[derive(Debug)]
struct Promise {
    key: usize,
    value: Value,
    /// The values that its author saw the key have before.
    made_from: Vec<Value>,
    author: Author,
    /// Whether the key never had this value before. An undo or a deletion may only put things back as they were.
    is_new: bool,
    made_at: Duration,
    /// Another program has destroyed its journal, and its editor has until then to make up for that.
    excused_until: Duration,
    /// When its editor ended. It grows no safer from then on.
    orphaned_at: Option<Duration>,
}

impl Promise {
    fn is_in(&self, values: &Values) -> bool {
        values[self.key] == self.value
    }
}

/// A running editor, as its user sees it.
pub struct Witness {
    pub values: Values,
    pub is_warned: bool,
}

/// What a recovery got back.
#[derive(Default, Debug)]
pub struct Recovered {
    /// The files, and the levels that their journals restore.
    pub levels: Vec<Values>,
    /// A journal was refused, for lack of the version that it was made on.
    pub lacked_a_base: bool,
    pub reported_damage: bool,
}

/// What has just happened, and so what may be missing.
#[derive(Clone, Copy, PartialEq)]
pub enum After {
    AnyStep,
    PowerCut,
    /// Nothing may be missing, unless the recovery says that a journal is damaged.
    JournalDamaged,
    /// The user or another program has deleted journals.
    JournalsDeleted,
}

#[derive(Default)]
pub struct Oracle {
    pub now: Duration,
    promises: Vec<Promise>,
    /// The values that have left a file, and who took them out.
    replaced: Vec<(usize, Value, Author)>,
    highest_value: u32,
    /// How many promises have been found kept. A run that checks none shows nothing.
    pub kept: usize,
}

impl Oracle {
    pub fn changes_so_far(&self) -> usize {
        self.replaced.len()
    }

    pub fn edited(&mut self, author: Author, before: Values, after: Values) {
        for key in (0..KEYS).filter(|&key| before[key] != after[key]) {
            let superseded = self.promises.extract_if(.., |promise| promise.key == key && promise.is_in(&before));
            let own = superseded.filter(|promise| promise.author == author);
            let made_from = own.flat_map(|promise| promise.made_from).chain([before[key]]).collect();
            let value = after[key];
            // To go back to the value that someone else started from is to leave the key to them.
            if self.promises.iter().any(|other| other.key == key && other.made_from.contains(&value)) {
                continue;
            }
            self.promises.push(Promise {
                key,
                value,
                made_from,
                author,
                is_new: value > Some(self.highest_value),
                made_at: self.now,
                excused_until: Duration::ZERO,
                orphaned_at: None,
            });
        }
        self.highest_value = after.into_iter().flatten().fold(self.highest_value, u32::max);
    }

    pub fn file_changed(&mut self, author: Author, before: Values, after: Values) {
        self.replaced.extend((0..KEYS).filter(|&key| before[key] != after[key]).map(|key| (key, before[key], author)));
    }

    /// Another program has deleted or damaged a file that held `values`.
    pub fn file_destroyed(&mut self, values: Values) {
        self.replaced.extend((0..KEYS).map(|key| (key, values[key], OUTSIDE)));
        self.give_up(values, None);
    }

    /// The user has given up what `values` holds, but for what `spared` holds too.
    pub fn give_up(&mut self, values: Values, spared: Option<Values>) {
        self.promises.retain(|promise| !promise.is_in(&values) || spared.is_some_and(|it| promise.is_in(&it)));
    }

    /// The user has chosen between two values of this key.
    pub fn chose(&mut self, key: usize) {
        self.promises.retain(|promise| promise.key != key);
    }

    pub fn editor_ended(&mut self, editor: &Witness) {
        for promise in self.promises.iter_mut().filter(|promise| promise.is_in(&editor.values)) {
            promise.orphaned_at.get_or_insert(self.now);
            if editor.is_warned {
                promise.excused_until = Duration::MAX;
            }
        }
    }

    /// The invariant: every promise is kept by a file or a journal, or the user has been told that it is not safe.
    pub fn check(&mut self, after: After, recovered: &Recovered, running: &[Witness]) -> Verdict {
        for mut promise in std::mem::take(&mut self.promises) {
            let age = promise.orphaned_at.unwrap_or(self.now);
            let is_recent = age < promise.made_at + LAST_SECOND;
            // The cut may have taken it, even if some other level happens to have its value for now.
            if is_recent && after == After::PowerCut {
                continue;
            }
            if after == After::JournalsDeleted {
                promise.excused_until = promise.excused_until.max(self.now + REPAIR_TIME);
            }
            if recovered.levels.iter().any(|level| promise.is_in(level)) {
                self.kept += 1;
                self.promises.push(promise);
                continue;
            }
            let mut holders = running.iter().filter(|editor| promise.is_in(&editor.values));
            let is_held = holders.clone().next().is_some();
            let is_excused = self.is_overtaken(&promise)
                || age < promise.excused_until
                || holders.any(|editor| editor.is_warned)
                || is_recent && recovered.lacked_a_base
                || after == After::JournalDamaged && recovered.reported_damage;
            if !is_excused {
                return Err(format!("an edit is lost: {promise:?}, at {:?}, with {recovered:?}", self.now));
            }
            if is_held {
                self.promises.push(promise);
            }
        }
        Ok(())
    }

    /// Putting a value back is no change, so it gives way to what someone else has since made of that value.
    fn is_overtaken(&self, promise: &Promise) -> bool {
        let mut unknown = self.replaced.iter().skip(promise.author.knows);
        !promise.is_new
            && unknown.any(|&(key, value, by)| (key, value) == (promise.key, promise.value) && by != promise.author)
    }
}
