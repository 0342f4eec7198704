# Syncs an organisation to S3 every night, as a GitHub App. Save it in .github/workflows/ of a
# private repository, since whoever can run a workflow there can read the cached clones.
name: Sync GitHub

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:

permissions:
  id-token: write # to take the AWS role

concurrency: pz-github

env:
  TARGET: ${{ github.repository_owner }}/*
  DEST: s3://my-lake/github
  MAX_TIME: 5h

jobs:
  sync:
    runs-on: ubuntu-24.04
    timeout-minutes: 330
    steps:
      - run: pipx install "$WHEEL"
        env:
          WHEEL: ${{ vars.PZ_GITHUB_WHEEL }}
      - uses: aws-actions/configure-aws-credentials@v4
        with:
          aws-region: us-east-1
          role-to-assume: ${{ vars.AWS_ROLE_ARN }}
          role-duration-seconds: 21600 # the role must allow sessions this long
      - uses: actions/cache@v4
        with:
          path: clones
          key: pz-github-${{ github.run_id }}
          restore-keys: pz-github-
      - name: Sync
        env:
          PZ_GITHUB_APP_ID: ${{ vars.PZ_GITHUB_APP_ID }}
          PZ_GITHUB_PRIVATE_KEY: ${{ secrets.PZ_GITHUB_PRIVATE_KEY }}
        run: |
          pz-github sync "$TARGET" --to "$DEST" --max-time "$MAX_TIME" \
            --url "$GITHUB_API_URL" --set cache_dir=clones || status=$?
          # Status 3 has committed what it read, and the next night goes on.
          if [ "${status:-0}" = 3 ]; then echo "::warning::The copy is behind or incomplete"; else exit "${status:-0}"; fi
      - name: Fail if it has been behind for three days
        run: pz-github status "$DEST" --max-age 72h --json | jq -en 'all(input.problems[]; .problem != "stale")'
