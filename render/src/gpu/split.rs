//! Splits a frame's commands into submissions that are too short for a driver's watchdog.
//!
//! Windows resets a card that spends 2 s on one submission. So each command comes with a *guess*: its milliseconds in a
//! demanding level on a fast card. [`PassCosts`] learns from timestamps what each pass really takes for each guessed
//! millisecond, and the [`Splitter`] starts a new submission when the expected time would pass the budget.

/// The factor of a pass that has not been timed. It errs on the long side, since a needless submission costs
/// microseconds.
const UNTIMED_FACTOR: f64 = 8.0;
/// However cheap a pass was, the next frame may look at something else.
const LEAST_FACTOR: f64 = 1.0 / 32.0;
/// A factor rises at once, but keeps this share of itself in each frame that would lower it.
const KEPT_SHARE: f64 = 0.9;
/// Work is uneven, so a pass is judged by a part that overran, up to this many times its mean. With no limit, work that
/// cannot be divided would make the parts ever smaller.
const MOST_UNEVENNESS: f64 = 4.0;

/// One of the equal shares of some work.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Part {
    pub index: u32,
    pub count: u32,
}

impl Part {
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    /// Its share of `0..total`.
    pub(super) fn of(self, total: u32) -> std::ops::Range<u32> {
        let start = |index: u32| (u64::from(total) * u64::from(index) / u64::from(self.count)) as u32;
        start(self.index)..start(self.index + 1)
    }
}

/// A pass, and one kind of work within it. The kind is empty for whatever has none of its own.
type CostName = (&'static str, &'static str);

/// The commands between two timestamps: those of one kind, in one pass and one submission.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Span {
    /// Empty before the first pass.
    pub pass: &'static str,
    pub kind: &'static str,
    pub submission: usize,
    pub guess_ms: f64,
    /// What it took, once it has run.
    pub ms: f64,
}

impl Span {
    fn name(&self) -> CostName {
        (self.pass, self.kind)
    }
}

/// What the passes of recent frames took on this device, as factors on their guesses.
#[derive(Clone, Default)]
pub(crate) struct PassCosts {
    factors: Vec<(CostName, f64)>,
    /// Frames that were recorded before the last [`Self::forget`] teach nothing.
    generation: u32,
}

impl PassCosts {
    /// For when the next frames may cost quite differently.
    pub fn forget(&mut self) {
        self.factors.clear();
        self.generation = self.generation.wrapping_add(1);
    }

    fn factor(&self, name: CostName) -> f64 {
        self.factors.iter().find(|(known, _)| *known == name).map_or(UNTIMED_FACTOR, |&(_, factor)| factor)
    }

    /// Takes note of a frame whose spans have been timed.
    pub(super) fn learn(&mut self, frame: &Splitter) {
        if frame.costs.generation != self.generation {
            return;
        }
        for total in totals_by(&frame.spans, Span::name).into_iter().filter(|total| total.guess_ms > 0.0) {
            let mean = total.ms / total.guess_ms;
            let overran = frame.spans.iter().filter(|span| span.name() == total.name() && span.ms > frame.budget_ms);
            let worst = overran.map(|span| span.ms / span.guess_ms).fold(mean, f64::max);
            let measured = worst.min(MOST_UNEVENNESS * mean).max(LEAST_FACTOR);
            match self.factors.iter_mut().find(|(known, _)| *known == total.name()) {
                Some((_, factor)) => *factor = measured.max(KEPT_SHARE * *factor),
                None => self.factors.push((total.name(), measured)),
            }
        }
    }
}

/// The sum of each pass's spans, in the order in which the passes began.
pub(super) fn totals(spans: &[Span]) -> Vec<Span> {
    totals_by(spans, |span| span.pass)
}

fn totals_by<K: PartialEq>(spans: &[Span], key: impl Fn(&Span) -> K) -> Vec<Span> {
    let mut totals: Vec<Span> = Vec::with_capacity(16);
    for span in spans {
        match totals.iter_mut().find(|total| key(total) == key(span)) {
            Some(total) => {
                total.guess_ms += span.guess_ms;
                total.ms += span.ms;
            }
            None => totals.push(*span),
        }
    }
    totals
}

