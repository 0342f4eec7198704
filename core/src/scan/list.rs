//! The declaration of a list.

use super::{ClassicToken, Feature, GitRows, Graph, GraphOrder, Rewrite, Signal, rest};
use crate::decode::Wrapper;

#[derive(Clone, Copy, Debug)]
pub(crate) struct List {
    /// For REST: under `/repos/{owner}/{repo}/`, or `/orgs/{org}/`.
    pub(crate) path: &'static str,
    pub(crate) source: Source,
    pub(super) query: &'static [(&'static str, &'static str)],
    pub(crate) wrapper: Option<Wrapper>,
    /// Items with a value at this path belong to another kind.
    pub(super) exclude_if: Option<&'static str>,
    /// The lengths at which GitHub is known to end a query, perhaps without a word.
    pub(super) caps: &'static [usize],
    /// A connection of `Repository` in which every change to these rows shows as an update.
    pub(crate) probe: Option<&'static str>,
    /// What else tells whether a repository is worth a visit.
    pub(crate) watch: Watch,
    pub(super) rewrite: Option<Rewrite>,
    /// For REST. If set, these are the rows, and the list's items their parents.
    pub(crate) children: Option<Children>,
    /// The items are workflow runs, which `workflow` can choose among.
    pub(crate) has_workflows: bool,
    /// The items are secret alerts, which `secret_types` can choose among.
    pub(crate) has_secret_types: bool,
    pub(super) feature: Option<Feature>,
    pub(super) needs_classic_token: Option<ClassicToken>,
    /// A GraphQL list of the same items, which goes on where this one has a cap.
    pub(super) uncapped: Option<&'static Graph>,
}

/// What a repository's fingerprint says of a list.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Watch {
    Nothing,
    /// While the signal sees all its rows and they stay as they are, a feed has nothing to read.
    Rows(Signal),
    /// The list is empty if the signal is. Most changes show in it.
    Hint(Signal),
    /// Most changes show in the signal, but that it is empty proves nothing.
    Sign(Signal),
    /// The rows hang on what these signals list. Most changes move one of those.
    Parents(&'static [Signal]),
    /// The same for one signal, which is empty if the list is.
    Parent(Signal),
    /// Most changes come with a push or a change to a pull request.
    Activity,
    /// The rows are those of a commit's history.
    History,
    /// As `Activity`, or with a run of a workflow that has run before.
    Runs,
    /// The organization has a list with the same path, which shows whose alerts have changed.
    OwnerAlerts,
    /// The organization has a list with the same path, which holds each repository's rows.
    OwnerRows,
}

/// Where the children of a REST list's item are.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Children {
    /// In this field of it.
    Within(&'static str),
    /// In the list `{id}/{name}`. They change with no trace in an unfinished parent.
    Listed { name: &'static str, query: &'static [(&'static str, &'static str)] },
    /// They are its versions: itself, and the earlier ones at `{id}/{name}/{number}`. `latest` is
    /// the field with its own number.
    Versions { name: &'static str, latest: &'static str },
}

impl Children {
    pub(super) fn take_requests(self) -> bool {
        !matches!(self, Self::Within(_))
    }
}

