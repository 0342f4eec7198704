{{ period_metrics('week') }}
