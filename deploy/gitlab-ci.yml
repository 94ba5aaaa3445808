# Fails a merge request whose migrations would break the database's readers.
# docs/pipelines.md lists the CI/CD variables that it needs.
schema gate:
  # Any image will do that has bash, curl, git and your migration tool.
  image: buildpack-deps:bookworm-scm
  services:
    - name: postgres:15
      alias: scratch
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0"
    POSTGRES_DB: shop
    POSTGRES_PASSWORD: scratch
    SCRATCH_URL: postgres://postgres:scratch@scratch/shop?sslmode=disable
    GATE_SOURCE: shop
    GATE_DATASET: shop
  before_script:
    - work=$(mktemp -d)
    - curl --fail --silent --show-error --location --output "$work/archive" --url "$SCHEMAWATCH_ARCHIVE"
    - echo "$SCHEMAWATCH_SHA256  $work/archive" | sha256sum --check
    - tar -xzf "$work/archive" -C "$work" --strip-components 1
    - export PATH="$work:$PATH"
  script:
    # The first variable is set only in a pipeline for merged results.
    - git checkout --quiet "${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-$CI_MERGE_REQUEST_DIFF_BASE_SHA}"
    - ./migrate "$SCRATCH_URL"
    - schemawatch dump --source "scratch=$SCRATCH_URL" --output "$work/base.json"
    - git checkout --quiet "$CI_COMMIT_SHA"
    - ./migrate "$SCRATCH_URL"
    - schemawatch dump --source "scratch=$SCRATCH_URL" --output "$work/proposed.json"
    - |
      gate() {
        schemawatch diff "$GATE_SOURCE" merge-request --dataset "$GATE_DATASET" --format "$1" \
          --source "$GATE_SOURCE=dump:$work/base.json" --source "merge-request=dump:$work/proposed.json"
      }
    - gate junit >schemawatch.xml || true
    - gate markdown >schemawatch.md || true
    - gate text
  artifacts:
    when: always
    expose_as: Schema changes
    paths: [schemawatch.md]
    reports:
      junit: schemawatch.xml
