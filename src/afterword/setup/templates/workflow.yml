# Grades agents' work, reviews their signals, and opens pull requests that add or retire lessons.
# It needs "Allow GitHub Actions to create and approve pull requests", under Settings, Actions.
name: afterword

on:
  schedule:
    - cron: "17 5 * * *"
  workflow_dispatch:

permissions:
  contents: write
  issues: write
  pull-requests: write

concurrency: afterword

jobs:
  review:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0 # Grading and verification read the history.
      - name: Name the default branch # The checkout leaves no origin/HEAD.
        env:
          BRANCH: ${{ github.event.repository.default_branch || github.ref_name }}
        run: git remote set-head origin "$BRANCH"
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Keep the embedding model
        uses: actions/cache@v5
        with:
          path: ~/.cache/huggingface
          key: afterword-model
      - name: Install afterword
        env:
          SOURCE: "@SOURCE@"
          # A private source needs one of these: a deploy key for SSH, or a token for HTTPS.
          SOURCE_KEY: ${{ secrets.AFTERWORD_SOURCE_KEY }}
          SOURCE_TOKEN: ${{ secrets.AFTERWORD_SOURCE_TOKEN }}
        run: |
          if [ -n "$SOURCE_KEY" ]; then
            (umask 077 && printf '%s\n' "$SOURCE_KEY" > "$RUNNER_TEMP/source_key")
            export GIT_SSH_COMMAND="ssh -i '$RUNNER_TEMP/source_key' -o StrictHostKeyChecking=accept-new"
          elif [ -n "$SOURCE_TOKEN" ]; then
            export GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=credential.helper
            export GIT_CONFIG_VALUE_0="!printf 'username=x-access-token\npassword=%s\n' \"\$SOURCE_TOKEN\"; :"
          fi
          python -m pip install "$SOURCE"
      - name: Grade, review and propose
        env:
          AFTERWORD_FORGE: github
          AFTERWORD_FORGE_URL: ${{ github.server_url }}/${{ github.repository }}
          # With a token of your own, the pull requests start your other workflows as usual.
          # A pool in another repository needs one, since github.token reaches only this one.
          AFTERWORD_FORGE_TOKEN: ${{ secrets.AFTERWORD_FORGE_TOKEN || github.token }}
          # Signals come from a committed .signals/ folder, and from each of these that is set.
          AFTERWORD_SHARE_GIT: ${{ vars.AFTERWORD_SHARE_GIT }}
          AFTERWORD_SHARE_TRACKER: ${{ vars.AFTERWORD_SHARE_TRACKER }}
          AFTERWORD_SKILLS_POOL: ${{ vars.AFTERWORD_SKILLS_POOL }}
          AFTERWORD_API_URL: ${{ vars.AFTERWORD_API_URL }}
          AFTERWORD_API_TOKEN: ${{ secrets.AFTERWORD_API_TOKEN }}
          AFTERWORD_API_READ_TOKEN: ${{ secrets.AFTERWORD_API_READ_TOKEN }}
        run: |
          afterword review --propose --json > "$RUNNER_TEMP/review.json"
          afterword review --offline
      - name: Fail if something could not be read or opened
        if: ${{ !cancelled() }}
        shell: python
        run: |
          import json, os, sys
          with open(os.path.join(os.environ["RUNNER_TEMP"], "review.json")) as file:
              reply = json.load(file)
          proposals = reply["data"]["proposals"] if reply["ok"] else []
          failed = any(proposal.get("published") == "failed" for proposal in proposals)
          unread = any(issue["code"] == "not_read" for issue in reply["issues"])
          print(json.dumps({"error": reply["error"], "issues": reply["issues"]}, indent=1))
          sys.exit(failed or unread)
