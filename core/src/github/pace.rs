//! Keeps a connection under GitHub's secondary limits, which no header reports. A request counts for
//! a minute after its end, and its response time stands for the time that it took the server.

use std::collections::VecDeque;
use std::time::Duration;

/// With a second more, since `Date` is rounded.
const MINUTE: Duration = Duration::from_secs(61);
const MAX_REST_REQUESTS: u32 = 900;
const MAX_QUERIES: u32 = 2000;
const MAX_TIME: Duration = Duration::from_secs(90);
const MAX_QUERY_TIME: Duration = Duration::from_secs(60);
/// GitHub ends a request after this time, so one that is not answered yet counts as that much.
const LONGEST_REQUEST: Duration = Duration::from_secs(10);

/// Whether a server with this hourly budget may have github.com's secondary limits. They would keep
/// anyone from spending a larger one, so an administrator who grants that has other rules.
pub(super) fn suits(hourly_budget: u64) -> bool {
    hourly_budget <= 60 * u64::from(MAX_REST_REQUESTS)
}

/// What a request must wait for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Delay {
    /// A request in flight, which will mostly turn out shorter than it counts.
    Answer,
    /// In whole seconds.
    Pause(Duration),
}

/// Its times are those of [`Clock::steady`](super::clock::Clock::steady).
#[derive(Debug, Default)]
pub(super) struct Pace {
    /// Those that still count, in the order of their ends.
    ended: VecDeque<Ended>,
    /// Of those, and of the requests in flight.
    load: Load,
    in_flight: u32,
    queries_in_flight: u32,
    /// Until when two queries that were in flight together count.
    overlap_until: Duration,
}

#[derive(Clone, Copy, Debug)]
struct Ended {
    counts_until: Duration,
    time: Duration,
    is_query: bool,
}

/// Requests and their time, for REST and then for GraphQL.
#[derive(Clone, Copy, Debug, Default)]
struct Load([(u32, Duration); 2]);

impl Load {
    fn add(&mut self, is_query: bool, time: Duration) {
        let (requests, sum) = &mut self.0[usize::from(is_query)];
        (*requests, *sum) = (*requests + 1, *sum + time);
    }

    fn remove(&mut self, is_query: bool, time: Duration) {
        let (requests, sum) = &mut self.0[usize::from(is_query)];
        (*requests, *sum) = (*requests - 1, *sum - time);
    }

    /// Queries that go one after the other cannot take more than a minute in a minute.
    fn has_room(mut self, is_query: bool, are_queries_in_turn: bool) -> bool {
        self.add(is_query, LONGEST_REQUEST);
        let [(requests, time), (queries, query_time)] = self.0;
        time + query_time <= MAX_TIME
            && match is_query {
                true => {
                    queries <= MAX_QUERIES && (are_queries_in_turn || query_time <= MAX_QUERY_TIME)
                }
                false => requests <= MAX_REST_REQUESTS,
            }
    }
}

impl Pace {
    /// None if one more request can go now.
    pub(super) fn delay(&mut self, is_query: bool, now: Duration) -> Option<Delay> {
        self.forget(now);
        let in_turn_at = |time| self.queries_in_flight == 0 && self.overlap_until <= time;
        if self.load.has_room(is_query, in_turn_at(now)) {
            return None;
        }
        if self.in_flight > 0 {
            return Some(Delay::Answer);
        }
        let mut load = self.load;
        let enough = self.ended.iter().find(|it| {
            load.remove(it.is_query, it.time);
            load.has_room(is_query, in_turn_at(it.counts_until))
        })?;
        let seconds = (enough.counts_until - now).as_secs_f64().ceil();
        Some(Delay::Pause(Duration::from_secs_f64(seconds)))
    }

    pub(super) fn start(&mut self, is_query: bool) {
        self.load.add(is_query, LONGEST_REQUEST);
        self.in_flight += 1;
        self.queries_in_flight += u32::from(is_query);
    }

