//! What a column can take from a clone.

macro_rules! git_fields {
    ($($field:ident: $note:literal,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub(crate) enum GitField {
            $($field,)*
        }

        impl GitField {
            /// For the reference page. No two are the same.
            pub(crate) fn note(self) -> &'static str {
                match self {
                    $(Self::$field => $note,)*
                }
            }
        }
    };
}

git_fields! {
    Sha: "the commit's id",
    AuthorName: "the author's name",
    AuthorEmail: "the author's address",
    AuthoredAt: "the author's date",
    CommitterName: "the committer's name",
    CommitterEmail: "the committer's address",
    CommittedAt: "the committer's date",
    Message: "the whole message",
    Parents: "the ids of its parents",
    IsMerge: "has more than one parent",
    InDefaultBranch: "the default branch reaches it, as of the read",
    Additions: "lines added; null for a binary file or a submodule, which a total leaves out",
    Deletions: "lines deleted, likewise",
    Changes: "lines added and deleted",
    ChangedFiles: "the number of paths that differ from the first parent",
    PatchId: "`git patch-id --stable`; null for a merge and for an empty commit",
    Path: "the file's path",
    PreviousPath: "the source of a rename or a copy",
    Status: "`added`, `removed`, `modified`, `renamed`, `copied`, or `changed` for a new file type",
    IsBinary: "git finds either side binary",
    PreviousBlob: "the id of the content before, if there was any",
    Blob: "the id of the content after, if there is any",
    Patch: "the hunks, up to 1 MiB; null if there are none",
    PatchTruncated: "`patch` was cut",
    AuthorLogin: "the account that GitHub matches to the address",
    AuthorId: "that account's id",
    Commits: "the number of commits with the address, in the whole history",
}
