name: Schemawatch gate
description: Fails a pull request whose migrations would break a database's readers, and keeps one comment that says what and whose.

inputs:
  source:
    description: The name of the source that the migrations will reach.
    default: ""
  base:
    description: The path of the base branch's dump. Without it, the base is the source as the server last scanned it.
    default: ""
  proposed:
    description: The path of the pull request's dump.
    default: ""
  dataset:
    description: The dataset on the server whose rules judge the changes.
    default: ""
  rules:
    description: The path of a rule file, in place of a dataset.
    default: ""
  tables:
    description: Compares only these names or patterns, separated by commas.
    default: ""
  fail-on:
    description: fail, warn or breaking. The default is fail with a dataset or rules, and breaking without.
    default: ""
  server:
    description: The URL of your Schemawatch server.
    default: ""
  token:
    description: A token for that server. The viewer role is enough.
    default: ""
  comment:
    description: false writes only the job's summary.
    default: "true"
  comment-key:
    description: Tells apart the comments of several gates. The default is made of the source and the dataset or rules.
    default: ""
  github-token:
    description: Writes the comment. It needs the permission to write pull requests.
    default: ${{ github.token }}
  archive:
    description: The URL or path of a .tar.gz that make dist built for the runner. Without it, the program is built once and cached.
    default: ""
  sha256:
    description: The archive's line in checksums.txt, or only its checksum. A URL needs it.
    default: ""
  install-only:
    description: true only puts schemawatch on the PATH, for the steps that make the dumps.
    default: "false"

outputs:
  status:
    description: The exit status of schemawatch diff.
    value: ${{ steps.gate.outputs.status }}
  report:
    description: The path of the Markdown report.
    value: ${{ steps.gate.outputs.report }}

# Inputs reach the scripts only as variables, so the shell never reads one as code.
runs:
  using: composite
  steps:
    - id: find
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/deploy/action/install" find
      env:
        GATE_ARCHIVE: ${{ inputs.archive }}
        GATE_SHA256: ${{ inputs.sha256 }}
    - id: cache
      if: steps.find.outputs.key != ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ steps.find.outputs.folder }}
        key: ${{ steps.find.outputs.key }}
    - if: steps.find.outputs.key != ''
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/deploy/action/install" build
    # Saved now, because a cache that waits for the job's end is not saved when the gate fails.
    - if: steps.find.outputs.key != '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ steps.find.outputs.folder }}
        key: ${{ steps.find.outputs.key }}
    - id: gate
      if: inputs.install-only != 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/deploy/action/gate"
      env:
        GATE_SOURCE: ${{ inputs.source }}
        GATE_BASE: ${{ inputs.base }}
        GATE_PROPOSED: ${{ inputs.proposed }}
        GATE_DATASET: ${{ inputs.dataset }}
        GATE_RULES: ${{ inputs.rules }}
        GATE_TABLES: ${{ inputs.tables }}
        GATE_FAIL_ON: ${{ inputs.fail-on }}
        GATE_SERVER: ${{ inputs.server }}
        GATE_TOKEN: ${{ inputs.token }}
        GATE_COMMENT: ${{ inputs.comment }}
        GATE_COMMENT_KEY: ${{ inputs.comment-key }}
        GATE_GITHUB_TOKEN: ${{ inputs.github-token }}