/// A path, and the values at it with which a row will not change any more.
pub(crate) type Finished = (&'static str, &'static [&'static str]);

#[derive(Clone, Copy, Debug)]
pub(crate) enum Source {
    Rest(Method),
    GraphQl(&'static Graph),
    /// From a clone.
    Git(GitRows),
}

/// How a REST list is walked.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Method {
    /// The list sorts by update, and filters with `since`.
    Since,
    /// The list sorts by update or creation, and has no filter.
    NewestFirst,
    /// As `NewestFirst`, but the order by update does not hold. The list of issues, which has a
    /// filter, tells which have changed.
    Pulls,
    /// The list comes newest-created first, and its rows change for a while after that. Those
    /// that are not `finished` are followed for longer.
    Lookback { finished: Option<Finished> },
    /// The list comes newest first and has no filter. Its rows never change, and those beyond its
    /// cap are out of reach.
    Log,
    /// The list has no order.
    Whole,
    /// The commits that a ref reaches.
    CommitGraph,
    /// An owner's repositories.
    Repositories,
    /// A report for each day.
    Daily(Report),
    /// The list comes oldest first, from a time. Its rows never change.
    AuditLog,
    /// The packages of a report that GitHub makes on request.
    Sbom,
}

/// How a day's report is asked for, and how it comes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Report {
    /// In the answer.
    Billing,
    /// In files with a row on each line, once the day is over.
    Copilot,
}

impl List {
    pub(crate) const fn rest(path: &'static str, method: Method) -> Self {
        Self {
            path,
            source: Source::Rest(method),
            query: &[],
            wrapper: None,
            exclude_if: None,
            caps: &[],
            probe: None,
            watch: Watch::Nothing,
            rewrite: None,
            children: None,
            has_workflows: false,
            has_secret_types: false,
            feature: None,
            needs_classic_token: None,
            uncapped: None,
        }
    }

    pub(crate) const fn graphql(graph: &'static Graph) -> Self {
        let probe =
            if matches!(graph.order, GraphOrder::Either) { Some(graph.list.field) } else { None };
        let source = Source::GraphQl(graph);
        Self { source, probe, feature: graph.feature, ..Self::rest("", Method::Whole) }
    }

    pub(crate) const fn git(rows: GitRows) -> Self {
        Self { source: Source::Git(rows), ..Self::rest("", Method::Whole) }
    }

    /// Kinds are constants, so what only a REST list can have fails the build on another.
    const fn of_rest(self) -> Self {
        assert!(matches!(self.source, Source::Rest(_)), "only a REST list can have this");
        self
    }

    pub(crate) const fn needs(self, feature: Feature) -> Self {
        Self { feature: Some(feature), ..self }
    }

    pub(crate) const fn needs_classic_token(self, when: ClassicToken) -> Self {
        Self { needs_classic_token: Some(when), ..self }
    }

    pub(crate) const fn continued_by(self, graph: &'static Graph) -> Self {
        Self { uncapped: Some(graph), ..self.of_rest() }
    }

    pub(crate) const fn of_secret_types(self) -> Self {
        Self { has_secret_types: true, ..self.of_rest() }
    }

    pub(crate) const fn probed_by(self, connection: &'static str) -> Self {
        Self { probe: Some(connection), ..self }
    }

    pub(crate) const fn watched_by(self, watch: Watch) -> Self {
        Self { watch, ..self }
    }

    pub(crate) const fn query(self, query: &'static [(&'static str, &'static str)]) -> Self {
        Self { query, ..self.of_rest() }
    }

    pub(crate) const fn wrapped_in(self, list: &'static str) -> Self {
        Self { wrapper: Some(Wrapper { list, total: "total_count" }), ..self.of_rest() }
    }

    pub(crate) const fn without(self, path: &'static str) -> Self {
        Self { exclude_if: Some(path), ..self }
    }

    pub(crate) const fn capped_at(self, caps: &'static [usize]) -> Self {
        Self { caps, ..self.of_rest() }
    }

    pub(crate) const fn rewritten(self, rewrite: Rewrite) -> Self {
        Self { rewrite: Some(rewrite), ..self.of_rest() }
    }

    pub(crate) const fn of_workflows(self) -> Self {
        Self { has_workflows: true, ..self.of_rest() }
    }

    /// Kinds are constants, so a method that would give no children fails the build.
    pub(crate) const fn with(self, children: Children) -> Self {
        let is_supported = match children {
            Children::Within(_) => matches!(self.source, Source::Rest(Method::Whole)),
            Children::Listed { .. } | Children::Versions { .. } => {
                matches!(self.source, Source::Rest(Method::Lookback { .. }))
            }
        };
        assert!(is_supported, "this method does not read such children");
        Self { children: Some(children), ..self }
    }

    /// The paths of the REST lists that a read may start with, and that of another kind too.
    pub(super) fn first_requests(
        &self,
        can_put_off: bool,
    ) -> impl Iterator<Item = &'static str> + use<> {
        let own = self.source.rest().map(|_| self.path);
        let changes = self.probe.filter(|it| *it != "discussions").map(|_| rest::ISSUES);
        let workflows = (can_put_off && self.watch == Watch::Runs).then_some(rest::WORKFLOWS);
        [own, changes, workflows].into_iter().flatten()
    }

    /// What an undisturbed full read costs, for the reference page.
    pub(crate) fn cost(&self) -> String {
        let more = match self.children {
            None => "",
            Some(Children::Within(_)) => ". The pages are those of the parents",
            Some(Children::Listed { .. }) => ", for the runs; then a request per run and 100 rows",
            Some(Children::Versions { .. }) => ", for the runs; then a request per earlier attempt",
        };
        self.source.cost() + more
    }
}

