{{ period_metrics('quarter') }}
