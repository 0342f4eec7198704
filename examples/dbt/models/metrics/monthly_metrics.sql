{{ period_metrics('month') }}
