name: github_warehouse
version: 0.1.0
connectors:
  - package: PzGithub
    version: 0.2.0
