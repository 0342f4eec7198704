{{ timeline('issues_timeline', cursor='issue_updated_at') }}
