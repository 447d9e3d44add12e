use smallvec::SmallVec;

/// A move, as the index of each answer among its question's options. Together with a view, it
/// determines the move's keys. It holds no strings except the text that a player has typed.
#[derive(Clone, Debug, Default)]
pub struct Path {
    steps: SmallVec<[Step; 10]>,
    /// The typed answers, each with the depth of its step.
    texts: Vec<(usize, String)>,
}

#[derive(Clone, Copy, Debug)]
struct Step {
    index: u64,
    /// The highest index that the question allows.
    last: u64,
}

impl Path {
    pub(crate) fn get(&self, depth: usize) -> Option<u64> {
        self.steps.get(depth).map(|step| step.index)
    }

    pub(crate) fn depth(&self) -> usize {
        self.steps.len()
    }

    pub(crate) fn push(&mut self, index: u64, last: u64) {
        self.steps.push(Step { index, last });
    }

    /// Drops later answers, none of which may be typed text.
    pub(crate) fn truncate(&mut self, depth: usize) {
        self.steps.truncate(depth);
    }

    pub(crate) fn set(&mut self, depth: usize, index: u64) {
        self.steps[depth].index = index;
    }

    pub(crate) fn text(&self, depth: usize) -> Option<&str> {
        let found = self.texts.iter().find(|(at, _)| *at == depth);
        found.map(|(_, text)| text.as_str())
    }

    pub(crate) fn texts(&self) -> impl Iterator<Item = &str> {
        self.texts.iter().map(|(_, text)| text.as_str())
    }

    pub(crate) fn push_text(&mut self, text: String) {
        self.texts.push((self.depth(), text));
        self.push(0, 0);
    }

    /// Advances to the beginning of the next move, as an odometer does. Returns false after the last move.
    pub(crate) fn advance(&mut self) -> bool {
        while let Some(Step { index, last }) = self.steps.pop() {
            if index < last {
                self.push(index + 1, last);
                return true;
            }
        }
        false
    }
}