    pub(super) fn end(&mut self, is_query: bool, started: Duration, now: Duration) {
        let (time, counts_until) = (now.saturating_sub(started).min(LONGEST_REQUEST), now + MINUTE);
        if is_query && self.queries_in_flight > 1 {
            self.overlap_until = counts_until;
        }
        self.in_flight -= 1;
        self.queries_in_flight -= u32::from(is_query);
        self.load.remove(is_query, LONGEST_REQUEST);
        self.load.add(is_query, time);
        self.ended.push_back(Ended { counts_until, time, is_query });
        self.forget(now);
    }

    fn forget(&mut self, now: Duration) {
        while let Some(old) = self.ended.pop_front_if(|it| it.counts_until <= now) {
            self.load.remove(old.is_query, old.time);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether it is a query, and its start and end in milliseconds.
    type Sent = (bool, u64, u64);

    /// Ten minutes of workers that send as soon as they may. `true` is one that sends queries.
    fn play(workers: &[bool], mut response_ms: impl FnMut(u64) -> u64) -> Vec<Sent> {
        let (mut pace, mut all) = (Pace::default(), Vec::new());
        let (mut flying, mut now) = (vec![None::<Sent>; workers.len()], 0);
        let at = Duration::from_millis;
        while now < 600_000 {
            let mut next = u64::MAX;
            for (is_query, start, _) in
                flying.iter_mut().flat_map(|it| it.take_if(|it| it.2 <= now))
            {
                pace.end(is_query, at(start), at(now));
            }
            for (sent, &is_query) in flying.iter_mut().zip(workers).filter(|it| it.0.is_none()) {
                match pace.delay(is_query, at(now)) {
                    None => {
                        pace.start(is_query);
                        all.push(*sent.insert((is_query, now, now + response_ms(now))));
                    }
                    Some(Delay::Pause(pause)) => next = next.min(now + pause.as_millis() as u64),
                    Some(Delay::Answer) => {}
                }
            }
            now = flying.iter().flatten().map(|it| it.2).fold(next, u64::min);
        }
        all
    }

    /// The most REST requests, queries, seconds of queries and seconds in all that a minute has.
    fn peaks(all: &[Sent]) -> [u64; 4] {
        let minute = |from: u64| {
            let mut sums = [0; 4];
            for &(is_query, start, end) in all {
                let time = end.min(from + 60_000).saturating_sub(start.max(from));
                sums[usize::from(is_query)] += u64::from((from..from + 60_000).contains(&start));
                sums[2] += time * u64::from(is_query);
                sums[3] += time;
            }
            [sums[0], sums[1], sums[2].div_ceil(1000), sums[3].div_ceil(1000)]
        };
        let minutes = (0..600_000).step_by(2500).map(minute);
        minutes.fold([0; 4], |most, one| std::array::from_fn(|at| most[at].max(one[at])))
    }

    #[test]
    fn each_limit_is_nearly_reached() {
        assert_eq!(peaks(&play(&[false; 8], |_| 20))[0], 900);
        assert_eq!(peaks(&play(&[true; 8], |_| 20))[1], 2000);
        assert!((50..=60).contains(&peaks(&play(&[true; 8], |_| 700))[2]));
        assert!((80..=90).contains(&peaks(&play(&[false; 8], |_| 300))[3]));
    }

    #[test]
    fn no_limit_is_passed_when_responses_turn_slow() {
        for queries in [0, 1, 4, 16] {
            let workers = Vec::from_iter((0..16).map(|worker| worker < queries));
            let sent =
                play(&workers, |now| if now % 97_000 < 5000 { 40 } else { 10_000 - now % 7 });
            let (peaks, limits) = (peaks(&sent), [900, 2000, 60, 90]);
            assert!(peaks.iter().zip(limits).all(|(peak, limit)| *peak <= limit), "{peaks:?}");
        }
    }

    #[test]
    fn one_stream_never_pauses() {
        for (is_query, ms) in [(true, 500), (true, 10_000), (false, 100), (false, 10_000)] {
            assert_eq!(play(&[is_query], |_| ms).len() as u64, 600_000 / ms);
        }
    }
}