/// Decides where the submissions of one recorder end.
pub(super) struct Splitter {
    costs: PassCosts,
    budget_ms: f64,
    /// Never empty.
    pub spans: Vec<Span>,
    /// That of the current span.
    factor: f64,
    /// What the current submission is expected to take so far.
    expected_ms: f64,
}

impl Splitter {
    pub fn new(costs: PassCosts, budget_ms: f64) -> Self {
        let mut spans = Vec::with_capacity(32);
        spans.push(Span { pass: "", kind: "", submission: 0, guess_ms: 0.0, ms: 0.0 });
        Self { costs, budget_ms, spans, factor: UNTIMED_FACTOR, expected_ms: 0.0 }
    }

    pub fn submissions(&self) -> usize {
        self.spans[self.spans.len() - 1].submission + 1
    }

    /// There is one at each end of each span. Neighbours in one submission share theirs.
    pub fn timestamps(&self) -> u32 {
        (self.spans.len() + self.submissions()) as u32
    }

    /// Returns whether the pass begins a new span.
    pub fn begin_pass(&mut self, pass: &'static str) -> bool {
        let current = self.current();
        if current.pass.is_empty() && current.guess_ms == 0.0 {
            current.pass = pass;
        }
        self.begin((pass, ""))
    }

    /// Gives the work that follows in this pass a factor of its own. Returns whether it begins a new span.
    pub fn begin_kind(&mut self, kind: &'static str) -> bool {
        let current = self.current();
        if current.guess_ms == 0.0 {
            current.kind = kind;
        }
        let pass = current.pass;
        self.begin((pass, kind))
    }

    fn begin(&mut self, (pass, kind): CostName) -> bool {
        self.factor = self.costs.factor((pass, kind));
        let current = self.current();
        let next = Span { pass, kind, guess_ms: 0.0, ..*current };
        let is_new = current.name() != next.name();
        if is_new {
            self.spans.push(next);
        }
        is_new
    }

    /// Into how many parts, up to `most`, work must be divided for each to fit the budget.
    pub fn parts(&self, guess_ms: f64, most: u32) -> u32 {
        ((guess_ms * self.factor / self.budget_ms).ceil() as u32).min(most).max(1)
    }

    /// Counts work that is about to be recorded. Returns whether it begins a new submission.
    pub fn make_room(&mut self, guess_ms: f64) -> bool {
        let is_full = self.expected_ms > 0.0 && self.expected_ms + guess_ms * self.factor > self.budget_ms;
        if is_full {
            let current = *self.current();
            self.spans.push(Span { submission: current.submission + 1, guess_ms: 0.0, ..current });
            self.expected_ms = 0.0;
        }
        self.add(guess_ms);
        is_full
    }

    /// Counts work that stays in the current submission.
    pub fn add(&mut self, guess_ms: f64) {
        self.current().guess_ms += guess_ms;
        self.expected_ms += guess_ms * self.factor;
    }