impl Source {
    pub(crate) fn graph(self) -> Option<&'static Graph> {
        match self {
            Self::GraphQl(graph) | Self::Git(GitRows::PullFiles(graph)) => Some(graph),
            _ => None,
        }
    }

    pub(crate) fn git(self) -> Option<GitRows> {
        if let Self::Git(rows) = self { Some(rows) } else { None }
    }

    pub(crate) fn rest(self) -> Option<Method> {
        if let Self::Rest(method) = self { Some(method) } else { None }
    }

    pub(crate) fn uses_graphql(self) -> bool {
        self.graph().is_some() || matches!(self, Self::Git(GitRows::Authors))
    }

    pub(crate) fn looks_back(self) -> bool {
        matches!(self, Self::Rest(Method::Lookback { .. }))
            || self.graph().is_some_and(|it| it.finished().is_some())
    }

    fn cost(self) -> String {
        let more = match self {
            Self::GraphQl(Graph { list, order: GraphOrder::Reacted { .. }, .. }) => {
                return format!(
                    "a request per 100 items and comments, and a query per {} that have reactions",
                    list.size
                );
            }
            Self::GraphQl(graph @ Graph { list, children: Some(_), .. }) => {
                let lists = graph.nested().chain(graph.beside);
                let paged = lists.filter(|it| it.is_paged && !it.is_single);
                let limits: Vec<_> =
                    paged.map(|it| format!("{} `{}`", it.size, it.field)).collect();
                let query = format!("a query per {} `{}`", list.size, list.field);
                return match limits.join(" or ") {
                    limits if limits.is_empty() => query,
                    limits => {
                        format!("{query}, and shared follow-ups for those with over {limits}")
                    }
                };
            }
            Self::GraphQl(graph) => return format!("a query per {} rows", graph.list.size),
            Self::Git(GitRows::PullFiles(graph)) => {
                return format!("a request, and {}", Self::GraphQl(graph).cost());
            }
            Self::Git(GitRows::Authors) => {
                return "a request, and a query per 100 addresses".into();
            }
            Self::Git(_) => return "a request".into(),
            Self::Rest(Method::Since) => ", and up to 15% more where timestamps are equal",
            Self::Rest(Method::NewestFirst | Method::Pulls) => ", and one more",
            Self::Rest(Method::Repositories) => ", and up to three more",
            Self::Rest(Method::Lookback { .. } | Method::Log) => ", and about 14% more",
            Self::Rest(Method::Whole) => {
                "; over one page, as many again that GitHub answers with 304"
            }
            Self::Rest(Method::CommitGraph | Method::AuditLog) => "",
            Self::Rest(Method::Daily(_)) => {
                return "a request per day; a feed then asks for the last four days".into();
            }
            Self::Rest(Method::Sbom) => return "two requests, and one for each wait".into(),
        };
        format!("a request per page{more}")
    }
}
