{{ timeline('pulls_timeline', cursor='pull_updated_at') }}