    fn current(&mut self) -> &mut Span {
        self.spans.last_mut().expect("there is a span from the start")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BUDGET_MS: f64 = 12.0;

    /// Records one pass, runs it on a card where a part takes `time`, and gives each submission's milliseconds.
    fn frame(costs: &mut PassCosts, guess_ms: f64, time: impl Fn(Part) -> f64) -> Vec<f64> {
        let mut splitter = Splitter::new(costs.clone(), BUDGET_MS);
        splitter.begin_pass("work");
        let count = splitter.parts(guess_ms, 1000);
        let mut times = Vec::new();
        for index in 0..count {
            splitter.make_room(guess_ms / f64::from(count));
            times.resize(splitter.submissions(), 0.0);
            *times.last_mut().unwrap() += time(Part { index, count });
        }
        for (span, &ms) in splitter.spans.iter_mut().zip(&times) {
            span.ms = ms;
        }
        costs.learn(&splitter);
        times
    }

    fn even(total_ms: f64) -> impl Fn(Part) -> f64 {
        move |part| total_ms / f64::from(part.count)
    }

    fn longest(times: &[f64]) -> f64 {
        times.iter().copied().fold(0.0, f64::max)
    }

    #[test]
    fn a_frame_that_proved_short_is_one_submission() {
        let mut costs = PassCosts::default();
        assert!(frame(&mut costs, 100.0, even(1.0)).len() > 1);
        assert_eq!(frame(&mut costs, 100.0, even(1.0)), [1.0]);
    }

    #[test]
    fn a_card_40_times_as_slow_is_safe_in_its_first_frame_and_within_the_budget_from_its_second() {
        let mut costs = PassCosts::default();
        assert!(longest(&frame(&mut costs, 100.0, even(4000.0))) <= 5.0 * BUDGET_MS);
        assert!(longest(&frame(&mut costs, 100.0, even(4000.0))) <= BUDGET_MS);
        assert!(longest(&frame(&mut costs, 200.0, even(8000.0))) <= BUDGET_MS, "the picture has grown");
    }

    #[test]
    fn uneven_work_is_divided_by_its_dearest_part() {
        let mut costs = PassCosts::default();
        // Two thirds of the picture are sky.
        let ground = |part: Part| part.of(3000).filter(|&row| row >= 2000).count() as f64 * 0.3;
        let longest: Vec<_> = (0..40).map(|_| longest(&frame(&mut costs, 100.0, ground))).collect();
        assert!(longest.iter().all(|&ms| ms < 1.2 * BUDGET_MS), "{longest:?}");
    }

    #[test]
    fn work_that_cannot_be_divided_does_not_make_the_parts_ever_smaller() {
        let mut costs = PassCosts::default();
        let one_triangle = |part: Part| if part.index == 0 { 30.0 } else { 0.01 };
        let counts: Vec<_> = (0..100).map(|_| frame(&mut costs, 10.0, one_triangle).len()).collect();
        assert!(counts.iter().all(|&count| count <= 11), "{counts:?}");
    }

    #[test]
    fn a_slow_frame_is_remembered_for_a_while_and_a_forgotten_one_not_at_all() {
        let mut costs = PassCosts::default();
        frame(&mut costs, 100.0, even(100.0));
        let counts: Vec<_> = (0..30).map(|_| frame(&mut costs, 100.0, even(1.0)).len()).collect();
        assert!(counts[5] > 4 && counts[29] == 1, "{counts:?}");

        let mut in_flight = Splitter::new(costs.clone(), BUDGET_MS);
        in_flight.begin_pass("work");
        in_flight.add(100.0);
        costs.forget();
        costs.learn(&in_flight);
        assert_eq!(costs.factor(("work", "")), UNTIMED_FACTOR);
    }

    #[test]
    fn a_large_guess_for_one_kind_of_work_does_not_hide_the_time_of_another() {
        let mut costs = PassCosts::default();
        let mut first = Splitter::new(costs.clone(), f64::INFINITY);
        first.begin_pass("work");
        for (kind, guess_ms, ms) in [("small", 1.0, 120.0), ("draws", 70.0, 0.0)] {
            first.begin_kind(kind);
            first.add(guess_ms);
            first.current().ms = ms;
        }
        costs.learn(&first);
        assert_eq!(totals(&first.spans).len(), 1);

        let mut second = Splitter::new(costs, BUDGET_MS);
        second.begin_pass("work");
        second.begin_kind("small");
        assert_eq!(second.parts(1.0, 1000), 10);
        second.add(1.0);
        second.begin_kind("draws");
        assert_eq!(second.parts(70.0, 1000), 1);
    }

    #[test]
    fn parts_cover_the_whole_once() {
        for count in 1..20 {
            assert!((0..count).flat_map(|index| Part { index, count }.of(17)).eq(0..17));
        }
    }
}
