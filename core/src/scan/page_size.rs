//! A page size that is lowered when the server fails to produce a page, and then grows back.

/// Good pages before a size that was lowered is doubled. It doubles each time that was too soon.
const FIRST_PROBATION: u32 = 8;

#[derive(Clone, Copy, Debug)]
pub(super) struct PageSize {
    largest: usize,
    current: usize,
    probation: u32,
    good_pages: u32,
}

impl PageSize {
    pub(super) fn new(largest: usize) -> Self {
        Self { largest, current: largest, probation: FIRST_PROBATION / 2, good_pages: 0 }
    }

    pub(super) fn restore(&mut self) {
        *self = Self::new(self.largest);
    }

    /// How often the largest size has been halved to give this one.
    pub(super) fn halvings(&self) -> u32 {
        (self.largest / self.current.max(1)).max(1).ilog2()
    }

    pub(super) fn halved(self, times: u32) -> usize {
        (self.current >> times).max(1)
    }

    pub(super) fn worked_after(&mut self, halvings: u32) {
        if self.halved(halvings) < self.current {
            (self.current, self.good_pages) = (self.halved(halvings), 0);
            self.probation = self.probation.saturating_mul(2);
        } else if self.current < self.largest {
            self.good_pages += 1;
            if self.good_pages >= self.probation {
                (self.current, self.good_pages) = ((self.current * 2).min(self.largest), 0);
            }
        }
    }
}
