name: sigdiff
description: Compare an HTTP message signature implementation with the rules, and fail for what is new

inputs:
  peer-cmd:
    description: The command that starts your adapter, such as `node peer.mjs`
    default: ""
  baseline:
    description: The file of accepted behaviours
    default: ""
  fuzz:
    description: Run `sigdiff fuzz` for this many seconds instead, on a corpus that the cache keeps. For a nightly job
    default: ""
  args:
    description: More flags for the command, quoted as in a shell
    default: ""
  artifact:
    description: The name to upload the reports under. It must be unique in a workflow run
    default: sigdiff-report

outputs:
  reports:
    description: The folder with report.html, junit.xml and results.json
    value: ${{ steps.run.outputs.reports }}

runs:
  using: composite
  steps:
    - id: corpus
      if: ${{ inputs.fuzz }}
      uses: actions/cache/restore@v6
      with:
        path: ${{ runner.temp }}/corpus-${{ inputs.artifact }}
        key: ${{ inputs.artifact }}/corpus/${{ github.run_id }}-${{ github.run_attempt }}
        restore-keys: ${{ inputs.artifact }}/corpus/
    - id: run
      shell: bash
      run: '"$GITHUB_ACTION_PATH/packaging/action.sh"'
      env:
        PEER_CMD: ${{ inputs.peer-cmd }}
        BASELINE: ${{ inputs.baseline }}
        ARGS: ${{ inputs.args }}
        FUZZ: ${{ inputs.fuzz }}
        CORPUS: ${{ runner.temp }}/corpus-${{ inputs.artifact }}
    # Also after a finding, which the next night must meet again.
    - if: ${{ always() && inputs.fuzz && steps.run.outputs.reports }}
      uses: actions/cache/save@v6
      with:
        path: ${{ runner.temp }}/corpus-${{ inputs.artifact }}
        key: ${{ steps.corpus.outputs.cache-primary-key }}
    - if: ${{ !cancelled() && steps.run.outputs.reports }}
      uses: actions/upload-artifact@v7
      with:
        name: ${{ inputs.artifact }}
        path: ${{ steps.run.outputs.reports }}
