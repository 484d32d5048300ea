# `types: [yaml]` would miss _helpers.tpl, Kustomization and Chart.lock, so the hooks go by name.
# They are serial because one process reads the context once, and reports a shared line once.
- id: reslint
  name: reslint
  description: Check the CPU and memory settings of the workloads that the changed files affect.
  entry: reslint check
  language: python
  files: &files '(?i:\.(ya?ml(\.((go)?tm?pl|tftpl|templ(ate)?|erb|in|envsubst))?|json|tpl|j2|jinja2?))$|(^|/)(Kustomization|Chart\.lock)$'
  require_serial: true

- id: reslint-fix
  name: reslint --fix
  description: The same, after making the fixes that have one plain meaning.
  entry: reslint check --fix
  language: python
  files: *files
  require_serial: true

- id: reslint-all
  name: reslint (whole repository)
  description: Check the whole repository on every commit, also one that only deletes a file.
  entry: reslint check
  language: python
  pass_filenames: false
  always_run: true
