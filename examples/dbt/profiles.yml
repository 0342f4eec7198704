pz_github:
  target: local
  outputs:
    local:
      type: duckdb
      # Not the working directory: a run from elsewhere would start a second history of snapshots.
      path: "{{ var('database', flags.PROFILES_DIR ~ '/github.duckdb') }}"
      threads: 2
      module_paths: ["{{ flags.PROFILES_DIR }}/plugins"]
      plugins:
        - module: pz_mirror
          config: {lake: "{{ var('lake', '') }}"}
        - module: pz_history
          config: {history: "{{ var('history', '') }}"}
      config_options:
        # Parquet, JSON and ICU are built in.
        autoinstall_known_extensions: false
