name: reslint
description: Check the CPU and memory settings of Kubernetes manifests, and show what a pull request costs.
branding:
  icon: cpu
  color: blue

inputs:
  paths:
    description: The files and folders to report on, one a line.
    default: .
  working-directory:
    description: The folder to run in.
    default: .
  config:
    description: The config file, if it is not .reslint.yaml.
    default: ""
  fail-on:
    description: error, warning, note or never. By default, the config's level or else warning.
    default: ""
  since:
    description: Report only what the merge base with this ref did not have. Needs `fetch-depth` 0.
    default: ""
  args:
    description: More arguments for `reslint check`, separated by white space.
    default: ""
  fetch:
    description: Whether to download the charts, bases and sources that lie elsewhere, and keep them in GitHub's cache.
    default: "false"
  allow-helmfile:
    description: Whether to run helmfile, which a repository can make run programs.
    default: "false"
  diff:
    description: Whether to put what the change breaks, and what it does to totals and cost, in the step summary.
    default: "true"
  diff-base:
    description: The ref to compare with. By default `since`, or else the pull request's target branch.
    default: ""
  comment:
    description: Whether to keep that report as one comment on the pull request. Needs write access to `pull-requests`.
    default: "false"
  token:
    description: The token that the comment is posted with.
    default: ${{ github.token }}
  upload-sarif:
    description: Whether to upload the findings to code scanning. Needs write access to `security-events`.
    default: "false"
  category:
    description: Tells apart the uploads and the comments of several jobs for one commit.
    default: reslint

outputs:
  exit-code:
    description: 0 if clean, 1 for findings, 2 for wrong usage, a bad config or a fault in reslint.
    value: ${{ steps.check.outputs.exit-code }}
  sarif-file:
    description: The path of the SARIF report. Empty if the check did not finish.
    value: ${{ steps.check.outputs.sarif-file }}

runs:
  using: composite
  steps:
    - name: Install reslint
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action.sh" install

    - name: Restore what was fetched
      if: inputs.fetch == 'true'
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/reslint-store
        key: reslint-store
        restore-keys: reslint-store-

    - name: Check
      id: check
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action.sh" check
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_SINCE: ${{ inputs.since }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_FETCH: ${{ inputs.fetch }}
        INPUT_ALLOW_HELMFILE: ${{ inputs.allow-helmfile }}
        INPUT_DIFF: ${{ inputs.diff }}
        INPUT_DIFF_BASE: ${{ inputs.diff-base }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_UPLOAD_SARIF: ${{ inputs.upload-sarif }}

    # A step of its own, so that the programs which render the repository never see the token.
    - name: Comment on the pull request
      if: steps.check.outputs.comment == 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/action.sh" comment
      env:
        INPUT_TOKEN: ${{ inputs.token }}
        INPUT_CATEGORY: ${{ inputs.category }}
        REPORT_FILE: ${{ steps.check.outputs.report }}
        HAS_CHANGES: ${{ steps.check.outputs.has-changes }}

    - name: Keep what was fetched
      if: steps.check.outputs.store-changed == 'true'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ runner.temp }}/reslint-store
        key: ${{ steps.check.outputs.store-key }}

    - name: Upload to code scanning
      if: steps.check.outputs.upload == 'true'
      uses: github/codeql-action/upload-sarif@b96794f015dfd88f77b49b1c93e0fa7110f94c63 # v4.38.0
      with:
        sarif_file: ${{ steps.check.outputs.sarif-file }}
        checkout_path: ${{ steps.check.outputs.root }}
        category: ${{ inputs.category }}

    - name: Fail on findings
      shell: bash
      run: exit "$CODE"
      env:
        CODE: ${{ steps.check.outputs.exit-code }}
