-- Format 1 of what examples/dbt stores, with one day. Every later release must open this and go on.
create table snapshot_log (snapshot_date date, table_name text, row_count bigint, taken_on date);
create table snapshot_pull_requests (
    snapshot_date date, target_repository text, repo_id bigint, pull_request_id bigint,
    current_status text, date_created timestamp, date_modified timestamp, date_landed timestamp,
    date_approved timestamp, labels text[], bug_id bigint
);
create table snapshot_commits (
    snapshot_date date, target_repository text, repo_id bigint, pull_request_id bigint,
    commit_sha text, date_created timestamp, author_username text, author_email text,
    filename text, lines_added bigint, lines_removed bigint
);
create table snapshot_reviewers (
    snapshot_date date, target_repository text, repo_id bigint, pull_request_id bigint,
    review_id bigint, date_reviewed timestamp, reviewer_username text, reviewer_email text,
    status text
);
create table snapshot_comments (
    snapshot_date date, target_repository text, repo_id bigint, pull_request_id bigint,
    comment_id bigint, date_created timestamp, author_username text, author_email text,
    character_count bigint, status text
);

insert into snapshot_log values
    ('2026-01-02', 'snapshot_pull_requests', 1, '2026-01-02'),
    ('2026-01-02', 'snapshot_commits', 1, '2026-01-02'),
    ('2026-01-02', 'snapshot_reviewers', 1, '2026-01-02'),
    ('2026-01-02', 'snapshot_comments', 1, '2026-01-02');
insert into snapshot_pull_requests values (
    '2026-01-02', 'acme/old', 1, 7, 'closed', '2026-01-01 09:00', '2026-01-01 12:00',
    '2026-01-01 12:00', '2026-01-01 11:00', ['fix'], 12
);
insert into snapshot_commits values (
    '2026-01-02', 'acme/old', 1, 7, repeat('a', 40), '2026-01-01 08:00', 'user1', null, 'a.rs', 3, 1
);
insert into snapshot_reviewers values (
    '2026-01-02', 'acme/old', 1, 7, 70, '2026-01-01 11:00', 'user2', null, 'APPROVED'
);
insert into snapshot_comments values (
    '2026-01-02', 'acme/old', 1, 7, 71, '2026-01-01 10:00', 'user2', null, 5, null
);
